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
_ADDRESS = "numba.dynamic.globals"  # holds the address of a large array of this process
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


def _optimise(module: Any, vectorise: bool = True) -> None:
    options = llvm.create_pipeline_tuning_options(speed_level=3)
    options.loop_vectorization = options.loop_interleaving = vectorise
    options.inlining_threshold = _INLINE_THRESHOLD
    builder = llvm.create_pass_builder(_target(), options)
    passes = builder.getModulePassManager()
    passes.add_refprune_pass()  # cancels reference counts that inlining has brought together
    passes.run(module, builder)


def _link(texts: list[str]) -> Any:
    """In pairs, as linking takes time by the size of the larger part."""
    context = llvm.create_context()
    modules = [llvm.parse_assembly(text, context) for text in texts]
    while len(modules) > 1:
        for left, right in zip(modules[::2], modules[1::2], strict=False):
            left.link_in(right)
        modules = modules[::2]
    return modules[0]


def combine(texts: list[str]) -> tuple[str, list[str]]:
    """Link and optimise what `ENTRY` needs. Returns the text, and the symbols that it takes from outside."""
    with _LOCK:
        module = _link([text.replace(" linkonce_odr ", " weak_odr ") for text in texts])
        for symbol in [*module.functions, *module.global_variables]:
            if symbol.name != ENTRY and not symbol.is_declaration and _ADDRESS not in symbol.name:
                symbol.linkage = "internal"
        if any("!llvm.loop" in text or 'call void @"NRT_' in text for text in texts):
            _optimise(module, vectorise=False)  # bounds checks leave a loop only after inner loops are unrolled
        _optimise(module)
        text = str(module)
        symbols = [*module.functions, *module.global_variables]
        outside = [one.name for one in symbols if one.is_declaration and not one.name.startswith("llvm.")]
        return text, outside + [f"process:{one.name}" for one in symbols if _ADDRESS in one.name]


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


def load(machine_code: bytes, needs_runtime: bool, guests: list[int]) -> int:
    """The address of the entry point. `guests` are the addresses of the programs fused into it."""
    if needs_runtime:
        from .numba_internals import start_runtime

        start_runtime()
    with _LOCK:
        engine = llvm.create_mcjit_compiler(llvm.parse_assembly("", llvm.create_context()), _target())
        engine.add_object_file(llvm.ObjectFileRef.from_data(machine_code))
        engine.finalize_object()
        _engines.append(engine)
        for index, address in enumerate(guests):
            ctypes.c_int64.from_address(engine.get_global_value_address(f"{GUEST}{index}")).value = address
        return engine.get_function_address(ENTRY)
