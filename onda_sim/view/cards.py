"""Cards as a strategy handles them."""

from typing import Any

from ..formats.notation import card_name, cards_text, choice_json
from ..game import cards as board
from ..game import planning
from ..game.cards import MAX_VALUE, Suit
from ..game.formations import complete_lows, is_formation, weakest_value
from ..game.moves import LAY_JOKERS, Packed, pattern_code
from ..jit.declare import Chain, jitable, value_class
from ..jit.primitives import as_enum, popcount


@jitable
def checked_value(value: int) -> int:
    if value < 1 or value > MAX_VALUE:
        raise ValueError("a card's value is 1 to 15")
    return value


@jitable
def checked_pattern(shape: int, length: int) -> int:
    if not is_formation(shape, length):
        raise ValueError("a SINGLE has length 1, and a SET or RUN has length 2 to 4")
    return pattern_code(shape, length)


@value_class
class Card:
    """One card. `move.take` is false when no joker is taken."""

    bits: int

    @property
    def value(self) -> int:
        return board.value_of(self.bits) if self.bits else 0

    @property
    def suit(self) -> Suit:
        return as_enum(Suit, board.suit_of(self.bits))

    def __bool__(self) -> bool:
        return self.bits != 0

    def __eq__(self, other: "Card") -> bool:  # type: ignore[override]
        return self.bits == other.bits

    def __lt__(self, other: "Card") -> bool:
        return 2 * self.value + self.suit < 2 * other.value + other.suit

    def __hash__(self) -> int:
        return self.bits

    def __repr__(self) -> str:
        return card_name(self.bits) if self.bits else "no card"


@value_class
class Values(Chain[int]):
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

    def above(self, value: int) -> "Values":
        return Values(self.bits & ~board.values_up_to(min(value, MAX_VALUE)))

    def below(self, value: int) -> "Values":
        return Values(self.bits & board.values_up_to(min(value - 1, MAX_VALUE)))

    def _first(self) -> int:
        return board.lowest_value(self.bits)

    def _rest(self) -> "Values":
        return Values(board.without_lowest(self.bits))

    def __bool__(self) -> bool:
        return self.bits != 0

    def __len__(self) -> int:
        return popcount(self.bits)

    def __contains__(self, value: int) -> bool:
        return 1 <= value <= MAX_VALUE and self.bits & board.value_bit(value) != 0

    def __eq__(self, other: "Values") -> bool:  # type: ignore[override]
        return self.bits == other.bits

    def __and__(self, other: "Values") -> "Values":
        return Values(self.bits & other.bits)

    def __or__(self, other: "Values") -> "Values":
        return Values(self.bits | other.bits)

    def __sub__(self, other: "Values") -> "Values":
        return Values(self.bits & ~other.bits)

    def __repr__(self) -> str:
        return "{" + ", ".join(map(str, self)) + "}"


@value_class
class Cards(Chain[Card]):
    """Some cards, sorted by value and then suit. Add or subtract a `Card` or other `Cards`."""

    bits: int

    def count(self, value: int) -> int:
        """How many cards have this value."""
        return board.count_of(self.bits, value) if 1 <= value <= MAX_VALUE else 0

    def values(self, at_least: int = 1) -> Values:
        """The values held at least this many times, for 1 to 4."""
        return Values(board.values_held_times(self.bits, max(at_least, 1)) if at_least <= 4 else 0)

    def with_values(self, values: Values) -> "Cards":
        return Cards(self.bits & board.all_cards_of(values.bits))

    def of_suit(self, suit: int) -> "Cards":
        return Cards(self.bits & (board.SUIT_B if suit == Suit.B else board.SUIT_A))

    def lowest(self, count: int) -> "Cards":
        """The first `count` cards, or all if there are fewer."""
        return Cards(board.lowest_cards(self.bits, count))

    def highest(self, count: int) -> "Cards":
        return Cards(board.highest_cards(self.bits, count))

    def loose(self) -> "Cards":
        """The cards that fit no set and no run."""
        return Cards(planning.loose_cards(self.bits))

    def formations(self, shape: int, length: int) -> Values:
        """The lows of the formations that these cards make without jokers."""
        return Values(complete_lows(self.bits, checked_pattern(shape, length)))

    def plays_needed(self) -> int:
        """How many plays a quick plan takes to shed these cards without jokers. Seldom, one fewer would do."""
        return planning.plays_needed(self.bits)

    def to_json(self) -> dict[str, Any]:
        """As a joker choice."""
        return choice_json(self._as_choice())

    def _as_choice(self) -> Packed:
        return LAY_JOKERS, self.bits, 0

    def _laid_down(self) -> int:
        """Only `Cards` have this, so that a joker choice of another type fails to compile."""
        return self.bits

    def _first(self) -> Card:
        return Card(board.lowest_card(self.bits))

    def _rest(self) -> "Cards":
        return Cards(board.remove(self.bits, board.lowest_card(self.bits)))

    def __getitem__(self, index: int) -> Card:
        size = popcount(self.bits)
        if index < -size or index >= size:
            raise IndexError("there is no card at this index")
        rest = self
        for _ in range(index if index >= 0 else size + index):
            rest = rest._rest()
        return rest._first()

    def __bool__(self) -> bool:
        return self.bits != 0

    def __len__(self) -> int:
        return popcount(self.bits)

    def __contains__(self, part: "Card | Cards") -> bool:
        return board.strays(part.bits, self.bits) == 0

    def __eq__(self, other: "Cards") -> bool:  # type: ignore[override]
        return self.bits == other.bits

    def __add__(self, more: "Card | Cards") -> "Cards":
        return Cards(board.add(self.bits, more.bits))

    def __sub__(self, gone: "Card | Cards") -> "Cards":
        return Cards(board.remove(self.bits, gone.bits))

    def __hash__(self) -> int:
        return self.bits

    def __repr__(self) -> str:
        return f"[{cards_text(self.bits)}]"


NO_CARDS = Cards(0)
