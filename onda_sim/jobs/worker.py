"""A worker process, which runs users' plain Python beside the process that started it."""

import builtins
import contextlib
import functools
import gc
import io
import logging
import logging.handlers
import math
import multiprocessing
import os
import queue
import signal
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from ..errors import OndaError
from ..players.importing import import_script
from ..players.plain import HASH_SEED
from .shipping import Work
from .watching import Wait, longest_waits

_REPORT_SECONDS = 0.2
_DEFAULTS = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1", "PYTHONHASHSEED": HASH_SEED}
_logged: queue.SimpleQueue[logging.LogRecord] = queue.SimpleQueue()


class Worker:
    """The starter's handle on one worker process. Make it on a thread that need not hear Ctrl-C."""

    def __init__(self) -> None:
        from joblib.externals import loky

        multiprocessing.current_process().daemon = False  # Dask's processes are daemons, which may start none
        if os.name == "posix":
            resource_tracker.ensure_running()
            loky.backend.resource_tracker.ensure_running()
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])  # inherited, until the worker can ignore it
        self._reports, theirs = multiprocessing.Pipe(duplex=False)
        self._waits: list[Wait] = []
        self._reading, self._starter = threading.Lock(), os.getpid()
        environment = _DEFAULTS | dict(os.environ) | {"PYTHONSAFEPATH": "1"}  # or a user's random.py would be Python's
        self._process = loky.ProcessPoolExecutor(1, initializer=_begin, initargs=(theirs,), env=environment)
        self.submit(int)  # starts the process

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        return self._process.submit(function, *arguments)

    def play(self, work: Work, arguments: tuple[Any, ...] | None) -> Any:
        """The result of some work, with what it logged passed on. Without arguments, the work is only loaded."""
        levels = {name: logger.level for name, logger in _loggers().items() if logger.level}
        try:
            result, records = self.submit(_play, work, levels, arguments).result()
        except OndaError:
            raise
        except Exception as error:
            cause = " ".join(str(error).split())
            raise OndaError(f"a worker process failed while a strategy played: {cause}") from None
        for record in records:
            logging.getLogger(record.name).handle(record)
        return result

    def waits(self) -> list[Wait]:
        """Its slowest decisions, as it last reported them."""
        with self._reading, contextlib.suppress(EOFError, OSError):
            while self._reports.poll():
                self._waits = self._reports.recv()
        return self._waits

    def end(self, kill: bool = False) -> None:
        """Wait for the process to exit. Unless it is killed, Python finishes the files that are open in it."""
        if self._starter == os.getpid():  # a fork's copy of it is not the fork's to end
            self._process.shutdown(wait=True, kill_workers=kill)


# The rest runs in the worker


def _report(starter: Connection) -> None:
    """Tell the starter of slow decisions. The pipe breaks when that ends in any way, so no worker outlives it."""
    with contextlib.suppress(OSError):
        while True:
            starter.send(longest_waits())
            time.sleep(_REPORT_SECONDS)
    os._exit(0)


def _begin(starter: Connection) -> None:
    from joblib.externals.loky import process_executor

    process_executor._MAX_MEMORY_LEAK_SIZE = math.inf  # loky would take a large model for a leak, and start again
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the starter decides what Ctrl-C does
    os.dup2(2, 1)  # what a strategy prints must not reach the results
    sys.stdout = sys.stderr
    threading.Thread(target=_report, args=(starter,), daemon=True).start()
    gc.freeze()


def _loggers() -> dict[str, logging.Logger]:
    known = logging.root.manager.loggerDict.copy()
    return {"": logging.root} | {name: one for name, one in known.items() if isinstance(one, logging.Logger)}


@functools.cache
def _run_top_level(script: Path) -> None:
    """Runs a file for what it sets up in the process. The starter has written its files and output already."""
    real_open = io.open

    def open_harmlessly(file: Any, mode: str = "r", *more: Any, **options: Any) -> Any:
        return real_open(os.devnull if mode.strip("rbt") else file, mode.replace("x", "w"), *more, **options)

    logging.disable()
    builtins.open = io.open = open_harmlessly
    with contextlib.suppress(OndaError), contextlib.redirect_stdout(io.StringIO()) as unheard:
        with contextlib.redirect_stderr(unheard):
            import_script(script)
    builtins.open = io.open = real_open
    logging.disable(logging.NOTSET)


def _play(work: Work, levels: dict[str, int], arguments: tuple[Any, ...] | None) -> tuple[Any, list[logging.LogRecord]]:
    for script in work.scripts:
        _run_top_level(script)
    for logger in _loggers().values():
        logger.handlers, logger.propagate = [], True
    logging.root.addHandler(logging.handlers.QueueHandler(_logged))
    for name, level in ({"": logging.NOTSET} | levels).items():
        logging.getLogger(name).setLevel(level)
    result = None if arguments is None else work.function(*arguments)
    return result, [_logged.get() for _ in range(_logged.qsize())]
