"""Writes rules of thumb as a strategy file that a person can read and `onda` can run."""

import inspect
import json
import textwrap
import types
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import onda_sim

from ..errors import InputError
from ..files import STRATEGIES
from ..game.moves import Kind
from ..jit.dependencies import CodeDependencies, globals_of
from ..players.bots import relative_path
from ..stats.trees import Leaf
from .questions import Fork, JokerFork, Question
from .trials import Trials

_HEAD = '''"""Rules of thumb: follow them where they apply, and play as `base` everywhere else.

`only` picks one rule by its number, and `opposite` breaks the rules instead.
"""

from __future__ import annotations

{imports}

PARAMS = {{"base": {base}, "only": 0, "opposite": False}}
{constants}

def rule_for(view, choice):
    """The number of the rule that applies, or 0, and the option that it advises."""
{rules}
'''
_MOVES = """
def choose_move(view):
    base = view.params.base
    move = base.choose_move(view, {move})
    if move:
        rule, option = rule_for(view, move)
        if rule and view.params.only in (0, rule):
            if (option == 0) != view.params.opposite:
                return move
            other = base.choose_move(view, {against})
            if other:
                return other
    return base.choose_move(view)


def choose_jokers(view):
    return view.params.base.choose_jokers(view)
"""
_JOKERS = """
def choose_jokers(view):
    rule, option = rule_for(view, {first}(view))
    if rule and view.params.only in (0, rule):
        if view.params.opposite:
            return {first}(view) if option == {last_option} else {last}(view)
{ways}
    return view.params.base.choose_jokers(view)


def choose_move(view):
    return view.params.base.choose_move(view)
"""


def write_player(trials: Trials, file: str, source: str) -> str:
    """Put a strategy file beside the report, and return the text that names it as a player."""
    context = trials.context
    context.write({trials.page + file: source.encode()})
    path = context.folder.path / trials.page / file
    player = "./" + relative_path(path, context.home)
    return player if (context.home / player).is_file() else str(path.resolve())


def _kinds_source(kinds: Any) -> str:
    names = {kind.value: f"Kind.{kind.name}" for kind in Kind}
    return names.get(kinds & Kind.ANY) or (f"~{names[~kinds & Kind.ANY]}" if ~kinds & Kind.ANY in names else str(kinds))


def _rule_lines(question: Question, leaves: Sequence[Leaf], texts: Sequence[str], levels: np.ndarray) -> str:
    lines = []
    for number, (leaf, text) in enumerate(zip(leaves, texts, strict=True), 1):
        tests = [
            f"{low} <= " * int(low > levels[:, index].min())
            + f"{question.by[index].name}(view, choice)"
            + f" <= {high}" * int(high < levels[:, index].max())
            for index, (low, high) in sorted(leaf.ranges.items())
        ]
        lines.append(f"    # {' '.join(text.split())}")
        if not tests:
            return "\n".join([*lines, f"    return {number}, {leaf.option}"])
        lines += [f"    if {' and '.join(tests)}:", f"        return {number}, {leaf.option}"]
    return "\n".join([*lines, "    return 0, 0"])


def _import_line(function: Callable[..., Any], name: str) -> str | None:
    """For a function of a bundled strategy's helper, which every strategy can import."""
    path = Path(function.__code__.co_filename)
    if path.parent != STRATEGIES:
        return None
    alias = "" if name == function.__name__ else f" as {name}"
    return f"from {path.stem} import {function.__name__}{alias}"


def copied(functions: Sequence[Callable[..., Any]]) -> tuple[list[str], list[str], list[str]]:
    """The imports, constants and function sources that some of a study's functions need in a file of their own."""
    imports = set(filter(None, (_import_line(function, function.__name__) for function in functions)))
    constants, sources = set(), []
    for function in CodeDependencies(list(functions)).functions:
        if _import_line(function, function.__name__):
            continue
        if function.__closure__ or function.__name__ == "<lambda>":
            raise InputError("a function that goes into a strategy file must be a plain `def` at the top of its file")
        sources.append(textwrap.dedent(inspect.getsource(function.__code__)))
        for name, value in globals_of(function).items():
            if name in onda_sim.__all__:
                imports.add(f"from onda_sim import {name}")
            elif isinstance(value, types.ModuleType):
                alias = "" if name == value.__name__ else f" as {name}"
                imports.add(f"import {value.__name__}{alias}")
            elif isinstance(value, types.BuiltinFunctionType):
                imports.add(f"from {value.__module__} import {value.__name__} as {name}")
            elif isinstance(value, np.ndarray):
                imports.add("import numpy as np")
                constants.add(f"{name} = np.array({value.tolist()!r}, '{value.dtype}')\n")
            elif not isinstance(value, types.FunctionType):
                constants.add(f"{name} = {value!r}\n")
            elif line := _import_line(value, name):
                imports.add(line)
    return sorted(imports), sorted(constants), sources


def strategy_source(
    question: Question, leaves: Sequence[Leaf], texts: Sequence[str], levels: np.ndarray, base: str
) -> str:
    needed: list[Callable[..., Any]] = [
        question.by[index].level for index in sorted({index for leaf in leaves for index in leaf.ranges})
    ]
    if isinstance(question, JokerFork):
        ways = list(question.ways.values())
        options = sorted({leaf.option for leaf in leaves})
        needed += [ways[option] for option in [0, *options, -1]]
        picks = "\n".join(
            f"        if option == {one}:\n            return {ways[one].__name__}(view)" for one in options
        )
        body = _JOKERS.format(first=ways[0].__name__, last=ways[-1].__name__, last_option=len(ways) - 1, ways=picks)
    else:
        assert isinstance(question, Fork)
        body = _MOVES.format(move=_kinds_source(question.move), against=_kinds_source(question.against))
    imports, constants, sources = copied(needed)
    head = _HEAD.format(
        imports="\n".join(sorted({*imports, "from onda_sim import Kind"})),
        base=json.dumps(base, ensure_ascii=False),
        constants="".join(constants),
        rules=_rule_lines(question, leaves, texts, levels),
    )
    return "\n".join([head, body, *(f"\n{source}" for source in sources)])
