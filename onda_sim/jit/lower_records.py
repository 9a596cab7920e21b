"""Teaches numba to read and write `Record`s and parameter blocks through bare pointers."""

import ctypes
import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types

from .declare import TABLE_ITEM, ArrayKind, Layout, RecordClass
from .lower_values import VALUE_TYPES, make_value
from .machine import SETTING
from .numba_internals.extending import AttributeTemplate, Context, Signature, Values, from_dtype, lower_constant, teach

I64 = ir.IntType(64)
BYTES = ir.IntType(8).as_pointer()


class RecordType(types.Type):
    def __init__(self, cls: Any) -> None:
        self.cls = cls
        super().__init__(cls.__name__)

    @property
    def key(self) -> type:
        return self.cls


class RecordClassType(RecordType):
    """The type of a record's class itself, as an argument."""


class RowType(RecordType):
    """An array of words or records. Unchecked, so never handed to users' code."""


class ParametersType(types.Type):
    """The type of `view.params`, a word for each. One serves all plug-ins, so methods that return it compile once."""

    layout: Layout = {}  # of the plug-in being compiled; numba's compiler lock guards it

    def __init__(self) -> None:
        super().__init__("PARAMS")


class Table(np.ndarray):
    """Marks a constant two-dimensional array of `TABLE_ITEM`s."""


class TableType(types.Array):
    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(from_dtype(TABLE_ITEM), 2, "C", readonly=True, name=f"readonly array(int16, {width} columns)")

    @property
    def key(self) -> Any:
        return *super().key, self.width

    @property
    def mangling_args(self) -> Any:
        return "Table", [self.width]

    def copy(self, *args: Any, **changes: Any) -> Any:
        """A changed copy of the type. numba makes each global array read-only, which this one is already."""
        return self if not args and changes == {"readonly": True} else super().copy(*args, **changes)


extending.register_model(TableType)(extending.models.ArrayModel)
extending.typeof_impl.register(Table)(lambda table, _: TableType(table.shape[1]))
for _pointer in (RecordType, RecordClassType, RowType, ParametersType):
    extending.register_model(_pointer)(extending.models.OpaqueModel)


@extending.typeof_impl.register(RecordClass)
def _type_of_class(cls: type, _: object) -> RecordClassType:
    return RecordClassType(cls)


@lower_constant(RecordClassType)
def _class_constant(context: Context, *_: object) -> ir.Value:
    return context.get_dummy_value()


def _type_of(c_type: type) -> types.Type:
    if c_type is ctypes.c_int64:
        return types.int64
    return RowType(c_type._type_) if issubclass(c_type, ctypes.Array) else RecordType(c_type)


def _tagged(access: ir.Instruction, tag: str | None) -> ir.Instruction:
    """Tells LLVM that accesses with different tags never touch one word, so a store need not undo what it knows."""
    if tag:
        module = access.parent.module
        kind = module.add_metadata([tag, module.add_metadata(["fields"]), I64(0)])
        access.set_metadata("tbaa", module.add_metadata([kind, kind, I64(0)]))
    return access


def _tag_of(kind: RecordType, name: str) -> str | None:
    """A field's tag, by which `machine.fix_settings` finds a setting. A record of one field may alias any word."""
    if len(kind.cls._fields_) == 1:
        return None
    return f"{SETTING}{name}" if name in getattr(kind.cls, "SETTINGS", ()) else f"{kind.cls.__name__}.{name}"


def _read(builder: ir.IRBuilder, pointer: ir.Value, c_type: type, tag: str | None = None) -> ir.Value:
    if c_type is ctypes.c_int64:
        return _tagged(builder.load(builder.bitcast(pointer, I64.as_pointer())), tag)
    vars(pointer)["row_tag"] = tag  # lost if the row passes through a variable, and its words are then untagged
    return pointer


def _write(builder: ir.IRBuilder, pointer: ir.Value, word: ir.Value, tag: str | None) -> None:
    _tagged(builder.store(word, builder.bitcast(pointer, I64.as_pointer())), tag)


def _field(builder: ir.IRBuilder, kind: RecordType, pointer: ir.Value, name: str) -> ir.Value:
    return builder.gep(pointer, [I64(getattr(kind.cls, name).offset)], inbounds=True)


