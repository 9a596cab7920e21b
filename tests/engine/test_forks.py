"""Estimates against exact enumeration of a tiny deck, by the reference."""

import functools
import itertools
from collections import defaultdict

import pytest
import reference

from onda_sim import NO_MOVE, PASS, Effects, Feature, Fork, JokerFork, Kind, StrategyError
from onda_sim.formats.rules import Rules
from onda_sim.jobs.batches import BatchRun
from onda_sim.jobs.executors import Cores
from onda_sim.jobs.jobs import LONG_RUN_ROUNDS, Job, as_seated
from onda_sim.jobs.runner import Runner
from onda_sim.players.bots import BotLoader

TINY = reference.DEFAULTS | {"values": 3, "hand_size": 4, "jokers": 1, "rounds": 1}
LOADER = BotLoader()


def hand_cards(view, move):
    return view.hand_size


def lowest(view):
    return view.hand.lowest(view.rules.jokers)


def highest(view):
    return view.hand.highest(view.rules.jokers)


def laid_value(view, cards):
    return cards[0].value


HAND, VALUE = Feature(hand_cards, "Hand", range(13)), Feature(laid_value, "Value", range(16))
FORKS = {"turn": Fork("turn", Kind.TURN, ~Kind.TURN, [HAND]), "bomb": Fork("bomb", Kind.BOMB, ~Kind.BOMB, [HAND])}
WAYS, EVERY = JokerFork("jokers", {"lowest": lowest, "highest": highest}), JokerFork("all", by=[VALUE], one_in=2)


def measure(question, deals, seed=1, rules=TINY, player="greedy", players=2):
    job = Job((LOADER.load(player),), as_seated([0] * players), Rules().updated(rules), seed, question.observer())
    return Effects(question, Runner(Cores(1), command="the command", progress=False).play(job, deals), job.rules)


@functools.cache
def exact():
    sums = defaultdict(lambda: [0.0, 0.0])

    def note(chance, effect, *names):
        for name in names:
            sums[name][0] += chance * effect
            sums[name][1] += chance

    @functools.cache
    def margin(deal, jokers):
        return reference.Round(TINY, deal, jokers, 0).finish_greedily().margin(0)

    for deal, chance in reference.all_deals(TINY).items():
        own = tuple(cards[:1] for cards in deal)
        for seat, card in itertools.chain.from_iterable(((seat, card) for card in set(deal[seat])) for seat in (0, 1)):
            other = tuple((card,) if place == seat else own[place] for place in (0, 1))
            effect = (margin(deal, other) - margin(deal, own)) * (1 - 2 * seat)
            note(chance, effect, ("value", str(reference.value(card))), *["highest"] * (card == deal[seat][-1]))
        now = reference.Round(TINY, deal, own, 0)
        while not now.over:
            position, moves = now.position(), now.moves()
            for action in FORKS:
                sides = [[move for move in moves if (move["action"] == action) == side] for side in (True, False)]
                if sides[0]:
                    picks = [reference.greedy(position, side) or reference.humblest(side, position) for side in sides]
                    ends = [now.copy().make(pick).finish_greedily().margin(now.seat) for pick in picks]
                    note(chance, ends[0] - ends[1], action, (action, str(len(position["hand"]))))
            now.make(reference.greedy(position, moves))
    return {name: total / weight for name, (total, weight) in sums.items()}


def agrees(estimate, truth):
    return abs(estimate.value - truth) <= 2 * estimate.half_width + 1e-9 and estimate.half_width < 0.04


@pytest.mark.slow
def test_effects_equal_exact_enumeration_and_intervals_cover_at_their_rate():
    for action, fork in FORKS.items():
        effects = measure(fork, 300_000)
        assert agrees(effects.overall, exact()[action])
        assert {level: agrees(one, exact()[action, level]) for level, one in effects.by(HAND).items()} == {
            name[1]: True for name in exact() if name[0] == action
        }
    assert agrees(measure(WAYS, 200_000).by_way()["highest"], exact()["highest"])
    assert all(agrees(one, exact()["value", level]) for level, one in measure(EVERY, 200_000).by(VALUE).items())
    found = [measure(FORKS["bomb"], 300, seed).overall for seed in range(400)]
    assert 0.92 <= sum(one.low <= exact()["bomb"] <= one.high for one in found) / len(found) <= 0.98


@pytest.mark.parametrize("player", ["greedy", "tidy"])
def test_a_choice_forked_against_itself_gives_exactly_zero(player):
    same = measure(Fork("same", Kind.BOMB, Kind.BOMB), 300, rules={}, player=player, players=4).overall
    assert same.n > 1000 and (same.value, same.low, same.high) == (0, 0, 0)


def test_forks_do_not_depend_on_fusing():
    job = Job((LOADER.load("greedy"),), as_seated([0] * 3), Rules(), 1, FORKS["bomb"].observer())
    plain, fused = job.compile(), job.compile(LONG_RUN_ROUNDS)
    assert fused.observer.guests and (BatchRun(plain, 0, 200).run().cells == BatchRun(fused, 0, 200).run().cells).all()


def test_greedys_own_jokers_are_the_lowest_so_that_way_gives_exactly_zero():
    found = measure(WAYS, 200, rules={}, players=4).by_way()["lowest"]
    assert (found.n, found.value, found.low, found.high) == (200 * 4 * 4, 0, 0, 0)


def passing(view):
    return NO_MOVE if view.leading else PASS


def test_both_branches_meet_the_same_random_draws():
    found = measure(Fork("pass", passing, Kind.PASS), 300, rules={}, player="random", players=3).overall
    assert found.n > 1000 and (found.low, found.high) == (0, 0)


def always_passing(view):
    return PASS if view.hand[view.trick] else NO_MOVE


def test_a_question_that_offers_an_illegal_move_stops_the_run():
    with pytest.raises(StrategyError, match=r"(?s)question offered an alternative that is not legal.*the command"):
        measure(Fork("bad", always_passing, Kind.PLAY), 10)
