"""The observer of a what-if: it counts the free player's moves that the condition would have hidden."""

from ..game.movegen import put
from ..game.moves import Kind
from ..game.state import PLAYING
from ..jit.declare import jitable
from ..jit.primitives import at
from ..view.asking import begin_decision
from ..view.context import Match, free_buffer
from ..view.sieve import IS_HIDDEN, sift
from .games import DECISION, KEEP_WATCHING, SKIP_TO_END, STANDING_CELLS, Batch, played_choice
from .observers import Observer
from .tally import CellPlan, count

HELD_BOT, FREE_BOT = range(2)

_plan = CellPlan(STANDING_CELLS)
HIDDEN_MOVES = _plan.reserve()  # out of all its moves


@jitable
def count_hidden(batch_address: int, _record: int, event: int) -> int:
    batch = at(Batch, batch_address)
    match = at(Match, batch.match)
    now, context = match.state.observation.now, match.context
    if event != DECISION or 2 * batch.lineup < batch.lineup_count:  # the held player has the first half of the lineups
        return SKIP_TO_END
    if now.phase == PLAYING and batch.bot_of_seat[now.seat] == FREE_BOT:
        begin_decision(match)
        put(free_buffer(context), 0, played_choice(batch, match.state.observation))
        context.holder = batch.bots[HELD_BOT]
        count(batch.tally, HIDDEN_MOVES, sift(context, IS_HIDDEN, Kind.ANY, 0, 0), 1)
    return KEEP_WATCHING


HIDING = Observer("hidden moves", count_hidden, _plan.size)
