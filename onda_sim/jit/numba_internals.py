"""Every use of numba's private parts. tests/jit/test_numba_internals.py has a test for each.

numba is only our translator. Left alone, it would optimise each function and make machine code of it, which nothing
runs. Here each function stays a fragment of LLVM text, and `machine` optimises the whole program once.
"""

import contextlib
import functools
import importlib
import itertools
import uuid
import weakref
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import llvmlite.binding as llvm
import numpy as np
from llvmlite import ir
from numba.core import (
    bytecode,
    cgutils,
    codegen,
    compiler,
    config,
    funcdesc,
    inline_closurecall,
    typed_passes,
    types,
    typing,
    untyped_passes,
)
from numba.core import ir as nodes
from numba.core.compiler_lock import global_compiler_lock
from numba.core.datamodel import default_manager
from numba.core.errors import NumbaError, TypingError
from numba.core.extending import _Intrinsic
from numba.core.imputils import RefType, iternext_impl, lower_constant
from numba.core.interpreter import Interpreter
from numba.core.lowering import Lower
from numba.core.registry import cpu_target
from numba.core.targetconfig import ConfigStack
from numba.core.typing.templates import (
    AbstractTemplate,
    AttributeTemplate,
    _OverloadFunctionTemplate,
    _TemplateTargetHelperMixin,
    infer_global,
)
from numba.np import linalg
from numba.np.numpy_support import as_dtype, from_dtype

from . import declare

# For writing types and operations, beside what `numba.extending` offers.
__all__ = [
    "AbstractTemplate",
    "AttributeTemplate",
    "NumbaError",
    "RefType",
    "as_dtype",
    "cgutils",
    "default_manager",
    "from_dtype",
    "infer_global",
    "iternext_impl",
    "lower_constant",
]

Kinds = tuple[types.Type, ...]
WATCHER = "_onda_watcher"
NO_WRAPPERS = {"no_cfunc_wrapper": True, "no_cpython_wrapper": True}  # only compiled code calls these functions
LONGEST_UNROLLED = 32
_NO_ERROR = ir.IntType(32)(0)
_DEFAULT_SETTINGS = {"BOUNDSCHECK": None, "DISABLE_JIT": 0, "DEBUGINFO_DEFAULT": 0, "DEBUG_JIT": 0, "DEBUG_NRT": 0}


class Fragment(codegen.JITCodeLibrary):
    """One translated function, and the fragments that it calls."""

    _linking_libraries: list[Any]

    def __init__(self, generator: Any) -> None:
        codegen.CodeLibrary.__init__(self, generator, "fragment")
        self._linking_libraries, self.texts, self.callees = [], list[str](), list[str]()

    def add_ir_module(self, module: Any) -> None:
        self.callees += getattr(module, "recursive_callees", [])
        for function in module.functions:
            if not function.is_declaration and function.linkage != "internal":
                function.linkage, _DEFINING[function.name] = "weak_odr", self  # two fragments may define one helper
        self.texts.append(cgutils.normalize_ir_text(str(module)))

    def add_llvm_module(self, module: Any) -> None:
        self.texts.append(str(module))

    def finalize(self) -> None:
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        """For a user's own numba code in this process, which shares numba's compiled built-ins with ours."""
        whole, *parts = map(llvm.parse_assembly, _texts(self))
        for part in parts:
            whole.link_in(part)
        for function in whole.functions:
            if not function.is_declaration and function.linkage.name in ("external", "weak_odr"):
                function.linkage = "linkonce_odr"
        return whole


_DEFINING: "weakref.WeakValueDictionary[str, Fragment]" = weakref.WeakValueDictionary()


def _texts(root: Fragment) -> list[str]:
    libraries, texts = [root], []
    for library in libraries:
        if isinstance(library, Fragment):
            texts += library.texts
            called = [*library._linking_libraries, *(_DEFINING[name] for name in library.callees)]
            libraries += [one for one in dict.fromkeys(called) if one not in libraries]
        else:
            texts.append(str(library._get_module_for_linking()))
    return list(dict.fromkeys(texts))


