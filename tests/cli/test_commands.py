import errno
import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import lines, spawn

from onda_sim.cli.main import main
from onda_sim.files import EXPERIMENTS
from onda_sim.players.plain import HASH_SEED

POSITION = {"hand": ["4b", "9a"], "jokers": ["3a"], "table": {"shape": "run", "length": 2, "low": 8}, "bomb": "A"}


@pytest.mark.slow
def test_a_new_strategy_runs_as_it_is_and_is_listed(onda, write):
    onda("new", "mine")
    (checked,) = lines(onda("check", "mine.py", "--games", 20, "--json").out)
    assert {one["players"] for one in checked["trials"]} == {2, 3, 4, 5} and checked["decisions_a_second"] > 0
    (listing,) = lines(onda("list", "--json").out)
    assert {"mine.py", "greedy", "search"} < set(listing["strategies"]) and "expert_senses" not in listing["strategies"]
    assert (
        list(listing["studies"]) == sorted(path.stem for path in EXPERIMENTS.glob("*.toml"))
        and listing["studies"]["tide"]
    )


def test_check_finds_a_strategy_that_fails_only_under_other_rules(onda, write):
    write("two.py", "def choose_move(view):\n    return view.legal_moves()[min(-1, -1 // view.rules.jokers)]\n")
    assert "--rule jokers=0" in onda("check", "two.py", "--games", 20, status=1).err


def test_new_and_copy_never_replace_a_file(onda, write):
    onda("copy", "tide")
    assert Path("my_tide.toml").read_bytes() == (EXPERIMENTS / "tide.toml").read_bytes()
    for words in (["new", write("mine.py", "mine")], ["copy", "greedy", "mine.py"]):
        assert "exists" in onda(*words, status=2).err and Path("mine.py").read_text() == "mine"


def test_moves_reads_stdin_and_prints_a_line_a_position():
    process = spawn("moves", "-", "--json", stdin=-1)
    out, _ = process.communicate(f"{json.dumps(POSITION)}\n\n{json.dumps(POSITION | {'bombed': True})}\n", timeout=60)
    first, second = lines(out)
    turn = {"action": "turn", "shape": "run", "length": 2, "low": 3, "cards": ["3a", "4b"], "jokers": [], "take": "3a"}
    assert (
        (process.returncode, len(first), len(second)) == (0, 7, 3) and turn in second and {"action": "pass"} in second
    )


@pytest.mark.parametrize(
    "saved",
    [
        json.dumps(POSITION, indent=2).replace("\n", "\r\n").encode("utf-16"),
        json.dumps(POSITION).upper().encode("utf-8-sig"),
        json.dumps(POSITION | {"turned": False}).replace("}", ",}"),
        json.dumps([POSITION | {"hand": "9A, 4b"}]),
        f"// it's my hand\n{json.dumps(POSITION, indent=1)} // on Friday\n".replace("{", '{ /* " */', 1),
    ],
)
def test_a_position_as_people_save_it_reads_like_a_clean_one(onda, write, saved):
    clean = onda("moves", write("clean.json", json.dumps(POSITION)), "--json").out
    assert onda("moves", write("saved.json", saved), "--json").out == clean


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (json.dumps(POSITION | {"turned": False}).replace("false", "False"), "true"),
        (f"```json\n{json.dumps(POSITION)}\n```\n", "Markdown fence"),
        (json.dumps(POSITION).replace('"hand"', "“hand”"), "curly quotes"),
    ],
)
def test_a_position_that_is_no_json_gets_the_line_and_the_cause(onda, write, saved, cause):
    error = onda("moves", write("saved.json", saved), status=2).err
    assert "saved.json: line 1" in error and cause in error


def test_a_bad_line_is_named_and_gives_no_partial_answer(onda, write):
    found = onda("moves", write("two.json", json.dumps(POSITION) + '\n{"hand": ["4c"]}'), status=2)
    assert found.out == "" and "two.json, line 2: hand: '4c' is not a card" in found.err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("simulate --players greedy", "expected 2 to 5"),
        ("simulate --players greedy,greedy --games 0", "--games: expected a whole number"),
        ("simulate --players greedy,greedy --rule jokers", "expected KEY=VALUE"),
        ("simulate --players greedy,greedy --rule preset=onlin", "Did you mean 'online'"),
        ("run overveiw", "Did you mean 'overview'"),
        ("report nowhere", "not a run folder"),
        ("moves missing.json", "missing.json: cannot read it"),
        ("advise --hand 4b --table 3 9", "not a single, set, run or bomb"),
        ("advise", "either a position FILE"),
    ],
)
def test_a_mistake_on_the_command_line_exits_with_2(onda, write, words, message):
    assert message in onda(*words.split(), status=2).err


def test_a_pipe_that_windows_has_closed_ends_the_command_quietly(monkeypatch, capsys):
    class Closed(io.StringIO):
        def write(self, text):
            raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(sys, "stdout", Closed())
    assert main(["list"]) == 0 and not capsys.readouterr().err


def test_the_second_python_ends_with_the_first():
    """As on Windows, where the first cannot become the second."""
    first = subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE)
    environment = os.environ | {"PYTHONHASHSEED": HASH_SEED, "ONDA_STARTED_BY": str(first.pid)}
    second = spawn("simulate", "--players", "greedy,greedy", "--games", 1e12, env=environment)
    try:
        first.communicate(b"\n")
        assert second.wait(60) == 1
    finally:
        second.kill()
