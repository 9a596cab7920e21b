"""Writes a playbook as a strategy file, and the player on which the fit tries out its lines."""

import re
import textwrap
from collections.abc import Sequence

from ..errors import InputError
from ..lab.thumbs.copying import copied
from .candidates import JOKERS_TOPIC, Candidate, Candidates
from .search import CountLine

_WIDTH = 120
_BASICS = ["followed_lines", "is_best_call", "joker_rating", "other_kinds", "rating"]
_TYPES = ["NO_CARDS", "NO_MOVE", "Cards", "Move", "View"]

_PLAYER = '''
def choose_jokers(view: View) -> Cards:
    if view.params.only and view.params.only != {joker_line}:
        return view.params.base.choose_jokers(view)
    best, highest = NO_CARDS, -(2**62)
    for cards in view.joker_choices():
        rated = joker_rating(cards, {joker_points})
        if rated > highest:
            best, highest = cards, rated
    return best


def choose_move(view: View) -> Move:
    best, highest = NO_MOVE, -(2**62)
    for move in view.cheapest_moves():
        rated = rating(view, move, points(view, move))
        if rated > highest and is_best_call(view, move):
            best, highest = move, rated
    return as_advice(view, best) if view.params.only and best else best


def as_advice(view: View, best: Move) -> Move:
    """`base` hears one line: it makes a move that gets plus points, and shuns a move that gets minus points."""
    own = view.params.base.choose_move(view)
    if not view.hand_after(own):
        return own
    own_points = points(view, own)
    if points(view, best) > max(own_points, 0):
        return best
    if own_points < 0 and (other := view.params.base.choose_move(view, other_kinds(own))):
        return other
    return own
'''
_PLAYBOOK = '''"""A point count of {count} lines that a person can follow: make the move with the most points.

`onda run playbook` wrote this file. Its sheet prints the sentences below, and explains their words.
`lines=3` follows the first three lines, `skip=4` all but line 4, and `only=2:base=tidy` gives line 2 to `tidy`.
"""

{imports}

PARAMS = {{"lines": {count}, "skip": 0, "only": 0, "base": "greedy"}}
{constants}
{lines}

LINES = [
{topics}
]


def points(view: View, move: Move) -> int:
    lines, total = followed_lines(view), 0
{sums}    return total

'''
_TRIAL = '''"""Plays any lines from the candidates, with no new compile. `onda run playbook` tries its ideas on this."""

{imports}

# A row of `table` is a line: its measure, two conditions (-1 for none), its points, and its points otherwise.
PARAMS = {{"table": np.zeros(({rows}, 5), np.int64), "way": -1, "only": 0, "base": "greedy"}}
{constants}

def way(view, cards, index):
{ways}    return 0


def measure(view, move, index):
{measures}    return 0


def holds(view, move, index):
{conditions}    return True


def points(view, move):
    table, total = view.params.table, 0
    for row in range(len(table)):
        if (table[row, 3] or table[row, 4]) and (count := measure(view, move, table[row, 0])):
            applies = True
            for column in range(1, 3):
                applies = applies and holds(view, move, table[row, column])
            total += count * table[row, 3 if applies else 4]
    return total

'''
_OWN_NAMES = r"line_\d+|points|way|measure|holds|as_advice|ties|first_fit|choose_move|choose_jokers"


def _import_statement(module: str, names: Sequence[str]) -> str:
    line = f"from {module} import {', '.join(names)}"
    if len(line) <= _WIDTH:
        return line
    return "\n".join([f"from {module} import (", *(f"    {name}," for name in names), ")"])


