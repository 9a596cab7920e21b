"""What a fork found: differences in margin, in points a decision, or in the chance to win."""

import dataclasses
import functools
from typing import TYPE_CHECKING, Any

from ..engine.forks import CHANCE_UNIT, NAIVE
from ..engine.probes import OPTION
from ..engine.tally import Moments
from ..formats.rules import Rules
from ..game.scoring import MARGIN_UNIT
from ..jobs.jobs import Totals
from ..stats.estimates import Estimate, critical_value, mean, rate
from .questions import Feature, Question
from .standings import effect_limits

if TYPE_CHECKING:
    import pandas as pd


class Effects:
    """The effects that a fork found, overall and by its features. `sample` plays the forks that `rows` shows."""

    def __init__(self, question: Question, totals: Totals, rules: Rules, sample: Any = None) -> None:
        self.question, self._totals, self._sample = question, totals, sample
        for_win = question.objective == "win"
        self._unit, self._limits = (CHANCE_UNIT, (-1, 1)) if for_win else (MARGIN_UNIT, effect_limits(rules))

    @functools.cached_property
    def rows(self) -> "pd.DataFrame":
        """A sample of the forks, a row each, with its facts and its effect. They are played when first asked for."""
        return self._sample()

    def _cell(self, index: int) -> Estimate:
        return mean(self._totals[index], self._unit, self._limits)

    @property
    def overall(self) -> Estimate:
        return self._cell(self.question.groups[()][0])

    @property
    def naive(self) -> Estimate:
        """No effect: the margin of players who made the move of their own accord, less that of those who did not."""
        return self._cell(NAIVE + 1).minus(self._cell(NAIVE))

    def _table(self, axes: list[tuple[int, Any]]) -> dict[Any, Estimate]:
        first, _, _, rows, width = self.question.groups[tuple(sorted(column for column, _ in axes))]
        if len(axes) == 1:
            cells = {label: first + level for level, label in enumerate(axes[0][1])}
        else:
            (one, labels), (other, other_labels) = axes
            down, across = (width, 1) if one < other else (1, width)
            cells = {
                (label, other_label): first + down * level + across * other_level
                for level, label in enumerate(labels)
                for other_level, other_label in enumerate(other_labels)
            }
        return {label: self._cell(cell) for label, cell in cells.items() if self._totals[cell].n}

    def by(self, feature: Feature | str, second: Feature | str | None = None) -> dict[Any, Estimate]:
        """By the label of each level that occurred, or by pairs of labels."""
        features = [Feature.of(one) for one in (feature, second) if one]
        return self._table([(self.question.column_of(one), one.labels) for one in features])

    def share(
        self, feature: Feature | str, label: str, within: Feature | str | None = None, level: str = ""
    ) -> Estimate:
        """How many of the forks had this label: of all, or of those at one level of another feature.

        The interval counts each deal as one trial, however many forks it had, so it is on the wide side.
        """
        whole = self.by(within)[level] if within else self.overall
        part = self.by(within, feature).get((level, label)) if within else self.by(feature).get(label)
        if not whole.n:
            return whole
        share, trials = (part.n if part else 0) / whole.n, whole.deals
        hits = round(share * trials)
        found = rate(Moments(trials, trials, hits, trials, hits, hits))
        return dataclasses.replace(
            found, value=share, low=min(found.low, share), high=max(found.high, share), n=whole.n
        )

    def by_way(self, feature: Feature | str | None = None) -> dict[Any, Estimate]:
        """For a `JokerFork` with several ways: by way, or by (way, label)."""
        more = [(self.question.column_of(one), one.labels) for one in map(Feature.of, filter(None, [feature]))]
        return self._table([(OPTION, self.question.options), *more])

    def headlines(self) -> list[Estimate]:
        """The figures whose intervals `precision` is about."""
        return list(self.by_way().values()) if len(self.question.options) > 1 else [self.overall]

    def importance(self, feature: Feature | str) -> float:
        """How much the effect varies between a feature's levels, beyond noise."""
        overall, levels = self.overall, [level for level in self.by(feature).values() if not level.thin]
        return sum(
            level.n * ((level.value - overall.value) ** 2 - (level.half_width / critical_value(level.deals)) ** 2)
            for level in levels
        ) / max(overall.n, 1)
