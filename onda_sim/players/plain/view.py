"""The view that plain Python is handed. It is quick, and it may be kept: it holds a copy of what the player knows.

Whatever is not redefined here is the `View`'s own member, reading that copy.
"""

import collections
import ctypes
import functools
import operator
import struct
import threading
from typing import Any

import numpy as np

from ...errors import shorten
from ...game import cards as board
from ...game.formations import Tide
from ...game.movegen import MOST_LISTED, MOVE_BYTES
from ...game.moves import Kind
from ...game.options import MAX_PLAYERS, RuleSet
from ...game.state import Observation, Round
from ...jit.primitives import WORD, at, text_word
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
from .kernels import KINDS_SHIFT, involve, kernel
from .twins import add_twins
from .values import MOVE, MOVE_KEY, PAST_MOVE, VALUES, Interned, PlainCards, Unchanging, writable

# A decision's context and observation as an array of words, and where each field lies in it.
Known = ctypes.c_int64 * ((OBSERVATION_OFFSET + ctypes.sizeof(Observation)) // WORD)
_HAND, _JOKERS, _PAST_CODES, _PAST_CARDS = (
    (OBSERVATION_OFFSET + getattr(Observation, name).offset) // WORD
    for name in ("hand", "jokers", "past_codes", "past_cards")
)
_SEAT, _FORMATION, _TIDE, _MOVE_COUNT, _SEEN, _HAND_SIZES, _JOKER_COUNTS = (
    (OBSERVATION_OFFSET + Observation.now.offset + getattr(Round, name).offset) // WORD
    for name in ("seat", "formation", "tide", "move_count", "seen", "hand_sizes", "joker_counts")
)
_PLAYERS, _SUITED = (
    (OBSERVATION_OFFSET + Observation.rules.offset + getattr(RuleSet, name).offset) // WORD
    for name in ("players", "suited_runs")
)
_LISTED_AT, _LISTED_REQUEST = (
    getattr(DecisionContext, name).offset // WORD for name in ("listed_at", "listed_request")
)
_ANSWER_BYTE = DecisionContext.failure.offset + vars(Failure)["answer"].offset

_Listed = ctypes.c_char * (MOST_LISTED * MOVE_BYTES)
_KEYS = Interned(lambda count: struct.Struct(f"{MOVE_BYTES}s" * count).unpack_from)
_one_key = _KEYS[1]
_TIDES = tuple(sorted(Tide))
_TABLES = Interned(Formation)
_FACT_WORDS = struct.Struct(f"{len(FACTS)}q")
_FACT_VALUES = [Interned(fact.value_of) for fact in FACTS.values()]
PlainFacts = collections.namedtuple("PlainFacts", FACTS)  # type: ignore[misc]


class _Spare(threading.local):
    def __init__(self) -> None:
        self.room = np.empty(MOST_LISTED * MOVE_BYTES, np.uint8)


_SPARE = _Spare()


@writable
class PlainSeat(Unchanging, Seat):
    def __init__(self, view: "PlainView", seat: int) -> None:
        self._view, self.seat = view, seat  # type: ignore[misc]

    @property
    def _observation(self) -> Observation:
        return self._view._observation

    @property
    def hand_size(self) -> int:
        return self._view._known[_HAND_SIZES + self.seat]

    @property
    def jokers_left(self) -> int:
        return self._view._known[_JOKER_COUNTS + self.seat]


def _involve(member: int, context: int, *words: int) -> Any:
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
    def _context(self) -> int:
        return self._view._context

    def play_out(self, choice: Move | Cards) -> Outcome:
        found = _involve(kernels.PLAY_OUT, self._context, *self._world, *choice._as_choice())
        if found is None:
            return super().play_out(choice)
        score, margin, went_out, *points = found
        return Outcome(score, margin, self._view._observed_at, went_out, *points)


class PlainLikelyWorld(PlainWorld, LikelyWorld):
    """Its chain of deals is interpreted, and only its rollouts are quick."""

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
    """Its lists are Python lists. `_live` is the real context while the decision lasts, and then 0."""

    _parameters: Any
    _memory: Any  # the instance of `class Player` that is being asked
    _note = 0

    def __init__(self, context: int, bot: int, kinds: int) -> None:
        self._known = known = Known.from_buffer_copy(Known.from_address(context))
        known[_LISTED_REQUEST] = 0  # a list that an asking player made lies at a distance from the real context
        self._copy_at, self._request, self._live = ctypes.addressof(known), kinds << KINDS_SHIFT, context
        self._bot, self._kinds = bot, kinds  # type: ignore[misc]

    @property
    def _context(self) -> int:
        if not self._live:
            raise RuntimeError("this view's decision is over: it still tells what was known, but cannot draw or search")
        return self._live

    @property
    def _observed_at(self) -> int:
        return OwningAddress(self._copy_at + OBSERVATION_OFFSET, self._known)

    @functools.cached_property
    def _observation(self) -> Observation:
        return Observation.from_buffer(self._known, OBSERVATION_OFFSET)

    def _cards(self, bits: int) -> Cards:
        return PlainCards(bits | (self._known[_SUITED] * SUITED_RUNS))

    @property
    def hand(self) -> Cards:
        return self._cards(self._known[_HAND])

    @property
    def hand_size(self) -> int:
        return self._known[_HAND].bit_count()

    @property
    def jokers(self) -> Cards:
        return PlainCards(self._known[_JOKERS])

    @property
    def jokers_left(self) -> int:
        return self._known[_JOKERS].bit_count()

    def hand_after(self, move: Move) -> Cards:
        return self._cards(board.remove(board.add(self._known[_HAND], move.take.bits), move._cards))

    def jokers_after(self, move: Move) -> Cards:
        return PlainCards(board.remove(board.remove(self._known[_JOKERS], move.take.bits), move._jokers))

    @property
    def table(self) -> Formation:
        return _TABLES[self._known[_FORMATION]]

    @property
    def leading(self) -> bool:
        return self._known[_FORMATION] == 0

    @property
    def tide(self) -> Tide:
        return _TIDES[self._known[_TIDE]]

    @property
    def other_tide(self) -> Tide:
        return _TIDES[self._known[_TIDE] ^ 1]

    @property
    def seat(self) -> int:
        return self._known[_SEAT]

    @property
    def others(self) -> Any:
        own, players = self._known[_SEAT], self._known[_PLAYERS]
        return [PlainSeat(self, (own + step) % players) for step in range(1, players)]

    @property
    def seen(self) -> Cards:
        return self._cards(self._known[_SEEN])

    @property
    def history(self) -> Any:
        known, count = self._known, self._known[_MOVE_COUNT]
        codes, cards = known[_PAST_CODES : _PAST_CODES + count], known[_PAST_CARDS : _PAST_CARDS + count]
        return list(map(PAST_MOVE.__getitem__, zip(codes, cards, strict=True)))

    @property
    def params(self) -> Any:
        return self._parameters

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

    # What the members in `twins` build on

    def _request_when_kept(self) -> int:
        """The decision's buffer has gone on to other uses, and its list of the moves left with it."""
        context = at(DecisionContext, self._copy_at)
        context.move_buffer, context.buffer_used = _SPARE.room.ctypes.data, 0
        return (self._kinds & ~HELD) << KINDS_SHIFT

    def _give_move(self, move: Move) -> None:
        MOVE_KEY.pack_into(self._known, _ANSWER_BYTE, *move._packed())

    def _left_move(self, subject: int) -> Move:
        known = self._known if subject == self._copy_at else Known.from_address(subject)
        return MOVE[_one_key(known, _ANSWER_BYTE)[0]]

    def _left_bytes(self) -> Any:
        return _Listed.from_address(self._copy_at + self._known[_LISTED_AT])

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
