"""The observer that writes rounds down: a row for each seat, and on request one for each move."""

from dataclasses import dataclass
from typing import Any

from ..game.movegen import list_moves
from ..game.moves import Kind
from ..game.options import MAX_PLAYERS
from ..game.state import PLAYING, GameState, Observation, has_passed
from ..jit.declare import Record, jitable, record
from ..jit.primitives import at
from ..view.context import Match
from .games import DECISION, KEEP_WATCHING, SKIP_TO_END, Batch, new_row, played_choice
from .observers import Observer

GAME, ROUND, SEAT, BOT, POINTS, LEADER, HAND, JOKERS, STEP, CODE, CARDS, SPENT, TRICK, SITUATION = range(14)
TABLE, LEGAL_MOVES, FIRST_OTHER = range(14, 17)  # then a column for each other player, from the next seat on
ROW_WIDTH = FIRST_OTHER + MAX_PLAYERS - 1
SEAT_ROW = -1  # in the STEP column; such a row's HAND is the whole deal
SEATS_ONLY, MOVES, MOVES_WITH_SITUATIONS = range(3)


@record
class Detail(Record):
    level: int


@jitable
def _start_row(batch: Batch, state: GameState, seat: int, step: int) -> list[int]:
    row, now = new_row(batch), state.observation.now
    row[GAME], row[ROUND] = batch.deal * batch.lineup_count + batch.lineup, state.observation.round_number
    row[SEAT], row[BOT], row[POINTS] = seat, batch.bot_of_seat[seat], batch.played.observation.now.points[seat]
    row[LEADER], row[HAND], row[JOKERS] = now.first_leader, state.hidden.hands[seat], state.hidden.jokers[seat]
    row[STEP], row[TRICK], row[SITUATION] = step, now.trick, 2 * now.bomb + now.tide
    return row


@jitable
def _write_situation(row: list[int], observation: Observation, move_buffer: int) -> None:
    now, players = observation.now, observation.rules.players
    row[TABLE], row[LEGAL_MOVES] = now.formation, list_moves(observation, Kind.ANY, move_buffer)
    for place in range(players - 1):
        seat = (now.seat + 1 + place) % players
        row[FIRST_OTHER + place] = 8 * now.hand_sizes[seat] + 2 * now.joker_counts[seat] + has_passed(now, seat)


def other_player(column: Any) -> tuple[Any, Any, Any]:
    """From one of the others' columns: the hand cards, the jokers, and whether the player has passed."""
    return column // 8, column // 2 % 4, column % 2 == 1


@jitable
def write_rows(batch_address: int, record_address: int, event: int) -> int:
    batch, detail = at(Batch, batch_address), at(Detail, record_address).level
    match = at(Match, batch.match)
    state, now = match.state, match.state.observation.now
    if event != DECISION or now.phase != PLAYING:
        return KEEP_WATCHING
    if now.move_count == 0:
        for seat in range(state.observation.rules.players):
            _start_row(batch, state, seat, SEAT_ROW)[HAND] = batch.played.dealt[seat]
    if detail == SEATS_ONLY:
        return SKIP_TO_END
    row = _start_row(batch, state, now.seat, now.move_count)
    row[CODE], row[CARDS], row[SPENT] = played_choice(batch, state.observation)
    if detail == MOVES_WITH_SITUATIONS:
        _write_situation(row, state.observation, match.context.move_buffer)
    return KEEP_WATCHING


@dataclass(frozen=True)
class Transcriber(Observer):
    name: str = "transcript"
    entry: Any = write_rows
    row_width: int = ROW_WIDTH
    detail: int = MOVES

    def new_record(self, probe: int) -> Detail:
        return Detail(self.detail)


def transcriber(with_moves: bool, with_situations: bool = False) -> Transcriber:
    return Transcriber(detail=MOVES_WITH_SITUATIONS if with_situations else MOVES if with_moves else SEATS_ONLY)
