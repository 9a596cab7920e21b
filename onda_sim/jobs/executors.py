"""Where work runs. `Cores` is the executor of this machine, and `cluster.Cluster` that of a Dask cluster."""

import queue
import threading
import weakref
from concurrent.futures import Future
from typing import Any, Protocol

import joblib

from ..jit.waiting import in_background
from ..players.fallback import tell_once
from .shipping import NotShippable, Work
from .watching import Wait, as_part_of, current_run, longest_waits, stop_play
from .worker import Worker

WAIT_BEFORE_STARTING_SECONDS = 0.3  # a shorter run is over before a worker could help


class Executor(Protocol):
    """Runs calls of some work side by side. A `run_id` says which supervised run they belong to."""

    slots: int  # how many calls keep it busy
    batch_seconds: float  # how long a call should take

    def submit(self, run_id: str, work: Work, arguments: tuple[Any, ...]) -> Future[Any]: ...

    def waits(self, run_id: str) -> list[Wait]:
        """The run's slowest decisions."""

    def stop(self, run_id: str, kill: bool) -> None:
        """Tell the run's calls to end. With `kill`, end the processes of those that have not."""

    def close(self) -> None:
        """End its worker processes. Later work gets fresh ones."""


class _Processes:
    """This process and its workers, each of which plays one call of plain Python at a time.

    The workers start a moment after the first call, and get calls only once they are ready. So nothing waits for them.
    """

    def __init__(self, workers: int) -> None:
        self.busy: dict[Any, str] = {}  # by worker: the id of the run that it plays for
        self._free: queue.SimpleQueue[Worker | None] = queue.SimpleQueue()
        self._free.put(None)  # this process
        self._here = threading.Lock()
        self._workers, self._started = workers, 0
        self._ready: dict[Worker, bool] = {}
        self._ended, self._lock = threading.Event(), threading.Lock()

    def _start(self, work: Work) -> None:
        try:
            if self._ended.wait(WAIT_BEFORE_STARTING_SECONDS):
                return
            with self._lock:
                if self._ended.is_set():
                    return
                self._ready[worker := Worker()] = False
            worker.submit(int).result()  # a large message to a worker that is killed before it reads is never let go
            worker.play(work, None)
            self._ready[worker] = True
            self._free.put(worker)
        except Exception as error:
            if not self._ended.is_set():
                tell_once(f"plain Python has fewer cores, as a worker did not start ({error}).", "no worker")

    def call(self, work: Work, arguments: tuple[Any, ...]) -> Any:
        try:
            with self._lock:
                if self._workers:
                    work.pack()
                for _ in range(self._workers - self._started):
                    in_background(self._start, work)
                self._started = self._workers
            return self._call_in(self._free.get(), work, arguments)
        except NotShippable as problem:
            tell_once(f"{problem}, so it plays on one core.")
        with self._here:
            return work.function(*arguments)

    def _call_in(self, worker: Worker | None, work: Work, arguments: tuple[Any, ...]) -> Any:
        try:
            if worker is None:
                with self._here:
                    return work.function(*arguments)
            self.busy[worker] = current_run()
            return worker.play(work, arguments)
        finally:
            self.busy.pop(worker, None)
            self._free.put(worker)

    def end(self) -> None:
        with self._lock:
            self._ended.set()
        for worker, ready in list(self._ready.items()):
            worker.end(kill=not ready or worker in self.busy)


class Cores:
    """This machine's cores. Compiled code releases the GIL, so it gets threads. Plain Python gets processes."""

    batch_seconds = 0.2

    def __init__(self, threads: int | None = None) -> None:
        self.slots = threads or joblib.cpu_count()
        self._fresh_processes()

    def _fresh_processes(self) -> None:
        self._processes = _Processes(self.slots - 1)
        self._end_processes = weakref.finalize(self, self._processes.end)

    def call(self, work: Work, arguments: tuple[Any, ...]) -> Any:
        """The result of one call. Many threads may ask at once."""
        return self._processes.call(work, arguments) if work.plain else work.function(*arguments)

    def submit(self, run_id: str, work: Work, arguments: tuple[Any, ...]) -> Future[Any]:
        return in_background(as_part_of, run_id, self.call, work, arguments)

    def waits(self, run_id: str) -> list[Wait]:
        workers = [worker for worker, owner in list(self._processes.busy.items()) if owner == run_id]
        return [*longest_waits(run_id), *(wait for worker in workers for wait in worker.waits())]

    def stop(self, run_id: str, kill: bool) -> None:
        stop_play(run_id)
        if kill:  # a player that is stuck in this process keeps its place, too
            self.close()

    def close(self) -> None:
        self._end_processes()
        self._fresh_processes()
