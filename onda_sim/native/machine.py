"""Turns LLVM's text form into machine code for this processor, and loads it."""

import functools
import threading
from typing import Any

import llvmlite.binding as llvm

ENTRY = "onda_entry"
_INLINE_THRESHOLD = 2000  # plug-ins are many small functions; LLVM's default leaves calls in the hot path
_LOCK = threading.RLock()
_engines: list[Any] = []  # an engine owns its code, so none is ever dropped


@functools.cache
def processor() -> tuple[str, str]:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    try:
        features = llvm.get_host_cpu_features().flatten()
    except RuntimeError:
        features = ""
    return llvm.get_host_cpu_name(), features


def _target() -> Any:
    cpu, features = processor()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    relocation = "static" if target.name.startswith("x86") else "default"
    return target.create_target_machine(cpu, features, 3, relocation, "jitdefault", jit=True)


def _optimise(module: Any) -> None:
    options = llvm.create_pipeline_tuning_options(speed_level=3)
    options.inlining_threshold = _INLINE_THRESHOLD
    builder = llvm.create_pass_builder(_target(), options)
    builder.getModulePassManager().run(module, builder)


def isolate(text: str, entry: str) -> tuple[str, list[str]]:
    """Keep only what `entry` needs. Returns the new text, and the symbols that it takes from outside."""
    with _LOCK:
        module = llvm.parse_assembly(text, llvm.create_context())
        process_bound = ("numba.dynamic.globals", "NumbaEnv", ".numba.unresolved")
        for symbol in [*module.functions, *module.global_variables]:
            if symbol.name == entry:
                symbol.name = ENTRY
            elif not symbol.is_declaration and not any(mark in symbol.name for mark in process_bound):
                symbol.linkage = "internal"
                if symbol.name == entry.removeprefix("cfunc."):
                    symbol.add_function_attribute("alwaysinline")
        _optimise(module)
        text = str(module)
        outside = [f.name for f in module.functions if f.is_declaration and not f.name.startswith("llvm.")]
        bound = [v.name for v in module.global_variables if any(mark in v.name for mark in process_bound)]
        # A symbol that stands only in its own definition is unused.
        return text, outside + [f"process:{name}" for name in bound if text.count(name) > 1]


def assemble(text: str) -> bytes:
    with _LOCK:
        module = llvm.parse_assembly(text, llvm.create_context())
        return _target().emit_object(module)


def _start_numba_runtime() -> None:
    from numba.core.registry import cpu_target
    from numba.core.runtime import rtsys

    rtsys.initialize(cpu_target.target_context)


def load(machine_code: bytes, needs_runtime: bool) -> int:
    """The address of the entry point."""
    if needs_runtime:
        _start_numba_runtime()
    with _LOCK:
        engine = llvm.create_mcjit_compiler(llvm.parse_assembly("", llvm.create_context()), _target())
        engine.add_object_file(llvm.ObjectFileRef.from_data(machine_code))
        engine.finalize_object()
        _engines.append(engine)
        return engine.get_function_address(ENTRY)
