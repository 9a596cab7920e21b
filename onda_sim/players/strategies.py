"""A strategy, from a file or from a Python object: found, loaded, checked and compiled."""

import ast
import contextlib
import functools
import inspect
import linecache
import types
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError, NotCompilable, shorten, suggest
from ..files import STRATEGIES
from ..formats.parsing import read_text
from ..jit.declare import ArrayKind, Layout
from ..jit.dependencies import CodeDependencies, is_users, names_in, unwrap
from ..jit.program import Program, build
from ..loading.fingerprints import Fingerprint
from ..loading.frozen import Frozen, frozen_parameters
from ..loading.importing import Script, import_script
from ..loading.pitfalls import refuse_pitfalls
from ..view.view import Player
from .declared import Bounds, Parameter, read_bounds, read_defaults
from .entry import Entry, entry_point, joker_chooser, move_chooser
from .plain import chance
from .plain.memory import copy_of
from .trial import player_trial

_ARGUMENTS = {
    "choose_move": ["view"],
    "rate_move": ["view", "move"],
    "choose_jokers": ["view"],
    "rate_jokers": ["view", "cards"],
    "choose_actions": ["batch"],
}
_MOVERS = ("choose_move", "rate_move", "choose_actions")
_FORMS = (
    "`def rate_move(view, move):` or `def choose_move(view):`, a `class Player` with one, or `choose_actions(batch)`"
)


def summary_of(tree: ast.Module) -> str:
    return (ast.get_docstring(tree) or "").partition("\n")[0]


def strategies_in(folder: Path) -> dict[str, str]:
    """The name and one-line summary of each strategy file in a folder. None of them is run."""
    found = {}
    for path in sorted(folder.glob("*.py")):
        with contextlib.suppress(InputError, SyntaxError, ValueError, RecursionError):
            tree = ast.parse(read_text(path))
            defined = {node.name for node in tree.body if isinstance(node, ast.FunctionDef | ast.ClassDef)}
            if defined & {*_MOVERS, "Player"}:
                found[path.stem] = summary_of(tree)
    return found


@functools.cache
def bundled_strategies() -> dict[str, str]:
    return strategies_in(STRATEGIES)


def _kind_of(value: Parameter) -> type | ArrayKind:
    if isinstance(value, np.ndarray):
        return ArrayKind(value.dtype.str, value.shape)
    return Player if isinstance(value, str) else type(value)


class _Given:
    """Watches where a Python object keeps its `PARAMS`, and for a module its functions too."""

    def __init__(self, holder: Any, is_module: bool) -> None:
        self._holder, self._entries = holder, [*_ARGUMENTS, "Player"] if is_module else []
        self._at_first = self._now()

    def lookup(self, name: str) -> Any:
        return self._holder.get(name, {}) if type(self._holder) is dict else getattr(self._holder, name, {})

    def _now(self) -> list[Any]:
        values = self.lookup("PARAMS")
        listed = [(name, self._mark(value)) for name, value in values.items()] if isinstance(values, dict) else []
        return [*map(self.lookup, self._entries), listed]

    @staticmethod
    def _mark(value: Any) -> Any:
        """A contiguous array is played from where it lies, so only its place matters."""
        if not isinstance(value, np.ndarray):
            return repr(value)
        return value.shape, value.dtype, value.ctypes.data if value.flags.c_contiguous else value.tobytes()

    def has_changed(self) -> bool:
        return self._now() != self._at_first


