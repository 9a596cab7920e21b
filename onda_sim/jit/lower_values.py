"""Teaches numba the marked functions and value classes: fields, members, operators and `for` loops."""

import dataclasses
import functools
import importlib
import inspect
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types

from . import declare
from .declare import Function
from .direct import DirectCompiler
from .numba_internals import extending as internals
from .numba_internals.extending import Context, Signature, Values, cgutils, lower_constant, teach
from .numba_internals.pipeline import NO_WRAPPERS

VALUE_TYPES: dict[type, "ValueType"] = {}
_OUTLINE: Any = {**NO_WRAPPERS, "pipeline_class": DirectCompiler, "_nrt": False, "error_model": "numpy"}
INLINE: dict[str, Any] = {"jit_options": {**_OUTLINE, "forceinline": True}, "strict": False}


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


@extending.register_model(CursorType)
class _CursorModel(extending.models.StructModel):
    def __init__(self, manager: object, kind: CursorType) -> None:
        super().__init__(manager, kind, [("rest", types.EphemeralPointer(kind.chain))])


@extending.lower_builtin("getiter", ChainType)
def _start_loop(context: Context, builder: ir.IRBuilder, signature: Signature, args: Values) -> ir.Value:
    cursor = context.make_helper(builder, signature.return_type)
    cursor.rest = cgutils.alloca_once_value(builder, args[0])
    return cursor._getvalue()


@extending.lower_builtin("iternext", CursorType)
@internals.iternext_impl(internals.RefType.UNTRACKED)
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
    extending.register_model(type_class)(lambda manager, typed: extending.models.StructModel(manager, typed, members))
    for (member, _), name in zip(members, kind.fields, strict=True):
        extending.make_attribute_wrapper(type_class, member, name)
    extending.typeof_impl.register(cls)(lambda *_: kind)

    def typer(*given: types.Type) -> Signature | None:
        return kind(*[types.int64] * len(given)) if len(given) == len(kind.fields) else None

    def constant(context: Context, builder: ir.IRBuilder, _: object, value: object) -> ir.Value:
        words = [context.get_constant(types.int64, getattr(value, name)) for name in kind.fields]
        return make_value(context, builder, kind, words)

    teach(cls, typer, lambda context, builder, _, args: make_value(context, builder, kind, args))
    lower_constant(type_class)(constant)


def _register_members(kind: ValueType, plain_functions: set[Function]) -> None:
    for name, member in inspect.getmembers(kind.cls):
        if isinstance(member, property) and member.fget:
            extending.overload_attribute(type(kind), name, **INLINE)(_as_is(member.fget))
        elif inspect.isfunction(member) and not name.startswith("__"):
            extending.overload_method(type(kind), name, **INLINE)(_as_is(member))
    if isinstance(kind, ChainType):
        plain_functions.update(getattr(kind.cls, name) for name in ("__bool__", "_first", "_rest"))


def _register_operator(function: Function, method: str, otherwise: Function | None = None) -> None:
    """Lets a function of value classes call their `method`, or do what Python does for a class without one."""

    def find(*given: types.Type) -> Function | None:
        if not (given and isinstance(given[0], ValueType)):
            return None
        member = getattr(given[0].cls, method, None)
        return inspect.unwrap(member) if inspect.isfunction(member) else otherwise

    extending.overload(function, **INLINE)(find)


def _register_by_class(function: Function, cls: type, special: Function, general: Function) -> None:
    options: Any = {**INLINE["jit_options"], "_nrt": True}  # the value may be a list
    extending.overload(function, jit_options=options, strict=False)(
        lambda value: special if getattr(value, "cls", None) is cls else general
    )


for _function in (len, bool, operator.eq, operator.lt, operator.contains, operator.getitem):
    _register_operator(_function, f"__{_function.__name__}__")
for _name in ("add", "sub", "and", "or"):
    _register_operator(getattr(operator, f"__{_name}__"), f"__{_name}__")
    _register_operator(getattr(operator, f"__i{_name}__"), f"__{_name}__")
_register_operator(operator.not_, "", lambda value: False if value else True)
_register_operator(operator.ne, "__ne__", lambda left, right: not left == right)
_register_operator(operator.gt, "__gt__", lambda left, right: right < left)
_registered: set[Function] = set()


def register_declared() -> None:
    """Tell numba of everything marked since the last call."""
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
        extending.overload(marked, **INLINE)(_as_is(marked))
    for marked in set(declare.OUTLINED) - _registered:
        extending.overload(marked, jit_options=_OUTLINE, strict=False)(_as_is(marked))
    for marked in set(declare.BY_CLASS) - _registered:
        _register_by_class(marked, *declare.BY_CLASS[marked])
    _registered.update(inlined, declare.OUTLINED, declare.BY_CLASS)