_NEEDLESS_PASSES = (
    untyped_passes.WithLifting,
    untyped_passes.InlineInlinables,
    untyped_passes.FindLiterallyCalls,
    untyped_passes.LiteralUnroll,
    untyped_passes.LiteralPropagationSubPipelinePass,
    typed_passes.InlineOverloads,
    typed_passes.NopythonRewrites,
    typed_passes.NoPythonSupportedFeatureValidation,
    typed_passes.AnnotateTypes,
    typed_passes.DumpParforDiagnostics,
)
_CLOSURE_PASSES = (untyped_passes.InlineClosureLikes, untyped_passes.MakeFunctionToJitFunction)


class LeanCompiler(compiler.Compiler):
    """numba's pipeline without the passes for features that neither we nor plug-ins use."""

    def define_pipelines(self) -> list[Any]:
        [manager] = super().define_pipelines()
        has_closures = any(hasattr(constant, "co_code") for constant in self.state.func_id.code.co_consts)
        needless = _NEEDLESS_PASSES if has_closures else _NEEDLESS_PASSES + _CLOSURE_PASSES
        manager.passes[:] = [step for step in manager.passes if step[0] not in needless]
        manager.finalize()
        return [manager]

    def translated(self, function: Any) -> Any:
        return super().compile_extra(function)

    def compile_extra(self, function: Any) -> Any:
        watcher, error = function.__globals__.get(WATCHER), None
        try:
            return self.translated(function)
        except Exception as caught:
            error = caught
            raise
        finally:
            if watcher:
                watcher.note_result(function.__code__, error)


@functools.cache
def _is_counted(kind: types.Type) -> bool:
    return default_manager[kind].contains_nrt_meminfo()


def _resolved(context: Any, callee: Any, given: Kinds, names: tuple[str, ...]) -> Any:
    """None if the call cannot be typed."""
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


