"""Marks code and data that run both as plain Python and compiled.

Marking only takes note. numba is imported when something has to be compiled, so a warm start never pays for it.
"""

import ctypes
import dataclasses
import typing
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Generic, TypeVar, dataclass_transform

import numpy as np

Function = Callable[..., object]
F = TypeVar("F", bound=Function)
T = TypeVar("T")

INLINED: list[Function] = []
OUTLINED: list[Function] = []
RARE: list[Function] = []
HOT: list[Function] = []
BY_CLASS: dict[Function, tuple[type, Function, Function]] = {}
VALUE_CLASSES: list[type] = []
LOWERINGS: list[str] = []
TABLE_ITEM = np.dtype(np.int16)  # a constant table of these has its width in its type, so a row can be one vector


class ArrayKind(typing.NamedTuple):
    dtype: str
    shape: tuple[int, ...]


Layout = dict[str, type | ArrayKind]  # the kind of each parameter, in the order of their words


class Glossary(typing.NamedTuple):
    """What the layers above know about the values that they hand to users' code."""

    error_hints: Sequence[tuple[str, str]] = ()  # a pattern in numba's message, and what to tell the user
    name_hints: Sequence[tuple[str, str]] = ()  # a pattern in the full name of what cannot be used, and what to use
    enum_attributes: Mapping[str, type] = {}  # attributes that always hold a member of this enum


NO_GLOSSARY = Glossary()


def jitable(function: F) -> F:
    """Mark a function that compiled code may call, and inlines."""
    INLINED.append(function)
    return function


def jitable_cold(function: F) -> F:
    """Like `jitable`, for a large or rare path that should stay out of the hot loop. It is never inlined."""
    OUTLINED.append(function)
    return function


def jitable_rare(function: F) -> F:
    """Like `jitable_cold`, for a path that most runs never take, so that LLVM lays it out of the way."""
    RARE.append(function)
    return jitable_cold(function)


def hot(function: F) -> F:
    """Have a function of a library for strategies inlined, which pays although LLVM would find it too large."""
    HOT.append(function)
    return function


def jitable_unless(cls: type, special: Callable[[Any], T]) -> Callable[[Callable[[Any], T]], Callable[[Any], T]]:
    """Like `jitable`, but a value of the class goes to `special`. Compiled, that choice costs nothing."""

    def mark(general: Callable[[Any], T]) -> Callable[[Any], T]:
        def either(value: Any) -> T:
            return special(value) if isinstance(value, cls) else general(value)

        BY_CLASS[either] = cls, special, general
        return either

    return mark


def lowered_by(module: str) -> None:
    """Names a module that teaches numba some functions. It is imported only when something has to be compiled."""
    LOWERINGS.append(module)


class RecordClass(type(ctypes.Structure)):  # type: ignore[misc]
    """Lets compiled code name a record's class, as in `at(Header, address)`."""


if typing.TYPE_CHECKING:
    Record = ctypes.Structure
else:

    class Record(ctypes.Structure, metaclass=RecordClass):
        """Mutable C memory. Compiled code holds a bare pointer to it, with no reference count."""


def _c_type(annotation: Any) -> Any:
    if typing.get_origin(annotation) is typing.Annotated:
        items, length = typing.get_args(annotation)
        return _c_type(typing.get_args(items)[0]) * length
    return ctypes.c_int64 if annotation is int else annotation


def record(cls: type[T]) -> type[T]:
    """Lay out a `Record` from its annotations: `int`, a record, or `Annotated[list[either], length]`."""
    cls._fields_ = [(name, _c_type(kind)) for name, kind in cls.__annotations__.items()]  # type: ignore[attr-defined]
    return cls


@dataclass_transform(frozen_default=True)
def value_class(cls: type[T]) -> type[T]:
    """An immutable class of `int` fields. Compiled code keeps it in registers and may use all its members."""
    made = dataclasses.dataclass(frozen=True, repr=False, eq=False)(cls)
    VALUE_CLASSES.append(made)
    return made


class Chain(Generic[T]):
    """Makes a value class iterable, compiled or not, from its `__bool__`, `_first` and `_rest`."""

    def _first(self) -> T:
        raise NotImplementedError

    def _rest(self) -> "Chain[T]":
        raise NotImplementedError

    def __iter__(self) -> Iterator[T]:
        rest = self
        while rest:
            yield rest._first()
            rest = rest._rest()

    def __repr__(self) -> str:
        return repr(list(self))
