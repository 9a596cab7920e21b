"""Says at its start that some work will take over a minute, and what makes it shorter."""

import sys
import time
from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from typing import NamedTuple, TypeVar

from tqdm import tqdm

T = TypeVar("T")
LONG_SECONDS = 60.0
SURE_AFTER_SECONDS = 2.0  # of play, before a pace is trusted
FEWER_GAMES = "fewer --games"


class _Ahead(NamedTuple):
    pieces: int  # after the present one
    shorter: str


_ahead: ContextVar[_Ahead | None] = ContextVar("ahead", default=None)
_quiet_until = 0.0


def _in_words(seconds: float) -> str:
    units = (("days", 86_400), ("hours", 3600), ("minutes", 60))
    unit, size = next((pair for pair in units if seconds >= 1.5 * pair[1]), ("seconds", 1))
    return f"{float(f'{round(seconds / size):.2g}'):,.0f} {unit}"


def tell_if_long(seconds: float, shorter: str = FEWER_GAMES, how_sure: str = "about") -> None:
    """`seconds` is for all of the work. Nothing more is said while that may last."""
    global _quiet_until
    if seconds > LONG_SECONDS and time.monotonic() > _quiet_until:
        _quiet_until = time.monotonic() + 2 * seconds
        tqdm.write(f"Note: this will take {how_sure} {_in_words(seconds)}. To shorten it, give {shorter}.", sys.stderr)


def is_paced() -> bool:
    return _ahead.get() is not None


def tell_of_job(seconds: float, before: float, shorter: str, is_known: bool) -> None:
    """For one job, after others that took `before`. Within `paced`, each piece still to come takes as long."""
    ahead = _ahead.get() or _Ahead(0, shorter)
    how_sure = "about" if is_known and (ahead.pieces or not before) else "at least"
    tell_if_long(before + seconds * (1 + ahead.pieces), ahead.shorter, how_sure)


def paced(pieces: Iterable[T], count: int, shorter: str = FEWER_GAMES) -> Iterator[T]:
    """`count` pieces of like work. The first is not timed, as it includes compiling."""
    outer, second_began = _ahead.get(), 0.0
    try:
        for done, piece in enumerate(pieces):
            if done == 1:
                second_began = time.monotonic()
            elif done > 1 and (seconds := time.monotonic() - second_began) > SURE_AFTER_SECONDS:
                tell_if_long(seconds / (done - 1) * count, shorter)
            _ahead.set(_Ahead(count - done - 1, shorter))
            yield piece
    finally:
        _ahead.set(outer)
