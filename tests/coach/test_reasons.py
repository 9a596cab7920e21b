"""Why one choice is better than another. What a reason says of the cards is checked against the reference."""

import collections
import functools
import itertools
import random
import re

import numpy as np
import pytest
import reference
from helpers import tables_and_rules
from hypothesis import given, settings
from hypothesis import strategies as st

from onda_sim import Game
from onda_sim.coach.choices import legal_choices
from onda_sim.coach.judge import JUDGE, Judge
from onda_sim.coach.playouts import Playouts
from onda_sim.coach.reasons import NO_REASON, facts_for
from onda_sim.engine.rollouts import JOKERS_CHOSEN, MARGIN
from onda_sim.formats.choices import read_choice
from onda_sim.formats.notation import choice_json
from onda_sim.formats.position import read_whole_position
from onda_sim.formats.rules import Rules
from onda_sim.game.moves import jokers_in
from onda_sim.game.scoring import MARGIN_UNIT
from onda_sim.jobs.rollouts import Rollouts
from onda_sim.players.bots import BotLoader

FACT_KINDS = ("group", "one more play", "best card", "for bomb", "joker", "card")
LEAD_LINE = "follows the checklist (“Lead without spending a 1 or 15”)"


@functools.cache
def judge():
    greedy = BotLoader().load("greedy")
    return Judge(Rollouts(greedy, greedy, True, 1, 1, ""))


def why(position, better, other, **changes):
    rules, position = Rules().updated(changes), {"jokers": [], "others": [{"hand": 6, "jokers": 0}]} | position
    seen, choices = read_whole_position(position, rules), [read_choice(one) for one in (better, other)]
    return judge().reasons(seen, rules).reason(Playouts(judge().rollouts, seen, rules, choices, range(300)), *choices)


def play(shape, low, cards, jokers=(), **more):
    cards = cards.split()
    move = {"action": "play", "shape": shape, "length": len(cards) + len(jokers), "low": low}
    return move | {"cards": cards, "jokers": list(jokers)} | more


PAIRS = {"hand": "2a 7a 7a 7b 8a 9a 13a", "jokers": "4b", "table": {"shape": "set", "length": 2, "low": 5}}
KEEPS_THE_RUN, BREAKS_IT = play("set", 7, "7a 7b"), play("set", 7, "7a 7a")


def test_a_reason_names_only_what_favours_the_better_move():
    wild = play("set", 7, "7b", ["4b"])
    assert "1 joker instead of none" in why(PAIRS, KEEPS_THE_RUN, wild)
    assert "joker" not in why(PAIRS, wild, KEEPS_THE_RUN)
    assert (
        why({"hand": "7a 7b"}, KEEPS_THE_RUN, play("single", 7, "7a")) == "It empties your hand, which ends the round."
    )
    whole = why({"hand": "3a 4a 5b 9a 12a"}, play("run", 3, "3a 4a 5b"), play("single", 4, "4a"))
    assert whole.startswith("It leaves you 2 groups to play instead of 4, ") and "2 cards instead of 4" in whole


def test_cards_are_kept_only_for_the_bomb_that_will_show():
    def kept(top, **rules):
        return re.findall(r"bomb \w", why(PAIRS | {"bomb": top}, KEEPS_THE_RUN, BREAKS_IT, **rules))

    assert (kept("B"), kept("C")) == (["bomb C"], [])
    assert (kept("B", bomb_rotation="when_played"), kept("C", bomb_rotation="when_played")) == ([], ["bomb C"])


def test_cards_of_two_suits_are_no_last_play_where_a_run_needs_one():
    asked = {"hand": "2a 5b 7a", "jokers": "9a", "table": "1a"}, play("single", 2, "2a"), play("single", 5, "5b")
    assert "one more play" in why(*asked) and "one more play" not in why(*asked, run_suits="same")


