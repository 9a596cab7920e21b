"""Python's arithmetic for users' compiled code: the result that Python gives, or else a stop at a known place.

Each function here takes that place as its first argument. numba's own operators wrap round at 64 bits, and return
NaN where Python raises.
"""

import math
import operator
from collections.abc import Callable

import numpy as np
from llvmlite import ir
from numba import TypingError, types
from numba.extending import intrinsic, overload

from ..declare import Function
from ..numba_internals import extending
from ..numba_internals.extending import Intrinsic, Lowering, Typing, cgutils, items_of
from .guard import DIVISIONS, DOUBLE, I64, REAL, RING, TRUTH, WIDE, WORD, Guard, guarded, of_real, plain
from .places import FAULTS, Fault

SURE = "Sure hint: "  # marks our own words among numba's
NARROW_HINT = "numpy keeps a small number type where Python would widen it. Convert with int(..) or float(..) first."
_BOOLEANS_HINT = "numpy adds and subtracts its True and False in its own way. Convert one with int(..) first."
NUMPY_WHOLES = (np.int8, np.int16, np.int32, np.int64, np.uint8, np.uint16, np.uint32)
_BITWISE = (operator.and_, operator.or_, operator.xor)
_ARGUMENT_COUNTS: dict[Function, tuple[int, ...]] = {
    math.log: (1, 2),
    math.pow: (2,),
    math.atan2: (2,),
    math.copysign: (2,),
}


def refuse(hint: str) -> TypingError:
    return TypingError(f"{SURE}{hint}")


def is_number(kind: types.Type) -> bool:
    return isinstance(kind, types.Number | types.Boolean)


def _operand_type(function: Function, left: types.Type, right: types.Type, beside_numpy: bool) -> types.Type:
    """The type that Python or numpy would compute in. A wide number may be Python's or numpy's: we cannot tell."""
    if left == right == TRUTH:
        if beside_numpy and function in RING:
            raise refuse(_BOOLEANS_HINT)
        return TRUTH if function in _BITWISE else WORD
    if left in WIDE and right in WIDE:
        return REAL if REAL in (left, right) else WORD
    if all(isinstance(kind, types.Integer) or kind in WIDE for kind in (left, right)):
        if function is operator.truediv or REAL in (left, right) and function in RING:
            return REAL
    simple = function in (*RING, *_BITWISE, operator.truediv)
    if not simple or any(kind in (WORD, REAL) or isinstance(kind, types.Complex) for kind in (left, right)):
        raise refuse(NARROW_HINT)
    return extending.from_dtype(np.result_type(extending.as_dtype(left), extending.as_dtype(right)))


def _on_numbers(function: Function, left: types.Type, right: types.Type, beside_numpy: bool) -> Lowering | None:
    kind = _operand_type(function, left, right, beside_numpy)
    for_whole_numbers = function not in (*RING, *DIVISIONS, operator.pow)
    if function is operator.matmul or for_whole_numbers and isinstance(kind, types.Float):
        return None

    def emit(guard: Guard, first: ir.Value, second: ir.Value) -> ir.Value:
        if kind == WORD:
            return guard.on_words(function, first, second)
        if isinstance(kind, types.Float):
            return guard.on_reals(function, first, second, kind)
        return getattr(guard.builder, function.__name__)(first, second)  # numpy's small whole numbers do wrap round

    return (REAL if (kind, function) == (WORD, operator.truediv) else kind)(WORD, kind, kind), guarded(emit)


def _check_arrays(function: Function, kinds: list[types.Type]) -> None:
    items = [getattr(kind, "dtype", kind) for kind in kinds]
    alike = all(isinstance(kind, types.Array) for kind in kinds) and len(set(items)) == 1
    if function is operator.matmul and not (alike and isinstance(items[0], types.Float)):
        raise refuse("Compiled, `@` needs two float arrays of one type. Convert with .astype(np.float64).")
    if not alike and not set(items) <= set(WIDE):
        raise refuse("Compiled, arrays of small number types mix only with their like. Convert with .astype(..).")
    reals = any(isinstance(item, types.Float) for item in items)
    if function in (operator.lshift, operator.rshift) or function is operator.pow and not reals:
        raise refuse("Compiled, shifts and powers of whole-number arrays may differ from numpy's.")


