"""A job says what to play on each deal; totals hold what its first so many deals came to."""

import dataclasses
import functools
import hashlib
import itertools
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from ..engine.forks import ForkObserver
from ..engine.games import STANDING_CELLS, Observer, play_deals
from ..engine.probes import MOST_PROBE_ROWS, PROBE_ROW_WORDS
from ..engine.tally import Moments
from ..errors import NotCompilable
from ..formats.rules import Rules
from ..game.moves import Kind
from ..jit.program import Program, build, fuse
from ..jit.waiting import side_by_side
from ..players.bots import Bot
from ..players.entry import Entry
from ..players.fallback import allow_uncompiled
from ..players.trained import seated_under
from ..players.trial import probe_trial
from ..view.context import ASK_JOKERS

# Part of every job's key. It rises whenever a seed plays other games, or a cell counts something else, so that old sums
# never mix with new. A test ties it to the golden games.
RESULTS_VERSION = 2
LONG_RUN_ROUNDS = 400_000
_USUAL_QUESTIONS = (Kind.ANY.value, ASK_JOKERS)

Lineups = tuple[tuple[int, ...], ...]  # a lineup is an index into the bots for each seat


Orders = tuple[Lineups, ...]


def rotations(indices: Sequence[int]) -> Lineups:
    return tuple((*indices[shift:], *indices[:shift]) for shift in range(len(indices)))


def every_order(indices: Sequence[int]) -> Orders:
    """The rotations of each way to sit round a table, the typed way first. Who sits behind whom decides much."""
    first, *others = indices
    return tuple(rotations([first, *order]) for order in dict.fromkeys(itertools.permutations(others)))


def as_seated(indices: Iterable[int]) -> Orders:
    """One lineup, for a new deal in each game."""
    return ((tuple(indices),),)


@dataclass(frozen=True)
class Job:
    """What to play. The deals take turns at the `orders`, and each is played once in every lineup of its order."""

    bots: tuple[Bot, ...]
    orders: Orders
    rules: Rules
    seed: int
    observer: Observer | None = None
    signs: tuple[int, ...] = ()
    debug: bool = False
    deal: tuple[int, ...] = ()  # each seat's cards in the first round, if they are chosen
    blocks: int = 1  # see `lab.blocks`

    def __post_init__(self) -> None:
        object.__setattr__(self, "rules", self.rules.at_table(self.players))  # `rounds` may go by table size
        object.__setattr__(self, "bots", tuple(seated_under(bot, self.rules, self.players) for bot in self.bots))

    @property
    def players(self) -> int:
        return len(self.orders[0][0])

    @property
    def games_a_deal(self) -> int:
        return len(self.orders[0])

    def lineup(self, deal: int, number: int) -> tuple[int, ...]:
        return self.orders[deal % len(self.orders)][number]

    @property
    def cells(self) -> int:
        return self.blocks * (self.observer.cells if self.observer else STANDING_CELLS)

    def deals_for(self, games: int) -> int:
        return -(-games // self.games_a_deal)

    @functools.cached_property
    def key(self) -> str:
        """Names the checkpoint: equal keys mean equal results."""
        watching = self.observer and self.observer.key
        players = [bot.digest for bot in self.bots]
        table = self.orders, self.rules.changes(), self.seed, self.deal
        parts = [RESULTS_VERSION, players, table, self.signs, self.blocks, watching]
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:24]

    def compile(self, deals: int = 0) -> "CompiledJob":
        self.rules.check(self.players)
        # Debugging is for users' files; beside one, bundled players stay fast.
        spare_bundled = any(not bot.strategy.bundled for bot in self.bots)
        debugged = tuple(self.debug and not (spare_bundled and bot.strategy.bundled) for bot in self.bots)
        compiled = [bot for bot, debug in zip(self.bots, debugged, strict=True) if not debug]
        inner = [one for bot in self.bots for one in list(bot.family())[1:]]
        seen, long_run = self.observer, deals * self.games_a_deal * self.rules.rounds >= LONG_RUN_ROUNDS
        *_, engine, observer, (probe, probe_refusal) = side_by_side(  # opponents first, as LLVM takes longest on them
            [
                *(functools.partial(getattr, bot.strategy, "program") for bot in (*reversed(compiled), *inner)),
                lambda: build(play_deals, "the engine"),
                lambda: build(seen.entry, f"the engine's {seen.name}") if seen else None,
                self._compile_probe,
            ]
        )
        uncompiled = tuple(bot for bot in (*compiled, *inner) if bot.strategy.refusal)
        for refusal in (*(bot.strategy.refusal for bot in uncompiled), probe_refusal):
            allow_uncompiled(refusal)
        players = [bot.strategy.program for bot in compiled if bot.strategy.program and long_run]
        if observer and probe:  # forks make most of the decisions
            observer = fuse(observer, players, _USUAL_QUESTIONS, self.rules.constants())
        elif observer is None:
            engine = fuse(engine, players, _USUAL_QUESTIONS, self.rules.constants())
        settings = dataclasses.replace(self, bots=(), observer=seen and dataclasses.replace(seen, probe=None))
        plain_probe = seen.probe if seen and probe_refusal else None
        return CompiledJob(
            settings, self.bots, debugged, uncompiled, engine, observer, probe, plain_probe, probe_refusal
        )

    def _compile_probe(self) -> tuple[Program | None, NotCompilable | None]:
        seen = self.observer
        if not (isinstance(seen, ForkObserver) and seen.probe):
            return None, None
        holder = seen.parameters_bot
        layout = {} if holder is None else self.bots[holder].strategy.layout
        defaults = {} if holder is None else self.bots[holder].strategy.defaults
        trial = probe_trial(seen.probe, defaults, seen.forks_jokers, (MOST_PROBE_ROWS, PROBE_ROW_WORDS))
        try:
            return build(seen.probe, "the study's questions", layout, trial), None
        except NotCompilable as refusal:
            return None, refusal.with_traceback(None)


