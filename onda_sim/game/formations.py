"""The ordinary formations (singles, sets and runs of up to 4): which ones some cards make, and which beat the table.

A `pattern` or `code` here is a move's code. Small tables, worked out from each formation's counts, stand in for
branches on shape and length, which the processor could not predict. Other patterns are the business of `patterns`.
"""

import functools
from collections.abc import Callable
from enum import IntEnum

import numpy as np

from ..jit.declare import jitable
from ..jit.primitives import lookup, popcount, select
from . import cards as board
from .cards import ALL_CARDS, COUNTING_LANES, LANE, MAX_VALUE, ONCE, SUIT_A, Bitboard, Lane
from .moves import ROWS, MoveCode, length_of, low_of, row_of
from .patterns import FORMATIONS, MAX_COUNT, MAX_LENGTH, Shape, code_of

_LOWS = 16


class Tide(IntEnum):
    LOW = 0
    HIGH = 1


@jitable
def is_formation(shape: int, length: int) -> bool:
    set_or_run = (shape == Shape.SET) | (shape == Shape.RUN)
    return ((shape == Shape.SINGLE) & (length == 1)) | (set_or_run & (2 <= length) & (length <= MAX_LENGTH))


def _by_row(entry: Callable[[int, int], int]) -> np.ndarray:
    """A table from a function of a formation's span (its values) and depth (its cards of each). Other rows are 0."""
    table = np.zeros(ROWS, np.int64)
    for counts in FORMATIONS:
        (depth,) = set(counts)
        table[row_of(code_of(counts))] = entry(len(counts), depth)
    return table


def _footprint(low: int, span: int, depth: int) -> Bitboard:
    if not 1 <= low <= MAX_VALUE + 1 - span:
        return 0
    return board.all_cards_of(board.values_up_to(span) << (low - 1)) & (ONCE if depth == 1 else ALL_CARDS)


def _first_copies(count: int) -> int:
    return (0, LANE, SUIT_A)[min(max(count, 0), 2)]


def _used_lanes(suit_a: int) -> np.ndarray:
    """The lanes that a formation takes its cards from, when so many of suit a are at hand."""
    return _by_row(
        lambda span, depth: ONCE if span > 1 else _first_copies(depth) | (_first_copies(depth - suit_a) << 16)
    )


_SPAN = _by_row(lambda span, _: span)
_OWN_LANES = _by_row(lambda _, depth: COUNTING_LANES[depth][0])
_PAIR_LANES = _by_row(lambda _, depth: COUNTING_LANES[depth][1])
_FIRST_STEP = _by_row(lambda span, _: span // 2)
_SECOND_STEP = _by_row(lambda span, _: (span - 1) // 2)
_RUN_LANE = _by_row(lambda span, _: LANE if span > 1 else 0)
_SET_LANES = np.concatenate([_used_lanes(suit_a) for suit_a in range(MAX_COUNT + 1)])
_FOOTPRINTS = np.stack([_by_row(functools.partial(_footprint, low)) for low in range(_LOWS)], axis=1).ravel()
_WORSE_OR_EQUAL = [board.values_up_to(low) for low in range(16)]
_BETTER = np.array(
    [[lows >> 1 for lows in _WORSE_OR_EQUAL], [LANE ^ lows for lows in _WORSE_OR_EQUAL]], np.int64
).ravel()


@jitable
def footprint(code: MoveCode) -> Bitboard:
    """Every card that could be part of a formation; 0 if there is no such formation."""
    return lookup(_FOOTPRINTS, _LOWS * row_of(code) + low_of(code))


@jitable
def repeats_in_run(cards: Bitboard, code: MoveCode) -> int:
    """The values of which a run would hold both suits; 0 for any other formation."""
    return cards & (cards >> 16) & lookup(_RUN_LANE, row_of(code))


@jitable
def possible_lows(pattern: MoveCode, values: int) -> Lane:
    """The lows at which a formation fits into the deck. Runs do not wrap."""
    return board.values_up_to(values + 1 - lookup(_SPAN, row_of(pattern)))


@jitable
def complete_lows(cards: Bitboard, pattern: MoveCode) -> Lane:
    """The lows of the formations that `cards` make. Values 3 4 5 6 make runs of 3 from 3 and from 4."""
    row = row_of(pattern)
    lows = board.values_of((cards & lookup(_OWN_LANES, row)) | (board.lane_pairs(cards) & lookup(_PAIR_LANES, row)))
    lows &= lows >> lookup(_FIRST_STEP, row)
    return lows & (lows >> lookup(_SECOND_STEP, row))


@jitable
def _gapped_run_lows(held: Lane, length: int, gaps: int) -> Lane:
    """The lows of the runs that lack at most `gaps` of their values, for 1 to 3 gaps."""
    first, second = held, held >> 1
    third, fourth = select(length > 2, held >> 2, LANE), select(length > 3, held >> 3, LANE)
    one_of_front, one_of_back, front, back = first | second, third | fourth, first & second, third & fourth
    three = (front & one_of_back) | (back & one_of_front)
    two = front | back | (one_of_front & one_of_back)
    return select(gaps == 1, three, select(gaps == 2, two, one_of_front | one_of_back))


@jitable
def lows_within_reach(cards: Bitboard, pattern: MoveCode, jokers: int, values: int) -> Lane:
    """The lows of the formations that `cards` make with the help of at most `jokers` jokers."""
    if jokers == 0:
        return complete_lows(cards, pattern)
    length = length_of(pattern)
    as_run = _gapped_run_lows(board.values_held(cards), length, jokers)
    lows = select(lookup(_RUN_LANE, row_of(pattern)), as_run, board.values_held_times(cards, max(length - jokers, 0)))
    return select(jokers >= length, LANE, lows) & possible_lows(pattern, values)


@jitable
def better_lows(low: int, tide: int) -> Lane:
    return lookup(_BETTER, 16 * tide + low)


@jitable
def weakest_value(values: Lane, tide: int) -> int:
    return select(tide, board.lowest_value(values), board.highest_value(values))


@jitable
def cards_towards(cards: Bitboard, code: MoveCode) -> Bitboard:
    """As many of `cards` as a formation can use, suit a first."""
    useful, row = cards & footprint(code), row_of(code)
    lanes = lookup(_SET_LANES, ROWS * popcount(useful & SUIT_A) + row)
    return useful & lanes & ~((useful & lookup(_RUN_LANE, row)) << 16)


@jitable
def run_lows(cards: Bitboard, length: int) -> Lane:
    """The lows of the runs that `cards` make, of any length."""
    lows = board.values_held(cards)
    for _ in range(length - 1):
        lows &= lows >> 1
    return lows
