"""Teaches numba the marked functions and value classes: fields, members, operators and `for` loops."""

import dataclasses
import functools
import importlib
import inspect
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import (
    lower_builtin,
    make_attribute_wrapper,
    models,
    overload,
    overload_attribute,
    overload_method,
    register_model,
    type_callable,
    typeof_impl,
)

from . import declare
from .declare import Function
from .direct import DirectCompiler
from .numba_internals.extending import Context, RefType, Signature, Values, cgutils, iternext_impl, lower_constant
from .numba_internals.pipeline import NO_WRAPPERS

VALUE_TYPES: dict[type, "ValueType"] = {}
_OUTLINE: Any = {**NO_WRAPPERS, "pipeline_class": DirectCompiler, "_nrt": False, "error_model": "numpy"}
INLINE: dict[str, Any] = {"jit_options": {**_OUTLINE, "forceinline": True}, "strict": False}
_OPERATORS: dict[str, list[Function]] = {
    "__len__": [len],
    "__bool__": [bool],
    "__eq__": [operator.eq],
    "__lt__": [operator.lt],
    "__contains__": [operator.contains],
    "__getitem__": [operator.getitem],
    "__add__": [operator.add, operator.iadd],
    "__sub__": [operator.sub, operator.isub],
    "__and__": [operator.and_, operator.iand],
    "__or__": [operator.or_, operator.ior],
}


class ValueType(types.Type):
    def __init__(self, cls: type) -> None:
        self.cls = cls
        self.fields = [field.name for field in dataclasses.fields(cls)]
        super().__init__(cls.__name__)

    def __reduce__(self) -> tuple[Callable[[type], "ValueType"], tuple[type]]:
        return _value_type, (self.cls,)


def _value_type(cls: type) -> ValueType:
    return VALUE_TYPES[cls]


class ChainType(ValueType, types.IterableType):
    @property
    def iterator_type(self) -> "CursorType":
        return CursorType(self)


class CursorType(types.SimpleIteratorType):
    def __init__(self, chain: ChainType) -> None:
        self.chain = chain
        item = inspect.signature(chain.cls._first).return_annotation  # type: ignore[attr-defined]
        super().__init__(f"iter({chain})", types.int64 if item is int else VALUE_TYPES[item])


@register_model(CursorType)
class _CursorModel(models.StructModel):
    def __init__(self, manager: object, kind: CursorType) -> None:
        super().__init__(manager, kind, [("rest", types.EphemeralPointer(kind.chain))])


@lower_builtin("getiter", ChainType)
def _start_loop(context: Context, builder: ir.IRBuilder, signature: Signature, args: Values) -> ir.Value:
    cursor = context.make_helper(builder, signature.return_type)
    cursor.rest = cgutils.alloca_once_value(builder, args[0])
    return cursor._getvalue()


@lower_builtin("iternext", CursorType)
@iternext_impl(RefType.UNTRACKED)
def _step_loop(context: Context, builder: ir.IRBuilder, signature: Signature, args: Values, result: Any) -> None:
    kind = signature.args[0]
    slot = context.make_helper(builder, kind, args[0]).rest
    rest = builder.load(slot)

    def run(method: str, returns: types.Type) -> ir.Value:
        function = context.typing_context.resolve_value_type(getattr(kind.chain.cls, method))
        typed = function.get_call_type(context.typing_context, (kind.chain,), {})
        return context.cast(builder, context.get_function(function, typed)(builder, [rest]), typed.return_type, returns)

    more = run("__bool__", types.boolean)
    result.set_valid(more)
    with builder.if_then(more):
        result.yield_(run("_first", kind.yield_type))
        builder.store(run("_rest", kind.chain), slot)


def make_value(context: Context, builder: ir.IRBuilder, kind: ValueType, words: Values) -> ir.Value:
    made = context.make_helper(builder, kind)
    for index, word in enumerate(words):
        setattr(made, f"word{index}", word)
    return made._getvalue()


