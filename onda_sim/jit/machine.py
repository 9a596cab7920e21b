"""Turns LLVM's text form into machine code for this processor, and loads it."""

import ctypes
import functools
import itertools
import re
import threading
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import llvmlite.binding as llvm

from ..errors import OndaError

ENTRY = "onda_entry"
GUEST = "onda_guest"
SETTING = "setting:"
FAULT = "onda_fault"  # a word that says which check failed
_INLINE_THRESHOLD = 2000  # plug-ins are many small functions; LLVM's default leaves calls in the hot path
OWN_ADDRESS = "numba.dynamic.globals"  # holds the address of a large array of this process
_LOCK = threading.RLock()
_engines: list[llvm.ExecutionEngine] = []  # an engine owns its code, so none is ever dropped


@functools.cache
def processor() -> tuple[str, str]:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    try:
        features = llvm.get_host_cpu_features().flatten()
    except RuntimeError:
        features = ""
    return llvm.get_host_cpu_name(), _without_scalable_vectors(features, llvm.get_process_triple())


def _without_scalable_vectors(features: str, triple: str) -> str:
    """Some features less Arm's scalable vectors, with which text would not assemble on all its processors."""
    if not triple.startswith(("aarch64", "arm64")):
        return features
    kept = [feature for feature in features.split(",") if feature and not re.match(r".(s?sve|sme)", feature)]
    return ",".join([*kept, "-sve", "-sve2", "-sme"])


def platform() -> str:
    """Names this kind of machine. Text that is optimised on one runs on any other of the same name."""
    system = re.sub(r"(darwin|macosx?|freebsd|msvc)[\d.]+", r"\1", llvm.get_process_triple())
    return f"{system}+bmi2" if can_deposit() else system


def can_deposit() -> bool:
    """Whether the processor has an instruction for `primitives.deposit`."""
    return "+bmi2" in processor()[1].split(",")


def _target() -> llvm.TargetMachine:
    cpu, features = processor()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    relocation = "static" if target.name.startswith("x86") else "default"
    return target.create_target_machine(cpu, features, 3, relocation, "jitdefault", jit=True)


def _optimise(module: llvm.ModuleRef, vectorise: bool = True) -> None:
    options = llvm.create_pipeline_tuning_options(speed_level=3)
    options.loop_vectorization = options.loop_interleaving = vectorise
    options.inlining_threshold = _INLINE_THRESHOLD
    builder = llvm.create_pass_builder(_target(), options)
    passes = builder.getModulePassManager()
    passes.add_refprune_pass()  # cancels reference counts that inlining has brought together
    passes.run(module, builder)


def _substituted(pattern: str, replacement: str | Callable[[re.Match[str]], str], text: str) -> str:
    """`re.sub` that must match. LLVM's text form is no stable interface, and a miss would only make slower code."""
    changed, count = re.subn(pattern, replacement, text)
    if not count:
        raise OndaError(f"this LLVM writes its text in a form that we do not know: nothing matches {pattern}")
    return changed


def _link(texts: list[str]) -> llvm.ModuleRef:
    """Link modules into one. It goes in pairs, as linking takes time by the size of the larger part."""
    context = llvm.create_context()
    modules = [llvm.parse_assembly(text, context) for text in texts]
    while len(modules) > 1:
        for left, right in zip(modules[::2], modules[1::2], strict=False):
            left.link_in(right)
        modules = modules[::2]
    return modules[0]


def combine(texts: list[str]) -> str:
    """Link and optimise what `ENTRY` needs."""
    with _LOCK:
        module = _link([text.replace(" linkonce_odr ", " weak_odr ") for text in texts])
        for symbol in [*module.functions, *module.global_variables]:
            if symbol.name not in (ENTRY, FAULT) and not symbol.is_declaration and OWN_ADDRESS not in symbol.name:
                symbol.linkage = "internal"
        if any('call void @"NRT_decref' in text for text in texts):  # it uses arrays or lists
            _optimise(module, vectorise=False)  # bounds checks leave a loop only after inner loops are unrolled
            # numba keeps reference counts as calls, so that they can be cancelled. Those that are left may be inlined.
            if "@NRT_decref(" in (text := str(module)):
                text = _substituted(r"(?m)^(attributes #\d+ = (?!.*\bcold\b).*)\bnoinline\b", r"\1nounwind", text)
                module = llvm.parse_assembly(text, llvm.create_context())
        _optimise(module)
        return str(module)


