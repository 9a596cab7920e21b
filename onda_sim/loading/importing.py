"""Runs a user's Python file, and the helpers beside it, afresh from their source."""

import ast
import contextlib
import importlib.abc
import importlib.machinery
import importlib.util
import io
import linecache
import re
import sys
import threading
import traceback
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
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
from .inputs import VARIABLE, Inputs, digest_of, is_users_file, must_reload

MAX_SOURCE_BYTES = 16 << 20
_MAY_DRAW = re.compile(r"(import|from) .*\b(random|secrets|uuid|time|datetime)\b|(np|numpy)\.random|urandom")
_LEAVES_TRACES = re.compile(r"addHandler|atexit")
_FILE_NAME = re.compile(r"[^\n\0{}*]{1,200}\.[A-Za-z]\w{0,11}")
_LOCK = threading.RLock()  # the import system is the process's


@dataclass(frozen=True)
class Script:
    path: Path
    module: ModuleType
    sources: dict[Path, str]  # the SHA-256 of this file and of each helper that it imported
    inputs: Inputs = field(default_factory=Inputs)  # the data that it has used, while loading and since

    @property
    def own_sources(self) -> dict[str, str]:
        """Without the bundled ones."""
        return {str(path): digest for path, digest in self.sources.items() if is_users_file(str(path))}

    def is_outdated(self) -> bool:
        return must_reload({str(path): digest for path, digest in self.sources.items()} | self.inputs.digests)


class _Imported(importlib.abc.Loader):
    """Hands out a module that the caller has imported too, with whatever was set in it since."""

    def __init__(self, modules: dict[str, ModuleType]) -> None:
        self.modules = modules

    def exec_module(self, module: ModuleType) -> None:
        sys.modules.update({name: one for name, one in self.modules.items() if _top(name) == module.__name__})


def _top(name: str) -> str:
    return name.partition(".")[0]


def _place_of(module: Any) -> str:
    known = getattr(module, "__dict__", {})
    return str(known.get("__file__") or next(iter(known.get("__path__", ())), "<built in>"))


def _is_installed(spec: ModuleSpec) -> bool:
    """Also into a folder of the user's, as by `pip install --target` or `--editable`."""
    place = Path(next(iter(spec.submodule_search_locations or ()), None) or str(spec.origin))
    return not is_users_file(str(place)) or any(place.parent.glob("*.*-info"))


