"""A card as it is written: a few sentences, each with the condition that it stands for."""

from typing import Annotated

import tomli_w

from . import parsing
from .schema import Schema, read_by

CARD_FORMAT = 1
MOST_LINES = 100
MOST_TIES = 20

Sentence = Annotated[str, read_by(lambda say: " ".join(parsing.text(say, 1000).split()))]
Expression = Annotated[str, read_by(parsing.text, 2000)]


class Jokers(Schema):
    say: Sentence = ""
    way: Expression = "lowest"


class Line(Schema):
    say: Sentence = ""
    when: Expression


class Ties(Schema):
    say: Sentence = ""
    order: Annotated[tuple[Expression, ...], read_by(parsing.items, 0, MOST_TIES)] = ()


class Answers(Schema):
    jokers: Sentence = ""
    tide: Sentence = ""
    bombs: Sentence = ""


class CardFile(Schema):
    format: Annotated[int, read_by(parsing.known_format, CARD_FORMAT)] = CARD_FORMAT
    jokers: Jokers = Jokers()
    lines: Annotated[tuple[Line, ...], read_by(parsing.items, 0, MOST_LINES)]
    ties: Ties = Ties()
    answers: Answers = Answers()

    def as_toml(self) -> str:
        """The card as TOML, in which each line is a table of its own, however short it is."""
        given = self.model_dump(exclude_defaults=True)
        parts = [f"format = {CARD_FORMAT}\n" + ("" if self.lines else "lines = []\n")]
        tables = [("[jokers]", given.get("jokers")), *(("[[lines]]", line) for line in given["lines"])]
        tables += [("[ties]", given.get("ties")), ("[answers]", given.get("answers"))]
        return "\n".join(parts + [f"{heading}\n{tomli_w.dumps(table)}" for heading, table in tables if table])
