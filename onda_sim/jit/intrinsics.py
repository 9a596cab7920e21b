"""The compiled twin of each function in `primitives`."""

import ctypes
from collections.abc import Callable

from llvmlite import ir
from numba import types

from . import primitives
from .declare import jitable
from .lower_records import BYTES, I64, ParametersType, RecordType, RowType, item_pointer
from .machine import can_deposit
from .numba_internals.extending import Context, Signature, Values, cgutils, default_manager, teach

I128 = ir.IntType(128)
WORD = types.int64


def _on_words(function: Callable[..., int], build: Callable[..., ir.Value]) -> None:
    teach(function, lambda *given: WORD(*[WORD] * len(given)), lambda _, builder, __, args: build(builder, *args))


def _select(builder: ir.IRBuilder, condition: ir.Value, if_true: ir.Value, if_false: ir.Value) -> ir.Value:
    chosen = builder.select(builder.icmp_signed("!=", condition, I64(0)), if_true, if_false)
    chosen.set_metadata("unpredictable", builder.module.add_metadata([]))  # or LLVM turns it back into a branch
    return chosen


def _high_product(builder: ir.IRBuilder, left: ir.Value, right: ir.Value) -> ir.Value:
    product = builder.mul(builder.zext(left, I128), builder.zext(right, I128))
    return builder.trunc(builder.lshr(product, I128(64)), I64)


def _rotate_left(builder: ir.IRBuilder, word: ir.Value, places: ir.Value) -> ir.Value:
    return builder.or_(builder.shl(word, places), builder.lshr(word, builder.sub(I64(64), places)))


def _deposit(builder: ir.IRBuilder, bits: ir.Value, places: ir.Value) -> ir.Value:
    signature = ir.FunctionType(I64, [I64, I64])
    function = cgutils.get_or_insert_function(builder.module, signature, "llvm.x86.bmi.pdep.64")
    return builder.call(function, [bits, places])


def _spread(builder: ir.IRBuilder, address: ir.Value, *words: ir.Value) -> ir.Value:
    flags, lanes = ir.VectorType(ir.IntType(1), 32), ir.VectorType(ir.IntType(8), 32)
    parts = [builder.zext(builder.bitcast(builder.trunc(word, ir.IntType(32)), flags), lanes) for word in words]
    builder.store(builder.add(*parts), builder.inttoptr(address, lanes.as_pointer()), align=1)
    return I64(0)


def _prefetch(builder: ir.IRBuilder, address: ir.Value) -> ir.Value:
    number = ir.IntType(32)
    signature = ir.FunctionType(ir.VoidType(), [BYTES, number, number, number])
    function = cgutils.get_or_insert_function(builder.module, signature, "llvm.prefetch.p0")
    builder.call(function, [builder.inttoptr(address, BYTES), number(0), number(3), number(1)])  # to read, kept, data
    return I64(0)


def _lookup(_: Context, builder: ir.IRBuilder, typed: Signature, args: Values) -> ir.Value:
    table, index = args
    data = default_manager[typed.args[0]].get(builder, table, "data")
    return builder.load(builder.gep(data, [index], inbounds=True))


def _call(builder: ir.IRBuilder, address: ir.Value, *args: ir.Value) -> ir.Value:
    return builder.call(builder.inttoptr(address, ir.FunctionType(I64, [I64] * 3).as_pointer()), args)


def _copy(_: Context, builder: ir.IRBuilder, typed: Signature, args: Values) -> ir.Value:
    target, source = args
    cgutils.raw_memcpy(builder, target, source, I64(ctypes.sizeof(typed.args[0].cls)), 1)
    return BYTES(None)


def _pointer(_: Context, builder: ir.IRBuilder, __: Signature, args: Values) -> ir.Value:
    return builder.inttoptr(args[-1], BYTES)


def _nth(_: Context, builder: ir.IRBuilder, typed: Signature, args: Values) -> ir.Value:
    return item_pointer(builder, typed.args[0].cls, builder.inttoptr(args[1], BYTES), args[2])


def _text_word(_: Context, builder: ir.IRBuilder, typed: Signature, args: Values) -> ir.Value:
    model = default_manager[typed.args[0]]
    data, width, owner = (model.get(builder, args[0], one) for one in ("data", "kind", "meminfo"))
    word = builder.add(builder.mul(builder.ptrtoint(data, I64), I64(8)), builder.zext(width, I64))
    return builder.select(cgutils.is_null(builder, owner), word, I64(-1))


_on_words(primitives.popcount, lambda builder, word: builder.ctpop(word))
_on_words(primitives.lowest_bit, lambda builder, word: builder.cttz(word, cgutils.false_bit))
_on_words(primitives.highest_bit, lambda builder, word: builder.sub(I64(63), builder.ctlz(word, cgutils.false_bit)))
_on_words(primitives.select, _select)
_on_words(primitives.wrapping_add, lambda builder, left, right: builder.add(left, right))
_on_words(primitives.wrapping_multiply, lambda builder, left, right: builder.mul(left, right))
_on_words(primitives.high_product, _high_product)
_on_words(primitives.unsigned_shift, lambda builder, word, places: builder.lshr(word, places))
_on_words(primitives.rotate_left, _rotate_left)
if can_deposit():
    _on_words(primitives.deposit, _deposit)
else:
    jitable(primitives.deposit)
_on_words(primitives.spread, _spread)
_on_words(primitives.prefetch, _prefetch)
_on_words(primitives.call, _call)
teach(primitives.lookup, lambda table, _: WORD(table, WORD), _lookup)
teach(primitives.at, lambda kind, _: RecordType(kind.cls)(kind, WORD), _pointer)
teach(primitives.words, lambda _: RowType(ctypes.c_int64)(WORD), _pointer)
teach(primitives.parameters_at, lambda _: ParametersType()(WORD), _pointer)
teach(primitives.address_of, lambda memory: WORD(memory), lambda _, builder, __, args: builder.ptrtoint(args[0], I64))
teach(primitives.copy, lambda target, source: types.none(target, target), _copy)
teach(primitives.as_enum, lambda kind, _: WORD(kind, WORD), lambda _, __, ___, args: args[1])
teach(primitives.nth, lambda kind, *_: RecordType(kind.cls)(kind, WORD, WORD), _nth)
teach(primitives.text_word, lambda _: WORD(types.unicode_type), _text_word)
