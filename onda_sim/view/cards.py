"""Cards as a strategy handles them."""

import functools
from collections.abc import Callable
from numbers import Integral
from typing import Any

from ..formats.notation import card_name, cards_text, choice_json, parse_cards
from ..game import cards as board
from ..game import planning
from ..game.cards import MAX_VALUE, Bitboard, Lane, Suit
from ..game.formations import complete_lows, is_formation, run_lows, weakest_value
from ..game.moves import LAY_JOKERS, MoveCode, Packed, pattern_code
from ..game.options import RuleSet
from ..game.patterns import MAX_LENGTH, MAX_PATTERN_CARDS, Shape, pattern_lows
from ..jit.declare import Chain, jitable, jitable_rare, jitable_unless, value_class
from ..jit.primitives import as_enum, popcount, select

SUITED_RUNS = 1 << 15  # a bit that no card has


@jitable
def checked_value(value: int) -> int:
    if value < 1 or value > MAX_VALUE:
        raise ValueError("a card's value is 1 to 15")
    return value


@jitable
def checked_index(index: int, size: int) -> int:
    if index < -size or index >= size:
        raise IndexError("index out of range")
    return index if index >= 0 else index + size


@jitable
def checked_pattern(shape: int, length: int) -> MoveCode:
    if not is_formation(shape, length):
        raise ValueError("a SINGLE has length 1, and a SET or RUN has length 2 to 4")
    return pattern_code(shape, length)


@jitable
def is_other_pattern(shape: int, length: int) -> bool:
    """Whether the table or a move can show this shape and length, although they name no ordinary formation."""
    return shape == Shape.PATTERN or length == 0 or (shape == Shape.RUN and MAX_LENGTH < length <= MAX_PATTERN_CARDS)


@jitable_rare
def _unusual_formations(cards: Bitboard, suited_runs: int, shape: int, length: int) -> Lane:
    """`Cards.formations` without the quick tables. Shape and length do not say which cards make a `PATTERN`."""
    if is_other_pattern(shape, length):
        if shape != Shape.RUN or length == 0:
            return 0
    elif checked_pattern(shape, length) and shape != Shape.RUN:
        return complete_lows(cards, pattern_code(shape, length))
    if suited_runs:
        return run_lows(cards & board.SUIT_A, length) | run_lows(cards & board.SUIT_B, length)
    return run_lows(cards, length)


def equal_by(field: str) -> Callable[[Any], Any]:
    """Guards an `__eq__` that reads this field. Compiled code compares like with like, but Python may ask `== None`."""

    def guarded(equal: Any) -> Any:
        return functools.wraps(equal)(
            lambda self, other: equal(self, other) if hasattr(other, field) else NotImplemented
        )

    return guarded


class _Bits:
    """A value that is its `bits`, and false if none is set."""

    def __bool__(self: Any) -> bool:
        return self.bits != 0

    @equal_by("bits")
    def __eq__(self: Any, other: Any) -> bool:
        return self.bits == other.bits

    def __hash__(self: Any) -> int:
        return self.bits


def _walk_to(self: Any, index: int) -> Any:
    """The item of a chain at an index."""
    rest = self
    for _ in range(checked_index(index, len(self))):
        rest = rest._rest()
    return rest._first()


@value_class
class Card(_Bits):
    """One card. `move.take` is false when no joker is taken."""

    bits: int

    @property
    def value(self) -> int:
        return board.value_of(self.bits) if self.bits else 0

    @property
    def suit(self) -> Suit:
        return as_enum(Suit, board.suit_of(self.bits))

    def _laid_down(self) -> Bitboard:
        return self.bits

    def __lt__(self, other: "Card") -> bool:
        return 2 * self.value + self.suit < 2 * other.value + other.suit

    def __repr__(self) -> str:
        return card_name(self.bits) if self.bits else "no card"


@value_class
class Values(_Bits, Chain[int]):
    """A set of card values, such as the lows at which a play exists. Loops go upwards."""

    bits: int

    @property
    def lowest(self) -> int:
        return self.weakest(1)

    @property
    def highest(self) -> int:
        return self.weakest(0)

    def weakest(self, tide: int) -> int:
        """The worst value under a tide."""
        if self.bits == 0:
            raise ValueError("these Values are empty: test them with `if values:` first")
        return weakest_value(self.bits, tide)

    def strongest(self, tide: int) -> int:
        return self.weakest(tide ^ 1)

    def _like(self, bits: int) -> "Values":
        return Values(bits)

    def above(self, value: int) -> "Values":
        return self._like(self.bits & ~board.values_up_to(min(value, MAX_VALUE)))

    def below(self, value: int) -> "Values":
        return self._like(self.bits & board.values_up_to(min(value - 1, MAX_VALUE)))

    def _first(self) -> int:
        return board.lowest_value(self.bits)

    def _rest(self) -> "Values":
        return Values(board.without_lowest(self.bits))

    def __len__(self) -> int:
        return popcount(self.bits)

    def __contains__(self, value: int) -> bool:
        return 1 <= value <= MAX_VALUE and (self.bits & board.value_bit(value)) != 0

    def __and__(self, other: "Values") -> "Values":
        return self._like(self.bits & other.bits)

    def __or__(self, other: "Values") -> "Values":
        return self._like(self.bits | other.bits)

    def __sub__(self, other: "Values") -> "Values":
        return self._like(self.bits & ~other.bits)

    def __repr__(self) -> str:
        return "{" + ", ".join(map(str, self)) + "}"


def _both_copies(card: Card) -> Bitboard:
    return board.add(card.bits, card.bits)


