"""Judges each step of users' code by the types that numba found for it. Only what is known to be safe passes."""

import operator

import numpy as np
from numba import types

from ..lower_values import ValueType
from ..numba_internals.extending import items_of
from ..numba_internals.steps import Step
from .arithmetic import NARROW_HINT, is_number
from .guard import REAL, TRUTH, WIDE, WORD, plain

_SHAPES = (np.zeros, np.ones, np.full, np.zeros_like, np.ones_like, np.arange, np.array, np.asarray, np.copy)
_ANY_ARRAY = (*_SHAPES, np.argmax, np.argmin, np.max, np.min, np.any, np.all, np.count_nonzero, np.dot, np.empty)
_WIDE_ARRAYS = tuple(
    getattr(np, name)
    for name in "sum mean prod cumsum abs sign sqrt exp log log2 log1p tanh floor ceil maximum minimum clip where "
    "concatenate isnan isinf isfinite sort".split()
)
NUMPY_FUNCTIONS = (*_ANY_ARRAY, *_WIDE_ARRAYS)
_ARRAY_MEMBERS = "shape size ndim T copy astype reshape ravel flatten argmax argmin max min any all dot".split()
_WIDE_ARRAY_MEMBERS = "sum mean prod cumsum clip fill sort".split()
_LIST_MEMBERS = "append extend insert pop remove reverse copy clear index count".split()
_SEARCHES = ("remove", "index", "count")
_EQUALITIES = (operator.eq, operator.ne, operator.contains)
_COMPARISONS = (*_EQUALITIES, operator.lt, operator.le, operator.gt, operator.ge)
_ONE_TYPE = "A variable, a result or a list must keep one type throughout"


class Doubt(Exception):
    """A step that might not do what Python does."""


class Mistake(Doubt):
    """A step that cannot be what its author means, compiled or not."""


def _item(kind: types.Type) -> types.Type:
    return plain(getattr(plain(kind), "dtype", kind))


def _is_narrow(kind: types.Type) -> bool:
    return is_number(kind) and kind not in WIDE


def _check_conversion(given: types.Type, taken: types.Type) -> None:
    """Doubt a conversion that may change a value. numba converts silently, even 2.5 to 2."""
    given, taken = plain(given), plain(taken)
    if given == taken:
        return
    if isinstance(given, types.BaseTuple) and isinstance(taken, types.BaseTuple):
        for pair in zip(items_of(given), items_of(taken), strict=False):
            _check_conversion(*pair)
    elif is_number(given) and is_number(taken):
        widens = taken == REAL or taken == WORD and isinstance(given, types.Integer | types.Boolean)
        if not widens:
            raise Doubt(f"Compiled, a number of type {given} would become one of type {taken} here.")
    elif isinstance(given, types.List) and isinstance(taken, types.List) and given.dtype.is_precise():
        if given.dtype != taken.dtype:
            raise Doubt(f"{_ONE_TYPE}: here a list of {given.dtype} meets one of {taken.dtype}.")


def _check_merge(given: types.Type, taken: types.Type) -> None:
    given, taken = plain(given), plain(taken)
    if isinstance(given, types.BaseTuple) and isinstance(taken, types.BaseTuple):
        for pair in zip(items_of(given), items_of(taken), strict=False):
            _check_merge(*pair)
    elif given != taken and is_number(given) and (_is_narrow(given) or _is_narrow(taken)):
        raise Doubt(f"{_ONE_TYPE}: here {given} meets {taken}. Convert with int(..) or float(..).")
    _check_conversion(given, taken)


def _check_attribute(owner: types.Type, name: str) -> None:
    if isinstance(owner, types.Array):
        allowed = name in _ARRAY_MEMBERS or name in _WIDE_ARRAY_MEMBERS and owner.dtype in WIDE
    elif isinstance(owner, types.List):
        allowed = name in _LIST_MEMBERS and not (name in _SEARCHES and owner.dtype == REAL)
    elif isinstance(owner, types.BaseTuple):
        allowed = name in getattr(owner, "fields", ()) or (name == "index" and REAL not in items_of(owner))
    else:
        allowed = isinstance(owner, ValueType) or type(owner).__module__.startswith("onda_sim.jit.")
    if not allowed:
        raise Doubt(f"`.{name}` of {owner} is not known to work compiled as it does in Python.")


def _is_text(kind: types.Type) -> bool:
    return isinstance(kind, types.UnicodeType)


def _check_items(one: types.Type, other: types.Type, for_equality: bool) -> None:
    """Doubt floats in a tuple or list, where Python finds a NaN equal to itself and compares with an int exactly."""
    if isinstance(one, types.BaseTuple) and isinstance(other, types.BaseTuple):
        for pair in zip(items_of(one), items_of(other), strict=False):
            _check_items(plain(pair[0]), plain(pair[1]), for_equality)
    elif not isinstance(one, types.Array) and not isinstance(other, types.Array):
        items = {_item(one), _item(other)}
        if items == {REAL, WORD} or (items == {REAL} and for_equality):
            raise Doubt("Compiled, floats in a tuple or a list may compare otherwise. Compare them one by one.")


