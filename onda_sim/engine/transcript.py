"""The observer that writes rounds down: a row for each seat, and on request one for each move."""

from ..game.state import PLAYING, GameState
from ..jit.declare import jitable
from ..jit.primitives import at
from ..view.context import Match
from .games import DECISION, KEEP_WATCHING, SKIP_TO_END, Batch, new_row, played_choice
from .observers import Observer

ROW_WIDTH = 14
GAME, ROUND, SEAT, BOT, POINTS, LEADER, HAND, JOKERS, STEP, CODE, CARDS, SPENT, TRICK, SITUATION = range(ROW_WIDTH)
SEAT_ROW = -1  # in the STEP column; such a row's HAND is the whole deal


@jitable
def _start_row(batch: Batch, state: GameState, seat: int, step: int) -> list[int]:
    row, now = new_row(batch), state.observation.now
    row[GAME], row[ROUND] = batch.deal * batch.lineup_count + batch.lineup, state.observation.round_number
    row[SEAT], row[BOT], row[POINTS] = seat, batch.bot_of_seat[seat], batch.played.observation.now.points[seat]
    row[LEADER], row[HAND], row[JOKERS] = now.first_leader, state.hidden.hands[seat], state.hidden.jokers[seat]
    row[STEP], row[TRICK], row[SITUATION] = step, now.trick, 2 * now.bomb + now.tide
    return row


@jitable
def _write(batch: Batch, event: int, with_moves: bool) -> int:
    state = at(Match, batch.match).state
    now = state.observation.now
    if event != DECISION or now.phase != PLAYING:
        return KEEP_WATCHING
    if now.move_count == 0:
        for seat in range(state.observation.rules.players):
            _start_row(batch, state, seat, SEAT_ROW)[HAND] = batch.played.dealt[seat]
    if not with_moves:
        return SKIP_TO_END
    row = _start_row(batch, state, now.seat, now.move_count)
    row[CODE], row[CARDS], row[SPENT] = played_choice(batch, state.observation)
    return KEEP_WATCHING


@jitable
def write_seats(batch_address: int, _record: int, event: int) -> int:
    return _write(at(Batch, batch_address), event, False)


@jitable
def write_moves(batch_address: int, _record: int, event: int) -> int:
    return _write(at(Batch, batch_address), event, True)


def transcriber(with_moves: bool) -> Observer:
    return Observer("transcript", write_moves if with_moves else write_seats, row_width=ROW_WIDTH)
