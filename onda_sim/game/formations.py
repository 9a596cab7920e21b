"""Singles, sets and runs: which ones some cards can make, and which beat the table.

A `pattern` or `code` here is a move's code. Small tables by pattern stand in for branches on shape and length,
which the processor could not predict.
"""

from collections.abc import Callable
from enum import IntEnum

import numpy as np

from ..jit.declare import jitable
from ..jit.primitives import lookup, popcount, select
from .cards import (
    COUNTING_LANES,
    LANE,
    MAX_VALUE,
    ONCE,
    SUIT_A,
    all_cards_of,
    highest_value,
    lane_pairs,
    lowest_value,
    values_held,
    values_held_times,
    values_of,
    values_up_to,
)
from .moves import FORMATIONS, PATTERNS, formation_of, length_of, low_of, pattern_of, shape_of

MAX_LENGTH = 4


class Shape(IntEnum):
    SINGLE = 0
    SET = 1
    RUN = 2


class Tide(IntEnum):
    LOW = 0
    HIGH = 1


@jitable
def is_formation(shape: int, length: int) -> bool:
    return (shape == Shape.SINGLE) & (length == 1) | (1 <= shape) & (shape <= 2) & (2 <= length) & (length <= 4)


@jitable
def span(shape: int, length: int) -> int:
    """How many values a formation covers."""
    return select(shape == Shape.RUN, length, 1)


def _by_pattern(for_set: Callable[[int], int], for_run: Callable[[int], int]) -> np.ndarray:
    """A table from two functions of the length. A single is a set of one, and what is no pattern gets 0."""
    table = np.zeros(PATTERNS, np.int64)
    for code in range(FORMATIONS):
        if low_of(code) == 0 and is_formation(shape_of(code), length_of(code)):
            table[pattern_of(code)] = (for_run if shape_of(code) == Shape.RUN else for_set)(length_of(code))
    return table


def _footprint(code: int) -> int:
    shape, length, low = shape_of(code), length_of(code), low_of(code)
    if not is_formation(shape, length) or not 1 <= low <= MAX_VALUE + 1 - span(shape, length):
        return 0
    cards = all_cards_of(values_up_to(span(shape, length)) << (low - 1))
    return cards & ONCE if shape == Shape.RUN else cards


def _first_copies(count: int) -> int:
    return (0, LANE, SUIT_A)[min(max(count, 0), 2)]


def _set_lanes(suit_a: int) -> np.ndarray:
    return _by_pattern(lambda length: _first_copies(length) | _first_copies(length - suit_a) << 16, lambda _: ONCE)


_OWN_LANES = _by_pattern(lambda length: COUNTING_LANES[length][0], lambda _: ONCE)
_PAIR_LANES = _by_pattern(lambda length: COUNTING_LANES[length][1], lambda _: 0)
_FIRST_STEP = _by_pattern(lambda _: 0, lambda length: length // 2)
_SECOND_STEP = _by_pattern(lambda _: 0, lambda length: (length - 1) // 2)
_RUN_LANE = _by_pattern(lambda _: 0, lambda _: LANE)
_SET_LANES = np.concatenate([_set_lanes(suit_a) for suit_a in range(MAX_LENGTH + 1)])
_FOOTPRINTS = np.array([_footprint(code) for code in range(FORMATIONS)], np.int64)
_WORSE_OR_EQUAL = [values_up_to(low) for low in range(16)]
_BETTER = np.array(
    [[lows >> 1 for lows in _WORSE_OR_EQUAL], [LANE ^ lows for lows in _WORSE_OR_EQUAL]], np.int64
).ravel()


@jitable
def footprint(code: int) -> int:
    """Every card that could be part of a formation; 0 if there is no such formation."""
    return lookup(_FOOTPRINTS, formation_of(code))


@jitable
def repeats_in_run(cards: int, code: int) -> int:
    """Zero unless a run would hold both suits of one value."""
    return cards & cards >> 16 & lookup(_RUN_LANE, pattern_of(code))


@jitable
def possible_lows(pattern: int, values: int) -> int:
    """Runs do not wrap."""
    return values_up_to(values + 1 - span(shape_of(pattern), length_of(pattern)))


@jitable
def complete_lows(cards: int, pattern: int) -> int:
    """The lows of the formations that `cards` make. Values 3 4 5 6 make runs of 3 from 3 and from 4."""
    row = pattern_of(pattern)
    lows = values_of(cards & lookup(_OWN_LANES, row) | lane_pairs(cards) & lookup(_PAIR_LANES, row))
    lows &= lows >> lookup(_FIRST_STEP, row)
    return lows & lows >> lookup(_SECOND_STEP, row)


@jitable
def _gapped_run_lows(held: int, length: int, gaps: int) -> int:
    """Runs that lack at most `gaps` of their values, for 1 to 3 gaps."""
    first, second = held, held >> 1
    third, fourth = select(length > 2, held >> 2, LANE), select(length > 3, held >> 3, LANE)
    one_of_front, one_of_back, front, back = first | second, third | fourth, first & second, third & fourth
    three = front & one_of_back | back & one_of_front
    two = front | back | one_of_front & one_of_back
    return select(gaps == 1, three, select(gaps == 2, two, one_of_front | one_of_back))


@jitable
def lows_within_reach(cards: int, pattern: int, jokers: int, values: int) -> int:
    """The lows of the formations that `cards` make with the help of at most `jokers` jokers."""
    if jokers == 0:
        return complete_lows(cards, pattern)
    length = length_of(pattern)
    as_run = _gapped_run_lows(values_held(cards), length, jokers)
    lows = select(shape_of(pattern) == Shape.RUN, as_run, values_held_times(cards, max(length - jokers, 0)))
    return select(jokers >= length, LANE, lows) & possible_lows(pattern, values)


@jitable
def better_lows(low: int, tide: int) -> int:
    return lookup(_BETTER, 16 * tide + low)


@jitable
def weakest_value(values: int, tide: int) -> int:
    return select(tide, lowest_value(values), highest_value(values))


@jitable
def cards_towards(cards: int, code: int) -> int:
    """As many of `cards` as a formation can use, suit a first."""
    useful, row = cards & footprint(code), pattern_of(code)
    lanes = lookup(_SET_LANES, PATTERNS * popcount(useful & SUIT_A) + row)
    return useful & lanes & ~((useful & lookup(_RUN_LANE, row)) << 16)
