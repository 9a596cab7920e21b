"""Seeds the global generators of `random` and `numpy.random` for users' Python, so that a seed repeats its games."""

import contextlib
import random
from collections.abc import Callable, Iterator
from contextvars import ContextVar

import numpy as np

from ...jit.primitives import Address, at
from ...view.context import DecisionContext, decision_word

_SEEDING_DRAW = 1 << 39  # far beyond those that `view.random()` takes
deciding = ContextVar("deciding", default=False)  # whether plain Python is within a decision, on this thread or lane


def seed(word: int) -> None:
    random.seed(word % 2**64)
    np.random.seed(word % 2**32)


@contextlib.contextmanager
def restoring(needed: bool = True) -> Iterator[None]:
    """Leaves the caller's own random streams as they were. It is `needed` wherever users' Python runs."""
    if not needed:
        yield
        return
    python_state, numpy_state = random.getstate(), np.random.get_state(legacy=False)
    try:
        yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)


def seeded(entry: Callable[[int, int, int], int]) -> Callable[[int, int, int], int]:
    """The same entry point, with the generators seeded from each decision's own stream, as `view.random()` is."""

    def seeded_entry(context: Address, bot: Address, third: int) -> int:
        seed(decision_word(at(DecisionContext, context), _SEEDING_DRAW))
        outer = deciding.set(True)
        try:
            return entry(context, bot, third)
        finally:
            deciding.reset(outer)

    return seeded_entry
