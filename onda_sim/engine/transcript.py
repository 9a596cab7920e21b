"""The observer that writes rounds down: a row for each seat, and on request one for each move."""

from ..game.cards import add
from ..game.play import apply, start_play
from ..game.state import observe
from ..jit.declare import jitable
from ..jit.primitives import at
from ..view.context import Frame
from .games import Batch, new_row, played_move

ROW_WIDTH = 14
GAME, ROUND, SEAT, ENTRANT, POINTS, LEADER, HAND, JOKERS, STEP, CODE, CARDS, SPENT, TRICK, SITUATION = range(ROW_WIDTH)
SEAT_ROW = -1  # in the STEP column; such a row's HAND is the whole deal


@jitable
def _start_row(batch: Batch, frame: Frame, seat: int, step: int) -> list[int]:
    row, table = new_row(batch), frame.desk.table
    row[GAME], row[ROUND] = batch.deal * batch.lineup_count + batch.lineup, table.round_number
    row[SEAT], row[ENTRANT], row[POINTS] = seat, batch.entrants[seat], batch.points[seat]
    row[LEADER], row[HAND], row[JOKERS] = table.now.first_leader, frame.hidden.hands[seat], frame.hidden.jokers[seat]
    row[STEP], row[TRICK], row[SITUATION] = step, table.now.trick, 2 * table.now.bomb + table.now.tide
    return row


@jitable
def write_seats(address: int, _second: int, _third: int) -> int:
    batch = at(Batch, address)
    frame = at(Frame, batch.frame)
    for seat in range(frame.desk.table.rules.players):
        row = _start_row(batch, frame, seat, SEAT_ROW)
        row[HAND] = add(row[HAND], row[JOKERS])
    return 0


@jitable
def write_moves(address: int, _second: int, _third: int) -> int:
    write_seats(address, 0, 0)
    batch = at(Batch, address)
    frame = at(Frame, batch.frame)
    table = frame.desk.table
    start_play(table.now)
    for step in range(batch.end.now.move_count):
        row, move = _start_row(batch, frame, table.now.seat, step), played_move(batch, step)
        row[CODE], row[CARDS], row[SPENT] = move
        observe(table, frame.hidden)
        apply(table, frame.hidden, move)
    return 0
