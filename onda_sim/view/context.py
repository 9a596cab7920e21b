"""The memory that a decision works in. A strategy is handed its `DecisionContext`, which holds no hidden card."""

import contextlib
import ctypes
import mmap
from typing import Annotated, Any

from ..game.movegen import MOST_LISTED, MOVE_BYTES
from ..game.options import MAX_PLAYERS
from ..game.rng import draw
from ..game.state import LAYING_JOKERS, MAX_MOVES, GameState, Observation, Snapshot
from ..jit.declare import Record, jitable, record
from ..jit.primitives import Address, address_of, at

BUFFER_MOVES = 3 * MOST_LISTED
_BUFFER_BYTES = BUFFER_MOVES * MOVE_BYTES
MAX_ASKING_DEPTH = 8
MATCH_DEPTH = 4  # the real game, and searches within searches
NOTE_CHARACTERS = 120  # of a `view.note`, as far as they are kept
ASK_JOKERS = 0  # in place of the kinds of move
HELD = 2  # among the kinds of move, in the one bit that no `Kind` has: a condition hides some moves


@record
class BotHandle(Record):
    """A player, as compiled code knows it."""

    entry: int  # called with (context, handle, kinds)
    parameters: int
    kinds: int  # the kinds of move that it may ever make
    studied: int  # in the handle that holds a study's parameters: the bot whose decision it is


@record
class Failure(Record):
    bot: int
    kinds: int
    draws: int
    answer: Annotated[list[int], 3]


@record
class DecisionContext(Record):
    answer_cards: int  # an entry point returns a move's code, and leaves its other two words here
    answer_jokers: int
    draws: int
    buffer_used: int
    stream: int
    move_buffer: int  # room for the move lists of one decision
    listed_request: int  # which list was made last, so that asking for it again lists nothing
    listed_at: int  # in bytes from this record
    listed_count: int
    asking_depth: int
    deeper: int  # the match that imagined deals are played in; 0 in the last match
    notebook: int  # the address of the match's `notes`; 0 in an imagined game
    holder: int  # while a player is `HELD`: the bot that holds it, and the list of the moves that are left
    left_at: int
    left_count: int
    failure: Failure


# What a match is doing. A player with memory plays on a copy of itself unless the game is really being played.
PLAYED, REPLAYED, FORKED, IMAGINED = range(4)


@record
class LineOfPlay(Record):
    """Which line of play a match is on. Only players with memory read it: see `players.plain.memory`."""

    kind: int
    game: int  # rises with each real game
    branch: int  # rises with each fork's branch and each rollout
    start: int  # the `decision_number` at which the branch left the real game
    token: int  # tells this match from an earlier one at the same address


@record
class Match(Record):
    """A game with bots seated at it, real or imagined."""

    context: DecisionContext
    state: GameState
    bots: Annotated[list[int], MAX_PLAYERS]
    world_start: Snapshot  # of an imagined game: where each of its rollouts begins
    world_key: int
    line: LineOfPlay
    notes: Annotated[list[int], MAX_PLAYERS + MAX_MOVES]  # each decision's `view.note`, as a `text_word`


OBSERVATION_OFFSET = Match.state.offset + GameState.observation.offset


@jitable
def observation_of(context: DecisionContext) -> Observation:
    """A context's observation. It lies at a fixed distance, which spares the view the loading of a pointer."""
    return at(Match, address_of(context)).state.observation


@jitable
def decision_number(observation: Observation) -> int:
    """A decision's number within the round: -1 for the jokers, and then the number of moves made."""
    return observation.now.move_count - (observation.now.phase == LAYING_JOKERS)


@jitable
def note_place(observation: Observation) -> int:
    """A decision's index in the notes: each seat's jokers come first, and then the moves."""
    now = observation.now
    return now.seat if now.phase == LAYING_JOKERS else MAX_PLAYERS + now.move_count


@jitable
def begin_branch(match: Match, kind: int) -> None:
    line = match.line
    line.kind, line.branch, line.start = kind, line.branch + 1, decision_number(match.state.observation)


@jitable
def decision_word(context: DecisionContext, number: int) -> int:
    """A random word that belongs to this decision alone. Number 0 is the engine's, and strategies draw from 1 on."""
    observation = observation_of(context)
    stretch = (decision_number(observation) + 1) * 8 + observation.now.seat  # so that its draws shift no other's
    return draw(context.stream, (stretch << 40) + number)


@jitable
def next_word(context: DecisionContext) -> int:
    context.draws += 1
    return decision_word(context, context.draws)


@jitable
def free_buffer(context: DecisionContext) -> Address:
    """An address with room for `MOST_LISTED` moves. Raise `buffer_used` to keep what is written there."""
    if context.buffer_used > BUFFER_MOVES - MOST_LISTED:
        raise MemoryError("too many move lists in one decision: list the moves once, outside the loop")
    return context.move_buffer + context.buffer_used * MOVE_BYTES


def untouched_memory(size: int) -> tuple[mmap.mmap, Address]:
    """Memory whose pages the system commits only when they are used, and its address. numpy would ask for huge ones."""
    memory = mmap.mmap(-1, size, access=mmap.ACCESS_COPY)
    with contextlib.suppress(AttributeError, OSError):  # only Linux has this
        memory.madvise(mmap.MADV_NOHUGEPAGE)
    return memory, address_of(ctypes.c_char.from_buffer(memory))


class Matches:
    """A stack of matches with their move buffers. Those of lanes borrow a `lender`'s buffers: see `Lane.contexts`."""

    def __init__(self, depth: int = MATCH_DEPTH, lender: "Matches | None" = None) -> None:
        self.all = (Match * depth)()
        self.top: Match = self.all[0]
        self._buffers: Any = lender._buffers if lender else untouched_memory(depth * _BUFFER_BYTES)
        self.top.context.notebook = address_of(self.top.notes)
        for level, match in enumerate(self.all):
            match.context.move_buffer = self._buffers[1] + level * _BUFFER_BYTES
            match.context.deeper = address_of(self.all[level + 1]) if level + 1 < depth else 0

    @property
    def failed(self) -> bool:
        return any(match.context.failure.bot for match in self.all)


class Unchanging:
    """A value in which nothing ever changes, so that a copy of a player's memory may share it."""

    __slots__ = ()

    def __deepcopy__(self, memo: Any) -> Any:
        return self


class OwningAddress(Unchanging, int):
    """An address that keeps its memory alive, as does every address worked out from it by adding.

    A view is only addresses. With this one, Python code may keep a view, or any part of it, as long as it likes.
    """

    owner: Any

    def __new__(cls, address: Address, owner: Any) -> "OwningAddress":
        made = super().__new__(cls, address)
        made.owner = owner
        return made

    def __add__(self, distance: int) -> "OwningAddress":
        return OwningAddress(int(self) + int(distance), self.owner)
