"""How a hand falls into formations. No rule depends on this; strategies do."""

from ..native.declare import jitable
from ..native.primitives import popcount
from .cards import all_cards_of, values_held, values_held_times


@jitable
def neighbours(values: int) -> int:
    return values << 1 | values >> 1


@jitable
def loose_cards(cards: int) -> int:
    """The cards that fit no set and no run."""
    held = values_held(cards)
    return cards & all_cards_of(held & ~values_held_times(cards, 2) & ~neighbours(held))


@jitable
def _plays_as_runs(values: int) -> int:
    """One card of each value, played in runs of at most 4: a stretch of 5 to 8 values takes two plays."""
    starts = values & ~(values << 1)
    two = values & values >> 1
    five = two & two >> 2 & values >> 4
    nine = five & five >> 4
    return popcount(starts | (starts & five) << 1 | (starts & nine) << 2 | (starts & nine & five >> 8) << 3)


@jitable
def _plays_after_runs(layer: int, once: int, twice: int, thrice: int) -> int:
    """Play one card of each value in `layer` as runs; then the rest as sets, or as one more layer of runs."""
    left, left_twice = once & ~layer | twice, twice & ~layer | thrice
    return _plays_as_runs(layer) + min(popcount(left), _plays_as_runs(left) + popcount(left_twice))


@jitable
def plays_needed(cards: int) -> int:
    """The shortest of three quick plans to play all the cards: sets first, runs first, or sets lending to runs."""
    once, twice, thrice = values_held(cards), values_held_times(cards, 2), values_held_times(cards, 3)
    alone = once & ~twice
    sets_first = popcount(twice) + _plays_as_runs(alone)
    lending = _plays_after_runs(alone | twice & neighbours(alone), once, twice, thrice)
    return min(sets_first, lending, _plays_after_runs(once, once, twice, thrice))
