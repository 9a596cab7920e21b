"""Moves, and lists of them, as a strategy handles them."""

from typing import Any

from ..formats.notation import formation_text, move_json, move_text
from ..game import moves as codes
from ..game.movegen import MOVE_BYTES, get
from ..game.moves import Action, Packed
from ..game.patterns import COUNT_BITS, Shape, first_count, packed_counts
from ..game.state import Observation
from ..jit.declare import Chain, jitable, value_class
from ..jit.primitives import as_enum, at, highest_bit
from .cards import Card, Cards, checked_index, equal_by


@value_class
class Counts(Chain[int]):
    """How many cards a pattern takes of its low, of the next value, and so on."""

    _packed: int

    def _first(self) -> int:
        return first_count(self._packed)

    def _rest(self) -> "Counts":
        return Counts(self._packed >> COUNT_BITS)

    def __bool__(self) -> bool:
        return self._packed != 0

    def __len__(self) -> int:
        return (highest_bit(self._packed) + COUNT_BITS) // COUNT_BITS

    def __getitem__(self, index: int) -> int:
        return first_count(self._packed >> (COUNT_BITS * checked_index(index, len(self))))


class Patterned:
    """What has a pattern in its `_code`: a formation, a move or a bomb card."""

    @property
    def shape(self: Any) -> Shape:
        return as_enum(Shape, codes.shape_of(self._code))

    @property
    def length(self: Any) -> int:
        return codes.length_of(self._code)

    @property
    def counts(self: Any) -> Counts:
        return Counts(packed_counts(max(self._code, 0)))


@value_class
class Formation(Patterned):
    """What lies on the table. False when the table is empty; `length` and `low` are then 0."""

    _code: int

    @property
    def low(self) -> int:
        return codes.low_of(self._code)

    def __bool__(self) -> bool:
        return self._code != 0

    def __repr__(self) -> str:
        return formation_text(self._code) if self else "empty table"


@value_class
class Move(Formation):
    """A move. Only `NO_MOVE` is false."""

    _cards: int
    _jokers: int

    @property
    def action(self) -> Action:
        return as_enum(Action, codes.action_of(self._code))

    @property
    def cards_used(self) -> int:
        return codes.length_of(self._code) - codes.jokers_in(self._code)

    @property
    def jokers_used(self) -> int:
        return codes.jokers_in(self._code)

    @property
    def cards(self) -> Cards:
        return Cards(self._cards)

    @property
    def jokers(self) -> Cards:
        return Cards(self._jokers)

    @property
    def take(self) -> Card:
        return Card(max(codes.take_of(self._code), 0))

    def to_json(self) -> dict[str, Any]:
        """The move as `onda moves --json` prints it."""
        return move_json(self._packed())

    def _packed(self) -> Packed:
        return self._code, self._cards, self._jokers

    _as_choice = _packed

    def __bool__(self) -> bool:
        return self._code >= 0

    @equal_by("_packed")
    def __eq__(self, other: "Move") -> bool:
        return (self._code == other._code) & (self._cards == other._cards) & (self._jokers == other._jokers)

    def __hash__(self) -> int:
        return hash(self._packed())

    def __repr__(self) -> str:
        return move_text(self._packed())


PASS = Move(0, 0, 0)
NO_MOVE = Move(codes.NO_MOVE, 0, 0)


@jitable
def unpack(move: Packed) -> Move:
    return Move(move[0], move[1], move[2])


@value_class
class PastMove(Move):
    """A move of this round as everyone saw it: `jokers` is empty, and `jokers_used` counts them."""

    seat: int


@value_class
class _Listed:
    _start: int
    _count: int

    def __bool__(self) -> bool:
        return self._count > 0

    def __len__(self) -> int:
        return self._count


@value_class
class Moves(_Listed, Chain[Move]):
    def _first(self) -> Move:
        return unpack(get(self._start, 0))

    def _rest(self) -> "Moves":
        return Moves(self._start + MOVE_BYTES, self._count - 1)

    def __getitem__(self, index: int) -> Move:
        return unpack(get(self._start, checked_index(index, self._count)))


@value_class
class JokerChoices(_Listed, Chain[Cards]):
    def _first(self) -> Cards:
        return Cards(get(self._start, 0)[1])

    def _rest(self) -> "JokerChoices":
        return JokerChoices(self._start + MOVE_BYTES, self._count - 1)

    def __getitem__(self, index: int) -> Cards:
        return Cards(get(self._start, checked_index(index, self._count))[1])


@value_class
class History(_Listed, Chain[PastMove]):
    _observation: int

    def _first(self) -> PastMove:
        observation = at(Observation, self._observation)
        code = observation.past_codes[self._start]
        return PastMove(codes.without_seat(code), observation.past_cards[self._start], 0, codes.seat_of(code))

    def _rest(self) -> "History":
        return History(self._start + 1, self._count - 1, self._observation)

    def __getitem__(self, index: int) -> PastMove:
        return History(self._start + checked_index(index, self._count), 1, self._observation)._first()
