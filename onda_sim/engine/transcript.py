"""The observer that writes rounds down: a row for each seat, and on request one for each move."""

from collections.abc import Sequence
from typing import Any

from ..game.movegen import list_moves
from ..game.moves import Kind
from ..game.options import MAX_PLAYERS
from ..game.state import PLAYING, GameState, has_passed
from ..jit.declare import Record, jitable, record
from ..jit.primitives import Address, at, words
from ..view.context import NOTE_CHARACTERS, Match, note_place
from ..view.facts import FACT_COUNT, fact_at
from ..view.moves import Move
from .games import DECISION, KEEP_WATCHING, SKIP_TO_END, Batch, Observer, new_row, played_choice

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
    """The hand cards, the jokers and whether the player has passed, from one of the others' columns."""
    return column // 8, column // 2 % 4, column % 2 == 1


@jitable
def _character_at(address: Address, width: int) -> int:
    """The character at an address. Memory is read in whole words, and a character may lie in two of them."""
    character = 0
    for place in range(address, address + width):
        character |= ((words(place & ~7)[0] >> (8 * (place & 7))) & 255) << (8 * (place - address))
    return character


@jitable
def _take_note(row: list[int], match: Match, place: int) -> None:
    """Move a decision's note from the match into its row: see `primitives.text_word`."""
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
    shifts = range(0, 3 * _CHARACTER_BITS, _CHARACTER_BITS)
    codes = [(word >> shift) % (1 << _CHARACTER_BITS) for word in row[NOTE:] if word for shift in shifts]
    return "".join(chr(code) for code in codes if code) or None


@jitable
def write_rows(batch_address: Address, record_address: Address, event: int) -> int:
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
def write_situations(batch_address: Address, _record: Address, event: int) -> int:
    """The observer that writes a row for each move, with its situation and facts."""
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


SITUATIONS = Observer("facts", write_situations, row_width=FIRST_FACT + FACT_COUNT)


def transcriber(with_moves: bool, with_notes: bool = False) -> Observer:
    detail = MOVES_WITH_NOTES if with_notes else MOVES if with_moves else SEATS_ONLY
    width = NOTE + NOTE_CHARACTERS // 3 if with_notes else ROW_WIDTH
    return Observer("transcript", write_rows, row_width=width, record=Detail, settings=(detail,))
