"""The view that plain Python is handed. It is quick, and it may be kept: it holds a copy of what the player knows.

Whatever is not redefined here is the `View`'s own member, reading that copy.
"""

import collections
import ctypes
import operator
import struct
import threading
from typing import Any

import numpy as np

from ...errors import shorten
from ...game.cards import Bitboard
from ...game.formations import Tide
from ...game.movegen import MOST_LISTED, MOVE_BYTES
from ...game.moves import Kind
from ...game.options import MAX_PLAYERS
from ...game.state import Observation
from ...jit.declare import Record, record
from ...jit.primitives import Address, at, text_word
from ...view.asking import PlayerFailed
from ...view.cards import SUITED_RUNS, Cards
from ...view.context import ASK_JOKERS, HELD, OBSERVATION_OFFSET, DecisionContext, Failure, Match, OwningAddress
from ...view.facts import FACTS
from ...view.inference import LikelyWorld
from ...view.moves import NO_MOVE, Formation, Move
from ...view.public import Seat
from ...view.view import Player, View
from ...view.world import Outcome, World
from . import kernels
from .kernels import KINDS_SHIFT, add_twins, involve, kernel
from .values import MOVE, MOVE_KEY, PAST_MOVE, VALUES, Interned, PlainCards, Unchanging, writable

_ANSWER_BYTE = DecisionContext.failure.offset + vars(Failure)["answer"].offset

_Listed = ctypes.c_char * (MOST_LISTED * MOVE_BYTES)
_KEYS = Interned(lambda count: struct.Struct(f"{MOVE_BYTES}s" * count).unpack_from)
_one_key = _KEYS[1]
_TIDES = tuple(sorted(Tide))
_TABLES = Interned(Formation)
_FACT_WORDS = struct.Struct(f"{len(FACTS)}q")
_FACT_VALUES = [Interned(fact.value_of) for fact in FACTS.values()]
PlainFacts = collections.namedtuple("PlainFacts", FACTS)  # type: ignore[misc]


@record
class _Known(Record):
    """The start of a `Match`: all of it that the player may know."""

    context: DecisionContext
    observation: Observation

    def __reduce__(self) -> Any:
        raise TypeError("a view cannot be pickled, as it holds addresses")


class _Spare(threading.local):
    def __init__(self) -> None:
        self.room = np.empty(MOST_LISTED * MOVE_BYTES, np.uint8)


_SPARE = _Spare()


@writable
class PlainSeat(Unchanging, Seat):
    __slots__ = ("_observation",)

    def __init__(self, observation: Observation, seat: int) -> None:
        self._observation, self.seat = observation, seat  # type: ignore[misc]


def _involve(member: int, context: Address, *words: int) -> Any:
    """The kernel's results; None if it raised for a cause that the inherited member will put into words."""
    block = (ctypes.c_int64 * (MAX_PLAYERS + 3))(context, *words)
    if kernel(involve)(ctypes.addressof(block), member, 0) == 0:
        return block
    while context:
        if at(Match, context).context.failure.bot:
            raise PlayerFailed
        context = at(Match, context).context.deeper
    return None


class PlainPlayer(Player):
    def choose_move(self, view: View, kinds: int = Kind.ANY.value) -> Move:
        if not kinds & view._kinds & Kind.ANY.value:
            return NO_MOVE
        found = _involve(kernels.CONSULT, view._context, self._bot, (kinds | HELD) & view._kinds)
        return super().choose_move(view, kinds) if found is None else MOVE[_one_key(found)[0]]

    def choose_jokers(self, view: View) -> Cards:
        view._check_choosing_jokers()
        found = _involve(kernels.CONSULT, view._context, self._bot, ASK_JOKERS)
        return super().choose_jokers(view) if found is None else PlainCards(found[1])


@writable
class PlainWorld(Unchanging, World):
    def __init__(self, view: "PlainView", world: World) -> None:
        self._view, self._world = view, (world._key, world._me, world._others, world._chosen_jokers)
        self._key, self._me, self._others, self._chosen_jokers = self._world  # type: ignore[misc]

    @property
    def _context(self) -> Address:
        return self._view._context

    def play_out(self, choice: Move | Cards) -> Outcome:
        found = _involve(kernels.PLAY_OUT, self._context, *self._world, *choice._as_choice())
        if found is None:
            return super().play_out(choice)
        score, margin, went_out, *points = found
        return Outcome(score, margin, self._view._observed_at, went_out, *points)


class PlainLikelyWorld(PlainWorld, LikelyWorld):
    """An inferred world in plain Python. Its chain of deals is interpreted, and only its rollouts are quick."""

    def __init__(self, view: "PlainView", world: LikelyWorld) -> None:
        super().__init__(view, world)
        self._mismatches = world._mismatches  # type: ignore[misc]

    def play_out(self, choice: Move | Cards) -> Outcome:
        self._match()  # refuses a world that is gone, which the kernel would deal afresh
        return super().play_out(choice)

    def next(self) -> LikelyWorld:
        return PlainLikelyWorld(self._view, super().next())


