"""Uniform deals: of a fresh deck, or of the cards that one player has not seen."""

from ..native.declare import jitable
from ..native.primitives import copy, high_product, popcount, wrapping_multiply
from .cards import add, all_cards_of, gather, remove, values_up_to, without_lowest
from .state import JOKER_PHASE, Deck, Hidden, Table
from .streams import draw

_CARDS_A_WORD = 4  # four picks from 60 use 24 of a word's 64 bits, so no pick is biased by more than 2 ** -40


@jitable
def _take(deck: Deck, left: int, count: int, key: int) -> int:
    """Take `count` of the first `left` cards at random, and close the gaps with the last ones."""
    taken, word = 0, 0
    for done in range(count):
        size = left - done
        if done % _CARDS_A_WORD == 0:
            word = draw(key, size)
        index, word = high_product(word, size), wrapping_multiply(word, size)
        taken |= deck.cards[index]
        deck.cards[index] = deck.cards[size - 1]
    return gather(taken)


@jitable
def deal(table: Table, hidden: Hidden, deck: Deck, key: int) -> None:
    rules = table.rules
    copy(deck, rules.deck)
    for seat in range(rules.players):
        hidden.hands[seat] = _take(deck, 4 * rules.values - seat * rules.hand_size, rules.hand_size, key)
        hidden.jokers[seat], hidden.spent[seat] = 0, 0


@jitable
def unseen_cards(table: Table) -> int:
    """The cards whose place the seat to move does not know."""
    known = add(add(table.hand, table.jokers), add(table.spent, table.now.seen))
    for seat in range(table.rules.players):
        if seat != table.now.seat:
            known = add(known, table.now.shown[seat])
    return remove(all_cards_of(values_up_to(table.rules.values)), known)


@jitable
def deal_unseen(table: Table, hidden: Hidden, deck: Deck, key: int) -> None:
    """Fill `hidden` with one of the deals that agree with all that the seat to move has seen."""
    now, unseen, left = table.now, unseen_cards(table), 0
    while unseen:
        deck.cards[left] = unseen & -unseen
        unseen, left = without_lowest(unseen), left + 1
    for seat in range(table.rules.players):
        if seat == now.seat:
            hidden.hands[seat], hidden.jokers[seat], hidden.spent[seat] = table.hand, table.jokers, table.spent
            continue
        in_hand, laid = now.hand_sizes[seat] - popcount(now.shown[seat]), now.joker_counts[seat]
        if now.move_count == JOKER_PHASE:
            in_hand, laid = in_hand + laid, 0
        hidden.hands[seat] = add(now.shown[seat], _take(deck, left, in_hand, key))
        hidden.jokers[seat], hidden.spent[seat] = _take(deck, left - in_hand, laid, key), 0
        left -= in_hand + laid
