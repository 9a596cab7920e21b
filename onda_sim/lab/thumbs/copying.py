"""Copies some of a study's functions into a file of their own, with the imports and constants that they need."""

import ast
import enum
import inspect
import math
import textwrap
import types
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import onda_sim

from ...errors import InputError
from ...files import STRATEGIES
from ...formats.parsing import located
from ...jit.dependencies import CodeDependencies, globals_of
from ...view.cards import Card, Cards, Values
from ...view.moves import NO_MOVE, PASS, Move

_BRACKETS: dict[type, str] = {tuple: "({},)", list: "[{}]", set: "{{{}}}", frozenset: "frozenset([{}])"}


def _import_line(function: Callable[..., Any], name: str) -> str | None:
    """For a function of a bundled strategy's helper, which every strategy can import."""
    path = Path(function.__code__.co_filename)
    if path.parent != STRATEGIES:
        return None
    alias = "" if name == function.__name__ else f" as {name}"
    return f"from {path.stem} import {function.__name__}{alias}"


def _is_public(value: Any) -> bool:
    name = getattr(value, "__name__", "")
    return name in onda_sim.__all__ and getattr(onda_sim, name) is value


def _expression(value: Any, imports: set[str]) -> str:
    """Python that gives this value. A repr seldom does: think of `inf`, or `<Action.TURN: 2>`."""
    if isinstance(value, enum.Enum) and _is_public(type(value)):
        return f"{_expression(type(value), imports)}.{value.name}"
    if _is_public(value):
        imports.add(f"from onda_sim import {value.__name__}")
        return value.__name__
    if isinstance(value, np.ndarray | np.generic):
        imports.add("import numpy as np")
        array = f"np.array({_expression(value.tolist(), imports)}, '{value.dtype}')"
        return array if isinstance(value, np.ndarray) else f"{array}[()]"
    if type(value) is float and not math.isfinite(value):
        return f"float('{value}')"
    if value is None or type(value) in (bool, int, float, str, bytes, range):
        return repr(value)
    if type(value) in _BRACKETS:
        items = [_expression(item, imports) for item in value]
        ordered = items if isinstance(value, tuple | list) else sorted(items)
        return _BRACKETS[type(value)].format(", ".join(ordered)) if items else f"{type(value).__name__}()"
    if type(value) is dict:
        pairs = (f"{_expression(key, imports)}: {_expression(item, imports)}" for key, item in value.items())
        return f"{{{', '.join(pairs)}}}"
    if isinstance(value, Move) and value in (PASS, NO_MOVE):
        imports.add(f"from onda_sim import {'PASS' if value else 'NO_MOVE'}")
        return "PASS" if value else "NO_MOVE"
    for kind in (Card, Cards, Values):
        if isinstance(value, kind):
            return f"{_expression(kind, imports)}({getattr(value, '_word', value.bits)})"
    raise InputError(f"a value of the class {type(value).__name__} cannot be written into a strategy file")


def _names_needed(function: Callable[..., Any], source: str) -> dict[str, Any]:
    """Those in its body, and those in its arguments' defaults and its decorators."""
    definition: Any = ast.parse(source).body[0]
    heads = [*definition.args.defaults, *filter(None, definition.args.kw_defaults), *definition.decorator_list]
    names = {node.id for head in heads for node in ast.walk(head) if isinstance(node, ast.Name)}
    return globals_of(function) | {name: function.__globals__[name] for name in names & function.__globals__.keys()}


def copied(functions: Sequence[Callable[..., Any]]) -> tuple[list[str], list[str], list[str]]:
    """The lines of imports, the lines of constants, and the functions' sources."""
    imports = set(filter(None, (_import_line(function, function.__name__) for function in functions)))
    constants, sources, aliases = dict[str, str](), [], set()
    for function in CodeDependencies(list(functions)).functions:
        if _import_line(function, function.__name__):
            continue
        if function.__closure__ or function.__name__ == "<lambda>":
            raise InputError("a function that goes into a strategy file must be a plain `def` at the top of its file")
        sources.append(textwrap.dedent(inspect.getsource(function.__code__)))
        for name, value in _names_needed(function, sources[-1]).items():
            if isinstance(value, types.ModuleType):
                imports.add(f"import {value.__name__}" + ("" if name == value.__name__ else f" as {name}"))
            elif isinstance(value, types.BuiltinFunctionType):
                imports.add(f"from {value.__module__} import {value.__name__} as {name}")
            elif name in onda_sim.__all__ and getattr(onda_sim, name) is value:
                imports.add(f"from onda_sim import {name}")
            elif not isinstance(value, types.FunctionType):
                with located(f"{function.__code__.co_filename}: {name}"):
                    written = _expression(value, imports)
                    if constants.setdefault(name, written) != written:
                        raise InputError("two files give this name different values. Rename one.")
            elif line := _import_line(value, name):
                imports.add(line)
            elif name != value.__name__:
                aliases.add(f"{name} = {value.__name__}\n")
    return sorted(imports), [f"{name} = {constants[name]}\n" for name in sorted(constants)], sources + sorted(aliases)
