"""The form of a record. What depends on its rules or on the size of its table is checked by `records.read_round`."""

from typing import Annotated, Any

from ..game.state import MAX_MOVES
from . import parsing
from .notation import parse_cards
from .rules import Rules
from .schema import Schema, Score, read_by
from .settings import MAX_GAMES

_LONGEST_TEXT = 5000
_A_ROUNDS_WORTH = read_by(parsing.items, 0, MAX_MOVES)

Note = Annotated[str | None, read_by(lambda note: parsing.text(note, _LONGEST_TEXT) if note else None)]
Name = Annotated[str, read_by(parsing.text, _LONGEST_TEXT)]
Laid = Annotated[int, read_by(parse_cards)]


class Notes(Schema):
    jokers: Annotated[list[Note], _A_ROUNDS_WORTH] = []
    moves: Annotated[list[Note], _A_ROUNDS_WORTH] = []


class RecordFile(Schema):
    game: Annotated[int, read_by(parsing.whole_number, 0, MAX_GAMES)] | None = None
    round: Any = None
    leader: Any = None
    players: Annotated[list[Name], _A_ROUNDS_WORTH] | None = None
    deal: Any
    jokers: Annotated[list[Laid | None], _A_ROUNDS_WORTH] | None = None
    moves: Annotated[list[Any], _A_ROUNDS_WORTH] | None = None
    scores: Annotated[list[Score], _A_ROUNDS_WORTH] | None = None
    format: Any = None
    rules: Annotated[Rules, read_by(Rules().updated)] | None = None
    notes: Annotated[Notes, read_by(lambda notes: notes or {})] = Notes()
    # What the practice table needs to go on with a game
    practice: Any = None
    tracker: Any = None