def _check_comparison(step: Step) -> None:
    left, right = map(plain, step.given)
    lefts = [_item(left)] if step.subject is operator.contains and not isinstance(left, types.Tuple) else [left]
    lefts = list(map(plain, left)) if step.subject is operator.contains and isinstance(left, types.Tuple) else lefts
    for one, other in ((one, right) for one in lefts):
        if _is_text(one) != _is_text(other) and all(_is_text(kind) or is_number(kind) for kind in (one, other)):
            if len(set(lefts)) == 1:
                raise Mistake("This compares a number with text, which is never equal.")
        items = {_item(one), _item(other)}
        if step.subject is operator.contains or not is_number(one):
            _check_items(one, other, step.subject in _EQUALITIES)
        if types.float32 in items and len(items) > 1:
            raise Doubt(NARROW_HINT)
        if type(one) is not type(other) and not all(map(_compares_by_value, (one, other))):
            if step.subject is not operator.contains or not isinstance(one, ValueType):
                raise Doubt(f"Compiled, {one} and {other} might not compare as they do in Python.")
    if step.subject in _EQUALITIES and any(isinstance(kind, types.Optional) for kind in step.given):
        raise Doubt("This may be None. Compiled, test that only with `is None`, and compare other values.")


def _compares_by_value(kind: types.Type) -> bool:
    return is_number(kind) or isinstance(kind, types.Array | types.BaseTuple | ValueType)


def _check_index(owner: types.Type, index: types.Type) -> None:
    parts = items_of(index) if isinstance(index, types.BaseTuple) else (index,)
    if isinstance(owner, types.Array):
        if not all(isinstance(plain(part), types.Integer | types.SliceType) for part in parts):
            raise Doubt("Compiled, an array is indexed only by whole numbers and slices: others go unchecked.")
    elif plain(index) == REAL:
        raise Doubt("An index must be a whole number.")


def _check_store(owner: types.Type, value: types.Type) -> None:
    if isinstance(owner, types.Array):
        if (_is_narrow(owner.dtype) or owner.dtype == WORD) and _item(value) not in (owner.dtype, TRUTH):
            if owner.dtype != types.float32:
                raise Doubt(f"This array holds {owner.dtype}. Convert the value first, so that it is checked.")
    elif isinstance(owner, types.List) and isinstance(value, types.List) and value != owner.dtype:
        _check_conversion(value, owner)
    elif isinstance(owner, types.List):
        _check_merge(value, owner.dtype)


def _check_call(step: Step) -> None:
    if any(step.subject is one for one in _WIDE_ARRAYS) and any(_is_narrow(_item(kind)) for kind in step.given):
        raise Doubt("Compiled, this function needs 64-bit numbers. Convert with .astype(..) or float(..).")
    if step.subject is range and any(plain(kind) == REAL for kind in step.given):
        raise Doubt("range needs whole numbers.")


def _loses_none(given: types.Type, taken: types.Type) -> bool:
    return isinstance(given, types.Optional) and not isinstance(taken, types.Optional)


def check(step: Step) -> None:
    """Judge a step, and raise `Doubt` unless it is safe."""
    kinds = [plain(kind) for kind in step.given]
    if any(_item(kind) == types.uint64 or isinstance(_item(kind), types.Complex) for kind in kinds):
        raise Doubt("Compiled code has no unsigned 64-bit numbers, and no complex ones.")
    if step.action == "merge":
        for pair in zip(step.given, step.taken, strict=True):
            _check_merge(*pair)
    elif step.action == "attribute":
        _check_attribute(kinds[0], step.subject)
    elif step.action == "compare":
        if step.subject in _COMPARISONS:
            _check_comparison(step)
    elif step.action == "get":
        _check_index(*kinds)
    elif step.action == "set":
        _check_index(*kinds[:2])
        _check_store(kinds[0], kinds[2])
    elif (step.action == "truth" or step.subject is bool) and any(map(_loses_none, step.given, step.taken)):
        raise Doubt("This may be None. Compiled, test that with `is None`.")
    elif step.action == "method" and isinstance(step.subject, ValueType) and REAL in kinds:
        raise Doubt("This method takes whole numbers.")
    elif step.action == "method" and isinstance(step.subject, types.List):
        if kinds[-1:] == [REAL] and is_number(step.subject.dtype):
            _check_merge(REAL, step.subject.dtype)
    elif step.action == "call":
        _check_call(step)
    if step.action in ("method", "compare") or step.action == "call" and step.subject not in (bool, None):
        for pair in zip(step.given, step.taken, strict=False):
            _check_conversion(*pair)