@dataclass(frozen=True)
class Strategy:
    """A player's code. For one with a `player`, the `functions` pass each question on to an instance."""

    script: Script  # for a Python object: a stand-in, without sources
    functions: dict[str, Any]
    defaults: dict[str, Parameter]
    player: Any = None  # a class to make instances of, or an object to make copies of
    bounds: Bounds = field(default_factory=dict)  # the least and the most that tuning may try
    given: _Given | None = None  # for a Python object

    @property
    def bundled(self) -> bool:
        return self.script.path.parent == STRATEGIES

    @property
    def has_file(self) -> bool:
        return bool(self.script.sources)

    @property
    def batched(self) -> bool:
        return "choose_actions" in self.functions

    @property
    def remembers(self) -> bool:
        return self.player is not None and not self.batched

    @property
    def layout(self) -> Layout:
        return {name: _kind_of(value) for name, value in self.defaults.items()}

    def dependencies(self) -> CodeDependencies:
        """As they are now: plain Python may change its data while it plays."""
        return CodeDependencies(*self._roots)

    @property
    def _roots(self) -> tuple[Any, ...]:
        return (list(self.functions.items()),) if self.player is None else (list(self.functions), self.player)

    @property
    def digest(self) -> str:
        """Equal for two files with the same code and constants, whatever their names. An object's is as of now."""
        return self._digest_of_file if self.has_file else Fingerprint(*self._roots).digest

    @functools.cached_property
    def _digest_of_file(self) -> str:
        origin = str(self.script.path), self.script.own_sources, self.script.inputs.digests
        return Fingerprint(*self._roots, origin=origin).source_digest

    def is_outdated(self) -> bool:
        """Whether loading it again would give another player. Plain Python sees an object's changes by itself."""
        if self.given is None:
            return self.script.is_outdated()
        compiled_from = vars(self).get("_compiled_from")
        return self.given.has_changed() or bool(compiled_from and compiled_from != self.dependencies().digest)

    @functools.cached_property
    def frozen(self) -> dict[str, Frozen]:
        """The parameters that its code takes from `PARAMS` itself."""
        source = "".join(linecache.getlines(str(self.script.path))) if self.script.own_sources else ""
        return frozen_parameters(source, [*_ARGUMENTS, "Player"], list(self.defaults))

    def entry(self, compiled: bool) -> Entry:
        return entry_point(move_chooser(self.functions, compiled), joker_chooser(self.functions, compiled))

    @property
    def _compiled(self) -> Program | NotCompilable:
        """No `cached_property`: in Python 3.11 its one lock would keep strategies from compiling side by side."""
        if "_compiled" not in vars(self):
            vars(self)["_compiled"] = self._compile()
        return vars(self)["_compiled"]

    def _compile(self) -> Program | NotCompilable:
        odd = [one for one in self.functions.values() if not isinstance(one, types.FunctionType)]
        if self.batched:
            hint = "`choose_actions` is always called in Python, once for many decisions."
            return self._refusal_at(self.player or self.functions["choose_actions"], hint)
        if self.remembers:
            return self._refusal_at(self.player, "A player with memory is never compiled. Plain functions are.")
        if odd:
            return self._refusal_at(odd[0], "Only a function written with `def` or `lambda`, undecorated, compiles.")
        try:
            trial = player_trial(self.entry(compiled=False), self.defaults)
            program = build(self.entry(compiled=True), self.script.path.name, self.layout, trial)
        except NotCompilable as refusal:
            if self.bundled:
                raise
            return refusal.with_traceback(None)
        vars(self)["_compiled_from"] = self.given and self.dependencies().digest
        return program

    def _refusal_at(self, definition: Any, hint: str) -> NotCompilable:
        found = [one.__code__ for one in CodeDependencies(definition).functions if is_users(one)]
        file, line = (found[0].co_filename, found[0].co_firstlineno) if found else (str(self.script.path), 1)
        if self.player is not None:
            starts = f"class {getattr(self.player, '__name__', type(self.player).__name__)}"
            lines = enumerate(linecache.getlines(file), 1)
            line = next((number for number, text in lines if text.lstrip().startswith(starts)), line)
        return NotCompilable(file, line, linecache.getline(file, line).strip(), hint)

    @property
    def program(self) -> Program | None:
        """None for a strategy that has to run as plain Python."""
        return self._compiled if isinstance(self._compiled, Program) else None

    @property
    def refusal(self) -> NotCompilable | None:
        """Why it has no program."""
        return self._compiled if isinstance(self._compiled, NotCompilable) else None

    def compile_again(self) -> None:
        """For when its program has been distrusted."""
        vars(self).pop("_compiled", None)
        vars(self).pop("_compiled_from", None)

    def new_player(self) -> Any:
        return self.player() if isinstance(self.player, type) else copy_of(self.player)

    def batch_chooser(self) -> Callable[[Any], Any]:
        """A batch holds many games, so one instance serves them all."""
        if self.player is None:
            return self.functions["choose_actions"]
        instance = functools.cache(lambda: self.player() if isinstance(self.player, type) else self.player)
        return lambda batch: self.functions["choose_actions"](instance(), batch)

    @functools.cached_property
    def generators(self) -> list[Any]:
        """The global random generators that are seeded for each of its decisions."""
        return [] if self.batched else chance.global_generators(self.dependencies().functions)

    @functools.cached_property
    def doubts(self) -> list[str]:
        """What its source shows that may keep a seed from repeating its games."""
        return chance.doubts(self.dependencies().functions, self.script.sources)

    def __getstate__(self) -> dict[str, Any]:
        """A compiled strategy travels as its program alone, so a worker needs none of its imports."""
        compiled = vars(self).get("_compiled")
        state = {
            "script": replace(self.script, module=types.ModuleType(self.script.path.stem)),
            "defaults": self.defaults,
            "bounds": self.bounds,
        }
        if isinstance(compiled, Program) and compiled.portable:
            return state | {"functions": {}, "player": None, "_compiled": compiled}
        verdict = {"_compiled": compiled} if isinstance(compiled, NotCompilable) else {}
        return state | {"functions": self.functions, "player": self.player, **verdict}