def _short_call(described: Any, may_raise: bool, library: Fragment) -> Callable[..., ir.Value]:
    """What emits a call of a simple function. numba's own call has thirty instructions, for `try` and for None."""

    def call(context: Any, builder: ir.IRBuilder, _: object, values: Sequence[ir.Value]) -> ir.Value:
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

    def __init__(self, state: Any, function: Callable[..., Any]) -> None:
        super().__init__()
        self._state, self._function = state, function
        self.typing, self.context = state.typingctx, state.targetctx
        self.enter_context(ConfigStack().enter(state.flags.copy()))  # numba's own functions inherit these

    @staticmethod
    def is_simple(kind: types.Type, may_be_array: bool) -> bool:
        """Whether a value is data that needs no reference count. A read-only array is a constant, or a view of one."""
        if isinstance(kind, types.Array):
            return may_be_array and not kind.mutable
        if isinstance(kind, types.Dispatcher | types.BaseFunction | types.Module):
            return False
        return isinstance(kind, types.StringLiteral) or not _is_counted(kind)

    def type_of_constant(self, value: Any) -> types.Type:
        if type(value) is str or type(value) is int and -(2**63) <= value < 2**63:
            return types.literal(value)
        try:
            kind = self.typing.resolve_value_type(value)
        except ValueError as error:
            raise TypingError(str(error)) from None
        return kind.copy(readonly=True) if isinstance(value, np.ndarray) else kind

    def signature(self, callee: Any, given: Kinds, names: tuple[str, ...]) -> Any:
        """The last of `given` are passed by `names`. A number counts as a constant only where it must."""
        resolve = _resolved if isinstance(callee, types.Dispatcher) else _resolved_once
        plain = tuple(types.int64 if isinstance(kind, types.IntegerLiteral) else kind for kind in given)
        found = resolve(self.typing, callee, plain, names) or resolve(self.typing, callee, given, names)
        if found is None:
            raise TypingError("no signature")
        return found

    def arguments(
        self, builder: ir.IRBuilder, signature: Any, given: list[tuple[ir.Value, types.Type]], names: tuple[str, ...]
    ) -> Sequence[ir.Value]:
        """In the callee's order and types, with its defaults."""

        def passed(index: int, _: object, one: tuple[ir.Value, types.Type]) -> ir.Value:
            return self.context.cast(builder, *one, signature.args[index])

        def left_out(index: int, _: object, default: object) -> ir.Value:
            return self.context.get_constant_generic(builder, signature.args[index], default)

        def gathered(index: int, _: object, rest: Sequence[tuple[ir.Value, types.Type]]) -> ir.Value:
            kinds = zip(rest, signature.args[index], strict=True)
            return cgutils.make_anonymous_struct(
                builder, [self.context.cast(builder, *one, kind) for one, kind in kinds]
            )

        if signature.pysig is None:
            if names:
                raise TypingError("no named arguments")
            return [passed(index, None, one) for index, one in enumerate(given)]
        count = len(given) - len(names)
        named = dict(zip(names, given[count:], strict=True))
        return typing.fold_arguments(signature.pysig, given[:count], named, passed, left_out, gathered)

    def call(self, builder: ir.IRBuilder, callee: Any, signature: Any, values: Sequence[ir.Value]) -> ir.Value:
        result = self.context.get_function(callee, signature)(builder, values)
        return self.context.get_dummy_value() if result is None else result

    def attribute_type(self, owner: types.Type, name: str) -> types.Type:
        kind = None if isinstance(owner, types.Optional) else self.typing.resolve_getattr(owner, name)
        if kind is None:
            raise TypingError("no attribute")
        return kind

    def attribute(self, builder: ir.IRBuilder, owner: types.Type, value: ir.Value, name: str, kind: types.Type) -> Any:
        if isinstance(kind, types.BoundFunction):
            return self.context.cast(builder, value, owner, kind.this)
        getter = self.context.get_getattr(owner, name)
        return getter(self.context, builder, owner, value, name) if getter else self.context.get_dummy_value()

    def setter(self, owner: types.Type, name: str, kind: types.Type) -> Callable[..., None]:
        signature = self.typing.resolve_setattr(owner, name, kind)
        if signature is None:
            raise TypingError("no attribute")

        def store(builder: ir.IRBuilder, target: ir.Value, value: ir.Value) -> None:
            value = self.context.cast(builder, value, kind, signature.args[1])
            self.context.get_setattr(name, signature)(builder, (target, value))

        return store

    def _described(self, returns: types.Type) -> Any:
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

    def define(self, returns: types.Type, emit: Callable[..., None]) -> Translated:
        """`emit(builder, arguments)` writes the function's body."""
        context, described, library = self.context, self._described(returns), Fragment(self.context.codegen())
        module = library.create_ir_module(described.unique_name)
        with context.push_code_library(library):
            definition = context.declare_function(module, described)
            _keep_apart_if_cold(self._function, definition)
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
        return Translated(definition.name, returns, may_raise, _texts(library))

    def adopt(self, function: Translated) -> Any:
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


class Step(NamedTuple):
    """An operation, the types that it is given, and those that numba converts them to."""

    action: str  # merge, attribute, method, call, recursion, compare, truth, get or set
    subject: Any  # the attribute's name, the function, the method's owner, or what loads each merged value
    given: Kinds
    taken: Kinds
    line: int


def call_step(callee: types.Type, given: Kinds, taken: Kinds, line: int) -> Step | None:
    if isinstance(callee, types.RecursiveCall):
        return Step("recursion", None, given, taken, line)
    if isinstance(callee, types.BoundFunction):
        return Step("method", callee.this, given, taken, line)
    function = getattr(callee, "typing_key", None)
    return None if isinstance(function, _Intrinsic) else Step("call", function, given, taken, line)


