"""Tells which player has been at one decision for long. A compiled loop cannot be interrupted, only looked at."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from tqdm import tqdm

from ..errors import StrategyError

WARN_STUCK_SECONDS = 10.0
_WATCH_SECONDS = 0.5
_MOST_NAMED = 4  # thousands of games may wait for one model


class Wait(NamedTuple):
    seconds: float
    who: str


class Watched:
    """Play in progress. `place` tells one decision from the next, and `who` names the player that is deciding."""

    def __init__(self, run_id: str, place: Callable[[], Any], who: Callable[[], str], stop: Callable[[], None]) -> None:
        self.run_id, self._place, self.who, self.stop = run_id, place, who, stop
        self._last_place, self._since = None, 0.0

    def stuck_for(self) -> float:
        """Seconds since a call of this method last found the game at another decision."""
        if (place := self._place()) != self._last_place:
            self._last_place, self._since = place, time.monotonic()
        return time.monotonic() - self._since


_running: set[Watched] = set()


@contextlib.contextmanager
def watched(
    run_id: str, place: Callable[[], Any], who: Callable[[], str], stop: Callable[[], None] = lambda: None
) -> Iterator[None]:
    _running.add(play := Watched(run_id, place, who, stop))
    try:
        yield
    finally:
        _running.discard(play)


def running(run_id: str | None = None) -> list[Watched]:
    """In this process."""
    return [play for play in list(_running) if run_id in (None, play.run_id)]


def longest_waits(run_id: str | None = None) -> list[Wait]:
    """Call it now and then: it notes progress as it looks."""
    waits = sorted(((play.stuck_for(), play) for play in running(run_id)), key=lambda pair: -pair[0])
    return [Wait(seconds, play.who()) for seconds, play in waits[:_MOST_NAMED]]


class Watchdog:
    """Warns once of a stuck player. With `patience`, a decision of so many seconds is an error."""

    def __init__(self, stuck_players: Callable[[float], list[str]], patience: float | None = None) -> None:
        self._stuck_players, self._patience = stuck_players, patience
        self._next_look, self._warned = 0.0, False

    def look(self) -> None:
        if time.monotonic() < self._next_look:
            return
        seconds = self._patience or WARN_STUCK_SECONDS
        stuck = self._stuck_players(seconds)
        if stuck and self._patience:
            raise StrategyError(f"{stuck[0]} is stuck: it has spent {seconds:g} s on one decision")
        if stuck and not self._warned:
            tqdm.write(f"{stuck[0]} has spent {seconds:g} s on one decision. Ctrl-C stops the run.", file=sys.stderr)
            self._warned = True
        self._next_look = time.monotonic() + _WATCH_SECONDS


def name_stuck(players: list[str]) -> None:
    for who in dict.fromkeys(players):
        print(f"Stuck in {who}: it has not returned from a decision.", file=sys.stderr)
