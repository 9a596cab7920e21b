"""The lab: what a study's script is handed. It plays, forks and compares, and keeps the checkpoints."""

import dataclasses
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ..engine.frequencies import FREQUENCY_CELLS, count_frequencies
from ..errors import InputError, shorten
from ..files import EXPERIMENTS
from ..formats.config import Config, complete_config
from ..formats.rules import Rules
from ..formats.settings import Settings
from ..game.rng import derived_seed
from ..jobs.examples import typical_forks
from ..jobs.jobs import Job, Observer, Totals, contest, rotations
from ..jobs.runner import Runner
from ..jobs.timing import decisions_a_second
from ..players.bots import Bot, BotLoader
from ..report.document import Report
from ..stats.estimates import Estimate
from . import rules_of_thumb, tournaments
from .effects import Effects
from .folder import RunFolder
from .questions import Question
from .sampling import SampleSize
from .scripts import run_study
from .standings import Comparison, Frequencies, Standings

_MOST_FITTED_ROUNDS = 40_000  # their rows are held in memory and in the checkpoint


@dataclass
class RunContext:
    """What all the labs of one run share."""

    folder: RunFolder
    runner: Runner
    home: Path  # players' paths are relative to it
    debug: bool
    loader: BotLoader
    bots: dict[str, Bot] = field(default_factory=dict)
    pages: dict[str, "Lab"] = field(default_factory=dict)  # by their folder, with a closing slash
    written: set[str] = field(default_factory=set)

    def bot(self, spec: str) -> Bot:
        if spec not in self.bots:
            self.bots[spec] = self.loader.load(spec, self.home)
        return self.bots[spec]

    def write(self, files: Mapping[str, bytes]) -> None:
        self.folder.write(files)
        self.written.update(files)


@dataclass(frozen=True)
class Lab:
    """A table of players under some rules, with a stream of deals and a report to write to."""

    players: tuple[str, ...]
    rules: Rules
    report: Report
    _config: Config
    _context: RunContext
    _seed: int
    _size: SampleSize
    _page: str = ""

    @property
    def table_sizes(self) -> tuple[int, ...]:
        return self._config.table_sizes

    @property
    def variants(self) -> Mapping[str, Rules]:
        return self._config.variants

    @property
    def options(self) -> Mapping[str, Any]:
        """The config's `[options]` table."""
        return self._config.options

    @property
    def playable(self) -> bool:
        """Whether the deck is large enough for this table."""
        try:
            self.rules.check(len(self.players))
        except InputError:
            return False
        return True

    def but(
        self,
        players: Sequence[str] | None = None,
        rules: Mapping[str, Any] | Rules | None = None,
        deals: str | None = None,
        share: float = 1.0,
    ) -> "Lab":
        """The same lab with other players or rules, on the fresh deals named `deals`, or with a share of the games."""
        return dataclasses.replace(
            self,
            players=tuple(players or self.players),
            rules=rules if isinstance(rules, Rules) else self.rules.updated(rules or {}),
            _seed=self._seed if deals is None else derived_seed(self._seed, deals),
            _size=dataclasses.replace(self._size, share=self._size.share * share),
        )

    def _job(self, observer: Observer | None = None) -> Job:
        """Seats that play alike are one entrant, so a rotation that would repeat a game is left out."""
        seated = [self._context.bot(spec) for spec in self.players]
        digests = [bot.digest for bot in seated]
        distinct = list(dict.fromkeys(digests))
        lineups = tuple(dict.fromkeys(rotations([distinct.index(digest) for digest in digests])))
        bots = tuple(seated[digests.index(digest)] for digest in distinct)
        return Job(bots, lineups, self.rules, self._seed, observer, debug=self._context.debug)

    def _run(
        self, job: Job, title: str, headlines: Callable[[Totals], list[Estimate]], most: int | None = None
    ) -> Totals:
        job.rules.check(job.players)
        deals = self._size.deals(self._context.runner, job, headlines)
        return self._context.runner.play(job, min(deals, most or deals), title)

    def play(self) -> Frequencies:
        """Standings, and how often things happen. Frequencies, not effects."""
        job = self._job(Observer("census", count_frequencies, FREQUENCY_CELLS))
        totals = self._run(job, "Playing", lambda pilot: [one.score for one in Standings(job, pilot).players])
        return Frequencies(job, totals)

    def fork(self, question: Question, first_only: bool = False) -> Effects:
        """Over every player's decisions, or only over those of the first player's strategy."""
        job = self._job(dataclasses.replace(question.observer, first_entrant_only=first_only))
        totals = self._run(
            job, f"Forking {question.name}", lambda pilot: Effects(question, pilot, self.rules).headlines()
        )
        return Effects(question, totals, self.rules)

    def _fork_rows(self, question: Question) -> np.ndarray:
        """A row for each alternative of each of the first player's forks."""
        job = self._job(dataclasses.replace(question.observer, row_width=question.row_width, first_entrant_only=True))
        most = job.deals_for(max(1, _MOST_FITTED_ROUNDS // self.rules.rounds))
        return self._run(
            job, "Fitting rules", lambda pilot: Effects(question, pilot, self.rules).headlines(), most
        ).rows

    def examples(self, question: Question) -> list[dict[str, Any]]:
        """A few typical forks, for `report.forks`."""
        return typical_forks(self.but(deals="examples")._job(question.observer), self._context.runner.command)

    def compare(self, player: str, instead_of: str | None = None) -> Comparison:
        """`player` in the first player's place. Its `gain` is over `instead_of` in that place, or else over zero."""
        rivals = [self._context.bot(spec) for spec in (player, instead_of) if spec]
        job = contest(rivals, list(map(self._context.bot, self.players[1:])), self.rules, self._seed)
        job = dataclasses.replace(job, debug=self._context.debug)
        return Comparison(job, self._run(job, "Comparing", lambda pilot: [Comparison(job, pilot).gain]))

    def rules_of_thumb(self, question: Question) -> "rules_of_thumb.RulesOfThumb":
        """Fit rules for the first player, write them as a strategy file, and play it on fresh deals."""
        return rules_of_thumb.fit_and_prove(self, question)

    def tournament(self, table_size: int) -> "tournaments.Tournament":
        """Every pair of `players` meets, each alone against a table of the other."""
        return tournaments.hold(self, table_size)

    def speed(self) -> float:
        """This table's decisions a second on one core. It differs from run to run, so keep it out of CSV files."""
        return decisions_a_second(self._job())

    def page(self, name: str, title: str) -> "Lab":
        """A lab that writes another page, in the folder `name`."""
        if not re.fullmatch(r"[a-z][a-z0-9_-]{0,40}", name) or name in ("tables", "checkpoints", "earlier"):
            raise InputError(f"{shorten(name)} cannot name a page: use small letters and digits")
        lab = dataclasses.replace(self, report=Report(title), _page=f"{self._page}{name}/")
        self._context.pages[lab._page] = lab
        return lab

    def run(self, study: str, keep_players: bool = True) -> Any:
        """Run a bundled study as a page of its name, and return what its script returns."""
        written = {"study": study, **({"players": list(self.players)} if keep_players else {})}
        config = complete_config(EXPERIMENTS / f"{study}.toml", written, Settings(rules=self.rules.to_table()))
        lab = dataclasses.replace(self, players=config.players, _config=config)
        return run_study(config.script, lab.page(config.study, config.title))
