"""The lab: what a study's script is handed. It plays, forks and compares, and keeps the checkpoints."""

import copy
import dataclasses
import functools
import hashlib
import itertools
import json
import os
import re
import shutil
import tempfile
import uuid
import weakref
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..engine.frequencies import FREQUENCIES
from ..errors import InputError, shorten
from ..files import EXPERIMENTS
from ..formats import parsing
from ..formats.config import Config, complete_config, script_config
from ..formats.rules import Rules
from ..formats.settings import Settings, split_players
from ..game.options import MAX_PLAYERS, MIN_PLAYERS
from ..jit.waiting import side_by_side
from ..jobs.backends import Threads
from ..jobs.examples import typical_forks
from ..jobs.runner import Runner
from ..jobs.timing import decisions_a_second
from ..players.bots import BotLoader
from ..players.trained import outside_training
from ..report.document import Report
from ..runs.folder import RunFolder
from ..runs.publishing import Page, description_of, write_pages
from .comparing import ranked_sweep, report_sweep, sweep
from .effects import Effects
from .questions import Question
from .sampling import SampleSize
from .scripts import run_study
from .seats import round_rows, standings_by_seat
from .standings import Comparison, Frequencies, Standing, Standings
from .thumbs.fit import RulesOfThumb, fit_and_prove
from .tournaments import Tournament, hold
from .trials import Roster, RunContext, Trials
from .whatif import WhatIf, read_policy, what_if

if TYPE_CHECKING:
    import pandas as pd

USUAL_TABLE = 4


def trials_of(lab: "Lab") -> Trials:
    """For the fitting in `playbook`, which needs more than the public methods."""
    return lab._trials


class Lab:
    """A table of players under some rules, with a stream of deals and a report to write to.

    A study is handed one. In a notebook, make your own: the arguments are those of a config.
    """

    report: Report
    _trials: Trials
    _config: Config
    _pages: dict[str, Page]  # of the whole run, by their folder

    def __init__(
        self,
        players: str | Sequence[Any] = ("expert",) * USUAL_TABLE,
        games: int | None = None,
        *,
        seed: int | None = None,
        rules: Any = None,
        threads: int | None = None,
        precision: float | None = None,
        title: str = "A study",
    ) -> None:
        given = {"games": games, "seed": seed, "rules": rules, "threads": threads, "precision": precision}
        vars(self).update(vars(_own_lab(players, Settings.read(given), title, "the same calls from Python")))

    def _with(self, **changes: Any) -> "Lab":
        twin = copy.copy(self)
        vars(twin).update(changes)
        return twin

    def __repr__(self) -> str:
        return f"Lab({list(self.players)}, rules={self.rules.differences(Rules())})"

    @property
    def players(self) -> tuple[str, ...]:
        return self._trials.players

    @property
    def rules(self) -> Rules:
        return self._trials.rules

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
    def sweeps(self) -> Mapping[str, list[Any]]:
        """The config's `[sweep]` table."""
        return self._config.sweeps

    @property
    def policies(self) -> Sequence[Mapping[str, str]]:
        """The config's `[[policies]]`. All their conditions are checked here, before any is played."""
        for policy in self._config.policies:
            with parsing.located(f"{self._config.path}: policies: {shorten(policy['name'])}"):
                read_policy(self._trials, policy.get("never"), policy.get("always"))
        return self._config.policies

    @property
    def provisional(self) -> bool:
        """Whether this is the short first pass of a study that says `EARLY_REPORT = True`. It may skip slow parts."""
        return self._trials.context.provisional

    @property
    def outside_training(self) -> list[str]:
        """A sentence for each player that was not trained on this table, and may play badly at it."""
        return outside_training(map(self._trials.context.bot, self.players), self.rules, len(self.players))

    @property
    def playable(self) -> bool:
        """Whether the deck is large enough for this table."""
        return self.rules.fits(len(self.players))

    def but(
        self,
        players: Sequence[Any] | None = None,
        rules: Mapping[str, Any] | Rules | None = None,
        deals: str | None = None,
        share: float = 1.0,
        paired: bool | None = None,
    ) -> "Lab":
        """The same lab with other players or rules, on the fresh deals named `deals`, or with a share of the games.

        Between labs that are `paired`, one mean `minus` another compares the same deals, for a narrower interval.
        """
        return self._with(_trials=self._trials.but(players, rules, deals, share, paired))

    def prepare(self, *questions: Question) -> None:
        """Compile the players, `play` and some questions side by side. It only saves time in a first run."""
        jobs = [self._trials.job(FREQUENCIES), *map(self._trials.fork_job, questions)]
        side_by_side([job.compile for job in jobs])

    def play(self) -> Frequencies:
        """Standings, and how often things happen. Frequencies, not effects."""
        job = self._trials.job(FREQUENCIES)
        totals = self._trials.run(job, "Playing", lambda pilot: [one.score for one in Standings(job, pilot).players])
        return Frequencies(job, totals)

    def by_seat(self) -> list[Standing]:
        """The standings of the seats, with the players seated as listed and a new deal for each game."""
        return standings_by_seat(self._trials)

    def rounds(self) -> "pd.DataFrame":
        """A row for each round of such games, as `play(.., rows="round")` gives them. At most 100,000."""
        return round_rows(self._trials)

    def fork(self, question: Question, first_only: bool = False) -> Effects:
        """Over every player's decisions, or only over those of the first player's strategy."""
        effects = self._trials.fork(question, first_only)
        effects._sample = functools.partial(self._fork_rows, question, first_only)
        return effects

    def _fork_rows(self, question: Question, first_only: bool) -> Any:
        from .fork_rows import fork_rows  # pandas is slow to import

        return fork_rows(self._trials, question, first_only)

    def examples(self, question: Question) -> list[dict[str, Any]]:
        """A few typical forks, for `report.forks`."""
        trials = self._trials.but(deals="examples")
        return typical_forks(trials.fork_job(question), trials.context.runner.command)

    def compare(self, player: Any, instead_of: Any = None) -> Comparison:
        """`player` in the first player's place. Its `gain` is over `instead_of` in that place, or else over zero."""
        return self._trials.compare(player, instead_of)

    def whatif(self, never: str | None = None, always: str | None = None) -> WhatIf:
        """What the first player gains when held to a condition, over itself left free."""
        return what_if(self._trials, never, always)

    def sweep(self, parameter: str, values: Iterable[Any]) -> dict[Any, Comparison]:
        """What each value of the first player's parameter gains over that player as it is. It goes into the report."""
        found = sweep(self._trials, parameter, values)
        report_sweep(self.report, self.players[0], parameter, found)
        return found

    def sweep_many(self, values: Mapping[str, Iterable[Any]]) -> dict[tuple[str, Any], Comparison]:
        """The same for several parameters, by (parameter, value) and best first. The report gets one ranked table."""
        return ranked_sweep(self._trials, self.report, values)

    def rules_of_thumb(self, question: Question) -> RulesOfThumb:
        """Fit rules for the first player, write them as a strategy file, and play it on fresh deals."""
        return fit_and_prove(self._trials, question)

    def tournament(self, table_size: int) -> Tournament:
        """Every pair of `players` meets, each alone against a table of the other."""
        return hold(self._trials, table_size)

    def speed(self) -> float:
        """This table's decisions a second on one core. It differs from run to run, so keep it out of CSV files."""
        return decisions_a_second(self._trials.job())

    def page(self, name: str, title: str) -> "Lab":
        """A lab that writes another page, in the folder `name`."""
        if not re.fullmatch(r"[a-z][a-z0-9_-]{0,40}", name) or name in ("tables", "checkpoints", "earlier"):
            raise InputError(f"{shorten(name)} cannot name a page: use small letters and digits")
        trials, report = dataclasses.replace(self._trials, page=f"{self._trials.page}{name}/"), Report(title)
        self._pages[trials.page] = Page(report, trials, self._config)
        return self._with(report=report, _trials=trials)

    def run(self, study: str, keep_players: bool = True) -> Any:
        """Run a bundled study as a page of its name, and return what its script returns."""
        written = {"study": study, **({"players": list(self.players)} if keep_players else {})}
        config = complete_config(EXPERIMENTS / f"{study}.toml", written, Settings(rules=self.rules.to_table()))
        lab = self.but(config.players)._with(_config=config)
        return run_study(config.script, lab.page(config.study, config.title))

    def save(self, folder: str | os.PathLike[str]) -> Path:
        """Write the report so far as a run folder, and return the path of its page. A study's is written for it."""
        own, config = self._trials.context, self._pages[""].config
        with RunFolder(Path(folder)).locked() as target:
            context = dataclasses.replace(own, folder=target, written=set())
            digests = [bot.digest for bot in own.roster.bots.values()]
            identity = hashlib.sha256(json.dumps([config.identity(), digests], default=str).encode()).hexdigest()
            target.begin(identity, description_of(config, own, {}))
            context.write({name: (own.folder.path / name).read_bytes() for name in own.written})
            write_pages(self._pages, context)
        return target.path / "report.html"


