"""Compiles an entry point and the plug-in functions that it reaches into LLVM's text form."""

import contextlib
import gc
import types
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numba

from . import (
    intrinsics,  # noqa: F401  (importing registers them)
    lower_builtins,  # noqa: F401  (importing registers them)
    lower_network,  # noqa: F401  (importing registers them)
)
from .declare import Layout
from .dependencies import globals_of, is_plug_in, is_plug_in_module, names_in, unwrap
from .lower_records import ParametersType
from .lower_values import register_declared
from .machine import ENTRY
from .numba_internals import NO_WRAPPERS, LeanCompiler, translate, translating
from .primitives import RAISED


class _Rebinder:
    """Copies plug-in functions so that they call each other compiled. The originals stay plain Python."""

    def __init__(self) -> None:
        self._done: dict[Any, Any] = {}

    def bind(self, value: Any, names: list[str]) -> Any:
        value = unwrap(value)
        if is_plug_in(value):
            return self._done.get(value) or self._bind_function(value)
        if is_plug_in_module(value):
            stand_in = types.ModuleType(value.__name__)
            for name in set(names) & set(vars(value)):
                setattr(stand_in, name, self.bind(vars(value)[name], [other for other in names if other != name]))
            return stand_in
        if isinstance(value, list):  # numba takes no list as a constant, and indexes only tuples of one type
            mixed = {type(item) for item in value} == {int, float}
            return tuple(float(item) if mixed else self.bind(item, names) for item in value)
        return value

    def _bind_function(self, function: Any) -> Any:
        names = names_in(function)
        scope = {"__name__": function.__module__, "__builtins__": function.__builtins__}
        cells = tuple(types.CellType() for _ in function.__closure__ or ())
        twin = types.FunctionType(function.__code__, scope, function.__name__, function.__defaults__, cells)
        twin.__kwdefaults__ = function.__kwdefaults__
        self._done[function] = numba.njit(boundscheck=True, pipeline_class=LeanCompiler, **NO_WRAPPERS)(twin)
        scope.update({name: self.bind(value, names) for name, value in globals_of(function).items()})
        for cell, original in zip(cells, function.__closure__ or (), strict=True):
            cell.cell_contents = self.bind(original.cell_contents, names)
        return self._done[function]


@contextlib.contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """Compiling makes millions of small objects, and the collector would walk them again and again."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def translate_entry(function: Callable[..., int], layout: Layout) -> list[str]:
    """LLVM modules whose entry point returns `RAISED` for an exception."""
    word = numba.int64
    with translating(), _without_garbage_collection(), warnings.catch_warnings():
        warnings.simplefilter("ignore", numba.NumbaWarning)
        register_declared()
        ParametersType.layout = layout
        body = _Rebinder().bind(function, [])

        def entry(first: int, second: int, third: int) -> int:
            return body(first, second, third)

        dispatcher = numba.njit(forceinline=True, pipeline_class=LeanCompiler, **NO_WRAPPERS)(entry)
        return translate(dispatcher, word(word, word, word), ENTRY, RAISED)
