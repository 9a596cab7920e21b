"""Fits a strategy's parameters with CMA-ES, and judges the result on deals that the fit never saw."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from tqdm import tqdm

from ..errors import InputError, unknown
from ..formats.rules import Rules
from ..game.rng import derived_seed
from ..jobs.jobs import contest
from ..jobs.runner import Runner
from ..players.bots import Bot
from .standings import Comparison

_FIRST_STEP = 0.4  # in units of each parameter's size, or of 1 for a smaller one
JUDGING_FACTOR = 10


@dataclass(frozen=True)
class Tuned:
    bot: Bot
    values: dict[str, bool | int | float]
    verdict: Comparison  # the tuned player is its first, and `gain` is over the untuned one


class _Space:
    """Maps CMA-ES's points, which start at 0, to parameter values."""

    def __init__(self, bot: Bot, only: Sequence[str]) -> None:
        numbers = {name: value for name, value in bot.parameters.items() if isinstance(value, int | float)}
        for name in only:
            if name not in numbers:
                raise unknown("number in PARAMS", name, numbers)
        self.start = {name: value for name, value in numbers.items() if not only or name in only}
        if not self.start:
            raise InputError(f"{bot.label} has no numbers in PARAMS, so there is nothing to tune")

    def values(self, point: Sequence[float]) -> dict[str, bool | int | float]:
        found: dict[str, bool | int | float] = {}
        for (name, start), step in zip(self.start.items(), map(float, point), strict=False):
            if isinstance(start, bool):
                found[name] = start != (step > _FIRST_STEP / 2)
            elif isinstance(start, int):
                found[name] = round(start + step * max(abs(start), 2))
            else:
                found[name] = round(start + step * max(abs(start), 1), 6)
        return found


def tune(
    bot: Bot,
    opponents: Sequence[Bot],
    rules: Rules,
    runner: Runner,
    seed: int,
    games: int,
    generations: int,
    only: Sequence[str] = (),
) -> Tuned:
    """Each candidate plays `games` games. A generation's candidates share their deals, and the next gets fresh ones."""
    space, rng = _Space(bot, only), np.random.default_rng(seed)
    rules.check(len(opponents) + 1)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        import cma

    def judge(rivals: Sequence[Bot], purpose: str, count: int) -> Comparison:
        job = contest(rivals, opponents, rules, derived_seed(seed, purpose))
        return Comparison(job, runner.play(job, job.deals_for(count), "Tuning"))

    options = {
        "verbose": -9,
        "seed": np.nan,
        "randn": lambda *shape: rng.standard_normal(shape),
        "signals_filename": "",
    }
    search = cma.CMAEvolutionStrategy([0.0] * max(len(space.start), 2), _FIRST_STEP, options)  # it needs two dimensions
    means = []
    for generation in tqdm(range(generations), "Tuning", unit=" generations", leave=False, delay=1, mininterval=1):
        points = search.ask()
        candidates = [bot.with_parameters(space.values(point)) for point in points]
        search.tell(points, [-judge([one], f"tuning/{generation}", games).gain.value for one in candidates])
        means.append(np.array(search.mean))
    # The best candidate was partly lucky; the late centres of the search, averaged, were not.
    values = space.values(np.mean(means[-max(1, generations // 4) :], axis=0))
    tuned = bot.with_parameters(values)
    return Tuned(tuned, values, judge([tuned, bot], "judging", 2 * JUDGING_FACTOR * games))
