"""Runs one batch of a job in whichever process it has reached, with what plain Python needs there."""

import ctypes
import functools
import itertools
import time

import numpy as np

from ..engine.probes import PROBE_BYTES
from ..engine.tally import Cell
from ..jit.primitives import WORD, address_of
from ..players.plain.lanes import MOST_LANES, in_lanes
from .batches import BatchRun, Failed, rows_a_deal
from .failures import story_of
from .jobs import CompiledJob, Totals

_BYTES_OF_ALL_LANES = 256 << 20  # for their cells and rows
_ADDRESS_BYTES_OF_PROBES = 512 << 20  # hardly touched, but `ulimit -v` counts it


def lanes_for(job: CompiledJob) -> int:
    """How many deals are played side by side."""
    if not job.batched:
        return 1
    settings = job.settings
    row_words = settings.observer.row_width * rows_a_deal(settings) if settings.observer else 0
    most = min(MOST_LANES, _ADDRESS_BYTES_OF_PROBES // PROBE_BYTES) if job.has_probe else MOST_LANES
    return max(1, min(most, _BYTES_OF_ALL_LANES // (settings.cells * ctypes.sizeof(Cell) + row_words * WORD)))


def _batch_runs(job: CompiledJob, first: int, end: int) -> list[BatchRun]:
    count = max(1, min(lanes_for(job), end - first))
    starts = [first + (end - first) * lane // count for lane in range(count + 1)]
    leader = BatchRun(job, starts[0], starts[1])
    return [leader, *(BatchRun(job, start, stop, leader) for start, stop in itertools.pairwise(starts[1:]))]


def _failure(batch_runs: list[BatchRun], results: list[Totals | Failed]) -> Failed | None:
    failed = [pair for pair in zip(batch_runs, results, strict=True) if isinstance(pair[1], Failed)]
    if not failed:
        return None
    blamed = {seated.batched.blamed for seated in batch_runs[0].seating.everyone if seated.batched and seated.errors}
    to_blame = (pair for pair in failed if blamed & set(map(address_of, pair[0].matches.all)))
    batch_run, result = next(to_blame, failed[0])
    assert isinstance(result, Failed)
    if not batch_run.seating.raised or batch_run.batch.deal >= batch_run.batch.end_deal:
        return result
    return Failed(batch_run.batch.deal, batch_run.batch.deal + 1, story_of(batch_run), batch_run.batch.lineup)


def play_batch(job: CompiledJob, first: int, end: int) -> Totals | Failed:
    """Play the deals from `first` to before `end`. A model's are played side by side."""
    if not job.plain:
        return BatchRun(job, first, end).run()
    started, batch_runs = time.perf_counter(), _batch_runs(job, first, end)
    if len(batch_runs) == 1:
        results = [batch_runs[0].run()]
    else:
        with_lists = [batch_run.matches for batch_run in batch_runs] if batch_runs[0].nested else []
        results = in_lanes([batch_run.run for batch_run in batch_runs], with_lists)
    if failed := _failure(batch_runs, results):
        return failed
    parts = [part for part in results if isinstance(part, Totals)]
    cells = functools.reduce(np.add, (part.cells for part in parts))
    rows = [rows for part in parts for rows in part.row_parts]
    deals, seconds = sum(part.deals for part in parts), time.perf_counter() - started
    return Totals(cells, deals, [np.concatenate(rows)] if rows else [], seconds)
