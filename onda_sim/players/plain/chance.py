"""Makes plain Python's randomness repeatable where it can, and says so where it cannot."""

import contextlib
import dis
import inspect
import itertools
import linecache
import random
import re
import sys
import threading
import tokenize
from collections.abc import Callable, Collection, Iterator, Sequence
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import numpy as np

from ...jit.dependencies import cells_of, code_objects, globals_of, is_users
from ...jit.primitives import at
from ...loading import salt
from ...view.context import DecisionContext, decision_word

Functions = Sequence[Callable[..., Any]]
_SEEDING_DRAW = 1 << 39  # far beyond those that `view.random()` takes
_LOCK = threading.RLock()  # the generators are the process's
_seeded: ContextVar[Collection[Any]] = ContextVar("seeded")
_UNSEEDED = re.compile(
    r"\b(default_rng|Random|RandomState)\(\s*(None)?\s*\)|\b(SystemRandom|urandom|uuid4)\(|\bsecrets\."
)


def _generators_in(function: Callable[..., Any]) -> Iterator[str]:
    named = globals_of(function) | cells_of(function)
    for value in named.values():
        owner = type(value.__self__) if inspect.isroutine(value) and hasattr(value, "__self__") else None
        if value is random or owner is random.Random:
            yield "random"
        if value is sys.modules.get("numpy.random", ()) or getattr(owner, "__name__", "") == "RandomState":
            yield "numpy.random"
    for code in code_objects(function.__code__):
        for step, then in itertools.pairwise(dis.get_instructions(code)):
            if step.opname == "IMPORT_NAME" and step.argval in ("random", "numpy.random"):
                yield step.argval
            elif then.argval == "random" and isinstance(step.argval, str):
                if step.argval in ("np", "numpy") or named.get(step.argval) is np:
                    yield "numpy.random"


def global_generators(functions: Functions) -> list[Any]:
    """Those of the modules `random` and `numpy.random` that these functions draw from."""
    names = {name for function in functions for name in _generators_in(function)}
    return [random if name == "random" else np.random for name in sorted(names)]


def _state_of(generator: Any) -> Any:
    return random.getstate() if generator is random else generator.get_state()


@contextlib.contextmanager
def restoring(generators: Sequence[Any]) -> Iterator[None]:
    """Leaves the caller's own random streams as they were."""
    states = [_state_of(generator) for generator in generators]
    try:
        yield
    finally:
        for generator, state in zip(generators, states, strict=True):
            (random.setstate if generator is random else generator.set_state)(state)


def seeded_now() -> list[Any]:
    """The generators that the decisions in progress on this thread or lane have seeded."""
    return list(_seeded.get(()))


def seeded(entry: Callable[[int, int, int], int], generators: Sequence[Any]) -> Callable[[int, int, int], int]:
    """Seeds the generators from each decision's own stream, as `view.random()` is."""

    def seeded_entry(context: int, bot: int, third: int) -> int:
        word = decision_word(at(DecisionContext, context), _SEEDING_DRAW) % 2**64
        outer = _seeded.set({*_seeded.get(()), *generators})
        try:
            with _LOCK:
                for generator in generators:
                    generator.seed(word if generator is random else word % 2**32)
                return entry(context, bot, third)
        finally:
            _seeded.reset(outer)

    return seeded_entry if generators else entry


def library_states() -> dict[str, bytes]:
    """Of the global generators that are in use, to tell whether a library drew from one."""
    states = {"random": repr(hash(random.getstate()[1])).encode()}
    if numpy := sys.modules.get("numpy.random"):
        states["numpy.random"] = numpy.get_state()[1].tobytes() + repr(numpy.get_state()[2]).encode()
    if torch := sys.modules.get("torch"):
        states["torch"] = torch.get_rng_state().numpy().tobytes()
    return states


def doubts(functions: Functions, files: Collection[Path] = ()) -> list[str]:
    """A sentence about the first line of these that starts a generator which no seed repeats, if there is one.

    And one about the first that depends on the order of a set of texts.
    """
    lines = [line for file in files for line in linecache.getlines(str(file))]
    for function in (one for one in functions if is_users(one) and "-packages" not in one.__code__.co_filename):
        with contextlib.suppress(OSError, TypeError, SyntaxError, tokenize.TokenError):
            lines += inspect.getsourcelines(function.__code__)[0]
    code = [line.partition("#")[0].rstrip() for line in lines]
    found = filter(_UNSEEDED.search, code)
    advice = "so no seed repeats these results. Give it a seed, or draw from the view."
    return [f"has unseeded randomness in `{line.strip()}`, {advice}" for line in found][:1] + salt.doubts(
        functions, files
    )
