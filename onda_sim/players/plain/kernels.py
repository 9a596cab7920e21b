"""The view's heavier members as compiled entry points, for plain Python to call.

Each takes a subject (a context's address, or cards), a request, and one more word. A request holds the member in
its lowest byte, then the kinds of move, then up to three small arguments in a byte each.
"""

import ctypes
import functools
from collections.abc import Callable

from ...game.movegen import put
from ...game.moves import LAY_JOKERS, Packed
from ...game.options import MAX_PLAYERS
from ...jit.declare import jitable
from ...jit.primitives import at, words
from ...jit.program import build
from ...view.asking import consult
from ...view.cards import Card, Cards
from ...view.context import DecisionContext
from ...view.moves import Move
from ...view.view import View
from ...view.world import World

LOWEST, HIGHEST, VALUES, FORMATIONS, LOOSE, PLAYS_NEEDED = range(6)
UNSEEN, LEADABLE, PLAYABLE, BOMBABLE, TURNABLE = range(6, 11)
LEGAL_MOVES, CHEAPEST_MOVES, JOKER_CHOICES_AMONG, WAYS = range(11, 15)
LEAD, PLAY_AT, BOMB_AT, TURN_AT, RANDOM_MOVE, RANDOM_FRACTION = range(15, 21)
UNFIT = 255  # in place of an argument that is no small whole number: it turns the request into a refusal
CONSULT, PLAY_OUT = range(2)
KINDS_SHIFT, FIRST_SHIFT, SECOND_SHIFT, THIRD_SHIFT = 8, 16, 24, 32
FRACTION_UNITS = 2**53

Kernel = Callable[[int, int, int], int]


@jitable
def _answer(context: DecisionContext, move: Packed) -> int:
    context.failure.answer[0], context.failure.answer[1], context.failure.answer[2] = (
        move  # three spare words, as this context is only a copy
    )
    return 0


@jitable
def _of_cards(cards: Cards, member: int, first: int, second: int) -> int:
    if member == LOWEST:
        return cards.lowest(first).bits
    if member == HIGHEST:
        return cards.highest(first).bits
    if member == VALUES:
        return cards.values(first).bits
    if member == FORMATIONS:
        return cards.formations(first, second).bits
    return cards.loose().bits if member == LOOSE else cards.plays_needed()


@jitable
def _lows(view: View, member: int, first: int, second: int, third: int, word: int) -> int:
    if member == LEADABLE:
        return view.leadable(first, second, third).bits
    if member == PLAYABLE:
        return view.playable(first).bits
    if member == BOMBABLE:
        return view.bombable(first).bits
    return view.turnable(Card(word), first).bits if member == TURNABLE else view.unseen.bits


@jitable
def _list(view: View, member: int, first: int, word: int) -> int:
    """Python copies the list at once, so its room in the buffer is given back."""
    context = view._at_context
    used, context.listed_request = context.buffer_used, 0
    if member == LEGAL_MOVES:
        view.legal_moves()
    elif member == CHEAPEST_MOVES:
        view.cheapest_moves(first)
    elif member == JOKER_CHOICES_AMONG:
        view.joker_choices_among(Cards(word))
    else:
        given = context.failure.answer
        view.ways(Move(given[0], given[1], given[2]))
    context.buffer_used = used
    return context.listed_count


@jitable
def _build(view: View, member: int, first: int, second: int, third: int, word: int) -> Move:
    if member == LEAD:
        return view.lead(first, second, third)
    if member == PLAY_AT:
        return view.play_at(first)
    return view.bomb_at(first) if member == BOMB_AT else view.turn_at(Card(word), first)


@jitable
def look(subject: int, request: int, word: int) -> int:
    """The members that involve no other player. Those that draw get the real context as `word`."""
    member, kinds = request & 255, request >> KINDS_SHIFT & 255
    first, second, third = request >> FIRST_SHIFT & 255, request >> SECOND_SHIFT & 255, request >> THIRD_SHIFT & 255
    if member == UNFIT:
        return -1
    if member < UNSEEN:
        return _of_cards(Cards(subject), member, first, second)
    view = View(subject, 0, kinds)
    if member < LEGAL_MOVES:
        return _lows(view, member, first, second, third, word)
    if member < LEAD:
        return _list(view, member, first, word)
    if member < RANDOM_MOVE:
        return _answer(view._at_context, _build(view, member, first, second, third, word)._packed())
    if member == RANDOM_MOVE:
        return _answer(view._at_context, View(word, 0, kinds).random_move()._packed())
    return int(View(word, 0, kinds).random() * FRACTION_UNITS)


@jitable
def involve(words_at: int, member: int, _unused: int) -> int:
    """The members that ask other players. Arguments and results are in the array at `words_at`."""
    given = words(words_at)
    if member == CONSULT:
        put(words_at, 0, consult(at(DecisionContext, given[0]), given[1], given[2]))
        return 0
    world = World(given[0], given[1], given[2], given[3], given[4])
    if given[5] == LAY_JOKERS:
        outcome = world.play_out(Cards(given[6]))
    else:
        outcome = world.play_out(Move(given[5], given[6], given[7]))
    given[0], given[1], given[2] = outcome.score, outcome._margin_units, outcome._out
    for seat in range(MAX_PLAYERS):
        given[3 + seat] = outcome.score_of(seat)
    return 0


@functools.cache
def kernel(entry: Kernel) -> Kernel:
    """Calls keep the GIL: they are too short for handing it over to pay."""
    word = ctypes.c_int64
    name = "the view for plain Python" if entry is look else "rollouts for plain Python"
    prototype = ctypes.PYFUNCTYPE if entry is look else ctypes.CFUNCTYPE
    return prototype(word, word, word, word)(build(entry, name).address)
