"""Runs a user's Python file, and the helpers beside it, afresh from their source."""

import contextlib
import hashlib
import importlib.abc
import importlib.util
import linecache
import sys
import threading
import traceback
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

from ..errors import WRONG_RESULTS, InputError, OndaError
from ..files import EXPERIMENTS, PACKAGE, STRATEGIES
from ..formats.parsing import located, read_text

MAX_SOURCE_BYTES = 16 << 20
_LOCK = threading.RLock()  # the import system is the process's


@dataclass(frozen=True)
class Script:
    path: Path
    module: ModuleType
    sources: dict[Path, str]  # the SHA-256 of this file and of each helper that it imported


class _FreshSource(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Skips Python's bytecode cache, which misses an edit of the same size within the same second."""

    def __init__(self, folders: list[Path]) -> None:
        self.folders = folders
        self.sources: dict[Path, str] = {}

    def source_of(self, name: str) -> Path | None:
        top = name.partition(".")[0]
        if top in sys.stdlib_module_names or top == PACKAGE.name:
            return None
        stems = [folder.joinpath(*name.split(".")) for folder in self.folders]
        candidates = [path for stem in stems for path in (stem / "__init__.py", stem.with_name(f"{stem.name}.py"))]
        return next((path for path in candidates if path.is_file()), None)

    def find_spec(self, name: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        source = self.source_of(name)
        if source is None:
            return None
        package = [str(source.parent)] if source.name == "__init__.py" else None
        return importlib.util.spec_from_file_location(name, source, loader=self, submodule_search_locations=package)

    def exec_module(self, module: ModuleType) -> None:
        path = Path(str(module.__file__))
        with located(path):
            text = read_text(path, MAX_SOURCE_BYTES)
        self.sources[path] = hashlib.sha256(path.read_bytes()).hexdigest()
        linecache.cache[str(path)] = (len(text), None, text.splitlines(keepends=True), str(path))
        exec(compile(text, str(path), "exec", dont_inherit=True), vars(module))


@contextlib.contextmanager
def _own_modules(finder: _FreshSource) -> Iterator[None]:
    """Two strategies may each have a `helper.py`, so no helper stays imported."""
    tops = {entry.stem for folder in finder.folders for entry in folder.iterdir()}

    def take_out() -> dict[str, ModuleType]:
        names = [name for name in list(sys.modules) if name.partition(".")[0] in tops and finder.source_of(name)]
        return {name: sys.modules.pop(name) for name in names}

    with _LOCK:
        before = take_out()
        sys.meta_path.insert(0, finder)
        sys.path.append(str(finder.folders[0]))  # for folders without an __init__.py
        try:
            yield
        finally:
            sys.path.remove(str(finder.folders[0]))
            sys.meta_path.remove(finder)
            take_out()
            sys.modules.update(before)


def user_traceback(error: BaseException) -> str:
    """The lines of users' files that led to an error, and the error."""

    def is_users(file: str) -> bool:
        inside = Path(file).is_relative_to
        return not file.startswith("<") and (not inside(PACKAGE) or inside(STRATEGIES) or inside(EXPERIMENTS))

    steps = [step for step in traceback.extract_tb(error.__traceback__) if is_users(step.filename)][-6:]
    lines = [f"  {step.filename}, line {step.lineno}, in {step.name}\n    {step.line}" for step in steps]
    wrong_result = WRONG_RESULTS.get(str(error.name)) if isinstance(error, AttributeError) else None
    return "\n".join([*lines, wrong_result or f"{type(error).__name__}: {error}"])


def import_script(path: Path) -> Script:
    """Helpers are looked for beside the file, and then among the bundled strategies and studies."""
    path = path.resolve()
    finder = _FreshSource([path.parent, STRATEGIES, EXPERIMENTS])
    module = ModuleType(f"onda_user_{path.stem}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # dataclasses look their module up
    try:
        with _own_modules(finder):
            finder.exec_module(module)
    except OndaError:
        raise
    except SyntaxError as error:
        raise InputError(
            f"{error.filename}, line {error.lineno}: {error.msg}\n    {(error.text or '').strip()}"
        ) from None
    except (Exception, SystemExit) as error:
        raise InputError(f"{path} failed while loading:\n{user_traceback(error)}") from None
    return Script(path, module, finder.sources)
