"""Where batches run. Both back ends go through joblib and return results in order."""

from collections.abc import Iterable, Iterator

import joblib

from . import executor
from .executor import BatchExecutor, Failed
from .jobs import CompiledJob, Totals

Span = tuple[int, int]  # a first deal and the one after the last


def run_span(job: CompiledJob, span: Span, run_id: str) -> Totals | Failed:
    return BatchExecutor(job, *span).run(run_id)


class Threads:
    """This machine's cores. The engine releases the GIL."""

    batch_seconds = 0.2

    def __init__(self, threads: int | None = None) -> None:
        self.slots = threads or joblib.cpu_count()

    def run(self, job: CompiledJob, spans: Iterable[Span], run_id: str) -> Iterator[Totals | Failed]:
        parallel = joblib.Parallel(self.slots, backend="threading", return_as="generator", batch_size=1)
        return parallel(joblib.delayed(run_span)(job, span, run_id) for span in spans)

    def stuck_players(self, run_id: str, seconds: float) -> list[str]:
        return executor.stuck_players(run_id, seconds)

    def halt(self, run_id: str) -> list[str]:
        return executor.halt(run_id)

    def close(self) -> None:
        """Threads end with their job."""
