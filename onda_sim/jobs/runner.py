"""Plays a job to its end: sizes the batches, shows progress, checkpoints, and answers Ctrl-C."""

import contextlib
import functools
import sys
import threading
import time
import uuid
from collections.abc import Iterator
from dataclasses import dataclass, field

from tqdm import tqdm

from ..errors import Distrusted
from ..loading.inputs import Inputs, flush_open_files
from .backends import Span, Threads
from .checkpoints import Checkpoints
from .executor import BatchExecutor, Failed
from .failures import explain_batch, explain_failed
from .forecast import FEWER_GAMES, SURE_AFTER_SECONDS, is_paced, tell_of_job
from .jobs import CompiledJob, Job, Totals
from .notes import BatchTimes, PlainPythonNotes
from .plain_batches import lanes_for
from .watching import Watchdog, name_stuck

CHECKPOINT_SECONDS = 1.0
_WARM_UPS = 4  # after so many times the least wait, the clock is the better guide
_FEWEST_LANES = 1024  # with fewer, a model's calls cost more than the other cores gain
_MOST_ROUNDS_WITH_ROWS = 500  # a batch's rows are held in memory


class _Dispatcher(threading.Thread):
    """Feeds the back end and adds up its results, so that the main thread is always free for Ctrl-C."""

    def __init__(self, backend: Threads, job: CompiledJob, totals: Totals, span: Span, inputs: list[Inputs]) -> None:
        super().__init__(daemon=True)
        self.inputs = inputs
        self.backend, self.job, self.totals, self.span = backend, job, totals, span
        self.run_id, self.stopping = uuid.uuid4().hex, False
        self.problem: Failed | BaseException | None = None
        self.times = BatchTimes()
        self._deals_a_second, self._batches, self._began = 0.0, 0, time.monotonic()

    def forecast(self) -> float:
        """The seconds that the whole span will take; 0 while it is too early to say.

        At first it goes by the latest batch, as the first may load a model, and workers have yet to join.
        """
        seconds, deals, slots = time.monotonic() - self._began, self.span[1] - self.span[0], self.backend.slots
        if seconds > _WARM_UPS * SURE_AFTER_SECONDS:
            return seconds * deals / (self.times.deals or slots * lanes_for(self.job))
        if seconds > SURE_AFTER_SECONDS and self._batches > 1:
            return deals / self._deals_a_second / slots
        return 0.0

    def _spans(self) -> Iterator[Span]:
        settings, (first, end), size = self.job.settings, self.span, 1
        with_rows = settings.observer and settings.observer.row_width
        most = _MOST_ROUNDS_WITH_ROWS // (len(settings.lineups) * settings.rules.rounds) if with_rows else end
        share = max(-(-(end - first) // self.backend.slots), _FEWEST_LANES)
        while first < end and not self.stopping:
            paced = int(self._deals_a_second * self.backend.batch_seconds)
            # Small batches at the start, while the pace is a guess, and at the end, so that all slots finish together.
            size = max(1, min(paced, 16 * size, most, max((end - first) // (2 * self.backend.slots - 1), paced // 32)))
            size = max(size, min(lanes_for(self.job), share))  # a model wants many games at once
            yield first, min(first + size, end)
            first += size

    def run(self) -> None:
        try:
            for part in self.backend.run(self.job, self._spans(), self.run_id):
                if isinstance(part, Failed):
                    self.problem = self.problem or part
                if self.problem or self.stopping:
                    self.stopping = True  # what comes after a gap cannot be added
                elif isinstance(part, Totals):
                    if part.inputs:
                        for inputs in self.inputs:
                            inputs.add(part.inputs)
                    self.totals, self.times = self.totals.plus(part), self.times.plus(part)
                    self._deals_a_second = part.deals / max(part.seconds, 1e-6)
                    self._batches += 1
        except BaseException as error:
            self.problem = self.problem or error


@dataclass
class Runner:
    backend: Threads = field(default_factory=Threads)
    checkpoints: Checkpoints | None = None
    command: str = ""  # what the user typed, to reproduce a failure
    progress: bool = True
    patience: float | None = None  # seconds after which one decision is an error, and no longer just a warning
    shorter: str = FEWER_GAMES  # how a user makes a long run shorter
    seconds: float = 0.0  # that its jobs have played for so far

    def play(self, job: Job, deals: int, title: str = "Playing", first_deal: int = 0) -> Totals:
        while True:
            with contextlib.suppress(Distrusted):  # what was played so far is right, and a note will name the line
                return self._play(job, deals, title, first_deal)

    def _play(self, job: Job, deals: int, title: str, first_deal: int) -> Totals:
        name = job.key if self.checkpoints else ""
        totals = self.checkpoints.load(name, job) if self.checkpoints else Totals.empty(job.cells)
        if self.checkpoints and totals.deals > deals:  # sums cannot be taken apart, and the longer run is kept
            name = f"{name}-{deals}"
            totals = self.checkpoints.load(name, job)
        if totals.deals == deals:
            return totals
        compiled, span = job.compile(deals - totals.deals), (first_deal + totals.deals, first_deal + deals)
        BatchExecutor(compiled, 0, 0).run()  # loads the machine code, which is no part of the simulation's time
        notes = PlainPythonNotes(job, compiled)
        dispatcher = _Dispatcher(self.backend, compiled, totals, span, job.inputs() if compiled.plain else [])
        started = time.perf_counter()
        if job.debug:
            totals = totals.plus(self._debug(job, compiled, span))
        else:
            totals = self._supervise(job, dispatcher, notes, name, deals, title)
        totals.seconds = time.perf_counter() - started
        if compiled.plain or job.debug:
            flush_open_files()
        notes.tell(dispatcher.times)
        return totals

    def _debug(self, job: Job, compiled: CompiledJob, span: Span) -> Totals:
        """On the main thread and with no progress bar, so that `breakpoint()` and `print` work."""
        executor = BatchExecutor(compiled, *span)
        result = executor.run()
        if isinstance(result, Failed):
            raise explain_batch(executor, job, self.command)
        return result

    def _supervise(
        self, job: Job, dispatcher: _Dispatcher, notes: PlainPythonNotes, name: str, deals: int, title: str
    ) -> Totals:
        games = len(job.lineups)
        bar = tqdm(
            desc=title,
            total=deals * games,
            initial=dispatcher.totals.deals * games,
            unit=" games",
            unit_scale=True,
            delay=0.5,
            mininterval=0.2 if sys.stderr.isatty() else 5,
            disable=not self.progress,
            leave=False,
        )
        saved_deals, next_save = dispatcher.totals.deals, time.monotonic() + CHECKPOINT_SECONDS
        plain = job if dispatcher.job.plain else None
        watchdog = Watchdog(functools.partial(self.backend.stuck_players, dispatcher.run_id), self.patience)
        dispatcher.start()
        try:
            while dispatcher.is_alive() and not dispatcher.problem:
                dispatcher.join(0.1)
                totals = dispatcher.totals
                bar.update(totals.deals * games - bar.n)
                if self.checkpoints and totals.deals > saved_deals and (now := time.monotonic()) > next_save:
                    self.checkpoints.save(name, totals, plain)
                    saved_deals = totals.deals
                    next_save = time.monotonic() + max(CHECKPOINT_SECONDS, 20 * (time.monotonic() - now))
                if dispatcher.times.is_known:
                    notes.tell(dispatcher.times, bar.clear)
                watchdog.look()
                if (self.progress or is_paced()) and (seconds := dispatcher.forecast()):
                    tell_of_job(seconds, self.seconds, self.shorter, is_known=dispatcher.times.deals > 0)
        except BaseException:
            dispatcher.stopping = True
            bar.close()
            name_stuck(self.backend.halt(dispatcher.run_id))
            raise
        finally:
            bar.close()
            self.seconds += dispatcher.times.seconds / self.backend.slots
            if self.checkpoints and dispatcher.totals.deals > saved_deals:
                self.checkpoints.save(name, dispatcher.totals, plain)
        if isinstance(dispatcher.problem, Failed):
            raise explain_failed(dispatcher.problem, job, self.command)
        if dispatcher.problem:
            raise dispatcher.problem
        return dispatcher.totals
