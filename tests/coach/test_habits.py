import json
import shlex

import browser
import numpy as np
import pytest
from helpers import lines

from onda_sim import review
from onda_sim.coach.choices import legal_choices
from onda_sim.coach.review.habits import HABITS, NARROWING_TESTS, all_hold
from onda_sim.engine.move_facts import MoveFacts
from onda_sim.formats.position import read_whole_position
from onda_sim.formats.rules import Rules
from onda_sim.view.conditions import read_condition
from onda_sim.view.moves import Move

FLAWED = """
from onda_sim import Kind

PARAMS = {"strong": "expert", "flaw": 0}


def choose_move(view):
    flaw, strong = view.params.flaw, view.params.strong
    if flaw == 1 and not view.leading and view.hand_size >= 7:
        view.note("<b>wait</b>")
        return strong.choose_move(view, Kind.PASS)
    if flaw == 2:
        return strong.choose_move(view, ~Kind.BOMB)
    if flaw == 3:
        return strong.choose_move(view, ~Kind.TURN)
    if flaw == 4 and view.leading:
        view.note("lead a single")
        for move in view.legal_moves():
            if move.length == 1 and move.jokers_used == 0:
                return move
    view.note("lead" if view.leading else "follow")
    return strong.choose_move(view)


def choose_jokers(view):
    return view.hand.highest(2) if view.params.flaw == 5 else view.params.strong.choose_jokers(view)
"""


def test_a_habits_tests_mean_what_their_condition_means():
    rules = Rules()
    position = {"hand": "3a 4a 4b 9a 14a", "jokers": "2b", "table": {"shape": "run", "length": 2, "low": 5}}
    seen = read_whole_position(position, rules)
    moves = legal_choices(seen)
    facts = MoveFacts()(seen, moves)
    habits = [HABITS[index % len(HABITS)].narrowed(test) for index, test in enumerate(NARROWING_TESTS)]
    fitting = [all_hold(habit.tests, facts).tolist() for habit in habits]
    for habit, fits in zip(habits, fitting, strict=True):
        condition = read_condition(*habit.policy.values(), rules)
        assert fits == [condition.fits(seen, Move(*move)) for move in moves] and "{" not in habit.cure(15)
    assert 0.02 < np.mean(fitting) < 0.98


@pytest.mark.slow
@pytest.mark.parametrize(
    ("flaw", "habit"),
    [
        (2, "does not bomb when it should"),
        (3, "does not turn the tide when it should"),
        (4, "leads too few cards"),
        (5, "lays down the wrong cards as jokers"),
    ],
)
def test_a_planted_flaw_is_named_first_with_a_cure_that_gains(write, flaw, habit):
    players = [f"{write('flawed.py', FLAWED)}:flaw={flaw}", "expert", "expert"]
    found = review(players=players, games=48, fixed_seats=True, rollouts=60, threads=1).attrs
    assert found["habits"][0]["habit"] == habit and all(one["gain"].low > 0 for one in found["habits"])
    assert sum(loss.value for loss in found["kinds"].values()) == pytest.approx(found["loss"].value)


@pytest.mark.slow
def test_hoarded_jokers_are_named_and_the_printed_command_gains_too(onda, write):
    text = onda("review", "--players", "tidy,expert,expert", "--games", 48, "--rollouts", 60, "--threads", 1).out
    assert "1. It keeps jokers that it should spend." in text and "leads too many" not in text
    command = next(line for line in text.splitlines() if "onda whatif" in line)
    assert json.loads(onda(*shlex.split(command)[1:], "--games", 300, "--json", "--threads", 1).out)["gain_ci"][0] > 0


@pytest.mark.slow
def test_notes_give_each_rules_share_loss_and_worst_positions(onda, write, tmp_path):
    players = f"{write('flawed.py', FLAWED)}:flaw=1,expert,expert"
    asked = {"games": 48, "fixed_seats": True, "rollouts": 60, "threads": 1}
    frame = review(players=players, out="r", **asked)
    assert frame.attrs["habits"][0]["habit"] == "passes when it should stay in the trick"
    worst, *rest = notes = frame.attrs["notes"]
    assert worst["note"] == "<b>wait</b>" and worst["loss"].low > max(one["loss"].high for one in rest)
    assert {one["note"] for one in rest} == {"lead", "follow", None} and frame.attrs["never_fired"] == ["lead a single"]
    assert sum(one["share"] for one in notes) == pytest.approx(1)
    assert sum(one["loss"].value for one in notes) == pytest.approx(frame.attrs["loss"].value)
    waits = frame[frame.note == "<b>wait</b>"]
    assert all(len(one["hand"]) >= 7 and one["table"] for one in waits.position) and len(waits) > 50
    for width in (360, 390):
        with browser.open_page(tmp_path / "r/review.html", width) as (page, problems):
            page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
            assert (
                "The worst positions of “<b>wait</b>”" in page.inner_text("main") and page.locator("nav a").count() > 4
            )
            assert page.locator(".example .verdict .why").count() > 1 and "“lead a single”" in page.inner_text(
                ".answers"
            )
            assert not problems and not page.evaluate("document.documentElement.scrollWidth > innerWidth")


def test_json_rows_play_no_cure(onda, monkeypatch):
    monkeypatch.delattr("onda_sim.coach.review.cures.Clinic._played")
    greedy = ["--player", "greedy", "--opponents", "greedy", "--threads", 1]
    assert lines(onda("review", "--players", "random,greedy", "--games", 30, "--rollouts", 10, "--json", *greedy).out)
