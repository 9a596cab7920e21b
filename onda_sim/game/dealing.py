"""Uniform deals: of a fresh deck, or of the cards that one player has not seen.

A pile is a word with one bit for each physical card, so the two copies of a card differ.
"""

from ..jit.declare import jitable
from ..jit.primitives import deposit, high_product, popcount, select, wrapping_multiply
from .cards import Bitboard, add, all_cards_of, gather, remove, values_up_to
from .rng import draw
from .state import Hidden, Observation

_CARDS_A_WORD = 4  # four picks from 60 use 24 of a word's 64 bits, so no pick is biased by more than 2 ** -40


@jitable
def _pick_places(size: int, count: int, key: int) -> int:
    """`count` of the lowest `size` bits, all choices equally likely (Floyd's algorithm)."""
    picked, word = 0, 0
    for done in range(count):
        last = size - count + done
        if done % _CARDS_A_WORD == 0:
            word = draw(key, last)
        place, word = 1 << high_product(word, last + 1), wrapping_multiply(word, last + 1)
        picked |= select(picked & place, 1 << last, place)
    return picked


@jitable
def _whole_deck(observation: Observation) -> Bitboard:
    return all_cards_of(values_up_to(observation.rules.values))


@jitable
def deal(observation: Observation, hidden: Hidden, key: int) -> None:
    rules, pile = observation.rules, _whole_deck(observation)
    for seat in range(rules.players):
        dealt = deposit(_pick_places(4 * rules.values - seat * rules.hand_size, rules.hand_size, key), pile)
        hidden.hands[seat], hidden.jokers[seat], hidden.spent[seat] = gather(dealt), 0, 0
        pile ^= dealt


@jitable
def unseen_cards(observation: Observation) -> Bitboard:
    """The cards whose place the seat to move does not know."""
    known = add(add(observation.hand, observation.jokers), add(observation.spent, observation.now.seen))
    for seat in range(observation.rules.players):
        known = add(known, select(seat == observation.now.seat, 0, observation.now.shown[seat]))
    return remove(_whole_deck(observation), known)


@jitable
def take_from(pile: Bitboard, count: int, key: int) -> int:
    return deposit(_pick_places(popcount(pile), count, key), pile)


@jitable
def deal_unseen(observation: Observation, hidden: Hidden, key: int) -> None:
    """Fill `hidden` with one of the deals that agree with all that the seat to move has seen."""
    now, pile = observation.now, unseen_cards(observation)
    for seat in range(observation.rules.players):
        if seat == now.seat:
            hidden.hands[seat] = observation.hand
            hidden.jokers[seat] = observation.jokers
            hidden.spent[seat] = observation.spent
            continue
        in_hand, laid = now.hand_sizes[seat] - popcount(now.shown[seat]), now.joker_counts[seat]
        hand = take_from(pile, in_hand, key)
        jokers = take_from(pile ^ hand, laid, key)
        hidden.hands[seat], hidden.jokers[seat] = add(now.shown[seat], gather(hand)), gather(jokers)
        hidden.spent[seat], pile = 0, pile ^ hand ^ jokers
