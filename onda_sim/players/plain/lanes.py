"""Runs many games side by side on one thread, so that a model is asked about all of them in one call.

A lane is a greenlet that runs the ordinary engine. When the engine asks a `choose_actions` player, the lane waits.
Once all wait, the player answers them together. So forks, rollouts and searches need no batched twin.
"""

import contextlib
import ctypes
import mmap
import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, Protocol, TypeVar

from greenlet import getcurrent, greenlet

from ...game.movegen import MOVE_BYTES
from ...jit.primitives import address_of
from ...view.context import BUFFER_MOVES, MATCH_DEPTH, Match, Matches

T = TypeVar("T")
MOST_LANES = 128 if sys.platform == "win32" else 2048  # Windows sets memory aside even if it is never touched


def untouched_memory(size: int) -> tuple[mmap.mmap, int]:
    """And its address. numpy would ask for huge pages, and a lane uses only the first few bytes."""
    memory = mmap.mmap(-1, size) if sys.platform == "win32" else mmap.mmap(-1, size, mmap.MAP_PRIVATE)
    if hasattr(mmap, "MADV_NOHUGEPAGE"):
        with contextlib.suppress(OSError):
            memory.madvise(mmap.MADV_NOHUGEPAGE)
    return memory, address_of(ctypes.c_char.from_buffer(memory))


class LaneMatches(Matches):
    """Without `nested` questions, no move list is in use while a lane waits, so all can borrow the same buffer."""

    _owner: object

    def __init__(self, lender: Matches, nested: bool) -> None:
        self.all = (Match * MATCH_DEPTH)() if nested else (Match * 1)()
        self.top, size = self.all[0], BUFFER_MOVES * MOVE_BYTES
        self._owner, start = (
            untouched_memory(size * MATCH_DEPTH) if nested else (lender, lender.top.context.move_buffer)
        )
        for level, match in enumerate(self.all):
            match.context.move_buffer = start + level * size
            match.context.deeper = address_of(self.all[level + 1]) if level + 1 < len(self.all) else 0


class Oracle(Protocol):
    def answer(self, questions: list[int]) -> list[int]:
        """One answer for each question. The questions' words follow each other in one list."""


class Lane(greenlet):
    waiting: dict[Oracle, tuple[list["Lane"], list[int]]]


def wait_for(oracle: Oracle, *question: int) -> int:
    lane = getcurrent()
    if type(lane) is not Lane:
        return oracle.answer(list(question))[0]
    lanes, questions = lane.waiting[oracle]
    lanes.append(lane)
    questions += question
    return lane.parent.switch()


def side_by_side(tasks: Sequence[Callable[[], T]]) -> list[T]:
    """The results, in the order of the tasks. Every task runs to its end, and then the first exception is raised."""
    results: list[Any] = [None] * len(tasks)
    errors: list[BaseException] = []
    waiting: dict[Oracle, tuple[list[Lane], list[int]]] = defaultdict(lambda: ([], []))

    def run(index: int) -> None:
        try:
            results[index] = tasks[index]()
        except BaseException as error:
            errors.append(error)

    for index in range(len(tasks)):
        lane = Lane(run)
        lane.waiting = waiting
        lane.switch(index)
    while waiting:
        oracle = max(waiting, key=lambda one: len(waiting[one][0]))
        lanes, questions = waiting.pop(oracle)
        for lane, answer in zip(lanes, oracle.answer(questions), strict=True):
            lane.switch(answer)
    if errors:
        raise errors[0]
    return results
