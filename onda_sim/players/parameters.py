"""A player's parameters: the `PARAMS` and `BOUNDS` that it declares, and the two forms in which its code reads them."""

import ctypes
import math
import numbers
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..errors import InputError, shorten, suggest, unknown
from ..formats.parsing import located
from ..jit.primitives import PARAMETERS, address_of
from ..view.context import Unchanging
from ..view.view import Player

Parameter = bool | int | float | str | np.ndarray
Bounds = dict[str, tuple[float, float]]
BAN_PARAMETER = "without"


def read_defaults(given: Any, where: object) -> dict[str, Parameter]:
    if not isinstance(given, dict):
        raise InputError(f"{where}: PARAMS must be a dict")
    defaults: dict[str, Parameter] = {}
    for name, value in given.items():
        if not (isinstance(name, str) and name.isidentifier()) or name == BAN_PARAMETER:
            raise InputError(f"{where}: PARAMS: {shorten(name)} cannot be a parameter's name")
        if isinstance(value, bool | str):
            defaults[name] = value
        elif isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
            defaults[name] = np.ascontiguousarray(value)
        elif isinstance(value, numbers.Real):
            defaults[name] = int(value) if isinstance(value, numbers.Integral) else float(value)
        else:
            raise InputError(f"{where}: PARAMS['{name}'] must be a number, an array, True, False or a player's name")
    return defaults


def _read_range(given: Any, default: Parameter) -> tuple[float, float]:
    if isinstance(default, bool) or not isinstance(default, int | float):
        raise InputError("only a parameter that is a number can have bounds")
    is_pair = isinstance(given, tuple | list) and len(given) == 2
    if not is_pair or not all(isinstance(end, numbers.Real) and not isinstance(end, bool) for end in given):
        raise InputError(f"expected (least, most), as in (0, 5), not {shorten(given)}. An open end is math.inf.")
    least, most = given
    if not least <= most or least == math.inf or most == -math.inf:
        raise InputError(f"expected the least value and then the most, not {shorten(given)}")
    if isinstance(default, int) and np.ceil(least) > most:
        raise InputError(f"it is a whole number, and none lies within {shorten(given)}")
    return float(least), float(most)


def read_bounds(given: Any, defaults: dict[str, Parameter], where: object) -> Bounds:
    if not isinstance(given, dict):
        raise InputError(f'{where}: BOUNDS must be a dict, as in {{"joker_cost": (0, 5)}}')
    bounds = {}
    with located(f"{where}: BOUNDS"):
        for name, ends in given.items():
            if name not in defaults:
                raise unknown("parameter", name, defaults)
            with located(name):
                bounds[name] = _read_range(ends, defaults[name])
    return bounds


class Parameters(Unchanging):
    """`view.params` in uncompiled code."""

    def __init__(self, values: dict[str, Any]) -> None:
        vars(self).update(values)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"PARAMS has no '{name}'. {suggest(name, vars(self))}")

    def __repr__(self) -> str:
        return repr(vars(self))


class ParameterBlock:
    """A word for each parameter at `address`, for as long as this object lives.

    `given` holds numbers, arrays, and a `Player` for each player that is named. An array is not copied.
    """

    def __init__(self, given: Mapping[str, Any]) -> None:
        self._words = (ctypes.c_int64 * (len(given) + 1))()
        self.address = address_of(self._words)
        values = dict(given)
        for index, (name, value) in enumerate(given.items()):
            if isinstance(value, Player):
                self._words[index] = value._bot
            elif isinstance(value, np.ndarray):
                self._words[index] = value.ctypes.data
                values[name] = value.view()
                values[name].flags.writeable = False
            elif isinstance(value, float):
                ctypes.c_double.from_buffer(self._words, index * ctypes.sizeof(ctypes.c_int64)).value = value
            else:
                self._words[index] = value
        self.values = PARAMETERS[self.address] = Parameters(values)
