"""Types and emits one operation at a time, outside numba's pipeline."""

import contextlib
import functools
from collections.abc import Callable, Sequence
from types import FunctionType
from typing import NamedTuple

import numpy as np
from llvmlite import ir
from numba.core import bytecode, cgutils, compiler, funcdesc, types, typing
from numba.core.compiler import CompileResult
from numba.core.cpu import CPUContext as Context
from numba.core.datamodel import default_manager
from numba.core.errors import NumbaError, TypingError
from numba.core.targetconfig import ConfigStack
from numba.core.typing import Context as Typing
from numba.core.typing.templates import Signature

from .extending import Build, Kinds, Values
from .fragments import Fragment, keep_apart_if_cold, texts_of

Given = tuple[ir.Value, types.Type]  # an argument
Callee = types.Type | str  # a function's type, or one of numba's own steps such as "getiter"
_NO_ERROR = ir.IntType(32)(0)


@functools.cache
def _is_counted(kind: types.Type) -> bool:
    return default_manager[kind].contains_nrt_meminfo()


def _resolved(context: Typing, callee: Callee, given: Kinds, names: tuple[str, ...]) -> Signature | None:
    """The signature of a call, or None if it cannot be typed."""
    count = len(given) - len(names)
    with contextlib.suppress(NumbaError):
        return context.resolve_function_type(callee, given[:count], dict(zip(names, given[count:], strict=True)))
    return None


_resolved_once = functools.lru_cache(20_000)(_resolved)


class Translated(NamedTuple):
    symbol: str
    returns: types.Type
    may_raise: bool
    texts: list[str]  # its own, and those of all that it calls


def _short_call(described: funcdesc.FunctionDescriptor, may_raise: bool, library: Fragment) -> Build:
    """What emits a call of a simple function. numba's own call has thirty instructions, for `try` and for None."""

    def call(context: Context, builder: ir.IRBuilder, _: object, values: Values) -> ir.Value:
        kind = context.call_conv.get_function_type(described.restype, described.argtypes)
        callee = cgutils.get_or_insert_function(builder.module, kind, described.mangled_name)
        with builder.goto_entry_block():
            result = builder.alloca(kind.args[0].pointee)
        packed = context.get_arg_packer(described.argtypes).as_arguments(builder, values)
        status = builder.call(callee, [result, builder.function.args[1], *packed])
        if may_raise:
            with builder.if_then(builder.icmp_signed("!=", status, _NO_ERROR), likely=False):
                builder.ret(status)
        return context.get_returned_value(builder, described.restype, builder.load(result))

    call.libs = (library,)  # type: ignore[attr-defined]
    return call


