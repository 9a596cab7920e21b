"""Makes a strategy of a Python function, class, object or module, and notices when that has changed."""

import contextlib
import functools
import inspect
import types
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError, shorten
from ..jit.dependencies import CodeDependencies, names_in, unwrap
from .forms import ARGUMENTS, MOVERS, passed_on, read_functions, read_methods, takes
from .importing import Script
from .parameters import read_bounds, read_defaults
from .strategies import Strategy, strategy_in


class _Given:
    """Watches where a Python object keeps its `PARAMS`, and for a module its functions too."""

    def __init__(self, holder: Any, is_module: bool) -> None:
        self._holder, self._entries = holder, [*ARGUMENTS, "Player"] if is_module else []
        self._at_first = self._now()

    def lookup(self, name: str) -> Any:
        return self._holder.get(name, {}) if type(self._holder) is dict else getattr(self._holder, name, {})

    def _now(self) -> list[Any]:
        values = self.lookup("PARAMS")
        listed = [(name, self._mark(value)) for name, value in values.items()] if isinstance(values, dict) else []
        return [*map(self.lookup, self._entries), listed]

    @staticmethod
    def _mark(value: Any) -> Any:
        """What tells a change of a value. A contiguous array is played where it lies, so only its place matters."""
        if not isinstance(value, np.ndarray):
            return repr(value)
        return value.shape, value.dtype, value.ctypes.data if value.flags.c_contiguous else value.tobytes()

    def has_changed(self) -> bool:
        return self._now() != self._at_first


def name_of(player: Any) -> str:
    named = getattr(player, "func", player) if isinstance(player, functools.partial) else player
    return str(getattr(named, "__name__", type(named).__name__)).strip("<>")


def _role_of(function: Any) -> str:
    """Which of a strategy's functions this is, by its name or else by its arguments."""
    if name_of(function) in ARGUMENTS:
        return name_of(function)
    if not takes(function, 1):
        return "rate_move"
    with contextlib.suppress(ValueError):
        if next(iter(inspect.signature(function).parameters)) == "batch":
            return "choose_actions"
    return "choose_move"


def _holder_of_parameters(player: Any) -> Any:
    """Where a player keeps its `PARAMS`: in itself, or else in the globals of the code that reads `view.params`."""
    if isinstance(player, types.ModuleType) or hasattr(player, "PARAMS"):
        return player
    reading = [one for one in CodeDependencies(player).functions if "params" in names_in(one)]
    return reading[0].__globals__ if reading else {}


def strategy_from(player: Any, name: str) -> Strategy:
    """The strategy of a function, a class, an object or an imported module."""
    given = _Given(_holder_of_parameters(player), isinstance(player, types.ModuleType))
    return replace(_from_object(player, name, given), has_changed=given.has_changed)


def _from_object(player: Any, name: str, given: _Given) -> Strategy:
    script = Script(Path(name), player if isinstance(player, types.ModuleType) else types.ModuleType(name), {})
    if isinstance(player, types.ModuleType):
        return strategy_in(script)
    if not (callable(player) or any(hasattr(player, method) for method in MOVERS)):
        raise InputError(f"expected a player's name, a function, a class or an object, not {shorten(player)}")
    defaults = read_defaults(given.lookup("PARAMS"), name)
    bounds = read_bounds(given.lookup("BOUNDS"), defaults, name)
    if isinstance(player, type) or any(hasattr(player, method) for method in MOVERS):
        return Strategy(script, read_methods(player, name), defaults, player, bounds)
    role = _role_of(unwrap(player))
    functions = read_functions({role: player}, name)
    if isinstance(unwrap(player), types.FunctionType | functools.partial) or hasattr(player, "__wrapped__"):
        return Strategy(script, functions, defaults, bounds=bounds)
    return Strategy(script, {role: passed_on(role, "__call__")}, defaults, player, bounds)  # a method or an object
