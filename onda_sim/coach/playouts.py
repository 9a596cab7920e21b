"""Some choices of one position, each played out in the same imagined deals, so that differences are paired."""

import operator
from collections.abc import Sequence

import numpy as np

from ..engine.rollouts import MARGIN, OUTCOME_WORDS, WIN, WIN_PARTS
from ..engine.tally import Moments
from ..formats.rules import Rules
from ..game.moves import Packed
from ..game.scoring import MARGIN_UNIT
from ..game.state import Observation
from ..jobs.rollouts import Rollouts
from ..lab.standings import effect_limits
from ..stats.estimates import Estimate, mean, rate

_MOST_SUMS = 400_000  # blocks times choices
_FEWEST_BLOCKS = 40
CLEAR_WIN_GAIN = 0.02  # a smaller gain in the chance to win is not worth a word, however sure it is


def _dot(one: list[int], other: list[int]) -> int:
    """A dot product in Python's integers, which cannot overflow."""
    return sum(map(operator.mul, one, other))


def moments_of(counts: list[int], totals: list[int]) -> Moments:
    """The sums, from how often a figure was observed in each independent unit, and what it added up to there."""
    squares = _dot(counts, counts), _dot(counts, totals), _dot(totals, totals)
    return Moments(len(counts), sum(counts), sum(totals), *squares)


class Playouts:
    """The outcomes of some choices. A `figure` is a word of a rollout's outcome, such as `MARGIN`.

    Outcomes are summed by blocks of deals, and intervals come from those. A block is one deal, unless that would take
    too much memory.
    """

    def __init__(
        self, rollouts: Rollouts, observation: Observation, rules: Rules, choices: Sequence[Packed], worlds: range
    ) -> None:
        self.deals, self._limits = len(worlds), effect_limits(rules)
        rollouts = rollouts.under(rules, observation.rules.players)
        self._index = {choice: index for index, choice in enumerate(dict.fromkeys(choices))}
        blocks = min(self.deals, max(_MOST_SUMS // len(self._index), _FEWEST_BLOCKS))
        self._sums = np.zeros((blocks, len(self._index), OUTCOME_WORDS), np.int64)
        counts = np.zeros(blocks, np.int64)
        for start in range(0, self.deals, blocks):
            outcomes = rollouts.play(observation, list(self._index), worlds[start : start + blocks])
            self._sums[: len(outcomes)] += outcomes
            counts[: len(outcomes)] += 1
        self._counts = counts.tolist()

    def _by_block(self, figure: int, choice: Packed) -> np.ndarray:
        return self._sums[:, self._index[choice], figure]

    def ranked(self, goal: int) -> list[Packed]:
        """The choices, best first. Where the game is as good as won or lost, the margin breaks the tie."""
        totals = self._sums.sum(axis=0).tolist()
        return sorted(self._index, key=lambda one: (-totals[self._index[one]][goal], -totals[self._index[one]][MARGIN]))

    def average(self, figure: int, choice: Packed) -> float:
        """The mean of the score, or of something that happens or not."""
        return int(self._by_block(figure, choice).sum()) / self.deals

    def value(self, figure: int, choice: Packed) -> Estimate:
        """The estimate of the margin or the win."""
        sums = moments_of(self._counts, self._by_block(figure, choice).tolist())
        return rate(sums, WIN_PARTS) if figure == WIN else mean(sums, MARGIN_UNIT, self._limits)

    def loss(self, figure: int, choice: Packed, best: Packed) -> Estimate:
        """What `choice` gives up against `best`, deal by deal."""
        if choice == best:
            return Estimate(0.0, 0.0, 0.0, self.deals, self.deals)
        gaps = self._by_block(figure, best) - self._by_block(figure, choice)
        sums = moments_of(self._counts, gaps.tolist())
        if figure == MARGIN:
            return mean(sums, MARGIN_UNIT, self._limits)
        return mean(sums, WIN_PARTS if figure == WIN else 1, (-1, 1))

    def wins_more(self, choice: Packed, other: Packed) -> bool:
        """Whether `choice` clearly wins the game more often."""
        return is_clear_win_gain(self.loss(WIN, other, choice))


def is_clear_win_gain(gain: Estimate) -> bool:
    return gain.value >= CLEAR_WIN_GAIN and gain.sign() > 0
