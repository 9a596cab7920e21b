"""Every use of numba's private parts. tests/jit/test_numba_internals.py has a test for each.

numba is only our translator. Left alone, it would optimise each function and make machine code of it, which nothing
runs. Here each function stays a fragment of LLVM text, and `machine` optimises the whole program once.
"""

import contextlib
import functools
import weakref
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple
from unittest import mock

import llvmlite.binding as llvm
from llvmlite import ir
from numba.core import cgutils, codegen, compiler, config, inline_closurecall, typed_passes, types, untyped_passes
from numba.core import ir as nodes
from numba.core.compiler_lock import global_compiler_lock
from numba.core.datamodel import default_manager
from numba.core.extending import _Intrinsic
from numba.core.imputils import RefType, iternext_impl, lower_constant
from numba.core.interpreter import Interpreter
from numba.core.lowering import Lower
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, _OverloadFunctionTemplate, infer_global
from numba.np.numpy_support import as_dtype, from_dtype

from . import declare

# For writing types and operations, beside what `numba.extending` offers.
__all__ = [
    "AbstractTemplate",
    "AttributeTemplate",
    "RefType",
    "as_dtype",
    "cgutils",
    "default_manager",
    "from_dtype",
    "infer_global",
    "iternext_impl",
    "lower_constant",
]

WATCHER = "_onda_watcher"
NO_WRAPPERS = {"no_cfunc_wrapper": True, "no_cpython_wrapper": True}  # only compiled code calls these functions
_LONGEST_UNROLLED = 32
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
    return texts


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

    def compile_extra(self, function: Any) -> Any:
        watcher, error = function.__globals__.get(WATCHER), None
        try:
            return super().compile_extra(function)
        except Exception as caught:
            error = caught
            raise
        finally:
            if watcher:
                watcher.note_result(function.__code__, error)


class Step(NamedTuple):
    """An operation, the types that it is given, and those that numba converts them to."""

    action: str  # merge, attribute, method, call, recursion, compare, truth, get or set
    subject: Any  # the attribute's name, the function, the method's owner, or what loads each merged value
    given: tuple[Any, ...]
    taken: tuple[Any, ...]
    line: int


def _call_step(lowering: Any, call: Any, line: int) -> Step | None:
    callee, taken = lowering.typeof(call.func.name), lowering.fndesc.calltypes[call].args[: len(call.args)]
    given = tuple(lowering.typeof(one.name) for one in [*call.args, *dict(call.kws).values()])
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
    return _call_step(lowering, value, line) if kind == "call" else None


def _watching(original: Callable[..., None]) -> Callable[..., None]:
    """Shows each step of a function to the `WATCHER` among its globals."""

    def lower(lowering: Any, statement: Any) -> None:
        function = lowering.func_ir.func_id.func
        if (watcher := function.__globals__.get(WATCHER)) and (step := _step(lowering, statement)):
            watcher.watch(function.__code__, step, lowering.context, lowering.builder)
        original(lowering, statement)

    return lower


def _keeping_rare_apart(original: Callable[..., None]) -> Callable[..., None]:
    def start(lowering: Any) -> None:
        original(lowering)
        if lowering.func_ir.func_id.func in declare.RARE:
            lowering.function.attributes.discard("alwaysinline")
            lowering.function.attributes.update(("cold", "noinline"))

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


def _call_directly(_: Any, builder: Any, kind: Any, name: str) -> Any:
    """numba calls a function that it is still translating through a pointer, which only this process could fill in."""
    vars(builder.module).setdefault("recursive_callees", []).append(name)
    return cgutils.get_or_insert_function(builder.module, kind, name)


def _unrolling_tuples(original: Callable[..., None]) -> Callable[..., None]:
    """A loop over a tuple picks each item with a switch, which bars vector instructions until the loop is unrolled."""

    def lower(lowering: Any, statement: Any) -> None:
        original(lowering, statement)
        for target in statement.get_targets() if statement.is_terminator else ():
            kinds = [lowering.typeof(step.value.name) for step in lowering.blocks[target].find_exprs("iternext")]
            if any(isinstance(kind, types.UniTupleIter) and len(kind.container) <= _LONGEST_UNROLLED for kind in kinds):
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
def translating() -> Iterator[None]:
    """numba as we need it, whatever its environment variables say. Other users of numba wait meanwhile."""
    wrappers = [
        (compiler.CompilerBase, "__init__", _keeping_fragments),
        (_OverloadFunctionTemplate, "_get_impl", _translating_once),
        (Lower, "lower_inst", lambda original: _watching(_unrolling_tuples(original))),
        (Lower, "pre_lower", _keeping_rare_apart),
        (Interpreter, "_var_used_in_binop", _keeping_walrus),
    ]
    with global_compiler_lock, contextlib.ExitStack() as patches:
        config.reload_config()
        for owner, name, value in [
            *((owner, name, wrap(getattr(owner, name))) for owner, name, wrap in wrappers),
            *((config, name, value) for name, value in _DEFAULT_SETTINGS.items()),
            (codegen.CPUCodegen, "insert_unresolved_ref", _call_directly),
            (inline_closurecall, "enable_inline_arraycall", False),  # that short cut knows only numba's own iterables
        ]:
            patches.enter_context(mock.patch.object(owner, name, value))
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
