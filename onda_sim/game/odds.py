"""The chance that an opponent can beat a formation, by counting the hands that cannot."""

import math

import numpy as np

from ..jit.declare import jitable, jitable_cold
from ..jit.primitives import WORD, Address, highest_bit, lookup, popcount, words
from .cards import ALL_CARDS, SUIT_A, SUIT_B, Bitboard, count_of, highest_value, lowest_value, value_bit, values_up_to
from .dealing import unseen_cards
from .formations import better_lows
from .moves import Action, MoveCode, action_of, length_of, low_of, shape_of
from .options import MAX_CARDS
from .patterns import COUNT_BITS, Shape, first_count, packed_counts
from .state import Observation, has_passed

_SIDE = MAX_CARDS + 1
_BINOMIALS = np.array([math.comb(cards, taken) for cards in range(_SIDE) for taken in range(_SIDE)], np.int64)


@jitable
def _choices(cards: Bitboard, taken: int) -> int:
    return lookup(_BINOMIALS, _SIDE * cards + taken)


@jitable
def span_of(code: MoveCode) -> int:
    """How many values a formation reaches over."""
    return (highest_bit(packed_counts(code)) + COUNT_BITS) // COUNT_BITS


@jitable
def _still_begun(begun: int, packed: int, held: int) -> int:
    """Of the formations begun 0, 1, 2, .. values ago, a bit each, those for which `held` cards of this value do."""
    place = 1
    while packed:
        if first_count(packed) > held:
            begun &= ~place
        packed, place = packed >> COUNT_BITS, place << 1
    return begun


@jitable_cold
def _chance_to_lack(observation: Observation, code: int, lows: int, known: int, size: int, room: int) -> float:
    """The chance that `known` cards and `size` unseen ones make this pattern at none of some lows.

    It deals the values one by one. A table in `room` counts the harmless ways so far, by the formations that they have
    begun and by the cards that they took. Where a run has one suit, each suit is a pile with its own formations.
    """
    packed, span, unseen = packed_counts(code), span_of(code), unseen_cards(observation)
    suited = observation.rules.suited_runs != 0 and shape_of(code) == Shape.RUN
    pile, other_pile = (SUIT_A, SUIT_B) if suited else (ALL_CARDS, 0)
    whole, width = 1 << (span - 1), size + 1  # `whole` is the bit of a formation that has got its last value
    cells = width * (whole * whole if suited else whole)
    ways, later, elsewhere = words(room), words(room + cells * WORD), popcount(unseen)
    for cell in range(cells):
        ways[cell] = 0
    ways[0] = 1
    for value in range(lowest_value(lows), highest_value(lows) + span):
        begins = int((lows & value_bit(value)) != 0)
        free, other_free = count_of(unseen & pile, value), count_of(unseen & other_pile, value)
        elsewhere -= free + other_free
        for cell in range(cells):
            later[cell] = 0
        for state in range(cells // width):
            for taken in range(free + 1):
                begun = _still_begun(2 * (state % whole) + begins, packed, taken + count_of(known & pile, value))
                for other_taken in range(other_free + 1):
                    other_held = other_taken + count_of(known & other_pile, value)
                    other_begun = _still_begun(2 * (state // whole) + begins, packed, other_held)
                    if (begun | other_begun) & whole:
                        continue
                    weight = _choices(free, taken) * _choices(other_free, other_taken)
                    target = (other_begun * whole + begun) * width + taken + other_taken
                    for before in range(width - taken - other_taken):
                        later[target + before] += weight * ways[state * width + before]
        ways, later = later, ways
    harmless = 0
    for cell in range(cells):
        harmless += ways[cell] * _choices(elsewhere, size - cell % width)
    return float(harmless) / float(_choices(popcount(unseen), size))


@jitable_cold
def chance_beaten(observation: Observation, code: MoveCode, room: Address) -> float:
    """The chance that a move is beaten. Opponents count as independent; for a single as one hand, which is exact."""
    if length_of(code) == 0:
        return 1.0  # the trick is given up
    now, rules = observation.now, observation.rules
    tide = now.tide ^ (action_of(code) == Action.TURN)
    lows = better_lows(low_of(code), tide) & values_up_to(rules.values + 1 - span_of(code))
    if lows == 0:
        return 0.0
    safe, all_shown, all_hidden = 1.0, 0, 0
    for seat in range(rules.players):
        if seat != now.seat and not has_passed(now, seat):
            hidden = now.hand_sizes[seat] - popcount(now.shown[seat])
            all_shown, all_hidden = all_shown | now.shown[seat], all_hidden + hidden
            if length_of(code) > 1:
                safe *= _chance_to_lack(observation, code, lows, now.shown[seat], hidden, room)
    if length_of(code) == 1:
        safe = _chance_to_lack(observation, code, lows, all_shown, all_hidden, room)
    return 1.0 - safe
