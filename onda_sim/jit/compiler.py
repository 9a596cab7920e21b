"""Translates an entry point, and the plug-in functions that it reaches, into LLVM's text form."""

import ast
import contextlib
import copy
import dis
import gc
import warnings
from collections.abc import Callable, Iterator, Sequence
from types import CellType, CodeType, FunctionType

import numba
from llvmlite import ir

from . import intrinsics, library  # noqa: F401  (importing registers the intrinsics)
from .checked import trust
from .checked.constants import for_numba
from .checked.explain import caller_blames, explain
from .checked.guard import REAL, WORD, Guard, plain
from .checked.places import Obstacle, Obstructed, Places
from .checked.rewriting import Rewriter
from .checked.scope import DEPTH, HINTS, OURS
from .checked.syntax import statement
from .checked.trust import Doubt
from .declare import HOT, NO_GLOSSARY, ArrayKind, Function, Glossary, Layout
from .dependencies import CodeDependencies, cells_of, globals_of, is_plug_in, is_users, unwrap
from .direct import TREE, DirectCompiler
from .lower_records import ParametersType
from .lower_values import register_declared
from .machine import ENTRY
from .numba_internals.extending import Context, Dispatcher
from .numba_internals.fragments import translate
from .numba_internals.patches import translating
from .numba_internals.pipeline import NO_WRAPPERS
from .numba_internals.steps import WATCHER, Step
from .primitives import RAISED
from .source import tree_of

Entry = Callable[..., int]
_NO_SOURCE = "Only a plain function compiles, and only while its source is in a file or a notebook."


def _jitted(function: Function, inline: bool = False) -> Dispatcher:
    return numba.njit(boundscheck=True, forceinline=inline, pipeline_class=DirectCompiler, **NO_WRAPPERS)(function)


