"""Wraps a strategy's functions in the one entry point that the engine calls."""

import math
from collections.abc import Callable
from typing import Any

from ..game.cards import lowest_value, without_lowest
from ..game.movegen import MOST_FAMILIES, code_at, first_way, get, list_families
from ..game.options import MAX_JOKERS
from ..jit.declare import jitable
from ..jit.dependencies import CodeDependencies
from ..view.cards import Cards
from ..view.context import ASK_JOKERS, free_buffer
from ..view.moves import Move, unpack
from ..view.view import View

Chooser = Callable[[View], Any]
Rater = Callable[[View, Any], float]
Entry = Callable[[int, int, int], int]

# A rating that names none of these cannot tell apart two moves that differ only in their cards' faces.
_TELLS_CARDS_APART = frozenset(
    "cards jokers hand_after jokers_after random random_below random_cards random_move imagine history legal_moves "
    "cheapest_moves ways lead play_at bomb_at turn_at preferred choose_move _cards _jokers _code _packed".split()
)


@jitable
def _number(rating: float | None) -> float:
    if rating is None:
        raise TypeError("the rating is None: return a number on every path")
    if math.isnan(rating):
        raise ValueError("the rating is NaN")
    return rating * 1.0


def _best_listed(rate: Rater, listed: Chooser) -> Chooser:
    def choose(view: View) -> Any:
        choices = listed(view)
        best, highest = choices[0], -math.inf
        for choice in choices:
            rating = _number(rate(view, choice))
            if rating > highest:
                best, highest = choice, rating
        return best

    return choose


def _best_of_families(rate: Rater, each_low: bool) -> Chooser:
    """The same winner as `_best_listed`, from one rating for each group of moves that `rate` cannot tell apart."""

    def choose(view: View) -> Move:
        context = view._at_context
        families = free_buffer(context)
        context.buffer_used += MOST_FAMILIES
        context.listed_request = 0
        best, highest = -1, -math.inf
        for index in range(list_families(view._observation, view._kinds, MAX_JOKERS, families)):
            family, lows, _ = get(families, index)
            while lows:
                code = code_at(family, lowest_value(lows))
                rating = _number(rate(view, Move(code, 0, 0)))
                if (rating > highest) | (best < 0):
                    best, highest = code, rating
                lows = without_lowest(lows) if each_low else 0
        return unpack(first_way(view._observation, best))

    return choose


@jitable
def _legal_moves(view: View) -> Any:
    return view.legal_moves()


@jitable
def joker_choices(view: View) -> Any:
    return view.joker_choices()


@jitable
def _lowest_cards(view: View) -> Cards:
    return view.hand.lowest(view.rules.jokers)


def move_chooser(functions: dict[str, Any], compiled: bool) -> Chooser:
    if "choose_move" in functions:
        return functions["choose_move"]
    rate = functions["rate_move"]
    words = CodeDependencies(rate).words()
    if compiled and not words & _TELLS_CARDS_APART:
        return _best_of_families(rate, each_low="low" in words)
    return _best_listed(rate, _legal_moves)


def joker_chooser(functions: dict[str, Any]) -> Chooser:
    if "rate_jokers" in functions:
        return _best_listed(functions["rate_jokers"], joker_choices)
    return functions.get("choose_jokers", _lowest_cards)


def entry_point(choose_move: Chooser, choose_jokers: Chooser) -> Entry:
    def entry(context: int, bot: int, kinds: int) -> int:
        view = View(context, bot, kinds)
        if kinds == ASK_JOKERS:
            view._at_context.answer_cards = choose_jokers(view)._laid_down()
            return 0
        code, view._at_context.answer_cards, view._at_context.answer_jokers = choose_move(view)._packed()
        return code

    return entry