def _as_numba_does(typing: Typing, function: Function, kinds: list[types.Type]) -> Lowering:
    """numba's own form of an operation, for lists, arrays, tuples and value classes."""
    typed = typing.resolve_value_type(function)
    try:
        signature = typing.resolve_function_type(typed, tuple(kinds), {})
    except TypingError:
        signature = None
    if signature is None or any(isinstance(kind, types.UnicodeType) for kind in kinds):
        raise refuse(f"These types do not go together: {function.__name__}({', '.join(map(str, kinds))}).")

    def emit(guard: Guard, *values: ir.Value) -> ir.Value:
        return guard.context.get_function(typed, signature)(guard.builder, values)

    return signature.return_type(WORD, *signature.args), guarded(emit)


def _named(name: str, typer: Callable[..., Lowering | None]) -> Intrinsic:
    """An intrinsic with this name, which numba's messages give."""
    typer.__name__ = name
    return intrinsic(typer)


def binary(function: Function, in_place: bool, beside_numpy: bool) -> Intrinsic:
    def operate(typing: Typing, place: types.Type, left: types.Type, right: types.Type) -> Lowering | None:
        kinds = [plain(left), plain(right)]
        if all(map(is_number, kinds)):
            return _on_numbers(function, kinds[0], kinds[1], beside_numpy)
        if any(isinstance(kind, types.Array) for kind in kinds):
            _check_arrays(function, kinds)
        if in_place and isinstance(kinds[0], types.Array):
            return _into_array(typing, function, kinds[0], kinds[1])
        changes = in_place and isinstance(kinds[0], types.List)
        if changes and len({kind.dtype for kind in kinds if isinstance(kind, types.List)}) > 1:
            raise refuse("A compiled list holds items of one type.")
        return _as_numba_does(typing, getattr(operator, f"i{function.__name__}") if changes else function, kinds)

    return _named(function.__name__, operate)


def _into_array(typing: Typing, function: Function, array: types.Array, other: types.Type) -> Lowering:
    """An operation in place on an array. It goes through a new array, as the two may overlap."""
    fresh = _as_numba_does(typing, function, [array, other])[0].return_type
    if not array.mutable or (fresh.dtype, fresh.ndim) != (array.dtype, array.ndim):
        raise refuse("This array cannot take the result: it is read-only, or of another type.")

    def update(target: np.ndarray, value: object) -> np.ndarray:
        target[...] = function(target, value)
        return target

    def emit(guard: Guard, *values: ir.Value) -> ir.Value:
        return guard.context.compile_internal(guard.builder, update, array(array, other), values)

    return array(WORD, array, other), guarded(emit)


def _unary(function: Function, on_word: Callable[[Guard, ir.Value], ir.Value]) -> Intrinsic:
    def operate(typing: Typing, place: types.Type, value: types.Type) -> Lowering:
        kind = plain(value)
        if kind == TRUTH and function is operator.invert:
            raise refuse("`~` means one thing for Python's True and another for numpy's. Write `not`.")
        if kind in (TRUTH, WORD):
            return WORD(WORD, WORD), guarded(on_word)
        if isinstance(kind, types.Integer):
            raise refuse(NARROW_HINT)
        return _as_numba_does(typing, function, [kind])

    return _named(function.__name__, operate)


def _same(_: Guard, number: ir.Value) -> ir.Value:
    return number


def _negative(guard: Guard, word: ir.Value) -> ir.Value:
    return guard.whole("sub", I64(0), word)


def _absolute(guard: Guard, word: ir.Value) -> ir.Value:
    return guard.builder.select(guard.builder.icmp_signed("<", word, I64(0)), _negative(guard, word), word)


