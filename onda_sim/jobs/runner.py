"""Plays a job to its end: cuts it into batches, adds their totals up, and keeps its checkpoint."""

import contextlib
import functools
import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from ..engine.games import DECISIONS
from ..errors import Distrusted
from ..players.bots import files_of
from ..players.fallback import tell_uncompiled
from ..players.plain import chance
from .batches import BatchRun, Failed
from .checkpoints import Checkpoints
from .executors import Cores, Executor
from .failures import explain_batch, explain_failed
from .jobs import CompiledJob, Job, Totals
from .plain_batches import lanes_for, play_batch
from .shipping import Work
from .supervising import progress, supervised

CHECKPOINT_SECONDS = 1.0
_ENOUGH_SECONDS = 0.15
_FEWEST_LANES = 1024  # with fewer, a model's calls cost more than the other cores gain
_MOST_ROUNDS_WITH_ROWS = 500  # a batch's rows are held in memory


@dataclass
class _Spans:
    """Cuts some deals into batches, each a first deal and the one after its last, by the pace so far."""

    job: CompiledJob
    executor: Executor
    first: int
    end: int
    deals_a_second: float = 0.0

    def __iter__(self) -> Iterator[tuple[int, int]]:
        settings, first, end, size = self.job.settings, self.first, self.end, 1
        with_rows = settings.observer and settings.observer.row_width
        most = _MOST_ROUNDS_WITH_ROWS // (settings.games_a_deal * settings.rules.rounds) if with_rows else end
        share = max(-(-(end - first) // self.executor.slots), _FEWEST_LANES)
        while first < end:
            paced = int(self.deals_a_second * self.executor.batch_seconds)
            # Small batches at the start, while the pace is a guess, and at the end, so that all slots finish together.
            closing = max((end - first) // (2 * self.executor.slots - 1), paced // 32)
            size = max(1, min(paced, 16 * size, most, closing))
            size = max(size, min(lanes_for(self.job), share))  # a model wants many games at once
            yield first, min(first + size, end)
            first += size


@dataclass
class Runner:
    executor: Executor = field(default_factory=Cores)
    checkpoints: Checkpoints | None = None
    command: str = ""  # what the user typed, to reproduce a failure
    progress: bool = True
    patience: float | None = None  # seconds after which one decision is an error, and no longer just a warning

    def play(self, job: Job, deals: int, title: str = "Playing", first_deal: int = 0) -> Totals:
        """The totals of so many deals, of which a checkpoint may hold some or all."""
        while True:
            with contextlib.suppress(Distrusted):  # that code now runs as plain Python, and a note will name the line
                return self._play(job, deals, title, first_deal)

    def _play(self, job: Job, deals: int, title: str, first_deal: int) -> Totals:
        name, totals = "", Totals.empty(job.cells)
        if self.checkpoints and not job.debug:
            name, totals = self.checkpoints.load(job.key, job, deals)
        if totals.deals == deals:
            return totals
        compiled = job.compile(deals - totals.deals)
        for who, refusal in compiled.refusals.items():
            tell_uncompiled(who, refusal)
        if self.checkpoints and compiled.plain and not job.debug:
            name = self.checkpoints.plain_name(job)
            if self.checkpoints.resume:
                name, totals = self.checkpoints.load(name, job, deals)
        BatchRun(compiled, 0, 0).run()  # loads the machine code, which is no part of the simulation's time
        spans = _Spans(compiled, self.executor, first_deal + totals.deals, first_deal + deals)
        started = time.perf_counter()
        with chance.restoring(compiled.plain or job.debug):
            totals = self._debug(job, spans) if job.debug else self._add_batches(job, spans, totals, name, title)
        totals.seconds = time.perf_counter() - started
        return totals

    def _debug(self, job: Job, spans: _Spans) -> Totals:
        """Plays on the main thread and with no progress bar, so that `breakpoint()` and `print` work."""
        batch_run = BatchRun(spans.job, spans.first, spans.end)
        result = batch_run.run()
        if isinstance(result, Failed):
            raise explain_batch(batch_run, job, self.command)
        return Totals.empty(job.cells).plus(result)

    def _add_batches(self, job: Job, spans: _Spans, totals: Totals, name: str, title: str) -> Totals:
        work = Work(functools.partial(play_batch, spans.job), spans.job.plain, files_of(spans.job.uncompiled))
        saved_deals, next_save = totals.deals, time.monotonic() + CHECKPOINT_SECONDS
        games = (spans.end - spans.first) * job.games_a_deal
        bar = progress(None, title, "games", total=games, unit_scale=True, disable=not self.progress)
        part: Totals | Failed = totals
        try:
            with bar, contextlib.closing(supervised(self.executor, work, spans, self.patience)) as parts:
                for part in parts:
                    if isinstance(part, Failed):
                        break
                    totals, spans.deals_a_second = totals.plus(part), part.deals / max(part.seconds, 1e-6)
                    bar.update(part.deals * job.games_a_deal)
                    if self.checkpoints and (now := time.monotonic()) > next_save:
                        self.checkpoints.save(name, totals)
                        saved_deals = totals.deals
                        next_save = time.monotonic() + max(CHECKPOINT_SECONDS, 20 * (time.monotonic() - now))
        finally:
            if self.checkpoints and totals.deals > saved_deals:
                self.checkpoints.save(name, totals)
        if isinstance(part, Failed):
            raise explain_failed(part, job, self.command)
        return totals


def decisions_a_second(job: Job, runner: Runner | None = None) -> float:
    """How fast a table plays on one core, from the first of ever longer runs that lasts long enough to time."""
    runner, deals = runner or Runner(Cores(1), progress=False), 1
    while (totals := runner.play(replace(job, observer=None), deals)).seconds < _ENOUGH_SECONDS:
        deals *= 4
    return totals[DECISIONS].total / totals.seconds
