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
from numba import types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.extending import intrinsic
from numba.np.numpy_support import as_dtype, from_dtype

from .machine import FAULT
from .places import Fault, fault_word

I64, DOUBLE = ir.IntType(64), ir.DoubleType()
WORD, REAL, TRUTH = types.int64, types.float64, types.boolean
WIDE = (TRUTH, WORD, REAL)
EXACT = 2**53  # every whole number up to here is a float
SURE = "Sure hint: "  # marks our own words among numba's
NARROW_HINT = "numpy keeps a small number type where Python would widen it. Convert with int(..) or float(..) first."
_BOOLEANS_HINT = "numpy adds and subtracts its True and False in its own way. Convert one with int(..) first."
_BITWISE = (operator.and_, operator.or_, operator.xor)
_RING = (operator.add, operator.sub, operator.mul)
_DIVISIONS = (operator.truediv, operator.floordiv, operator.mod)


def refuse(hint: str) -> TypingError:
    return TypingError(f"{SURE}{hint}")


def plain(kind: Any) -> Any:
    return types.unliteral(kind.type if isinstance(kind, types.Optional) else kind)


def is_number(kind: Any) -> bool:
    return isinstance(kind, types.Number | types.Boolean)


class Guard:
    """Emits the checks of one operation."""

    def __init__(self, context: Any, builder: Any, place: Any) -> None:
        self.context, self.builder, self.place = context, builder, place

    def stop_if(self, condition: Any, fault: Fault) -> None:
        builder = self.builder
        with builder.if_then(condition, likely=False):
            word = builder.module.globals.get(FAULT)
            if word is None:
                word = ir.GlobalVariable(builder.module, I64, FAULT)
                word.linkage, word.initializer = "weak", I64(0)
            step, start = fault_word(1, fault) - fault_word(0, fault), fault_word(0, fault)
            builder.store(builder.add(builder.mul(self.place, I64(step)), I64(start)), word)
            self.context.call_conv.return_exc(builder)

    def native(self, function: Any, kind: Any, *values: Any) -> Any:
        typing = self.context.typing_context
        typed = typing.resolve_value_type(function)
        signature = typed.get_call_type(typing, (kind,) * len(values), {})
        return self.context.get_function(typed, signature)(self.builder, values)

    def whole(self, operation: str, left: Any, right: Any) -> Any:
        both = getattr(self.builder, f"s{operation}_with_overflow")(left, right)
        self.stop_if(self.builder.extract_value(both, 1), Fault.OVERFLOW)
        return self.builder.extract_value(both, 0)

    def size(self, real: Any) -> Any:
        return self.builder.call(self.builder.module.declare_intrinsic("llvm.fabs", [DOUBLE]), [real])

    def to_real(self, word: Any) -> Any:
        """Where Python would have kept the whole number."""
        builder = self.builder
        real = builder.sitofp(word, DOUBLE)
        with builder.if_then(builder.icmp_unsigned(">", builder.add(word, I64(EXACT)), I64(2 * EXACT)), likely=False):
            self.stop_if(builder.icmp_signed("!=", self.to_word(real), word), Fault.INEXACT)
        return real

    def to_word(self, real: Any) -> Any:
        self.stop_if(self.builder.fcmp_unordered(">=", self.size(real), DOUBLE(2.0**63)), Fault.OVERFLOW)
        return self.builder.fptosi(real, I64)

    def widened(self, value: Any, kind: Any, wanted: Any) -> Any:
        if (plain(kind), wanted) == (WORD, REAL):
            return self.to_real(self.context.cast(self.builder, value, kind, WORD))
        return self.context.cast(self.builder, value, kind, wanted)

    def in_domain(self, result: Any, given: list[Any]) -> Any:
        """Python raises if finite numbers give an infinity, or any numbers a NaN."""
        builder, infinity = self.builder, DOUBLE(math.inf)
        with builder.if_then(builder.fcmp_unordered(">=", self.size(result), infinity), likely=False):
            wrong = cgutils.true_bit
            for value in given:
                wrong = builder.and_(wrong, builder.fcmp_ordered("<", self.size(value), infinity))
            self.stop_if(builder.or_(wrong, builder.fcmp_unordered("uno", result, result)), Fault.DOMAIN)
        return result

    def real_power(self, base: Any, exponent: Any) -> Any:
        builder, result = self.builder, cgutils.alloca_once_value(self.builder, self.builder.fmul(base, base))
        with builder.if_then(builder.fcmp_unordered("!=", exponent, DOUBLE(2))):
            power = cgutils.get_or_insert_function(builder.module, ir.FunctionType(DOUBLE, [DOUBLE] * 2), "pow")
            power.attributes.add("nobuiltin")  # LLVM's short cuts round differently
            builder.store(builder.call(power, [base, exponent]), result)
        return self.in_domain(builder.load(result), [base, exponent])

    def whole_power(self, base: Any, exponent: Any) -> Any:
        builder = self.builder
        self.stop_if(builder.icmp_signed("<", exponent, I64(0)), Fault.NEGATIVE_POWER)
        result = cgutils.alloca_once_value(builder, I64(1))
        # Only 0, 1 and -1 survive 64 steps, and for them an even number of further steps changes nothing.
        most = builder.add(I64(64), builder.and_(exponent, I64(1)))
        with cgutils.for_range(builder, builder.select(builder.icmp_signed("<", exponent, most), exponent, most)):
            builder.store(self.whole("mul", builder.load(result), base), result)
        return builder.load(result)

    def shift(self, function: Any, word: Any, places: Any) -> Any:
        builder = self.builder
        self.stop_if(builder.icmp_signed("<", places, I64(0)), Fault.DOMAIN)
        if function is operator.rshift:
            return builder.ashr(word, builder.select(builder.icmp_signed("<", places, I64(63)), places, I64(63)))
        self.stop_if(builder.icmp_signed(">", places, I64(63)), Fault.OVERFLOW)
        shifted = builder.shl(word, places)
        self.stop_if(builder.icmp_signed("!=", builder.ashr(shifted, places), word), Fault.OVERFLOW)
        return shifted

    def on_words(self, function: Any, left: Any, right: Any) -> Any:
        builder = self.builder
        if function in _RING:
            return self.whole(function.__name__, left, right)
        if function is operator.pow:
            return self.whole_power(left, right)
        if function in (operator.lshift, operator.rshift):
            return self.shift(function, left, right)
        if function is operator.truediv:
            return self.on_reals(function, self.to_real(left), self.to_real(right))
        if function in _DIVISIONS:
            self.stop_if(builder.icmp_signed("==", right, I64(0)), Fault.ZERO_DIVISION)
            self.stop_if(builder.icmp_signed("==", left, I64(-(2**63))), Fault.OVERFLOW)
        return self.native(function, WORD, left, right)

    def on_reals(self, function: Any, left: Any, right: Any, kind: Any = REAL) -> Any:
        builder = self.builder
        if function is operator.pow:
            return self.real_power(left, right)
        if function in _DIVISIONS:
            self.stop_if(builder.fcmp_ordered("==", right, right.type(0)), Fault.ZERO_DIVISION)
        if function in (operator.floordiv, operator.mod):  # in Python this may be a whole number, with all its digits
            self.stop_if(builder.fcmp_ordered(">=", self.size(left), DOUBLE(EXACT)), Fault.INEXACT)
        return self.native(function, kind, left, right)


