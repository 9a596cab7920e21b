"""A position as users write it. The context of its schemas is the `Rules`."""

import re
from collections.abc import Mapping
from typing import Annotated, Any

from ..errors import InputError, shorten
from ..game.options import MAX_PLAYERS
from . import parsing
from .notation import parse_cards
from .patterns import counts_in, read_formation
from .rules import BOMB_LETTERS, Rules
from .schema import Schema, Score, read_by, read_in_context
from .suits import WrittenCards, read_written_cards

_JOKER_ON_TABLE = re.compile(r"(?<![0-9])([0-9]{1,2})[j*]", re.IGNORECASE)


def _read_bomb(value: Any, rules: Rules) -> int:
    if value is None or not rules.bombs:
        return 0
    letters = list(BOMB_LETTERS[: len(rules.bombs)].lower())
    return letters.index(parsing.one_of(value, letters))


def _read_table(value: Any, rules: Rules) -> tuple[int, WrittenCards]:
    """A formation, or its cards as in `8a 9 10j`, where `10j` is a joker. Also gives those that lie face up."""
    if value is None:
        return 0, WrittenCards()
    if isinstance(value, Mapping):
        return read_formation(value, rules.values), WrittenCards()
    text = (" ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)).replace("-", " ")
    face_up = read_written_cards(_JOKER_ON_TABLE.sub(" ", text), rules.values)
    values = [int(value) for value in _JOKER_ON_TABLE.findall(text)]
    values += [value for value in range(1, rules.values + 1) for _ in range(face_up.count(value))]
    counts = counts_in(values)
    if len(counts) == 1 or set(counts) == {1} or counts in [bomb.counts for bomb in rules.bombs]:
        return read_formation({"counts": counts, "low": min(values)}, rules.values), face_up
    raise InputError(f"{shorten(text)} is not a single, set, run or bomb. Give each card's value, as in '8 9 10'")


SomeCards = Annotated[WrittenCards, read_in_context(lambda cards, rules: read_written_cards(cards or [], rules.values))]
Truth = Annotated[bool, read_by(parsing.truth)]


class Other(Schema):
    """Another player. The limits of `hand` and `jokers` depend on the table, and a joker choice reads neither."""

    hand: Any = None
    jokers: Any = 0
    passed: Truth | None = None
    score: Score | None = None
    shown: Annotated[int, read_in_context(lambda cards, rules: parse_cards(cards or [], rules.values))] = 0


class OwnPosition(Schema):
    """What the legal moves depend on. The keys that only advice reads may stand in it too."""

    hand: SomeCards = WrittenCards()
    jokers: SomeCards | None = None
    table: Annotated[tuple[int, WrittenCards], read_in_context(_read_table)] = (0, WrittenCards())
    tide: Annotated[str, read_by(parsing.one_of, ("high", "low"))] | None = None
    bomb: Annotated[int, read_in_context(_read_bomb)] = 0
    turned: Truth | None = None
    bombed: Truth | None = None
    others: Any = None
    seen: SomeCards | None = None
    round: Any = None
    score: Any = None
    leader: Any = None
    trick: Any = None


class WholePosition(OwnPosition):
    others: Annotated[list[Other], read_by(parsing.items, 1, MAX_PLAYERS - 1)] | None = None
    score: Score | None = None
