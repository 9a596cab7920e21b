"""numba's front end, for the functions that `direct` leaves to it."""

from types import FunctionType
from typing import Any

from numba.core import compiler, typed_passes, untyped_passes
from numba.core.compiler import CompileResult

from .steps import watcher_of

# Only compiled code calls these functions.
NO_WRAPPERS: dict[str, Any] = {"no_cfunc_wrapper": True, "no_cpython_wrapper": True}
LONGEST_UNROLLED = 32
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

    def define_pipelines(self) -> list[compiler.PassManager]:
        [manager] = super().define_pipelines()
        has_closures = any(hasattr(constant, "co_code") for constant in self.state.func_id.code.co_consts)
        needless = _NEEDLESS_PASSES if has_closures else _NEEDLESS_PASSES + _CLOSURE_PASSES
        manager.passes[:] = [step for step in manager.passes if step[0] not in needless]
        manager.finalize()
        return [manager]

    def translated(self, function: FunctionType) -> CompileResult:
        return super().compile_extra(function)

    def compile_extra(self, function: FunctionType) -> CompileResult:
        watcher, error = watcher_of(function), None
        try:
            return self.translated(function)
        except Exception as caught:
            error = caught
            raise
        finally:
            if watcher:
                watcher.note_result(function.__code__, error)
