"""Writes a checklist as a strategy file that reads aloud like its sheet."""

import json
import textwrap
from collections.abc import Sequence

from ..candidates import JOKERS_TOPIC, Candidates
from ..files import file_head, function_source
from .lines import BEAT, TURN, Line, Tie, bomb_answer, tide_answer, tie_sentence

Answer = tuple[str, list[int]]

_ANSWER_WIDTH = 100
GOING_OUT = "Going out", "Empty your hand if you can."
_BASICS = ["checklist_rank", "follows", "in_order", "is_best_call", "joker_rating"]
_CHECKLIST = '''"""{count} lines to follow: make a move that fits the first line that any move fits.

`onda run playbook` wrote this file. Its sheet prints the sentences below, and explains their words.
`skip=4` follows all but line 4, and `among`, unless it is 0, has a bit for each line that counts.
"""

{imports}

PARAMS = {{"skip": 0, "among": 0}}
DECK = {top}  # the highest value, as the sentences have it
{constants}
{lines}

{ties}

LINES = [
{topics}
]
# Each answer as a sentence that can be used alone, and the lines that it sums up.
ANSWERS = {{
{answers}
}}
NOTES = tuple(f"line {{number}}" for number in range(1, len(LINES) + 1))


def first_fit(view: View, move: Move) -> int:
{tests}    return -1


def choose_move(view: View) -> Move:
    best, least = NO_MOVE, 2**62
    for move in view.cheapest_moves():
        rank = checklist_rank(view, move, first_fit(view, move), ties(view, move))
        if rank < least and is_best_call(view, move):
            best, least = move, rank
    line = first_fit(view, best) if best else -1
    view.note(NOTES[line - 1] if line > 0 else "no line fits")
    return best
'''
_JOKERS = """

def choose_jokers(view: View) -> Cards:
    best, highest = NO_CARDS, -(2**62)
    for cards in view.joker_choices():
        rated = joker_rating(cards, line_1(view, cards) if follows(view, 1) else 0)
        if rated > highest:
            best, highest = cards, rated
    view.note(NOTES[0])
    return best
"""
_FACTS = "facts = view.facts(move)"


def _body(line: Line) -> list[str]:
    test = " and ".join([line.verb.source, *(clause.source for clause in line.clauses)])
    return [*([_FACTS] if "facts." in test else []), f"return {test}"]


def _answers(first: int, lines: Sequence[Line], ties: Sequence[Tie], main: Line | None) -> dict[str, Answer]:
    """On the tide and on bombs. `first` is the number of the first of the lines."""
    found, numbers = {}, {line: number for number, line in enumerate(lines, first)}
    if turns := [line for line in lines if line.verb == TURN]:
        before = main if main and main.verb == BEAT and numbers[main] < numbers[turns[0]] else None
        found["tide"] = tide_answer(turns, before), [numbers[line] for line in (before, *turns) if line]
    if main:
        found["bombs"] = bomb_answer(main, ties), [numbers[main]]
    return found


def _answer_source(question: str, answer: Answer) -> str:
    pieces = textwrap.wrap(answer[0], _ANSWER_WIDTH, drop_whitespace=False, break_on_hyphens=False)
    text = "\n".join(f"        {json.dumps(piece, ensure_ascii=False)}" for piece in pieces)
    return f'    "{question}": (\n{text},\n        {answer[1]},\n    ),'


def checklist_source(
    candidates: Candidates, way: int | None, lines: Sequence[Line], ties: Sequence[Tie], main: Line | None
) -> str:
    """Each line is a function, whose docstring is its sentence on the sheet. `main` makes most of the bombs."""
    needed = [clause.function for line in lines for clause in line.clauses if clause.function]
    parts = [(*GOING_OUT, "move: Move", ["return not view.hand_after(move)"])]
    parts += [(line.verb.topic, line.sentence, "move: Move", _body(line)) for line in lines]
    if way is not None:
        needed.append(chosen := candidates.ways[way])
        parts.insert(
            0, (JOKERS_TOPIC, candidates.words(chosen), "cards: Cards", [f"return {chosen.__name__}(view, cards)"])
        )
    sources = [
        function_source(f"line_{number}", sentence, argument, body, "bool" if "Move" in argument else "int")
        for number, (_, sentence, argument, body) in enumerate(parts, 1)
    ]
    enums = [name for name in ("Action", "Shape", "Tide") if any(f"{name}." in source for source in sources)]
    used = ["plays_or_bombs"] if any(line.verb == BEAT for line in lines) else []
    head, own = file_head(needed, basics=[*_BASICS, *used], types=enums)
    keys = ", ".join(f"{'-' if tie.sign < 0 else ''}facts.{tie.fact}" for tie in ties)
    moves = range(1 if way is None else 2, len(parts) + 1)
    answers = {} if way is None else {"jokers": (parts[0][1], [1])}
    answers |= _answers(len(parts) - len(lines) + 1, lines, ties, main)
    checklist = _CHECKLIST.format(
        **head,
        count=len(parts),
        top=candidates.top,
        answers="\n".join(_answer_source(*pair) for pair in answers.items()),
        lines="\n".join(sources),
        ties=function_source("ties", tie_sentence(ties), "move: Move", [_FACTS, f"return in_order({keys})"]).lstrip(),
        topics="\n".join(f'    ("{part[0]}", line_{number}),' for number, part in enumerate(parts, 1)),
        tests="".join(
            f"    if follows(view, {one}) and line_{one}(view, move):\n        return {one}\n" for one in moves
        ),
    )
    return checklist + ("" if way is None else _JOKERS) + own
