import copy
import gc
import json
import pickle
import random

import pytest
import reference
from helpers import lines, tables_and_rules
from hypothesis import given, settings

from onda_sim import PASS, Game, InputError, StrategyError

POSITION = {
    "hand": ["4b", "9a", "10a", "12a"],
    "jokers": ["3a"],
    "table": {"shape": "run", "length": 2, "low": 8},
    "others": [{"hand": 5, "jokers": 2}, {"hand": 3, "jokers": 0, "passed": True}],
    "seen": ["8a", "9b"],
}


def play_on(game, steps=10**6, seed=0):
    rng = random.Random(seed)
    while not game.over and (steps := steps - 1) >= 0:
        game.step(rng.choice(game.choices()))
    return game


def test_asking_players_plays_the_games_of_replay(onda):
    players, rules = ["random", "greedy", "tidy"], {"preset": "online"}
    words = ["--players", ",".join(players), "--games", 2, "--seed", 9, "--fixed-seats", "--rule", "preset=online"]
    games = [Game(players, seed=9, rules=rules, number=number) for number in range(2)]
    for game in games:
        while not game.over:
            game.step(game.ask(players[game.seat]))
    rounds = lines(onda("replay", *words, "--json").out)
    assert games[0].record() + games[1].record() == rounds
    assert games[0].scores == [sum(one["scores"][seat] for one in rounds[:4]) for seat in range(3)]


@settings(max_examples=15)
@given(tables_and_rules())
def test_a_stepped_game_follows_the_reference_and_takes_json(drawn):
    players, rules = drawn
    game, twin = Game(players, rules=rules), Game(players, rules=rules)
    while not game.over:
        choice = game.ask("random")
        game.step(choice)
        twin.step(json.loads(json.dumps(choice.to_json())))
    assert len(game.record()) == rules["rounds"] and twin.record() == game.record() and game.choices() == []
    for _, now, move in reference.walk(game.record(), rules):
        assert move in now.moves()


def test_a_chosen_deal_is_the_first_rounds_alone():
    deal, rules = [["1a", "2a", "9b"], "3a 3b 15b"], {"hand_size": 3, "jokers": 1, "rounds": 2}
    chosen, drawn = play_on(Game(2, rules=rules, deal=deal)).record(), play_on(Game(2, rules=rules)).record()
    assert chosen[0]["deal"] == [["1a", "2a", "9b"], ["3a", "3b", "15b"]] and chosen[1]["deal"] == drawn[1]["deal"]
    with pytest.raises(InputError, match="deal: seat 1: the deck has only two copies of 1a"):
        Game(2, rules=rules, deal=["1a 1a 2a", "1a 5a 6a"])
    with pytest.raises(InputError, match="deal: seat 0: these rules deal 3 cards"):
        Game(2, rules=rules, deal=["1a", "1a 5a 6a"])


def test_a_game_starts_from_a_position():
    game = Game(position=POSITION)
    assert game.players == 3 and game.position()["hand"] == POSITION["hand"] and len(game.choices()) > 5
    assert [one["round"] for one in play_on(game).record()] == [1, 2, 3]
    whole = Game(position={"hand": "1a 2a 3a 4a 5a 6a 7a 8a 9a 10a 11a 12a", "jokers": None}, rules={"rounds": 1})
    assert len(list(reference.walk(play_on(whole).record(), reference.DEFAULTS))) > 4


@pytest.mark.parametrize(
    "twin_of", [Game.clone, copy.copy, copy.deepcopy, lambda game: pickle.loads(pickle.dumps(game))]
)
@pytest.mark.parametrize("start", [{"seed": 4}, {"position": POSITION}])
def test_a_copy_goes_its_own_way(twin_of, start):
    game = play_on(Game(rules={"rounds": 2}, **start), 60)
    before, twin = repr(game), twin_of(game)
    assert repr(twin) == before and play_on(twin).over and repr(game) == before
    assert play_on(game).record() == twin.record()


def test_a_kept_view_and_its_parts_do_not_change():
    game = play_on(Game(), 9)
    parts = [game.view().others[0], game.view().history, game.view().legal_moves(), game.view().bomb, game.view()]
    before = repr(parts)
    play_on(game)
    gc.collect()
    litter = [play_on(Game(seed=seed), 5).view() for seed in range(20)]
    assert repr(parts) == before and litter


def play(action, low, cards, jokers=(), **more):
    return {"action": action, "shape": "run", "length": 2, "low": low, "cards": cards, "jokers": list(jokers), **more}


@pytest.mark.parametrize(
    ("choice", "reason"),
    [
        (play("play", 3, ["4b"], ["3a"]), "tide is high, so it must be higher than the run 8-9"),
        (play("play", 10, ["10a", "11a"]), "hand lacks 11a"),
        (play("play", 11, ["12a"], ["5a"]), "jokers are 3a"),
        (play("play", 11, ["12a"]), "takes 2 cards"),
        (play("play", 11, ["10a", "12a"]), "do not make that formation"),
        (play("turn", 9, ["9a", "10a"], take="3a"), "would be low"),
        (play("turn", 3, ["3a", "4b"]), "a turn takes one joker"),
        ({"action": "turn", "take": "3a"}, "needs a play"),
        ({"action": "play", "shape": "single", "low": 12, "cards": ["12a"]}, "same shape and length"),
        ({"action": "bomb", "shape": "single", "low": 12, "cards": ["12a"]}, "top bomb card, A"),
        (["4b", "9a"], "already laid down"),
        (7, "expected one of game.choices"),
    ],
)
def test_an_illegal_choice_says_why_and_changes_nothing(choice, reason):
    game = Game(position=POSITION)
    before = pickle.dumps(game), repr(game)
    with pytest.raises(InputError, match=reason):
        game.step(choice)
    assert (pickle.dumps(game), repr(game)) == before


def test_the_phases_refuse_each_others_choices():
    game = Game(2, rules={"rounds": 1})
    with pytest.raises(InputError, match="first lay down 2"):
        game.step(PASS)
    for _ in range(2):
        game.step(list(game.view().hand)[:2])
    with pytest.raises(InputError, match="leader must play"):
        game.step(PASS)
    with pytest.raises(InputError, match="game is over"):
        play_on(game).step(PASS)


def test_a_failing_player_is_named_with_its_line(write):
    write("bad.py", "def choose_move(view):\n    return view.legal_moves()[999]\n")
    with pytest.raises(StrategyError, match=r"(?s)bad.py, line 2.*IndexError"):
        Game(position=POSITION).ask("bad.py")
