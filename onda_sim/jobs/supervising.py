"""Keeps an executor busy, shows progress, names a player that is stuck, and answers Ctrl-C."""

import collections
import itertools
import sys
import time
import uuid
from collections.abc import Generator, Iterable
from concurrent import futures
from typing import Any

from tqdm import tqdm

from ..errors import StrategyError
from .executors import Executor
from .shipping import Work
from .watching import Wait

WARN_STUCK_SECONDS = 10.0
_LOOK_SECONDS = 0.5
_MOST_WAITING = 8  # results a slot, behind one that is late


def progress(items: Iterable[Any] | None, title: str, unit: str, **options: Any) -> tqdm:
    """A bar with the time left, which shows only for slow work. In a log it is a line every few seconds."""
    pause = 0.2 if sys.stderr.isatty() else 5
    return tqdm(items, title, unit=f" {unit}", delay=max(pause, 0.5), mininterval=pause, leave=False, **options)


def _stuck(executor: Executor, run_id: str, seconds: float) -> list[Wait]:
    return list({wait.who: wait for wait in executor.waits(run_id) if wait.seconds >= seconds}.values())


def _halt(executor: Executor, run_id: str, calls: Iterable[futures.Future[Any]]) -> None:
    executor.stop(run_id, kill=False)
    executor.waits(run_id)
    if futures.wait(calls, _LOOK_SECONDS).not_done:
        for wait in _stuck(executor, run_id, _LOOK_SECONDS):
            print(f"Stuck in {wait.who}: it has not returned from a decision.", file=sys.stderr)
    executor.stop(run_id, kill=True)


def supervised(
    executor: Executor, work: Work, calls: Iterable[tuple[Any, ...]], patience: float | None = None
) -> Generator[Any, None, None]:
    """The results of some calls, in order. With `patience`, a decision of so many seconds is an error.

    The next call's arguments are taken only when a slot is free, so they may depend on the results so far.
    """
    run_id, calls, waiting = uuid.uuid4().hex, iter(calls), collections.deque[futures.Future[Any]]()
    next_look, limit = time.monotonic() + _LOOK_SECONDS, patience or WARN_STUCK_SECONDS
    try:
        while True:
            running = sum(not call.done() for call in waiting)
            room = min(executor.slots - running, _MOST_WAITING * executor.slots - len(waiting))
            for arguments in itertools.islice(calls, max(room, 0)):
                waiting.append(executor.submit(run_id, work, arguments))
            if not waiting:
                return
            if not waiting[0].done():
                unfinished = [waiting[0], *(call for call in waiting if not call.done())]
                futures.wait(unfinished, _LOOK_SECONDS / 2, futures.FIRST_COMPLETED)
            while waiting and waiting[0].done():
                yield waiting.popleft().result()
            if time.monotonic() > next_look:
                for wait in _stuck(executor, run_id, limit)[:1]:
                    spent = f"has spent {limit:g} s on one decision."
                    if patience:
                        raise StrategyError(f"{wait.who} is stuck: it {spent}{wait.details}")
                    tqdm.write(f"{wait.who} {spent} Ctrl-C stops the run.{wait.details}", file=sys.stderr)
                    limit = float("inf")
                next_look = time.monotonic() + _LOOK_SECONDS
    except BaseException:
        _halt(executor, run_id, waiting)
        raise
