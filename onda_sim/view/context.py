"""The memory that a decision works in. A strategy is handed the `DecisionContext`, which holds no hidden card."""

from typing import Annotated

from ..game.movegen import MOST_LISTED, MOVE_BYTES
from ..game.rng import decision_index, draw
from ..game.state import MAX_PLAYERS, ByMove, Hidden, Observation, Snapshot
from ..jit.declare import Record, jitable, record

BUFFER_MOVES = 4 * MOST_LISTED
MAX_ASKING_DEPTH = 8
ASK_JOKERS = 0  # in place of the kinds of move


@record
class BotHandle(Record):
    """A player, as compiled code knows it."""

    entry: int  # called with (desk, agent, kinds)
    parameters: int
    kinds: int  # the kinds of move that it may ever make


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
    listed_request: int
    listed_at: int
    listed_count: int
    asking_depth: int
    deeper: int  # the frame that imagined deals are played in; 0 in the last frame
    failure: Failure
    observation: Observation


@record
class Match(Record):
    """One game in progress, real or imagined."""

    context: DecisionContext
    hidden: Hidden
    bots: Annotated[list[int], MAX_PLAYERS]
    past_spent: ByMove
    start: Snapshot
    world_key: int


@jitable
def next_word(context: DecisionContext) -> int:
    now = context.observation.now
    context.draws += 1
    return draw(context.stream, decision_index(now.move_count, now.seat, context.draws))


@jitable
def free_buffer(context: DecisionContext) -> int:
    """An address with room for `MOST_LISTED` moves. Raise `buffer_used` to keep what is written there."""
    if context.buffer_used > BUFFER_MOVES - MOST_LISTED:
        raise MemoryError("too many move lists in one decision: list the moves once, outside the loop")
    return context.move_buffer + context.buffer_used * MOVE_BYTES
