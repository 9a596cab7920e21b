"""Adds rows of a float32 table in vector registers. numba's own loops keep the sum in memory, at half the speed.

Both functions take (vector, table, line, first, end, units): the rows are `line[first:end]`, and `units` is a constant.
"""

from collections.abc import Callable

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from ...jit.numba_internals.extending import Context, Intrinsic, Lowering, Signature, Values, cgutils, type_of


def _over_rows(emit: Callable[[ir.IRBuilder, ir.Value, ir.Value], ir.Value], write_back: bool) -> Intrinsic:
    """`emit(builder, vector, address of a row)` returns the vector as it is after that row."""

    @intrinsic(prefer_literal=True)
    def over_rows(
        _: object,
        vector: types.Array,
        table: types.Array,
        line: types.Array,
        first: object,
        end: object,
        units: types.IntegerLiteral,
    ) -> Lowering:
        kind = ir.VectorType(ir.FloatType(), units.literal_value)

        def build(context: Context, builder: ir.IRBuilder, typed: Signature, args: Values) -> None:
            own, rows, indices = (context.make_array(typed.args[i])(context, builder, args[i]).data for i in range(3))
            own, rows = builder.bitcast(own, kind.as_pointer()), builder.bitcast(rows, kind.as_pointer())
            held = cgutils.alloca_once_value(builder, builder.load(own, align=4, typ=kind))
            with cgutils.for_range(builder, args[4], start=args[3]) as loop:
                row = builder.gep(rows, [builder.load(builder.gep(indices, [loop.index]))])
                builder.store(emit(builder, builder.load(held), row), held)
            if write_back:
                builder.store(builder.load(held), own, align=4)

        return types.none(vector, table, line, types.int64, types.int64, units), build

    return over_rows


def _plus_row(builder: ir.IRBuilder, vector: ir.Value, row: ir.Value) -> ir.Value:
    return builder.fadd(vector, builder.load(row, align=4, typ=type_of(vector)))


def _add_to_row(builder: ir.IRBuilder, vector: ir.Value, row: ir.Value) -> ir.Value:
    builder.store(_plus_row(builder, vector, row), row, align=4)
    return vector


gather_rows = _over_rows(_plus_row, write_back=True)
scatter_rows = _over_rows(_add_to_row, write_back=False)