@jitable_unless(Card, _both_copies)
def _cards_meant(value: Any) -> Bitboard:
    return board.all_cards_of(board.value_bit(value)) if 1 <= value <= MAX_VALUE else 0


def _read_cards(cards: Any) -> Bitboard:
    listed = [cards] if isinstance(cards, str | Card) else list(cards)
    return parse_cards([repr(card) if isinstance(card, Card) else card for card in listed])


@value_class
class Cards(_Bits, Chain[Card]):
    """Some cards, sorted by value and then suit. Add or subtract a `Card` or other `Cards`.

    Plain Python can make them from text or from cards: `Cards("7a 7b")`, `Cards(sorted(hand)[:2])`.
    """

    _word: int  # the bitboard, and `SUITED_RUNS` if the rules that these cards came from ask for them

    @property
    def bits(self) -> Bitboard:
        return self._word & board.ALL_CARDS

    def _like(self, bits: int) -> "Cards":
        return Cards(bits | (self._word & SUITED_RUNS))

    def count(self, value: "int | Card") -> int:
        """How many cards have this value, or how many copies of this card there are."""
        return popcount(self.bits & _cards_meant(value))

    def values(self, at_least: int = 1) -> Values:
        """The values held at least this many times, for 1 to 4."""
        return Values(board.values_held_times(self.bits, max(at_least, 1)) if at_least <= 4 else 0)

    def with_values(self, values: Values) -> "Cards":
        return self._like(self.bits & board.all_cards_of(values.bits))

    def of_suit(self, suit: int) -> "Cards":
        return self._like(self.bits & select(suit == Suit.B, board.SUIT_B, board.SUIT_A))

    def lowest(self, count: int) -> "Cards":
        """The first `count` cards, or all if there are fewer."""
        return self._like(board.lowest_cards(self.bits, count))

    def highest(self, count: int) -> "Cards":
        return self._like(board.highest_cards(self.bits, count))

    def loose(self) -> "Cards":
        """The cards that fit no set and no run."""
        suited = self._word & SUITED_RUNS
        return self._like(planning.loose_cards_in_suits(self.bits) if suited else planning.loose_cards(self.bits))

    def formations(self, shape: int, length: int) -> Values:
        """The lows of the formations that these cards make without jokers. For a `PATTERN`, see `matching`."""
        if self._word & SUITED_RUNS or not is_formation(shape, length):
            return Values(_unusual_formations(self.bits, self._word & SUITED_RUNS, shape, length))
        return Values(complete_lows(self.bits, pattern_code(shape, length)))

    def matching(self, formation: Any) -> Values:
        """The lows at which these cards make the pattern of the table or of a move, whatever its shape."""
        if formation.shape == Shape.PATTERN:
            return Values(pattern_lows(self.bits, formation._code, 0, MAX_VALUE))
        return self.formations(formation.shape, formation.length)

    def plays_needed(self) -> int:
        """How many plays a quick plan takes to shed these cards without jokers. Seldom, one fewer would do."""
        plays = planning.plays_needed(self.bits)  # before the branch, so that later code can reuse its steps
        return planning.plays_needed_in_suits(self.bits) if self._word & SUITED_RUNS else plays

    def groups(self) -> "Groups":
        """A split into the fewest singles, sets and runs, from the lowest card up."""
        return Groups(self._word, planning.fewest_groups(self.bits, self._word & SUITED_RUNS))

    def _first_group(self) -> "Cards":
        return self._like(planning.first_group(self.bits, self._word & SUITED_RUNS))

    def __post_init__(self) -> None:
        if type(self._word) is not int and not isinstance(self._word, Integral):  # Cards("7a 7b"), or from cards
            object.__setattr__(self, "_word", _read_cards(self._word))

    def to_json(self) -> dict[str, Any]:
        """These cards as a joker choice in JSON."""
        return choice_json(self._as_choice())

    def _as_choice(self) -> Packed:
        return LAY_JOKERS, self.bits, 0

    def _laid_down(self) -> Bitboard:
        """The bitboard. Only cards have this, so that a joker choice of another type fails to compile."""
        return self.bits

    def _first(self) -> Card:
        return Card(board.lowest_card(self.bits))

    def _rest(self) -> "Cards":
        return Cards(board.remove(self.bits, board.lowest_card(self.bits)))

    __getitem__ = _walk_to

    def __len__(self) -> int:
        return popcount(self.bits)

    def __contains__(self, part: "Card | Cards") -> bool:
        return board.strays(part.bits, self.bits) == 0

    def __add__(self, more: "Card | Cards") -> "Cards":
        return self._like(board.add(self.bits, more.bits))

    def __sub__(self, gone: "Card | Cards") -> "Cards":
        return self._like(board.remove(self.bits, gone.bits))

    def __repr__(self) -> str:
        return f"[{cards_text(self.bits)}]"


@value_class
class Groups(Chain[Cards]):
    """A split of some cards. Its length is known at once, and each group is found when a loop reaches it."""

    _word: int
    _count: int

    def _first(self) -> Cards:
        return Cards(self._word)._first_group()

    def _rest(self) -> "Groups":
        return Groups((Cards(self._word) - self._first())._word, self._count - 1)

    def __bool__(self) -> bool:
        return self._count > 0

    def __len__(self) -> int:
        return self._count

    __getitem__ = _walk_to


NO_CARDS = Cards(0)


@jitable
def cards_under(rules: RuleSet, bits: Bitboard) -> Cards:
    """Cards whose `formations`, `loose`, `groups` and `plays_needed` keep to these rules."""
    return Cards(bits | (rules.suited_runs * SUITED_RUNS))
