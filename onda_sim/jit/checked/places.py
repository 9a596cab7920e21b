"""Numbers the places in users' code, so that cached code can name a line whatever the file is called now."""

import enum
import functools
import linecache
from typing import NamedTuple

from ...errors import InputError, NotCompilable
from ..dependencies import CodeDependencies, code_objects, is_users

MAX_DEPTH = 900  # of recursion; Python's own limit is 1000


class Obstacle(NamedTuple):
    """Why a place keeps its program from being compiled. A mistake would be one in plain Python too."""

    place: int
    hint: str
    is_mistake: bool = False


class Obstructed(Exception):
    def __init__(self, obstacle: Obstacle) -> None:
        self.obstacle = obstacle


class Fault(enum.Enum):
    """Why compiled code stopped, in words for its author."""

    OVERFLOW = "A whole number here needs more than the 64 bits of compiled code."
    NEGATIVE_POWER = "A whole number to a negative power is a fraction. Write the base as a float, as in 2.0."
    INEXACT = "A whole number here has more digits than a float holds."
    ZERO_DIVISION = "This divides by zero, which numpy lets pass and compiled code does not."
    DOMAIN = "This has no finite, real result."
    NARROW = "This number does not fit its numpy type."
    UNBOUND = "A variable here has no value yet."
    DEPTH = f"Compiled calls nest at most {MAX_DEPTH} deep."
    RAISED = "Compiled code stops here, where Python does not. Is a key for sorting NaN?"


FAULTS = list(Fault)


def fault_obstacle(word: int) -> Obstacle:
    """Read the word that a failed check has left: see `Guard.stop_if`."""
    place, fault = divmod(word - 1, len(FAULTS))
    return Obstacle(place, FAULTS[fault].value)


class Places:
    """The places in a program. Each is an instruction's index, which is the same for two programs with one digest."""

    def __init__(self, dependencies: CodeDependencies) -> None:
        functions = filter(is_users, dependencies.functions)
        self.codes = [code for function in functions for code in code_objects(function.__code__)]

    @functools.cached_property
    def _lines(self) -> list[tuple[str, int]]:
        return [(code.co_filename, at[0] or code.co_firstlineno) for code in self.codes for at in code.co_positions()]

    @functools.cached_property
    def _firsts(self) -> dict[tuple[str, int], int]:
        return {line: place for place, line in reversed(list(enumerate(self._lines)))}

    def at(self, file: str, line: int) -> int:
        """The first place on that line, or else on the nearest line of that file."""
        if (file, line) in self._firsts:
            return self._firsts[file, line]
        return self._firsts[min(self._firsts, key=lambda one: (one[0] != file, abs(one[1] - line)))]

    def line_of(self, place: int) -> tuple[str, int]:
        return self._lines[place]

    def refusal(self, obstacle: Obstacle) -> InputError:
        file, line = self.line_of(obstacle.place)
        source = linecache.getline(file, line).strip()
        if obstacle.is_mistake:
            return InputError(f"{file}, line {line}: {obstacle.hint}\n    {source}")
        return NotCompilable(file, line, source, obstacle.hint)
