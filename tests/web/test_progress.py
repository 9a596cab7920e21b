"""Past games, the level and the drills."""

import json
import shutil
import time

import pytest
from helpers import lines

from onda_sim import Game, review
from onda_sim.web.drills import INTERVALS
from onda_sim.web.level import ANCHORS, level_of

GREEDY = {"player": "greedy", "opponents": "greedy", "threads": 1}


@pytest.fixture
def played(visitor, save):
    """A game of two rounds that was played at random, and whose reviews nobody has opened."""
    game = Game(3, 5, {"rounds": 2, "hand_size": 8})
    while not game.over:
        game.step(game.ask("greedy" if game.seat else "random"))
    save(visitor.folder / "my game (1).jsonl", game)
    return game


def test_games_counts_every_round_as_onda_review_does_and_each_only_once(visitor, played):
    visitor.open("my game (1)")
    visitor.review(0)
    progress = visitor.ask("games")
    assert progress["unreviewed"] == 1 and progress["games"][0]["loss"] is None
    progress, reviewed = visitor.progress(), review(played, seat=0, **GREEDY)
    assert progress["games"][0]["loss"] == pytest.approx(reviewed.attrs["seats"][0]["loss"].value)
    assert progress["drills"]["due"] == reviewed["grade"].notna().sum() > 0

    shutil.copy(visitor.file, visitor.folder / "Kopie von ação.JSON")
    visitor.restart()
    after = visitor.ask("games")
    assert {game["file"] for game in after["games"]} == {"my game (1).jsonl", "Kopie von ação.JSON"}
    assert (after["level"], after["drills"], after["unreviewed"]) == (progress["level"], progress["drills"], 0)
    assert visitor.ask("games/Kopie von ação.JSON")["totals"] == played.scores and after["level"]["rounds"] == 2


def test_a_game_that_breaks_the_rules_is_named_and_does_not_hold_up_the_rest(visitor, played):
    rounds = lines((visitor.folder / "my game (1).jsonl").read_text())
    rounds[0]["moves"].reverse()
    (visitor.folder / "edited.jsonl").write_text("\n".join(map(json.dumps, rounds)))
    progress = visitor.progress()
    assert progress["damaged"] == [{"id": "edited", "file": "edited.jsonl"}] and progress["games"][0]["loss"] > 0


def answer(visitor, puzzle, move, status=200):
    return visitor.ask(f"drills/{puzzle['id']}/move", {"version": puzzle["version"], "move": move}, status)


def test_mistakes_come_back_at_growing_intervals(visitor, played, monkeypatch):
    def due(after=0):
        later = time.time() + after
        monkeypatch.setattr("time.time", lambda: later)
        return visitor.ask("drills", {"topic": "mistakes"})["puzzle"]

    graded = review(played, seat=0, **GREEDY).dropna(subset="grade").sort_values("loss", ascending=False)
    visitor.progress()
    (visitor.folder / "my game (1).jsonl").unlink()
    first, worst = due(), graded.iloc[0]
    assert ["cards" in seat for seat in first["scene"]["seats"]] == [True, False, False]
    missed = answer(visitor, first, worst["move"])
    assert missed["verdict"]["loss"] == worst["loss"] and missed["again_in"] == INTERVALS[0]
    answer(visitor, first, worst["move"], 409)
    assert (due() or {}).get("id") != first["id"]

    visitor.restart()
    for waited, interval in zip(INTERVALS, INTERVALS[1:4], strict=False):
        again = due(waited + 1)
        assert again["id"] == first["id"]
        solved = answer(visitor, again, missed["hint"]["choices"][0]["move"])
        assert solved["verdict"]["grade"] is None and solved["again_in"] == interval
    assert solved["counts"]["learned"] == 1


def test_a_damaged_puzzle_is_named_and_left_alone(visitor, played):
    count = visitor.progress()["drills"]["all"]
    path = next((visitor.folder / "drills").iterdir())
    path.write_text('{"format": 9}')
    drills = visitor.ask("games")["drills"]
    assert (drills["all"], drills["damaged"], path.read_text()) == (count - 1, [str(path)], '{"format": 9}')


@pytest.mark.parametrize(("topic", "action"), [("jokers", "jokers"), ("tide", "turn"), ("bombs", "bomb")])
def test_a_fresh_puzzle_has_one_clear_answer_and_stays_only_if_it_is_missed(visitor, monkeypatch, topic, action):
    seeds = iter(range(10**6))
    monkeypatch.setattr("secrets.randbits", lambda _: next(seeds))
    puzzle = visitor.ask("drills", {"topic": topic})["puzzle"]
    own, bad = puzzle["scene"]["seats"][puzzle["me"]], {"action": "play", "shape": "set", "length": 4, "low": 1}
    assert "not allowed" in answer(visitor, puzzle, bad, 400)["error"]
    result = answer(visitor, puzzle, own["cards"][-2:] if topic == "jokers" else {"action": "pass"})
    best, *others = result["hint"]["choices"]
    assert all(other["grade"] for other in others) and action in [one["action"] for one in (best, *others)]
    assert result["counts"]["all"] == (result["verdict"]["grade"] is not None)


def test_the_level_is_the_nearest_players_and_a_trend_must_be_clear():
    assert list(ANCHORS.values()) == sorted(ANCHORS.values(), reverse=True) and level_of([]) is None
    for name, loss in ANCHORS.items():
        level = level_of([9.0] * 30 + [loss - 0.01, loss + 0.01] * 10)
        assert level["name"] == name and level["between"] == [name, name]
        assert level["trend"] == {"rounds": 20, "change": pytest.approx(loss - 9), "clear": True}
    noisy = level_of([0, 6, 1, 5, 0, 5, 1, 4])
    assert not noisy["trend"]["clear"] and noisy["between"][0] != noisy["between"][1]
    assert level_of([1.0])["between"] == ["Beginner", "Expert"]
