"""Writes rules of thumb as a strategy file that a person can read and `onda` can run."""

import json
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ...game.moves import Kind
from ...players.bots import relative_path
from ...stats.trees import Leaf
from ...view.facts import FACTS
from ..questions import Fork, JokerFork, Question
from ..trials import Trials
from .copying import copied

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


def _fact_source(name: str) -> str:
    """The level of `Feature.of(name)`, as a function that a person can read."""
    fact = FACTS[name]
    value = f"view.facts({'choice' if fact.of_move else 'PASS'}).{name}"
    level = f"{fact.words}.index({value})" if fact.words else f"max(int({value}) - {fact.levels.start}, 0)"
    return f"def {name}(view, choice):\n    return {level}\n"


def strategy_source(
    question: Question, leaves: Sequence[Leaf], texts: Sequence[str], levels: np.ndarray, base: str
) -> str:
    features = [question.by[index] for index in sorted({index for leaf in leaves for index in leaf.ranges})]
    needed: list[Callable[..., Any]] = [feature.level for feature in features if not feature.is_fact]
    facts = [_fact_source(feature.name) for feature in features if feature.is_fact]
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
        imports="\n".join(
            sorted({*imports, "from onda_sim import PASS, Kind" if facts else "from onda_sim import Kind"})
        ),
        base=json.dumps(base, ensure_ascii=False),
        constants="".join(constants),
        rules=_rule_lines(question, leaves, texts, levels),
    )
    return "\n".join([head, body, *(f"\n{source}" for source in sources + facts)])
