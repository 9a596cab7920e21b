"""Gives plain Python all cores. Threads share the GIL, so this process takes one batch and loky's workers the rest.

A worker is started only once a batch has had to wait, and is given batches only once it is ready. So a short run
never waits for one.
"""

import contextlib
import logging
import multiprocessing
import os
import queue
import signal
import threading
import time
import weakref
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from ..errors import OndaError
from ..loading import HASH_SEED
from ..loading.fallback import tell_once
from ..loading.inputs import Inputs
from . import worker
from .shipping import NotShippable, Shipment
from .watching import Wait, longest_waits, running

WAIT_BEFORE_STARTING_SECONDS = 0.3
_DEFAULTS = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_DEFAULTS["PYTHONHASHSEED"] = HASH_SEED
_STARTING = threading.Lock()
_busy: dict["_Worker", str] = {}  # with the run's id


def _allow_children() -> None:
    """Dask's and a Pool's processes are daemons, which may start none. Ours end with their parent, so they may."""
    from multiprocessing import resource_tracker

    from joblib.externals.loky.backend import resource_tracker as lokys_tracker

    multiprocessing.current_process().daemon = False
    if os.name == "posix":
        resource_tracker.ensure_running()
        lokys_tracker.ensure_running()
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])  # inherited, until the worker can ignore it


class _Worker:
    """Made on a thread of its own."""

    def __init__(self) -> None:
        from joblib.externals import loky

        self._reports, theirs = multiprocessing.Pipe(duplex=False)
        self._waits: list[Wait] = []
        self._reading, self._pid = threading.Lock(), os.getpid()
        with _STARTING:
            added = {"PYTHONSAFEPATH"} - set(os.environ)  # or a user's random.py would stand in for Python's
            os.environ.update(dict.fromkeys(added, "1"))
            try:
                _allow_children()
                self._executor = loky.ProcessPoolExecutor(
                    1, initializer=worker.begin, initargs=(theirs,), env=_DEFAULTS | dict(os.environ)
                )
                self._executor.submit(int)  # starts the process
            finally:
                for name in added:
                    del os.environ[name]

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return self._executor.submit(function, *arguments).result()
        except OndaError:
            raise
        except Exception as error:
            cause = " ".join(str(error).split())
            raise OndaError(f"a worker process failed while a strategy played: {cause}") from None

    def waits(self) -> list[Wait]:
        with self._reading, contextlib.suppress(EOFError, OSError):
            while self._reports.poll():
                self._waits = self._reports.recv()
        return self._waits

    def kill(self, wait: bool = False) -> None:
        if self._pid == os.getpid():  # a fork's copy of it is not the fork's to end
            self._executor.shutdown(wait=wait, kill_workers=True)


def _kill_all(workers: list[_Worker]) -> None:
    for one in workers:
        one.kill()


class _Pool:
    """Its workers end when it is dropped."""

    def __init__(self) -> None:
        self._free: queue.SimpleQueue[_Worker | None] = queue.SimpleQueue()
        self._free.put(None)  # this process
        self._lock, self._started = threading.Lock(), list[_Worker]()
        self._size = self._callers = 0
        self._waited, self._not_started, self.is_whole = 0.0, "", True
        weakref.finalize(self, _kill_all, self._started)

    @staticmethod
    def _start(started: list[_Worker], pool: "weakref.ref[_Pool]", setting: tuple[Any, ...]) -> None:
        try:
            started.append(new := _Worker())
            if pool():
                new.call(int)  # a large message to a worker that is killed before it reads would never be let go
            with contextlib.suppress(NotShippable):  # `run` finds that out again, and says so
                if pool():
                    new.call(worker.prepare, *setting)
        except (OSError, RuntimeError, OndaError) as error:
            if alive := pool():
                alive._not_started = str(error)
            return
        if alive := pool():
            alive._free.put(new)
        else:
            new.kill()

    def _take(self, setting: tuple[Any, ...]) -> _Worker | None:
        while True:
            started = time.monotonic()
            try:
                return self._free.get(timeout=0.05)
            except queue.Empty:
                pass
            finally:
                with self._lock:
                    self._waited += time.monotonic() - started
                    while self._waited >= WAIT_BEFORE_STARTING_SECONDS and self._size < self._callers - 1:
                        self._size += 1
                        arguments = self._started, weakref.ref(self), setting
                        threading.Thread(target=self._start, args=arguments, daemon=True).start()

    def run(self, work: Shipment, scripts: list[Path], arguments: tuple[Any, ...], run_id: str) -> Any:
        if self._not_started:  # told only now, as the end of a run also stops a worker from starting
            tell_once(f"plain Python has fewer cores, as a worker did not start ({self._not_started}).", "no worker")
        setting = scripts, worker.log_levels(), work
        with self._lock:
            self._callers += 1
        taken = self._take(setting)
        try:
            if taken is None:
                return work.value(*arguments)
            _busy[taken] = run_id
            result, records = taken.call(worker.play, *setting, *arguments)
        except OndaError:
            self.is_whole &= taken is None
            raise
        finally:
            with self._lock:
                self._callers -= 1
            if taken:
                del _busy[taken]
            self._free.put(taken)
        for record in records:
            logging.getLogger(record.name).handle(record)
        return result


