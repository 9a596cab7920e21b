"""LLVM code for one checked operation on numbers. A failed check notes its place and stops the program."""

import math
import operator
from collections.abc import Callable

from llvmlite import ir
from numba import types

from ..declare import Function
from ..machine import FAULT
from ..numba_internals.extending import Build, Context, Values, cgutils, type_of
from .places import FAULTS, Fault

I64, DOUBLE = ir.IntType(64), ir.DoubleType()
WORD, REAL, TRUTH = types.int64, types.float64, types.boolean
WIDE = (TRUTH, WORD, REAL)
EXACT = 2**53  # every whole number up to here is a float
RING = (operator.add, operator.sub, operator.mul)
DIVISIONS = (operator.truediv, operator.floordiv, operator.mod)


def plain(kind: types.Type) -> types.Type:
    return types.unliteral(kind.type if isinstance(kind, types.Optional) else kind)


def of_real(builder: ir.IRBuilder, name: str, real: ir.Value) -> ir.Value:
    """Call one of LLVM's own functions of a float, such as fabs."""
    return builder.call(builder.module.declare_intrinsic(f"llvm.{name}", [DOUBLE]), [real])


class Guard:
    """Emits the checks of one operation."""

    def __init__(self, context: Context, builder: ir.IRBuilder, place: ir.Value) -> None:
        self.context, self.builder, self.place = context, builder, place

    def stop_if(self, condition: ir.Value, fault: Fault) -> None:
        builder = self.builder
        with builder.if_then(condition, likely=False):
            word = builder.module.globals.get(FAULT)
            if word is None:
                word = ir.GlobalVariable(builder.module, I64, FAULT)
                word.linkage, word.initializer = "weak", I64(0)
            builder.store(builder.add(builder.mul(self.place, I64(len(FAULTS))), I64(FAULTS.index(fault) + 1)), word)
            self.context.call_conv.return_exc(builder)

    def native(self, function: Function, kind: types.Type, *values: ir.Value) -> ir.Value:
        typing = self.context.typing_context
        typed = typing.resolve_value_type(function)
        signature = typed.get_call_type(typing, (kind,) * len(values), {})
        return self.context.get_function(typed, signature)(self.builder, values)

    def whole(self, operation: str, left: ir.Value, right: ir.Value) -> ir.Value:
        both = getattr(self.builder, f"s{operation}_with_overflow")(left, right)
        self.stop_if(self.builder.extract_value(both, 1), Fault.OVERFLOW)
        return self.builder.extract_value(both, 0)

    def size(self, real: ir.Value) -> ir.Value:
        return of_real(self.builder, "fabs", real)

    def to_real(self, word: ir.Value) -> ir.Value:
        """A whole number as a float. It stops if that loses digits, as Python would have kept the whole number."""
        builder = self.builder
        real = builder.sitofp(word, DOUBLE)
        with builder.if_then(builder.icmp_unsigned(">", builder.add(word, I64(EXACT)), I64(2 * EXACT)), likely=False):
            self.stop_if(builder.icmp_signed("!=", self.to_word(real), word), Fault.INEXACT)
        return real

    def to_word(self, real: ir.Value) -> ir.Value:
        self.stop_if(self.builder.fcmp_unordered(">=", self.size(real), DOUBLE(2.0**63)), Fault.OVERFLOW)
        return self.builder.fptosi(real, I64)

    def cast(self, value: ir.Value, kind: types.Type, wanted: types.Type) -> ir.Value:
        return self.context.cast(self.builder, value, kind, wanted)

    def widened(self, value: ir.Value, kind: types.Type, wanted: types.Type) -> ir.Value:
        if (plain(kind), wanted) == (WORD, REAL):
            return self.to_real(self.cast(value, kind, WORD))
        return self.cast(value, kind, wanted)

    def in_domain(self, result: ir.Value, given: Values) -> ir.Value:
        """Check a result. Python raises if finite numbers give an infinity, or any numbers a NaN."""
        builder, infinity = self.builder, DOUBLE(math.inf)
        with builder.if_then(builder.fcmp_unordered(">=", self.size(result), infinity), likely=False):
            wrong = cgutils.true_bit
            for value in given:
                wrong = builder.and_(wrong, builder.fcmp_ordered("<", self.size(value), infinity))
            self.stop_if(builder.or_(wrong, builder.fcmp_unordered("uno", result, result)), Fault.DOMAIN)
        return result

    def real_power(self, base: ir.Value, exponent: ir.Value) -> ir.Value:
        builder, result = self.builder, cgutils.alloca_once_value(self.builder, self.builder.fmul(base, base))
        with builder.if_then(builder.fcmp_unordered("!=", exponent, DOUBLE(2))):
            power = cgutils.get_or_insert_function(builder.module, ir.FunctionType(DOUBLE, [DOUBLE] * 2), "pow")
            power.attributes.add("nobuiltin")  # LLVM's short cuts round differently
            builder.store(builder.call(power, [base, exponent]), result)
        return self.in_domain(builder.load(result), [base, exponent])

    def whole_power(self, base: ir.Value, exponent: ir.Value) -> ir.Value:
        builder = self.builder
        self.stop_if(builder.icmp_signed("<", exponent, I64(0)), Fault.NEGATIVE_POWER)
        result = cgutils.alloca_once_value(builder, I64(1))
        # Only 0, 1 and -1 survive 64 steps, and for them an even number of further steps changes nothing.
        most = builder.add(I64(64), builder.and_(exponent, I64(1)))
        with cgutils.for_range(builder, builder.select(builder.icmp_signed("<", exponent, most), exponent, most)):
            builder.store(self.whole("mul", builder.load(result), base), result)
        return builder.load(result)

    def shift(self, function: Function, word: ir.Value, places: ir.Value) -> ir.Value:
        builder = self.builder
        self.stop_if(builder.icmp_signed("<", places, I64(0)), Fault.DOMAIN)
        if function is operator.rshift:
            return builder.ashr(word, builder.select(builder.icmp_signed("<", places, I64(63)), places, I64(63)))
        self.stop_if(builder.icmp_signed(">", places, I64(63)), Fault.OVERFLOW)
        shifted = builder.shl(word, places)
        self.stop_if(builder.icmp_signed("!=", builder.ashr(shifted, places), word), Fault.OVERFLOW)
        return shifted

    def on_words(self, function: Function, left: ir.Value, right: ir.Value) -> ir.Value:
        builder = self.builder
        if function in RING:
            return self.whole(function.__name__, left, right)
        if function is operator.pow:
            return self.whole_power(left, right)
        if function in (operator.lshift, operator.rshift):
            return self.shift(function, left, right)
        if function is operator.truediv:
            return self.on_reals(function, self.to_real(left), self.to_real(right))
        if function in DIVISIONS:
            self.stop_if(builder.icmp_signed("==", right, I64(0)), Fault.ZERO_DIVISION)
            self.stop_if(builder.icmp_signed("==", left, I64(-(2**63))), Fault.OVERFLOW)
        return self.native(function, WORD, left, right)

    def on_reals(self, function: Function, left: ir.Value, right: ir.Value, kind: types.Type = REAL) -> ir.Value:
        builder = self.builder
        if function is operator.pow:
            return self.real_power(left, right)
        if function in DIVISIONS:
            self.stop_if(builder.fcmp_ordered("==", right, type_of(right)(0)), Fault.ZERO_DIVISION)
        if function in (operator.floordiv, operator.mod):  # in Python this may be a whole number, with all its digits
            self.stop_if(builder.fcmp_ordered(">=", self.size(left), DOUBLE(EXACT)), Fault.INEXACT)
        return self.native(function, kind, left, right)


def guarded(emit: Callable[..., ir.Value | None]) -> Build:
    """Build an operation whose first argument is its place: `emit` gets a guard for that, and the other arguments."""
    return lambda context, builder, _, args: emit(Guard(context, builder, args[0]), *args[1:])
