"""Finds the decision list whose choices would have gained most in some forked decisions.

A decision's options are the bits of a word, in the order in which they win ties. A clause is then one word a decision,
a line is the AND of a few, and its move is the lowest bit. Beam search grows the lines, and refits each in turn.
"""

import functools
import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ...view.facts import FACTS
from .lines import (
    BEAT,
    BOMB,
    FEWEST_GROUPS,
    FEWEST_JOKERS,
    MOST_CARDS,
    MOST_TURN_LINES,
    STRONGEST,
    TURN,
    VERBS,
    WEAKEST,
    Clause,
    Line,
    Tie,
    Verb,
)

MOST_OPTIONS = 32
_LINE_COST, _CLAUSE_COST = 0.004, 0.004  # points a round that each must earn, as the reader has to remember it
_BEAM = 3
_LEAST_STEP = 5e-4
_MODULUS = (
    37  # each power of two up to 2**31 leaves its own remainder, and none leaves 0: a lowest bit without a branch
)
_REMAINDERS = 2 ** np.arange(MOST_OPTIONS) % _MODULUS


@dataclass(frozen=True)
class Forks:
    """A column for each option. The options of a decision are side by side, in the order of the small print."""

    facts: np.ndarray  # a row for each fact, and then for each of the user's candidates
    gains: np.ndarray  # scaled so that the chosen options add up to points a round
    sizes: np.ndarray  # options in each decision

    def fact(self, name: str) -> np.ndarray:
        return self.facts[list(FACTS).index(name)]

    def holds(self, clause: Clause) -> np.ndarray:
        values = self.facts[clause.column]
        return (values >= max(clause.least, -128)) & (values <= min(clause.most, 127))

    def is_of(self, verb: Verb) -> np.ndarray:
        actions = [FACTS["action"].words.index(action) for action in verb.actions]
        return (self.fact("leading") == verb.leading) & np.isin(self.fact("action"), actions)

    @property
    def is_last_resort(self) -> np.ndarray:
        """Where no line fits, a lead or the pass is made."""
        return (self.fact("leading") == 1) | (self.fact("length") == 0) & (self.fact("jokers_spent") == 0)

    @functools.cached_property
    def starts(self) -> np.ndarray:
        return np.cumsum(self.sizes) - self.sizes

    def ranks(self, ties: Sequence[Tie]) -> np.ndarray:
        """Lower for the option that wins a tie. The lowest bits are its place in its decision."""
        ranks = np.zeros(len(self.gains), np.int64)
        for tie in ties:
            ranks = 64 * ranks + 32 + tie.sign * self.fact(tie.fact).astype(np.int64)
        return MOST_OPTIONS * ranks + np.arange(len(ranks)) - np.repeat(self.starts, self.sizes)


def _changes(
    fitting: np.ndarray, clauses: np.ndarray, gains: np.ndarray, decided: np.ndarray, now: np.ndarray, lines: int
) -> np.ndarray:
    """What a line would gain with each clause added, summed by the present line that it would overrule."""
    found, changes = np.zeros((lines + 1, clauses.shape[1])), np.zeros(_MODULUS)
    for decision in range(len(fitting)):
        if fitting[decision]:
            for place in range(MOST_OPTIONS):
                changes[_REMAINDERS[place]] = gains[decision, place] - now[decision]
            for clause in range(clauses.shape[1]):
                options = np.int64(fitting[decision] & clauses[decision, clause])
                found[decided[decision], clause] += changes[np.uint32(options & -options) % np.uint32(_MODULUS)]
    return found


@functools.cache
def _compiled_changes() -> Callable[..., np.ndarray]:
    import numba  # slow to import, and only a fit needs it

    return numba.njit(_changes)


def _spare(lines: Sequence[Line]) -> list[Line]:
    """All but a lone line on turning, which the answer on the tide needs."""
    return [line for line in lines if line.verb != TURN or sum(other.verb == TURN for other in lines) > 1]


