"""The sentences that a fit may choose from, worded for the rules in force."""

import functools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from ..errors import InputError
from ..formats import parsing
from ..formats.card import CardFile, Line, Sentence, Ties
from ..formats.parsing import located
from ..formats.rules import Rules
from ..formats.schema import read_by
from ..game.moves import Action, move_code, pattern_code
from ..game.patterns import Shape
from ..game.state import Observation
from ..players.cards import worded_line, worded_ties
from ..view.conditions import read_condition
from ..view.moves import Move
from ..view.vocabulary import with_values

BUNDLED = Path(__file__).with_name("sentences.toml")
MOST_CANDIDATES = 200
_NUMBER_WORDS = "no one two three four five six seven eight nine ten".split()


class Candidate(Line):
    clause: Sentence = ""  # when it turns or bombs, as in "to play the best value"
    numbers: Annotated[
        tuple[Annotated[int, read_by(parsing.whole_number, 0, 99)], ...], read_by(parsing.items, 0, 20)
    ] = ()


class _LibraryFile(CardFile):
    """Any card is one too."""

    lines: Annotated[tuple[Candidate, ...], read_by(parsing.items, 0, MOST_CANDIDATES)]
    orders: Annotated[tuple[Ties, ...], read_by(parsing.items, 0, MOST_CANDIDATES)] = ()


@functools.lru_cache(maxsize=MOST_CANDIDATES)
def actions_of(line: Line) -> set[Action]:
    """The actions with which a follower's move may fit a line, judging only by its tests of the action and the lead."""
    seen, single = Observation(), pattern_code(Shape.SINGLE, 1)
    seen.now.formation = single
    tests = [part for part in read_condition(line.when).parts if part.facts <= {"action", "leading"}]
    return {one for one in Action if all(test.fits(seen, Move(move_code(one, single, 1, 0), 0, 0)) for test in tests)}


def _for_rules(say: str, rules: Rules) -> str:
    """A bundled sentence without what the rules switch off; empty if it is about that."""
    said = re.sub(r"\[(.*?)\]", lambda part: "" if rules.is_idle(part[1]) else part[1], say)
    return "" if rules.is_idle(said) else said


def _each_number(line: Candidate, top: int) -> Iterator[Candidate]:
    for number in line.numbers or [0]:
        word = _NUMBER_WORDS[number] if number < len(_NUMBER_WORDS) else str(number)
        texts = {name: getattr(line, name).replace("{n}", word) for name in ("say", "clause")}
        texts["when"] = line.when.replace("{n}", str(number))
        yield line.model_copy(update={name: with_values(text, top) for name, text in texts.items()})


@dataclass(frozen=True)
class Library:
    lines: tuple[Candidate, ...] = ()
    orders: tuple[Ties, ...] = ()

    @classmethod
    def read(cls, path: Path, rules: Rules) -> "Library":
        lines: list[Candidate] = []
        with located(path):
            if path.suffix.lower() == ".py":
                raise InputError("candidates are now [[lines]] in a TOML file, as on a card: see `onda copy checklist`")
            given = _LibraryFile.read(parsing.parse_toml(parsing.read_text(path)))
            for number, line in enumerate(given.lines, 1):
                with located(f"lines, entry {number}"):
                    lines += map(worded_line, _each_number(line, rules.values))
            with located("ties"):
                orders = [worded_ties(ties) for ties in (*given.orders, given.ties) if ties.order]
        if path == BUNDLED:
            lines = [line.model_copy(update={"say": _for_rules(line.say, rules)}) for line in lines]
            orders = [ties.model_copy(update={"say": _for_rules(ties.say, rules)}) for ties in orders]
        return cls(tuple(line for line in lines if line.say), tuple(orders))

    @classmethod
    def joined(cls, libraries: Iterable["Library"]) -> "Library":
        listed = list(libraries)
        return cls(sum((one.lines for one in listed), ()), sum((one.orders for one in listed), ()))
