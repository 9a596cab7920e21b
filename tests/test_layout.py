import ast
import re
import tomllib

import pytest
from helpers import ROOT, code_blocks

import onda_sim
from onda_sim.formats.rules import RULE_KEYS, Rules

MANUAL = "\n".join(path.read_text(encoding="utf-8") for path in (ROOT / "docs").glob("*.md"))


def nodes(path, kind):
    return [node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, kind)]


@pytest.mark.parametrize("folder", ["strategies", "experiments"])
def test_bundled_files_use_only_the_public_api(folder):
    for path in (ROOT / folder).glob("*.py"):
        for node in nodes(path, ast.ImportFrom):
            if node.module.startswith("onda_sim"):
                assert node.module == "onda_sim" and {alias.name for alias in node.names} <= set(onda_sim.__all__)
        assert not [node.attr for node in nodes(path, ast.Attribute) if re.match(r"_[a-z]", node.attr)], path


def test_the_manual_names_all_that_is_public():
    classes = [onda_sim.View, onda_sim.Cards, onda_sim.Values, onda_sim.Move, onda_sim.Lab]
    names = [*onda_sim.__all__, *RULE_KEYS, *(name for cls in classes for name in dir(cls) if name[0] != "_")]
    assert not [name for name in names if not re.search(rf"\b{name}\b", MANUAL)]


def test_the_manuals_examples_of_rules_and_of_python_work():
    assert len(Rules().updated(tomllib.loads(code_blocks("docs/rules.md", "toml")[0])).bombs) == 4
    found = {}
    exec(code_blocks("docs/commands.md")[0], found)
    assert all(len(found[name]) for name in ("standings", "decisions", "moves", "advice"))
