"""The lab: what a study's script is handed. It plays, forks and compares, and keeps the checkpoints."""

import copy
import dataclasses
import functools
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

from ..engine import transcript
from ..engine.frequencies import FREQUENCIES
from ..engine.games import Observer
from ..errors import InputError, shorten
from ..files import EXPERIMENTS
from ..formats import parsing
from ..formats.config import Config, complete_config, script_config
from ..formats.rules import Rules
from ..formats.settings import Settings, filled, listed_players, read_rules
from ..game.options import MAX_PLAYERS, MIN_PLAYERS
from ..game.rng import derived_seed
from ..jit.waiting import side_by_side
from ..jobs.examples import typical_forks
from ..jobs.executors import Cores
from ..jobs.jobs import Job, Totals, as_seated, contest, every_order
from ..jobs.runner import Runner, decisions_a_second
from ..players.bots import Bot
from ..players.held import held
from ..players.trained import outside_training
from ..report.document import Report
from ..stats.estimates import Estimate
from .blocks import BLOCKS, BlockTotals
from .effects import Effects
from .parameters import parameters_bot
from .publishing import save_pages
from .questions import Question
from .run import Run
from .sampling import Headlines, SampleSize
from .scripts import run_study
from .standings import Comparison, Frequencies, Standing, Standings
from .sweeping import sweep
from .tournaments import Tournament, hold
from .variants import gains_of
from .whatif import WhatIf, read_policy, what_if

if TYPE_CHECKING:
    import pandas as pd

F = TypeVar("F", bound=Callable[..., Any])
K = TypeVar("K")
USUAL_TABLE = 4
_MOST_ROUNDS = 100_000  # of `rounds`, whose rows are held in memory and in the checkpoint


def _afresh(method: F) -> F:
    """Marks a method as one call of a lab: see `Run.call`."""

    @functools.wraps(method)
    def call(lab: "Lab", *arguments: Any, **options: Any) -> Any:
        with lab.shared.call():
            return method(lab, *arguments, **options)

    return cast(F, call)


