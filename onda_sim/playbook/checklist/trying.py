"""The compiled parts of a fit: a player that follows any checklist from a table, and the probe that notes the facts."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ...engine.forks import ROW_EFFECT, ROW_LEVELS, ForkObserver
from ...engine.probes import OPTION, options_probe
from ...game.scoring import MARGIN_UNIT
from ...jit.declare import jitable
from ...players.bots import Bot
from ...players.held import wrapping_bot
from ...view.cards import NO_CARDS, Cards
from ...view.facts import FACT_COUNT, FACTS, fact_at
from ...view.moves import NO_MOVE, Move
from ...view.view import View
from ..candidates import Candidate, Candidates
from ..forks import BITS, USUAL_OPTIONS, basics, weighed_moves
from ..sheet import MOST_LINES
from .lines import MOST_CLAUSES, OWN, Line, Tie, own_candidates
from .search import MOST_OPTIONS, Forks

_ORDER, _FIRST_FACT = OPTION + 1, OPTION + 2
_MOST_TIES = 4
_PARTS = 1 + MOST_CLAUSES  # a line is a bit for each of its actions, a range for `leading`, and one for each clause


@jitable
def _none(view: View, choice: Any, index: int) -> int:
    return 0


def _or_else(earlier: Callable[..., int], numbered: tuple[int, Candidate]) -> Callable[..., int]:
    number, function = numbered

    def called(view: View, choice: Any, index: int) -> int:
        return int(function(view, choice)) if index == number else earlier(view, choice, index)

    return called


def _by_index(functions: Sequence[Candidate]) -> Callable[..., int]:
    return functools.reduce(_or_else, enumerate(functions), _none)


class Trier:
    def __init__(self, candidates: Candidates) -> None:
        self._own_count = len(own_candidates(candidates))
        self._own, self._way = _by_index(own_candidates(candidates)), _by_index(candidates.ways)
        self._basics = basics()
        functions = {"choose_move": self._move_chooser(), "choose_jokers": self._joker_chooser()}
        self._player = wrapping_bot("the checklist on trial", functions, self._parameters(None, [], []))

    def _move_chooser(self) -> Callable[[View], Move]:
        own, is_best_call, checklist_rank = self._own, self._basics.is_best_call, self._basics.checklist_rank

        def first_fit(view: View, move: Move) -> int:
            if not view.hand_after(move):
                return 0
            table = view.params.table
            for row in range(view.params.lines):
                if not (view.params.actions[row] >> move.action) & 1:
                    continue
                for part in range(_PARTS):
                    column = table[row, part, 0]
                    if column < OWN:
                        value = fact_at(view._observation, move, column)
                    else:
                        value = int(own(view, move, column - OWN) > 0)
                    if not table[row, part, 1] <= value <= table[row, part, 2]:
                        break
                else:
                    return 1 + row
            return -1

        def choose_move(view: View) -> Move:
            best, least, ties = NO_MOVE, 2**62, view.params.ties
            for move in view.cheapest_moves():
                tie = 0
                for row in range(_MOST_TIES):
                    tie = 64 * tie + ties[row, 1] * fact_at(view._observation, move, ties[row, 0])
                rank = checklist_rank(view, move, first_fit(view, move), tie)
                if rank < least and is_best_call(view, move):
                    best, least = move, rank
            return best

        return choose_move

    def _joker_chooser(self) -> Callable[[View], Cards]:
        way, joker_rating = self._way, self._basics.joker_rating

        def choose_jokers(view: View) -> Cards:
            best, highest = NO_CARDS, -(2**62)
            for cards in view.joker_choices():
                rated = joker_rating(cards, way(view, cards, view.params.way))
                if rated > highest:
                    best, highest = cards, rated
            return best

        return choose_jokers

    def _parameters(self, way: int | None, lines: Sequence[Line], ties: Sequence[Tie]) -> dict[str, Any]:
        place = list(FACTS).index
        table, order = np.zeros((MOST_LINES, _PARTS, 3), np.int64), np.zeros((_MOST_TIES, 2), np.int64)
        actions = np.zeros(MOST_LINES, np.int64)
        for number, (row, line) in enumerate(zip(table, lines, strict=False)):
            actions[number] = sum(1 << FACTS["action"].words.index(action) for action in line.verb.actions)
            row[:] = place("leading"), line.verb.leading, line.verb.leading
            for part, clause in enumerate(line.clauses, 1):
                row[part] = clause.column, clause.least, clause.most
        for row, tie in zip(order, ties, strict=False):
            row[:] = place(tie.fact), tie.sign
        return {
            "table": table,
            "actions": actions,
            "lines": len(lines),
            "ties": order,
            "way": -1 if way is None else way,
        }

    def bot(self, way: int | None, lines: Sequence[Line], ties: Sequence[Tie]) -> Bot:
        return self._player.with_parameters(self._parameters(way, lines, ties))

    @functools.cached_property
    def observer(self) -> ForkObserver:
        own, own_count, small_print = self._own, self._own_count, self._basics.small_print_rank
        words = -(-own_count // BITS)

        def describe(view: View, move: Move, levels: Any) -> None:
            levels[_ORDER] = small_print(view, move)
            for index in range(FACT_COUNT):
                levels[_FIRST_FACT + index] = fact_at(view._observation, move, index)
            for word in range(words):
                levels[_FIRST_FACT + FACT_COUNT + word] = 0
            for index in range(own_count):
                if own(view, move, index) > 0:
                    levels[_FIRST_FACT + FACT_COUNT + index // BITS] += 1 << (index % BITS)

        probe = options_probe(weighed_moves(self._basics), describe, False)
        return ForkObserver(row_width=ROW_LEVELS + _FIRST_FACT + FACT_COUNT + words, probe=probe, first_bot_only=True)

    def forks_of(self, forked: Sequence[tuple[np.ndarray, int]]) -> Forks:
        """From the observer's rows, each lot with the number of its hands."""
        rows = np.concatenate([rows for rows, _ in forked])
        is_baseline = rows[:, ROW_LEVELS + OPTION] < 0
        decision = np.cumsum(is_baseline)
        kept = np.flatnonzero(~is_baseline & (np.bincount(decision)[decision] <= MOST_OPTIONS + 1))
        rows = rows[kept[np.lexsort((rows[kept, ROW_LEVELS + _ORDER], decision[kept]))]]
        sizes = np.unique(decision[kept], return_counts=True)[1]
        stands_for = np.repeat(np.maximum(sizes / USUAL_OPTIONS, 1), sizes)
        gains = rows[:, ROW_EFFECT] * stands_for / (MARGIN_UNIT * sum(hands for _, hands in forked))
        levels = rows[:, ROW_LEVELS + _FIRST_FACT :].T
        own = [(levels[FACT_COUNT + index // BITS] >> (index % BITS)) & 1 for index in range(self._own_count)]
        return Forks(np.array([*levels[:FACT_COUNT], *own], np.int8), gains.astype(np.float32), sizes)
