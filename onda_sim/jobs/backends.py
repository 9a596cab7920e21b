"""Where batches run. Every back end returns results in order."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

import joblib

from ..loading.inputs import Inputs
from . import processes
from .executor import BatchExecutor, Failed
from .jobs import CompiledJob, Totals
from .plain_batches import PlainBatches
from .processes import PlainWork, Workers

Span = tuple[int, int]  # a first deal and the one after the last


def span_runner(
    job: CompiledJob, workers: Workers | None, scripts: Mapping[Path, Inputs]
) -> Callable[[Span, str], Totals | Failed]:
    """A function that many threads may call at once, with a span and the run's id."""
    if not job.plain:
        return lambda span, run_id: BatchExecutor(job, *span).run(run_id)
    work = PlainWork(PlainBatches(job), workers, scripts)
    return lambda span, run_id: work(*span, run_id, run_id=run_id)


class Threads:
    """This machine's cores. The engine releases the GIL, and plain Python is handed on to processes."""

    batch_seconds = 0.2

    def __init__(self, threads: int | None = None) -> None:
        self.slots = threads or joblib.cpu_count()
        self._workers = Workers() if self.slots > 1 else None

    def run(self, job: CompiledJob, spans: Iterable[Span], run_id: str) -> Iterator[Totals | Failed]:
        parallel = joblib.Parallel(self.slots, backend="threading", return_as="generator", batch_size=1)
        run_span = joblib.delayed(span_runner(job, self._workers, job.plain_scripts()))
        return parallel(run_span(span, run_id) for span in spans)

    def stuck_players(self, run_id: str, seconds: float) -> list[str]:
        return processes.stuck_players(run_id, seconds)

    def halt(self, run_id: str) -> list[str]:
        return processes.halt(run_id)

    def close(self) -> None:
        """Threads end with their job."""
