"""A player's parameters in the two forms that its code reads: words for compiled code, and attributes for Python."""

import ctypes
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..errors import suggest
from ..jit.primitives import PARAMETERS, address_of
from ..view.view import Player


class Parameters:
    """`view.params` in uncompiled code."""

    def __init__(self, values: dict[str, Any]) -> None:
        vars(self).update(values)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"PARAMS has no '{name}'. {suggest(name, vars(self))}")

    def __deepcopy__(self, memo: Any) -> "Parameters":
        return self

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
