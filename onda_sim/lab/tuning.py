"""Fits a strategy's parameters with CMA-ES, and judges the result on deals that the fit never saw."""

import contextlib
import dataclasses
import math
import sys
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError, unknown
from ..files import claimed, write_atomically
from ..formats.notation import counted
from ..formats.parsing import located, one_of
from ..formats.settings import Settings
from ..jobs.jobs import Job
from ..jobs.supervising import progress
from ..players.bots import Bot, is_tuned_file, tuned_file_text
from ..stats.estimates import Estimate
from .lab import Lab, command_lab, table_against
from .standings import Comparison

_FIRST_STEP = 0.4  # in units of each parameter's size, or of 1 for a smaller one
_TINY = 1e-3  # a default below this tells the size of its parameter
JUDGING_FACTOR = 10
GAMES_A_CANDIDATE = 2000
MAX_GENERATIONS = 10**6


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
        if 0 < abs(self.start) < _TINY:
            usual = abs(self.start)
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
        moved = self.start + step * self.scale
        rounded = round(moved) if isinstance(self.start, int) else float(f"{moved:.6g}")
        return type(self.start)(min(max(rounded, self.least), self.most))


def _axes(bot: Bot, only: Sequence[str]) -> dict[str, _Axis]:
    numbers = {} if bot.card else bot.numbers
    for name in only:
        if name not in numbers:
            raise unknown("number in PARAMS", name, numbers)
    if not numbers:
        raise InputError(f"{bot.label} has no numbers in PARAMS, so there is nothing to tune")
    tuned = [name for name in numbers if name in only or not (only or name == "adapt")]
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


class Tuning:
    """The search for the parameters of a lab's first player. The lab's games are each candidate's.

    If the lab has a precision instead, that is the precision of the `verdict`.
    """

    def __init__(self, lab: Lab, goal: str = "margin", only: Sequence[str] = ()) -> None:
        with located("the goal (--for)"):
            self.for_win = one_of(goal, ("margin", "win")) == "win"
        self._lab, self.untuned = lab, lab.bot(lab.players[0])
        self._axes = _axes(self.untuned, only)
        self.centres: list[np.ndarray] = []  # of the search, after each generation

    def objective(self, comparison: Comparison) -> Estimate:
        return comparison.win_gain if self.for_win else comparison.gain

    def _values_at(self, point: Sequence[float]) -> dict[str, bool | int | float]:
        return {name: axis.value(float(step)) for (name, axis), step in zip(self._axes.items(), point, strict=False)}

    def _deals(self, job: Job, share: float) -> int:
        return self._lab.but(share=share).deals_for(job, lambda pilot: [self.objective(Comparison(job, pilot))])

    def _play(self, job: Job, deals: int) -> Comparison:
        return Comparison(job, self._lab.shared.runner.play(job, deals, "Tuning"))

    def search(self, generations: int) -> None:
        """Run CMA-ES. A generation's candidates share their deals, and the next gets fresh ones."""
        lab, search = self._lab, _search(list(self._axes.values()), self._lab.seed)
        deals = self._deals(
            lab.but(deals="sizing").contest(self.untuned), 1 / JUDGING_FACTOR if lab.config.precision else 1
        )
        for generation in progress(range(generations), "Tuning", "generations"):
            points, fresh = search.ask(), lab.but(deals=f"tuning/{generation}")
            jobs = [fresh.contest(self.untuned.with_parameters(self._values_at(point))) for point in points]
            search.tell(points, [-self.objective(self._play(job, deals)).value for job in jobs])
            self.centres.append(np.array(search.result.xfavorite))

    @property
    def values(self) -> dict[str, bool | int | float]:
        """The best so far. The best candidate was partly lucky; the late centres of the search, averaged, were not."""
        return self._values_at(np.mean(self.centres[-max(1, len(self.centres) // 4) :], axis=0))

    @property
    def tuned(self) -> Bot:
        return self.untuned.with_parameters(self.values)

    @property
    def params_line(self) -> str:
        """The best so far as Python. An array cannot be printed, so beside one the line goes below the file's own."""
        values = {name: getattr(value, "label", value) for name, value in self.tuned.parameters.items()}
        printable = {name: value for name, value in values.items() if not isinstance(value, np.ndarray)}
        return f"PARAMS {'=' if len(printable) == len(values) else '|='} {printable}"

    def verdict(self) -> Comparison:
        """The tuned player against the untuned one, on deals that the search never saw."""
        job = self._lab.but(deals="judging").contest(self.tuned, self.untuned)
        return self._play(job, self._deals(job, 1 if self._lab.config.precision else 2 * JUDGING_FACTOR))

    def write(self, path: Path, verdict: Comparison | None) -> dict[str, Any]:
        """Write the best so far as a tuned file, and return what that says about it."""
        lab = self._lab
        about: dict[str, Any] = {"opponents": list(lab.players[1:]), "rules": lab.rules.changes(), "seed": lab.seed}
        about |= {"for": "win" if self.for_win else "margin", "generations": len(self.centres)}
        if verdict:
            margin = verdict.margins[0]
            about |= verdict.to_json() | {"margin": margin.value, "margin_ci": [margin.low, margin.high]}
        if not self.untuned.has_file:
            raise InputError(f"{self.untuned.label} has no file that {path} could name. Leave `out` away.")
        write_atomically(path, tuned_file_text(self.tuned, path, about))
        return about

    def run(self, generations: int, path: Path | None) -> tuple[Comparison, dict[str, Any]]:
        """Search, judge, and write the file if there is a `path`. Ctrl-C writes the best so far, unjudged."""
        try:
            self.search(generations)
            verdict = self.verdict()
        except KeyboardInterrupt:
            if path and self.centres:
                self.write(path, None)
                print(
                    f"The best of {counted(len(self.centres), 'generation')} is in {path}, unjudged.", file=sys.stderr
                )
            raise
        return verdict, self.write(path, verdict) if path else {}


def tuning_lab(player: Any, opponents: Any, settings: Settings, command: str, debug: bool = False) -> Lab:
    if not (settings.games or settings.precision):
        settings = dataclasses.replace(settings, games=GAMES_A_CANDIDATE)
    return command_lab(table_against(player, opponents, settings.table_size), settings, command, debug)


@contextlib.contextmanager
def claimed_tuned_file(path: Path) -> Iterator[Path]:
    """Hold an output that the user has named, which may replace only another tuned file."""
    if path.suffix.lower() in (".py", ".toml", ".npz") or path.is_dir():
        raise InputError(f"{path}: tuned parameters are a JSON file, such as mine.tuned.json")
    with claimed(path):
        if path.exists() and not is_tuned_file(path):
            raise InputError(f"{path} exists and holds no tuned parameters. Choose another name.")
        yield path