def _step(lowering: Any, statement: Any) -> Step | None:
    def step(action: str, subject: Any, given: list[Any], taken: Any = ()) -> Step:
        return Step(action, subject, tuple(lowering.typeof(one.name) for one in given), tuple(taken), line)

    def merge(given: list[Any], taken: Any) -> Step:
        loads = [functools.partial(lowering.loadvar, one.name) for one in given]
        return step("merge", loads, given, [taken] * len(given))

    value: Any = getattr(statement, "value", None)
    line = statement.loc.line
    if isinstance(statement, nodes.SetItem | nodes.StaticSetItem):
        return step("set", None, [statement.target, getattr(statement, "index_var", statement.index), value])
    if not isinstance(statement, nodes.Assign):
        return None
    result, kind = lowering.typeof(statement.target.name), value.op if isinstance(value, nodes.Expr) else ""
    if isinstance(value, nodes.Var) or kind == "cast":
        return merge([value.value if kind else value], result)
    if kind == "build_list" and isinstance(result, types.List):
        return merge(value.items, result.dtype)
    if kind == "getattr":
        return step("attribute", value.attr, [value.value])
    if kind == "getitem" or kind == "static_getitem" and value.index_var:
        return step("get", None, [value.value, value.index if kind == "getitem" else value.index_var])
    if kind in ("binop", "unary"):
        given = [value.lhs, value.rhs] if kind == "binop" else [value.value]
        return step("compare" if kind == "binop" else "truth", value.fn, given, lowering.fndesc.calltypes[value].args)
    if kind != "call":
        return None
    kinds = tuple(lowering.typeof(one.name) for one in [*value.args, *dict(value.kws).values()])
    return call_step(
        lowering.typeof(value.func.name), kinds, lowering.fndesc.calltypes[value].args[: len(value.args)], line
    )


def _watching(original: Callable[..., None]) -> Callable[..., None]:
    """Shows each step of a function to the `WATCHER` among its globals."""

    def lower(lowering: Any, statement: Any) -> None:
        function = lowering.func_ir.func_id.func
        if (watcher := function.__globals__.get(WATCHER)) and (step := _step(lowering, statement)):
            watcher.watch(function.__code__, step, lowering.context, lowering.builder)
        original(lowering, statement)

    return lower


def _keep_apart_if_cold(function: Callable[..., Any], definition: ir.Function) -> None:
    """Left alone, a function inherits the order to inline from whichever caller was translated first."""
    if function in declare.OUTLINED:
        definition.attributes.discard("alwaysinline")
        definition.attributes.add("noinline")
    if function in declare.RARE:
        definition.attributes.add("cold")


def _keeping_cold_apart(original: Callable[..., None]) -> Callable[..., None]:
    def start(lowering: Any) -> None:
        original(lowering)
        _keep_apart_if_cold(lowering.func_ir.func_id.func, lowering.function)

    return start


def _keeping_fragments(original: Callable[..., None]) -> Callable[..., None]:
    def start(
        self: Any, typing: Any, target: Any, library: Any, args: Any, result: Any, flags: Any, local: Any
    ) -> None:
        if flags.no_cpython_wrapper:  # else Python may call it, and it needs machine code of its own
            target, library = target.subtarget(), Fragment(target.codegen())
            target.get_executable = lambda *_: object().__sizeof__  # numba files it under any fresh built-in method
        original(self, typing, target, library, args, result, flags, local)

    return start


def _translating_once(original: Callable[..., Any]) -> Callable[..., Any]:
    """numba translates an overload anew for each caller's options. Ours state all their own."""

    def implementation(template: Any, args: Any, keywords: Any) -> Any:
        if "pipeline_class" not in template._jit_options:
            return original(template, args, keywords)
        key = tuple(args), tuple(keywords.items())
        return template._impl_cache.get(key) or template._build_impl(key, args, keywords)

    return implementation


def _finding_registry_once(original: Callable[..., Any]) -> Callable[..., Any]:
    """For each member of each value class, numba would walk all that it knows, to find the same registry."""
    found: dict[str, Any] = {}

    def registry(template: Any, reason: str) -> Any:
        target = template.metadata.get("target", "generic")
        if target not in found:
            found[target] = original(template, reason)
        return found[target]

    return registry


def _call_directly(_: object, builder: ir.IRBuilder, kind: Any, name: str) -> Any:
    """numba calls a function that it is still translating through a pointer, which only this process could fill in."""
    vars(builder.module).setdefault("recursive_callees", []).append(name)
    return cgutils.get_or_insert_function(builder.module, kind, name)


