"""A strategy: a player's code with its default parameters, and its compiled program if it has one."""

import functools
import linecache
import types
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError, NotCompilable
from ..files import STRATEGIES
from ..jit.declare import ArrayKind, Layout
from ..jit.dependencies import CodeDependencies, is_users
from ..jit.program import Program, build
from ..view.view import Player
from .entry import Entry, entry_point, joker_chooser, move_chooser
from .forms import MOVERS, read_functions, read_methods
from .importing import Script, import_script
from .parameters import Bounds, Parameter, read_bounds, read_defaults
from .plain.memory import copy_of
from .trial import player_trial


def _kind_of(value: Parameter) -> type | ArrayKind:
    if isinstance(value, np.ndarray):
        return ArrayKind(value.dtype.str, value.shape)
    return Player if isinstance(value, str) else type(value)


@dataclass(frozen=True)
class Strategy:
    """A player's code. For one with a `player`, the `functions` pass each question on to an instance."""

    script: Script  # for a Python object: a stand-in, without sources
    functions: dict[str, Any]
    defaults: dict[str, Parameter]
    player: Any = None  # a class to make instances of, or an object to make copies of
    bounds: Bounds = field(default_factory=dict)  # the least and the most that tuning may try
    has_changed: Callable[[], bool] | None = None  # for a Python object: whether it has other `PARAMS` by now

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
        """All that its code reaches, as that is now: plain Python may change its data while it plays."""
        return CodeDependencies(self.functions, self.player)

    @functools.cached_property
    def digest(self) -> str:
        """A digest of its code and constants. Any other object in them ties it to its origin."""
        found = self.dependencies()
        origin = (str(self.script.path), list(self.script.sources.values())) if found.partial else ()
        return CodeDependencies(found.digest, origin).digest

    def is_outdated(self) -> bool:
        """Whether its Python object would now give another strategy. Plain Python sees its own data by itself."""
        if self.has_changed is None:
            return False
        compiled_from = vars(self).get("_compiled_from")
        return self.has_changed() or bool(compiled_from and compiled_from != self.dependencies().digest)

    def entry(self, compiled: bool) -> Entry:
        return entry_point(move_chooser(self.functions, compiled), joker_chooser(self.functions, compiled))

    @property
    def _compiled(self) -> Program | NotCompilable:
        """Its program or refusal. In Python 3.11, `cached_property`'s one lock would bar compiling side by side."""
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
        vars(self)["_compiled_from"] = self.has_changed and self.dependencies().digest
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
        """Its compiled program; None for a strategy that has to run as plain Python."""
        return self._compiled if isinstance(self._compiled, Program) else None

    @property
    def refusal(self) -> NotCompilable | None:
        """Why it has no program."""
        return self._compiled if isinstance(self._compiled, NotCompilable) else None

    def compile_again(self) -> None:
        """Forget its program, which has been distrusted."""
        vars(self).pop("_compiled", None)
        vars(self).pop("_compiled_from", None)

    def new_player(self) -> Any:
        return self.player() if isinstance(self.player, type) else copy_of(self.player)

    def batch_chooser(self) -> Callable[[Any], Any]:
        """Its `choose_actions`. A batch holds many games, so one instance serves them all."""
        if self.player is None:
            return self.functions["choose_actions"]
        instance = functools.cache(lambda: self.player() if isinstance(self.player, type) else self.player)
        return lambda batch: self.functions["choose_actions"](instance(), batch)

    def __getstate__(self) -> dict[str, Any]:
        """What is sent to a worker. A compiled strategy travels as its program alone, and needs none of its imports."""
        compiled = vars(self).get("_compiled")
        script = replace(self.script, module=types.ModuleType(self.script.path.stem))
        state = {"script": script, "defaults": self.defaults, "bounds": self.bounds}
        if isinstance(compiled, Program) and compiled.portable:
            return state | {"functions": {}, "player": None, "_compiled": compiled}
        verdict = {"_compiled": compiled} if isinstance(compiled, NotCompilable) else {}
        return state | {"functions": self.functions, "player": self.player, **verdict}


def strategy_in(script: Script) -> Strategy:
    """The strategy of a loaded file. Functions come first, so a file with them may call a helper class `Player`."""
    names, where = vars(script.module), script.path
    player = None if any(name in names for name in MOVERS) else names.get("Player")
    defaults = read_defaults(getattr(player, "PARAMS", names.get("PARAMS", {})), where)
    bounds = read_bounds(getattr(player, "BOUNDS", names.get("BOUNDS", {})), defaults, where)
    if player is None:
        return Strategy(script, read_functions(names, where), defaults, bounds=bounds)
    beside = {name: names[name] for name in ("choose_jokers", "rate_jokers") if name in names}
    functions = read_methods(player, where)
    if beside and not any(name.endswith("_jokers") for name in functions):
        raise InputError(f"{where}: make {next(iter(beside))} a method of class Player, or nothing calls it")
    return Strategy(script, functions, defaults, player, bounds)


@functools.cache
def _bundled(path: Path) -> Strategy:
    return strategy_in(import_script(path))


def load_strategy(path: Path) -> Strategy:
    """The strategy in a file, as that is now. A bundled one never changes, so it is loaded once."""
    return _bundled(path) if path.parent == STRATEGIES else strategy_in(import_script(path))


def built_in(name: str, choose_move: Any, choose_jokers: Any, defaults: dict[str, Parameter] | None = None) -> Strategy:
    """A strategy of our own compiled functions. They read its parameters as a record, so their order counts."""
    functions = {"choose_move": choose_move, "choose_jokers": choose_jokers}
    return Strategy(Script(STRATEGIES / name, types.ModuleType(name), {}), functions, defaults or {})
