"""The life of a worker process, which plays plain Python for the process that started it."""

import contextlib
import functools
import gc
import io
import logging
import logging.handlers
import os
import queue
import signal
import sys
import threading
import time
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from ..errors import OndaError
from ..loading.importing import import_script
from ..loading.inputs import flush_open_files
from .shipping import Shipment
from .watching import longest_waits

_REPORT_SECONDS = 0.2
_logged: queue.SimpleQueue[logging.LogRecord] = queue.SimpleQueue()


def _report(parent: Connection) -> None:
    """The pipe breaks when the parent ends, however it ends. So no worker outlives it."""
    with contextlib.suppress(OSError):
        while True:
            parent.send(longest_waits())
            time.sleep(_REPORT_SECONDS)
    os._exit(0)


def begin(parent: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C does
    os.dup2(2, 1)  # what a strategy prints must not reach the results
    sys.stdout = sys.stderr
    threading.Thread(target=_report, args=(parent,), daemon=True).start()
    gc.freeze()


def _loggers() -> dict[str, logging.Logger]:
    named = {
        name: one for name, one in logging.root.manager.loggerDict.copy().items() if isinstance(one, logging.Logger)
    }
    return {"": logging.root, **named}


def log_levels() -> dict[str, int]:
    return {name: logger.level for name, logger in _loggers().items() if logger.level}


@functools.cache
def _run_top_level(script: Path) -> None:
    """For what it sets up in the process. The code that plays is the parent's, whatever the file says by now."""
    logging.disable()
    with contextlib.suppress(OndaError), contextlib.redirect_stdout(io.StringIO()):
        with contextlib.redirect_stderr(io.StringIO()):
            import_script(script)
    logging.disable(logging.NOTSET)


def prepare(scripts: list[Path], levels: dict[str, int], work: Shipment) -> None:
    """`work` has been unpacked by now. Whatever is logged here goes to the parent's handlers."""
    for script in scripts:
        _run_top_level(script)
    for logger in _loggers().values():
        logger.handlers, logger.propagate = [], True
    logging.root.addHandler(logging.handlers.QueueHandler(_logged))
    for name, level in ({"": logging.NOTSET} | levels).items():
        logging.getLogger(name).setLevel(level)


def play(
    scripts: list[Path], levels: dict[str, int], work: Shipment, *arguments: Any
) -> tuple[Any, list[logging.LogRecord]]:
    prepare(scripts, levels, work)
    result = work.value(*arguments)
    flush_open_files()
    return result, [_logged.get() for _ in range(_logged.qsize())]
