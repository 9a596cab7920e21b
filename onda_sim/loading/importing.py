"""Runs a user's Python file, and the helpers beside it, afresh from their source."""

import ast
import contextlib
import hashlib
import importlib.abc
import importlib.util
import io
import linecache
import re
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
from ..jit.dependencies import CodeDependencies, is_plug_in, is_users, names_in
from .fallback import tell_once
from .inner_imports import InnerImport, hoist_imports

MAX_SOURCE_BYTES = 16 << 20
_MAY_DRAW = re.compile(r"(import|from) .*\b(random|secrets|uuid|time|datetime)\b|(np|numpy)\.random|urandom")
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
        self.texts: list[str] = []
        self.inner_imports: list[InnerImport] = []

    def owns(self, name: str, module: Any) -> bool:
        """One of its files, or one of its folders that has no __init__.py."""
        is_folder = hasattr(module, "__path__") and not getattr(module, "__file__", None)
        places = (folder.joinpath(*name.split(".")) for folder in self.folders)
        return bool(self.source_of(name)) or is_folder and any(place.is_dir() for place in places)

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
        self.texts.append(text)
        tree = ast.parse(text, str(path))
        self.inner_imports += hoist_imports(tree, vars(module), self.source_of)
        exec(compile(tree, str(path), "exec", dont_inherit=True), vars(module))


@contextlib.contextmanager
def _own_modules(finder: _FreshSource) -> Iterator[None]:
    """Two strategies may each have a `helper.py`, so no helper stays imported."""
    tops = {entry.stem for folder in finder.folders for entry in folder.iterdir()}

    def take_out() -> dict[str, ModuleType]:
        names = [name for name in list(sys.modules) if name.partition(".")[0] in tops]
        return {name: sys.modules.pop(name) for name in [one for one in names if finder.owns(one, sys.modules[one])]}

    with _LOCK:
        before = take_out()
        sys.meta_path.insert(0, finder)
        sys.path.append(str(finder.folders[0]))  # for folders without an __init__.py
        sys.path_importer_cache.pop(str(finder.folders[0]), None)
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


def _run(path: Path) -> tuple[ModuleType, _FreshSource]:
    finder = _FreshSource([path.parent, STRATEGIES, EXPERIMENTS])
    module = ModuleType(f"onda_user_{path.stem}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # dataclasses look their module up
    with _own_modules(finder):
        finder.exec_module(module)
        for inner in finder.inner_imports:  # the list grows as helpers are loaded
            inner.run()
    return module, finder


def _digests(module: ModuleType) -> dict[str, str]:
    public = {name: value for name, value in vars(module).items() if not name.startswith("__")}
    read = {name for one in CodeDependencies(public).functions if is_users(one) for name in names_in(one)}
    functions = {name for name, value in public.items() if is_plug_in(value) and value.__globals__ is vars(module)}
    wanted = sorted(
        public.keys() & (read | functions | {"PARAMS", "Player"}), key=lambda name: (name in functions, name)
    )
    return {name: CodeDependencies(public[name]).digest for name in wanted}


def _warn_of_chance(path: Path, module: ModuleType) -> None:
    """Loads the file a second time, to see whether its constants come out the same."""
    with contextlib.suppress(Exception, SystemExit), contextlib.redirect_stdout(io.StringIO()):
        first, second = _digests(module), _digests(_run(path)[0])
        if changing := [name for name in first if first[name] != second.get(name)]:
            tell_once(
                f"{path}: {changing[0]} differs each time the file is loaded, so the same seed gives other results. "
                "Draw it from a seeded generator, such as np.random.default_rng(1)."
            )
    sys.modules[module.__name__] = module


def import_script(path: Path) -> Script:
    """Helpers are looked for beside the file, and then among the bundled strategies and studies."""
    path = path.resolve()
    try:
        module, finder = _run(path)
    except OndaError:
        raise
    except SyntaxError as error:
        raise InputError(
            f"{error.filename}, line {error.lineno}: {error.msg}\n    {(error.text or '').strip()}"
        ) from None
    except (Exception, SystemExit) as error:
        raise InputError(f"{path} failed while loading:\n{user_traceback(error)}") from None
    if path.parent not in (STRATEGIES, EXPERIMENTS) and any(map(_MAY_DRAW.search, finder.texts)):
        _warn_of_chance(path, module)
    return Script(path, module, finder.sources)
