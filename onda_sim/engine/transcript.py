"""The observer that writes rounds down: a row for each seat, and on request one for each move."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..game.movegen import list_moves
from ..game.moves import Kind
from ..game.options import MAX_PLAYERS
from ..game.state import PLAYING, GameState, has_passed
from ..jit.declare import Record, jitable, record
from ..jit.primitives import at, words
from ..view.context import NOTE_CHARACTERS, Match, note_place
from ..view.facts import FACT_COUNT, fact_at
from ..view.moves import Move
from .games import DECISION, KEEP_WATCHING, SKIP_TO_END, Batch, new_row, played_choice
from .observers import Observer

GAME, ROUND, SEAT, BOT, POINTS, LEADER, HAND, JOKERS, STEP, CODE, CARDS, SPENT, TRICK, SITUATION = range(14)
ROW_WIDTH = 14
SEAT_ROW = -1  # in the STEP column; such a row's HAND is the whole deal
SEATS_ONLY, MOVES, MOVES_WITH_NOTES = range(3)

# After those comes either the note of that move or joker choice, three characters to a word,
NOTE, _CHARACTER_BITS = ROW_WIDTH, 21
# or the situation: a column for each other player from the next seat on, and then one for each fact.
TABLE, LEGAL_MOVES, FIRST_OTHER = range(ROW_WIDTH, ROW_WIDTH + 3)
FIRST_FACT = FIRST_OTHER + MAX_PLAYERS - 1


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
def _move_row(batch: Batch, state: GameState) -> list[int]:
    now = state.observation.now
    row = _start_row(batch, state, now.seat, now.move_count)
    row[CODE], row[CARDS], row[SPENT] = played_choice(batch, state.observation)
    return row


def other_player(column: Any) -> tuple[Any, Any, Any]:
    """From one of the others' columns: the hand cards, the jokers, and whether the player has passed."""
    return column // 8, column // 2 % 4, column % 2 == 1


@jitable
def _character_at(address: int, width: int) -> int:
    """Memory is read in whole words, and a character may lie in two of them."""
    character = 0
    for place in range(address, address + width):
        character |= ((words(place & ~7)[0] >> (8 * (place & 7))) & 255) << (8 * (place - address))
    return character


@jitable
def _take_note(row: list[int], match: Match, place: int) -> None:
    """See `primitives.text_word`."""
    address, width = match.notes[place] >> 3, match.notes[place] & 7
    match.notes[place] = 0
    for index in range(NOTE_CHARACTERS if address else 0):
        character = _character_at(address, width)
        if character == 0:
            break
        row[NOTE + index // 3] |= character << (_CHARACTER_BITS * (index % 3))
        address += width


def note_of(row: Sequence[int]) -> str | None:
    """The `view.note` of a row's move or joker choice, if the transcript has notes and the strategy made one."""
    codes = [
        (word >> (_CHARACTER_BITS * place)) % (1 << _CHARACTER_BITS)
        for word in row[NOTE:]
        if word
        for place in range(3)
    ]
    return "".join(chr(code) for code in codes if code) or None


@jitable
def write_rows(batch_address: int, record_address: int, event: int) -> int:
    batch, detail = at(Batch, batch_address), at(Detail, record_address).level
    match = at(Match, batch.match)
    state, now = match.state, match.state.observation.now
    if event != DECISION or now.phase != PLAYING:
        return KEEP_WATCHING
    if now.move_count == 0:
        for seat in range(state.observation.rules.players):
            row = _start_row(batch, state, seat, SEAT_ROW)
            row[HAND] = batch.played.dealt[seat]
            if detail == MOVES_WITH_NOTES:
                _take_note(row, match, seat)
    if detail == SEATS_ONLY:
        return SKIP_TO_END
    row = _move_row(batch, state)
    if detail == MOVES_WITH_NOTES:
        _take_note(row, match, note_place(state.observation))
    return KEEP_WATCHING


@jitable
def write_situations(batch_address: int, _record: int, event: int) -> int:
    """Rows for the moves alone."""
    batch = at(Batch, batch_address)
    match = at(Match, batch.match)
    observation, now, room = match.state.observation, match.state.observation.now, match.context.move_buffer
    if event != DECISION or now.phase != PLAYING:
        return KEEP_WATCHING
    row, players = _move_row(batch, match.state), observation.rules.players
    row[TABLE], row[LEGAL_MOVES] = now.formation, list_moves(observation, Kind.ANY, room)
    for place in range(players - 1):
        seat = (now.seat + 1 + place) % players
        row[FIRST_OTHER + place] = 8 * now.hand_sizes[seat] + 2 * now.joker_counts[seat] + has_passed(now, seat)
    for index in range(FACT_COUNT):
        row[FIRST_FACT + index] = fact_at(observation, Move(row[CODE], row[CARDS], row[SPENT]), index)
    return KEEP_WATCHING


@dataclass(frozen=True)
class Transcriber(Observer):
    name: str = "transcript"
    entry: Any = write_rows
    row_width: int = ROW_WIDTH
    detail: int = MOVES

    def new_record(self, probe: int) -> Detail:
        return Detail(self.detail)


SITUATIONS = Transcriber("facts", write_situations, row_width=FIRST_FACT + FACT_COUNT)


def transcriber(with_moves: bool, with_notes: bool = False) -> Transcriber:
    if with_notes:
        return Transcriber(row_width=NOTE + NOTE_CHARACTERS // 3, detail=MOVES_WITH_NOTES)
    return Transcriber(detail=MOVES if with_moves else SEATS_ONLY)
