"""Turns LLVM's text form into machine code for this processor, and loads it."""

import ctypes
import functools
import re
import threading
from typing import Any

import llvmlite.binding as llvm

ENTRY = "onda_entry"
GUEST = "onda_guest"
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


def can_deposit() -> bool:
    """Whether the processor has an instruction for `primitives.deposit`."""
    return "+bmi2" in processor()[1].split(",")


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
    # numba keeps a function apart from its C wrapper, which would cost a second call at every decision.
    text = re.sub(r"(?m)^(attributes #\d+ = .*)\bnoinline\b", r"\1nounwind", text)
    with _LOCK:
        module = llvm.parse_assembly(text, llvm.create_context())
        process_bound = ("numba.dynamic.globals", "NumbaEnv", ".numba.unresolved")
        for symbol in [*module.functions, *module.global_variables]:
            if symbol.name == entry:
                symbol.name = ENTRY
            elif not symbol.is_declaration and not any(mark in symbol.name for mark in process_bound):
                symbol.linkage = "internal"
        _optimise(module)
        text = str(module)
        outside = [f.name for f in module.functions if f.is_declaration and not f.name.startswith("llvm.")]
        bound = [v.name for v in module.global_variables if any(mark in v.name for mark in process_bound)]
        # A symbol that stands only in its own definition is unused.
        return text, outside + [f"process:{name}" for name in bound if text.count(name) > 1]


def fuse(host: str, guests: list[str]) -> str:
    """Inline entry points into a program that calls them by address. Any other address is still called as before."""
    tests = "".join(
        f"""
        test{index}:
          %known{index} = load ptr, ptr @{GUEST}{index}
          %match{index} = icmp eq ptr %callee, %known{index}
          br i1 %match{index}, label %direct{index}, label %test{index + 1}
        direct{index}:
          %result{index} = call i64 @inlined{index}(i64 %a, i64 %b, i64 %c) alwaysinline
          ret i64 %result{index}"""
        for index in range(len(guests))
    )
    declarations = "".join(
        f"@{GUEST}{index} = global ptr null\ndeclare i64 @inlined{index}(i64, i64, i64)\n"
        for index in range(len(guests))
    )
    dispatch = f"""
        define internal i64 @dispatch(ptr %callee, i64 %a, i64 %b, i64 %c) alwaysinline {{{tests}
        test{len(guests)}:
          %result = call i64 %callee(i64 %a, i64 %b, i64 %c) cold
          ret i64 %result
        }}"""
    host = re.sub(r"call i64 (%[^(\s]+)\(", r"call i64 @dispatch(ptr \1, ", host)
    with _LOCK:
        context = llvm.create_context()
        module = llvm.parse_assembly(f"{host}\n{declarations}{dispatch}", context)
        for index, text in enumerate(guests):
            guest = llvm.parse_assembly(text, context)
            guest.get_function(ENTRY).name = f"inlined{index}"
            module.link_in(guest)
            module.get_function(f"inlined{index}").linkage = "internal"
        _optimise(module)
        return str(module)


def assemble(text: str) -> bytes:
    with _LOCK:
        module = llvm.parse_assembly(text, llvm.create_context())
        return _target().emit_object(module)


def _start_numba_runtime() -> None:
    from numba.core.registry import cpu_target
    from numba.core.runtime import rtsys

    rtsys.initialize(cpu_target.target_context)


def load(machine_code: bytes, needs_runtime: bool, guests: list[int]) -> int:
    """The address of the entry point. `guests` are the addresses of the programs fused into it."""
    if needs_runtime:
        _start_numba_runtime()
    with _LOCK:
        engine = llvm.create_mcjit_compiler(llvm.parse_assembly("", llvm.create_context()), _target())
        engine.add_object_file(llvm.ObjectFileRef.from_data(machine_code))
        engine.finalize_object()
        _engines.append(engine)
        for index, address in enumerate(guests):
            ctypes.c_int64.from_address(engine.get_global_value_address(f"{GUEST}{index}")).value = address
        return engine.get_function_address(ENTRY)
