"""Cards written without their suits: read, and given suits where no rule could tell the difference."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ..errors import InputError
from ..game.cards import add, all_cards_of, card, count_of, value_bit
from ..jit.primitives import popcount
from .notation import parse_with_bare_values
from .rules import BOMB_LETTERS, Rules

COPIES_OF_A_VALUE = 4


@dataclass(frozen=True)
class WrittenCards:
    suited: int = 0
    bare: tuple[int, ...] = ()  # the values of the cards that were written without a suit

    def __len__(self) -> int:
        return popcount(self.suited) + len(self.bare)

    def count(self, value: int) -> int:
        return count_of(self.suited, value) + self.bare.count(value)


def read_written_cards(given: Any, values: int) -> WrittenCards:
    """As `parse_cards`, but `7` will do for `7a`."""
    suited, bare = parse_with_bare_values(given, values)
    return WrittenCards(suited, tuple(sorted(bare)))


def give_suits(bare: Sequence[int], placed: int) -> int:
    """Cards of these values, each in the suit of which `placed` holds fewer, so that the rest stay evenly mixed."""
    given = 0
    for value in bare:
        if count_of(placed, value) == COPIES_OF_A_VALUE:
            raise InputError(f"the deck has only four cards of the value {value}, and this makes five")
        of_value = placed & all_cards_of(value_bit(value))
        suits = (value % 2, 1 - value % 2)
        suit = min(suits, key=lambda suit: popcount(of_value & (card(value, suit) | (card(value, suit) << 32))))
        given, placed = add(given, card(value, suit)), add(placed, card(value, suit))
    return given


def _suited_patterns(rules: Rules) -> Iterator[tuple[str, Sequence[int], int]]:
    """Each pattern that asks for suits: its name, its counts, and how many real cards it takes for them to matter."""
    for letter, bomb in zip(BOMB_LETTERS, rules.bombs, strict=False):
        if bomb.suits != "any":
            yield f"bomb {letter} ({bomb})", bomb.counts, 1 if bomb.suits in ("a", "b") else 2
    if rules.run_suits == "same":
        for length in (2, 3, 4):
            yield "a run, which these rules want in one suit", [1] * length, 2


def check_suits_are_idle(hand: WrittenCards, jokers: WrittenCards, rules: Rules) -> None:
    """Refuse a player's own card without a suit, if the suit could decide whether a move is legal."""
    playable = [hand, jokers] if rules.turns else [hand]  # a joker's face counts once a turn takes it into the hand
    held = Counter({value: sum(cards.count(value) for cards in playable) for value in range(1, rules.values + 1)})
    for value in sorted({value for cards in playable for value in cards.bare}):
        if hand.count(value) == COPIES_OF_A_VALUE:
            continue
        for name, counts, telling in _suited_patterns(rules):
            for low in range(max(value - len(counts), 0) + 1, min(value, rules.values - len(counts) + 1) + 1):
                real = sum(min(count, held[low + step]) for step, count in enumerate(counts))
                if counts[value - low] and real >= max(telling, sum(counts) - len(jokers)):
                    raise InputError(
                        f"the suit of the {value} matters, as it could be part of {name}. Write {value}a or {value}b"
                    )
