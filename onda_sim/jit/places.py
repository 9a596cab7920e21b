"""Numbers the places in users' code, so that the cache can name a line whatever the file is called now."""

import linecache
from typing import NamedTuple

from ..errors import NotCompilable
from .dependencies import CodeDependencies, code_objects, is_users


class Obstacle(NamedTuple):
    """Why a place keeps its program from being compiled."""

    place: int
    hint: str


class Places:
    """A place is an instruction's index, which is the same for any two programs with one digest."""

    def __init__(self, dependencies: CodeDependencies) -> None:
        functions = filter(is_users, dependencies.functions)
        self.codes = [code for function in functions for code in code_objects(function.__code__)]
        self._lines = [
            (code.co_filename, line or code.co_firstlineno) for code in self.codes for line, *_ in code.co_positions()
        ]

    def at(self, file: str, line: int) -> int:
        """The first place on that line, or else on the nearest line of that file."""
        return min(range(len(self._lines)), key=lambda at: (self._lines[at][0] != file, abs(self._lines[at][1] - line)))

    def refusal(self, obstacle: Obstacle) -> NotCompilable:
        file, line = self._lines[obstacle.place]
        return NotCompilable(file, line, linecache.getline(file, line).strip(), obstacle.hint)
