"""Changes numba while we translate, and changes it back afterwards."""

import contextlib
import importlib
import itertools
import uuid
from collections.abc import Callable, Iterator
from typing import Any

from llvmlite import ir
from numba.core import bytecode, cgutils, codegen, compiler, config, inline_closurecall, types
from numba.core import ir as nodes
from numba.core.compiler_lock import global_compiler_lock
from numba.core.cpu import CPUContext as Context
from numba.core.interpreter import Interpreter
from numba.core.lowering import Lower
from numba.core.typing import Context as Typing
from numba.core.typing.templates import AbstractTemplate, _OverloadFunctionTemplate, _TemplateTargetHelperMixin
from numba.np import linalg

from .extending import Kinds
from .fragments import Fragment, keep_apart_if_cold
from .pipeline import LONGEST_UNROLLED
from .steps import step_of, watcher_of

_DEFAULT_SETTINGS = {"BOUNDSCHECK": None, "DISABLE_JIT": 0, "DEBUGINFO_DEFAULT": 0, "DEBUG_JIT": 0, "DEBUG_NRT": 0}


def _watching(original: Callable[..., None]) -> Callable[..., None]:
    """Shows each step of a function to its watcher."""

    def lower(lowering: Lower, statement: nodes.Inst) -> None:
        function = lowering.func_ir.func_id.func
        if (watcher := watcher_of(function)) and (step := step_of(lowering, statement)):
            watcher.watch(function.__code__, step, lowering.context, lowering.builder)
        original(lowering, statement)

    return lower


def _keeping_cold_apart(original: Callable[..., None]) -> Callable[..., None]:
    def start(lowering: Lower) -> None:
        original(lowering)
        keep_apart_if_cold(lowering.func_ir.func_id.func, lowering.function)

    return start


def _keeping_fragments(original: Callable[..., None]) -> Callable[..., None]:
    def start(self: object, typing: Typing, target: Context, library: object, *more: Any) -> None:
        _args, _result, flags, _locals = more
        if flags.no_cpython_wrapper:  # else Python may call it, and it needs machine code of its own
            target, library = target.subtarget(), Fragment(target.codegen())
            # numba files it under any fresh built-in method.
            target.get_executable = lambda *_: object().__sizeof__  # type: ignore[method-assign]
        original(self, typing, target, library, *more)

    return start


def _translating_once(original: Callable[..., object]) -> Callable[..., object]:
    """Translate each of our overloads once, and not anew for each caller's options: they state all their own."""

    def implementation(template: Any, args: Kinds, keywords: dict[str, types.Type]) -> object:
        if "pipeline_class" not in template._jit_options:
            return original(template, args, keywords)
        key = tuple(args), tuple(keywords.items())
        return template._impl_cache.get(key) or template._build_impl(key, args, keywords)

    return implementation


def _finding_registry_once(original: Callable[..., object]) -> Callable[..., object]:
    """Remember the registry, for which numba would walk all that it knows at each member of each value class."""
    found: dict[str, object] = {}

    def registry(template: AbstractTemplate, reason: str) -> object:
        target = template.metadata.get("target", "generic")
        if target not in found:
            found[target] = original(template, reason)
        return found[target]

    return registry


def _call_directly(_: object, builder: ir.IRBuilder, kind: ir.FunctionType, name: str) -> ir.Function:
    """Call a function that is still being translated by name. numba would use a pointer that only this process has."""
    vars(builder.module).setdefault("recursive_callees", []).append(name)
    return cgutils.get_or_insert_function(builder.module, kind, name)


def _unrolling_tuples(original: Callable[..., None]) -> Callable[..., None]:
    """Unroll loops over tuples. They pick each item with a switch, which bars vector instructions until then."""

    def lower(lowering: Lower, statement: nodes.Inst) -> None:
        original(lowering, statement)
        for target in statement.get_targets() if isinstance(statement, nodes.Terminator) else ():
            kinds = [lowering.typeof(step.value.name) for step in lowering.blocks[target].find_exprs("iternext")]
            if any(isinstance(kind, types.UniTupleIter) and len(kind.container) <= LONGEST_UNROLLED for kind in kinds):
                module = lowering.module
                loop = ir.MDValue(module, [], name=str(len(module.metadata)))
                loop.operands = (loop, module.add_metadata(["llvm.loop.unroll.full"]))
                lowering.builder.block.terminator.set_metadata("llvm.loop", loop)

    return lower


def _keeping_walrus(original: Callable[..., bool]) -> Callable[..., bool]:
    """Keep the temporary that `if x := f():` still needs, and that numba would drop."""

    def is_used(interpreter: Interpreter, name: str, expression: nodes.Expr) -> bool:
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
    """Encloses numba as we need it, whatever its environment variables say. Other users of numba wait meanwhile."""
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