def contest(rivals: Sequence[Bot], opponents: Sequence[Bot], rules: Rules, seed: int, debug: bool = False) -> Job:
    """The job in which one or two rivals take turns at the same opponents, in every rotation of every deal."""
    others = range(len(rivals), len(rivals) + len(opponents))
    by_rival = [every_order([rival, *others]) for rival in range(len(rivals))]
    orders = tuple(sum(lineups, ()) for lineups in zip(*by_rival, strict=True))
    return Job((*rivals, *opponents), orders, rules, seed, signs=(1, -1)[: len(rivals)], debug=debug)


@dataclass(frozen=True)
class CompiledJob:
    """A job that can be sent to a worker. Of users' Python, only what does not compile travels with it."""

    settings: Job
    bots: tuple[Bot, ...]
    debugged: tuple[bool, ...]  # by bot: it runs as plain Python, whether or not it compiles
    uncompiled: tuple[Bot, ...]  # those that do not compile, the players that others name included
    engine: Program
    observer: Program | None
    probe: Program | None
    plain_probe: Entry | None
    probe_refusal: NotCompilable | None

    @property
    def plain(self) -> bool:
        """Whether it needs the GIL."""
        return bool(self.uncompiled or self.plain_probe)

    @property
    def refusals(self) -> dict[str, NotCompilable]:
        """Why some of its code does not compile, by the name of that code."""
        found = {bot.label: bot.strategy.refusal for bot in self.uncompiled}
        found["the study's question"] = self.probe_refusal
        return {name: refusal for name, refusal in found.items() if refusal}

    @property
    def has_probe(self) -> bool:
        return bool(self.probe or self.plain_probe)

    @property
    def batched(self) -> bool:
        return any(bot.strategy.batched for bot in self.uncompiled)


@dataclass
class Totals:
    """What some deals came to. The sums are Python integers, so no run is long enough to overflow them."""

    cells: np.ndarray
    deals: int = 0
    row_parts: list[np.ndarray] = field(default_factory=list)
    seconds: float = 0.0  # spent simulating in this process; no table depends on it

    @classmethod
    def empty(cls, cells: int) -> "Totals":
        return cls(np.zeros((cells, len(Moments._fields)), dtype=object))

    def __getitem__(self, cell: int) -> Moments:
        return Moments(*self.cells[cell])

    def plus(self, part: "Totals") -> "Totals":
        return Totals(self.cells + part.cells.astype(object), self.deals + part.deals, self.row_parts + part.row_parts)

    @property
    def rows(self) -> np.ndarray:
        return np.concatenate(self.row_parts)