def _to_whole(name: str, rounding: str) -> Intrinsic:
    def emit(guard: Guard, real: ir.Value) -> ir.Value:
        return guard.to_word(of_real(guard.builder, rounding, real) if rounding else real)

    def convert(_: Typing, place: types.Type, value: types.Type) -> Lowering | None:
        if isinstance(plain(value), types.Float):
            return WORD(WORD, REAL), guarded(emit)
        return (WORD(WORD, WORD), guarded(_same)) if is_number(plain(value)) else None

    return _named(name, convert)


@intrinsic
def _to_real(_: Typing, place: types.Type, value: types.Type) -> Lowering | None:
    return (REAL(WORD, REAL), guarded(_same)) if is_number(plain(value)) else None


def _to_small_whole(small: types.Type) -> Intrinsic:
    """A conversion to a numpy integer. numpy refuses a Python number that does not fit, and wraps one of its own."""

    def convert(_: Typing, place: types.Type, value: types.Type) -> Lowering | None:
        kind = plain(value)

        def emit(guard: Guard, number: ir.Value) -> ir.Value:
            word = guard.to_word(number) if kind == REAL else guard.cast(number, kind, WORD)
            narrowed = guard.cast(word, WORD, small)
            if kind in WIDE:
                guard.stop_if(guard.builder.icmp_signed("!=", guard.cast(narrowed, small, WORD), word), Fault.NARROW)
            return narrowed

        return (small(WORD, kind), guarded(emit)) if kind in WIDE or isinstance(kind, types.Integer) else None

    return _named(small.name, convert)


def _of_reals(function: Function) -> Intrinsic:
    def compute(_: Typing, place: types.Type, given: types.BaseTuple) -> Lowering | None:
        kinds = items_of(given)

        def emit(guard: Guard, numbers: ir.Value) -> ir.Value:
            values = cgutils.unpack_tuple(guard.builder, numbers)
            reals = [guard.cast(value, kind, REAL) for value, kind in zip(values, kinds, strict=True)]
            if function is math.pow:
                return guard.real_power(*reals)
            if function is math.log and len(reals) == 2:
                number, base = (guard.in_domain(guard.native(function, REAL, real), [real]) for real in reals)
                return guard.on_reals(operator.truediv, number, base)
            return guard.in_domain(guard.native(function, REAL, *reals), reals)

        fits = len(kinds) in _ARGUMENT_COUNTS.get(function, (1,)) and all(is_number(plain(kind)) for kind in kinds)
        return (REAL(WORD, given), guarded(emit)) if fits else None

    return _named(function.__name__, compute)


def _common_type(typing: Typing, kinds: list[types.Type]) -> types.Type:
    if len(set(kinds)) > 1 and any(is_number(kind) and kind not in WIDE for kind in kinds):
        raise refuse(NARROW_HINT)
    common = typing.unify_types(*kinds)
    if common is None:
        raise refuse(f"These types do not go together: {', '.join(map(str, dict.fromkeys(kinds)))}.")
    return common


def _extreme(name: str, beats: Function) -> Intrinsic:
    """`min` or `max` of two values: the second only if it beats the first."""

    def pick(typing: Typing, place: types.Type, first: types.Type, second: types.Type) -> Lowering | None:
        kinds = [plain(first), plain(second)]
        common = _common_type(typing, kinds)
        test, compare = _as_numba_does(typing, beats, [common, common])

        def emit(guard: Guard, *values: ir.Value) -> ir.Value:
            old, new = (guard.widened(value, kind, common) for value, kind in zip(values, kinds, strict=True))
            pair = [guard.cast(value, common, kind) for value, kind in zip((new, old), test.args[1:], strict=True)]
            chosen = guard.builder.select(compare(guard.context, guard.builder, test, [guard.place, *pair]), new, old)
            guard.context.nrt.incref(guard.builder, common, chosen)
            return chosen

        return (common(WORD, *kinds), guarded(emit)) if test.return_type == TRUTH else None

    return _named(name, pick)


