import ast
import re
import tomllib

import pytest
from helpers import ROOT, code_blocks

import onda_sim
from onda_sim import agent
from onda_sim.cli.main import build_parser
from onda_sim.formats.rules import Rules
from onda_sim.view.facts import FACTS
from onda_sim.view.public import GameRules

MANUAL = "\n".join(path.read_text(encoding="utf-8") for path in (ROOT / "docs").glob("*.md"))


def nodes(path, kind):
    return [node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, kind)]


@pytest.mark.parametrize("folder", ["strategies", "experiments"])
def test_bundled_files_use_only_the_public_api(folder):
    public = {"onda_sim": set(onda_sim.__all__), "onda_sim.agent": set(agent.__all__)}
    for path in (ROOT / folder).glob("*.py"):
        for node in nodes(path, ast.ImportFrom):
            if node.module.startswith("onda_sim"):
                assert {alias.name for alias in node.names} <= public[node.module]
        assert not [node.attr for node in nodes(path, ast.Attribute) if re.match(r"_[a-z]", node.attr)], path


def table_rows(page, heading):
    """The cells of each table row under a heading."""
    section = re.split(rf"(?m)^#+ {re.escape(heading)}$", (ROOT / "docs" / page).read_text(encoding="utf-8"))[1]
    rows = [line for line in re.split(r"(?m)^#+ ", section)[0].splitlines() if line.startswith("|")]
    return [re.split(r"(?<!\\)\|", row)[1:-1] for row in rows]


def names_in(cells):
    return {name for cell in cells for code in re.findall(r"`([^`]+)`", cell) for name in re.findall(r"\w+", code)}


def members(cls):
    return {name for name in dir(cls) if name[0] != "_"}


@pytest.mark.parametrize(
    ("cls", "page", "heading"),
    [
        ("View", "strategies.md", "The view"),
        ("Lab", "studies.md", "The `Lab`"),
        ("Game", "python.md", "Stepping a game"),
    ],
)
def test_each_member_heads_a_row_of_its_own_table(cls, page, heading):
    assert members(getattr(onda_sim, cls)) <= names_in(row[0] for row in table_rows(page, heading))


@pytest.mark.parametrize("cls", ["Move", "Card", "Cards", "Values"])
def test_each_member_of_a_move_or_of_cards_stands_in_its_types_row(cls):
    (row,) = [row for row in table_rows("strategies.md", "Moves and cards") if row[0].strip() == f"`{cls}`"]
    assert members(getattr(onda_sim, cls)) - {"bits"} <= names_in(row[1:])


def test_each_rule_of_the_view_stands_in_its_row():
    (row,) = [row for row in table_rows("strategies.md", "The view") if row[0].strip() == "`rules`"]
    assert members(GameRules) <= names_in(row[1:])


def test_each_public_name_imports_and_is_shown_as_code():
    shown = names_in([MANUAL.replace("```", "")])
    for name in onda_sim.__all__:
        assert getattr(onda_sim, name) is not None and name in shown, name


def test_each_fact_has_its_row():
    rows = [*table_rows("card.md", "Facts of the position"), *table_rows("card.md", "Facts of the move")]
    assert names_in(row[0] for row in rows) == set(FACTS)


def test_the_manual_prints_the_bundled_card():
    card = tomllib.loads((ROOT / "strategies/checklist.toml").read_text(encoding="utf-8"))
    printed = [row[1].strip() for row in table_rows("card.md", "The bundled card")[2:]]
    said = [part["say"] for part in (card["jokers"], *card["lines"], card["ties"])]
    assert printed[: len(said)] == said


def test_each_command_and_each_column_has_its_row(onda):
    commands = next(action.choices for action in build_parser()._actions if action.dest == "command")
    assert set(commands) <= names_in(row[0] for row in table_rows("commands.md", "Commands"))
    documented = names_in(row[1] for row in table_rows("python.md", "Rows"))
    for rows in ("game", "round", "decision"):
        columns = onda_sim.play("greedy,greedy", 1, rows=rows).columns
        assert {re.sub(r"_1$", "_0", name) for name in columns} <= documented


def test_links_between_pages_lead_somewhere():
    for page in [ROOT / "README.md", ROOT / "CHANGELOG.md", *(ROOT / "docs").glob("*.md")]:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            path = page.parent / target if target else page
            assert path.exists(), (page.name, target)
            if anchor and path.suffix == ".md":
                headings = re.findall(r"(?m)^#+ (.*)", path.read_text(encoding="utf-8"))
                assert anchor in [re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings], (
                    page.name,
                    anchor,
                )


def test_the_manuals_examples_of_rules_and_of_python_work():
    assert len(Rules().updated(tomllib.loads(code_blocks("docs/rules.md", "toml")[0])).bombs) == 4
    found = {}
    for block in code_blocks("docs/python.md")[:-4]:  # tests/engine/test_vector.py runs the rest
        exec(block, found)
    assert (
        all(len(found[name]) for name in ("standings", "decisions", "gains", "moves", "advice")) and found["game"].over
    )
