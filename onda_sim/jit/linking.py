"""Lets numba only translate a helper function, and leaves optimising to the entry point that links it.

numba would optimise each helper and make machine code of it, which nothing runs. That is half of its compile time.
"""

from typing import Any

from numba.core import codegen, compiler


class _LinkOnlyLibrary(codegen.JITCodeLibrary):
    _shared_module: Any

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def finalize(self) -> None:
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        """This helper with all that it calls, each once."""
        if self._shared_module is None:
            whole, waiting, linked = self._final_module.clone(), list(self._linking_libraries), {self}
            while waiting:
                library = waiting.pop()
                if library not in linked:
                    linked.add(library)
                    lazy = isinstance(library, _LinkOnlyLibrary)
                    part = library._final_module if lazy else library._get_module_for_linking()
                    whole.link_in(part, preserve=True)
                    waiting += library._linking_libraries if lazy else []
            for function in whole.functions:
                if not function.is_declaration and function.linkage.name == "external":
                    function.linkage = "linkonce_odr"
            self._shared_module = whole
        return self._shared_module


class HelperCompiler(compiler.Compiler):
    """For functions that only compiled code calls."""

    def __init__(self, typing: Any, target: Any, library: Any, *more: Any) -> None:
        target = target.subtarget()
        target.get_executable = lambda *_: object().__sizeof__  # numba files it under any fresh built-in method
        super().__init__(typing, target, library or _LinkOnlyLibrary(target.codegen(), "helper"), *more)
