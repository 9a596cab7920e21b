"""A game's history and undo, games from records, and one seat's record."""

import copy
import json
import pickle
import random
import re

import pytest
from helpers import ROOT, lines, tables_and_rules
from hypothesis import given, settings

from onda_sim import Game, InputError
from onda_sim.engine.replaying import replay_records

RELEASED = ROOT / "tests" / "fixtures" / "release-2"


def played(*args, steps=10**6, **options):
    game, dice = Game(*args, **options), random.Random(0)
    while not game.over and len(game.history) < steps:
        game.step(dice.choice(game.choices()))
    return game


def replayed(rounds):
    return list(replay_records([(f"line {at}", one) for at, one in enumerate(rounds, 1)], {}))


def seen_by(rounds, seat):
    return [(one.step, bytes(one.observation), one.choice) for own in replayed(rounds) for one in own.decisions(seat)]


def without_suits(rounds, seat, dice):
    def blur(face):
        return f"{face[:-1]}?" if dice.random() < 0.7 else face

    rounds = copy.deepcopy(rounds)
    for move in (move for one in rounds for move in one["moves"] if move["seat"] != seat):
        move |= {"cards": list(map(blur, move["cards"]))} if "cards" in move else {}
        move |= {"take": blur(move["take"])} if "take" in move else {}
    return rounds


def test_undo_goes_back_through_every_position_and_the_history_plays_again():
    game = played(3, 4, {"rounds": 2, "hand_size": 6})
    history, record, twin, positions = game.history, game.record(), Game(3, 4, {"rounds": 2, "hand_size": 6}), []
    for choice in history:
        positions.append((repr(twin), twin.record(unfinished=True)))
        twin.step(choice)
    kept = game.clone()
    for choice, position in zip(reversed(history), reversed(positions), strict=True):
        assert game.undo() == choice and (repr(game), game.record(unfinished=True)) == position
    assert game.history == [] and kept.record() == twin.record() == record
    with pytest.raises(InputError, match="none to undo"):
        game.undo()


@pytest.mark.parametrize("steps", [0, 2, 30, 10**6])
def test_a_game_goes_on_from_its_record(steps):
    game = played(3, 9, {"rounds": 3, "hand_size": 5, "new_round": "keep", "first_leader": "winner"}, steps=steps)
    again = Game.from_record(json.loads(json.dumps(game.record(unfinished=True))), seed=9)
    for one in (again, pickle.loads(pickle.dumps(again))):
        assert repr(one) == repr(game) and one.history == game.history
    while not game.over:
        again.step(game.choices()[-1])
        game.step(game.choices()[-1])
    assert again.record() == game.record()


def test_recorded_deals_outlast_an_undo_and_rounds_must_follow_each_other():
    record = played(2, 5, {"rounds": 3, "hand_size": 5}).record()
    game = Game.from_record(record, seed=77)
    for choice in reversed([game.undo() for _ in game.history]):
        game.step(choice)
    assert game.record() == record and Game.from_record(record[1]).round == 2
    with pytest.raises(InputError, match="record 2: it is not the next round"):
        Game.from_record(record[::2])


def test_a_record_and_a_pickle_of_the_release_open():
    record = lines((RELEASED / "record.jsonl").read_text())
    assert Game.from_record(record).record() == record
    game = pickle.loads((RELEASED / "game.pickle").read_bytes())
    assert game.round == 1 and game.record() == record[:1]


@settings(max_examples=25)
@given(tables_and_rules())
def test_one_seats_record_gives_that_seat_the_same_decisions(drawn):
    players, rules = drawn
    game = played(players, 3, rules | {"rounds": 2})
    seat = len(game.history) % players
    own = game.record(seat)
    assert seen_by(own, None) == seen_by(game.record(), seat) and Game.from_record(own).scores == game.scores
    blurred = replayed(without_suits(own, seat, random.Random(1)))
    assert [one.points for one in blurred] == [one["scores"] for one in own]


def test_one_seats_record_holds_nothing_that_the_seat_did_not_see():
    (whole,), (own,) = (played(4, 2, {"rounds": 1}).record(seat) for seat in (None, 1))
    assert own["format"] == 3 and own["deal"] == [None, whole["deal"][1], None, None]
    spent = [face for move in own["moves"] if move["seat"] != 1 for face in move.get("jokers", [])]
    assert spent and set(spent) == {None} and own["jokers"].count(None) == 3


def move(seat, action, low, cards, shape="single", **more):
    length = len(cards) + len(more.get("jokers", []))
    return {"seat": seat, "action": action, "shape": shape, "length": length, "low": low, "cards": cards, **more}


def seen(*moves, **more):
    rules = {"hand_size": 5, "jokers": 1} | more.pop("rules", {})
    cards = {"deal": ["1a 2b 7a 7a 9a", None], "jokers": ["1a", None]}
    return [{"format": 3, "rules": rules, **cards, "moves": [move(0, "play", 2, ["2b"]), *moves], **more}]


def test_an_unknown_suit_becomes_one_that_the_deck_and_the_bomb_allow():
    (one,) = replayed(seen(move(1, "bomb", 7, ["7?", 8], "run")))
    assert one.unknown_suits == 2 and Game.from_record(seen(move(1, "bomb", 7, "7 8?", "run", length=2)))
    assert Game.from_record(seen(move(1, "bomb", 7, ["7?", "8?"], "run"))).position()["seen"] == ["2b", "7b", "8b"]


PASS = {"action": "pass"}
GOES_OUT = [PASS, move(0, "play", 9, ["9a"]), PASS, move(0, "play", 7, ["7a", "7a"], "set")]


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        (seen(move(1, "play", 7, ["7a"])), "move 2: the deck has only two copies of 7a"),
        (seen(move(1, "bomb", 7, ["7?", "8a"], "run")), "move 2: the deck has no cards left in suits that allow it"),
        (seen(move(1, "bomb", 7, [], "run", jokers=[None, None])), "move 2: seat 1 has too few jokers"),
        (seen(move(1, "play", 1, ["1?"])), "move 2: seat 1 cannot make this move: the tide is high, so it must"),
        (seen(move(1, "play", 3, ["3?"]), move(0, "play", 9, ["9?"])), "move 3: seat 0's deal is known"),
        (seen(move(1, "play", 3, ["3?"]), PASS, PASS), "move 4: seat 1 cannot make this move: the leader must"),
        (seen(move(0, "play", 9, ["9a"])), "move 2: seat 1 is to move"),
        (seen(move(1, "play", 3, ["33?"])), "move 2: cards: there is no card 33"),
        (seen(format=2), "deal: seat 1: its cards are null, which only one seat's record"),
        (seen(deal=[None, None]), "at least one seat"),
        (seen(jokers=["1a", "4a"]), "its jokers must be null too"),
        (seen(*GOES_OUT, scores=[0, -4]), "these rules give [0, -5]"),
        (seen(*GOES_OUT, rules={"card_penalty": "value"}), "scores: they are needed"),
        (seen(*GOES_OUT, rules={"card_penalty": "value"}, scores=[0, -99]), "seat 1 can have -61 to -5 points"),
    ],
)
def test_one_seats_record_that_cannot_be_true_is_refused_at_its_move(record, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        replayed(record)