class Operations(contextlib.ExitStack):
    """numba's types and code for single operations, from which `direct` makes one function."""

    def __init__(self, state: compiler.StateDict, function: FunctionType) -> None:
        super().__init__()
        self._state, self._function = state, function
        self.typing: Typing = state.typingctx
        self.context: Context = state.targetctx
        self.enter_context(ConfigStack().enter(state.flags.copy()))  # numba's own functions inherit these

    @staticmethod
    def is_simple(kind: types.Type, may_be_array: bool) -> bool:
        """Whether a value is data that needs no reference count. A read-only array is a constant, or a view of one."""
        if isinstance(kind, types.Array):
            return may_be_array and not kind.mutable
        if isinstance(kind, types.Dispatcher | types.BaseFunction | types.Module):
            return False
        return isinstance(kind, types.StringLiteral) or not _is_counted(kind)

    def type_of_constant(self, value: object) -> types.Type:
        if type(value) is str or type(value) is int and -(2**63) <= value < 2**63:
            return types.literal(value)
        try:
            kind = self.typing.resolve_value_type(value)
        except ValueError as error:
            raise TypingError(str(error)) from None
        return kind.copy(readonly=True) if isinstance(value, np.ndarray) else kind

    def signature(self, callee: Callee, given: Kinds, names: tuple[str, ...]) -> Signature:
        """A call's signature. The last of `given` go by `names`. A number counts as a constant only where it must."""
        resolve = _resolved if isinstance(callee, types.Dispatcher) else _resolved_once
        plain = tuple(types.int64 if isinstance(kind, types.IntegerLiteral) else kind for kind in given)
        found = resolve(self.typing, callee, plain, names) or resolve(self.typing, callee, given, names)
        if found is None:
            raise TypingError("no signature")
        return found

    def arguments(
        self, builder: ir.IRBuilder, signature: Signature, given: list[Given], names: Sequence[str]
    ) -> Values:
        """A call's arguments in the callee's order and types, with its defaults."""

        def passed(index: int, _: object, one: Given) -> ir.Value:
            return self.context.cast(builder, *one, signature.args[index])

        def left_out(index: int, _: object, default: object) -> ir.Value:
            return self.context.get_constant_generic(builder, signature.args[index], default)

        def gathered(index: int, _: object, rest: Sequence[Given]) -> ir.Value:
            kinds = zip(rest, signature.args[index], strict=True)
            items = [self.context.cast(builder, *one, kind) for one, kind in kinds]
            return cgutils.make_anonymous_struct(builder, items)

        if signature.pysig is None:
            if names:
                raise TypingError("no named arguments")
            return [passed(index, None, one) for index, one in enumerate(given)]
        count = len(given) - len(names)
        named = dict(zip(names, given[count:], strict=True))
        return typing.fold_arguments(signature.pysig, given[:count], named, passed, left_out, gathered)

    def call(self, builder: ir.IRBuilder, callee: Callee, signature: Signature, values: Values) -> ir.Value:
        result = self.context.get_function(callee, signature)(builder, values)
        return self.context.get_dummy_value() if result is None else result

    def attribute_type(self, owner: types.Type, name: str) -> types.Type:
        kind = None if isinstance(owner, types.Optional) else self.typing.resolve_getattr(owner, name)
        if kind is None:
            raise TypingError("no attribute")
        return kind

    def attribute(
        self, builder: ir.IRBuilder, owner: types.Type, value: ir.Value, name: str, kind: types.Type
    ) -> ir.Value:
        if isinstance(kind, types.BoundFunction):
            return self.context.cast(builder, value, owner, kind.this)
        getter = self.context.get_getattr(owner, name)
        return getter(self.context, builder, owner, value, name) if getter else self.context.get_dummy_value()

    def setter(
        self, owner: types.Type, name: str, kind: types.Type
    ) -> Callable[[ir.IRBuilder, ir.Value, ir.Value], None]:
        signature = self.typing.resolve_setattr(owner, name, kind)
        if signature is None:
            raise TypingError("no attribute")

        def store(builder: ir.IRBuilder, target: ir.Value, value: ir.Value) -> None:
            value = self.context.cast(builder, value, kind, signature.args[1])
            self.context.get_setattr(name, signature)(builder, (target, value))

        return store

    def _described(self, returns: types.Type) -> funcdesc.FunctionDescriptor:
        identity, kinds = bytecode.FunctionIdentity.from_function(self._function), tuple(self._state.args)
        return funcdesc.PythonFunctionDescriptor(
            native=True,
            modname=identity.modname,
            qualname=identity.func_qualname,
            unique_name=identity.unique_name,
            doc="",
            typemap=None,
            restype=returns,
            calltypes=None,
            args=self._function.__code__.co_varnames[: len(kinds)],
            kws=(),
            argtypes=kinds,
            inline=self._state.flags.forceinline,
            uid=identity.unique_id,
        )

    def define(self, returns: types.Type, emit: Callable[[ir.IRBuilder, Values], None]) -> Translated:
        """Make the function, whose body `emit(builder, arguments)` writes."""
        context, described, library = self.context, self._described(returns), Fragment(self.context.codegen())
        module = library.create_ir_module(described.unique_name)
        with context.push_code_library(library):
            definition = context.declare_function(module, described)
            keep_apart_if_cold(self._function, definition)
            # Slots get a block of their own: inlining splits a block, and a slot past the split would stay in memory.
            builder, body = ir.IRBuilder(definition.append_basic_block()), definition.append_basic_block()
            builder.branch(body)
            builder.position_at_end(body)
            context.call_conv.init_call_helper(builder)
            emit(builder, context.call_conv.decode_arguments(builder, described.argtypes, definition))
            context.post_lowering(module, library)
        library.add_ir_module(module)
        ends = (block.terminator for block in definition.blocks)
        may_raise = any(isinstance(end, ir.Ret) and end.return_value != _NO_ERROR for end in ends)
        return Translated(definition.name, returns, may_raise, texts_of(library))

    def adopt(self, function: Translated) -> CompileResult:
        """The function as numba keeps a compiled one."""
        context, described, library = self.context, self._described(function.returns), Fragment(self.context.codegen())
        described.mangled_name, library.texts = function.symbol, function.texts
        key = context.get_executable(library, described, None)
        context._defns[key].append(_short_call(described, function.may_raise, library), described.argtypes)
        return compiler.compile_result(
            typing_context=self.typing,
            target_context=context,
            entry_point=key,
            library=library,
            signature=function.returns(*described.argtypes),
            objectmode=False,
            lifted=(),
            fndesc=described,
        )
