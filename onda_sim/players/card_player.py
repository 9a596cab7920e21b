"""The player that follows a card. It is compiled once, and a card is only its parameters.

A line lists only the kinds of move that it speaks of. Its tests, and then the ties, thin that list one after another,
so a fact is worked out only for the moves that still need it.
"""

import functools
from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np

from ..game.formations import MAX_LENGTH
from ..game.movegen import get, list_cheapest, put
from ..game.moves import NO_MOVE, Action, Kind
from ..game.options import MAX_JOKERS
from ..game.state import Observation
from ..jit.declare import Record, jitable, jitable_cold, record
from ..jit.primitives import Address, at, nth
from ..view.cards import Cards
from ..view.conditions import MOST_STEPS, Condition, read_condition, value_of
from ..view.context import HELD, NOTE_CHARACTERS, BotHandle, free_buffer
from ..view.facts import FACTS, fact_at
from ..view.moves import PASS, Move, unpack
from ..view.sieve import is_of_kinds
from ..view.view import Player, View
from .joker_ways import laid_by

GOING_OUT = "Go out whenever you can."
NO_LINE_FITS = "No line fits."
_NOTE_BYTES = 4 * (NOTE_CHARACTERS + 1)
_LEAST, _TABULATED = -4, 40  # the values of a fact for which a term is worked out beforehand
_NO_FACT = -1
# What every card takes for granted: before its own lines, and after them.
_FIRST, _LAST = ["cards_shed == hand_cards"], ["action == 'pass'", "True"]
_TAKEN_FOR_GRANTED = len(_FIRST) + len(_LAST)


@record
class _Card(Record):
    """The player's parameters."""

    skip: int  # the number of a line to leave out
    as_beginner: int  # the number of a line in whose place the `beginner` chooses. The last line includes the pass
    beginner: Address
    way: int
    steps: Address
    terms: Address  # those of the order come first
    order_count: int
    thrifty: int  # the order begins with the fewest jokers, so moves with one matter only if no other fits
    lines: Address
    line_count: int
    notes: Address  # one for each line, and then that of the jokers


@record
class _Term(Record):
    """A test of a line, or an entry of the order. One that reads a single fact is looked up by that fact's value."""

    program: int  # its place among the card's `steps`, in bytes
    fact: int
    table: Annotated[list[int], _TABULATED]


@record
class _Line(Record):
    """The moves that may fit, and the numbers of its terms: first on the position, and then on the move."""

    kinds: int
    most_jokers: int
    first: int
    first_of_move: int
    end: int


@jitable
def _value(card: _Card, term: _Term, seen: Observation, move: Move, stack: Address) -> int:
    if term.fact != _NO_FACT and 0 <= (place := fact_at(seen, move, term.fact) - _LEAST) < _TABULATED:
        return term.table[place]
    return value_of(card.steps + term.program, seen, move, stack)


@jitable_cold
def _thinned(card: _Card, number: int, seen: Observation, moves: Address, count: int, stack: Address) -> int:
    """Keeps the moves that pass a test, or that are lowest by an entry of the order. Returns how many are left."""
    term, kept, least = nth(_Term, card.terms, number), 0, 0 if number >= card.order_count else 1 << 62
    for index in range(count):
        move = get(moves, index)
        value = _value(card, term, seen, unpack(move), stack)
        if number >= card.order_count:
            value = int(value == 0)
        kept, least = kept * (value >= least), min(value, least)
        put(moves, kept, move)
        kept += value == least
    return kept


@jitable
def _listed(view: View, kinds: int, most_jokers: int) -> int:
    """Writes the cheapest moves of some kinds at the free buffer, and returns how many there are."""
    if not view._kinds & HELD:
        return list_cheapest(view._observation, view._kinds & kinds, most_jokers, False, free_buffer(view._at_context))
    count = 0
    for move in view.cheapest_moves():
        put(free_buffer(view._at_context), count, move._packed())
        count += is_of_kinds(kinds, move._code) and move.jokers_used <= most_jokers
    return count


@jitable
def _long_enough(view: View) -> int:
    """The kinds of move that have room for the whole hand."""
    plays = view.hand_size <= (view.table.length or MAX_LENGTH)
    return plays * (Kind.PLAY | Kind.TURN) + (view.hand_size <= view.bomb.length) * Kind.BOMB


