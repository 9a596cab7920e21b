"""Finds all that a function depends on: helpers, constants and arrays, in any file.

numba freezes these into the machine code, so their digest is the one cache key that is never stale.
"""

import dis
import enum
import functools
import hashlib
import inspect
import linecache
import re
import sys
import types
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ..files import PACKAGE
from . import declare

_LIBRARIES = sys.stdlib_module_names | {"numpy", "numba", "scipy", "onda_sim"}


@functools.cache
def engine_digest() -> str:
    """Changes with any source file that compiled code is made from."""
    digest = hashlib.sha256()
    for path in sorted(PACKAGE.glob("*/*.py")):
        source = path.read_bytes().replace(b"\r\n", b"\n")
        if path.parent.name == "jit" or b"jit.declare import" in source:
            digest.update(source)
    return digest.hexdigest()


def unwrap(value: Any) -> Any:
    """The Python function inside a helper that its author already gave to `numba.njit`."""
    return value.py_func if type(value).__module__.startswith("numba.") and hasattr(value, "py_func") else value


def is_plug_in(value: Any) -> bool:
    """A function to compile along with its caller: a user's, or glue of ours that closes over one."""
    if not isinstance(value, types.FunctionType):
        return False
    package = str(value.__module__).partition(".")[0]
    if package == "onda_sim":
        return bool(value.__closure__) and value not in declare.INLINED
    return package not in _LIBRARIES


def is_users(function: Callable[..., Any]) -> bool:
    return str(function.__module__).partition(".")[0] != "onda_sim"


def is_plug_in_module(value: Any) -> bool:
    return isinstance(value, types.ModuleType) and value.__name__.partition(".")[0] not in _LIBRARIES


def code_objects(code: types.CodeType) -> Iterator[types.CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from code_objects(constant)


def names_in(function: Callable[..., Any]) -> list[str]:
    return sorted({name for code in code_objects(function.__code__) for name in code.co_names})


def globals_of(function: Callable[..., Any]) -> dict[str, Any]:
    loaded = {
        step.argval
        for code in code_objects(function.__code__)
        for step in dis.get_instructions(code)
        if step.opname == "LOAD_GLOBAL"
    }
    return {name: function.__globals__[name] for name in sorted(loaded) if name in function.__globals__}


def _bytecode(value: Any) -> Any:
    if isinstance(value, types.CodeType):
        return value.co_code, value.co_names, value.co_varnames, value.co_exceptiontable, _bytecode(value.co_consts)
    if isinstance(value, frozenset):
        return sorted(map(repr, value))
    return [_bytecode(item) for item in value] if isinstance(value, tuple) else value


def _source(code: types.CodeType) -> Any:
    lines = linecache.getlines(code.co_filename)[code.co_firstlineno - 1 :]
    return inspect.getblock(lines) if lines else _bytecode(code)


class CodeDependencies:
    """The plug-in functions that some roots can call, and a digest of their code and constants."""

    def __init__(self, *roots: Any) -> None:
        self.functions: list[Callable[..., Any]] = []
        self._hash = hashlib.sha256()
        self._add(roots, [])

    def _digest_with(self, code: list[Any]) -> str:
        digest = self._hash.copy()
        digest.update(repr(code).encode("utf-8", "backslashreplace"))
        return digest.hexdigest()

    @property
    def digest(self) -> str:
        """Of the bytecode: comments and line numbers do not change it."""
        return self._digest_with([_bytecode(function.__code__) for function in self.functions])

    @property
    def source_digest(self) -> str:
        """Of the source text: a new version of Python does not change it, so it may be stored."""
        return self._digest_with([_source(function.__code__) for function in self.functions])

    def words(self) -> set[str]:
        """Every attribute name, global name and text constant in the reached code."""
        codes = [code for function in self.functions for code in code_objects(function.__code__)]
        return {word for code in codes for word in code.co_names + code.co_consts if isinstance(word, str)}

    def _note(self, *parts: Any) -> None:
        self._hash.update(repr(parts).encode("utf-8", "backslashreplace"))

    def _add(self, value: Any, names: list[str]) -> None:
        value = unwrap(value)
        if is_plug_in(value):
            self._add_function(value)
        elif is_plug_in_module(value):
            for name in names:
                if name in vars(value):
                    self._add((name, vars(value)[name]), [other for other in names if other != name])
        elif isinstance(value, np.ndarray):
            self._note(str(value.dtype), value.shape, hashlib.sha256(value.tobytes()).digest())
        elif isinstance(value, tuple | list):
            self._note(type(value).__name__, len(value), getattr(value, "_fields", ()))
            for item in value:
                self._add(item, names)
        elif isinstance(value, enum.EnumMeta):
            self._note(dict(value.__members__))
        elif isinstance(value, type | types.FunctionType | types.ModuleType):
            fields = (*getattr(value, "_fields", ()), *getattr(value, "_field_defaults", {}).values())
            self._note(getattr(value, "__module__", ""), value.__name__, fields)
        elif isinstance(value, set | frozenset):
            self._note(sorted(map(repr, value)))
        else:
            self._note(re.sub(r" at 0x[0-9a-f]+", "", repr(value)))

    def _add_function(self, function: Callable[..., Any]) -> None:
        if function in self.functions:
            self._note("again", self.functions.index(function))
            return
        self.functions.append(function)
        cells = [cell.cell_contents for cell in function.__closure__ or ()]
        keyword_defaults = list((function.__kwdefaults__ or {}).items())
        needs = (function.__defaults__, keyword_defaults, cells, list(globals_of(function).items()))
        self._add(needs, names_in(function))
