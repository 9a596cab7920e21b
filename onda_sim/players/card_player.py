"""The player that follows a card. It is compiled once, and a card is only its parameters.

Most of a card's tests hold alike for a whole family of moves, such as all pairs with one joker, or for the whole
position. So each line is cut into three programs, and a fact is worked out only when a line or a tie still needs it.
"""

import functools
from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np

from ..formats.card import MOST_TIES
from ..game.moves import NO_MOVE, low_of
from ..game.state import Observation
from ..jit.declare import Record, jitable, jitable_cold, record
from ..jit.primitives import WORD, Address, address_of, at, nth, words
from ..view.cards import Cards
from ..view.conditions import Condition, read_condition, value_of
from ..view.context import NOTE_CHARACTERS, BotHandle, free_buffer
from ..view.facts import FACTS
from ..view.moves import PASS, Move, Moves
from ..view.view import Player, View
from .joker_ways import laid_by

GOING_OUT = "Go out whenever you can."
NO_LINE_FITS = "No line fits."
_NOTE_BYTES = 4 * (NOTE_CHARACTERS + 1)
_ALWAYS = -1  # in place of a program
_POSITION, _FAMILY, _MOVE = range(3)
_ALIKE_IN_A_FAMILY = {"action", "shape", "length", "jokers_used", "jokers_spent", "jokers_after", "cards_shed"}
# What every card takes for granted: before its own lines, and after them.
_FIRST, _LAST = ["hand_cards <= 6 and cards_shed == hand_cards"], ["leading or action == 'pass'", "True"]
_TAKEN_FOR_GRANTED = len(_FIRST) + len(_LAST)


@record
class _Card(Record):
    """The player's parameters. A program is given by its place among the `steps`, in bytes."""

    skip: int  # the number of a line to leave out
    as_beginner: int  # the number of a line in whose place the `beginner` chooses. The last line includes the pass
    beginner: Address
    way: int
    steps: Address
    lines: Address
    line_count: int
    order: Address
    order_count: int
    family_ties: int  # how many entries at the start of the order are alike in a family
    notes: Address  # one for each line, and then that of the jokers


@record
class _Line(Record):
    position: int
    family: int
    move: int


@record
class _Best(Record):
    """The best move so far, by its index, with those of its entries in the order that have been needed."""

    index: int
    known: int  # a bit for each entry
    entries: Annotated[list[int], MOST_TIES]
    stack: int  # the first word of the programs' stack


@jitable
def _value(card: _Card, program: int, seen: Observation, move: Move, best: _Best) -> int:
    if program == _ALWAYS:
        return 1
    return value_of(card.steps + program, seen, move, address_of(best) + (2 + MOST_TIES) * WORD)


@jitable
def _compared(card: _Card, seen: Observation, moves: Moves, move: Move, best: _Best, first: int, end: int) -> int:
    """Below 0 if a move comes before the best so far, by some entries of the order; 0 if they do not part the two."""
    for entry in range(first, end):
        program = words(card.order)[entry]
        if not (best.known >> entry) & 1:
            best.entries[entry] = _value(card, program, seen, moves[best.index], best)
            best.known |= 1 << entry
        if gap := _value(card, program, seen, move, best) - best.entries[entry]:
            return gap
    return 0


@jitable_cold
def _best_that_fits(card: _Card, line: _Line, seen: Observation, moves: Moves, best: _Best) -> int:
    """The index of the move to make by one line; -1 if none fits."""
    best.index, best.known = -1, 0
    family, standing = NO_MOVE, 0  # below 0: any move of the family that fits is the best so far. Above 0: none is
    for index in range(len(moves)):
        move = moves[index]
        if move._code - low_of(move._code) != family:
            family, standing = move._code - low_of(move._code), -1
            if best.index >= 0:
                standing = _compared(card, seen, moves, move, best, 0, card.family_ties)
            if standing <= 0 and not _value(card, line.family, seen, move, best):
                standing = 1
        if standing > 0 or not _value(card, line.move, seen, move, best):
            continue
        if standing < 0 or _compared(card, seen, moves, move, best, card.family_ties, card.order_count) < 0:
            best.index, best.known, standing = index, 0, 0
    return best.index


@jitable
def _card_of(view: View) -> _Card:
    return at(_Card, at(BotHandle, view._bot).parameters)


@jitable
def _note(view: View, number: int) -> None:
    view._swap_note(8 * (_card_of(view).notes + number * _NOTE_BYTES) + 4)  # see `primitives.text_word`


@jitable
def choose_move(view: View) -> Move:
    card, seen, moves = _card_of(view), view._observation, view.cheapest_moves()
    best = at(_Best, free_buffer(view._at_context))
    for number in range(card.line_count):
        line = nth(_Line, card.lines, number)
        if (number and number == card.skip) or not _value(card, line.position, seen, PASS, best):
            continue
        if (index := _best_that_fits(card, line, seen, moves, best)) >= 0:
            if card.as_beginner and min(number, card.line_count - _TAKEN_FOR_GRANTED) == card.as_beginner:
                return Player(card.beginner).choose_move(view)
            _note(view, number)
            return moves[index]
    return Move(NO_MOVE, 0, 0)


@jitable
def choose_jokers(view: View) -> Cards:
    _note(view, _card_of(view).line_count)
    return Cards(laid_by(view, _card_of(view).way))


def _scope(condition: Condition) -> int:
    of_move = {name for name in condition.facts if FACTS[name].of_move}
    return _POSITION if not of_move else _FAMILY if of_move <= _ALIKE_IN_A_FAMILY else _MOVE


@functools.lru_cache(maxsize=1000)
def _cut(line: str) -> list[Condition | None]:
    """A line's tests of the position, of a family and of a move."""
    parts = read_condition(line).parts
    texts = [" and ".join(f"({part.text})" for part in parts if _scope(part) == scope) for scope in range(3)]
    return [read_condition(text) if text else None for text in texts]


def parameters_of(way: int, lines: Sequence[str], order: Sequence[str], notes: Sequence[str]) -> dict[str, Any]:
    """A card as the player's parameters. `notes` are those of the lines, and then that of the jokers."""
    programs: list[np.ndarray] = []

    def placed(condition: Condition | None) -> int:
        if condition is None:
            return _ALWAYS
        programs.append(condition.program)
        return sum(program.nbytes for program in programs[:-1])

    entries = [read_condition(entry) for entry in order]
    table = [[placed(part) for part in _cut(line)] for line in (*_FIRST, *lines, *_LAST)]
    places = [placed(entry) for entry in entries]
    said = [GOING_OUT, *notes[:-1], NO_LINE_FITS, NO_LINE_FITS, notes[-1]]
    return {
        "skip": 0,
        "as_beginner": 0,
        "beginner": 0,
        "way": way,
        "steps": np.concatenate(programs),
        "lines": np.array(table, np.int64),
        "line_count": len(table),
        "order": np.array(places, np.int64),
        "order_count": len(places),
        "family_ties": [*map(_scope, entries), _MOVE].index(_MOVE),
        "notes": np.array([note[:NOTE_CHARACTERS] for note in said], f"U{NOTE_CHARACTERS + 1}").view(np.uint32),
    }
