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
from ..jit.declare import jitable
from ..jit.primitives import popcount
from ..view.view import View

# As a person would say each. {top} is the deck's highest value, and {middle} its middle one.
WAYS = {
    "lowest": "Lay down your lowest cards as jokers.",
    "highest": "Lay down your highest cards as jokers.",
    "ends": "Lay down your lowest and your highest card as jokers.",
    "random": "Lay down any cards as jokers.",
    "middle": "Lay down as jokers the cards nearest to {middle}.",
    "loose": "Lay down as jokers the cards nearest to {middle} that fit no set or run, never a 1 or {top}.",
    "singles": "Sort your hand, then lay down as jokers the singles nearest to {middle}, never a 1 or {top}.",
    "singles_low": "Sort your hand, then lay down as jokers your lowest singles, never a 1.",
    "singles_high": "Sort your hand, then lay down as jokers your highest singles, never a {top}.",
    "x1": "",
    "x2": "",
    "x3": "",
}
_LOWEST, _HIGHEST, _ENDS, _RANDOM, _MIDDLE, _LOOSE, _SINGLES, _SINGLES_LOW, _SINGLES_HIGH, X1, X2, X3 = range(len(WAYS))


@jitable
def _nearest(cards: Bitboard, value: int) -> Bitboard:
    """The card nearest to a value, and of two the lower."""
    near = value_bit(value)
    while not near & values_held(cards):
        near |= (near << 1) | (near >> 1)
    return lowest_card(cards & all_cards_of(near & values_held(cards)))


@jitable
def _of_groups(view: View, hand: Bitboard, size: int) -> Bitboard:
    singles = 0
    for group in view._cards(hand).groups():
        if len(group) == size:
            singles = add(singles, group.bits)
    return singles


@jitable
def _any_single(view: View, hand: Bitboard) -> Bitboard:
    singles, count = 0, len(view._cards(hand).groups())
    for card in view._cards(hand):
        if len(view._cards(remove(hand, card.bits)).groups()) < count:
            singles |= card.bits
    return singles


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
    aim = 1 if way == _SINGLES_LOW else top if way == _SINGLES_HIGH else (top + 1) // 2
    inner = ~all_cards_of(value_bit(1) | value_bit(top))
    liked = hand if way == _MIDDLE else view.hand.loose().bits if way == _LOOSE else _of_groups(view, hand, 1)
    laid = 0
    while popcount(laid) < count:
        if way == X1:
            liked = _any_single(view, hand)
        if way == X2 and not liked & inner:
            liked = _of_groups(view, hand, 2) if count - popcount(laid) > 1 else _of_groups(view, hand, 1)
        if way == X3 and not liked & inner:
            liked = (
                _of_groups(view, hand, 2)
                if count - popcount(laid) > 1
                else _of_groups(view, hand, 1) or _of_groups(view, hand, 3) or _of_groups(view, hand, 4)
            )
        card = _nearest(liked & inner or hand & inner or hand, aim)
        laid, hand, liked = add(laid, card), remove(hand, card), remove(liked, card & liked)
    return laid
