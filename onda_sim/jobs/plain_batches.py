"""Runs one batch of a job that has plain Python in it, in whichever process it has reached."""

import collections
import ctypes
import functools
import time

import numpy as np

from ..engine.probes import MOST_PROBE_ROWS, PROBE_ROW_WORDS
from ..engine.tally import Cell
from ..jit.dependencies import CodeDependencies
from ..jit.primitives import WORD, address_of
from ..players.plain import chance
from ..players.plain.lanes import MOST_LANES, LaneMatches, in_lanes, untouched_memory
from .executor import BatchExecutor, Failed, rows_a_deal
from .failures import story_of
from .jobs import CompiledJob, Totals

_BYTES_OF_ALL_LANES = 256 << 20  # for their cells and rows
_ADDRESS_BYTES_OF_PROBES = 512 << 20  # hardly touched, but `ulimit -v` counts it
_PROBE_BYTES = MOST_PROBE_ROWS * PROBE_ROW_WORDS * WORD
_WATCHED_BATCHES = 2  # digesting a large model after every batch would cost too much
_batches_played: collections.Counter[tuple[str, ...]] = collections.Counter()  # by the digests of their plain Python


def lanes_for(job: CompiledJob) -> int:
    """How many deals are played side by side."""
    if not job.batched:
        return 1
    settings = job.settings
    row_words = settings.observer.row_width * rows_a_deal(settings) if settings.observer else 0
    most = min(MOST_LANES, _ADDRESS_BYTES_OF_PROBES // _PROBE_BYTES) if job.has_probe else MOST_LANES
    return max(1, min(most, _BYTES_OF_ALL_LANES // (settings.cells * ctypes.sizeof(Cell) + row_words * WORD)))


def _is_nested(executor: BatchExecutor) -> bool:
    return executor.job.has_probe or len(executor.seating.everyone) > len(executor.job.bots)


def _executors(job: CompiledJob, first: int, end: int) -> list[BatchExecutor]:
    count = max(1, min(lanes_for(job), end - first))
    starts = [first + (end - first) * lane // count for lane in range(count + 1)]
    leader = BatchExecutor(job, starts[0], starts[1])
    nested = _is_nested(leader)
    found = [leader]
    for start, stop in zip(starts[1:], starts[2:], strict=False):
        found.append(BatchExecutor(job, start, stop, like=leader, matches=LaneMatches(leader.matches, nested)))
        if job.has_probe:
            record = found[-1].record
            record.owned_rows, record.probe_rows = untouched_memory(_PROBE_BYTES)
    return found


def _failure(executors: list[BatchExecutor], results: list[Totals | Failed]) -> Failed | None:
    failed = [pair for pair in zip(executors, results, strict=True) if isinstance(pair[1], Failed)]
    if not failed:
        return None
    blamed = {seated.batched.blamed for seated in executors[0].seating.everyone if seated.batched and seated.errors}
    to_blame = (pair for pair in failed if blamed & set(map(address_of, pair[0].matches.all)))
    executor, result = next(to_blame, failed[0])
    assert isinstance(result, Failed)
    if not executor.seating.raised or executor.batch.deal >= executor.batch.end_deal:
        return result
    return Failed(executor.batch.deal, executor.batch.deal + 1, story_of(executor), executor.batch.lineup)


class PlainBatches:
    """Called with a first deal, the one after the last, and the run's id."""

    def __init__(self, job: CompiledJob) -> None:
        self.job = job
        question = CodeDependencies(job.plain_probe).digest
        self._players = (question, *(bot.strategy.digest for bot in job.uncompiled))

    def _digests(self) -> dict[str, str]:
        found = {bot.label: bot.strategy.dependencies().digest for bot in self.job.uncompiled}
        return found | {"the study's question": CodeDependencies(self.job.plain_probe).digest}

    def __call__(self, first: int, end: int, run_id: str = "") -> Totals | Failed:
        _batches_played[self._players] += 1
        watching = _batches_played[self._players] <= _WATCHED_BATCHES
        digests, states = (self._digests(), chance.library_states()) if watching else ({}, {})
        result = self._play(first, end, run_id)
        if watching and isinstance(result, Totals):
            consequence = "results may depend on --threads and differ from run to run"
            result.notes += [
                f"{name} changes a global or class attribute while it plays. If its choices depend on that, "
                f"{consequence}. Memory belongs in `self` of a `class Player`."
                for name, digest in self._digests().items()
                if digest != digests[name]
            ]
            result.notes += [
                f"something draws from the global generator of `{name}`, unseeded, so {consequence}. "
                "Draw from view.random(), or from batch.random."
                for name, state in chance.library_states().items()
                if state != states.get(name, state)
            ]
        return result

    def _play(self, first: int, end: int, run_id: str) -> Totals | Failed:
        started, executors = time.perf_counter(), _executors(self.job, first, end)
        with chance.restoring(executors[0].seating.generators):
            if len(executors) == 1:
                results = [executors[0].run(run_id)]
            else:
                results = in_lanes(
                    [functools.partial(executor.run, run_id) for executor in executors],
                    [executor.matches for executor in executors] if _is_nested(executors[0]) else (),
                )
        if failed := _failure(executors, results):
            return failed
        parts = [part for part in results if isinstance(part, Totals)]
        cells = functools.reduce(np.add, (part.cells for part in parts))
        rows = [rows for part in parts for rows in part.row_parts]
        seconds = time.perf_counter() - started
        deals, inputs = sum(part.deals for part in parts), executors[0].seating.inputs()
        return Totals(cells, deals, [np.concatenate(rows)] if rows else [], seconds, inputs=inputs)
