"""Jobs at one table of a run. The `Lab` is the public face of this; fitting and tournaments use it directly."""

import dataclasses
import itertools
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ..engine.observers import Observer
from ..formats.rules import Rules
from ..formats.settings import read_rules
from ..game.rng import derived_seed
from ..jobs.jobs import Job, Totals, contest, rotations
from ..jobs.runner import Runner
from ..loading.importing import Script
from ..players.bots import Bot, BotLoader, split_spec
from ..players.strategies import bundled_strategies
from ..runs.folder import RunFolder
from ..stats.estimates import Estimate
from .blocks import BLOCKS, BlockTotals
from .effects import Effects
from .parameters import parameters_bot
from .questions import Question
from .sampling import SampleSize
from .standings import Comparison

_MOST_FITTED_ROUNDS = 40_000  # their rows are held in memory and in the checkpoint


@dataclass
class Roster:
    """The players of a run, by the names that its reports use."""

    loader: BotLoader
    home: Path = Path()  # their paths are relative to it
    bots: dict[str, Bot] = field(default_factory=dict)
    _objects: dict[str, Any] = field(default_factory=dict)

    def copy(self) -> "Roster":
        return Roster(self.loader, self.home, dict(self.bots), dict(self._objects))

    def name_of(self, player: Any) -> str:
        """A function, class or object goes by its own name, with a number if another player has that name."""
        if isinstance(player, str | os.PathLike):
            return os.fspath(player)
        for name, known in self._objects.items():
            if known is player:
                return name
        bot, taken = self.loader.load(player), {*self.bots, *bundled_strategies()}
        names = itertools.chain([bot.label], (f"{bot.label} {number}" for number in itertools.count(2)))
        name = next(name for name in names if name not in taken)
        self._objects[name], self.bots[name] = player, dataclasses.replace(bot, label=name)
        return name

    def bot(self, player: Any) -> Bot:
        if isinstance(player, Bot):
            return player
        spec = self.name_of(player)
        if spec not in self.bots or self.bots[spec].is_outdated():
            name, typed = split_spec(spec)
            if name in self._objects:
                bot = self.loader.configure(self.loader.load(self._objects[name]), typed, self.home)
                self.bots[spec] = dataclasses.replace(bot, label=spec)
            else:
                self.bots[spec] = self.loader.load(spec, self.home)
        return self.bots[spec]


@dataclass
class RunContext:
    """What all the tables of one run share."""

    folder: RunFolder
    runner: Runner
    roster: Roster
    debug: bool = False
    study: Script | None = None
    written: set[str] = field(default_factory=set)
    provisional: bool = False  # this is a study's first, short pass

    @property
    def home(self) -> Path:
        return self.roster.home

    def bot(self, player: Any) -> Bot:
        return self.roster.bot(player)

    def write(self, files: Mapping[str, bytes]) -> None:
        self.folder.write(files)
        self.written.update(files)


@dataclass(frozen=True)
class Trials:
    """Players under some rules, with a stream of deals and a sample size."""

    players: tuple[str, ...]
    rules: Rules
    context: RunContext
    seed: int
    size: SampleSize
    paired: bool = False
    page: str = ""  # the folder of the report's page, with a closing slash

    def but(
        self,
        players: Sequence[Any] | None = None,
        rules: Mapping[str, Any] | Rules | None = None,
        deals: str | None = None,
        share: float = 1.0,
        paired: bool | None = None,
    ) -> "Trials":
        return dataclasses.replace(
            self,
            players=tuple(map(self.context.roster.name_of, players or self.players)),
            rules=rules if isinstance(rules, Rules) else self.rules.updated(read_rules(rules, self.context.home)),
            seed=self.seed if deals is None else derived_seed(self.seed, deals),
            paired=self.paired if paired is None else paired,
            size=dataclasses.replace(self.size, share=self.size.share * share),
        )

    def job(self, observer: Observer | None = None) -> Job:
        """Seats that play alike are one bot, so a rotation that would repeat a game is left out."""
        seated = [self.context.bot(spec) for spec in self.players]
        digests = [bot.digest for bot in seated]
        distinct = list(dict.fromkeys(digests))
        lineups = tuple(dict.fromkeys(rotations([distinct.index(digest) for digest in digests])))
        bots = tuple(seated[digests.index(digest)] for digest in distinct)
        return Job(bots, lineups, self.rules, self.seed, observer, debug=self.context.debug)

    def fork_job(self, question: Question, first_only: bool = False, with_rows: bool = False) -> Job:
        job, code = self.job(question.observer(first_only, with_rows)), question.dependencies
        holder = "params" in code.words() and parameters_bot(
            code.functions, self.context.study, self.context.roster.loader
        )
        if not (holder and job.observer):
            return job
        observer = dataclasses.replace(job.observer, parameters_bot=len(job.bots))
        return dataclasses.replace(job, bots=(*job.bots, holder), observer=observer)

    def run(
        self, job: Job, title: str, headlines: Callable[[Totals], list[Estimate]], most: int | None = None
    ) -> Totals:
        """`headlines` are the figures that a `precision` is about. `most` caps the deals."""
        job.rules.check(job.players)
        size = self.size.early() if self.context.provisional else self.size
        deals = size.deals(self.context.runner, job, headlines)
        if not self.paired:
            return self.context.runner.play(job, min(deals, most or deals), title)
        totals = self.context.runner.play(dataclasses.replace(job, blocks=BLOCKS), min(deals, most or deals), title)
        return BlockTotals(**vars(totals))

    def fork(self, question: Question, first_only: bool = False) -> Effects:
        job = self.fork_job(question, first_only)
        totals = self.run(
            job, f"Forking {question.name}", lambda pilot: Effects(question, pilot, self.rules).headlines()
        )
        return Effects(question, totals, self.rules)

    def fork_rows(self, question: Question) -> np.ndarray:
        """A row for each alternative of each of the first player's forks."""
        job = self.fork_job(question, first_only=True, with_rows=True)
        most = job.deals_for(max(1, _MOST_FITTED_ROUNDS // job.rules.rounds))
        return self.run(job, "Fitting rules", lambda pilot: Effects(question, pilot, self.rules).headlines(), most).rows

    def compare(self, player: Any, instead_of: Any = None) -> Comparison:
        rivals = [self.context.bot(one) for one in (player, instead_of) if one is not None and one != ""]
        job = contest(rivals, list(map(self.context.bot, self.players[1:])), self.rules, self.seed)
        job = dataclasses.replace(job, debug=self.context.debug)
        return Comparison(job, self.run(job, "Comparing", lambda pilot: [Comparison(job, pilot).gain]))
