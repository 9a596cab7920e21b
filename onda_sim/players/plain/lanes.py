"""Runs many games side by side on one thread, so that a model is asked about all of them in one call.

A lane is a greenlet that runs the ordinary engine. When the engine asks a `choose_actions` player, the lane waits.
Once all wait, the player answers them together. So forks, rollouts and searches need no batched twin.
"""

import ctypes
import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from greenlet import getcurrent, greenlet

from ...game.movegen import MOVE_BYTES
from ...view.context import DecisionContext, Matches
from . import chance

T = TypeVar("T")
MOST_LANES = 128 if sys.platform == "win32" else 2048  # Windows sets memory aside even if it is never touched


Oracle = Callable[[list[int]], list[int]]  # answers some questions, whose words follow each other in one list


class Lane(greenlet):
    waiting: dict[Oracle, tuple[list["Lane"], list[int]]]
    contexts: list[DecisionContext]  # whose move lists it takes out of the shared buffers while it waits


def _answer_to(oracle: Oracle, question: tuple[int, ...]) -> int:
    lane = getcurrent()
    if type(lane) is not Lane:
        return oracle(list(question))[0]
    lanes, questions = lane.waiting[oracle]
    lanes.append(lane)
    questions += question
    if not lane.contexts:
        return lane.parent.switch()
    in_use = [context for context in lane.contexts if context.buffer_used]
    lists = [(one.move_buffer, ctypes.string_at(one.move_buffer, one.buffer_used * MOVE_BYTES)) for one in in_use]
    answer = lane.parent.switch()
    for address, moves in lists:
        ctypes.memmove(address, moves, len(moves))
    return answer


def wait_for(oracle: Oracle, *question: int) -> int:
    """The oracle's answer. The lane goes on with the global random generators as it left them."""
    if not chance.deciding.get():
        return _answer_to(oracle, question)
    with chance.restoring():
        return _answer_to(oracle, question)


def in_lanes(tasks: Sequence[Callable[[], T]], with_lists: Sequence[Matches] = ()) -> list[T]:
    """Run each task in a lane, and return the results. All run to their end, and then the first exception is raised.

    `with_lists` has each task's matches, if a model may be asked from within another decision.
    """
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
        lane.contexts = [match.context for match in with_lists[index].all] if with_lists else []
        lane.switch(index)
    while waiting:
        oracle = max(waiting, key=lambda one: len(waiting[one][0]))
        lanes, questions = waiting.pop(oracle)
        for lane, answer in zip(lanes, oracle(questions), strict=True):
            lane.switch(answer)
    if errors:
        raise errors[0]
    return results
