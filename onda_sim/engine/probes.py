"""Compiles a study's question into a probe, which the engine calls at each decision.

A probe writes rows: a move, then its levels. Row 0 is the baseline, and each later row is measured against it.
"""

from collections.abc import Callable, Sequence
from typing import Any

from ..game.moves import MOVE_WORDS, Kind
from ..jit.declare import jitable
from ..jit.dependencies import cells_of
from ..jit.primitives import WORD, Address, words
from ..players.entry import Entry
from ..view.cards import Cards
from ..view.context import ASK_JOKERS
from ..view.moves import Move
from ..view.view import View

MAX_COLUMNS = 64
PROBE_ROW_WORDS = MOVE_WORDS + MAX_COLUMNS
MOST_PROBE_ROWS = 8193  # a baseline and its alternatives
PROBE_BYTES = MOST_PROBE_ROWS * PROBE_ROW_WORDS * WORD
OPTION = 0  # the column that numbers the alternatives; the features follow it

Pick = int | Callable[[View], Move]
Describe = Callable[[View, Any, Any], None]


@jitable
def probe_row(rows: Address, index: int) -> list[int]:
    return words(rows + index * PROBE_ROW_WORDS * WORD)


@jitable
def levels_of(rows: Address, index: int) -> list[int]:
    return words(rows + (index * PROBE_ROW_WORDS + MOVE_WORDS) * WORD)


@jitable
def _write(rows: Address, index: int, choice: Move | Cards) -> None:
    row = probe_row(rows, index)
    row[0], row[1], row[2] = choice._as_choice()


@jitable
def _describe_nothing(view: View, choice: Any, levels: list[int]) -> None:
    pass


def _and_then(earlier: Describe, feature: Callable[[View, Any], int], column: int) -> Describe:
    def describe(view: View, choice: Any, levels: list[int]) -> None:
        earlier(view, choice, levels)
        levels[column] = int(feature(view, choice))

    return describe


def describe_each(features: Sequence[Callable[[View, Any], int]]) -> Describe:
    describe: Describe = _describe_nothing
    for column, feature in enumerate(features, OPTION + 1):
        describe = _and_then(describe, feature, column)
    return describe


def _picker(pick: Pick) -> Callable[[View], Move]:
    if callable(pick):
        return pick
    kinds = int(pick)

    def preferred(view: View) -> Move:
        return view.preferred(kinds)

    return preferred


def _probe_of(on_view: Callable[[View, int], int], kinds: int) -> Entry:
    def probe(context: Address, bot: Address, rows: Address) -> int:
        return on_view(View(context, bot, kinds), rows)

    return probe


def parts_of(probe: Entry) -> tuple[Callable[[View, int], int], int]:
    """What it does with a view, and that view's kinds, for plain Python to run it on a view of its own."""
    cells = cells_of(probe)
    return cells["on_view"], cells["kinds"]


def pair_probe(first: Pick, second: Pick, describe: Describe) -> Entry:
    pick_first, pick_second = _picker(first), _picker(second)

    def on_view(view: View, rows: Address) -> int:
        move = pick_first(view)
        if not move:
            return 0
        baseline = pick_second(view)
        if not baseline:
            return 0
        _write(rows, 0, baseline)
        _write(rows, 1, move)
        describe(view, move, levels_of(rows, 1))
        return 2

    return _probe_of(on_view, int(Kind.ANY))


@jitable
def _own_jokers(view: View) -> Cards:
    return view.preferred_jokers()


def options_probe(options: Callable[[View], Any], describe: Describe, jokers: bool) -> Entry:
    """Each of some moves, or joker choices, against the player's own."""
    kinds = ASK_JOKERS if jokers else int(Kind.ANY)
    own: Callable[[View], Any] = _own_jokers if jokers else _picker(Kind.ANY)

    def on_view(view: View, rows: Address) -> int:
        baseline, written = own(view), 1
        _write(rows, 0, baseline)
        describe(view, baseline, levels_of(rows, 0))
        for choice in options(view):
            if written == MOST_PROBE_ROWS:
                raise ValueError("too many alternatives at one decision")
            _write(rows, written, choice)
            describe(view, choice, levels_of(rows, written))
            written += 1
        return written

    return _probe_of(on_view, kinds)
