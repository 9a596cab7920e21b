"""Every use of numba's private parts. tests/jit/test_numba_internals.py has a test for each.

numba is only our translator. Left alone, it would optimise each function and make machine code of it, which nothing
runs. Here each function stays a fragment of LLVM text, and `machine` optimises the whole program once.
"""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any
from unittest import mock

import llvmlite.binding as llvm
from llvmlite import ir
from numba.core import cgutils, codegen, compiler, config, inline_closurecall, typed_passes, types, untyped_passes
from numba.core.compiler_lock import global_compiler_lock
from numba.core.interpreter import Interpreter
from numba.core.lowering import Lower
from numba.core.registry import cpu_target
from numba.core.typing.templates import _OverloadFunctionTemplate

NO_WRAPPERS = {"no_cfunc_wrapper": True, "no_cpython_wrapper": True}  # only compiled code calls these functions
_LONGEST_UNROLLED = 32
_DEFAULT_SETTINGS = {"BOUNDSCHECK": None, "DISABLE_JIT": 0, "DEBUGINFO_DEFAULT": 0, "DEBUG_JIT": 0, "DEBUG_NRT": 0}


class Fragment(codegen.JITCodeLibrary):
    """One translated function, and the fragments that it calls."""

    _linking_libraries: list[Any]

    def __init__(self, generator: Any) -> None:
        codegen.CodeLibrary.__init__(self, generator, "fragment")
        self._linking_libraries, self.texts = [], list[str]()

    def add_ir_module(self, module: Any) -> None:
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
            if not function.is_declaration and function.linkage.name == "external":
                function.linkage = "linkonce_odr"
        return whole


def _texts(root: Fragment) -> list[str]:
    libraries, texts = [root], []
    for library in libraries:
        if isinstance(library, Fragment):
            texts += library.texts
            libraries += [one for one in dict.fromkeys(library._linking_libraries) if one not in libraries]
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
        (Lower, "lower_inst", _unrolling_tuples),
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
