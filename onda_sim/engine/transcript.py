"""The observer that writes rounds down: a row for each seat, and on request one for each move."""

from ..game.cards import add
from ..game.play import apply, start_play
from ..game.state import observe
from ..jit.declare import jitable
from ..jit.primitives import at
from ..view.context import Match
from .games import Batch, new_row, played_move

ROW_WIDTH = 14
GAME, ROUND, SEAT, ENTRANT, POINTS, LEADER, HAND, JOKERS, STEP, CODE, CARDS, SPENT, TRICK, SITUATION = range(ROW_WIDTH)
SEAT_ROW = -1  # in the STEP column; such a row's HAND is the whole deal


@jitable
def _start_row(batch: Batch, match: Match, seat: int, step: int) -> list[int]:
    row, observation = new_row(batch), match.context.observation
    row[GAME], row[ROUND] = batch.deal * batch.lineup_count + batch.lineup, observation.round_number
    row[SEAT], row[ENTRANT], row[POINTS] = seat, batch.entrants[seat], batch.points[seat]
    row[LEADER], row[HAND], row[JOKERS] = (
        observation.now.first_leader,
        match.hidden.hands[seat],
        match.hidden.jokers[seat],
    )
    row[STEP], row[TRICK], row[SITUATION] = step, observation.now.trick, 2 * observation.now.bomb + observation.now.tide
    return row


@jitable
def write_seats(address: int, _second: int, _third: int) -> int:
    batch = at(Batch, address)
    match = at(Match, batch.match)
    for seat in range(match.context.observation.rules.players):
        row = _start_row(batch, match, seat, SEAT_ROW)
        row[HAND] = add(row[HAND], row[JOKERS])
    return 0


@jitable
def write_moves(address: int, _second: int, _third: int) -> int:
    write_seats(address, 0, 0)
    batch = at(Batch, address)
    match = at(Match, batch.match)
    observation = match.context.observation
    start_play(observation.now)
    for step in range(batch.end.now.move_count):
        row, move = _start_row(batch, match, observation.now.seat, step), played_move(batch, step)
        row[CODE], row[CARDS], row[SPENT] = move
        observe(observation, match.hidden)
        apply(observation, match.hidden, move)
    return 0
