"""Imports a user's Python file, and its helpers, afresh from their source.

Two strategies may each have a `helper.py`. So none of the user's modules is visible while a file loads, and
`sys.modules` and `sys.path` are restored afterwards.
"""

import contextlib
import functools
import hashlib
import importlib.util
import linecache
import os
import sys
import threading
import traceback
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from ..errors import WRONG_RESULTS, InputError, OndaError
from ..files import EXPERIMENTS, PACKAGE, STRATEGIES
from ..formats.parsing import located, read_text
from .plain import chance

MAX_SOURCE_BYTES = 16 << 20
SEARCHED = "__helper_folders__"  # a global of each loaded file: where its helpers are looked for
_NEVER_HELPERS = sys.stdlib_module_names | {PACKAGE.name, "__main__", "__mp_main__"}
_LOCK = threading.RLock()  # the import system is the process's
Sources = dict[Path, str]  # the SHA-256 of each file


@dataclass(frozen=True)
class Script:
    path: Path
    module: ModuleType
    sources: Sources  # this file, and each helper that it imported


def digest_of(path: Path) -> str:
    """The SHA-256 of a file; empty if it cannot be read."""
    try:
        return hashlib.sha256(path.read_bytes()).hexdigest()
    except OSError:
        return ""


def is_bundled(path: Path) -> bool:
    return path.parent in (STRATEGIES, EXPERIMENTS)


@functools.cache
def _holds_libraries(folder: str) -> bool:
    """Whether pip has installed into a folder, as into site-packages, or with `--target` or `--editable`."""
    return "-packages" in folder or any(Path(folder).glob("*.*-info"))


def _is_helper(name: str, spec: ModuleSpec | None, own_folders: Sequence[str]) -> bool:
    """Whether a top-level module is the user's own Python, and no library."""
    if spec is None or name in _NEVER_HELPERS:
        return False
    place = next(iter(spec.submodule_search_locations or ()), spec.origin) or ""
    folder = os.path.dirname(place)  # noqa: PTH120  (`Path` would take ten times as long, for every loaded module)
    is_python = bool(folder) and not place.endswith(tuple(EXTENSION_SUFFIXES))
    return is_python and (folder in own_folders or not _holds_libraries(folder))


def names_a_helper(name: str, folders: Sequence[str]) -> bool:
    """Whether importing this top-level name from some folders would give a helper. The file's own comes first."""
    return _is_helper(name, PathFinder.find_spec(name, list(folders)), [folders[0], str(STRATEGIES), str(EXPERIMENTS)])


class _Helpers:
    """Finds the helpers of one file: beside it, then on `sys.path`, and then among the bundled files."""

    def __init__(self, folder: Path) -> None:
        self.folder = str(folder)
        self.names: set[str] = set()
        self.sources: Sources = {}
        self.searched: list[str] = []

    def find_spec(self, name: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        self.searched[:] = [self.folder, *sys.path, str(STRATEGIES), str(EXPERIMENTS)]
        if path is None and names_a_helper(name, self.searched):
            self.names.add(name)
        spec = PathFinder.find_spec(name, path or self.searched) if _top(name) in self.names else None
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Source(name, Path(spec.loader.path).resolve(), self)
        return spec


class _Source(SourceFileLoader):
    """Loads a file from its source. Python's bytecode cache misses an edit of the same size within a second."""

    def __init__(self, name: str, path: Path, helpers: _Helpers) -> None:
        super().__init__(name, str(path))
        self._helpers = helpers

    def get_code(self, fullname: str) -> CodeType:
        path = Path(self.path)
        self._helpers.sources[path] = digest_of(path)
        with located(path):
            text = read_text(path, MAX_SOURCE_BYTES)
        linecache.cache[self.path] = (len(text), None, text.splitlines(keepends=True), self.path)
        return compile(text, self.path, "exec", dont_inherit=True)

    def exec_module(self, module: ModuleType) -> None:
        vars(module)[SEARCHED] = self._helpers.searched
        super().exec_module(module)


def _top(name: str) -> str:
    return name.partition(".")[0]


def _take_out(tops: set[str]) -> dict[str, ModuleType]:
    return {name: sys.modules.pop(name) for name in list(sys.modules) if _top(name) in tops}


def _hidden_from(helpers: _Helpers) -> set[str]:
    """The modules of the caller's own, and those that have the name of a file beside the one that loads."""
    beside = {path.stem for path in Path(helpers.folder).glob("*.py")} - _NEVER_HELPERS
    tops = {name: getattr(module, "__dict__", {}) for name, module in list(sys.modules.items()) if "." not in name}
    return beside | {name for name, known in tops.items() if _is_helper(name, known.get("__spec__"), [helpers.folder])}


@contextlib.contextmanager
def _importing_with(helpers: _Helpers) -> Iterator[None]:
    with _LOCK:
        path, hidden = list(sys.path), _take_out(_hidden_from(helpers))
        importlib.invalidate_caches()
        sys.meta_path.insert(0, helpers)
        try:
            yield
        finally:
            helpers.searched[:] = [helpers.folder, *sys.path, str(STRATEGIES), str(EXPERIMENTS)]
            sys.meta_path.remove(helpers)
            _take_out(helpers.names)
            sys.modules.update(hidden)
            sys.path[:] = path + [added for added in sys.path if added not in path and _holds_libraries(added)]


def _run(path: Path) -> Script:
    helpers, name = _Helpers(path.parent), f"onda_user_{path.stem.replace('.', '_')}"
    loader, module = _Source(name, path, helpers), ModuleType(name)
    module.__file__ = str(path)
    helpers.names.add(name)
    with _importing_with(helpers), chance.restoring():
        sys.modules[name] = module  # dataclasses look their module up
        chance.seed(0)
        loader.exec_module(module)
    return Script(path, module, helpers.sources)


def user_traceback(error: BaseException) -> str:
    """The lines of users' files that led to an error, and the error."""

    def is_users(file: str) -> bool:
        return not file.startswith("<") and (is_bundled(Path(file)) or not Path(file).is_relative_to(PACKAGE))

    steps = [step for step in traceback.extract_tb(error.__traceback__) if is_users(step.filename)][-6:]
    lines = [f"  {step.filename}, line {step.lineno}, in {step.name}\n    {step.line}" for step in steps]
    wrong_result = WRONG_RESULTS.get(str(error.name)) if isinstance(error, AttributeError) else None
    lines.append(wrong_result or f"{type(error).__name__}: {error}")
    if isinstance(error, ModuleNotFoundError) and steps and steps[-1].name != "<module>":
        lines.append("If that is a file of your own, import it at the top of the file, and not in a function.")
    return "\n".join(lines)


def import_script(path: Path) -> Script:
    """Run a strategy's or a study's file. Whatever goes wrong in it is an `InputError`."""
    try:
        return _run(path.resolve())
    except OndaError:
        raise
    except SyntaxError as error:
        source = (error.text or "").strip()
        raise InputError(f"{error.filename}, line {error.lineno}: {error.msg}\n    {source}") from None
    except (Exception, SystemExit) as error:
        raise InputError(f"{path.resolve()} failed while loading:\n{user_traceback(error)}") from None