def _takes(function: Any, count: int) -> bool:
    try:
        inspect.signature(function).bind(*range(count))
    except TypeError:
        return False
    except ValueError:  # written in C, with no signature to read
        pass
    return True


def _passed_on(name: str, method: str) -> Callable[..., Any]:
    if name == "choose_actions":
        return lambda instance, batch: getattr(instance, method)(batch)
    return lambda view, *choice: getattr(view._memory, method)(view, *choice)


def _check_forms(found: Mapping[str, Any], where: object) -> None:
    for one, other in (("choose_move", "rate_move"), ("choose_jokers", "rate_jokers")):
        if one in found and other in found:
            raise InputError(f"{where}: it defines both {one} and {other}. Keep one, or rename the helper.")
    if not any(name in found for name in _MOVERS):
        raise InputError(f"{where}: a strategy needs {_FORMS}")
    if "choose_actions" in found and len(found) > 1:
        other = next(name for name in found if name != "choose_actions")
        raise InputError(f"{where}: choose_actions makes every choice, the jokers too, so nothing would call {other}")


def _check_code(dependencies: CodeDependencies, names: Any, where: object) -> None:
    refuse_pitfalls(dependencies)
    for name in ("rate_joker", "choose_joker"):
        if name in names and name not in dependencies.words():
            raise InputError(f"{where}: nothing calls {name}. {suggest(name, _ARGUMENTS)}")


def _read_functions(names: Mapping[str, Any], where: object) -> dict[str, Any]:
    functions = {name: unwrap(names[name]) for name in _ARGUMENTS if name in names}
    if "choose_move" in functions or "rate_move" in functions:
        functions.pop("choose_actions", None)  # beside these it is a helper
    for name, function in functions.items():
        if not _takes(function, len(_ARGUMENTS[name])):
            raise InputError(f"{where}: write `def {name}({', '.join(_ARGUMENTS[name])}):`")
    _check_forms(functions, where)
    _check_code(CodeDependencies(list(functions.values())), names, where)
    return functions


def _read_methods(player: Any, where: object) -> dict[str, Any]:
    is_class = isinstance(player, type)
    if is_class and not _takes(player, 0):
        raise InputError(f"{where}: {player.__name__}() is made without arguments. Read settings from view.params.")
    for name, arguments in (_ARGUMENTS | {"round_over": ["view", "points"]}).items():
        unbound = is_class and isinstance(inspect.getattr_static(player, name, None), types.FunctionType)
        if hasattr(player, name) and not _takes(getattr(player, name), len(arguments) + unbound):
            raise InputError(f"{where}: write `def {name}(self, {', '.join(arguments)}):`")
    functions = {name: _passed_on(name, name) for name in _ARGUMENTS if hasattr(player, name)}
    _check_forms(functions, where)
    _check_code(CodeDependencies(player), dir(player), where)
    return functions


