"""Python's arithmetic for users' compiled code: the result that Python gives, or else a stop at a known place.

Each function here takes that place as its first argument. numba's own operators wrap round at 64 bits, and return
NaN where Python raises.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import TypingError, types
from numba.extending import intrinsic, overload

from ..numba_internals import as_dtype, cgutils, from_dtype
from .guard import DIVISIONS, DOUBLE, I64, REAL, RING, TRUTH, WIDE, WORD, Guard, plain
from .places import Fault

SURE = "Sure hint: "  # marks our own words among numba's
NARROW_HINT = "numpy keeps a small number type where Python would widen it. Convert with int(..) or float(..) first."
_BOOLEANS_HINT = "numpy adds and subtracts its True and False in its own way. Convert one with int(..) first."
_BITWISE = (operator.and_, operator.or_, operator.xor)


def refuse(hint: str) -> TypingError:
    return TypingError(f"{SURE}{hint}")


def is_number(kind: types.Type) -> bool:
    return isinstance(kind, types.Number | types.Boolean)


def _operand_type(function: Any, left: types.Type, right: types.Type, beside_numpy: bool) -> Any:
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
    if (
        not simple
        or {left, right} & {WORD, REAL}
        or isinstance(left, types.Complex)
        or isinstance(right, types.Complex)
    ):
        raise refuse(NARROW_HINT)
    return from_dtype(np.result_type(as_dtype(left), as_dtype(right)))


def _on_numbers(function: Any, left: types.Type, right: types.Type, beside_numpy: bool) -> Any:
    kind = _operand_type(function, left, right, beside_numpy)
    if (
        function is operator.matmul
        or isinstance(kind, types.Float)
        and function not in (*RING, *DIVISIONS, operator.pow)
    ):
        return None

    def build(context: Any, builder: ir.IRBuilder, _: object, args: Any) -> Any:
        guard = Guard(context, builder, args[0])
        if kind == WORD:
            return guard.on_words(function, *args[1:])
        if isinstance(kind, types.Float):
            return guard.on_reals(function, args[1], args[2], kind)
        return getattr(builder, function.__name__)(*args[1:])  # numpy's small whole numbers do wrap round

    return (REAL if (kind, function) == (WORD, operator.truediv) else kind)(WORD, kind, kind), build


def _check_arrays(function: Any, kinds: list[Any]) -> None:
    items = [getattr(kind, "dtype", kind) for kind in kinds]
    alike = all(isinstance(kind, types.Array) for kind in kinds) and len(set(items)) == 1
    if function is operator.matmul and not (alike and isinstance(items[0], types.Float)):
        raise refuse("Compiled, `@` needs two float arrays of one type. Convert with .astype(np.float64).")
    if not alike and not set(items) <= set(WIDE):
        raise refuse("Compiled, arrays of small number types mix only with their like. Convert with .astype(..).")
    reals = any(isinstance(item, types.Float) for item in items)
    if function in (operator.lshift, operator.rshift) or function is operator.pow and not reals:
        raise refuse("Compiled, shifts and powers of whole-number arrays may differ from numpy's.")


def _as_numba_does(typing: Any, function: Any, kinds: list[Any]) -> Any:
    """For lists, arrays, tuples and value classes."""
    typed = typing.resolve_value_type(function)
    try:
        signature = typing.resolve_function_type(typed, tuple(kinds), {})
    except TypingError:
        signature = None
    if signature is None or any(isinstance(kind, types.UnicodeType) for kind in kinds):
        raise refuse(f"These types do not go together: {function.__name__}({', '.join(map(str, kinds))}).")

    def build(context: Any, builder: ir.IRBuilder, _: object, args: Any) -> Any:
        return context.get_function(typed, signature)(builder, args[1:])

    return signature.return_type(WORD, *signature.args), build


def binary(function: Any, in_place: bool, beside_numpy: bool) -> Any:
    def operate(typing: Any, place: types.Type, left: types.Type, right: types.Type) -> Any:
        kinds = [plain(left), plain(right)]
        if all(map(is_number, kinds)):
            return _on_numbers(function, kinds[0], kinds[1], beside_numpy)
        if any(isinstance(kind, types.Array) for kind in kinds):
            _check_arrays(function, kinds)
        if in_place and isinstance(kinds[0], types.Array):
            return _into_array(typing, function, kinds)
        changes = in_place and isinstance(kinds[0], types.List)
        if changes and isinstance(kinds[1], types.List) and kinds[0].dtype != kinds[1].dtype:
            raise refuse("A compiled list holds items of one type.")
        return _as_numba_does(typing, getattr(operator, f"i{function.__name__}") if changes else function, kinds)

    operate.__name__ = function.__name__
    return intrinsic(operate)


def _into_array(typing: Any, function: Any, kinds: list[Any]) -> Any:
    """Through a new array, as the two may overlap."""
    fresh = _as_numba_does(typing, function, kinds)[0].return_type
    if not kinds[0].mutable or (fresh.dtype, fresh.ndim) != (kinds[0].dtype, kinds[0].ndim):
        raise refuse("This array cannot take the result: it is read-only, or of another type.")

    def update(target: Any, other: Any) -> Any:
        target[...] = function(target, other)
        return target

    def build(context: Any, builder: ir.IRBuilder, _: object, args: Any) -> Any:
        return context.compile_internal(builder, update, kinds[0](*kinds), args[1:])

    return kinds[0](WORD, *kinds), build


def _unary(function: Any, on_word: Callable[[Guard, Any], Any]) -> Any:
    def operate(typing: Any, place: types.Type, value: types.Type) -> Any:
        kind = plain(value)
        if kind == TRUTH and function is operator.invert:
            raise refuse("`~` means one thing for Python's True and another for numpy's. Write `not`.")
        if kind in (TRUTH, WORD):
            return WORD(WORD, WORD), lambda context, builder, _, args: on_word(
                Guard(context, builder, args[0]), args[1]
            )
        if isinstance(kind, types.Integer):
            raise refuse(NARROW_HINT)
        return _as_numba_does(typing, function, [kind])

    operate.__name__ = function.__name__
    return intrinsic(operate)


def _negative(guard: Guard, word: Any) -> Any:
    return guard.whole("sub", I64(0), word)


def _absolute(guard: Guard, word: Any) -> Any:
    return guard.builder.select(guard.builder.icmp_signed("<", word, I64(0)), _negative(guard, word), word)


def _to_whole(name: str, rounding: str) -> Any:
    def convert(_: object, place: types.Type, value: types.Type) -> Any:
        kind = plain(value)

        def build(context: Any, builder: ir.IRBuilder, _: object, args: Any) -> Any:
            if not isinstance(kind, types.Float):
                return args[1]
            rounded = (
                builder.call(builder.module.declare_intrinsic(rounding, [DOUBLE]), args[1:]) if rounding else args[1]
            )
            return Guard(context, builder, args[0]).to_word(rounded)

        return (WORD(WORD, REAL if isinstance(kind, types.Float) else WORD), build) if is_number(kind) else None

    convert.__name__ = name
    return intrinsic(convert)


@intrinsic
def _to_real(_: object, place: types.Type, value: types.Type) -> Any:
    return (REAL(WORD, REAL), lambda _, __, ___, args: args[1]) if is_number(plain(value)) else None


def _to_small_whole(small: Any) -> Any:
    """numpy refuses a Python number that does not fit, and wraps one of its own."""

    def convert(_: object, place: types.Type, value: types.Type) -> Any:
        kind = plain(value)

        def build(context: Any, builder: ir.IRBuilder, _: object, args: Any) -> Any:
            guard = Guard(context, builder, args[0])
            word = guard.to_word(args[1]) if kind == REAL else context.cast(builder, args[1], kind, WORD)
            narrowed = context.cast(builder, word, WORD, small)
            if kind in WIDE:
                guard.stop_if(
                    builder.icmp_signed("!=", context.cast(builder, narrowed, small, WORD), word), Fault.NARROW
                )
            return narrowed

        return (small(WORD, kind), build) if kind in WIDE or isinstance(kind, types.Integer) else None

    convert.__name__ = small.name
    return intrinsic(convert)


def _of_reals(function: Any) -> Any:
    def compute(_: object, place: types.Type, given: types.Type) -> Any:
        def build(context: Any, builder: ir.IRBuilder, _: object, args: Any) -> Any:
            guard, values = Guard(context, builder, args[0]), cgutils.unpack_tuple(builder, args[1])
            reals = [context.cast(builder, value, kind, REAL) for value, kind in zip(values, given, strict=True)]
            if function is math.pow:
                return guard.real_power(*reals)
            if function is math.log and len(reals) == 2:
                logs = [guard.in_domain(guard.native(function, REAL, real), [real]) for real in reals]
                return guard.on_reals(operator.truediv, *logs)
            return guard.in_domain(guard.native(function, REAL, *reals), reals)

        counts = {math.log: (1, 2), math.pow: (2,), math.atan2: (2,), math.copysign: (2,)}.get(function, (1,))
        fits = len(given) in counts and all(is_number(plain(kind)) for kind in given)
        return (REAL(WORD, given), build) if fits else None

    compute.__name__ = function.__name__
    return intrinsic(compute)


def _common_type(typing: Any, kinds: list[Any]) -> Any:
    if len(set(kinds)) > 1 and any(is_number(kind) and kind not in WIDE for kind in kinds):
        raise refuse(NARROW_HINT)
    common = typing.unify_types(*kinds)
    if common is None:
        raise refuse(f"These types do not go together: {', '.join(map(str, dict.fromkeys(kinds)))}.")
    return common


def _extreme(name: str, beats: Any) -> Any:
    """Of two values, the second only if it beats the first."""

    def pick(typing: Any, place: types.Type, first: types.Type, second: types.Type) -> Any:
        kinds = [plain(first), plain(second)]
        common = _common_type(typing, kinds)
        test, compare = _as_numba_does(typing, beats, [common, common])

        def build(context: Any, builder: ir.IRBuilder, _: object, args: Any) -> Any:
            guard = Guard(context, builder, args[0])
            old, new = (guard.widened(value, kind, common) for value, kind in zip(args[1:], kinds, strict=True))
            pair = [
                context.cast(builder, value, common, kind)
                for value, kind in zip((new, old), test.args[1:], strict=True)
            ]
            chosen = builder.select(compare(context, builder, None, [None, *pair]), new, old)
            context.nrt.incref(builder, common, chosen)
            return chosen

        return (common(WORD, *kinds), build) if test.return_type == TRUTH else None

    pick.__name__ = name
    return intrinsic(pick)


@intrinsic
def uniform(typing: Any, place: types.Type, items: types.Type) -> Any:
    """A tuple with items of one type, which alone numba can index and loop over."""
    common = _common_type(typing, [types.unliteral(kind) for kind in items]) if len(items) else WORD
    result = types.UniTuple(common, len(items))

    def build(context: Any, builder: ir.IRBuilder, _: object, args: Any) -> Any:
        guard, values = Guard(context, builder, args[0]), cgutils.unpack_tuple(builder, args[1])
        made = context.make_tuple(
            builder, result, [guard.widened(*pair, common) for pair in zip(values, items, strict=True)]
        )
        context.nrt.incref(builder, result, made)
        return made

    return result(WORD, items), build


@intrinsic
def require(_: object, place: types.Type, condition: types.Type, fault: types.Type) -> Any:
    def build(context: Any, builder: ir.IRBuilder, _: object, args: Any) -> Any:
        Guard(context, builder, args[0]).stop_if(builder.not_(args[1]), Fault(fault.literal_value))
        return context.get_dummy_value()

    return (types.none(WORD, TRUTH, fault), build) if isinstance(fault, types.IntegerLiteral) else None


@intrinsic
def rounding_error(_: object, total: types.Type, item: types.Type) -> Any:
    """What adding two floats loses. From Python 3.12, `sum` adds that back."""

    def build(context: Any, builder: ir.IRBuilder, _: object, args: Any) -> Any:
        guard, both = Guard(context, builder, None), builder.fadd(*args)
        first_larger = builder.fcmp_ordered(">=", *map(guard.size, args))
        larger, smaller = builder.select(first_larger, *args), builder.select(first_larger, *args[::-1])
        finite = builder.fcmp_ordered("<", guard.size(both), DOUBLE(math.inf))
        return builder.select(finite, builder.fadd(builder.fsub(larger, both), smaller), DOUBLE(0))

    if REAL in (plain(total), plain(item)) and is_number(plain(total)) and is_number(plain(item)):
        return REAL(REAL, REAL), build
    return TRUTH(total, item), lambda *_: cgutils.false_bit


@intrinsic
def corrected(_: object, total: types.Type, lost: types.Type) -> Any:
    """A sum with its rounding errors added back, if it is a float."""

    def build(context: Any, builder: ir.IRBuilder, _: object, args: Any) -> Any:
        context.nrt.incref(builder, total, args[0])
        return builder.fadd(*args) if total == REAL else args[0]

    return total(total, REAL), build


@intrinsic
def _present(_: object, value: types.Type) -> Any:
    def build(context: Any, builder: ir.IRBuilder, _: object, args: Any) -> Any:
        context.nrt.incref(builder, value.type, args[0])
        return args[0]

    return value.type(value.type), build


@overload(bool, strict=False)
def _truth_of_optional(value: types.Type) -> Any:
    """For `if best:`, where `best` began as None."""
    return (lambda value: value is not None and bool(_present(value))) if isinstance(value, types.Optional) else None


UNARY: dict[Any, Any] = {
    operator.neg: _unary(operator.neg, _negative),
    operator.pos: _unary(operator.pos, lambda _, word: word),
    operator.invert: _unary(operator.invert, lambda guard, word: guard.builder.not_(word)),
    abs: _unary(abs, _absolute),
    int: _to_whole("int", ""),
    float: _to_real,
    np.float64: _to_real,
    math.trunc: _to_whole("trunc", ""),
    round: _to_whole("round", "llvm.rint"),
    math.floor: _to_whole("floor", "llvm.floor"),
    math.ceil: _to_whole("ceil", "llvm.ceil"),
    **{
        small: _to_small_whole(from_dtype(np.dtype(small)))
        for small in (np.int8, np.int16, np.int32, np.int64, np.uint8, np.uint16, np.uint32)
    },
}
EXTREMES = {max: _extreme("max", operator.gt), min: _extreme("min", operator.lt)}
_REAL_FUNCTIONS = (
    "sqrt exp expm1 log log2 log10 log1p pow sin cos tan asin acos atan atan2 sinh cosh tanh erf erfc fabs copysign"
)
OF_REALS = {getattr(math, name): _of_reals(getattr(math, name)) for name in _REAL_FUNCTIONS.split()}