@writable
class PlainView(Unchanging, View):
    """The view of plain Python, with Python lists. `_live` is the real context while the decision lasts, and then 0."""

    __slots__ = ("_observation", "params")  # quicker than the view's properties
    _memory: Any  # the instance of `class Player` that is being asked
    _note = 0

    def __init__(self, context: Address, bot: Address, kinds: int, parameters: Any = None) -> None:
        self._known = known = _Known.from_buffer_copy(_Known.from_address(context))
        self._observation, self._now = known.observation, known.observation.now  # type: ignore[misc]
        self._suited = known.observation.rules.suited_runs * SUITED_RUNS
        known.context.listed_request = 0  # a list that an asking player made lies at a distance from the real context
        self._copy_at, self._request, self._live = ctypes.addressof(known), kinds << KINDS_SHIFT, context
        self.params, self._bot, self._kinds = parameters, bot, kinds  # type: ignore[misc]

    @property
    def _context(self) -> Address:
        if not self._live:
            raise RuntimeError("this view's decision is over: it still tells what was known, but cannot draw or search")
        return self._live

    @property
    def _observed_at(self) -> Address:
        return OwningAddress(self._copy_at + OBSERVATION_OFFSET, self._known)

    def _cards(self, bits: Bitboard) -> Cards:
        return PlainCards(bits | self._suited)

    @property
    def hand_size(self) -> int:
        return self._observation.hand.bit_count()

    @property
    def table(self) -> Formation:
        return _TABLES[self._now.formation]

    @property
    def leading(self) -> bool:
        return self._now.formation == 0

    @property
    def tide(self) -> Tide:
        return _TIDES[self._now.tide]

    @property
    def other_tide(self) -> Tide:
        return _TIDES[self._now.tide ^ 1]

    @property
    def others(self) -> Any:
        own, players = self._now.seat, self._observation.rules.players
        return [PlainSeat(self._observation, (own + step) % players) for step in range(1, players)]

    @property
    def history(self) -> Any:
        observation, count = self._observation, self._now.move_count
        codes, cards = observation.past_codes[:count], observation.past_cards[:count]
        return list(map(PAST_MOVE.__getitem__, zip(codes, cards, strict=True)))

    def random_cards(self, cards: Cards, count: int) -> Cards:
        return PlainCards(int(super().random_cards(cards, count).bits))

    def joker_choices(self) -> Any:
        return self.joker_choices_among(self.hand)

    def note(self, text: str) -> None:
        if not isinstance(text, str):
            raise TypeError(f"view.note takes text, not {shorten(text)}")
        self._swap_note(text_word(text))

    def _swap_note(self, word: int) -> int:
        before, self._note = self._note, word
        if word != before and self._live:
            super()._swap_note(word)
        return before

    # What the members from `add_twins` build on

    def _request_when_kept(self) -> int:
        """The request of a kept view, with a spare buffer. The decision's own, with the moves left, is in other use."""
        context = self._known.context
        context.move_buffer, context.buffer_used = _SPARE.room.ctypes.data, 0
        return (self._kinds & ~HELD) << KINDS_SHIFT

    def _give_move(self, move: Move) -> None:
        MOVE_KEY.pack_into(self._known, _ANSWER_BYTE, *move._packed())

    def _left_move(self, subject: Address) -> Move:
        known = self._known if subject == self._copy_at else _Known.from_address(subject)
        return MOVE[_one_key(known, _ANSWER_BYTE)[0]]

    def _left_bytes(self) -> Any:
        return _Listed.from_address(self._copy_at + self._known.context.listed_at)

    def _left_moves(self, count: int) -> list[Move]:
        return list(map(MOVE.__getitem__, _KEYS[count](self._left_bytes())))

    def _left_choices(self, count: int) -> list[Cards]:
        return [PlainCards(MOVE_KEY.unpack(key)[1]) for key in _KEYS[count](self._left_bytes())]

    def _left_facts(self) -> Any:
        numbers = _FACT_WORDS.unpack_from(self._left_bytes())
        return PlainFacts._make(map(operator.getitem, _FACT_VALUES, numbers))

    def imagine(self, me: Player, others: Player, chosen_jokers: bool = False) -> World:
        return PlainWorld(self, super().imagine(me, others, chosen_jokers))

    def infer(self, me: Player, others: Player) -> LikelyWorld:
        return PlainLikelyWorld(self, super().infer(me, others))

    def _own_player(self) -> Player:
        return PlainPlayer(self._deciding_bot)


add_twins(PlainView, PlainCards=PlainCards, VALUES=VALUES)