class Search:
    """Over some forks, with one order of ties."""

    def __init__(self, forks: Forks, clauses: Sequence[Clause], ties: Sequence[Tie]) -> None:
        decision = np.repeat(np.arange(len(forks.sizes)), forks.sizes)
        places = np.empty(len(decision), np.int64)
        places[np.lexsort((forks.ranks(ties), decision))] = np.arange(len(decision)) - forks.starts[decision]
        bits = np.uint32(1) << places.astype(np.uint32)

        def words(holding: np.ndarray) -> np.ndarray:
            return np.add.reduceat(bits * holding, forks.starts, dtype=np.uint32)

        self.clauses = list(clauses)
        self._words = np.full(
            (len(forks.sizes), len(clauses) + 1), 2**MOST_OPTIONS - 1, np.uint32
        )  # the last is no clause
        for index, clause in enumerate(clauses):
            self._words[:, index] = words(forks.holds(clause))
        self._verbs = {verb: words(forks.is_of(verb)) for verb in VERBS}
        self._last_resort = words(forks.is_last_resort)
        self._gains = np.zeros((len(forks.sizes), MOST_OPTIONS), np.float32)
        self._gains[decision, places] = forks.gains
        self._fitting = functools.lru_cache(64)(self._fitting_options)

    def _fitting_options(self, line: Line) -> np.ndarray:
        columns = (self._words[:, self.clauses.index(clause)] for clause in line.clauses)
        return functools.reduce(np.bitwise_and, columns, self._verbs[line.verb])

    def _choices(self, lines: Sequence[Line]) -> tuple[np.ndarray, np.ndarray]:
        """For each decision: the line that decides it, and the bit of its move."""
        options = self._last_resort
        decided = np.full(len(options), len(lines), np.int8)
        for number in reversed(range(len(lines))):
            fitting = self._fitting(lines[number])
            options, decided = np.where(fitting, fitting, options), np.where(fitting, np.int8(number), decided)
        return decided, options & -options

    def _play(self, lines: Sequence[Line]) -> tuple[np.ndarray, np.ndarray]:
        """The same with the gain of the move."""
        decided, chosen = self._choices(lines)
        return decided, self._gains[np.arange(len(chosen)), np.bitwise_count(chosen - np.uint32(1))]

    def bomb_line(self, lines: Sequence[Line]) -> Line | None:
        """The one that makes most of the bombs."""
        decided, chosen = self._choices(lines)
        bombing = decided[(chosen & self._verbs[BOMB]) != 0]
        return lines[int(np.bincount(bombing).argmax())] if len(bombing) else None

    def worth(self, lines: Sequence[Line]) -> float:
        cost = sum(_LINE_COST + _CLAUSE_COST * line.effort for line in lines)
        return float(self._play(lines)[1].sum(dtype=float)) - cost

    def _grown(self, lines: Sequence[Line], seeds: Sequence[Line]) -> Iterator[tuple[float, int, Line]]:
        """Lines that are a seed with more clauses or none, each with its gain at the place where that is highest."""
        decided, now = self._play(lines)
        tried: set[Line] = set()
        while seeds:
            longer = []
            for seed in seeds:
                changes = _compiled_changes()(self._fitting(seed), self._words, self._gains, decided, now, len(lines))
                by_place = changes[::-1].cumsum(axis=0)[::-1]
                for clause, gains in zip([*self.clauses, None], by_place.T, strict=True):
                    line = Line(seed.verb, tuple(sorted({*seed.clauses, clause}))) if clause else seed
                    if line not in tried:
                        tried.add(line)
                        gain = float(gains.max()) - _CLAUSE_COST * line.effort
                        yield gain, int(gains.argmax()), line
                        if clause and len(line.clauses) < line.verb.most_clauses:
                            longer.append((gain, line))
            seeds = [
                line for _, line in sorted(longer, key=lambda one: -one[0])[: _BEAM * len({one.verb for one in seeds})]
            ]

    def _with_best(self, lines: Sequence[Line], seeds: Sequence[Line]) -> list[Line]:
        _, place, line = max(self._grown(lines, seeds), key=lambda one: one[0])
        return [*lines[:place], line, *lines[place:]]

    def _refitted(self, lines: list[Line]) -> list[Line]:
        for line in list(lines):
            parts = itertools.combinations(line.clauses, max(len(line.clauses) - 1, 0))
            seeds = dict.fromkeys([Line(line.verb), *(Line(line.verb, part) for part in parts)])
            others = [other for other in lines if other is not line]
            tried = [lines, self._with_best(others, list(seeds)), *([others] if line in _spare(lines) else [])]
            lines = max(tried, key=self.worth)
        return lines

    def _within(self, most: int, lines: list[Line]) -> list[Line]:
        while len(lines) > most and (spare := _spare(lines)):
            lines = max(([other for other in lines if other is not line] for line in spare), key=self.worth)
        return lines

    def improved(self, lines: list[Line], most: int) -> list[Line]:
        """At most so many lines. Past the limit, a new one takes the place of the one that is missed least."""
        for verb in (BEAT, TURN):
            if self._verbs[verb].any() and all(line.verb != verb for line in lines):
                lines = self._with_best(lines, [Line(verb)])
        lines = self._refitted(self._within(most, lines))
        while True:
            turns = sum(line.verb == TURN for line in lines)
            verbs = [verb for verb in VERBS if verb != TURN or 0 < turns < MOST_TURN_LINES]
            grown = [self._within(most, self._with_best(lines, [Line(verb)])) for verb in verbs]
            best = max(grown, key=self.worth)
            if len(best) >= most or self.worth(best) < self.worth(lines) + _LEAST_STEP:
                best = self._refitted(best)
            if self.worth(best) < self.worth(lines) + _LEAST_STEP:
                return sorted(lines, key=lambda line: not line.verb.leading)
            lines = best


def best_ties(forks: Forks, lines: Sequence[Line]) -> tuple[Tie, ...]:
    """Two or three counts, and then the strength."""
    decided = np.where(forks.is_last_resort, len(lines), len(lines) + 1)
    for number, line in reversed(list(enumerate(lines))):
        decided[functools.reduce(np.logical_and, map(forks.holds, line.clauses), forks.is_of(line.verb))] = number

    def worth(ties: tuple[Tie, ...]) -> float:
        places = np.minimum.reduceat((decided << 40) + forks.ranks(ties), forks.starts) % MOST_OPTIONS
        return float(forks.gains[forks.starts + places].sum(dtype=float)) - _CLAUSE_COST * len(ties)

    counts = (FEWEST_GROUPS, FEWEST_JOKERS, MOST_CARDS)
    orders = [order for size in (2, 3) for order in itertools.permutations(counts, size)]
    return max(((*order, strength) for order in orders for strength in (STRONGEST, WEAKEST)), key=worth)