def _as_is(function: Function) -> Function:
    return functools.wraps(function)(lambda *_, **__: function)


def _register_fields(kind: ValueType) -> None:
    cls, type_class = kind.cls, type(kind)
    members = [(f"word{index}", types.int64) for index in range(len(kind.fields))]  # numba bars a leading underscore
    register_model(type_class)(lambda manager, typed: models.StructModel(manager, typed, members))
    for (member, _), name in zip(members, kind.fields, strict=True):
        make_attribute_wrapper(type_class, member, name)
    typeof_impl.register(cls)(lambda *_: kind)

    def typer(*given: types.Type) -> Signature | None:
        return kind(*[types.int64] * len(given)) if len(given) == len(kind.fields) else None

    arguments = [inspect.Parameter(name, inspect.Parameter.POSITIONAL_ONLY) for name in kind.fields]
    typer.__signature__ = inspect.Signature(arguments)  # type: ignore[attr-defined]
    type_callable(cls)(lambda _: typer)
    lower_builtin(cls, types.VarArg(types.int64))(
        lambda context, builder, _, args: make_value(context, builder, kind, args)
    )
    lower_constant(type_class)(
        lambda context, builder, _, value: make_value(
            context, builder, kind, [context.get_constant(types.int64, getattr(value, name)) for name in kind.fields]
        )
    )


def _register_members(kind: ValueType, plain_functions: set[Function]) -> None:
    for name, member in inspect.getmembers(kind.cls):
        if isinstance(member, property) and member.fget:
            overload_attribute(type(kind), name, **INLINE)(_as_is(member.fget))
        elif inspect.isfunction(member) and not name.startswith("__"):
            overload_method(type(kind), name, **INLINE)(_as_is(member))
    if isinstance(kind, ChainType):
        plain_functions.update(getattr(kind.cls, name) for name in ("__bool__", "_first", "_rest"))


def _register_operator(method: str, function: Function) -> None:
    def find(*given: types.Type) -> Function | None:
        member = getattr(given[0].cls, method, None) if given and isinstance(given[0], ValueType) else None
        return inspect.unwrap(member) if inspect.isfunction(member) else None

    overload(function, **INLINE)(find)


def _register_derived(function: Function, body: Function) -> None:
    overload(function, **INLINE)(lambda *given: body if isinstance(given[0], ValueType) else None)


def _register_by_class(function: Function, cls: type, special: Function, general: Function) -> None:
    options: Any = {**INLINE["jit_options"], "_nrt": True}  # the value may be a list
    overload(function, jit_options=options, strict=False)(
        lambda value: special if getattr(value, "cls", None) is cls else general
    )


_registered: set[Function] = set()


def register_declared() -> None:
    """Tell numba of everything marked since the last call."""
    if not _registered:
        for method, functions in _OPERATORS.items():
            for function in functions:
                _register_operator(method, function)
        _register_derived(operator.not_, lambda value: False if value else True)
        _register_derived(operator.ne, lambda left, right: not left == right)
        _register_derived(operator.gt, lambda left, right: right < left)
    for module in declare.LOWERINGS:
        importlib.import_module(module)
    inlined = set(declare.INLINED)
    for cls in declare.VALUE_CLASSES:
        if cls not in VALUE_TYPES:
            base = ChainType if issubclass(cls, declare.Chain) else ValueType
            VALUE_TYPES[cls] = type(cls.__name__, (base,), {})(cls)
            _register_fields(VALUE_TYPES[cls])
            _register_members(VALUE_TYPES[cls], inlined)
    for marked in inlined - _registered:
        overload(marked, **INLINE)(_as_is(marked))
    for marked in set(declare.OUTLINED) - _registered:
        overload(marked, jit_options=_OUTLINE, strict=False)(_as_is(marked))
    for marked in set(declare.BY_CLASS) - _registered:
        _register_by_class(marked, *declare.BY_CLASS[marked])
    _registered.update(inlined, declare.OUTLINED, declare.BY_CLASS)