def test_a_turn_is_measured_by_the_cards_that_it_leaves():
    position = {"hand": "2a 3a 4a 9b 12a", "jokers": "13b", "table": "6a 7b 8a"}
    turn = play("run", 2, "2a 3a 4a", action="turn", take="13b")
    assert "leaves you 3 cards instead of 5" in why(position, turn, {"action": "pass"})


def test_the_cards_sentence_comes_first_and_speaks_of_the_deck_in_play():
    lead = {"hand": "3a 6a 15a"}, play("single", 3, "3a"), play("single", 15, "15a")
    assert why(*lead).startswith(f"It {LEAD_LINE}, ") and "keeps your 15, the best card at high tide" in why(*lead)
    assert "checklist" not in why(lead[0], lead[2], lead[1])
    small = why({"hand": "3a 6a 8a"}, play("single", 3, "3a"), play("single", 8, "8a"), values=8)
    assert "keeps your 8, the best card at high tide" in small and "15" not in small


def test_jokers_are_explained_by_the_card_by_the_best_cards_and_by_groups():
    deal = {"hand": "1a 3a 4a 5a 7a 9a 11a 11b 13a 14a 15a 15b", "jokers": None, "others": None}
    found = why(deal, ["7a", "9a"], ["1a", "9a"])
    assert found.startswith("It follows the checklist (“Lay down as jokers your singles nearest to 8")
    assert "keeps your 1, the best card at low tide" in found
    assert "low tide" not in why(deal, ["7a", "9a"], ["1a", "9a"], turns=False)
    assert "5 groups to play instead of 8" in why(deal, ["1a", "9a"], ["4a", "11a"])


def test_a_reason_tells_what_happened_or_that_only_the_playouts_show_it():
    position = {"hand": "2a 5a 7a 12a", "table": {"shape": "single", "low": 4}}
    last = {"others": [{"hand": 1, "jokers": 0, "shown": ["8a"]}], "turned": True, "bombed": True}
    found = why(position | last, play("single", 12, "12a"), play("single", 7, "7a"))
    assert found == "It wins the trick 10 times in 10, against 0."
    assert why(position, play("single", 5, "5a"), play("single", 5, "5a")) == NO_REASON


def left_by(position, choice):
    """The hand and the jokers."""
    if choice["action"] == "jokers":
        return reference.without(position["hand"], choice["jokers"]), choice["jokers"]
    taken = [choice["take"]] if "take" in choice else []
    hand = reference.without(position["hand"] + taken, choice.get("cards", []))
    return hand, reference.without(position["jokers"], choice.get("jokers", []) + taken)


def leads(hand, jokers, rules):
    return reference.legal_moves({"hand": list(hand), "jokers": jokers, "table": None}, rules)


def fewest_leads(hand, rules):
    groups = [collections.Counter(move["cards"]) for move in leads(hand, [], rules)]

    @functools.cache
    def fewest(cards):
        held = collections.Counter(cards)
        rests = [tuple((held - group).elements()) for group in groups if group <= held and cards[0] in group]
        return 1 + min(map(fewest, rests)) if cards else 0

    return fewest(tuple(reference.in_order(hand)))


def bomb_of_the_next_trick(position, choice, rules):
    """If all others pass."""
    if choice["action"] == "jokers":
        return position["bomb"]
    deal, jokers = [position["hand"] + position["jokers"], ["1a"]], [position["jokers"], []]
    now = reference.Round(rules, deal, jokers, 0, bomb="ABCDEFGH".index(position["bomb"]))
    now.last = 1
    now.make(choice)
    if not now.over and now.table:
        now.make(reference.PASS)
    return "ABCDEFGH"[now.bomb]


