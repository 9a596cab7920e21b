"""Finds all that a function depends on: helpers, constants and arrays, in any file.

numba freezes these into the machine code, so their digest is the one cache key that is never stale.
"""

import contextlib
import dis
import enum
import functools
import hashlib
import re
import sys
import types
import uuid
from collections.abc import Iterator, Sequence
from importlib import metadata
from pathlib import Path
from types import FunctionType
from typing import Any, TypeGuard

import numpy as np

from ..files import PACKAGE
from . import declare, machine
from .declare import Function

_LIBRARIES = sys.stdlib_module_names | {"numpy", "numba", "scipy", "onda_sim"}


@functools.cache
def engine_digest() -> str:
    """A digest of every source file that compiled code is made from."""
    digest = hashlib.sha256()
    for path in sorted(PACKAGE.rglob("*.py")):
        source = path.read_bytes().replace(b"\r\n", b"\n")
        if path.is_relative_to(PACKAGE / "jit") or b"jit.declare import" in source:
            digest.update(source)
    return digest.hexdigest()


@functools.cache
def toolchain() -> dict[str, str]:
    """What must be equal on two machines for a program to run on both."""
    versions = {name: metadata.version(name) for name in ("numba", "llvmlite")}
    return {"engine": engine_digest()[:12], **versions, "platform": machine.platform()}


def unwrap(value: Any) -> Any:
    """The Python function inside a helper that its author already gave to `numba.njit`."""
    return value.py_func if str(type(value).__module__).startswith("numba.") and hasattr(value, "py_func") else value


def is_library(function: FunctionType) -> bool:
    """Whether it is part of our library for strategies."""
    return function.__globals__.get("PLUG_IN") is True


def is_plug_in(value: object) -> TypeGuard[FunctionType]:
    """Whether it is compiled with its caller: a user's function, glue that closes over one, or a library's for them."""
    if not isinstance(value, FunctionType):
        return False
    package = str(value.__module__).partition(".")[0]
    if package == "onda_sim":
        is_glue = bool(value.__closure__) or is_library(value)
        return is_glue and value not in declare.INLINED and value not in declare.BY_CLASS
    return package not in _LIBRARIES


def is_users(function: Function) -> bool:
    return str(function.__module__).partition(".")[0] != "onda_sim"