class Lab:
    """A table of players under some rules, with a stream of deals and a report to write to.

    A study is handed one. In a notebook, make your own: the arguments are those of a config. A command
    hands in the `run` that the lab is part of, and a study's `config` in place of the other arguments.
    """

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
        run: Run | None = None,
        config: Config | None = None,
    ) -> None:
        given = {"games": games, "seed": seed, "rules": rules, "threads": threads, "precision": precision}
        settings = Settings.read(given)
        self.shared = run or Run(Runner(Cores(settings.threads), command="the same calls from Python"))
        if config is None:
            with parsing.located("players"):
                listed = parsing.items(listed_players(players), MIN_PLAYERS, MAX_PLAYERS)
                names = [self.shared.roster.name_of(player) for player in listed]
            config = script_config({"title": title, "players": names}, settings)
        self.config, self.players, self.rules, self.seed = config, config.players, config.rules, config.seed
        self.report, self.folder = Report(config.title), ""  # the page's folder, with a closing slash
        self._size, self._paired = SampleSize(config.games, config.precision), False
        self.shared.pages[""] = self
        for name in self.players:
            self.bot(name)

    def _with(self, **changes: Any) -> "Lab":
        twin = copy.copy(self)
        vars(twin).update(changes)
        return twin

    def close(self) -> None:
        """End its worker processes."""
        self.shared.runner.executor.close()

    def __repr__(self) -> str:
        return f"Lab({list(self.players)}, rules={self.rules.differences(Rules())})"

    @property
    def table_sizes(self) -> tuple[int, ...]:
        return self.config.table_sizes

    @property
    def variants(self) -> Mapping[str, Rules]:
        return self.config.variants

    @property
    def options(self) -> Mapping[str, Any]:
        """The config's `[options]` table."""
        return self.config.options

    @property
    def sweeps(self) -> Mapping[str, list[Any]]:
        """The config's `[sweep]` table."""
        return self.config.sweeps

    @property
    def policies(self) -> Sequence[Mapping[str, str]]:
        """The config's `[[policies]]`. All their conditions are checked here, before any is played."""
        for policy in self.config.policies:
            with parsing.located(f"{self.config.path}: policies: {shorten(policy['name'])}"):
                read_policy(self.rules, policy.get("never"), policy.get("always"))
        return self.config.policies

    @property
    def provisional(self) -> bool:
        """Whether this is the short first pass of a study that says `EARLY_REPORT = True`. It may skip slow parts."""
        return self.shared.provisional

    @property
    def outside_training(self) -> list[str]:
        """A sentence for each player of the user's own that was not trained on this table, and may play badly at it."""
        return outside_training(self.job().bots, self.rules, len(self.players))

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
        slack: float = 1.0,
        settle: float | None = None,
        games: int | None = None,
    ) -> "Lab":
        """The same lab with other players or rules, on the fresh deals named `deals`, or with a share of the games.

        Between labs that are `paired`, one mean `minus` another compares the same deals, for a narrower interval.
        In a run with a precision, `slack` widens the intervals so many times, and with `settle` it plays only what
        tells each figure's sign or shows it within that size.
        With `games` it plays exactly so many, whatever the run was given.
        """
        roster, size = self.shared.roster, self._size if games is None else SampleSize(games, early_share=1)
        return self._with(
            players=tuple(map(roster.name_of, players or self.players)),
            rules=rules if isinstance(rules, Rules) else self.rules.updated(read_rules(rules, roster.home)),
            seed=self.seed if deals is None else derived_seed(self.seed, deals),
            _paired=self._paired if paired is None else paired,
            _size=dataclasses.replace(
                size, share=size.share * share, slack=size.slack * slack, settle=settle or size.settle
            ),
        )

    # Jobs, of which the questions further down are made

    def bot(self, player: Any) -> Bot:
        """The player that a name, a function or an object stands for here."""
        return self.shared.roster.bot(player)

    def job(self, observer: Observer | None = None, fixed_seats: bool = False, merged: bool = True) -> Job:
        """The job of this table. Seats that play alike are `merged` into one bot, and then need no rotation."""
        seated = [self.bot(name) for name in self.players]
        keys = [bot.digest if merged else seat for seat, bot in enumerate(seated)]
        distinct = list(dict.fromkeys(keys))
        indices, bots = [distinct.index(key) for key in keys], tuple(seated[keys.index(key)] for key in distinct)
        orders = as_seated(indices) if fixed_seats or len(distinct) == 1 else every_order(indices)
        return Job(bots, orders, self.rules, self.seed, observer, debug=self.shared.debug)

    def contest(self, *rivals: Any) -> Job:
        """The job in which each rival takes the first player's place, on the same deals."""
        opponents = [self.bot(name) for name in self.players[1:]]
        return contest([self.bot(rival) for rival in rivals], opponents, self.rules, self.seed, self.shared.debug)

    def fork_job(self, question: Question, first_only: bool = False) -> Job:
        """The job that forks a question. If that reads the study's parameters, one more bot holds them."""
        job, code = self.job(question.observer(first_only)), question.dependencies
        holder = "params" in code.words() and parameters_bot(
            code.functions, self.shared.study, self.shared.roster.loader
        )
        if not (holder and job.observer):
            return job
        observer = dataclasses.replace(job.observer, parameters_bot=len(job.bots))
        return dataclasses.replace(job, bots=(*job.bots, holder), observer=observer)

    def deals_for(self, job: Job, headlines: Headlines) -> int:
        """How many deals a job gets here. `headlines` are the figures that a `precision` is about."""
        size = self._size.early() if self.provisional else self._size
        return size.deals(self.shared.runner, job, headlines)

    def totals(self, job: Job, title: str, headlines: Headlines, most_rounds: int | None = None) -> Totals:
        """Play a job, or take its totals from a checkpoint."""
        self.shared.keep_weights(job.bots)
        deals = self.deals_for(job, headlines)
        if most_rounds:
            deals = min(deals, job.deals_for(max(1, most_rounds // job.rules.rounds)))
        if not self._paired:
            return self.shared.runner.play(job, deals, title)
        return BlockTotals(**vars(self.shared.runner.play(dataclasses.replace(job, blocks=BLOCKS), deals, title)))

    # Questions

    @_afresh
    def prepare(self, *questions: Question) -> None:
        """Compile the players, `play` and some questions side by side. It only saves time in a first run."""
        jobs = [self.job(FREQUENCIES), *map(self.fork_job, questions)]
        side_by_side([job.compile for job in jobs])

    @_afresh
    def play(self) -> Frequencies:
        """Standings, and how often things happen. Frequencies, not effects."""
        job = self.job(FREQUENCIES)
        return Frequencies(job, self.totals(job, "Playing", lambda pilot: Standings(job, pilot).scores))

    @_afresh
    def by_seat(self) -> list[Standing]:
        """The standings of the seats, with the players seated as listed and a new deal for each game."""
        job = self.job(fixed_seats=True, merged=False)
        return Standings(job, self.totals(job, "Playing", lambda pilot: Standings(job, pilot).margins)).players

    @_afresh
    def rounds(self) -> "pd.DataFrame":
        """A row for each round of such games, as `play(.., rows="round")` gives them. At most 100,000."""
        from . import frames  # pandas is slow to import

        job = self.job(transcript.transcriber(False), fixed_seats=True, merged=False)
        rows = self.totals(job, "Playing", lambda pilot: Standings(job, pilot).margins, _MOST_ROUNDS).rows
        return frames.frame_of(job, [frames.columns_of("round", job, rows)])

    @_afresh
    def fork(self, question: Question, first_only: bool = False) -> Effects:
        """The effects of a question, over every player's decisions or only those of the first player's strategy."""
        job = self.fork_job(question, first_only)
        totals = self.totals(
            job, f"Forking {question.name}", lambda pilot: Effects(question, pilot, job.rules).headlines()
        )
        return Effects(question, totals, job.rules, functools.partial(self._fork_rows, question, first_only))

    @_afresh
    def _fork_rows(self, question: Question, first_only: bool) -> "pd.DataFrame":
        from .fork_rows import fork_rows

        return fork_rows(self, question, first_only)

    @_afresh
    def examples(self, question: Question, better: int | None = None) -> list[dict[str, Any]]:
        """A few typical forks for `report.forks`, in which branch 0 or 1 ends `better`: by default, the usual one."""
        return typical_forks(self.but(deals="examples").fork_job(question), self.shared.runner.command, better)

    @_afresh
    def compare(self, player: Any, instead_of: Any = None) -> Comparison:
        """`player` in the first player's place. Its `gain` is over `instead_of` in that place, or else over zero."""
        job = self.contest(*(one for one in (player, instead_of) if one is not None and one != ""))
        return Comparison(job, self.totals(job, "Comparing", lambda pilot: [Comparison(job, pilot).gain]))

    @_afresh
    def whatif(self, never: str | None = None, always: str | None = None) -> WhatIf:
        """What the first player gains when held to a condition, over itself left free."""
        return what_if(self, never, always)

    @_afresh
    def gains(self, variants: Mapping[K, Any]) -> dict[K, Estimate]:
        """What each of some players gains in a round, in the first player's place. Similar players cost little."""
        return dict(zip(variants, gains_of(self, [self.bot(one) for one in variants.values()]), strict=True))

    @_afresh
    def prices(self, policies: Mapping[K, Mapping[str, str]]) -> dict[K, Estimate]:
        """The same for the first player held to each of some conditions, as in `{"never": "low == 1"}`."""
        player = self.bot(self.players[0])
        read = {name: read_policy(self.rules, one.get("never"), one.get("always")) for name, one in policies.items()}
        return self.gains({name: held(player, *policy) for name, policy in read.items()})

    def sweep(self, parameter: str, values: Iterable[Any]) -> dict[Any, Comparison]:
        """What each value of the first player's parameter gains over that player as it is. It goes into the report."""
        return {value: found for (_, value), found in self.sweep_many({parameter: values}).items()}

    @_afresh
    def sweep_many(self, values: Mapping[str, Iterable[Any]]) -> dict[tuple[str, Any], Comparison]:
        """The same by (parameter, value). Of several parameters the best comes first, in one ranked table."""
        return sweep(self, values)

    @_afresh
    def tournament(self, table_size: int) -> Tournament:
        """Every pair of `players` meets, each alone against a table of the other."""
        return hold(self, table_size)

    @_afresh
    def speed(self) -> float:
        """This table's decisions a second on one core. It differs from run to run, so keep it out of CSV files."""
        return decisions_a_second(self.job())

    # Pages

    def page(self, name: str, title: str) -> "Lab":
        """A lab that writes another page, in the folder `name`."""
        if not re.fullmatch(r"[a-z][a-z0-9_-]{0,40}", name) or name in ("tables", "checkpoints", "earlier", "weights"):
            raise InputError(f"{shorten(name)} cannot name a page: use small letters and digits")
        lab = self._with(report=Report(title), folder=f"{self.folder}{name}/")
        self.shared.pages[lab.folder] = lab
        return lab

    def run(self, study: str, keep_players: bool = True) -> Any:
        """Run a bundled study as a page of its name, and return what its script returns."""
        written = {"study": study, **({"players": list(self.players)} if keep_players else {})}
        config = complete_config(EXPERIMENTS / f"{study}.toml", written, Settings(rules=self.rules.to_table()))
        lab = self.but(config.players)._with(config=config)
        with self.shared.call():
            return run_study(config.script, lab.page(config.study, config.title))

    def save(self, folder: str | os.PathLike[str]) -> Path:
        """Write the report so far as a run folder, and return the path of its page. A study's is written for it."""
        return save_pages(self.shared, Path(folder))


def command_lab(players: Any, settings: Settings, command: str, debug: bool = False, title: str = "A study") -> Lab:
    """The lab of one command or top-level call, which loads its players once. `command` reproduces a failure."""
    run = Run(Runner(Cores(settings.threads), command=command), debug=debug, in_call=True)
    size: dict[str, Any] = {"games": settings.games, "precision": settings.precision}
    return Lab(players, **size, seed=settings.seed, rules=settings.rules, title=title, run=run)


def table_against(player: Any, opponents: Any, table_size: int | None) -> list[Any]:
    """A player and its opponents. One name, or by default the player's own, fills a table of four."""
    with parsing.located("opponents"):
        listed = parsing.items(listed_players(player if opponents is None else opponents), 1, MAX_PLAYERS - 1)
    with parsing.located("table size"):
        usual = USUAL_TABLE if len(listed) == 1 else len(listed) + 1
        size = parsing.whole_number(table_size or usual, len(listed) + 1, MAX_PLAYERS)
    return [player, *filled(listed, size - 1)]
