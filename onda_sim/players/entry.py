"""Wraps a strategy's functions in the one entry point that the engine calls."""

import math
from collections.abc import Callable
from typing import Any

from ..errors import WRONG_RESULTS, shorten
from ..game.cards import Bitboard, add, lowest_value, without_lowest
from ..game.movegen import MOST_FAMILIES, code_at, first_way, get, list_families
from ..game.options import MAX_JOKERS
from ..jit.declare import jitable, jitable_unless
from ..jit.dependencies import CodeDependencies
from ..jit.primitives import Address, popcount
from ..view.cards import Cards
from ..view.context import ASK_JOKERS, HELD, free_buffer
from ..view.moves import Move, unpack
from ..view.sieve import LIST_FAMILIES, LIST_WAYS
from ..view.view import Player, View

Chooser = Callable[[View], Any]
Rater = Callable[[View, Any], float]
Entry = Callable[[int, int, int], int]

# Members of `View` and `Move` that are known to be the same for two moves that differ only in their cards' faces.
_BLIND_TO_FACES = frozenset(
    "action shape length low counts cards_used jokers_used take bomb bombable bombed coming_bomb first_leader hand "
    "hand_size jokers_left leadable leading note opponents_in_trick other_tide others params playable player round "
    "rules score seat seen shortest_opposing_hand table tide trick turnable turned unseen".split()
)
_NO_JOKERS = WRONG_RESULTS["_laid_down"]
_EXACT = 2**53  # every whole number up to here is a float


@jitable
def _comparable(rating: float | None) -> float:
    if rating is None:
        raise TypeError("the rating is None: return a number on every path")
    if math.isnan(rating):
        raise ValueError("the rating is NaN")
    return rating


@jitable
def _number(rating: float | None) -> float:
    """A rating as the float by which compiled ratings are compared."""
    number = _comparable(rating)
    if _EXACT < abs(number) < 2.0**63 and int(float(number)) != number:
        raise OverflowError("the rating has more digits than a float holds")
    return number * 1.0


def _plain_number(rating: Any) -> float:
    try:
        return rating if type(rating) is int else _comparable(rating)  # an int may be too large for `isnan`
    except TypeError:
        if rating is None:
            raise
        raise TypeError(f"a rating must be a number, not {shorten(rating)}") from None


def _best_listed(rate: Rater, listed: Chooser, compiled: bool) -> Chooser:
    """A chooser that rates every listed choice. Each rating may make a note, and that of the best choice stays."""
    number = _number if compiled else _plain_number
    noting = not compiled or "note" in CodeDependencies(rate).words()

    def choose(view: View) -> Any:
        choices = listed(view)
        best, highest, best_note = choices[0], -math.inf, 0
        for choice in choices:
            rating = number(rate(view, choice))
            note = view._swap_note(0) if noting else 0
            if rating > highest:
                best, highest, best_note = choice, rating, note
        if noting:
            view._swap_note(best_note)
        return best

    return choose


def _best_of_families(rate: Rater, each_low: bool, noting: bool) -> Chooser:
    """The same winner as `_best_listed`, from one rating for each group of moves that `rate` cannot tell apart."""

    def choose(view: View) -> Move:
        context = view._at_context
        families, held = free_buffer(context), view._kinds & HELD
        if held:
            count = view._sift(LIST_FAMILIES, 0, 0)
        else:
            count = list_families(view._observation, view._kinds, MAX_JOKERS, families)
        context.buffer_used += MOST_FAMILIES
        context.listed_request = 0
        best, highest, best_note = -1, -math.inf, 0
        for index in range(count):
            family, lows, _ = get(families, index)
            while lows:
                code = code_at(family, lowest_value(lows))
                rating = _number(rate(view, Move(code, 0, 0)))
                note = view._swap_note(0) if noting else 0
                if (rating > highest) | (best < 0):
                    best, highest, best_note = code, rating, note
                lows = without_lowest(lows) if each_low else 0
        if noting:
            view._swap_note(best_note)
        if held:
            view._sift(LIST_WAYS, best, 0)
            return unpack(get(free_buffer(context), 0))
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
    if compiled and words & {*dir(View), *dir(Move), *dir(Player)} <= _BLIND_TO_FACES:
        return _best_of_families(rate, each_low="low" in words, noting="note" in words)
    return _best_listed(rate, _legal_moves, compiled)


def joker_chooser(functions: dict[str, Any], compiled: bool = False) -> Chooser:
    if "rate_jokers" in functions:
        return _best_listed(functions["rate_jokers"], joker_choices, compiled)
    return functions.get("choose_jokers", _lowest_cards)


def _bits_of_cards(cards: Cards) -> Bitboard:
    return cards._laid_down()


@jitable_unless(Cards, _bits_of_cards)
def laid_down(choice: Any) -> Bitboard:
    """The bitboard of `Cards`, or of any other sequence of cards."""
    if choice is None:
        raise TypeError(_NO_JOKERS)
    bits, count = 0, 0
    for item in choice:
        more = item._laid_down()
        bits, count = add(bits, more), count + popcount(more)
    if popcount(bits) != count:
        raise ValueError("the jokers name a card more often than the deck holds it")
    return bits


def entry_point(choose_move: Chooser, choose_jokers: Chooser) -> Entry:
    def entry(context: Address, bot: Address, kinds: int) -> int:
        view = View(context, bot, kinds)
        if kinds == ASK_JOKERS:
            view._at_context.answer_cards = laid_down(choose_jokers(view))
            return 0
        code, view._at_context.answer_cards, view._at_context.answer_jokers = choose_move(view)._packed()
        return code

    return entry
