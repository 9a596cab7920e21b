import re
import shlex

import pytest

HEAD = "import math, random\nimport numpy as np\nfrom onda_sim import *\n"
MISTAKES = (
    HEAD
    + """PARAMS = {"kind": 0}
TABLE = np.arange(3.0)

def helper(view):
    return TABLE[view.hand_size]

def choose_move(view):
    kind = view.params.kind
    if view.round == 2 and view.table.low == 9:
        if kind == 1:
            raise ValueError("my own words")
        if kind == 2 and helper(view) > 0:
            return PASS
        if kind == 3:
            return view.play_at(9)
        if kind == 4 and 1 / (view.round - 2) > 0:
            return PASS
        if kind == 5:
            return view.legal_moves()[999]
        if kind == 6:
            return None
        if kind == 7:
            return view.preferred(Kind.ANY)
    if kind == 8:
        return PASS
    return view.legal_moves()[-1]

def choose_jokers(view):
    return view.hand.lowest(view.rules.jokers + (view.params.kind == 9))
"""
)


def simulate(onda, player, status):
    return onda(
        "simulate", "--players", f"greedy,{player},greedy", "--games", 3000, "--rule", "hand_size=11", status=status
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "story"),
    [
        (1, r"bad\.py, line 14, in choose_move.*ValueError: my own words"),
        (2, r"bad\.py, line 8, in helper.*IndexError"),
        (3, r"illegal move: play"),
        (4, r"line 19.*ZeroDivisionError"),
        (5, r"line 22.*IndexError"),
        (6, r"must return a move on every path"),
        (7, r"keeps asking itself"),
        (8, r"illegal move: pass\. The .*lead"),
        (9, r"illegal jokers.*lay down 2 of its cards"),
    ],
)
def test_a_failure_names_the_strategy_the_position_and_a_command_that_reproduces_it(onda, write, kind, story):
    write("my files/bad.py", MISTAKES)
    found = simulate(onda, f"my files/bad.py:kind={kind}", status=1)
    assert found.out == "" and "strategy my files/bad.py" in found.err and re.search(story, found.err, re.DOTALL)
    position = re.search(r"Position: (.*)", found.err)[1]
    again = onda(*shlex.split(found.err.splitlines()[-1])[1:], status=1)
    assert position in again.err and re.search(story, again.err, re.DOTALL)


def test_a_nan_rating_stops_the_run(onda, write):
    write("nan.py", HEAD + "def rate_move(view, move):\n    return math.nan if move.length == 3 else 1.0\n")
    assert "the rating is NaN" in simulate(onda, "nan.py", status=1).err


def test_a_rating_that_is_no_number_stops_the_run(onda, write):
    write("text.py", "def rate_move(view, move):\n    return 'high'\n")
    assert "a rating must be a number, not 'high'" in simulate(onda, "text.py", status=1).err


def test_a_failure_in_a_rollout_names_the_player_that_failed(onda, write):
    write("bad.py", MISTAKES.replace('"kind": 0', '"kind": 8'))
    assert re.search(
        r"strategy bad.py chose an illegal.*imagined", simulate(onda, "search:others=bad.py", 1).err, re.DOTALL
    )


HINTS = {
    "x = view.hand_sise": "View has no 'hand_sise'. Did you mean 'hand_size'",
    "x = view.params.weight": "PARAMS has no 'weight'",
    "x = open('file')": "'open' cannot be used here",
    "x = move.low + 'text'": "do not go together",
    "x = undefined_name": "'undefined_name' is not defined",
    "x = random.random()": "Use view.random()",
    "x = view.params['weight']": "Write view.params.weight",
    "x = (3, 5)[2]": "past the end",
    "x = 7 in view.hand": "in cards.values",
    "x = view.hand[:2]": "To slice, use list",
    "view.hand = move.cards": "assigns only to variables",
}


def test_check_lists_every_line_that_does_not_compile_with_a_hint(onda, write):
    lines = "".join(f"        {line.replace('x =', f'x{number} =')}\n" for number, line in enumerate(HINTS))
    write("bad.py", f"{HEAD}def rate_move(view, move):\n    if view.round > 99:\n{lines}    return move.length\n")
    found = onda("check", "bad.py", "--compiled", status=2).err.split("bad.py, line ")[1:]
    assert [int(one.partition(":")[0]) for one in found] == list(range(6, 6 + len(HINTS)))
    assert all(hint in one for hint, one in zip(HINTS.values(), found, strict=True)), found


@pytest.mark.parametrize(
    ("body", "hint"),
    [
        ("return move.action == 'pass'", r"line 6: .*never text.*Action.PASS"),
        ("return move.shape in ('set', 'run')", r"line 6: .*never text"),
        ("kind, word = move.action, 'play'; return kind == word", r"line 6: .*never text"),
        ("return same(move.action, 'play')\ndef same(a, b): return a == b", r"line 7: .*number with text"),
        ("return view.table is None", r"line 6: .*never None"),
        ("take = move.take; return 1 if take is not None else 0", r"line 6: .*never None"),
        ("return move is PASS", r"line 6: .*Write =="),
        ("return (", r"line 6"),
    ],
)
def test_a_test_that_is_never_true_gets_its_line_and_a_hint(onda, write, body, hint):
    write("bad.py", f"{HEAD}def rate_move(view, move):\n    _ = 1\n    {body}\n")
    error = simulate(onda, "bad.py", status=2).err
    assert "bad.py" in error and re.search(hint, error, re.DOTALL) and len(error.splitlines()) < 9, error


@pytest.mark.parametrize(
    ("source", "hint"),
    [
        ("x = 1", "needs `def rate_move"),
        ("def rate_move(view): return 1", r"write `def rate_move\(view, move\)"),
        ("1 / 0", "line 1.*ZeroDivisionError"),
        ("PARAMS = {'a': [1]}\ndef choose_move(view): pass", "must be a number"),
        ("PARAMS = {'a': 'bad.py'}\ndef choose_move(view): pass", "name each other"),
    ],
)
def test_a_file_that_is_no_strategy_is_refused(onda, write, source, hint):
    assert re.search(hint, simulate(onda, write("bad.py", source), status=2).err, re.DOTALL)
