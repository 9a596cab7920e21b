"""The lab: what a study's script is handed. It plays, forks and compares, and keeps the checkpoints."""

import dataclasses
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..engine.frequencies import FREQUENCIES
from ..errors import InputError, shorten
from ..files import EXPERIMENTS
from ..formats.config import Config, complete_config
from ..formats.rules import Rules
from ..formats.settings import Settings
from ..jobs.examples import typical_forks
from ..jobs.timing import decisions_a_second
from ..report.document import Report
from .effects import Effects
from .questions import Question
from .rules_of_thumb import RulesOfThumb, fit_and_prove
from .scripts import run_study
from .standings import Comparison, Frequencies, Standings
from .tournaments import Tournament, hold
from .trials import Trials


@dataclass(frozen=True)
class Page:
    """One report of a run, with the settings that its footer states."""

    report: Report
    trials: Trials
    config: Config


def trials_of(lab: "Lab") -> Trials:
    """For the fitting in `learn`, which needs more than the public methods."""
    return lab._trials


@dataclass(frozen=True)
class Lab:
    """A table of players under some rules, with a stream of deals and a report to write to."""

    report: Report
    _trials: Trials
    _config: Config
    _pages: dict[str, Page]  # of the whole run, by their folder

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
    def playable(self) -> bool:
        """Whether the deck is large enough for this table."""
        return self.rules.fits(len(self.players))

    def but(
        self,
        players: Sequence[str] | None = None,
        rules: Mapping[str, Any] | Rules | None = None,
        deals: str | None = None,
        share: float = 1.0,
        paired: bool | None = None,
    ) -> "Lab":
        """The same lab with other players or rules, on the fresh deals named `deals`, or with a share of the games.

        Between labs that are `paired`, one mean `minus` another compares the same deals, for a narrower interval.
        """
        return dataclasses.replace(self, _trials=self._trials.but(players, rules, deals, share, paired))

    def play(self) -> Frequencies:
        """Standings, and how often things happen. Frequencies, not effects."""
        job = self._trials.job(FREQUENCIES)
        totals = self._trials.run(job, "Playing", lambda pilot: [one.score for one in Standings(job, pilot).players])
        return Frequencies(job, totals)

    def fork(self, question: Question, first_only: bool = False) -> Effects:
        """Over every player's decisions, or only over those of the first player's strategy."""
        return self._trials.fork(question, first_only)

    def examples(self, question: Question) -> list[dict[str, Any]]:
        """A few typical forks, for `report.forks`."""
        trials = self._trials.but(deals="examples")
        return typical_forks(trials.job(question.observer()), trials.context.runner.command)

    def compare(self, player: str, instead_of: str | None = None) -> Comparison:
        """`player` in the first player's place. Its `gain` is over `instead_of` in that place, or else over zero."""
        return self._trials.compare(player, instead_of)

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
        return dataclasses.replace(self, report=report, _trials=trials)

    def run(self, study: str, keep_players: bool = True) -> Any:
        """Run a bundled study as a page of its name, and return what its script returns."""
        written = {"study": study, **({"players": list(self.players)} if keep_players else {})}
        config = complete_config(EXPERIMENTS / f"{study}.toml", written, Settings(rules=self.rules.to_table()))
        lab = dataclasses.replace(self.but(config.players), _config=config)
        return run_study(config.script, lab.page(config.study, config.title))
