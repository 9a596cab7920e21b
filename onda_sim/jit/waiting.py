"""Waits for the compiler where Ctrl-C can reach us, and shows what it is working on."""

import contextlib
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from typing import Any, TypeVar

T = TypeVar("T")

_TICK_SECONDS = 0.25
_QUIET_SECONDS = 60.0  # a log names one thing at most this often
_started: list[str] = []
_finished: list[str] = []
_named_at: dict[str, float] = {}
_helping = threading.local()


@contextlib.contextmanager
def compiling(name: str) -> Iterator[None]:
    _started.append(name)
    try:
        yield
    finally:
        _finished.append(name)


class _Display:
    """Shows what is being compiled: one bar in a terminal, and else a line for each burst of work."""

    def __init__(self) -> None:
        self._first, self._done_before, self._told = len(_started), len(_finished), len(_started)
        self._bar: Any = None

    def refresh(self) -> None:
        if hasattr(_helping, "another"):  # the thread that waits for this one shows all
            return
        names = _started[self._first :]
        if names and sys.stderr.isatty():
            if self._bar is None:
                from tqdm import tqdm

                self._bar = tqdm(
                    None, "Compiling", len(names), leave=False, bar_format="{desc} {bar:20} {n}/{total} [{elapsed}]"
                )
            done = _finished[self._done_before :]
            self._bar.total, self._bar.n = len(names), min(len(done), len(names))
            self._bar.set_description_str(f"Compiling {next((one for one in names if one not in done), names[-1])}")
            return
        now, fresh, self._told = time.monotonic(), _started[self._told :], len(_started)
        fresh = [name for name in dict.fromkeys(fresh) if now - _named_at.get(name, -_QUIET_SECONDS) >= _QUIET_SECONDS]
        if fresh:
            _named_at.update(dict.fromkeys(fresh, now))
            print(f"Compiling {', '.join(fresh)}...", file=sys.stderr, flush=True)

    def close(self) -> None:
        self.refresh()
        if self._bar is not None:
            self._bar.close()


def in_background(function: Callable[..., T], *arguments: Any) -> Future[T]:
    """Call a function on a thread that the process need not wait for at its end, as a player may never return."""
    result: Future[T] = Future()

    def run() -> None:
        try:
            result.set_result(function(*arguments))
        except BaseException as error:
            result.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return result


def side_by_side(works: Sequence[Callable[[], Any]]) -> list[Any]:
    """Run each work on a thread, as LLVM holds one for seconds. Gives the results, or raises the first error."""

    def run(work: Callable[[], Any]) -> Any:
        _helping.another = True
        return work()

    with contextlib.closing(_Display()) as display:
        results = [in_background(run, work) for work in works]
        while wait(results, _TICK_SECONDS).not_done:
            display.refresh()
    return [result.result() for result in results]


def interruptibly(work: Callable[[], T]) -> T:
    return side_by_side([work])[0]
