"""Sends users' Python to another process by value, so that a worker needs none of their files."""

import contextlib
import functools
import io
import pickle
import sys
import threading
import uuid
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import cloudpickle

from ..errors import OndaError

_LOCK = threading.Lock()  # cloudpickle's list of modules to send by value is the process's
_INSTALLED = sys.stdlib_module_names | {"onda_sim"}
_CACHED_FUNCTION = type(functools.cache(len))


class NotShippable(OndaError):
    """It holds something that belongs to this process, such as an open file."""


def _cached_again(function: Any, parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


def _is_users_module(name: str) -> bool:
    """Whether a module is not installed. A worker might import it too, but would miss what has been changed in it."""
    file = str(getattr(sys.modules.get(name), "__dict__", {}).get("__file__"))
    installed = name.partition(".")[0] in _INSTALLED or "-packages" in file or not file.endswith(".py")
    return name == "__main__" or name not in sys.modules or not installed


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, _CACHED_FUNCTION) and _is_users_module(value.__module__):  # else it is pickled by name
            return _cached_again, (value.__wrapped__, value.cache_parameters())
        return super().reducer_override(value)


def _dumps(value: Any) -> bytes:
    out = io.BytesIO()
    with _LOCK, contextlib.ExitStack() as stack:
        registered = cloudpickle.list_registry_pickle_by_value()
        for name, module in list(sys.modules.items()):
            if name not in registered and _is_users_module(name) and getattr(module, "__name__", "") == name:
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
        _Pickler(out).dump(value)
    out.write(uuid.uuid4().bytes)  # a worker's copy from an earlier run may have changed since it was unpacked
    return zlib.compress(out.getvalue(), 1)


class Work:
    """A function that an executor calls many times. It is packed once, and unpacked once by each process that gets it.

    It is `plain` if it runs users' Python, and so needs a process to itself. That was loaded from the `scripts`.
    """

    def __init__(self, function: Callable[..., Any], plain: bool = False, scripts: Iterable[Path] = ()) -> None:
        self.function, self.plain, self.scripts = function, plain, list(dict.fromkeys(scripts))
        self._packed: bytes | NotShippable | None = None

    def pack(self) -> bytes:
        """The function as bytes. Ask before it is used here, as playing may change it."""
        if self._packed is None:
            try:
                self._packed = _dumps(self.function)
            except Exception as error:
                self._packed = NotShippable(f"a player or question cannot be sent to another process ({error})")
        if isinstance(self._packed, NotShippable):
            raise self._packed
        return self._packed

    def __reduce__(self) -> Any:
        return _unpack, (self.pack(), self.plain, tuple(self.scripts))


@functools.lru_cache(maxsize=4)
def _unpack(packed: bytes, plain: bool, scripts: tuple[Path, ...]) -> Work:
    try:
        work = Work(pickle.loads(zlib.decompress(packed)), plain, scripts)
    except Exception as error:
        work = Work(functools.partial(_refuse, f"{type(error).__name__}: {error}"))
    work._packed = packed
    return work


def _refuse(cause: str, *_: Any) -> None:
    raise NotShippable(f"a worker cannot load a player or question ({cause})")
