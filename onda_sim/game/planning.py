"""How a hand falls into formations. No rule depends on this; strategies do."""

from ..jit.declare import jitable, jitable_cold, jitable_rare
from ..jit.primitives import popcount
from .cards import (
    ALL_CARDS,
    LANE,
    SUIT_A,
    SUIT_B,
    all_cards_of,
    count_of,
    highest_value,
    lowest_card,
    lowest_value,
    remove,
    value_bit,
    values_held,
    values_held_times,
)
from .patterns import MAX_LENGTH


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
    if third == 0:  # nearly always
        return popcount(starts | (second << 16))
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
    second_cards = paired << 32  # in a lane of their own, so that one count serves both
    return _plays_as_runs(alone | bridges | paired | second_cards, joints) + popcount(sets)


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


@jitable
def _extend_runs(runs: int, held: int) -> tuple[int, int]:
    """Give each open run one of the next value's cards, the shortest first. Returns those still open, and the spares.

    `runs` counts the open runs of one, two and three cards, in four bits each.
    """
    ones, twos, threes = runs & 15, (runs >> 4) & 15, runs >> 8
    new_twos = min(ones, held)
    new_threes = min(twos, held - new_twos)
    return (new_twos << 4) | (new_threes << 8), max(held - ones - twos - threes, 0)


@jitable_rare
def _searched_groups(pile: int, other_pile: int) -> int:
    """The fewest groups, if a run stays within one pile and a set may take from both.

    Going up through the values, extending a run never hurts. So the one choice is whether a value's spare cards start
    runs or go as a set, and the search backtracks over those choices. `sets` has the values at which they go as a set.
    """
    values, fewest, sets = values_held(pile | other_pile), popcount(pile | other_pile), 0
    while True:
        count, runs, other_runs, last_choice = 0, 0, 0, 0
        for value in range(lowest_value(values), highest_value(values) + 1):
            runs, spares = _extend_runs(runs, count_of(pile, value))
            other_runs, other_spares = _extend_runs(other_runs, count_of(other_pile, value))
            if sets & value_bit(value):
                count += 1
                continue
            count += spares + other_spares
            runs, other_runs = runs + spares, other_runs + other_spares
            if spares + other_spares > 1:
                last_choice = value_bit(value)
        fewest = min(fewest, count)
        if not last_choice:
            return fewest
        sets = (sets & (last_choice - 1)) | last_choice


@jitable
def stretches_with(values: int, some: int) -> int:
    """Those stretches of consecutive values that hold some others: of 1 2 4 5 6 9, those with 5 are 4 5 6."""
    while (grown := (some | neighbours(some)) & values) != some:
        some = grown
    return some


@jitable_cold
def fewest_groups(cards: int, suited_runs: int) -> int:
    """The fewest singles, sets and runs that the cards split into. A gap in the values parts two separate problems."""
    if not suited_runs and ((whole := plays_needed(cards)) <= 2 or not values_held_times(cards, 2)):
        return whole
    values, total = values_held(cards), 0
    while values:
        stretch = values & ~(values + (values & -values))
        own = cards & all_cards_of(stretch)
        values ^= stretch
        quick = plays_needed(own)  # it can miss a way only where sets and runs overlap
        if suited_runs:
            total += _searched_groups(own & SUIT_A, own & SUIT_B)
        elif quick > 2 and values_held_times(own, 2):
            total += _searched_groups(own, 0)
        else:
            total += quick
    return total


@jitable
def _run_from(cards: int, low: int, length: int) -> int:
    """Suit a first; 0 if a value is missing."""
    run = 0
    for value in range(low, low + length):
        run |= lowest_card(cards & all_cards_of(value_bit(value) & LANE))
    return run if popcount(run) == length else 0


@jitable_cold
def first_group(cards: int, suited_runs: int) -> int:
    """A group of the lowest value in some shortest split: the longest run that will do, or else all its cards."""
    low = lowest_value(values_held(cards))
    cards &= all_cards_of(stretches_with(values_held(cards), value_bit(low)))
    left = fewest_groups(cards, suited_runs) - 1
    if left == 0:
        return cards
    for length in range(MAX_LENGTH, 1, -1):
        for suits in (SUIT_A, SUIT_B) if suited_runs else (ALL_CARDS, 0):
            run = _run_from(cards & suits, low, length)
            if run and fewest_groups(remove(cards, run), suited_runs) == left:
                return run
    return cards & all_cards_of(value_bit(low))
