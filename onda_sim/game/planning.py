"""How a hand falls into formations. No rule depends on this; strategies do."""

from ..jit.declare import jitable, jitable_rare
from ..jit.primitives import popcount
from .cards import LANE, SUIT_A, SUIT_B, all_cards_of, values_held, values_held_times


@jitable
def neighbours(values: int) -> int:
    return (values << 1) | (values >> 1)


@jitable
def loose_cards(cards: int) -> int:
    """The cards that fit no set and no run."""
    held = values_held(cards)
    return cards & all_cards_of(held & ~values_held_times(cards, 2) & ~neighbours(held))


@jitable
def _plays_as_runs(values: int, joints: int) -> int:
    """One card of each value, played in runs of at most 4: a stretch of 5 to 8 values takes two plays.

    At a joint there is a second card, so one run ends there and the next begins: 1 2 3 3 4 5 is two plays.
    """
    starts, inner = (values & ~(values << 1)) | joints, values & ~joints
    five = (inner >> 1) & (inner >> 2) & (inner >> 3) & (values >> 4)
    later = five & inner
    second = starts & five
    third = second & (later >> 4)
    return popcount(starts) + popcount(second | (third << 1) | ((third & (later >> 8)) << 2))


@jitable
def plays_needed(cards: int) -> int:
    """A quick plan: sets stay whole unless they bridge two lone values, or are pairs side by side."""
    once, twice, thrice = values_held(cards), values_held_times(cards, 2), values_held_times(cards, 3)
    alone, pairs = once & ~twice, twice & ~thrice
    bridges = twice & (alone << 1) & (alone >> 1)
    paired = pairs & neighbours(pairs)
    joints = bridges & pairs
    sets = twice & ~paired & ~joints
    return _plays_as_runs(alone | bridges | paired, joints) + _plays_as_runs(paired, 0) + popcount(sets)


@jitable_rare
def loose_cards_in_suits(cards: int) -> int:
    """As `loose_cards`, where a run must have one suit."""
    return (loose_cards(cards & SUIT_A) | loose_cards(cards & SUIT_B)) & ~all_cards_of(values_held_times(cards, 2))


@jitable_rare
def plays_needed_in_suits(cards: int) -> int:
    """Where a run must have one suit, the shorter of two plans: every set stays whole, or each suit goes alone."""
    sets = values_held_times(cards, 2)
    sets_first = (
        popcount(sets) + _plays_as_runs(cards & LANE & ~sets, 0) + _plays_as_runs((cards >> 16) & LANE & ~sets, 0)
    )
    return min(sets_first, plays_needed(cards & SUIT_A) + plays_needed(cards & SUIT_B))
