"""Cards and moves that are quick in plain Python. Each is a subclass of the view's own type, and behaves like it.

The view's types work each answer out from bits, which compiles to nothing and is slow to interpret. These look
answers up, or ask a compiled kernel. An argument that no kernel takes goes to the inherited method. Importing this
module compiles the kernel, so it waits until plain Python is about to play.
"""

import dataclasses
import struct
from collections.abc import Callable, Iterator
from numbers import Integral
from typing import Any

from ...game import cards as board
from ...game.moves import MOVE_WORDS, MoveCode, seat_of, without_seat
from ...view.cards import SUITED_RUNS, Card, Cards, Values
from ...view.context import Unchanging
from ...view.moves import NO_MOVE, Move, PastMove
from .kernels import add_twins

MOVE_KEY = struct.Struct(f"{MOVE_WORDS}q")
_MOST_KEPT = 100_000


class Interned(dict[Any, Any]):
    """A dict that makes each value once. A hit runs no Python code."""

    def __init__(self, make: Callable[[Any], Any]) -> None:
        self._make = make

    def __missing__(self, key: Any) -> Any:
        if len(self) >= _MOST_KEPT:
            self.clear()
        if isinstance(key, Integral):  # a numpy integer equals its int, and would be handed on in its place
            key = int(key)
        made = self[key] = self._make(key)
        return made


def writable(cls: Any) -> Any:
    """Lifts the dataclass's guard, which makes setting a field ten times slower."""
    cls.__setattr__, cls.__delattr__ = object.__setattr__, object.__delattr__
    return cls


def _filled(cls: type, **fields: Any) -> Any:
    made: Any = object.__new__(cls)
    for name, value in fields.items():
        object.__setattr__(made, name, value)
    return made


class PlainCard(Unchanging, Card):
    __slots__ = ("bits", "suit", "value")

    def __reduce__(self) -> Any:
        return Card, (self.bits,)


class PlainValues(Unchanging, Values):
    __slots__ = ("_values", "bits")
    _values: tuple[int, ...]

    def weakest(self, tide: int) -> int:
        return self._values[0 if tide else -1] if self.bits else super().weakest(tide)

    def _like(self, bits: int) -> Values:
        return VALUES[bits]

    def __iter__(self) -> Iterator[int]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __contains__(self, value: int) -> bool:
        return value in self._values if type(value) is int else super().__contains__(value)

    def __reduce__(self) -> Any:
        return Values, (self.bits,)


CARD = Interned(lambda bits: _filled(PlainCard, bits=bits, value=Card(bits).value, suit=Card(bits).suit))
VALUES = Interned(lambda bits: _filled(PlainValues, bits=bits, _values=tuple(Values(bits))))
_SORTED = Interned(lambda bits: tuple(CARD[card.bits] for card in Cards(bits)))
# A hand is looked up in four parts of a few values each, as there are too many whole hands to keep.
_PARTS = [board.all_cards_of(board.values_up_to(top) & ~board.values_up_to(top - 4)) for top in (4, 8, 12, 16)]
_OF_VALUE = {value: board.all_cards_of(board.value_bit(value)) for value in range(1, board.MAX_VALUE + 1)}


@writable
class PlainCards(Unchanging, Cards):
    __slots__ = ("_word", "bits")

    def __init__(self, word: int) -> None:
        self._word, self.bits = word, word & board.ALL_CARDS  # type: ignore[misc]

    def _like(self, bits: int) -> Cards:
        return PlainCards(bits | (self._word & SUITED_RUNS))

    def _sorted(self) -> tuple[Card, ...]:
        bits, (first, second, third, fourth) = self.bits, _PARTS
        return _SORTED[bits & first] + _SORTED[bits & second] + _SORTED[bits & third] + _SORTED[bits & fourth]

    def count(self, value: Any) -> int:
        return (self.bits & _OF_VALUE[value]).bit_count() if value in _OF_VALUE else super().count(value)

    def groups(self) -> Any:
        rest: Cards = self
        found = []
        while rest:
            found.append(rest._first_group())
            rest -= found[-1]
        return found

    def __iter__(self) -> Iterator[Card]:
        return iter(self._sorted())

    def __getitem__(self, index: Any) -> Any:
        """A card, or for a slice a list of cards."""
        return list(self._sorted())[index]

    def __len__(self) -> int:
        return self.bits.bit_count()

    def __reduce__(self) -> Any:
        return Cards, (self._word,)


add_twins(PlainCards, PlainCards=PlainCards, VALUES=VALUES)


class _MoveFields(Unchanging, Move):
    __slots__ = ("_cards", "_code", "_jokers", "action", "cards_used", "jokers_used", "length", "low", "shape", "take")

    @property
    def cards(self) -> Cards:
        return PlainCards(self._cards)

    @property
    def jokers(self) -> Cards:
        return PlainCards(self._jokers)

    def __reduce__(self) -> Any:
        return Move, self._packed()


@writable
class _MoveInMaking(_MoveFields):
    __slots__ = ()


class PlainMove(_MoveFields):
    """A move that is shared by all who list it, and so stays guarded against changes."""

    __slots__ = ()

    def __setattr__(self, name: str, value: Any) -> None:
        raise dataclasses.FrozenInstanceError(f"a move cannot be changed, and so cannot be given `{name}`")


class PlainPastMove(PlainMove, PastMove):
    def __reduce__(self) -> Any:
        return PastMove, (*self._packed(), self.seat)


def _fields_of(code: MoveCode) -> tuple[Any, ...]:
    move = Move(code, 0, 0)
    return move.action, move.shape, move.length, move.low, move.cards_used, move.jokers_used, CARD[move.take.bits]


def _make_move(key: bytes) -> Move:
    move: Any = object.__new__(_MoveInMaking)
    move._code, move._cards, move._jokers = MOVE_KEY.unpack(key)
    if move._code < 0:
        return NO_MOVE
    move.action, move.shape, move.length, move.low, move.cards_used, move.jokers_used, move.take = _FIELDS[move._code]
    move.__class__ = PlainMove
    return move


def _make_past_move(key: tuple[int, int]) -> PastMove:
    code, cards = key
    move = MOVE[MOVE_KEY.pack(without_seat(code), cards, 0)]
    return _filled(PlainPastMove, seat=seat_of(code), **{name: getattr(move, name) for name in _MoveFields.__slots__})


_FIELDS = Interned(_fields_of)
MOVE = Interned(_make_move)  # by its three words, as bytes
PAST_MOVE = Interned(_make_past_move)