def front_lab(config: Config, context: RunContext, pages: dict[str, Page]) -> Lab:
    """The lab that writes a run's front page. Every page of the run is entered in `pages`."""
    trials = Trials(config.players, config.rules, context, config.seed, SampleSize(config.games, config.precision))
    pages[""] = Page(Report(config.title), trials, config)
    return object.__new__(Lab)._with(report=pages[""].report, _trials=trials, _config=config, _pages=pages)


def _own_lab(players: str | Sequence[Any], settings: Settings, title: str, command: str) -> Lab:
    """Outside any run: it keeps no checkpoints, and the files that it writes last as long as it does."""
    roster = Roster(BotLoader())
    with parsing.located("players"):
        listed = parsing.items(
            split_players(players) if isinstance(players, str) else players, MIN_PLAYERS, MAX_PLAYERS
        )
        names = [roster.name_of(player) for player in listed]
    config = script_config({"title": title, "players": names}, settings)
    for name in names:
        roster.bot(name)
    scratch = RunFolder(Path(tempfile.gettempdir(), f"onda-lab-{uuid.uuid4().hex}"))
    weakref.finalize(scratch, shutil.rmtree, scratch.path, ignore_errors=True)
    return front_lab(config, RunContext(scratch, Runner(Threads(settings.threads), command=command), roster), {})


def lab_against(
    player: Any,
    opponents: Any,
    table_size: Any,
    settings: Settings,
    title: str = "A comparison",
    command: str = "the same call",
) -> Lab:
    """`player` and its opponents, who are seated as listed, or repeated to fill a table. By default, its own copies."""
    if opponents is None:
        opponents, table_size = [player], table_size or USUAL_TABLE
    with parsing.located("opponents"):
        listed = split_players(opponents) if isinstance(opponents, str) else opponents
        listed = parsing.items(listed if isinstance(listed, list | tuple) else [listed], 1, MAX_PLAYERS - 1)
    with parsing.located("table size"):
        size = parsing.whole_number(table_size or len(listed) + 1, len(listed) + 1, MAX_PLAYERS)
    return _own_lab([player, *itertools.islice(itertools.cycle(listed), size - 1)], settings, title, command)
