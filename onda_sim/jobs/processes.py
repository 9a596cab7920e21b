"""Gives plain Python all cores. Threads share the GIL, so this process takes one batch and workers take the rest.

Workers are started only once a batch has had to wait, so a short run never pays for them. They end when their pipe
closes, and so never outlive this process, however it ends.
"""

import contextlib
import itertools
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import IO, Any

from ..errors import OndaError
from ..loading.fallback import tell_once
from .shipping import NotShippable, Shipment

WAIT_BEFORE_STARTING_SECONDS = 0.3
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_START = "import sys; sys.path[:] = sys.argv[1:]; from onda_sim.jobs.processes import serve; serve()"


def _send(pipe: IO[bytes], message: Any) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def serve() -> None:
    """A worker's life. Each call has its own thread, so that a busy worker still answers questions about itself."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C does
    requests, replies, lock = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"), threading.Lock()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # what a strategy prints must reach neither the pipe nor the results
    sys.stdout = sys.stderr

    def answer(number: int, call: bytes) -> None:
        try:
            function, arguments = pickle.loads(call)
            reply = pickle.dumps((function(*arguments), None))
        except BaseException as error:
            told = error if isinstance(error, OndaError) else OndaError(f"a worker failed: {error!r}")
            reply = pickle.dumps((None, told))
        with lock, contextlib.suppress(OSError):
            _send(replies, (number, reply))

    with contextlib.suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            threading.Thread(target=answer, args=pickle.load(requests), daemon=True).start()
    os._exit(0)


class _Worker:
    def __init__(self) -> None:
        command = [sys.executable, "-c", _START, *sys.path]
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=_ONE_THREAD | dict(os.environ)
        )
        self._calls: dict[int, Future[Any]] = {}
        self._numbers, self._lock = itertools.count(), threading.Lock()
        self.alive = True
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        assert self.process.stdin and self.process.stdout
        with contextlib.suppress(EOFError, OSError, pickle.UnpicklingError), self.process.stdout as replies:
            while True:
                number, reply = pickle.load(replies)
                self._calls.pop(number).set_result(pickle.loads(reply))
        status = self.process.wait()
        with self._lock, contextlib.suppress(OSError), self.process.stdin:
            self.alive = False
        for future in self._calls.values():
            future.set_result((None, OndaError(f"a worker process ended with status {status} while a strategy played")))

    def call(self, function: Callable[..., Any], *arguments: Any, seconds: float | None = None) -> Any:
        assert self.process.stdin
        future: Future[Any] = Future()
        call = pickle.dumps((function, arguments))
        with self._lock, contextlib.suppress(OSError):
            if not self.alive:
                raise OndaError("a worker process has ended")
            number = next(self._numbers)
            self._calls[number] = future
            _send(self.process.stdin, (number, call))
        result, error = future.result(seconds)
        if error:
            raise error
        return result


def _load(work: Shipment) -> None:
    """Unpacking it was the point."""


def _apply(work: Shipment, *arguments: Any) -> Any:
    return work.value(*arguments)


class _Pool:
    def __init__(self) -> None:
        self._free: queue.SimpleQueue[_Worker | None] = queue.SimpleQueue()
        self._free.put(None)  # this process
        self._lock = threading.Lock()
        self._busy: dict[_Worker, str] = {}
        self._workers = self._callers = 0
        self._waited = 0.0

    def _start_worker(self, work: Shipment) -> None:
        worker = None
        try:
            worker = _Worker()
            with contextlib.suppress(NotShippable):  # `run` finds that out again, and says so
                worker.call(_load, work)
            self._free.put(worker)
        except (OSError, OndaError) as error:
            tell_once(f"plain Python has fewer cores, as a worker process did not start ({error}).", "no worker")

    def _take(self, work: Shipment) -> "_Worker | None":
        while True:
            started = time.monotonic()
            with contextlib.suppress(queue.Empty):
                try:
                    worker = self._free.get(timeout=0.05)
                finally:
                    self._waited += time.monotonic() - started
                    self._grow(work)
                if worker is None or worker.alive:
                    return worker
                with self._lock:
                    self._workers -= 1

    def _grow(self, work: Shipment) -> None:
        with self._lock:
            while self._waited >= WAIT_BEFORE_STARTING_SECONDS and self._workers < self._callers - 1:
                self._workers += 1
                threading.Thread(target=self._start_worker, args=(work,), daemon=True).start()

    def run(self, work: Shipment, arguments: tuple[Any, ...], run_id: str) -> Any:
        with self._lock:
            self._callers += 1
        worker = self._take(work)
        try:
            if worker is None:
                return _apply(work, *arguments)
            self._busy[worker] = run_id
            return worker.call(_apply, work, *arguments)
        finally:
            with self._lock:
                self._callers -= 1
            if worker:
                del self._busy[worker]
            self._free.put(worker)

    def working_on(self, run_id: str) -> list[_Worker]:
        return [worker for worker, owner in list(self._busy.items()) if owner == run_id]


_pool = _Pool()


class PlainWork:
    """A function that runs plain Python. Many threads may call it at once: each call gets a process to itself."""

    def __init__(self, function: Callable[..., Any], threads: int) -> None:
        self._work, self._stays_here, self._turn = Shipment(function), threads <= 1, threading.Lock()
        try:
            if not self._stays_here:
                self._work.pack()
        except NotShippable as problem:
            self._stay(problem)

    def _stay(self, problem: NotShippable) -> None:
        tell_once(f"{problem}, so it plays on one core.")
        self._stays_here = True

    def __call__(self, *arguments: Any, run_id: str = "") -> Any:
        if not self._stays_here:
            try:
                return _pool.run(self._work, arguments, run_id)
            except NotShippable as problem:
                self._stay(problem)
        with self._turn:
            return _apply(self._work, *arguments)


def ask_workers(run_id: str, function: Callable[..., list[str]], *arguments: Any) -> list[str]:
    """The answers of the workers that are busy with a run, as far as they come at once."""
    answers: list[str] = []
    for worker in _pool.working_on(run_id):
        with contextlib.suppress(TimeoutError, OndaError):
            answers += worker.call(function, *arguments, seconds=0.3)
    return answers


def stop_workers(run_id: str) -> None:
    for worker in _pool.working_on(run_id):
        worker.alive = False
        worker.process.kill()
