"""Patterns as data. A pattern is its counts: how many cards it takes of the value `low`, of `low + 1`, and so on.

(3,) is a set of 3, (1, 1) a run of 2 and (2, 2) two pairs side by side. The seven ordinary formations have quick tables
in `formations`. The functions here work from the counts alone, so they serve every pattern, more slowly.
"""

from collections.abc import Iterator
from enum import IntEnum

import numpy as np

from ..jit.declare import jitable, jitable_rare
from ..jit.primitives import lookup, popcount, select
from . import cards as board
from .cards import LANE, SUIT_A, SUIT_B, Bitboard, Lane, add, all_cards_of, lowest_cards, value_bit
from .moves import ROWS, VARIANT_BITS, VARIANT_SHIFT, VARIANTS, MoveCode, low_of, pattern_code, row_of

Counts = tuple[int, ...]

MAX_LENGTH = 4  # of an ordinary formation
MAX_COUNT = 4
MAX_PATTERN_CARDS = 6
MAX_PATTERN_VALUES = 8
COUNT_BITS = 4  # compiled code holds counts as one word, the lowest value's first: (2, 0, 1) is 0x102


class Shape(IntEnum):
    SINGLE = 0
    SET = 1
    RUN = 2
    PATTERN = 3  # any other counts. Only a bomb brings one to the table.


def shape_from(counts: Counts) -> Shape:
    if len(counts) == 1:
        return Shape.SINGLE if counts == (1,) else Shape.SET
    return Shape.RUN if set(counts) == {1} else Shape.PATTERN


def _continuations(counts: Counts) -> Iterator[Counts]:
    if counts and counts[-1]:
        yield counts
    cards_left = MAX_PATTERN_CARDS - sum(counts)
    if cards_left and len(counts) < MAX_PATTERN_VALUES:
        for count in range(0 if counts else 1, min(cards_left, MAX_COUNT) + 1):
            yield from _continuations((*counts, count))


# What can be led: the single, and then a set and a run of each length.
FORMATIONS: list[Counts] = [(1,), *(one for size in range(2, MAX_LENGTH + 1) for one in ((size,), (1,) * size))]
_VARIANTS = [counts for counts in _continuations(()) if counts not in FORMATIONS]  # numbered from 1 in a move's code
_VARIANT_NUMBERS = {counts: number for number, counts in enumerate(_VARIANTS, 1)}


def code_of(counts: Counts) -> MoveCode:
    """The move code that holds this pattern and nothing else."""
    return pattern_code(shape_from(counts), sum(counts)) | (_VARIANT_NUMBERS.get(counts, 0) << VARIANT_SHIFT)


def _packed(counts: Counts) -> int:
    return sum(count << (COUNT_BITS * place) for place, count in enumerate(counts))


_PACKED_BY_ROW, _PACKED_BY_VARIANT = np.zeros(ROWS, np.int64), np.zeros(VARIANTS, np.int64)
_PACKED_BY_ROW[[row_of(code_of(counts)) for counts in FORMATIONS]] = list(map(_packed, FORMATIONS))
_PACKED_BY_VARIANT[1 : len(_VARIANTS) + 1] = list(map(_packed, _VARIANTS))


@jitable
def packed_counts(code: MoveCode) -> int:
    """The counts of a code's pattern as one word; 0 if it has none."""
    variant = (code & VARIANT_BITS) >> VARIANT_SHIFT
    return lookup(_PACKED_BY_VARIANT, variant) if variant else lookup(_PACKED_BY_ROW, row_of(code))


@jitable
def first_count(packed: int) -> int:
    return packed & ((1 << COUNT_BITS) - 1)


def counts_of(code: MoveCode) -> Counts:
    packed = packed_counts(code)
    return tuple(first_count(packed >> shift) for shift in range(0, packed.bit_length(), COUNT_BITS))


@jitable_rare
def pattern_lows(cards: Bitboard, pattern: MoveCode, jokers: int, values: int) -> Lane:
    """The lows at which `cards` and at most `jokers` jokers make a pattern.

    It goes through the pattern's cards one by one, keeping the lows that so far lack none, or at most 1, 2 or 3.
    """
    packed, span = packed_counts(pattern), 0
    none = one = two = three = LANE
    while packed:
        for copy in range(1, first_count(packed) + 1):
            held = board.values_held_times(cards, copy) >> span
            none, one, two, three = none & held, (one & held) | none, (two & held) | one, (three & held) | two
        packed, span = packed >> COUNT_BITS, span + 1
    lows = select(jokers == 0, none, select(jokers == 1, one, select(jokers == 2, two, three)))
    return lows & board.values_up_to(values + 1 - span)


@jitable_rare
def pattern_cards(cards: Bitboard, code: MoveCode) -> Bitboard:
    """As many of `cards` as a pattern can use at its low, suit a first."""
    packed, value, used = packed_counts(code), max(low_of(code), 1), 0
    while packed:
        used |= lowest_cards(cards & all_cards_of(value_bit(value) & LANE), first_count(packed))
        packed, value = packed >> COUNT_BITS, value + 1
    return used


@jitable_rare
def next_way(cards: Bitboard, code: MoveCode, size: int, after: Bitboard) -> Bitboard:
    """The next bitboard above `after` of `size` of these cards that fit a pattern at its low; -1 if none is left.

    Start with `after` = -1. It counts up through the subsets of the useful cards, of which there are at most twelve.
    """
    useful = add(pattern_cards(cards & SUIT_A, code), pattern_cards(cards & SUIT_B, code))
    way = after
    while way != useful:
        way = select(way < 0, 0, (way - useful) & useful)
        second_copies_alone = (way >> 32) & ~way
        if popcount(way) == size and second_copies_alone == 0 and pattern_cards(way, code) == way:
            return way
    return -1
