"""The ways to pick an ordinary formation's hand cards, without trying each subset.

All the ways to pick so many cards for a set, or for a run, are numbered once, at low 1. Those that a hand allows
are then one word with a bit a way: the ways that its suit a allows, AND those that its suit b allows.
"""

import functools
import itertools
import operator

import numpy as np

from ..jit.declare import jitable
from ..jit.primitives import lookup, lowest_bit, select
from .cards import ALL_CARDS, EVERY_LANE, LANE, SUIT_A, add, all_cards_of, card
from .formations import footprint
from .moves import ROWS, jokers_in, length_of, low_of, row_of, shape_of, with_jokers, with_low
from .options import MAX_JOKERS
from .patterns import FORMATIONS, MAX_LENGTH, Shape, code_of

_MOST_WAYS = 32  # three cards of a run of 4: four places for the joker, and eight for the suits
_PLACES = 4  # for one suit: a run's four values, or a set's two copies
_HOLDINGS = 1 << _PLACES
WAYS_A_WORD = 4
WAY_WORDS = _MOST_WAYS // WAYS_A_WORD


@jitable
def _row(code: int) -> int:
    return 2 * (length_of(code) - jokers_in(code)) + (shape_of(code) == Shape.RUN)


@jitable
def _holding(cards: int, suit: int) -> int:
    """The places that some cards at low 1 fill with one suit, a bit each."""
    own = (cards >> (16 * suit)) & SUIT_A
    return (own | (own >> 31)) & (_HOLDINGS - 1)


@jitable
def _to_lanes(ways: int, word: int) -> int:
    """Four of the ways, each moved to the foot of a lane: 0b0101 sets bits 0 and 32."""
    return (((ways >> (WAYS_A_WORD * word)) & 15) * (1 | (1 << 15) | (1 << 30) | (1 << 45))) & EVERY_LANE


def _all_ways(size: int, run: bool) -> list[int]:
    values = itertools.combinations(range(1, MAX_LENGTH + 1), size) if run else [(1,) * size]
    picks = itertools.product(values, itertools.product((0, 1), repeat=size))
    found = {functools.reduce(add, map(card, *pick), 0) for pick in picks}
    return sorted(cards for cards in found if cards.bit_count() == size)


def _allowed_by_holding(row: list[int], suit: int, holding: int) -> int:
    return sum(1 << way for way, cards in enumerate(row) if (_holding(cards, suit) & ~holding) == 0)


_ROWS = [_all_ways(size, run) for size in range(MAX_LENGTH + 1) for run in (False, True)]
_CARDS = np.array([row + [0] * (_MOST_WAYS - len(row)) for row in _ROWS], np.int64).ravel()
_ALLOWED = np.array(
    [_allowed_by_holding(row, suit, holding) for row in _ROWS for suit in (0, 1) for holding in range(_HOLDINGS)],
    np.int64,
)
_NEEDING = np.array(  # by row, suit, place and word: full lanes for the ways that need that place filled
    [
        LANE * _to_lanes(~int(allowed[(_HOLDINGS - 1) ^ (1 << place)]), word)
        for allowed in _ALLOWED.reshape(-1, _HOLDINGS)
        for place in range(_PLACES)
        for word in range(WAY_WORDS)
    ],
    np.int64,
)


@jitable
def ways_to_make(cards: int, code: int) -> int:
    """The ways in which `cards` fill all the places of a move that its jokers do not."""
    useful, start = (cards & footprint(code)) >> (low_of(code) - 1), 2 * _HOLDINGS * _row(code)
    return lookup(_ALLOWED, start + _holding(useful, 0)) & lookup(_ALLOWED, start + _HOLDINGS + _holding(useful, 1))


@functools.cache  # the rules are filled in again for every batch and every position
def ways_within(masks: tuple[int, ...], pattern: int, jokers: int) -> int:
    """The ways to make a pattern that lie within one of some bitboards, whatever its low."""
    code = with_jokers(with_low(pattern, 1), jokers)
    fitting = [ways_to_make(mask, code) for mask in masks if jokers <= length_of(code) <= MAX_LENGTH]
    return functools.reduce(operator.or_, fitting, 0)


_JOKER_COUNTS = MAX_JOKERS + 1


def _every_way_by_row() -> np.ndarray:
    table = np.zeros((ROWS, _JOKER_COUNTS), np.int64)
    for pattern in map(code_of, FORMATIONS):
        table[row_of(pattern)] = [ways_within((ALL_CARDS,), pattern, jokers) for jokers in range(_JOKER_COUNTS)]
    return table.ravel()


_EVERY_WAY = _every_way_by_row()


@jitable
def every_way(code: int) -> int:
    return lookup(_EVERY_WAY, _JOKER_COUNTS * row_of(code) + jokers_in(code))


@jitable
def cards_of_way(way: int, code: int) -> int:
    return lookup(_CARDS, _MOST_WAYS * _row(code) + way) << (low_of(code) - 1)


@jitable
def lows_by_way(cards: int, code: int, ways: int, lows: int, word: int) -> int:
    """All lows at once: four of `ways` to a word, each in a lane with those of `lows` at which `cards` allow it."""
    barred = 0
    for suit in range(2):
        once, twice = all_cards_of((cards >> (16 * suit)) & LANE), all_cards_of((cards >> (32 + 16 * suit)) & LANE)
        for place in range(_PLACES):
            filled = select((place == 1) & (shape_of(code) != Shape.RUN), twice, once >> place)
            barred |= ~filled & lookup(_NEEDING, ((2 * _row(code) + suit) * _PLACES + place) * WAY_WORDS + word)
    return (_to_lanes(ways, word) * lows) & ~barred


@jitable
def way_of_mark(mark: int, word: int) -> int:
    """The way that one bit of `lows_by_way` stands for."""
    return WAYS_A_WORD * word + (lowest_bit(mark) >> 4)
