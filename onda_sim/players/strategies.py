"""A strategy file: found, loaded, checked and compiled."""

import ast
import contextlib
import functools
import inspect
import numbers
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError, shorten, suggest
from ..files import STRATEGIES
from ..formats.parsing import read_text
from ..jit.declare import ArrayKind, Layout
from ..jit.dependencies import CodeDependencies, unwrap
from ..jit.program import Program, build
from ..view.view import Player
from .entry import Entry, entry_point, joker_chooser, move_chooser
from .importing import Script, import_script
from .pitfalls import refuse_pitfalls

Parameter = bool | int | float | str | np.ndarray
BAN_PARAMETER = "without"
_ARGUMENTS = {
    "choose_move": ["view"],
    "rate_move": ["view", "move"],
    "choose_jokers": ["view"],
    "rate_jokers": ["view", "cards"],
}


def summary_of(tree: ast.Module) -> str:
    return (ast.get_docstring(tree) or "").partition("\n")[0]


def strategies_in(folder: Path) -> dict[str, str]:
    """The name and one-line summary of each strategy file in a folder. None of them is run."""
    found = {}
    for path in sorted(folder.glob("*.py")):
        with contextlib.suppress(InputError, SyntaxError, ValueError, RecursionError):
            tree = ast.parse(read_text(path))
            if any(
                isinstance(node, ast.FunctionDef) and node.name in ("choose_move", "rate_move") for node in tree.body
            ):
                found[path.stem] = summary_of(tree)
    return found


@functools.cache
def bundled_strategies() -> dict[str, str]:
    return strategies_in(STRATEGIES)


def _kind_of(value: Parameter) -> type | ArrayKind:
    if isinstance(value, np.ndarray):
        return ArrayKind(value.dtype.str, value.shape)
    return Player if isinstance(value, str) else type(value)


@dataclass(frozen=True)
class Strategy:
    script: Script
    functions: dict[str, Any]
    defaults: dict[str, Parameter]

    @property
    def bundled(self) -> bool:
        return self.script.path.parent == STRATEGIES

    @property
    def layout(self) -> Layout:
        return {name: _kind_of(value) for name, value in self.defaults.items()}

    @functools.cached_property
    def digest(self) -> str:
        """Equal for two files that hold the same code and constants, whatever their names."""
        return CodeDependencies(list(self.functions.items())).source_digest

    def entry(self, compiled: bool) -> Entry:
        return entry_point(move_chooser(self.functions, compiled), joker_chooser(self.functions))

    @functools.cached_property
    def program(self) -> Program:
        return build(self.entry(compiled=True), self.script.path.name, self.layout)


def _read_functions(script: Script) -> dict[str, Any]:
    names = vars(script.module)
    functions = {name: unwrap(names[name]) for name in _ARGUMENTS if name in names}
    for name, function in functions.items():
        try:
            inspect.signature(function).bind(*_ARGUMENTS[name])
            function.__code__  # noqa: B018
        except (TypeError, AttributeError):
            raise InputError(f"{script.path}: write `def {name}({', '.join(_ARGUMENTS[name])}):`") from None
    for choose, rate in (("choose_move", "rate_move"), ("choose_jokers", "rate_jokers")):
        if choose in functions and rate in functions:
            raise InputError(f"{script.path}: it defines both {choose} and {rate}. Keep one, or rename the helper.")
    if "choose_move" not in functions and "rate_move" not in functions:
        raise InputError(f"{script.path}: a strategy needs `def rate_move(view, move):` or `def choose_move(view):`")
    dependencies = CodeDependencies(list(functions.values()))
    refuse_pitfalls(dependencies)
    for name in ("rate_joker", "choose_joker"):
        if name in names and name not in dependencies.words():
            raise InputError(f"{script.path}: nothing calls {name}. {suggest(name, _ARGUMENTS)}")
    return functions


def _read_defaults(script: Script) -> dict[str, Parameter]:
    given = getattr(script.module, "PARAMS", {})
    if not isinstance(given, dict):
        raise InputError(f"{script.path}: PARAMS must be a dict")
    defaults: dict[str, Parameter] = {}
    for name, value in given.items():
        if not (isinstance(name, str) and name.isidentifier()) or name == BAN_PARAMETER:
            raise InputError(f"{script.path}: PARAMS: {shorten(name)} cannot be a parameter's name")
        if isinstance(value, bool | str):
            defaults[name] = value
        elif isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
            defaults[name] = np.ascontiguousarray(value)
        elif isinstance(value, numbers.Real):
            defaults[name] = int(value) if isinstance(value, numbers.Integral) else float(value)
        else:
            raise InputError(
                f"{script.path}: PARAMS['{name}'] must be a number, an array, True, False or a player's name"
            )
    return defaults


def load_strategy(path: Path) -> Strategy:
    script = import_script(path)
    return Strategy(script, _read_functions(script), _read_defaults(script))
