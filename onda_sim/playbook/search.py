"""Finds the point count whose choices would have gained most in some forked decisions. Pure numbers.

The best move of a count changes in jumps, so the search climbs a smooth stand-in: the gain of a player who picks moves
with softmax probabilities. Lines are added where its gradient is steepest, and the cheapest are dropped again.
"""

import dataclasses
import functools
import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

MOST_POINTS = 9
_SHRINK = 2e-4  # of the squared weights; without it they would grow until the softmax is a step again
_CONDITION_COST = 0.01  # points a round that a condition must earn, as the reader has to remember it
_LINE_COST = 0.004
_BEGINNERS_LEAN = 0.15  # towards the moves that win a tie
_SPARE_LINES = 3  # grown beyond the limit before the cheapest are dropped
_FIRST_LINES = 7
_LEAST_SIGNED = 1.2  # a weight that must not be zero
_SIGNS = ((1, 0), (1, -1), (0, -1))


@dataclass(frozen=True)
class CountLine:
    """`points` for each unit of a measure where all the conditions hold, and `otherwise` elsewhere."""

    measure: int
    conditions: tuple[int, ...] = ()
    points: float = 0.0
    otherwise: float = 0.0
    signs: tuple[int, int] | None = None  # that the two weights must keep; such a line stays in the count

    @property
    def weights(self) -> tuple[float, ...]:
        return (self.points, self.otherwise) if self.conditions else (self.points,)

    @property
    def bounds(self) -> list[tuple[float | None, float | None]]:
        limits = {1: (_LEAST_SIGNED, None), 0: (0.0, 0.0), -1: (None, -_LEAST_SIGNED)}
        return [limits[self.signs[index]] if self.signs else (None, None) for index in range(len(self.weights))]

    def weighted(self, weights: Sequence[float]) -> "CountLine":
        return dataclasses.replace(self, points=weights[0], otherwise=weights[1] if self.conditions else 0)