@intrinsic
def uniform(typing: Typing, place: types.Type, items: types.BaseTuple) -> Lowering:
    """A tuple with items of one type, which alone numba can index and loop over."""
    kinds = items_of(items)
    common = _common_type(typing, [*map(types.unliteral, kinds)]) if kinds else WORD
    result = types.UniTuple(common, len(kinds))

    def emit(guard: Guard, mixed: ir.Value) -> ir.Value:
        values = cgutils.unpack_tuple(guard.builder, mixed)
        alike = [guard.widened(value, kind, common) for value, kind in zip(values, kinds, strict=True)]
        made = guard.context.make_tuple(guard.builder, result, alike)
        guard.context.nrt.incref(guard.builder, result, made)
        return made

    return result(WORD, items), guarded(emit)


@intrinsic
def require(_: Typing, place: types.Type, condition: types.Type, fault: types.Type) -> Lowering | None:
    if not isinstance(fault, types.IntegerLiteral):
        return None

    def emit(guard: Guard, holds: ir.Value, _: ir.Value) -> ir.Value:
        guard.stop_if(guard.builder.not_(holds), FAULTS[fault.literal_value])
        return guard.context.get_dummy_value()

    return types.none(WORD, TRUTH, fault), guarded(emit)


@intrinsic
def rounding_error(_: Typing, total: types.Type, item: types.Type) -> Lowering:
    """What adding two floats loses. From Python 3.12, `sum` adds that back."""

    def emit(builder: ir.IRBuilder, *args: ir.Value) -> ir.Value:
        both = builder.fadd(*args)
        first_larger = builder.fcmp_ordered(">=", *(of_real(builder, "fabs", one) for one in args))
        larger, smaller = builder.select(first_larger, *args), builder.select(first_larger, *args[::-1])
        finite = builder.fcmp_ordered("<", of_real(builder, "fabs", both), DOUBLE(math.inf))
        return builder.select(finite, builder.fadd(builder.fsub(larger, both), smaller), DOUBLE(0))

    if REAL in (plain(total), plain(item)) and is_number(plain(total)) and is_number(plain(item)):
        return REAL(REAL, REAL), lambda _, builder, __, args: emit(builder, *args)
    return TRUTH(total, item), lambda *_: cgutils.false_bit


@intrinsic
def corrected(_: Typing, total: types.Type, lost: types.Type) -> Lowering:
    """A sum with its rounding errors added back, if it is a float."""
    return total(total, REAL), (
        lambda _, builder, __, args: builder.fadd(*args)
    ) if total == REAL else extending.first_argument


@intrinsic
def _present(_: Typing, value: types.Optional) -> Lowering:
    return value.type(value.type), extending.first_argument


@overload(bool, strict=False)
def _truth_of_optional(value: types.Type) -> Function | None:
    """The truth of a value that may be None, for `if best:` where `best` began as None."""
    if not isinstance(value, types.Optional):
        return None
    return lambda value: value is not None and bool(_present(value))  # type: ignore[call-arg]


UNARY: dict[object, Intrinsic] = {
    operator.neg: _unary(operator.neg, _negative),
    operator.pos: _unary(operator.pos, _same),
    operator.invert: _unary(operator.invert, lambda guard, word: guard.builder.not_(word)),
    abs: _unary(abs, _absolute),
    int: _to_whole("int", ""),
    float: _to_real,
    np.float64: _to_real,
    math.trunc: _to_whole("trunc", ""),
    round: _to_whole("round", "rint"),
    math.floor: _to_whole("floor", "floor"),
    math.ceil: _to_whole("ceil", "ceil"),
    **{small: _to_small_whole(extending.from_dtype(np.dtype(small))) for small in NUMPY_WHOLES},
}
EXTREMES: dict[object, Intrinsic] = {max: _extreme("max", operator.gt), min: _extreme("min", operator.lt)}
_REAL_FUNCTIONS = (
    "sqrt exp expm1 log log2 log10 log1p pow sin cos tan asin acos atan atan2 sinh cosh tanh erf erfc fabs copysign"
)
OF_REALS = {getattr(math, name): _of_reals(getattr(math, name)) for name in _REAL_FUNCTIONS.split()}
