"""Singles, sets and runs: which ones some cards can make, and which beat the table."""

from enum import IntEnum

from ..native.declare import jitable
from ..native.primitives import popcount, select
from .cards import (
    LANE,
    ONCE,
    SUIT_A,
    SUIT_B,
    all_cards_of,
    highest_value,
    lowest_value,
    value_bit,
    values_held,
    values_held_times,
    values_up_to,
)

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


@jitable
def possible_lows(shape: int, length: int, values: int) -> int:
    """Runs do not wrap."""
    return values_up_to(values + 1 - span(shape, length))


@jitable
def footprint(shape: int, length: int, low: int) -> int:
    """Every card that could be part of a formation."""
    return all_cards_of(values_up_to(span(shape, length)) << (low - 1) & LANE)


@jitable
def repeats_in_run(cards: int, shape: int) -> int:
    """Zero unless a run would hold two cards of one value."""
    return select(shape == Shape.RUN, cards & cards >> 16 | cards >> 32, 0)


@jitable
def run_lows(held: int, length: int) -> int:
    """Values 3 4 5 6 hold runs of 3 from 3 and from 4."""
    pairs = held & held >> (length >> 1)
    return pairs & pairs >> ((length - 1) >> 1)


@jitable
def gapped_run_lows(held: int, length: int, gaps: int) -> int:
    """Runs that lack at most `gaps` of their values, for 1 to 3 gaps."""
    first, second = held, held >> 1
    third, fourth = select(length > 2, held >> 2, LANE), select(length > 3, held >> 3, LANE)
    one_of_front, one_of_back, front, back = first | second, third | fourth, first & second, third & fourth
    three = front & one_of_back | back & one_of_front
    two = front | back | one_of_front & one_of_back
    return select(gaps == 1, three, select(gaps == 2, two, one_of_front | one_of_back))


@jitable
def lows_within_reach(cards: int, shape: int, length: int, jokers: int, values: int) -> int:
    """The lows of the formations that `cards` make with the help of at most `jokers` jokers."""
    held = values_held(cards)
    if jokers == 0:
        return select(shape == Shape.RUN, run_lows(held, length), values_held_times(cards, length))
    lows = select(shape == Shape.RUN, gapped_run_lows(held, length, jokers), values_held_times(cards, length - jokers))
    return select(jokers >= length, LANE, lows) & possible_lows(shape, length, values)


@jitable
def better_lows(low: int, tide: int) -> int:
    return select(tide, LANE & ~values_up_to(low), value_bit(low) - 1)


@jitable
def weakest_value(values: int, tide: int) -> int:
    return select(tide, lowest_value(values), highest_value(values))


@jitable
def _up_to_two(count: int) -> int:
    """The lanes of suit a that hold the first `count` copies."""
    return select(count > 1, SUIT_A, select(count > 0, LANE, 0))


@jitable
def cards_towards(cards: int, shape: int, length: int, low: int) -> int:
    """As many of `cards` as a formation can use, suit a first."""
    useful = cards & footprint(shape, length, low)
    for_run = useful & ONCE & ~((useful & LANE) << 16)
    for_set = useful & (_up_to_two(length) | _up_to_two(length - popcount(useful & SUIT_A)) << 16 & SUIT_B)
    return select(shape == Shape.RUN, for_run, for_set)