def _softmax(scores: np.ndarray, gains: np.ndarray, ends: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
    """The expected gain, each option's probability, and the gain's gradient in the options' scores."""
    chances, gradient, total = np.empty_like(scores), np.empty_like(scores), 0.0
    for decision in range(len(ends) - 1):
        options, highest, mass, expected = range(ends[decision], ends[decision + 1]), -1e30, 0.0, 0.0
        for row in options:
            highest = max(highest, scores[row])
        for row in options:
            chances[row] = np.exp(np.float32(scores[row] - highest)) if scores[row] > highest - 12 else 0.0
            mass += chances[row]
            expected += chances[row] * gains[row]
        for row in options:
            chances[row] /= mass
            gradient[row] = chances[row] * (gains[row] - expected / mass)
        total += expected / mass
    return total, chances, gradient


@functools.cache
def _compiled_softmax() -> Callable[..., tuple[float, np.ndarray, np.ndarray]]:
    import numba  # slow to import, and only a fit needs it

    return numba.njit(fastmath=True)(_softmax)


@dataclass(frozen=True)
class Decisions:
    """A column for each option. The options of a decision are side by side, in the order in which they win ties."""

    measures: np.ndarray  # int8, a row for each measure
    conditions: np.ndarray  # int8, 0 or 1
    gains: np.ndarray  # float32, scaled so that the chosen options add up to points a round
    sizes: np.ndarray  # options in each decision
    ends: np.ndarray = dataclasses.field(init=False)
    lean: np.ndarray = dataclasses.field(init=False)

    def __post_init__(self) -> None:
        ends = np.concatenate([[0], np.cumsum(self.sizes)])
        places = np.arange(ends[-1]) - np.repeat(ends[:-1], self.sizes)
        vars(self).update(ends=ends, lean=(-_BEGINNERS_LEAN * np.minimum(places, 4)).astype(np.float32))

    def with_choice_in(self, measure: int) -> "Decisions":
        """The decisions in which some option has this measure."""
        wanted = np.logical_or.reduceat(self.measures[measure] != 0, self.ends[:-1])
        columns = np.repeat(wanted, self.sizes)
        return Decisions(
            np.ascontiguousarray(self.measures[:, columns]),
            np.ascontiguousarray(self.conditions[:, columns]),
            self.gains[columns],
            self.sizes[wanted],
        )

    def terms(self, line: CountLine) -> list[np.ndarray]:
        """What each of a line's weights is multiplied by."""
        measure = holding = self.measures[line.measure]
        for condition in line.conditions:
            holding = holding * self.conditions[condition]
        return [holding, measure - holding][: len(line.weights)]

    def scores(self, lines: Sequence[CountLine]) -> np.ndarray:
        total = np.zeros(len(self.gains), np.float32)
        for line in lines:
            for weight, term in zip(line.weights, self.terms(line), strict=True):
                total += np.float32(weight) * term
        return total

    def softly(self, scores: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        return _compiled_softmax()(scores + self.lean, self.gains, self.ends)

    def sharply(self, scores: np.ndarray) -> float:
        """The gain of a count in whole points, very nearly: a point more makes a move 20 times as likely."""
        return _compiled_softmax()(3 * (scores + 2 * self.lean), self.gains, self.ends)[0]


def _cost(lines: Sequence[CountLine]) -> float:
    squares = sum(weight * weight for line in lines for weight in line.weights)
    return _SHRINK * squares + sum(_LINE_COST + _CONDITION_COST * len(line.conditions) for line in lines)


def fitted(
    data: Decisions, lines: Sequence[CountLine], others: np.ndarray | None = None, steps: int = 12
) -> tuple[float, list[CountLine]]:
    """The lines with better weights, and their gain less their cost. `others` are the scores of lines held fixed."""
    from scipy.optimize import minimize

    terms = np.array([term for line in lines for term in data.terms(line)], np.float32).reshape(-1, len(data.gains))
    fixed = np.float32(0) if others is None else others

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        gain, _, gradient = data.softly(weights.astype(np.float32) @ terms + fixed)
        return 100 * (_SHRINK * weights @ weights - gain), 100 * (2 * _SHRINK * weights - terms @ gradient)

    start = np.array([weight for line in lines for weight in line.weights], float)
    if not len(start):
        return data.softly(data.scores([]) + fixed)[0], []
    bounds = [bound for line in lines for bound in line.bounds]
    best = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": steps, "ftol": 1e-5})
    weights = iter(best.x.tolist())
    found = [line.weighted([next(weights) for _ in line.weights]) for line in lines]
    return _SHRINK * best.x @ best.x - best.fun / 100 - _cost(found), found


def _proposals(data: Decisions, lines: Sequence[CountLine], count: int) -> Iterator[CountLine]:
    """New lines, and new conditions for present ones, where a step of Newton's method promises most."""
    _, chances, gradient = data.softly(data.scores(lines))
    shape = len(data.measures), len(data.conditions) + 1
    slope, bend = np.zeros(shape), np.zeros(shape)
    for start in range(0, len(gradient), 100_000):
        part = slice(start, start + 100_000)
        measures = data.measures[:, part].astype(np.float32)
        holds = np.vstack([data.conditions[:, part], np.ones(measures.shape[1], np.int8)]).T.astype(np.float32)
        slope += (measures * gradient[part]) @ holds
        bend += (measures * measures * (chances[part] * (1 - chances[part]))) @ holds
    floor = 1 + 1e-3 * bend[:, -1:]
    promise = slope**2 / (bend + floor) + (slope[:, -1:] - slope) ** 2 / (bend[:, -1:] - bend + floor)
    present = {line.measure: line for line in lines}
    for line in lines:
        promise[line.measure, [-1, *line.conditions]] = 0
        if line.signs:
            promise[line.measure] = 0
    # Two for each measure at most, so that the proposals are not all alike.
    cells = [(measure, int(one)) for measure, row in enumerate(promise) for one in np.argsort(-row)[:2] if row[one] > 0]
    for measure, condition in sorted(cells, key=lambda cell: -promise[cell])[:count]:
        weight = float(np.mean(present[measure].weights)) if measure in present else 0.0
        yield CountLine(measure, () if condition == len(data.conditions) else (condition,), weight, weight)


def _with_one_more(data: Decisions, lines: list[CountLine], most: int) -> tuple[float, list[CountLine]]:
    tried, scores = [], data.scores(lines)
    for new in _proposals(data, lines, 12):
        kept = [line for line in lines if line.measure != new.measure]
        if len(kept) < most:
            others = scores - data.scores([line for line in lines if line.measure == new.measure])
            value, (new,) = fitted(data, [new], others, 3)
            tried.append((value - _cost(kept), [*kept, new]))
    best = sorted(tried, key=lambda one: -one[0])[:2]
    return max((fitted(data, found, steps=6) for _, found in best), key=lambda one: one[0], default=(-np.inf, lines))


def _with_one_less(data: Decisions, lines: list[CountLine], whole: bool) -> tuple[float, list[CountLine]]:
    """Without a whole line, or else without a line or a condition."""
    tried, scores = [], data.scores(lines)
    for line in (line for line in lines if not line.signs):
        kept, others = [other for other in lines if other is not line], scores - data.scores([line])
        tried.append((data.softly(others)[0] - _cost(kept), kept))
        if line.conditions and not whole:
            value, plain = fitted(data, [CountLine(line.measure, (), float(np.mean(line.weights)))], others, 2)
            tried.append((value - _cost(kept), kept + plain))
    best = sorted(tried, key=lambda one: -one[0])[:4]
    return max((fitted(data, found, steps=6) for _, found in best), key=lambda one: one[0], default=(-np.inf, lines))


def _within(data: Decisions, most: int, value: float, lines: list[CountLine]) -> tuple[float, list[CountLine]]:
    for _ in range(len(lines) - most):
        value, lines = _with_one_less(data, lines, whole=True)
    return value, lines


def first_draft(data: Decisions) -> list[CountLine]:
    """A plain line on each of the first measures."""
    return fitted(data, [CountLine(measure) for measure in range(min(_FIRST_LINES, len(data.measures)))], steps=30)[1]


def search(data: Decisions, most: int, start: Sequence[CountLine]) -> list[CountLine]:
    """At most `most` lines, each on another measure."""
    value, lines = _within(data, most, *fitted(data, start, steps=30))
    while (grown := _with_one_more(data, lines, most + _SPARE_LINES))[0] > value + 1e-3:
        value, lines = grown
    value, lines = _within(data, most, value, lines)
    while (shrunk := _with_one_less(data, lines, whole=False))[0] > value:
        value, lines = shrunk
    return fitted(data, lines, steps=30)[1]


def answers(data: Decisions, lines: Sequence[CountLine], measure: int, count: int = 16) -> list[CountLine]:
    """Lines that say when to make a kind of move, the best of each form first: they favour it under one or two
    conditions, or frown on it elsewhere, or both."""
    data, kept = data.with_choice_in(measure), [line for line in lines if line.measure != measure]
    if not len(data.sizes):
        return []
    others = data.scores(kept)
    _, plain = fitted(data, [CountLine(measure)], others)
    _, chances, gradient = data.softly(others + data.scores(plain))
    rows = data.measures[measure] != 0
    holds = data.conditions[:, rows].astype(np.float32)
    slope, bend = (holds * gradient[rows]) @ holds.T, (holds * (chances * (1 - chances))[rows]) @ holds.T
    whole = float((chances * (1 - chances))[rows].sum()) + 1
    promise = slope / np.sqrt(bend * (1 - bend / whole) + 1 + 1e-3 * whole)
    singles = sorted(range(len(holds)), key=lambda one: -promise[one, one])[: count // 2]
    pairs = sorted(itertools.combinations(range(len(holds)), 2), key=lambda pair: -promise[pair])[: count // 2]
    rankings = []
    for signs in _SIGNS:
        starts = [CountLine(measure, one, 3.0 * signs[0], 3.0 * signs[1], signs) for one in [*zip(singles), *pairs]]
        tried = [fitted(data, [line], others, 4) for line in starts]
        rankings.append([found[0] for _, found in sorted(tried, key=lambda one: -one[0])])
    return list(itertools.chain.from_iterable(zip(*rankings, strict=True)))


def _keeps_signs(line: CountLine) -> bool:
    within = all(abs(weight) <= MOST_POINTS for weight in line.weights)
    return within and (line.signs is None or tuple(np.sign(line.weights)) == line.signs[: len(line.weights)])


def _rounded(line: CountLine, scale: float) -> CountLine:
    weights = [round(weight * scale) for weight in line.weights]
    if line.signs:
        weights = [weight or sign for weight, sign in zip(weights, line.signs, strict=False)]
    return line.weighted(weights)


def in_whole_points(data: Decisions, lines: Sequence[CountLine]) -> list[CountLine]:
    """Rounded at the best scale, and then moved a point at a time while that clearly gains."""
    largest = max((abs(weight) for line in lines for weight in line.weights), default=0.0) or 1.0
    scaled = [[_rounded(line, top / largest) for line in lines] for top in np.arange(5, MOST_POINTS + 0.5, 0.5)]
    best = max(scaled, key=lambda whole: data.sharply(data.scores(whole)))
    scores = data.scores(best)
    value, moved = data.sharply(scores), True
    while moved:
        moved = False
        for index, part, step in itertools.product(range(len(best)), (0, 1), (1, -1)):
            line = best[index]
            if part < len(line.weights):
                new = line.weighted([weight + step * (at == part) for at, weight in enumerate(line.weights)])
                changed = scores + step * data.terms(line)[part]
                if _keeps_signs(new) and (gain := data.sharply(changed)) > value + 2e-3:
                    best[index], scores, value, moved = new, changed, gain, True
    plain = [CountLine(one.measure, (), one.points) if one.points == one.otherwise else one for one in best]
    return [line for line in plain if any(line.weights)]


def in_teaching_order(data: Decisions, lines: Sequence[CountLine], step: int) -> list[CountLine]:
    """The answers first; then the `step` lines that add most to them; then each time the line that adds most."""
    ordered, left = [line for line in lines if line.signs], [line for line in lines if not line.signs]
    scores = {line: data.scores([line]) for line in left}
    while left:
        so_far = data.scores(ordered)
        groups = itertools.combinations(left, min(step, len(left)))
        best = max(groups, key=lambda group: data.sharply(so_far + sum(scores[line] for line in group)))
        ordered += sorted(best, key=lambda line: line.measure)
        left, step = [line for line in left if line not in best], 1
    return ordered
