"""Compiled and uncompiled code play the same games."""

import pytest
from helpers import code_blocks, flags, spawn

from onda_sim.players.listing import bundled_strategies


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(bundled_strategies()))
def test_debug_plays_the_same_games(onda, name):
    slow = name in ("expert", "search")
    player = name + ":rollouts=8:me=greedy:others=greedy" * (name == "search")
    words = ["--players", f"{player},{player}", "--games", 1 if slow else 4, "--fixed-seats", "--json"]
    words += flags({"rounds": 1} if slow else {"jokers_after_turn": True})
    assert onda("replay", *words).out == onda("replay", *words, "--debug").out


@pytest.mark.slow
@pytest.mark.parametrize("number", range(len(code_blocks("docs/strategies.md"))))
def test_the_manuals_strategies_run_compiled_and_uncompiled_alike(onda, write, number):
    write("mine.py", code_blocks("docs/strategies.md")[number])
    words = ["replay", "--players", "mine.py,greedy", "--games", 1, "--fixed-seats", "--rule", "rounds=2", "--json"]
    assert onda(*words).out == onda(*words, "--debug").out != ""


NUMPY_NUMBERS = """
import numpy as np

def choose_move(view):
    one, two = np.arange(1, 3)[0], np.arange(1, 3)[1]
    moves = view.cheapest_moves(jokers=one)
    lows = view.playable(jokers=two).above(two) | view.bombable(one) & view.coming_bomb(one).lows(view.hand, two)
    if view.leading and view.random_cards(view.hand, two):
        pairs = view.hand.with_values(view.leadable(one, two, one)).lowest(two).formations(one, two)
        return view.lead(one, two, pairs.lowest * one) if pairs else moves[len(moves) - one]
    if view.history[-one].low in lows or view.others[one - one].hand_size < view.hand.count(two):
        return view.legal_moves()[view.random_below(one * len(view.legal_moves()))]
    return view.play_at(view.playable().lowest * one) if view.playable() else moves[view.random_below(one)]
"""


EVERYDAY_PYTHON = """
from onda_sim import Suit

WORTH = [0, 1.5, 2, 4, 9]

def rate_move(view, move):
    danger = any([other.hand_size < 3 for other in view.others]) + all([other.passed for other in view.others])
    bomb = view.bomb.same_suit - view.bomb.alternating
    return WORTH[move.length] + sum(move.cards.values()) * (danger - 0.5) / 20 + bomb * len(move.cards.of_suit(Suit.B))
"""


EVERY_MEMBER = """
from onda_sim import Action
from onda_sim import Kind
from onda_sim import Shape
from onda_sim import Suit
from onda_sim import Tide

PARAMS = {"base": "greedy", "flag": True}

def choose_move(view):
    rules, held, first = view.rules, view.hand.values(), view.hand[0]
    move = view.params.base.choose_move(view, Kind.TURN | Kind.BOMB) or view.params.base.choose_move(view, ~Kind.WILD)
    seen = held.weakest(Tide.LOW) + held.strongest(Tide.HIGH) + held.strongest(view.other_tide)
    seen += (first.suit == Suit.A) + len(view.hand.of_suit(first.suit)) + (first < view.hand[-1])
    seen += (first in view.unseen) + len(held - held.below(8))
    seen += rules.players + rules.hand_size + rules.max_jokers_per_play + rules.jokers_after_turn + rules.turns
    seen += rules.joker_penalty + rules.bomb_count + rules.bombs_rotate_when_played + rules.keep_between_rounds
    seen += rules.winner_leads + view.params.flag + len(view.seen) + view.player(0).score + len(view.others[-1].shown)
    seen += (view.bomb.shape == Shape.RUN) + len(view.leadable(Shape.SET, 2, jokers=1)) + len(view.jokers_after(move))
    seen += len(view.random_cards(view.hand, 2) + move.jokers - move.cards) + move.take.value + view.first_leader
    seen += len([past for past in view.history if past.action != Action.PASS and past.seat == view.seat])
    moves = view.legal_moves()
    return moves[seen % len(moves)]
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    "source", [NUMPY_NUMBERS, EVERYDAY_PYTHON, EVERY_MEMBER], ids=["numpy", "built-ins", "the view"]
)
def test_everyday_code_works_compiled_as_it_does_uncompiled(onda, write, source):
    words = ["replay", "--players", f"{write('mine.py', source)},greedy", "--games", 6, "--json"]
    assert onda(*words).out == onda(*words, "--debug").out != ""


def test_a_breakpoint_stops_in_the_strategy(write):
    write("mine.py", "def rate_move(view, move):\n    breakpoint()\n    return 1\n")
    process = spawn("simulate", "--players", "mine.py,greedy", "--debug", stdin=-1)
    out, _ = process.communicate("p view.hand_size * 111\nq\n", timeout=120)
    assert "(Pdb) 1110" in out and process.returncode == 130