def is_true(clause, position, better, other, rules):
    own, theirs = left_by(position, better), left_by(position, other)
    numbers = [int(number.replace("none", "0")) for number in re.findall(r"\d+|none", clause)]
    if clause.startswith("empties"):
        return not own[0] and bool(theirs[0])
    if "checklist" in clause:
        return max(numbers, default=0) <= rules["values"] and ("bomb" not in clause or bool(rules["bombs"]))
    if "group" in clause:
        return numbers == [fewest_leads(hand, rules) for hand, _ in (own, theirs)] and numbers[0] < numbers[1]
    if "one more play" in clause:
        last = [any(len(move["cards"]) == len(one[0]) for move in leads(*one, rules)) for one in (own, theirs)]
        return last == [True, False]
    if "best card" in clause:
        held = [list(map(reference.value, hand)).count(numbers[0]) for hand, _ in (own, theirs)]
        low_tide = "low" in clause and rules["turns"] and numbers == [1]
        return held[0] > held[1] and (low_tide or "high" in clause and numbers == [rules["values"]])
    if "for bomb" in clause:
        trick = {"jokers": [], "tide": "high", "turned": True, "bombed": False, "bomb": clause[-1]}
        trick["table"] = {"shape": "single", "length": 1, "low": 1}
        moves = [reference.legal_moves(trick | {"hand": hand}, rules) for hand, _ in (own, theirs)]
        bombs = [any(move["action"] == "bomb" for move in one) for one in moves]
        return bombs == [True, False] and clause[-1] == bomb_of_the_next_trick(position, better, rules)
    if "joker" in clause:
        return numbers == [len(own[1]), len(theirs[1])] and numbers[0] > numbers[1]
    return "card" in clause and numbers == [len(own[0]), len(theirs[0])] and numbers[0] < numbers[1]


def test_every_reason_about_the_cards_is_true_under_any_rules():
    said = set()

    @settings(max_examples=40)
    @given(tables_and_rules(), st.integers(0, 999))
    def check(table, seed):
        players, rules = table
        game, dice = Game(players, seed, rules), random.Random(seed)
        while game.round == 0 and not game.over:
            seen, position = game._state.observation, game.position()
            reasons, choices = judge().reasons(seen, Rules().updated(rules)), legal_choices(seen)
            pairs = list(itertools.permutations(dice.sample(choices, min(len(choices), 4)), 2))
            for better, other in pairs if len(position["hand"]) <= 5 else pairs[:1]:
                for clause in reasons.about_the_cards(better, other):
                    assert is_true(clause, position, choice_json(better), choice_json(other), rules), clause
                    said.add(kind_of(clause))
            game.step(choice_json(dice.choice(choices)))

    check()
    assert said == {"checklist", "empties", *FACT_KINDS}


def kind_of(clause):
    return next(kind for kind in ("checklist", "empties", *FACT_KINDS) if kind in clause)


@pytest.mark.slow
def test_each_fact_of_a_reason_pays_the_way_that_it_is_said_to():
    """Other things being equal: by least squares over pairs of moves in games of `expert`."""
    expert = BotLoader().load(JUDGE)
    rollouts, facts, gaps = Rollouts(expert, expert, JOKERS_CHOSEN, 1, 1, ""), [], []
    for number in range(80):
        game = Game(4, number=number)
        while game.round == 0:
            seen = game._state.observation
            moves = list({move[0]: move for move in legal_choices(seen) if jokers_in(move[0]) < 2}.values())
            wanted = number < 10 or game.view().hand_size <= 5  # "one more play" is rare, and comes late
            if wanted and not game.choosing_jokers and len(moves) > 1:
                moves = moves[:: len(moves) // 6 + 1]
                means = rollouts.for_decision(len(facts)).play(seen, moves, range(30))[:, :, MARGIN].mean(axis=0)
                for pair, gap in zip(zip(moves[1:], moves, strict=False), np.diff(means), strict=True):
                    own, theirs = (set(map(kind_of, facts_for(seen, *one))) for one in (pair, pair[::-1]))
                    if "empties" not in own | theirs:
                        facts.append([(kind in own) - (kind in theirs) for kind in FACT_KINDS])
                        gaps.append(gap / MARGIN_UNIT)
            game.step(game.ask(expert))
    worths = np.linalg.lstsq(facts, gaps)[0]
    assert (worths > 0.2).all(), dict(zip(FACT_KINDS, worths, strict=True))
