"""The observer of a what-if: it counts the free player's moves that the condition would have hidden."""

from ..game.movegen import put
from ..game.moves import Kind, Packed
from ..game.state import PLAYING
from ..jit.declare import jitable
from ..jit.primitives import Address, at
from ..view.asking import begin_decision
from ..view.context import Match, free_buffer
from ..view.sieve import IS_HIDDEN, sift
from .games import DECISION, KEEP_WATCHING, SKIP_TO_END, STANDING_CELLS, Batch, Observer, played_choice
from .tally import CellPlan, count

HELD_BOT, FREE_BOT = range(2)

_plan = CellPlan(STANDING_CELLS)
HIDDEN_MOVES = _plan.reserve()  # out of all its moves


@jitable
def is_hidden(match: Match, holder: Address, choice: Packed) -> int:
    """1 if a held player could not make this choice."""
    if match.state.observation.now.phase != PLAYING:
        return 0
    begin_decision(match)
    put(free_buffer(match.context), 0, choice)
    match.context.holder = holder
    return sift(match.context, IS_HIDDEN, Kind.ANY, 0, 0)


@jitable
def count_hidden(batch_address: Address, _record: Address, event: int) -> int:
    batch = at(Batch, batch_address)
    match = at(Match, batch.match)
    now = match.state.observation.now
    if event != DECISION or 2 * batch.lineup < batch.lineup_count:  # the held player has the first half of the lineups
        return SKIP_TO_END
    if now.phase == PLAYING and batch.bot_of_seat[now.seat] == FREE_BOT:
        played = played_choice(batch, match.state.observation)
        count(batch.tally, HIDDEN_MOVES, is_hidden(match, batch.bots[HELD_BOT], played), 1)
    return KEEP_WATCHING


HIDING = Observer("hidden moves", count_hidden, _plan.size)
