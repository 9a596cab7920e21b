"""Past games, the level and the drills."""

import json
import re
import shutil
from datetime import datetime, timedelta

import pytest
from helpers import lines

from onda_sim import Game, review
from onda_sim.coach.judge import Price
from onda_sim.formats.rules import Rules
from onda_sim.stats.estimates import Estimate
from onda_sim.web.drills import Puzzle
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


def test_mistakes_come_back_at_the_start_of_a_day_at_growing_intervals(visitor, played, monkeypatch):
    def due(moment):
        monkeypatch.setattr("time.time", moment.timestamp)
        return visitor.ask("drills", {"topic": "mistakes"})["puzzle"]

    worst = review(played, seat=0, **GREEDY).dropna(subset="grade").sort_values("loss").iloc[-1]
    visitor.progress()
    (visitor.folder / "my game (1).jsonl").unlink()
    now = datetime(2027, 3, 10, 23, 30)
    first = due(now)
    for path in (visitor.folder / "drills").iterdir():
        if path.stem != first["id"]:
            path.unlink()
    assert ["cards" in seat for seat in first["scene"]["seats"]] == [True, False, False]
    missed = answer(visitor, first, worst["move"])
    assert missed["verdict"]["loss"] == worst["loss"] and not missed["verdict"]["right"]
    answer(visitor, first, worst["move"], 409)

    visitor.restart()
    assert due(now + timedelta(minutes=9)) is None
    now += timedelta(minutes=10)
    for days in (1, 3, 7, 21, 60, 60):
        solved = answer(visitor, due(now), missed["hint"]["choices"][0]["move"])
        assert solved["verdict"]["right"] and solved["counts"]["learned"] == (days >= 7)
        morning = datetime.combine(now.date() + timedelta(days), datetime.min.time())
        assert due(morning - timedelta(seconds=1)) is None and due(morning)["id"] == first["id"]
        now = morning + timedelta(hours=23)


def test_an_ungraded_answer_is_wrong_if_it_measures_no_better_than_the_mistake():
    def solves(gap, **more):
        price = Price((0, 0, 0), (1, 1, 0), Estimate(gap, gap - 1, gap + 1, 100, 100), **more)
        return Puzzle(topic="mistakes", loss=0.4, record=[{}]).is_solved_by(price)

    assert solves(0.3) and not solves(0.5) and not solves(0.3, grade="inaccuracy")
    assert solves(0.5, for_the_win=True, remark="It gives up points, but wins the game more often.")
    assert not solves(-0.5, for_the_win=True, remark="The judge's choice wins the game more often.")


def test_a_removed_game_leaves_the_level_and_the_drills_until_that_is_undone(visitor, played):
    before, content = visitor.progress(), (visitor.folder / "my game (1).jsonl").read_bytes()
    (visitor.folder / "copy.jsonl").write_bytes(content)
    visitor.ask("games/copy/remove", {})
    assert visitor.progress() == before

    mark = visitor.ask("games/my game (1)/remove", {})["mark"]
    visitor.restart()
    after = visitor.progress()
    assert (after["games"], after["damaged"], after["level"], after["drills"]["all"]) == ([], [], None, 0)
    (visitor.folder / "my game (1).jsonl").write_text("another")
    assert "another my game (1).jsonl" in visitor.ask("restore", {"mark": mark}, 409)["error"]
    (visitor.folder / "my game (1).jsonl").unlink()
    visitor.ask("restore", {"mark": mark})
    assert visitor.progress() == before and (visitor.folder / "my game (1).jsonl").read_bytes() == content


def test_a_removed_puzzle_does_not_come_back_with_its_review(visitor, played):
    count = visitor.progress()["drills"]["all"]
    puzzle = visitor.ask("drills", {"topic": "mistakes"})["puzzle"]
    mark = visitor.ask(f"drills/{puzzle['id']}/remove", {})["mark"]
    visitor.open("my game (1)")
    for number in range(2):
        visitor.review(number)
    assert visitor.progress()["drills"]["all"] == count - 1
    visitor.ask("restore", {"mark": mark})
    assert visitor.ask("drills", {"topic": "mistakes"})["puzzle"] == puzzle


def test_the_level_follows_the_rounds_that_were_played_last(visitor, played, monkeypatch):
    monkeypatch.setattr("onda_sim.web.level.RECENT_ROUNDS", 1)
    visitor.deal(hand_size=6)
    older = visitor.game["id"]
    visitor.deal(hand_size=7)
    visitor.finish_round()
    visitor.open(older)
    visitor.finish_round()
    progress = visitor.progress()
    losses = {game["id"]: game["loss"] for game in progress["games"]}
    assert len(set(losses.values())) == 3 and progress["games"][1]["id"] == older
    assert progress["level"]["loss"] == pytest.approx(losses[older] / Rules().updated({"hand_size": 6}).stakes)


def test_a_damaged_puzzle_is_named_and_left_alone(visitor, played):
    count = visitor.progress()["drills"]["all"]
    path = next((visitor.folder / "drills").iterdir())
    path.write_text('{"format": 9}')
    drills = visitor.ask("games")["drills"]
    assert (drills["all"], drills["damaged"], path.read_text()) == (count - 1, [str(path)], '{"format": 9}')


@pytest.mark.parametrize(("topic", "action"), [("jokers", "jokers"), ("tide", "turn"), ("bombs", "bomb")])
def test_a_fresh_puzzle_has_one_clear_answer_with_a_reason_and_stays_only_if_it_is_missed(
    visitor, monkeypatch, topic, action
):
    seeds = iter(range(10**6))
    monkeypatch.setattr("secrets.randbits", lambda _: next(seeds))
    puzzle = visitor.ask("drills", {"topic": topic})["puzzle"]
    own, bad = puzzle["scene"]["seats"][puzzle["me"]], {"action": "play", "shape": "set", "length": 4, "low": 1}
    assert "not allowed" in answer(visitor, puzzle, bad, 400)["error"]
    result = answer(visitor, puzzle, own["cards"][-2:] if topic == "jokers" else {"action": "pass"})
    best, *others = result["hint"]["choices"]
    assert all(other["grade"] for other in others) and action in [one["action"] for one in (best, *others)]
    assert all(re.match("It (follows|leaves|keeps)", other["why"]) for other in others)
    assert result["counts"]["all"] == (not result["verdict"]["right"])


def test_the_level_is_the_nearest_players_and_a_trend_must_be_clear():
    assert list(ANCHORS.values()) == sorted(ANCHORS.values(), reverse=True) and level_of([]) is None
    for name, loss in ANCHORS.items():
        level = level_of([9.0] * 30 + [loss - 0.01, loss + 0.01] * 10)
        assert level["name"] == name and level["between"] == [name, name]
        assert level["trend"] == {"rounds": 20, "change": pytest.approx(loss - 9), "clear": True}
    noisy = level_of([0, 6, 1, 5, 0, 5, 1, 4])
    assert not noisy["trend"]["clear"] and noisy["between"][0] != noisy["between"][1]
    assert level_of([1.0])["between"] == ["Beginner", "Expert"]