class Workers:
    """The workers of one run. They are replaced when a new one would start in other surroundings."""

    def __init__(self) -> None:
        self._pool, self._surroundings = _Pool(), None
        self._scripts: dict[Path, Inputs] = {}

    def pool(self, scripts: Mapping[Path, Inputs]) -> _Pool:
        with _STARTING:
            surroundings: Any = os.getpid(), Path.cwd(), dict(os.environ)
        reloaded = any(self._scripts.get(path, inputs) is not inputs for path, inputs in scripts.items())
        if reloaded or surroundings != self._surroundings or not self._pool.is_whole:
            self._pool, self._surroundings, self._scripts = _Pool(), surroundings, {}
        self._scripts |= scripts
        return self._pool


class PlainWork:
    """A function that runs plain Python. Many threads may call it at once: each call gets a process to itself.

    `scripts` are the users' files that it was loaded from. Without `workers`, it runs here, one call at a time.
    """

    def __init__(self, function: Callable[..., Any], workers: Workers | None, scripts: Mapping[Path, Inputs]) -> None:
        self._work, self._scripts, self._turn = Shipment(function), list(scripts), threading.Lock()
        self._pool = workers and workers.pool(scripts)
        try:
            if self._pool:
                self._work.pack()
            if self._pool and (writing := [path for path, inputs in scripts.items() if inputs.overwrites]):
                raise NotShippable(f"{writing[0].name} writes a file that a second process would overwrite")
        except NotShippable as problem:
            self._stay(problem)

    def _stay(self, problem: NotShippable) -> None:
        tell_once(f"{problem}, so it plays on one core.")
        self._pool = None

    def __call__(self, *arguments: Any, run_id: str = "") -> Any:
        if pool := self._pool:
            try:
                return pool.run(self._work, self._scripts, arguments, run_id)
            except NotShippable as problem:
                self._stay(problem)
        with self._turn:
            return self._work.value(*arguments)


def _working_on(run_id: str) -> list[_Worker]:
    return [one for one, owner in list(_busy.items()) if owner == run_id]


def stuck_players(run_id: str, seconds: float) -> list[str]:
    """Who has been at one decision for this long, here or in a worker."""
    waits = [*longest_waits(run_id), *(wait for one in _working_on(run_id) for wait in one.waits())]
    return [wait.who for wait in waits if wait.seconds >= seconds]


def halt(run_id: str) -> list[str]:
    """Tell a run's batches to stop, and name the players that are too stuck to hear it."""
    for play in running(run_id):
        play.stop()
    stuck_players(run_id, 0)
    time.sleep(0.5)
    stuck = stuck_players(run_id, 0.5)
    for one in _working_on(run_id):
        one.kill(wait=True)
    return stuck


def _forget_parent() -> None:
    global _STARTING
    _STARTING = threading.Lock()
    _busy.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_parent)
