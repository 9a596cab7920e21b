"""Tells which player has been at one decision for long. A compiled loop cannot be interrupted, only looked at."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

_MOST_NAMED = 4  # thousands of games may wait for one model
STUCK_SECONDS = 4.0  # a decision that lasts so long is looked into
_thread = threading.local()
_running: set["Watched"] = set()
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


@dataclass(eq=False)
class Watched:
    """Encloses play that other threads may look at, and tell to `stop`."""

    place: Callable[[], Any]  # tells one decision from the next
    who: Callable[[], str]  # names the player that is deciding
    stop: Callable[[], None] = lambda: None
    where: Where | None = None

    def __enter__(self) -> None:
        self.run_id, self._thread_id = current_run(), threading.get_ident()
        self._last_place, self._since, self._found = None, 0.0, ("", "")
        _running.add(self)

    def __exit__(self, *_: object) -> None:
        _running.discard(self)

    def stuck_for(self) -> float:
        """Seconds since a call of this method last found the game at another decision."""
        if (place := self.place()) != self._last_place:
            self._last_place, self._since, self._found = place, time.monotonic(), ("", "")
        return time.monotonic() - self._since

    def wait(self, seconds: float) -> Wait:
        if seconds >= STUCK_SECONDS and self.where and not any(self._found):
            self._found = self.where(self._thread_id)
        return Wait(seconds, self.who(), *self._found)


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
