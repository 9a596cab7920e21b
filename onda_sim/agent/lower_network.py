"""The compiled twin of each function in `network`."""

from typing import TypeGuard

from llvmlite import ir
from numba import types
from numba.extending import models, register_model

from ..jit.declare import TABLE_ITEM
from ..jit.lower_records import TableType
from ..jit.numba_internals.extending import Context, Signature, Values, cgutils, from_dtype, items_of, teach, type_of
from . import network

I16, I32, I64 = ir.IntType(16), ir.IntType(32), ir.IntType(64)
_USUAL_UNITS = 64  # taken for an array that is made while playing, whose width no type can say


class SumsType(types.Type):
    def __init__(self, units: int) -> None:
        self.units, self.vector = units, ir.VectorType(I16, units)
        super().__init__(f"a sum of rows of {units} units")


register_model(SumsType)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.vector))


def _llvm(builder: ir.IRBuilder, name: str, returns: ir.Type, *args: ir.Value) -> ir.Instruction:
    signature = ir.FunctionType(returns, [type_of(arg) for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}"), args)


def _is_words(kind: types.Type) -> TypeGuard[types.BaseTuple]:
    return isinstance(kind, types.BaseTuple) and all(types.unliteral(item) == types.int64 for item in items_of(kind))


def _type_row(feature: types.Type, *levels: types.Type) -> Signature | None:
    fits = _is_words(feature) and len(feature) == len(levels) + 1
    return types.int64(feature, *[types.int64] * len(levels)) if fits else None


def _build_row(context: Context, builder: ir.IRBuilder, typed: Signature, args: Values) -> ir.Value:
    (first, *sizes), row = cgutils.unpack_tuple(builder, args[0]), I64(0)
    for size, level in zip(sizes, args[1:], strict=True):
        level = _llvm(
            builder, "smin.i64", I64, _llvm(builder, "smax.i64", I64, level, I64(0)), builder.sub(size, I64(1))
        )
        row = builder.add(builder.mul(row, size), level)
    return builder.add(first, row)


def _type_sum(weights: types.Type, rows: types.Type, *start: types.Type) -> Signature | None:
    if not isinstance(weights, types.Array) or (weights.dtype, weights.ndim) != (from_dtype(TABLE_ITEM), 2):
        return None
    sums = SumsType(weights.width if isinstance(weights, TableType) else _USUAL_UNITS)
    fits = weights.layout == "C" and _is_words(rows) and start in ((), (sums,))
    return sums(weights, rows, *start) if fits else None


def _build_sum(context: Context, builder: ir.IRBuilder, typed: Signature, args: Values) -> ir.Value:
    units, vector = typed.return_type.units, typed.return_type.vector
    table = context.make_array(typed.args[0])(context, builder, args[0])
    height, width = cgutils.unpack_tuple(builder, table.shape)
    with cgutils.if_unlikely(builder, builder.icmp_signed("!=", width, I64(units))):
        context.call_conv.return_user_exc(builder, ValueError, (f"sum_rows needs weights with {units} columns",))
    sums = args[2] if len(args) > 2 else ir.Constant(vector, None)
    for row in cgutils.unpack_tuple(builder, args[1]):
        with cgutils.if_unlikely(builder, builder.icmp_unsigned(">=", row, height)):
            context.call_conv.return_user_exc(builder, IndexError, ("the weights have no such row",))
        address = builder.bitcast(builder.gep(table.data, [builder.mul(row, I64(units))]), vector.as_pointer())
        sums = _llvm(builder, f"sadd.sat.v{units}i16", vector, sums, builder.load(address, align=2, typ=vector))
    return sums


def _type_gated(units: types.Type, gates: types.Type) -> Signature | None:
    return types.int64(units, gates) if isinstance(units, SumsType) and units == gates else None


def _build_gated(context: Context, builder: ir.IRBuilder, typed: Signature, args: Values) -> ir.Value:
    units, vector = typed.args[0].units, typed.args[0].vector
    active = _llvm(builder, f"smax.v{units}i16", vector, args[0], ir.Constant(vector, None))
    wide = ir.VectorType(I32, units)
    products = builder.mul(builder.sext(active, wide), builder.sext(args[1], wide))
    return builder.sext(_llvm(builder, f"vector.reduce.add.v{units}i32", I32, products), I64)


teach(network.feature_row, _type_row, _build_row)
teach(network.sum_rows, _type_sum, _build_sum)
teach(network.gated_sum, _type_gated, _build_gated)
