"""Refuses tests that would run without complaint and never be true."""

import dis
import itertools
import linecache
from collections.abc import Iterator
from types import CodeType
from typing import Any

from ..errors import InputError
from ..jit.dependencies import CodeDependencies, code_objects

_ENUMS = {
    "action": "Action.PASS",
    "shape": "Shape.RUN",
    "tide": "Tide.HIGH",
    "other_tide": "Tide.LOW",
    "suit": "Suit.A",
}
_NEVER_NONE = ("table", "take")


def _is_text(value: Any) -> bool:
    return isinstance(value, str) or isinstance(value, tuple | frozenset) and any(map(_is_text, value))


def _pitfalls(code: CodeType) -> Iterator[tuple[dis.Instruction, str]]:
    for read, then, last in zip(
        *(itertools.islice(dis.get_instructions(code), skip, None) for skip in range(3)), strict=False
    ):
        if read.opname == "LOAD_ATTR":
            compared = then.opname == "LOAD_CONST" and last.opname in ("COMPARE_OP", "IS_OP", "CONTAINS_OP")
            if read.argval in _ENUMS and compared and _is_text(then.argval):
                yield read, f"`{read.argval}` is never text. Compare it with {_ENUMS[read.argval]} or the like."
            if read.argval in _NEVER_NONE and (then.opname.endswith("_NONE") or compared and then.argval is None):
                yield read, f"`{read.argval}` is never None. It is false when empty, so test it with `if` or `if not`."


def refuse_pitfalls(dependencies: CodeDependencies) -> None:
    for code in (code for function in dependencies.functions for code in code_objects(function.__code__)):
        for step, hint in _pitfalls(code):
            line = step.positions and step.positions.lineno or code.co_firstlineno
            source = linecache.getline(code.co_filename, line).strip()
            raise InputError(f"{code.co_filename}, line {line}: {hint}\n    {source}")
