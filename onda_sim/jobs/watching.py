"""Tells which player has been at one decision for long. A compiled loop cannot be interrupted, only looked at."""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

_MOST_NAMED = 4  # thousands of games may wait for one model
STUCK_SECONDS = 4.0  # a decision that lasts so long is looked into
_thread = threading.local()
Where = Callable[[int], tuple[str, str]]  # from the thread that plays, the player's line and the position


class Wait(NamedTuple):
    seconds: float
    who: str
    line: str = ""  # of a player that is stuck
    position: str = ""

    @property
    def details(self) -> str:
        """The line and the position, to follow a sentence."""
        return (f"\n  {self.line}" if self.line else "") + (f"\nPosition: {self.position}" if self.position else "")


def current_run() -> str:
    """The id of the supervised run that this thread works for; empty on any other thread."""
    return getattr(_thread, "run_id", "")


def as_part_of(run_id: str, function: Callable[..., Any], *arguments: Any) -> Any:
    """Call a function, and count the play that it starts as part of a run."""
    _thread.run_id = run_id
    return function(*arguments)


class _Watched:
    """Play in progress. `place` tells one decision from the next, and `who` names the player that is deciding."""

    def __init__(self, place: Callable[[], Any], who: Callable[[], str], stop: Callable[[], None], where: Where | None):
        self.run_id, self._place, self._who, self.stop = current_run(), place, who, stop
        self._last_place, self._since = None, 0.0
        self._where, self._thread_id, self._found = where, threading.get_ident(), ("", "")

    def stuck_for(self) -> float:
        """Seconds since a call of this method last found the game at another decision."""
        if (place := self._place()) != self._last_place:
            self._last_place, self._since, self._found = place, time.monotonic(), ("", "")
        return time.monotonic() - self._since

    def wait(self, seconds: float) -> Wait:
        if seconds >= STUCK_SECONDS and self._where and not any(self._found):
            self._found = self._where(self._thread_id)
        return Wait(seconds, self._who(), *self._found)


_running: set[_Watched] = set()


@contextlib.contextmanager
def watched(
    place: Callable[[], Any],
    who: Callable[[], str],
    stop: Callable[[], None] = lambda: None,
    where: Where | None = None,
) -> Iterator[None]:
    """Encloses play that other threads may look at, and tell to `stop`."""
    _running.add(play := _Watched(place, who, stop, where))
    try:
        yield
    finally:
        _running.discard(play)


def longest_waits(run_id: str | None = None) -> list[Wait]:
    """The slowest decisions in this process, of one run or of all. Call it often: it notes progress as it looks."""
    waits = [(play.stuck_for(), play) for play in list(_running) if run_id in (None, play.run_id)]
    waits.sort(key=lambda pair: -pair[0])
    return [play.wait(seconds) for seconds, play in waits[:_MOST_NAMED]]


def stop_play(run_id: str) -> None:
    """Tell a run's batches in this process to end after their present deal."""
    for play in list(_running):
        if play.run_id == run_id:
            play.stop()