def code_objects(code: types.CodeType) -> Iterator[types.CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from code_objects(constant)


def names_in(function: Function) -> list[str]:
    return sorted({name for code in code_objects(function.__code__) for name in code.co_names})


@functools.lru_cache(4096)
def _global_names(outer: types.CodeType) -> list[str]:
    steps = (step for code in code_objects(outer) for step in dis.get_instructions(code))
    return sorted({step.argval for step in steps if step.opname == "LOAD_GLOBAL"})


def globals_of(function: Function) -> dict[str, Any]:
    scope = function.__globals__
    return {name: scope[name] for name in _global_names(function.__code__) if name in scope}


def cells_of(function: Function) -> dict[str, Any]:
    found = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with contextlib.suppress(ValueError):  # not assigned yet
            found[name] = cell.cell_contents
    return found


def own_methods(cls: type) -> list[FunctionType]:
    """The functions that the author of a named tuple or an enum added to it."""
    if not _is_users_class(cls):
        return []
    members = [member for base in cls.__mro__ for member in vars(base).values()]
    functions = [getattr(member, "fget", None) or getattr(member, "__func__", member) for member in members]
    return [one for one in functions if is_plug_in(one) and one.__code__.co_filename != "<string>"]


def _is_users_class(cls: type) -> bool:
    package = str(cls.__module__).partition(".")[0]
    return package not in _LIBRARIES and "-packages" not in str(getattr(sys.modules.get(package), "__file__", ""))


def _is_written(name: str, member: object) -> bool:
    """Whether a class's author wrote this member. Python adds some of its own, such as its line number."""
    return is_plug_in(member) or not (name.startswith("__") and name.endswith("__") or name == "_abc_impl")


def _is_from_numpy(value: object) -> bool:
    homes = [type(value).__module__, getattr(value, "__module__", "") if isinstance(value, type) else ""]
    return value is np or any(str(home).partition(".")[0] == "numpy" for home in homes)


def _plain_repr(value: object) -> str:
    if type(value) is int and value.bit_length() > 10_000:  # too long for `repr`
        return hex(value)
    return re.sub(r" at 0x[0-9a-fA-F]+", "", repr(value))


def _repr_says_all(value: object) -> bool:
    if isinstance(value, types.BuiltinFunctionType):
        return isinstance(value.__self__, types.ModuleType | None)
    plain = int | float | complex | str | bytes | range | enum.Enum | np.generic | np.dtype | np.ufunc | Path | None
    return isinstance(value, plain | type(np.sum)) or type(value) in declare.VALUE_CLASSES


def _code_behind(value: object) -> list[object]:
    """An object's class, and the function that it wraps or is bound to."""
    names = ("__wrapped__", "__func__", "func", "fget")
    return [type(value), *(getattr(value, name) for name in names if name in dir(value))]


def bytecode(value: object) -> object:
    if isinstance(value, types.CodeType):
        return value.co_code, value.co_names, value.co_varnames, value.co_exceptiontable, bytecode(value.co_consts)
    if isinstance(value, frozenset):
        return sorted(map(repr, value))
    return [bytecode(item) for item in value] if isinstance(value, tuple) else value


class CodeDependencies:
    """The plug-in functions that some roots can call, and a digest of their code, constants and arrays.

    Any other object counts only by its class, and makes the digest `partial`. Compiled code can read no such object.
    """

    def __init__(self, *roots: object) -> None:
        self.functions: list[FunctionType] = []
        self.uses_numpy = False
        self.partial = False
        self.fields: set[str] = set()  # of the classes that users wrote
        self._hash = hashlib.sha256()
        self._open: set[int] = set()
        self._classes: set[type] = set()
        try:
            self._add(roots, [])
        except RecursionError:  # what cannot be followed to its end may have changed
            self._note(uuid.uuid4())

    @property
    def digest(self) -> str:
        """A digest of the bytecode and the data. Comments and line numbers do not change it."""
        digest = self._hash.copy()
        digest.update(repr([bytecode(one.__code__) for one in self.functions]).encode("utf-8", "backslashreplace"))
        return digest.hexdigest()

    def words(self) -> set[str]:
        """Every attribute name, global name and text constant in the reached code."""
        codes = [code for function in self.functions for code in code_objects(function.__code__)]
        return {word for code in codes for word in code.co_names + code.co_consts if isinstance(word, str)}

    def _note(self, *parts: object) -> None:
        self._hash.update(repr(parts).encode("utf-8", "backslashreplace"))

    def _add(self, value: object, names: list[str]) -> None:
        value = unwrap(value)
        if id(value) in self._open:
            self._note("circle")
        elif is_plug_in(value):
            self._add_function(value)
        elif isinstance(value, types.ModuleType) and value.__name__.partition(".")[0] not in _LIBRARIES:
            for name in names:
                if name in vars(value):
                    self._add((name, vars(value)[name]), [other for other in names if other != name])
        else:
            self._open.add(id(value))
            self._add_data(value, names)
            self._open.discard(id(value))

    def _add_data(self, value: Any, names: list[str]) -> None:
        self.uses_numpy |= _is_from_numpy(value)
        if type(value) in (np.ndarray, np.memmap) and not value.dtype.hasobject:
            self._note(str(value.dtype), value.shape, hashlib.sha256(value.tobytes()).digest())
        elif isinstance(value, tuple | list):
            self._note(type(value).__name__, len(value), getattr(value, "_fields", ()))
            for item in [*value, *own_methods(type(value))]:
                self._add(item, names)
        elif isinstance(value, enum.EnumMeta):
            self._note(dict(value.__members__))
            self._add_members(value)
        elif isinstance(value, type | FunctionType | types.ModuleType):
            is_record = isinstance(value, type) and issubclass(value, tuple)
            fields = [getattr(value, name, ()) for name in ("_fields", "_field_defaults") if is_record]
            self._note(getattr(value, "__module__", ""), value.__name__, fields)
            self._add_members(value)
        elif isinstance(value, set | frozenset):
            self._note(sorted(map(_plain_repr, value)))
        elif type(value) in (dict, types.MappingProxyType):
            self._add(("dict", list(value.items())), names)
        elif _repr_says_all(value):
            self._note(_plain_repr(value))
        else:
            self.partial = True
            self._add(_code_behind(value), names)

    def _add_members(self, cls: object) -> None:
        """Add the members of a user's class. One of an installed library counts by its name."""
        if not isinstance(cls, type) or not _is_users_class(cls) or cls in self._classes:
            return
        self._classes.add(cls)
        self.fields |= {*dir(cls), *getattr(cls, "__dataclass_fields__", ())}
        if issubclass(cls, tuple | enum.Enum):
            members: Sequence[object] = own_methods(cls)
        else:
            members = [*cls.__bases__, *(pair for pair in vars(cls).items() if _is_written(*pair))]
        for member in members:
            self._add(member, [])

    def _add_function(self, function: FunctionType) -> None:
        if function in self.functions:
            self._note("again", self.functions.index(function))
            return
        self.functions.append(function)
        keyword_defaults = list((function.__kwdefaults__ or {}).items())
        cells = list(cells_of(function).values())
        needs = (function.__defaults__, keyword_defaults, cells, list(globals_of(function).items()))
        outer, self._open = self._open, set()  # a list of functions that they read themselves is no circle of data
        self._add(needs, names_in(function))
        if vars(function):
            self._add(vars(function), [])
        self._open = outer