def _bounds(given: Any, defaults: dict[str, Parameter], script: Script, code: Any) -> Bounds:
    """A strategy that reads a `BOUNDS` itself may mean something else by it, so that one need not fit."""
    try:
        return read_bounds(given, defaults, script.path)
    except InputError:
        tree = ast.parse("".join(linecache.getlines(str(script.path))))
        read = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}
        if "BOUNDS" in read | CodeDependencies(code).words():
            return {}
        raise


def _from_module(script: Script) -> Strategy:
    """Functions come first, so that a file which has them may call any helper class `Player`."""
    names, where = vars(script.module), script.path
    player = None if any(name in names for name in _MOVERS) else names.get("Player")
    defaults = read_defaults(getattr(player, "PARAMS", names.get("PARAMS", {})), where)
    bounds = _bounds(getattr(player, "BOUNDS", names.get("BOUNDS", {})), defaults, script, names)
    if player is None:
        return Strategy(script, _read_functions(names, where), defaults, bounds=bounds)
    beside = {name: names[name] for name in ("choose_jokers", "rate_jokers") if name in names}
    functions = _read_methods(player, where)
    if beside and not any(name.endswith("_jokers") for name in functions):
        raise InputError(f"{where}: make {next(iter(beside))} a method of class Player, or nothing calls it")
    return Strategy(script, functions, defaults, player, bounds)


def load_strategy(path: Path) -> Strategy:
    return _from_module(import_script(path))


def name_of(player: Any) -> str:
    named = getattr(player, "func", player) if isinstance(player, functools.partial) else player
    return str(getattr(named, "__name__", type(named).__name__)).strip("<>")


def _role_of(function: Any) -> str:
    """By its name, or else by its arguments."""
    if name_of(function) in _ARGUMENTS:
        return name_of(function)
    if not _takes(function, 1):
        return "rate_move"
    with contextlib.suppress(ValueError):
        if next(iter(inspect.signature(function).parameters)) == "batch":
            return "choose_actions"
    return "choose_move"


def _holder_of_parameters(player: Any) -> Any:
    """Itself if it has `PARAMS`, or else the globals of the code that reads `view.params`."""
    if isinstance(player, types.ModuleType) or hasattr(player, "PARAMS"):
        return player
    reading = [one for one in CodeDependencies(player).functions if "params" in names_in(one)]
    return reading[0].__globals__ if reading else {}


def strategy_from(player: Any) -> Strategy:
    """From a function, a class, an object or an imported module."""
    given = _Given(_holder_of_parameters(player), isinstance(player, types.ModuleType))
    return replace(_from_object(player, given), given=given)


def _from_object(player: Any, given: _Given) -> Strategy:
    name = name_of(player)
    script = Script(Path(name), player if isinstance(player, types.ModuleType) else types.ModuleType(name), {})
    if isinstance(player, types.ModuleType):
        return _from_module(script)
    if not (callable(player) or any(hasattr(player, method) for method in _MOVERS)):
        raise InputError(f"expected a player's name, a function, a class or an object, not {shorten(player)}")
    defaults = read_defaults(given.lookup("PARAMS"), name)
    bounds = _bounds(given.lookup("BOUNDS"), defaults, script, player)
    if isinstance(player, type) or any(hasattr(player, method) for method in _MOVERS):
        return Strategy(script, _read_methods(player, name), defaults, player, bounds)
    role = _role_of(unwrap(player))
    functions = _read_functions({role: player}, name)
    if isinstance(unwrap(player), types.FunctionType | functools.partial) or hasattr(player, "__wrapped__"):
        return Strategy(script, functions, defaults, bounds=bounds)
    return Strategy(script, {role: _passed_on(role, "__call__")}, defaults, player, bounds)  # a method or an object