def _operand_type(function: Any, left: Any, right: Any, beside_numpy: bool) -> Any:
    """The type that Python or numpy would compute in. A wide number may be Python's or numpy's: we cannot tell."""
    if left == right == TRUTH:
        if beside_numpy and function in _RING:
            raise refuse(_BOOLEANS_HINT)
        return TRUTH if function in _BITWISE else WORD
    if left in WIDE and right in WIDE:
        return REAL if REAL in (left, right) else WORD
    if all(isinstance(kind, types.Integer) or kind in WIDE for kind in (left, right)):
        if function is operator.truediv or REAL in (left, right) and function in _RING:
            return REAL
    simple = function in (*_RING, *_BITWISE, operator.truediv)
    if (
        not simple
        or {left, right} & {WORD, REAL}
        or isinstance(left, types.Complex)
        or isinstance(right, types.Complex)
    ):
        raise refuse(NARROW_HINT)
    return from_dtype(np.result_type(as_dtype(left), as_dtype(right)))


def _on_numbers(function: Any, left: Any, right: Any, beside_numpy: bool) -> Any:
    kind = _operand_type(function, left, right, beside_numpy)
    if (
        function is operator.matmul
        or isinstance(kind, types.Float)
        and function not in (*_RING, *_DIVISIONS, operator.pow)
    ):
        return None

    def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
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

    def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return context.get_function(typed, signature)(builder, args[1:])

    return signature.return_type(WORD, *signature.args), build