def _unrolling_tuples(original: Callable[..., None]) -> Callable[..., None]:
    """A loop over a tuple picks each item with a switch, which bars vector instructions until the loop is unrolled."""

    def lower(lowering: Any, statement: Any) -> None:
        original(lowering, statement)
        for target in statement.get_targets() if statement.is_terminator else ():
            kinds = [lowering.typeof(step.value.name) for step in lowering.blocks[target].find_exprs("iternext")]
            if any(isinstance(kind, types.UniTupleIter) and len(kind.container) <= LONGEST_UNROLLED for kind in kinds):
                module = lowering.module
                loop = ir.MDValue(module, [], name=str(len(module.metadata)))
                loop.operands = (loop, module.add_metadata(["llvm.loop.unroll.full"]))
                lowering.builder.block.terminator.set_metadata("llvm.loop", loop)

    return lower


def _keeping_walrus(original: Callable[..., bool]) -> Callable[..., bool]:
    """numba drops the temporary that `if x := f():` still needs."""

    def is_used(interpreter: Any, name: str, expression: Any) -> bool:
        return original(interpreter, name, expression) or any(step.opname == "COPY" for step in interpreter.bytecode)

    return is_used


@contextlib.contextmanager
def _replaced(owner: object, name: str, value: object) -> Iterator[None]:
    before = getattr(owner, name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        setattr(owner, name, before)


@contextlib.contextmanager
def translating() -> Iterator[None]:
    """numba as we need it, whatever its environment variables say. Other users of numba wait meanwhile."""
    wrappers = [
        (compiler.CompilerBase, "__init__", _keeping_fragments),
        (_OverloadFunctionTemplate, "_get_impl", _translating_once),
        (_TemplateTargetHelperMixin, "_get_target_registry", _finding_registry_once),
        (Lower, "lower_inst", lambda original: _watching(_unrolling_tuples(original))),
        (Lower, "pre_lower", _keeping_cold_apart),
        (Interpreter, "_var_used_in_binop", _keeping_walrus),
    ]
    with global_compiler_lock, contextlib.ExitStack() as patches:
        config.reload_config()
        with _replaced(linalg, "ensure_blas", lambda: None):  # it would import scipy, only to learn that it is there
            importlib.import_module("numba.np.arraymath")
        for owner, name, value in [
            *((owner, name, wrap(getattr(owner, name))) for owner, name, wrap in wrappers),
            *((config, name, value) for name, value in _DEFAULT_SETTINGS.items()),
            # Symbols hold this number, and are linked with those that other processes have left in the `library`.
            # It is not drawn like a game's seed, which a test may pin: two functions would then share a symbol.
            (bytecode.FunctionIdentity, "_unique_ids", itertools.count(uuid.uuid4().int >> 80)),
            (codegen.CPUCodegen, "insert_unresolved_ref", _call_directly),
            (inline_closurecall, "enable_inline_arraycall", False),  # that short cut knows only numba's own iterables
        ]:
            patches.enter_context(_replaced(owner, name, value))
        yield


def translate(dispatcher: Any, signature: Any, entry: str, raised: int) -> list[str]:
    """The LLVM modules of a function and all it calls, under a C function that returns `raised` for an error."""
    result = dispatcher.get_compile_result(signature)
    context, module = result.target_context, result.library.create_ir_module(entry)
    words = [context.get_value_type(kind) for kind in signature.args]
    wrapper = ir.Function(module, ir.FunctionType(context.get_value_type(signature.return_type), words), entry)
    builder = ir.IRBuilder(wrapper.append_basic_block())
    status, value = context.call_internal_no_propagate(builder, result.fndesc, signature, wrapper.args)
    builder.ret(builder.select(status.is_error, value.type(raised), value))
    return [str(module), *_texts(result.library)]


def start_runtime() -> None:
    """Tell LLVM the addresses of numba's memory manager and mathematical functions."""
    from numba.core.runtime import rtsys

    rtsys.initialize(cpu_target.target_context)
