"""The named ways in which a card lays down jokers."""

from ..game.cards import (
    Bitboard,
    add,
    all_cards_of,
    highest_cards,
    lowest_card,
    lowest_cards,
    remove,
    value_bit,
    values_held,
)
from ..game.patterns import MAX_LENGTH
from ..game.planning import first_group
from ..jit.declare import jitable
from ..jit.primitives import popcount
from ..view.view import View

# As a person would say each. {top} is the deck's highest value, and {middle} its middle one.
_NO_ENDS = "never a 1 or {top}; if short, break your smallest group."
WAYS = {
    "lowest": "Lay down your lowest cards as jokers.",
    "highest": "Lay down your highest cards as jokers.",
    "ends": "Lay down jokers from both ends: your lowest card and your highest.",
    "random": "Lay down any cards as jokers.",
    "middle": "Lay down as jokers the cards nearest to {middle}.",
    "loose": "Lay down as jokers the cards nearest to {middle} that fit no set or run, never a 1 or {top}.",
    "singles": f"Lay down as jokers your singles nearest to {{middle}}, {_NO_ENDS}",
    "low_singles": f"Lay down as jokers your lowest singles, {_NO_ENDS}",
    "high_singles": f"Lay down as jokers your highest singles, {_NO_ENDS}",
}
_LOWEST, _HIGHEST, _ENDS, _RANDOM, _MIDDLE, _LOOSE, _SINGLES, _LOW_SINGLES, _HIGH_SINGLES = range(len(WAYS))


@jitable
def _nearest(cards: Bitboard, value: int) -> Bitboard:
    """The card nearest to a value, and of two the lower."""
    near = value_bit(value)
    while not near & values_held(cards):
        near |= (near << 1) | (near >> 1)
    return lowest_card(cards & all_cards_of(near & values_held(cards)))


@jitable
def _of_smallest_groups(hand: Bitboard, allowed: Bitboard, suited_runs: int) -> tuple[Bitboard, int]:
    """The allowed cards of the smallest groups that have any, and the size of those groups."""
    cards, least = 0, MAX_LENGTH
    while hand:
        group = first_group(hand, suited_runs)
        hand = remove(hand, group)
        if group & allowed and popcount(group) <= least:
            cards = add(cards if popcount(group) == least else 0, group & allowed)
            least = popcount(group)
    return cards, least


@jitable
def laid_by(view: View, way: int) -> Bitboard:
    """The jokers, by the way at this place in `WAYS`."""
    hand, count, top = view.hand.bits, view.rules.jokers, view.rules.values
    if way == _RANDOM:
        return view.random_cards(view.hand, count).bits
    if way <= _ENDS:
        high = 0 if way == _LOWEST else count if way == _HIGHEST else count // 2
        low = lowest_cards(hand, count - high)
        return add(low, highest_cards(remove(hand, low), high))
    aim = 1 if way == _LOW_SINGLES else top if way == _HIGH_SINGLES else (top + 1) // 2
    inner = ~all_cards_of(value_bit(1) | value_bit(top))
    laid, liked, size = 0, view.hand.loose().bits & inner if way == _LOOSE else 0, 1
    while popcount(laid) < count:
        if way >= _SINGLES and (size > 1 or not liked):  # a group that was broken is smaller now
            liked, size = _of_smallest_groups(hand, inner, view._observation.rules.suited_runs)
        card = _nearest(liked or hand & inner or hand, aim)
        laid, hand, liked = add(laid, card), remove(hand, card), remove(liked, card & liked)
    return laid
