"""Keeps our own functions on disk once they are translated, so that an edit translates only the user's."""

import functools
import pickle
import sys
from types import FunctionType

from numba import types

from . import cache
from .dependencies import is_users, toolchain
from .machine import OWN_ADDRESS
from .numba_internals.operations import Translated


def _name_of(kind: types.Type) -> str | None:
    """A type's name that is the same in every process. None for a type that users' code may have defined."""
    if isinstance(kind, types.Tuple | types.UniTuple):
        items = [*map(_name_of, kind)]
        return None if None in items else str(items)
    cls = getattr(kind, "cls", None) or getattr(kind, "instance_class", None)
    if cls:
        return f"{type(kind).__name__} {cls.__module__}.{cls.__qualname__}" if not is_users(cls) else None
    return str(kind) if isinstance(kind, types.Number | types.Boolean | types.Omitted | types.NoneType) else None


def key_of(function: FunctionType, kinds: tuple[types.Type, ...], options: str) -> str | None:
    """The key under which a translation is kept. None unless the engine's source alone decides it."""
    is_twin = function.__globals__ is not getattr(sys.modules.get(function.__module__), "__dict__", None)
    arguments = _name_of(types.Tuple(kinds))
    if is_users(function) or is_twin or function.__closure__ or arguments is None:
        return None
    return f"{function.__module__}.{function.__qualname__}:{function.__code__.co_firstlineno} {arguments} {options}"


def _file_key() -> str:
    return cache.key_of(toolchain(), sys.version_info[:2])


@functools.cache
def _kept() -> dict[str, tuple[str, bytes, bool, list[str]]]:
    """The stored translations. A type stays pickled until it is needed, as its module may not be imported."""
    stored = cache.read(_file_key(), "library")
    return pickle.loads(stored) if stored else {}


_unsaved: list[str] = []


def find(key: str) -> Translated | None:
    if key not in _kept():
        return None
    symbol, returns, may_raise, texts = _kept()[key]
    return Translated(symbol, pickle.loads(returns), may_raise, texts)


def keep(key: str, function: Translated) -> None:
    if _name_of(function.returns) and not any(OWN_ADDRESS in text for text in function.texts):
        _kept()[key] = function.symbol, pickle.dumps(function.returns), function.may_raise, function.texts
        _unsaved.append(key)


def save() -> None:
    if _unsaved:
        _unsaved.clear()
        cache.write(_file_key(), "library", pickle.dumps(_kept()))