class _FreshSource(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Skips Python's bytecode cache, which misses an edit of the same size within the same second.

    Two strategies may each have a `helper.py`, so no module that it loads stays imported.
    """

    def __init__(self, folders: list[Path]) -> None:
        self.folders = folders
        self.sources: dict[Path, str] = {}
        self.inputs = Inputs()
        self.texts: list[str] = []
        self.inner_imports: list[InnerImport] = []
        self.set_aside: dict[str, ModuleType] = {}  # what the caller had imported under the same names
        self.own = {entry.stem for folder in folders for entry in folder.iterdir() if self._is_beside(entry)}
        self._looked_up: set[str] = set()

    def _is_beside(self, entry: Path) -> bool:
        """One of its files, or one of its folders that has no __init__.py."""
        known = getattr(sys.modules.get(entry.stem), "__dict__", {})
        if entry.is_dir() and "__path__" in known and not known.get("__file__"):
            return is_users_file(_place_of(sys.modules[entry.stem]))
        return entry.stem.isidentifier() and bool(self.source_of(entry.stem))

    def source_of(self, name: str) -> Path | None:
        if _top(name) in sys.stdlib_module_names or _top(name) in (PACKAGE.name, "__main__"):
            return None
        stems = [folder.joinpath(*name.split(".")) for folder in self.folders]
        candidates = [path for stem in stems for path in (stem / "__init__.py", stem.with_name(f"{stem.name}.py"))]
        return next((path for path in candidates if path.is_file()), None)

    def may_be_helper(self, name: str) -> bool:
        """It may lie in a folder that the file has yet to put on `sys.path`."""
        if self.source_of(name) or _top(name) in self.own:
            return True
        if _top(name) in sys.modules or _top(name) in sys.stdlib_module_names:
            return False
        spec = importlib.machinery.PathFinder.find_spec(_top(name))
        return spec is None or not _is_installed(spec)

    def take_out(self, tops: Collection[str]) -> dict[str, ModuleType]:
        """A C extension stays, as it cannot be loaded twice."""
        files = {name: getattr(one, "__file__", None) for name, one in list(sys.modules.items()) if _top(name) in tops}
        extensions = tuple(importlib.machinery.EXTENSION_SUFFIXES)
        return {name: sys.modules.pop(name) for name, file in files.items() if not str(file).endswith(extensions)}

    def _look_up_again(self, tree: ast.Module) -> None:
        """A module that the caller has imported may not be the one that this file means by that name."""
        names = [alias.name for node in ast.walk(tree) if isinstance(node, ast.Import) for alias in node.names]
        names += [node.module or "" for node in ast.walk(tree) if isinstance(node, ast.ImportFrom) and not node.level]
        tops = set(map(_top, names)) - self.own - self._looked_up - {PACKAGE.name, "__main__"}
        self._looked_up |= tops
        self.set_aside |= self.take_out({top for top in tops if is_users_file(_place_of(sys.modules.get(top)))})

    def _source_on_path(self, name: str, path: Sequence[str] | None) -> ModuleSpec | Path | None:
        if _top(name) not in self.own and ("." in name or name in sys.stdlib_module_names):
            return None
        spec = importlib.machinery.PathFinder.find_spec(name, path)
        if name in self.set_aside and name not in self.own:
            if spec is None or spec.origin == getattr(self.set_aside[name], "__file__", None):
                return ModuleSpec(name, _Imported(self.set_aside))
        if spec is None or (_top(name) not in self.own and _is_installed(spec)):
            return None
        self.own.add(_top(name))
        if spec.origin and not spec.origin.endswith(".py"):
            self.inputs.note(spec.origin)
        return Path(spec.origin).resolve() if spec.origin and spec.origin.endswith(".py") else None

    def find_spec(self, name: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        source = self.source_of(name) or self._source_on_path(name, path)
        if not isinstance(source, Path):
            return source
        self.own.add(_top(name))
        package = [str(source.parent)] if source.name == "__init__.py" else None
        return importlib.util.spec_from_file_location(name, source, loader=self, submodule_search_locations=package)

    def _note_named(self, tree: ast.Module, folder: Path, source: str) -> None:
        for text in (node.value for node in ast.walk(tree) if isinstance(node, ast.Constant)):
            if isinstance(text, str) and _FILE_NAME.fullmatch(text):
                self.inputs.note(text)
                self.inputs.note(str(folder / text))
            elif isinstance(text, str) and text.isidentifier() and ("environ" in source or "getenv" in source):
                self.inputs.note(VARIABLE + text)

    def exec_module(self, module: ModuleType) -> None:
        path = Path(str(module.__file__))
        self.sources[path] = digest_of(str(path)) or ""
        with located(path):
            text = read_text(path, MAX_SOURCE_BYTES)
        linecache.cache[str(path)] = (len(text), None, text.splitlines(keepends=True), str(path))
        self.texts.append(text)
        tree = ast.parse(text, str(path))
        self._look_up_again(tree)
        self.inner_imports += hoist_imports(tree, vars(module), self.may_be_helper)
        code = compile(tree, str(path), "exec", dont_inherit=True)
        self._note_named(tree, path.parent, text)
        if is_users_file(str(path)):
            vars(module)["__inputs__"] = self.inputs
            self.inputs.watched(exec)(code, vars(module))
        else:
            exec(code, vars(module))


@contextlib.contextmanager
def _own_modules(finder: _FreshSource) -> Iterator[None]:
    """A folder that a file adds to `sys.path` stays at its end, for imports during play. No other file sees it."""
    with _LOCK:
        callers_path = [folder for folder in sys.path if not isinstance(folder, _Added)]
        added = [folder for folder in sys.path if isinstance(folder, _Added)]
        finder.set_aside |= finder.take_out(finder.own)
        sys.meta_path.insert(0, finder)
        beside = _Added(finder.folders[0])  # for folders without an __init__.py
        sys.path[:] = [*callers_path, beside]
        for folder in (beside, *added):
            sys.path_importer_cache.pop(folder, None)
        try:
            yield
        finally:
            added += [_Added(folder) for folder in sys.path if folder not in callers_path and folder is not beside]
            sys.path[:] = [*callers_path, *dict.fromkeys(reversed(added))]
            sys.meta_path.remove(finder)
            finder.take_out(finder.own)
            sys.modules.update(finder.set_aside)


class _Added(str):
    """An entry of `sys.path` that a loaded file put there."""

    def __reduce__(self) -> Any:
        return str, (str(self),)  # a worker is sent the path before it can import this class


def files_of(functions: Iterable[Any]) -> dict[Path, Inputs]:
    """The loaded files that some functions stand in, each with the inputs of its script."""
    scopes = (function.__globals__ for function in functions)
    return {Path(scope["__file__"]): scope["__inputs__"] for scope in scopes if "__inputs__" in scope}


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
    harmless_twice = not finder.inputs.written and not any(map(_LEAVES_TRACES.search, finder.texts))
    if is_users_file(str(path)) and harmless_twice and any(map(_MAY_DRAW.search, finder.texts)):
        _warn_of_chance(path, module)
    return Script(path, module, finder.sources, finder.inputs)
