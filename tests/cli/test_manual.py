"""Every command and flag that the manual names exists, and its examples run."""

import argparse
import re
import shlex
from pathlib import Path

import pytest
from helpers import ROOT, code_blocks

from onda_sim import Rules
from onda_sim.checklist.library import Library
from onda_sim.cli.main import build_parser

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCED = re.compile(r"```(\w*)\n(.*?)```", re.DOTALL)
FLAG = re.compile(r"(?<![\w-])--[a-z][a-z-]*")
(COMMANDS,) = (one.choices for one in build_parser()._actions if isinstance(one, argparse._SubParsersAction))
FLAGS = {name: set(parser._option_string_actions) for name, parser in COMMANDS.items()}
BENCHMARK_FLAGS = {
    flag
    for script in (ROOT / "tests/benchmarks").glob("*.py")
    for flag in re.findall(r'add_argument\(\s*"(--[a-z-]+)"', script.read_text(encoding="utf-8"))
}


def read(page):
    return page.read_text(encoding="utf-8")


def typed_commands(text):
    """Whole command lines, from the blocks of shell code."""
    for language, code in FENCED.findall(text):
        for line in code.replace("\\\n", " ").splitlines() if language in ("sh", "bash", "console", "") else ():
            found = re.search(r"(?:^|[|$&] ?)onda (.*)", line)
            if found:
                words = shlex.shlex(found[1], posix=True, punctuation_chars="|<>&;")
                words.whitespace_split = True
                words = list(words)
                yield words[: next((at for at, word in enumerate(words) if word[:1] in "|<>&;"), None)]


def mistakes_in_prose(text):
    """Quoted code may be a part of a command line, or a flag alone."""
    for quoted in re.findall(r"`([^`]+)`", FENCED.sub("", text)):
        first, *rest = quoted.removeprefix("onda ").split() or [""]
        if first in COMMANDS:
            known = FLAGS[first]
        elif first.startswith("--") or first == "COMMAND":
            known = set().union(*FLAGS.values(), ["--version"], BENCHMARK_FLAGS)
        else:
            yield from [quoted] if quoted.startswith("onda ") else []
            continue
        yield from (f"{flag} in `{quoted}`" for flag in FLAG.findall(quoted) if flag not in known)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_command_in_the_manual_parses(page):
    for words in typed_commands(read(page)):
        try:
            build_parser().parse_args(words)
        except SystemExit as stop:
            assert stop.code == 0, words
    assert list(mistakes_in_prose(read(page))) == []


@pytest.mark.slow
@pytest.mark.parametrize("page", ["advice", "card", "commands", "players", "rules", "strategies", "studies"])
def test_a_pages_opening_example_runs(onda, write, page):
    """Those of the other pages are Python, which tests/test_layout.py runs, a server, tests or benchmarks."""
    commands = list(typed_commands(read(ROOT / f"docs/{page}.md").partition("\n## ")[0]))
    assert commands
    for words in commands:
        assert onda(*words, *(["--games", 8] if "--games" in FLAGS[words[0]] else [])).out


@pytest.mark.slow
def test_the_manuals_card_plays_and_its_candidate_and_policy_are_read(onda, write):
    card, candidate, policies = code_blocks("docs/card.md", "toml")
    assert "mine.toml" in onda("compare", write("mine.toml", card), "greedy", "--games", 8).out
    assert len(Library.read(Path(write("lines.toml", candidate)), Rules()).lines) == 2
    assert "Turn only late" in onda("run", write("ways.toml", policies), "--games", 8).out


def test_the_search_finds_commands_and_mistakes():
    assert list(typed_commands("```sh\necho 1 | onda moves - > x  # why\n```")) == [["moves", "-"]]
    assert len(list(mistakes_in_prose("`onda tune --against x`, `--haste 2`, `onda fly` and `tune --for win`"))) == 3


def test_the_tables_of_commands_and_shared_flags_are_true_and_whole():
    text = read(ROOT / "docs/commands.md")
    assert [name for name in COMMANDS if not re.search(rf"(?m)^\| [^|]*`{name}\b", text)] == []
    rows = re.findall(r"(?m)^\| `(--[a-z-]+)[^|]*\| ([^|]*) \|.*\|$", text)
    assert len(rows) > 8
    for flag, listed in rows:
        takers, named = {name for name in COMMANDS if flag in FLAGS[name]}, set(re.findall(r"`(\w+)`", listed))
        assert takers == (COMMANDS.keys() - named if listed.startswith("all") else named), flag