def item_pointer(builder: ir.IRBuilder, c_type: type, pointer: ir.Value, index: ir.Value) -> ir.Value:
    return builder.gep(pointer, [builder.mul(index, I64(ctypes.sizeof(c_type)), flags=["nsw"])], inbounds=True)


@extending.infer_getattr
class _RecordFields(AttributeTemplate):
    key = RecordType

    def generic_resolve(self, kind: RecordType, name: str) -> types.Type | None:  # type: ignore[override]
        fields = dict(kind.cls._fields_)
        return _type_of(fields[name]) if name in fields else None


@extending.lower_getattr_generic(RecordType)
def _get_field(_: Context, builder: ir.IRBuilder, kind: RecordType, pointer: ir.Value, name: str) -> ir.Value:
    return _read(builder, _field(builder, kind, pointer, name), dict(kind.cls._fields_)[name], _tag_of(kind, name))


@extending.lower_setattr_generic(RecordType)
def _set_field(context: Context, builder: ir.IRBuilder, signature: Signature, args: Values, name: str) -> None:
    kind, word = signature.args[0], context.cast(builder, args[1], signature.args[1], types.int64)
    _write(builder, _field(builder, kind, args[0], name), word, _tag_of(kind, name))


def _row_item(kind: types.Type, _: types.Type) -> Signature | None:
    return _type_of(kind.cls)(kind, types.int64) if isinstance(kind, RowType) else None


def _row_store(kind: types.Type, *_: types.Type) -> Signature | None:
    return types.none(kind, types.int64, types.int64) if isinstance(kind, RowType) else None


def _get_item(_: object, builder: ir.IRBuilder, signature: Signature, args: Values) -> ir.Value:
    c_type = signature.args[0].cls
    return _read(builder, item_pointer(builder, c_type, *args), c_type, getattr(args[0], "row_tag", None))


def _set_item(_: object, builder: ir.IRBuilder, signature: Signature, args: Values) -> None:
    pointer = item_pointer(builder, signature.args[0].cls, *args[:2])
    _write(builder, pointer, args[2], getattr(args[0], "row_tag", None))


teach(operator.getitem, _row_item, _get_item, RowType, types.int64)
teach(operator.setitem, _row_store, _set_item, RowType, types.int64, types.int64)


def is_table(kind: ArrayKind | np.ndarray) -> bool:
    return kind.dtype == TABLE_ITEM and len(kind.shape) == 2


def _array_type(kind: ArrayKind) -> types.Array:
    if is_table(kind):
        return TableType(kind.shape[1])
    return types.Array(from_dtype(np.dtype(kind.dtype)), len(kind.shape), "C", readonly=True)


def _array_at(context: Context, builder: ir.IRBuilder, kind: ArrayKind, address: ir.Value) -> ir.Value:
    """The array at an address. Its shape is a constant, so that loops unroll and most bounds checks fold away."""
    array = context.make_array(_array_type(kind))(context, builder)
    like = np.empty(kind.shape, kind.dtype)
    shape, strides = [I64(size) for size in like.shape], [I64(step) for step in like.strides]
    data = builder.inttoptr(address, array.data.type)
    context.populate_array(array, data=data, shape=shape, strides=strides, itemsize=I64(like.itemsize), meminfo=None)
    return array._getvalue()


@extending.infer_getattr
class _Parameters(AttributeTemplate):
    key = ParametersType

    def generic_resolve(self, kind: ParametersType, name: str) -> types.Type | None:  # type: ignore[override]
        known: dict[type, types.Type] = {int: types.int64, float: types.float64, bool: types.boolean, **VALUE_TYPES}
        cls = kind.layout.get(name, object)
        return _array_type(cls) if isinstance(cls, ArrayKind) else known.get(cls)


@extending.lower_getattr_generic(ParametersType)
def _get_parameter(
    context: Context, builder: ir.IRBuilder, kind: ParametersType, pointer: ir.Value, name: str
) -> ir.Value:
    slot = item_pointer(builder, ctypes.c_int64, pointer, I64(list(kind.layout).index(name)))
    word, cls = _read(builder, slot, ctypes.c_int64), kind.layout[name]
    if isinstance(cls, ArrayKind):
        return _array_at(context, builder, cls, word)
    if cls is float:
        return builder.bitcast(word, ir.DoubleType())
    if cls is bool:
        return builder.trunc(word, ir.IntType(1))
    return word if cls is int else make_value(context, builder, VALUE_TYPES[cls], [word])
