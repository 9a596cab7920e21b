"""Cards as a bitboard: four lanes of 16 bits, with value v at bit v - 1 of a lane.

    bits 48-62       bits 32-46       bits 16-30       bits 0-14
    suit b, twice    suit a, twice    suit b, once     suit a, once

A "twice" bit is only set above its "once" bit, so equal hands are equal words. A set of values is one lane.
"""

from enum import IntEnum

import numpy as np

from ..jit.declare import jitable
from ..jit.primitives import highest_bit, lookup, lowest_bit, popcount, rotate_left, select

Bitboard = int  # some cards, as drawn above
Lane = int  # a set of values
MAX_VALUE = 15
LANE = 0x7FFF
ONCE = LANE | (LANE << 16)
SUIT_A = LANE | (LANE << 32)
SUIT_B = SUIT_A << 16
ALL_CARDS = SUIT_A | SUIT_B
EVERY_LANE = 1 | (1 << 16) | (1 << 32) | (1 << 48)


class Suit(IntEnum):
    A = 0
    B = 1


@jitable
def value_bit(value: int) -> Lane:
    return 1 << (value - 1)


@jitable
def values_up_to(value: int) -> Lane:
    return (1 << max(value, 0)) - 1


@jitable
def lowest_value(values: Lane) -> int:
    return lowest_bit(values) + 1


@jitable
def highest_value(values: Lane) -> int:
    return highest_bit(values) + 1


@jitable
def without_lowest(bits: int) -> int:
    return bits & (bits - 1)


@jitable
def card(value: int, suit: int) -> Bitboard:
    return value_bit(value) << (16 * suit)


@jitable
def value_of(one_card: Bitboard) -> int:
    return (lowest_bit(one_card) & 15) + 1


@jitable
def suit_of(one_card: Bitboard) -> int:
    return (lowest_bit(one_card) >> 4) & 1


@jitable
def all_cards_of(values: Lane) -> Bitboard:
    return values * EVERY_LANE


@jitable
def add(cards: Bitboard, more: Bitboard) -> Bitboard:
    return cards | more | ((cards & more & ONCE) << 32)


@jitable
def remove(cards: Bitboard, gone: Bitboard) -> Bitboard:
    """Some cards less others. Taking one of two copies clears the "twice" bit: 7a 7a - 7a = 7a."""
    left = cards & ~gone
    return (left & ~(gone << 32)) | (left >> 32)


@jitable
def gather(loose: Bitboard) -> Bitboard:
    """The bitboard of physical cards, where a second copy may stand without the first."""
    return add(loose & ONCE, loose >> 32)


@jitable
def strays(part: Bitboard, cards: Bitboard) -> int:
    """The bits of `part` that are amiss: none exactly when it is a well-formed bitboard that `cards` contains."""
    return (part & ~cards) | ((part >> 32) & ~part)


@jitable
def values_held(cards: Bitboard) -> Lane:
    return (cards | (cards >> 16)) & LANE


@jitable
def values_of(cards: Bitboard) -> Lane:
    """Like `values_held`, for any bits: all four lanes are folded into one."""
    return values_held(cards | (cards >> 32))


@jitable
def lane_pairs(cards: Bitboard) -> int:
    """Each lane AND its neighbour, which counts a value's cards: see `COUNTING_LANES`."""
    return cards & rotate_left(cards, 16)


# For 0 to 4 cards of one value: the lanes of a bitboard, and of its `lane_pairs`, that prove at least so many.
# The pairs are, from the lowest lane: a + b b, a + b, a a + b, a a + b b.
COUNTING_LANES = ((0, 0), (ONCE, 0), (ONCE << 32, LANE << 16), (0, SUIT_A), (0, LANE << 48))
_OWN_LANES, _PAIR_LANES = np.array(COUNTING_LANES, np.int64).T.copy()


@jitable
def values_held_times(cards: Bitboard, times: int) -> Lane:
    """The values of which there are at least `times` cards, for 1 to 4."""
    return values_of((cards & lookup(_OWN_LANES, times)) | (lane_pairs(cards) & lookup(_PAIR_LANES, times)))


@jitable
def count_of(cards: Bitboard, value: int) -> int:
    return popcount(cards & all_cards_of(value_bit(value)))


@jitable
def lowest_card(cards: Bitboard) -> Bitboard:
    """The lowest card, suit a before b; 0 if there is none."""
    held = values_held(cards)
    as_a = held & -held
    return select(cards & as_a, as_a, as_a << 16)


@jitable
def highest_card(cards: Bitboard) -> Bitboard:
    as_b = 1 << 16 << highest_bit(values_held(cards) | 1)
    return select(cards & as_b, as_b, as_b >> 16) & cards


@jitable
def lowest_cards(cards: Bitboard, count: int) -> Bitboard:
    if count <= 0:
        return 0
    chosen = lowest_card(cards)
    while popcount(chosen) < count and chosen != cards:
        chosen = add(chosen, lowest_card(remove(cards, chosen)))
    return chosen


@jitable
def highest_cards(cards: Bitboard, count: int) -> Bitboard:
    chosen = 0
    while popcount(chosen) < count and cards:
        next_card = highest_card(cards)
        chosen, cards = add(chosen, next_card), remove(cards, next_card)
    return chosen


@jitable
def without_face(cards: Bitboard, one_card: Bitboard) -> Bitboard:
    """Drop both copies of a card."""
    return cards & ~(one_card | (one_card << 32))
