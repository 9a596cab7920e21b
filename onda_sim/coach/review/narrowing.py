"""Narrows a habit to where its cure looks best. This only proposes: a cure counts once it has been played."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .habits import NARROWING_TESTS, Habit, all_hold

_BEAM = 3  # first tests that are each tried with a second
_WORTH_A_TEST = 1.15  # a longer condition must promise so much more


@dataclass(frozen=True)
class Sampled:
    """A decision, with the facts of all its legal moves."""

    facts: np.ndarray  # the first row is the move that was chosen
    better: int  # a row
    gap: float


class Narrower:
    """Narrows habits. A cure promises the gaps that it mends, less `harm` wherever it forbids the better move too."""

    def __init__(self, sample: Sequence[Sampled], harm: float) -> None:
        self._sizes = np.array([len(one.facts) for one in sample])
        self._chosen = np.cumsum(self._sizes) - self._sizes
        self._better = self._chosen + [one.better for one in sample]
        self._decision_of = np.repeat(np.arange(len(sample)), self._sizes)
        self._facts = np.concatenate([one.facts for one in sample])
        self._gaps, self._harm = np.array([one.gap for one in sample], np.float32), harm
        # A column for each further test, and a last one for none.
        columns = [test.holds(self._facts) for test in NARROWING_TESTS]
        self._holds = np.stack([*columns, np.ones(len(self._facts), bool)], axis=1)

    def _effects(self, habit: Habit) -> tuple[np.ndarray, np.ndarray]:
        """With each further test, and last with none: the gaps that are mended, and the decisions that are harmed."""
        fits = all_hold(habit.tests, self._facts)
        rows = np.flatnonzero(fits)
        if not len(rows):
            return np.zeros(self._holds.shape[1]), np.zeros(self._holds.shape[1])
        met, firsts = np.unique(self._decision_of[rows], return_index=True)
        fitting = np.add.reduceat(self._holds[rows], firsts, dtype=np.int32)
        some_left = fitting > 0 if habit.always else fitting < self._sizes[met, None]

        def allowed(moves: np.ndarray) -> np.ndarray:
            return (self._holds[moves[met]] & fits[moves[met], None]) == habit.always

        changed, better_allowed = some_left & ~allowed(self._chosen), allowed(self._better)
        return self._gaps[met] @ (changed & better_allowed), (changed & ~better_allowed).sum(axis=0)

    def narrowed(self, habit: Habit) -> tuple[Habit, float]:
        """A habit with up to two more tests, and the points that it then promises."""
        mended, harmed = self._effects(habit)
        promise = mended - self._harm * harmed
        best = int(promise[:-1].argmax())
        ladder = [(habit, promise[-1]), (habit.narrowed(NARROWING_TESTS[best]), promise[best])]
        # The first of two tests may leave much harm, which the second removes.
        for first in np.argsort(self._harm / 3 * harmed[:-1] - mended[:-1], kind="stable")[:_BEAM]:
            longer = habit.narrowed(NARROWING_TESTS[first])
            mended_then, harmed_then = self._effects(longer)
            promise = (mended_then - self._harm * harmed_then)[:-1]
            ladder.append((longer.narrowed(NARROWING_TESTS[promise.argmax()]), promise.max()))
        found, points = max(ladder, key=lambda rung: rung[1] / _WORTH_A_TEST ** len(rung[0].tests))
        return found, float(points)