def fix_settings(text: str, values: Mapping[str, int]) -> str:
    """Put constants in place of the loads of some settings. The result is right only while they have these values."""
    named = re.findall(rf'(?m)^(!\d+) = !{{!"{SETTING}(\w+)"', text)
    kinds = {node: values[name] for node, name in named if name in values}
    tags = {tag: kinds[node] for tag, node in re.findall(r"(?m)^(!\d+) = !{(!\d+), \2, i64 0}", text) if node in kinds}

    def constant(load: re.Match[str]) -> str:
        return f"= add i64 0, {tags[load[1]]}"

    if not any(f'"{SETTING}{name}"' in text for name in values):
        return text
    return _substituted(rf"= load i64, [^\n]*!tbaa ({'|'.join(tags) or 'none'})\b[^\n]*", constant, text)


def fuse(host: str, guests: list[str], thirds: Sequence[int]) -> str:
    """Inline entry points into a program that calls them by address, for some usual values of their third argument.

    Any other address or value is still called as before.
    """
    cases = list(enumerate(itertools.product(range(len(guests)), thirds)))
    tests = "".join(
        f"""
        test{case}:
          %known{case} = load ptr, ptr @{GUEST}{index}
          %match{case} = icmp eq ptr %callee, %known{case}
          %usual{case} = icmp eq i64 %c, {third}
          %both{case} = and i1 %match{case}, %usual{case}
          br i1 %both{case}, label %direct{case}, label %test{case + 1}
        direct{case}:
          %result{case} = call i64 @inlined{index}(i64 %a, i64 %b, i64 {third}) alwaysinline
          ret i64 %result{case}"""
        for case, (index, third) in cases
    )
    declarations = "".join(
        f"@{GUEST}{index} = global ptr null\ndeclare i64 @inlined{index}(i64, i64, i64)\n"
        for index in range(len(guests))
    )
    dispatch = f"""
        define internal i64 @dispatch(ptr %callee, i64 %a, i64 %b, i64 %c) alwaysinline {{{tests}
        test{len(cases)}:
          %result = call i64 %callee(i64 %a, i64 %b, i64 %c) cold
          ret i64 %result
        }}"""
    host = _substituted(r"call i64 (%[^(\s]+)\(", r"call i64 @dispatch(ptr \1, ", host)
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


def assemble(text: str) -> tuple[tuple[str, ...], bytes]:
    """The symbols that the text takes from outside, and its machine code."""
    with _LOCK:
        module = llvm.parse_assembly(text, llvm.create_context())
        module.triple = llvm.get_process_triple()
        symbols = [one.name for one in [*module.functions, *module.global_variables] if one.is_declaration]
        return tuple(name for name in symbols if not name.startswith("llvm.")), _target().emit_object(module)


class Loaded(NamedTuple):
    entry: int
    fault: int  # the address of `FAULT`; 0 in code without checks

    def take_fault(self) -> int:
        if not self.fault:
            return 0
        word = ctypes.c_int64.from_address(self.fault)
        found, word.value = word.value, 0
        return found


def _resolve(symbols: Sequence[str]) -> None:
    """Make sure that LLVM knows these symbols. It would link an unknown one to address 0, whose use would crash."""
    if not all(map(llvm.address_of_symbol, symbols)):
        from .numba_internals.fragments import start_runtime

        start_runtime()
    if missing := [name for name in symbols if not llvm.address_of_symbol(name)]:
        raise OndaError(f"compiled code needs {', '.join(missing)}, which this process lacks. Run with --debug.")


def load(machine_code: bytes, symbols: Sequence[str], guests: list[int]) -> Loaded:
    """Load machine code into this process. `guests` are the addresses of the programs fused into it."""
    with _LOCK:  # the first engine makes the symbols of this process known
        engine = llvm.create_mcjit_compiler(llvm.parse_assembly("", llvm.create_context()), _target())
    _resolve(symbols)
    with _LOCK:
        engine.add_object_file(llvm.ObjectFileRef.from_data(machine_code))
        engine.finalize_object()
        _engines.append(engine)
        for index, address in enumerate(guests):
            ctypes.c_int64.from_address(engine.get_global_value_address(f"{GUEST}{index}")).value = address
        return Loaded(engine.get_function_address(ENTRY), engine.get_global_value_address(FAULT))
