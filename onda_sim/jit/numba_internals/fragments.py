"""Keeps each translated function as a fragment of LLVM text, as `machine` optimises the whole program once.

Left alone, numba would optimise each function and make machine code of it, which nothing runs.
"""

import weakref
from types import FunctionType
from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir
from numba.core import cgutils, codegen
from numba.core.dispatcher import Dispatcher
from numba.core.registry import cpu_target
from numba.core.typing.templates import Signature

from .. import declare


class Fragment(codegen.JITCodeLibrary):
    """One translated function, and the fragments that it calls."""

    _linking_libraries: list[codegen.CPUCodeLibrary]

    def __init__(self, generator: codegen.CPUCodegen) -> None:
        codegen.CodeLibrary.__init__(self, generator, "fragment")
        self._linking_libraries, self.texts, self.callees = [], list[str](), list[str]()

    def add_ir_module(self, module: ir.Module) -> None:
        self.callees += getattr(module, "recursive_callees", [])
        for function in module.functions:
            if not function.is_declaration and function.linkage != "internal":
                function.linkage, _DEFINING[function.name] = "weak_odr", self  # two fragments may define one helper
        self.texts.append(cgutils.normalize_ir_text(str(module)))

    def add_llvm_module(self, module: llvm.ModuleRef) -> None:
        self.texts.append(str(module))

    def finalize(self) -> None:
        self._finalized = True

    def _get_module_for_linking(self) -> llvm.ModuleRef:
        """All as one module, for a user's own numba code, which shares numba's compiled built-ins with ours."""
        whole, *parts = map(llvm.parse_assembly, texts_of(self))
        for part in parts:
            whole.link_in(part)
        for function in whole.functions:
            if not function.is_declaration and function.linkage.name in ("external", "weak_odr"):
                function.linkage = "linkonce_odr"
        return whole


_DEFINING: "weakref.WeakValueDictionary[str, Fragment]" = weakref.WeakValueDictionary()


def texts_of(root: Fragment) -> list[str]:
    libraries, texts = list[codegen.CPUCodeLibrary]([root]), []
    for library in libraries:
        if isinstance(library, Fragment):
            texts += library.texts
            called = [*library._linking_libraries, *(_DEFINING[name] for name in library.callees)]
            libraries += [one for one in dict.fromkeys(called) if one not in libraries]
        else:
            texts.append(str(library._get_module_for_linking()))
    return list(dict.fromkeys(texts))


def keep_apart_if_cold(function: FunctionType, definition: ir.Function) -> None:
    """Bar the inlining of a cold function, which would inherit that order from its first translated caller."""
    if function in declare.OUTLINED:
        definition.attributes.discard("alwaysinline")
        definition.attributes.add("noinline")
    if function in declare.RARE:
        definition.attributes.add("cold")


def translate(dispatcher: Dispatcher, signature: Signature, entry: str, raised: int) -> list[str]:
    """The LLVM modules of a function and all it calls, under a C function that returns `raised` for an error."""
    result: Any = dispatcher.get_compile_result(signature)
    context, module = result.target_context, result.library.create_ir_module(entry)
    words = [context.get_value_type(kind) for kind in signature.args]
    wrapper = ir.Function(module, ir.FunctionType(context.get_value_type(signature.return_type), words), entry)
    builder = ir.IRBuilder(wrapper.append_basic_block())
    status, value = context.call_internal_no_propagate(builder, result.fndesc, signature, wrapper.args)
    builder.ret(builder.select(status.is_error, value.type(raised), value))
    return [str(module), *texts_of(result.library)]


def start_runtime() -> None:
    """Tell LLVM the addresses of numba's memory manager and mathematical functions."""
    from numba.core.runtime import rtsys

    rtsys.initialize(cpu_target.target_context)
