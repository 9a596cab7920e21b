"""The view that plain Python is handed. It is quick, and it may be kept: it holds a copy of what the player knows.

Whatever is not redefined here is the `View`'s own member, reading that copy.
"""

import ctypes
import functools
import struct
from typing import Any

import numpy as np

from ...game import cards as board
from ...game.formations import Tide
from ...game.movegen import MOST_LISTED, MOVE_BYTES
from ...game.moves import Kind
from ...game.options import MAX_JOKERS, MAX_PLAYERS, RuleSet
from ...game.state import Observation, Round
from ...jit.primitives import WORD, at
from ...view.asking import PlayerFailed
from ...view.cards import SUITED_RUNS, Card, Cards, Values
from ...view.context import ASK_JOKERS, OBSERVATION_OFFSET, DecisionContext, Failure, Match, OwningAddress
from ...view.inference import LikelyWorld
from ...view.moves import NO_MOVE, Formation, Move
from ...view.public import Seat
from ...view.view import Player, View
from ...view.world import Outcome, World
from . import kernels
from .kernels import KINDS_SHIFT, UNFIT, involve, kernel
from .values import (
    FIRST,
    MOVE,
    MOVE_KEY,
    PAST_MOVE,
    SECOND,
    THIRD,
    VALUES,
    Interned,
    PlainCards,
    Unchanging,
    ask,
    writable,
)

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
_LISTED_AT = vars(DecisionContext)["listed_at"].offset // WORD
_ANSWER_BYTE = DecisionContext.failure.offset + vars(Failure)["answer"].offset

_Listed = ctypes.c_char * (MOST_LISTED * MOVE_BYTES)
_KEYS = Interned(lambda count: struct.Struct(f"{MOVE_BYTES}s" * count).unpack_from)
_one_key = _KEYS[1]
_TIDES = tuple(sorted(Tide))
_TABLES = Interned(Formation)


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
        if not kinds & view._kinds:
            return NO_MOVE
        found = _involve(kernels.CONSULT, view._context, self._bot, kinds & view._kinds)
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
        self._surprises = world._surprises  # type: ignore[misc]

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

    def __init__(self, context: int, bot: int, kinds: int) -> None:
        self._known = known = Known.from_buffer_copy(Known.from_address(context))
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
    def unseen(self) -> Cards:
        return self._cards(ask(self._copy_at, kernels.UNSEEN, 0))

    @property
    def history(self) -> Any:
        known, count = self._known, self._known[_MOVE_COUNT]
        codes, cards = known[_PAST_CODES : _PAST_CODES + count], known[_PAST_CARDS : _PAST_CARDS + count]
        return list(map(PAST_MOVE.__getitem__, zip(codes, cards, strict=True)))

    @property
    def params(self) -> Any:
        return self._parameters

    def random(self) -> float:
        return ask(self._copy_at, kernels.RANDOM_FRACTION, self._context) / kernels.FRACTION_UNITS

    def random_cards(self, cards: Cards, count: int) -> Cards:
        return PlainCards(int(super().random_cards(cards, count).bits))

    def random_move(self) -> Move:
        return self._move(kernels.RANDOM_MOVE, self._context) or super().random_move()

    def _listed(self, request: int, word: int = 0) -> tuple[bytes, ...]:
        """The choices, each as the bytes of its three words."""
        if not self._live:  # the decision's buffer has gone on to other uses
            room, context = np.empty(MOST_LISTED * MOVE_BYTES, np.uint8), at(DecisionContext, self._copy_at)
            context.move_buffer, context.buffer_used = room.ctypes.data, 0
        count = ask(self._copy_at, self._request | request, word)
        if count < 0:
            raise MemoryError("too many move lists in one decision")
        return _KEYS[count](_Listed.from_address(self._copy_at + self._known[_LISTED_AT]))

    def legal_moves(self) -> Any:
        return list(map(MOVE.__getitem__, self._listed(kernels.LEGAL_MOVES)))

    def cheapest_moves(self, jokers: int = MAX_JOKERS) -> Any:
        return list(
            map(MOVE.__getitem__, self._listed(kernels.CHEAPEST_MOVES | FIRST[min(max(jokers, 0), MAX_JOKERS)]))
        )

    def ways(self, move: Move) -> Any:
        MOVE_KEY.pack_into(self._known, _ANSWER_BYTE, *move._packed())
        try:
            return list(map(MOVE.__getitem__, self._listed(kernels.WAYS)))
        except MemoryError:
            return list(super().ways(move))

    def joker_choices(self) -> Any:
        return self.joker_choices_among(self.hand)

    def joker_choices_among(self, cards: Cards) -> Any:
        self._check_choosing_jokers()
        return [PlainCards(MOVE_KEY.unpack(key)[1]) for key in self._listed(kernels.JOKER_CHOICES_AMONG, cards.bits)]

    def leadable(self, shape: int, length: int, jokers: int = 0) -> Values:
        request = kernels.LEADABLE | FIRST.get(shape, UNFIT) | SECOND.get(length, UNFIT) | THIRD.get(jokers, UNFIT)
        bits = ask(self._copy_at, self._request | request, 0)
        return VALUES[bits] if bits >= 0 else super().leadable(shape, length, jokers)

    def playable(self, jokers: int = 0) -> Values:
        bits = ask(self._copy_at, self._request | kernels.PLAYABLE | FIRST.get(jokers, UNFIT), 0)
        return VALUES[bits] if bits >= 0 else super().playable(jokers)

    def bombable(self, jokers: int = 0) -> Values:
        bits = ask(self._copy_at, self._request | kernels.BOMBABLE | FIRST.get(jokers, UNFIT), 0)
        return VALUES[bits] if bits >= 0 else super().bombable(jokers)

    def turnable(self, take: Card, jokers: int = 0) -> Values:
        bits = ask(self._copy_at, self._request | kernels.TURNABLE | FIRST.get(jokers, UNFIT), take.bits)
        return VALUES[bits] if bits >= 0 else super().turnable(take, jokers)

    def _move(self, request: int, word: int = 0) -> Move | None:
        if ask(self._copy_at, self._request | request, word) < 0:
            return None
        return MOVE[_one_key(self._known, _ANSWER_BYTE)[0]]

    def lead(self, shape: int, length: int, low: int) -> Move:
        request = kernels.LEAD | FIRST.get(shape, UNFIT) | SECOND.get(length, UNFIT) | THIRD.get(low, UNFIT)
        return self._move(request) or super().lead(shape, length, low)

    def play_at(self, low: int) -> Move:
        return self._move(kernels.PLAY_AT | FIRST.get(low, UNFIT)) or super().play_at(low)

    def bomb_at(self, low: int) -> Move:
        return self._move(kernels.BOMB_AT | FIRST.get(low, UNFIT)) or super().bomb_at(low)

    def turn_at(self, take: Card, low: int) -> Move:
        return self._move(kernels.TURN_AT | FIRST.get(low, UNFIT), take.bits) or super().turn_at(take, low)

    def imagine(self, me: Player, others: Player, chosen_jokers: bool = False) -> World:
        return PlainWorld(self, super().imagine(me, others, chosen_jokers))

    def infer(self, me: Player, others: Player) -> LikelyWorld:
        return PlainLikelyWorld(self, super().infer(me, others))

    def _own_player(self) -> Player:
        return PlainPlayer(self._deciding_bot)
