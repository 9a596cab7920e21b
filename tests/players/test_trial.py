"""Code that would play otherwise compiled runs as plain Python, and the note names its line."""

import json
import os
import re

import pytest
from helpers import spawn

from onda_sim.errors import NotCompilable
from onda_sim.jit.program import build
from onda_sim.players import entry, trial
from onda_sim.players.strategies import load_strategy
from onda_sim.players.trial import player_trial
from onda_sim.view.view import View

HEAD = "import math\nimport numpy as np\nfrom onda_sim import Action, Feature, Fork, Kind\n"


def both_ways(onda, player, games=8):
    words = ["replay", "--players", f"{player},greedy", "--games", games, "--json"]
    found = onda(*words)
    assert found.out == onda(*words, "--debug").out != ""
    return found.err


@pytest.mark.slow
def test_a_difference_is_found_when_it_is_compiled_and_remembered_without_the_compiler(onda, write):
    write("mine.py", f"{HEAD}def rate_move(view, move):\n    n = move.cards_used\n    return n * 100 ** move.low\n")
    assert re.search(r"runs uncompiled.*mine.py, line 6: .*64 bits", both_ways(onda, "mine.py"), re.DOTALL)
    out, err = spawn(
        "simulate", "--players", "mine.py,greedy", "--compiled", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    ).communicate()
    assert out == "" and "mine.py, line 6" in err and not re.search(r"\| +numba\n", err)


def test_an_overflow_that_comes_late_still_gives_pythons_games(onda, write):
    body = "    big = 10**18 * (view.rules.rounds + 5 * (view.round == 4))\n"
    body += "    return move.cards_used + big % 7 * move.low\n"
    write("late.py", f"{HEAD}def rate_move(view, move):\n{body}")
    words = ["simulate", "--players", "late.py,greedy", "--games", 6, "--rule", "rounds=5", "--json"]
    found = onda(*words)
    assert re.search(r"late.py, line 5: .*64 bits", found.err, re.DOTALL)
    assert json.loads(found.out)["players"] == json.loads(onda(*words, "--debug").out)["players"]


def test_a_difference_that_no_check_knows_is_blamed_on_the_line_that_answered(write, tmp_path):
    source = "def choose_move(view):\n    moves = view.legal_moves()\n    return moves[{}]\n"
    first, last = (load_strategy(tmp_path / write(f"{index}.py", source.format(index))) for index in (0, -1))
    program = build(first.entry(compiled=True), "first")
    player_trial(first.entry(compiled=False), {}).rehearse()(program)
    with pytest.raises(NotCompilable, match=r"(?s)-1.py, line 3.*another result"):
        player_trial(last.entry(compiled=False), {}).rehearse()(program)


def test_a_studys_function_is_tried_too(onda, write):
    feature = "def odd(view, move):\n    return 100 ** move.low % 3\n"
    study = "def study(lab):\n    lab.fork(Fork('t', Kind.TURN, ~Kind.TURN, by=[Feature(odd, 'Odd', range(3))]))\n"
    write("study.py", HEAD + feature + study)
    write("run.toml", 'study = "study.py"\nplayers = ["greedy", "greedy"]\ngames = 4')
    assert re.search(r"study.py, line 5: .*64 bits", onda("run", "run.toml", "--compiled", status=2).err, re.DOTALL)


MISTAKES = """PARAMS = {"kind": 0}
def deeper(n):
    return 1 if n < 0 else deeper(n + 1)
def rate_move(view, move):
    w = {"cards": 1.0, "jokers": -2.0}
    if move.cards_used > 1:
        bonus = 5
    if view.params.kind == 1:
        return bonus - move.low
    if view.params.kind == 2:
        return math.log(move.cards_used)
    if view.params.kind == 3:
        return deeper(1)
    if move.action is Action.PASS:
        return 0.5
    return w["cards"] * move.cards_used + w["jokers"] * move.jokers_used
def choose_jokers(view):
    return sorted(view.hand, key=lambda card: abs(card.value - 8))[: view.rules.jokers]
"""


@pytest.mark.slow
def test_idioms_compile_and_run_again_from_the_cache_and_real_mistakes_stop_at_their_line(onda, write):
    write("mine.py", HEAD + MISTAKES)
    assert "uncompiled" not in both_ways(onda, "mine.py")
    assert spawn("simulate", "--players", "mine.py,greedy", "--games", 4, "--compiled").wait() == 0
    for kind, story in enumerate(["line 12.*UnboundLocalError", "line 14.*ValueError", "line 6.*RecursionError"], 1):
        error = onda("simulate", "--players", f"mine.py:kind={kind},greedy", "--compiled", status=1).err
        assert re.search(f"strategy mine.py.*{story}", error, re.DOTALL)


def test_a_new_member_of_the_view_closes_the_fast_path(monkeypatch):
    def rate(view, move):
        return view.novelty(move)

    def path():
        return entry.move_chooser({"rate_move": rate}, compiled=True).__qualname__

    assert "families" in path()
    monkeypatch.setattr(View, "novelty", lambda view, move: 0, raising=False)
    assert "listed" in path()


def test_the_trial_meets_later_rounds_and_scores():
    positions = trial._positions()
    assert {one.round_number for one in positions} == {0, 1, 2, 3} and any(any(one.scores) for one in positions)
