"""Fits a strategy's parameters with CMA-ES, and judges the result on deals that the fit never saw."""

import dataclasses
import math
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from tqdm import tqdm

from ..errors import InputError, unknown
from ..formats.rules import Rules
from ..game.rng import derived_seed
from ..jobs.forecast import paced
from ..jobs.jobs import Job, contest
from ..jobs.runner import Runner
from ..players.bots import Bot
from ..stats.estimates import Estimate
from .sampling import SampleSize
from .standings import Comparison

_FIRST_STEP = 0.4  # in units of each parameter's size, or of 1 for a smaller one
JUDGING_FACTOR = 10


@dataclass(frozen=True)
class Tuned:
    bot: Bot
    values: dict[str, bool | int | float]
    verdict: Comparison  # the tuned player is its first, and `gain` is over the untuned one


@dataclass(frozen=True)
class _Axis:
    """Maps one coordinate of CMA-ES's points, which start at 0, to a parameter's value."""

    start: bool | int | float
    least: float = -math.inf
    most: float = math.inf

    @classmethod
    def within(cls, default: bool | int | float, least: float = -math.inf, most: float = math.inf) -> "_Axis":
        if isinstance(default, int):
            least, most = float(np.ceil(least)), float(np.floor(most))
        return cls(type(default)(min(max(default, least), most)), least, most)

    @property
    def scale(self) -> float:
        usual = max(abs(self.start), 2 if isinstance(self.start, int) else 1)
        return min(usual, self.most - self.least) or 1

    @property
    def steps(self) -> tuple[float, float]:
        """The bounds in the search's own units. CMA-ES needs some room even where only one value is allowed."""
        if self.least == self.most:
            return -math.inf, math.inf
        return (self.least - self.start) / self.scale, (self.most - self.start) / self.scale

    def value(self, step: float) -> bool | int | float:
        if isinstance(self.start, bool):
            return self.start != (step > _FIRST_STEP / 2)
        rounded = round(self.start + step * self.scale, None if isinstance(self.start, int) else 6)
        return type(self.start)(min(max(rounded, self.least), self.most))


def _axes(bot: Bot, only: Sequence[str]) -> dict[str, _Axis]:
    numbers = {name: value for name, value in bot.parameters.items() if isinstance(value, int | float)}
    for name in only:
        if name not in numbers:
            raise unknown("number in PARAMS", name, numbers)
    if not numbers:
        raise InputError(f"{bot.label} has no numbers in PARAMS, so there is nothing to tune")
    tuned = [name for name in numbers if not only or name in only]
    return {name: _Axis.within(numbers[name], *bot.strategy.bounds.get(name, ())) for name in tuned}


def _search(axes: Sequence[_Axis], seed: int) -> Any:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        import cma

    rng = np.random.default_rng(seed)
    options = {
        "verbose": -9,
        "seed": np.nan,
        "randn": lambda *shape: rng.standard_normal(shape),
        "signals_filename": "",
    }
    steps = [axis.steps for axis in axes]
    if len(steps) == 1:  # it needs two dimensions
        steps.append((-math.inf, math.inf))
    if np.isfinite(steps).any():
        options["bounds"] = np.transpose(steps).tolist()
    return cma.CMAEvolutionStrategy([0.0] * len(steps), _FIRST_STEP, options)


@dataclass(frozen=True)
class Tuning:
    """The table at which candidates play, and what they are judged by."""

    opponents: Sequence[Bot]
    rules: Rules
    runner: Runner
    seed: int
    size: SampleSize  # the games of each candidate, or the precision of the verdict
    for_win: bool = False
    debug: bool = False

    def objective(self, comparison: Comparison) -> Estimate:
        return comparison.win_gain if self.for_win else comparison.gain

    def _job(self, rivals: Sequence[Bot], purpose: str) -> Job:
        job = contest(rivals, self.opponents, self.rules, derived_seed(self.seed, purpose))
        return dataclasses.replace(job, debug=self.debug)

    def _deals(self, job: Job, share: float) -> int:
        size = dataclasses.replace(self.size, share=share)
        return size.deals(self.runner, job, lambda pilot: [self.objective(Comparison(job, pilot))])

    def _play(self, job: Job, deals: int) -> Comparison:
        return Comparison(job, self.runner.play(job, deals, "Tuning"))

    def tune(self, bot: Bot, generations: int, only: Sequence[str] = ()) -> Tuned:
        """A generation's candidates share their deals, and the next gets fresh ones."""
        axes = _axes(bot, only)
        self.rules.check(len(self.opponents) + 1)

        def values_at(point: Sequence[float]) -> dict[str, bool | int | float]:
            return {name: axis.value(float(step)) for (name, axis), step in zip(axes.items(), point, strict=False)}

        search, centres = _search(list(axes.values()), self.seed), []
        deals = self._deals(self._job([bot], "sizing"), 1 / JUDGING_FACTOR if self.size.precision else 1)
        numbers = paced(range(generations), generations, "fewer --generations or --games")
        for generation in tqdm(
            numbers, "Tuning", generations, unit=" generations", leave=False, delay=1, mininterval=1
        ):
            points = search.ask()
            jobs = [self._job([bot.with_parameters(values_at(point))], f"tuning/{generation}") for point in points]
            search.tell(points, [-self.objective(self._play(job, deals)).value for job in jobs])
            centres.append(np.array(search.result.xfavorite))
        # The best candidate was partly lucky; the late centres of the search, averaged, were not.
        values = values_at(np.mean(centres[-max(1, generations // 4) :], axis=0))
        tuned = bot.with_parameters(values)
        judging = self._job([tuned, bot], "judging")
        deals = self._deals(judging, 1 if self.size.precision else 2 * JUDGING_FACTOR)
        return Tuned(tuned, values, self._play(judging, deals))