def binary(function: Any, in_place: bool, beside_numpy: bool) -> Any:
    def operate(typing: Any, place: Any, left: Any, right: Any) -> Any:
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

    def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return context.compile_internal(builder, update, kinds[0](*kinds), args[1:])

    return kinds[0](WORD, *kinds), build


def _unary(function: Any, on_word: Callable[[Guard, Any], Any]) -> Any:
    def operate(typing: Any, place: Any, value: Any) -> Any:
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
    def convert(_: Any, place: Any, value: Any) -> Any:
        kind = plain(value)

        def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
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
def _to_real(_: Any, place: Any, value: Any) -> Any:
    return (REAL(WORD, REAL), lambda _, __, ___, args: args[1]) if is_number(plain(value)) else None


def _to_small_whole(small: Any) -> Any:
    """numpy refuses a Python number that does not fit, and wraps one of its own."""

    def convert(_: Any, place: Any, value: Any) -> Any:
        kind = plain(value)

        def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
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
    def compute(_: Any, place: Any, given: Any) -> Any:
        def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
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

    def pick(typing: Any, place: Any, first: Any, second: Any) -> Any:
        kinds = [plain(first), plain(second)]
        common = _common_type(typing, kinds)
        test, compare = _as_numba_does(typing, beats, [common, common])

        def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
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
def uniform(typing: Any, place: Any, items: Any) -> Any:
    """A tuple with items of one type, which alone numba can index and loop over."""
    common = _common_type(typing, [types.unliteral(kind) for kind in items]) if len(items) else WORD
    result = types.UniTuple(common, len(items))

    def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
        guard, values = Guard(context, builder, args[0]), cgutils.unpack_tuple(builder, args[1])
        made = context.make_tuple(
            builder, result, [guard.widened(*pair, common) for pair in zip(values, items, strict=True)]
        )
        context.nrt.incref(builder, result, made)
        return made

    return result(WORD, items), build


@intrinsic
def require(_: Any, place: Any, condition: Any, fault: Any) -> Any:
    def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
        Guard(context, builder, args[0]).stop_if(builder.not_(args[1]), Fault(fault.literal_value))
        return context.get_dummy_value()

    return (types.none(WORD, TRUTH, fault), build) if isinstance(fault, types.IntegerLiteral) else None


@intrinsic
def rounding_error(_: Any, total: Any, item: Any) -> Any:
    """What adding two floats loses. From Python 3.12, `sum` adds that back."""

    def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
        guard, both = Guard(context, builder, None), builder.fadd(*args)
        first_larger = builder.fcmp_ordered(">=", *map(guard.size, args))
        larger, smaller = builder.select(first_larger, *args), builder.select(first_larger, *args[::-1])
        finite = builder.fcmp_ordered("<", guard.size(both), DOUBLE(math.inf))
        return builder.select(finite, builder.fadd(builder.fsub(larger, both), smaller), DOUBLE(0))

    if REAL in (plain(total), plain(item)) and is_number(plain(total)) and is_number(plain(item)):
        return REAL(REAL, REAL), build
    return TRUTH(total, item), lambda *_: cgutils.false_bit


UNARY = {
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
