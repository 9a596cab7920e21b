"""The forms that a strategy's code may take, as functions or as methods, and the errors for any other."""

import inspect
import types
from collections.abc import Callable, Mapping
from typing import Any

from ..errors import InputError, suggest
from ..jit.dependencies import CodeDependencies, unwrap
from .pitfalls import refuse_pitfalls

ARGUMENTS = {
    "choose_move": ["view"],
    "rate_move": ["view", "move"],
    "choose_jokers": ["view"],
    "rate_jokers": ["view", "cards"],
    "choose_actions": ["batch"],
}
MOVERS = ("choose_move", "rate_move", "choose_actions")
_FORMS = (
    "`def rate_move(view, move):` or `def choose_move(view):`, a `class Player` with one, or `choose_actions(batch)`"
)


def takes(function: Any, count: int) -> bool:
    try:
        inspect.signature(function).bind(*range(count))
    except TypeError:
        return False
    except ValueError:  # written in C, with no signature to read
        pass
    return True


def passed_on(name: str, method: str) -> Callable[..., Any]:
    if name == "choose_actions":
        return lambda instance, batch: getattr(instance, method)(batch)
    return lambda view, *choice: getattr(view._memory, method)(view, *choice)


def _check_forms(found: Mapping[str, Any], where: object) -> None:
    for one, other in (("choose_move", "rate_move"), ("choose_jokers", "rate_jokers")):
        if one in found and other in found:
            raise InputError(f"{where}: it defines both {one} and {other}. Keep one, or rename the helper.")
    if not any(name in found for name in MOVERS):
        raise InputError(f"{where}: a strategy needs {_FORMS}")
    if "choose_actions" in found and len(found) > 1:
        other = next(name for name in found if name != "choose_actions")
        raise InputError(f"{where}: choose_actions makes every choice, the jokers too, so nothing would call {other}")


def _check_code(dependencies: CodeDependencies, names: Any, where: object) -> None:
    refuse_pitfalls(dependencies)
    for name in ("rate_joker", "choose_joker"):
        if name in names and name not in dependencies.words():
            raise InputError(f"{where}: nothing calls {name}. {suggest(name, ARGUMENTS)}")


def read_functions(names: Mapping[str, Any], where: object) -> dict[str, Any]:
    functions = {name: unwrap(names[name]) for name in ARGUMENTS if name in names}
    if "choose_move" in functions or "rate_move" in functions:
        functions.pop("choose_actions", None)  # beside these it is a helper
    for name, function in functions.items():
        if not takes(function, len(ARGUMENTS[name])):
            raise InputError(f"{where}: write `def {name}({', '.join(ARGUMENTS[name])}):`")
    _check_forms(functions, where)
    _check_code(CodeDependencies(list(functions.values())), names, where)
    return functions


def read_methods(player: Any, where: object) -> dict[str, Any]:
    is_class = isinstance(player, type)
    if is_class and not takes(player, 0):
        raise InputError(f"{where}: {player.__name__}() is made without arguments. Read settings from view.params.")
    for name, arguments in (ARGUMENTS | {"round_over": ["view", "points"]}).items():
        unbound = is_class and isinstance(inspect.getattr_static(player, name, None), types.FunctionType)
        if hasattr(player, name) and not takes(getattr(player, name), len(arguments) + unbound):
            raise InputError(f"{where}: write `def {name}(self, {', '.join(arguments)}):`")
    functions = {name: passed_on(name, name) for name in ARGUMENTS if hasattr(player, name)}
    _check_forms(functions, where)
    _check_code(CodeDependencies(player), dir(player), where)
    return functions