def file_head(
    functions: Sequence[Candidate], more: Sequence[str] = (), basics: Sequence[str] = _BASICS, types: Sequence[str] = ()
) -> tuple[dict[str, str], str]:
    """The imports and constants that some candidates need, and the source of those that cannot be imported."""
    lines, constants, sources = copied(functions)
    plain, modules = set(more), {"playbook_basics": set(basics), "onda_sim": {*_TYPES, *types}}
    for line in lines:
        if found := re.fullmatch(r"from (\S+) import (.+)", line):
            modules.setdefault(found[1], set()).add(found[2])
        else:
            plain.add(line)
    taken = [name for names in modules.values() for name in names]
    for name in (name for source in sources for name in re.findall(r"^def (\w+)", source, re.MULTILINE)):
        if name in taken or re.fullmatch(_OWN_NAMES, name):
            raise InputError(f"a playbook's file needs the name '{name}' for something else. Rename that function.")
        taken.append(name)
    ours = _import_statement("onda_sim", sorted(modules.pop("onda_sim"), key=lambda name: (not name.isupper(), name)))
    helpers = [_import_statement(module, sorted(names)) for module, names in sorted(modules.items())]
    future = ["from __future__ import annotations", ""] if sources else []
    imports = "\n".join([*future, *sorted(plain), *helpers, "", ours])
    return {"imports": imports, "constants": "".join(constants)}, "".join(f"\n\n{source}" for source in sources)


def function_source(name: str, sentence: str, argument: str, body: Sequence[str], result: str = "int") -> str:
    escaped = sentence.replace("\\", "\\\\").replace('"', '\\"')
    docstring = textwrap.wrap(f'"""{escaped}"""', _WIDTH - 4, break_long_words=False, break_on_hyphens=False)
    indented = "".join(f"    {line}\n" for line in [*docstring, *body])
    return f"\ndef {name}(view: View, {argument}) -> {result}:\n{indented}"


def _body(candidates: Candidates, line: CountLine) -> list[str]:
    measure = f"{candidates.measures[line.measure].__name__}(view, move)"
    test = " and ".join(f"{candidates.conditions[index].__name__}(view, move)" for index in line.conditions)
    if not test:
        return [f"return {line.points} * {measure}"]
    return [f"each = {line.points} if {test} else {line.otherwise}", f"return each * {measure}"]


def playbook_source(candidates: Candidates, way: int | None, lines: Sequence[CountLine]) -> str:
    """Each line is a function, and its sentence on the sheet is that function's docstring."""
    needed = [candidates.measures[line.measure] for line in lines]
    needed += [candidates.conditions[index] for line in lines for index in line.conditions]
    topics, sources = [], []
    if way is not None:
        needed.append(chosen := candidates.ways[way])
        topics.append(JOKERS_TOPIC)
        body = [f"return {chosen.__name__}(view, cards)"]
        sources.append(function_source("line_1", candidates.words(chosen), "cards: Cards", body))
    numbers = range(len(topics) + 1, len(topics) + len(lines) + 1)
    for number, line in zip(numbers, lines, strict=True):
        topics.append(candidates.topic(line))
        sources.append(
            function_source(f"line_{number}", candidates.sentence(line), "move: Move", _body(candidates, line))
        )
    head, own = file_head(needed)
    playbook = _PLAYBOOK.format(
        **head,
        count=len(topics),
        lines="\n".join(sources),
        topics="\n".join(f'    ("{topic}", line_{number}),' for number, topic in enumerate(topics, 1)),
        sums="".join(f"    if {one} in lines:\n        total += line_{one}(view, move)\n" for one in numbers),
    )
    if way is None:
        return playbook + _PLAYER.format(joker_line=0, joker_points=0) + own
    return (
        playbook
        + _PLAYER.format(joker_line=1, joker_points="line_1(view, cards) if 1 in followed_lines(view) else 0")
        + own
    )


def trial_source(candidates: Candidates, rows: int) -> str:
    def cases(functions: Sequence[Candidate], kind: str, argument: str) -> str:
        return "".join(
            f"    if index == {index}:\n        return {kind}({function.__name__}(view, {argument}))\n"
            for index, function in enumerate(functions)
        )

    head, own = file_head([*candidates.ways, *candidates.measures, *candidates.conditions], ["import numpy as np"])
    trial = _TRIAL.format(
        **head,
        rows=rows,
        ways=cases(candidates.ways, "int", "cards"),
        measures=cases(candidates.measures, "int", "move"),
        conditions=cases(candidates.conditions, "bool", "move"),
    )
    return trial + _PLAYER.format(joker_line=1, joker_points="way(view, cards, view.params.way)") + own