@jitable
def _move_by(card: _Card, line: _Line, kinds: int, view: View, stack: Address) -> Move:
    """The move of some kinds to make by one line; `NO_MOVE` if none fits."""
    seen = view._observation
    for number in range(line.first, line.first_of_move):
        if not _value(card, nth(_Term, card.terms, number), seen, PASS, stack):
            return Move(NO_MOVE, 0, 0)
    most = min(line.most_jokers, view.jokers_left)
    count, jokers = 0, 0 if card.thrifty and kinds & Kind.PLAY else most  # other kinds have few moves
    while True:
        count = _listed(view, kinds, jokers)
        for number in range(line.first_of_move, line.end):
            count = count and _thinned(card, number, seen, free_buffer(view._at_context), count, stack)
        if count or jokers == most:
            break
        jokers = most
    for number in range(card.thrifty * (jokers == 0), card.order_count):  # without jokers, the first entry is moot
        if count > 1:
            count = _thinned(card, number, seen, free_buffer(view._at_context), count, stack)
    return unpack(get(free_buffer(view._at_context), 0)) if count else Move(NO_MOVE, 0, 0)


@jitable
def _card_of(view: View) -> _Card:
    return at(_Card, at(BotHandle, view._bot).parameters)


@jitable
def _note(view: View, number: int) -> None:
    view._swap_note(8 * (_card_of(view).notes + number * _NOTE_BYTES) + 4)  # see `primitives.text_word`


@jitable
def choose_move(view: View) -> Move:
    card, stack = _card_of(view), free_buffer(view._at_context)
    view._keep_list(0, MOST_STEPS)  # room for the stack
    for number in range(card.line_count):
        line = nth(_Line, card.lines, number)
        kinds = _long_enough(view) if number == 0 else 0 if number == card.skip else line.kinds
        move = _move_by(card, line, kinds, view, stack) if kinds else Move(NO_MOVE, 0, 0)
        if move:
            if card.as_beginner and min(number, card.line_count - _TAKEN_FOR_GRANTED) == card.as_beginner:
                return Player(card.beginner).choose_move(view)
            _note(view, number)
            return move
    return Move(NO_MOVE, 0, 0)


@jitable
def choose_jokers(view: View) -> Cards:
    _note(view, _card_of(view).line_count)
    return Cards(laid_by(view, _card_of(view).way))


@functools.lru_cache(maxsize=1000)
def _tabulated(term: Condition) -> list[int]:
    """The `fact` and the `table` of a `_Term`."""
    if len(term.facts) != 1:
        return [_NO_FACT] * (1 + _TABULATED)
    (fact,) = term.facts
    return [list(FACTS).index(fact), *(term.value_at(_LEAST + place) for place in range(_TABULATED))]


def _kinds_left(tests: list[Condition]) -> int:
    """The kinds of move that pass some tests of the action."""
    return sum(Kind[action.name] for action in Action if all(test.value_at(action) for test in tests))


def parameters_of(way: int, lines: Sequence[str], order: Sequence[str], notes: Sequence[str]) -> dict[str, Any]:
    """A card as the player's parameters. `notes` are those of the lines, and then that of the jokers."""
    terms, table = [read_condition(entry) for entry in order], []
    for line in (*_FIRST, *lines, *_LAST):
        parts = read_condition(line).parts
        of_action = [part for part in parts if part.facts == {"action"}]
        of_position = [part for part in parts if not any(FACTS[name].of_move for name in part.facts)]
        of_jokers = [part for part in parts if part.facts == {"jokers_used"}]
        most = max(used for used in range(MAX_JOKERS + 1) if not used or all(one.value_at(used) for one in of_jokers))
        first = len(terms)
        terms += of_position + [part for part in parts if part not in of_action + of_position]
        table.append([_kinds_left(of_action), most, first, first + len(of_position), len(terms)])
    places = np.cumsum([0, *(term.program.nbytes for term in terms)])
    said = [GOING_OUT, *notes[:-1], NO_LINE_FITS, NO_LINE_FITS, notes[-1]]
    return {
        "skip": 0,
        "as_beginner": 0,
        "beginner": 0,
        "way": way,
        "steps": np.concatenate([term.program for term in terms]),
        "terms": np.array([[places[number], *_tabulated(term)] for number, term in enumerate(terms)], np.int64),
        "order_count": len(order),
        "thrifty": int(bool(order) and terms[0].text == "jokers_used"),
        "lines": np.array(table, np.int64),
        "line_count": len(table),
        "notes": np.array([note[:NOTE_CHARACTERS] for note in said], f"U{NOTE_CHARACTERS + 1}").view(np.uint32),
    }
