"""Decides which of Python's objects users' compiled code may name, and in what form numba gets them."""

import enum
import math
import re
import types
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from .. import declare
from ..dependencies import is_plug_in, is_users, own_methods, unwrap
from ..lower_records import Table, is_table
from .arithmetic import NUMPY_WHOLES
from .trust import NUMPY_FUNCTIONS, Doubt

_BUILT_IN = (len, range, enumerate, zip, bool, math.isnan, math.isinf, math.isfinite, math.gcd)
_SAFE = (*_BUILT_IN, np.bool_, *NUMPY_WHOLES, np.float32, np.float64, *NUMPY_FUNCTIONS)
_LONGEST = 1000  # numba's limit for a tuple
_LARGEST_EMBEDDED = 10**6  # bytes; of a larger array, the code holds only the address
_pointed_to: list[np.ndarray] = []
_NUMPY_TWINS = {bool: np.bool_, int: np.int64, float: np.float64}


def is_among(value: object, known: Iterable[object]) -> bool:
    """Whether it is one of these very objects. `in` compares with `==`, which an array answers with no truth value."""
    return any(value is one for one in known)


def as_dtype(value: object) -> object:
    return next((twin for kind, twin in _NUMPY_TWINS.items() if value is kind), value)


def _is_plain_record(cls: type) -> bool:
    return issubclass(cls, tuple) and hasattr(cls, "_fields") and not own_methods(cls)


def _items(value: Sequence[object], function_twin: Callable[[types.FunctionType], object]) -> tuple[Any, ...]:
    if len(value) > _LONGEST:
        raise Doubt(f"A constant list may have {_LONGEST} items. Use a numpy array.")
    items = [for_numba(item, function_twin) for item in value]
    if len({item.shape[1] for item in items if isinstance(item, Table)}) > 1:  # of one type, so that a loop compiles
        items = [np.asarray(item) if isinstance(item, Table) else item for item in items]
    if isinstance(value, list) and {type(item) for item in items} == {int, float}:
        return tuple(float(item) if float(item) == item else item for item in items)  # numba indexes only one type
    return tuple(items)


def _frozen(array: np.ndarray) -> np.ndarray:
    frozen = np.array(array, order="C")
    frozen.flags.writeable = False
    if frozen.nbytes > _LARGEST_EMBEDDED:
        _pointed_to.append(frozen)
    return frozen.view(Table) if is_table(frozen) else frozen


def for_numba(value: Any, function_twin: Callable[[types.FunctionType], object]) -> Any:
    """A constant in the form that numba gets. Raises `Doubt` for anything that is not known to be safe."""
    value = unwrap(value)
    if isinstance(value, enum.IntEnum) and not own_methods(type(value)):
        return for_numba(int(value), function_twin)
    if type(value) is int and not -(2**63) <= value < 2**63:
        raise Doubt("A compiled whole number has 64 bits.")
    if value is None or type(value) in (bool, int, float, str, *declare.VALUE_CLASSES) or is_among(value, _SAFE):
        return value
    if isinstance(value, np.bool_ | np.integer | np.float32 | np.float64):
        return value
    if type(value) in (np.ndarray, np.memmap) and value.dtype.kind in "biuf":
        return _frozen(value)
    if type(value) in (tuple, list, range):
        return _items(value, function_twin)
    if isinstance(value, tuple) and _is_plain_record(type(value)):
        return type(value)(*_items(value, function_twin))
    if isinstance(value, type) and (_is_plain_record(value) or value in declare.VALUE_CLASSES):
        return value
    if isinstance(value, enum.Enum) and not isinstance(value, enum.Flag | str) and not own_methods(type(value)):
        return value
    if is_plug_in(value):
        return function_twin(value)
    if isinstance(value, types.FunctionType) and not is_users(value):
        return value
    raise Unusable(value)


def hint_for_name(full_name: str, glossary: declare.Glossary) -> str:
    """What to use in place of a name that does not compile, if that is known."""
    return next((hint for pattern, hint in glossary.name_hints if re.search(pattern, full_name)), "")


class Unusable(Doubt):
    """An object that compiled code cannot name."""

    def __init__(self, value: object) -> None:
        home = getattr(value, "__module__", None) or type(getattr(value, "__self__", value)).__module__
        name = getattr(value, "__name__", None)
        self.full_name = f"{home}.{name}"
        if isinstance(value, dict | types.MappingProxyType):
            super().__init__("A compiled dict is a constant: look up in it, or loop over it, where it is named.")
        elif isinstance(name, str):
            super().__init__(f"'{name}' cannot be used here.")
        else:
            super().__init__(f"An object of the class {type(value).__name__} cannot be used here.")