class _Translation:
    """Makes a twin of each plug-in function, which calls the others' twins. The originals stay plain Python."""

    def __init__(self, entry: Entry, layout: Layout, glossary: Glossary, known: Sequence[Obstacle] = ()) -> None:
        """Prepare to translate an entry point, leaving out the lines of the `known` obstacles."""
        self.entry, self.layout, self.glossary = entry, layout, glossary
        self.dependencies = CodeDependencies(entry)
        self.places = Places(self.dependencies)
        self.beside_numpy = self.dependencies.uses_numpy or any(isinstance(one, ArrayKind) for one in layout.values())
        self.refused = {one.place: one for one in known}
        self.errors: dict[CodeType, Exception] = {}
        self._scope: dict[str, object] = {"__name__": __name__, WATCHER: self}
        self._names: dict[int, tuple[str, object]] = {}
        self._twins: dict[FunctionType, Dispatcher] = {}
        self._recursive: dict[FunctionType, object] = {}
        self._counting_depth: set[CodeType] = set()
        self.incomplete: set[FunctionType] = set()
        self.left_out = {self.places.line_of(one.place) for one in known}

    def modules(self, despite_obstacles: bool) -> list[str]:
        """The translation, in LLVM's text form. It is of no use if there are `obstacles` afterwards."""
        try:
            body = self.twin(self.entry) if is_plug_in(self.entry) else _jitted(self.entry, inline=True)
            return _translated(body) if despite_obstacles or not self.refused else []
        except Exception as error:
            if not self.places.codes:
                raise
            if not self.errors and not self.refused:
                self.errors[caller_blames(error, self.dependencies) or self.places.codes[0]] = error
            for code, cause in self.errors.items():
                obstacle = explain(cause, code, self.places, self.layout, self.glossary)
                self.refused.setdefault(obstacle.place, obstacle)
            return []

    @property
    def obstacles(self) -> list[Obstacle]:
        """The obstacles found so far: mistakes first, and then by line."""
        return sorted(self.refused.values(), key=lambda one: (not one.is_mistake, self.places.line_of(one.place)))

    # Twins

    def twin(self, function: FunctionType) -> Dispatcher:
        if function not in self._twins:
            self._twins[function] = self._users_twin(function) if is_users(function) else self._glue_twin(function)
        return self._twins[function]

    def _glue_twin(self, function: FunctionType) -> Dispatcher:
        def bound(value: object) -> object:
            return self.twin(unwrap(value)) if is_plug_in(unwrap(value)) else value

        scope = {"__name__": function.__module__, **{name: bound(one) for name, one in globals_of(function).items()}}
        cells = tuple(CellType(bound(value)) for value in cells_of(function).values())
        twin = FunctionType(function.__code__, scope, function.__name__, function.__defaults__, cells)
        # Unless a closure is inlined at once, LLVM optimises what it wraps once more for each.
        return _jitted(twin, inline=bool(cells) or function in HOT)

    def _users_twin(self, function: FunctionType) -> Dispatcher:
        counting = self.recursive_twin(function)
        if not counting:
            return self._rewritten(function, recursive=False)
        code = function.__code__
        names = ", ".join(code.co_varnames[: code.co_argcount + code.co_kwonlyargcount])
        start = ast.parse(f"def start({names}): return {self.name_for(counting)}(0, {names})").body[0]
        return self.define(ast.increment_lineno(start, code.co_firstlineno - 1), code.co_filename, False, function)

    def recursive_twin(self, function: object) -> object | None:
        """A marker for the twin of a function that can reach itself, or None. That twin takes its depth first."""
        if not is_plug_in(function) or not is_users(function):
            return None
        if function not in self._recursive:
            reached = CodeDependencies(globals_of(function), cells_of(function)).functions
            self._recursive[function] = marker = object() if function in reached else None
            if marker:
                self._scope[self.name_for(marker)] = self._rewritten(function, recursive=True)
        return self._recursive[function]

    def _rewritten(self, function: FunctionType, recursive: bool) -> Dispatcher:
        code, node = function.__code__, copy.deepcopy(tree_of(function))
        if node is None:
            imports = [step.positions for step in dis.get_instructions(code) if step.opname == "IMPORT_NAME"]
            line = next((at.lineno for at in imports if at and at.lineno), code.co_firstlineno)
            self.refuse(code.co_filename, line, HINTS["Import"] if imports else _NO_SOURCE)
            self.incomplete.add(function)
            return self.define(ast.parse("def unknown(*args): pass").body[0], code.co_filename, False)
        if recursive:
            node.args.posonlyargs.insert(0, statement(f"def f({DEPTH}): pass", node).args.args[0])
        if all(node.args.kw_defaults):  # numba knows no default for a keyword-only argument
            node.args.args, node.args.kwonlyargs = node.args.args + node.args.kwonlyargs, []
        node.args.defaults, node.args.kw_defaults = [], [None] * len(node.args.kwonlyargs)
        rewriter = Rewriter(self, function, node)
        twin = self.define(rewriter.rewritten(), code.co_filename, recursive, function)
        if rewriter.incomplete:
            self.incomplete.add(function)
        return twin

    def define(
        self, definition: ast.stmt, file: str, recursive: bool, defaults_of: FunctionType | None = None
    ) -> Dispatcher:
        module = compile(ast.fix_missing_locations(ast.Module([definition], [])), file, "exec", dont_inherit=True)
        code = next(constant for constant in module.co_consts if isinstance(constant, CodeType))
        twin = FunctionType(code, self._scope)
        if defaults_of:
            named = {} if code.co_kwonlyargcount else defaults_of.__kwdefaults__ or {}
            try:
                twin.__defaults__ = for_numba((*(defaults_of.__defaults__ or ()), *named.values()), self.twin)
            except Doubt as doubt:
                self.refuse(file, definition.lineno, str(doubt))
        if recursive:
            self._counting_depth.add(code)
        else:  # only numba's own front end can type a call of a function that it is still translating
            setattr(twin, TREE, definition)
        return _jitted(twin)

    # For the rewriter

    def name_for(self, value: object) -> str:
        name, _ = self._names.setdefault(id(value), (f"{OURS}{len(self._names)}", value))
        self._scope.setdefault(name, value)
        return name

    def constant(self, value: object, in_recursion: bool) -> object:
        def twin(function: FunctionType) -> Dispatcher:
            if in_recursion and self.recursive_twin(function):
                raise Doubt("A function that calls itself compiles only where it is called by name.")
            return self.twin(function)

        return for_numba(value, twin)

    def refuse(self, file: str, line: int, hint: str, is_mistake: bool = False) -> None:
        if hint:
            place = self.places.at(file, line)
            self.refused.setdefault(place, Obstacle(place, hint, is_mistake))

    # For numba, while it translates a twin

    def watch(self, code: CodeType, step: Step, context: Context, builder: ir.IRBuilder) -> None:
        try:
            if step.action == "recursion" and code not in self._counting_depth:
                raise Doubt("A function that calls itself compiles only where it is called by name.")
            trust.check(step)
        except Doubt as doubt:
            self.refuse(code.co_filename, step.line, str(doubt), isinstance(doubt, trust.Mistake))
        if step.action in ("merge", "compare"):
            guard = Guard(context, builder, context.get_constant(WORD, self.places.at(code.co_filename, step.line)))
            for load, given, taken in zip(step.loads, step.given, step.taken, strict=False):
                if (plain(given), plain(taken)) == (WORD, REAL):
                    guard.to_real(load())

    def note_result(self, code: CodeType, error: Exception | None) -> None:
        """Keep the error of a function's last try. numba may try it with types that turn out not to be needed."""
        self.errors.pop(code, None)
        if error:
            self.errors[code] = error


@contextlib.contextmanager
def _compiling(layout: Layout) -> Iterator[None]:
    """Set numba up for one translation. The garbage collector rests, or it would walk millions of objects often."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        with translating(), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            register_declared()
            ParametersType.layout = layout
            yield
            library.save()
    finally:
        if was_on:
            gc.enable()


def _translated(body: Dispatcher) -> list[str]:
    def entry(first: int, second: int, third: int) -> int:
        return body(first, second, third)

    dispatcher = numba.njit(forceinline=True, pipeline_class=DirectCompiler, **NO_WRAPPERS)(entry)
    return translate(dispatcher, WORD(WORD, WORD, WORD), ENTRY, RAISED)


def translate_entry(function: Entry, layout: Layout, glossary: Glossary = NO_GLOSSARY) -> list[str]:
    """LLVM modules whose entry point returns `RAISED` for an exception. Raises `Obstructed` for users' code."""
    with _compiling(layout):
        translation = _Translation(function, layout, glossary)
        texts = translation.modules(despite_obstacles=False)
    if translation.obstacles:
        raise Obstructed(translation.obstacles[0])
    return texts


def every_obstacle(function: Entry, layout: Layout, glossary: Glossary) -> list[Obstacle]:
    """All obstacles. numba stops at the first error of types, so that line is left out, until none is new."""
    known: list[Obstacle] = []
    with _compiling(layout):
        while True:
            translation = _Translation(function, layout, glossary, known)
            for helper in translation.dependencies.functions:  # a line that is left out may be its only caller
                if is_users(helper) and "-packages" not in helper.__code__.co_filename:
                    translation.twin(helper)
            translation.modules(despite_obstacles=True)
            if translation.obstacles == known:
                return known
            known = translation.obstacles
