"""Patterns as users write them: a bomb card, or the formation of a move or of the table."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..errors import InputError, shorten
from ..game.cards import ALL_CARDS, LANE, MAX_VALUE, ONCE, SUIT_A, SUIT_B, value_bit
from ..game.moves import is_variant, with_low
from ..game.options import MAX_JOKERS, BombCard
from ..game.patterns import MAX_COUNT, MAX_PATTERN_CARDS, MAX_PATTERN_VALUES, Counts, Shape, code_of, shape_from
from ..game.ways import ways_within
from . import parsing
from .parsing import located

SHAPES = [shape.name.lower() for shape in Shape]
SUIT_RULES = ["any", "same", "alternating", "a", "b"]
_BOMB_KEYS = ("shape", "length", "counts", "suits", "lows", "name")
_ODD_VALUES, _EVEN_VALUES = 0x5555 & LANE, 0x2AAA
_LIMITS = (
    f"A pattern is fixed counts of up to {MAX_PATTERN_VALUES} neighbouring values, with up to "
    f"{MAX_PATTERN_CARDS} cards and {MAX_COUNT} of one value, and it neither starts nor ends with 0"
)
# Words in a pattern that cannot be expressed, and the nearest that can.
_NEAREST = [
    (r"full.?house", "{counts = [3, 2]}, three of a value and two of the next"),
    (r"(three|3).?pairs", "{counts = [2, 2, 2]}, three pairs side by side"),
    (r"pairs|two.?pair|\[2\], \[2\]", "{counts = [2, 2]}, two pairs side by side, or {counts = [2, 0, 2]}"),
    (r"sum|total|add", '{shape = "run", length = 2, lows = [7]}, which is 7 + 8; `lows` lists the lows with your sum'),
    (r"odd|even|gap|skip|step", "{counts = [1, 0, 1, 0, 1], lows = [1, 3, 5]}, every other value from those lows"),
    (r"flush|colou?r", '{shape = "run", length = 3, suits = "same"}'),
    (r"straight|sequence", '{shape = "run", length = 5}'),
    (r"pair", '{shape = "set", length = 2}'),
    (r"triple|kind", '{shape = "set", length = 3}'),
]


def _cannot_express(what: str, nearest: str) -> InputError:
    return InputError(f"{what} cannot be expressed. {_LIMITS}. The nearest that can: {nearest}")


def _refuse_known_wish(written: Any) -> None:
    for words, nearest in _NEAREST:
        if re.search(words, str(written)[:500].lower()):
            raise _cannot_express(shorten(written), nearest)


def _trimmed(counts: list[int]) -> list[int]:
    """The front of these counts that keeps to the limits."""
    kept: list[int] = []
    for count in counts:
        if (kept or count) and len(kept) < MAX_PATTERN_VALUES:
            kept.append(min(count, MAX_COUNT, MAX_PATTERN_CARDS - sum(kept)))
    while kept and not kept[-1]:
        kept.pop()
    return kept or [1]


def _read_counts(value: Any) -> Counts:
    entries = parsing.items(value.replace(",", " ").split() if isinstance(value, str) else value, 1, 99)
    try:
        counts = [parsing.whole_number(entry, 0, 99) for entry in entries]
    except InputError:
        numbers = [int(digit) for digit in re.findall(r"\b[1-4]\b", str(entries))]
        raise _cannot_express(shorten(value), f"{{counts = {_trimmed(numbers)}}}") from None
    if counts != _trimmed(counts):
        raise _cannot_express(shorten(counts), f"{{counts = {_trimmed(counts)}}}")
    return tuple(counts)


def _read_shape_and_length(given: Mapping[str, Any]) -> Counts:
    if "shape" not in given:
        raise InputError("it needs `counts`, or a `shape`: single, set or run")
    with located("shape"):
        if parsing.plain_name(given["shape"]) not in SHAPES:
            _refuse_known_wish(given["shape"])
        shape = Shape(SHAPES.index(parsing.one_of(given["shape"], SHAPES)))
    if shape == Shape.PATTERN:
        raise InputError("'counts' is missing, as in counts = [2, 2]")
    least, most = {Shape.SINGLE: (1, 1), Shape.SET: (2, MAX_COUNT), Shape.RUN: (2, MAX_PATTERN_CARDS)}[shape]
    if "length" not in given and shape != Shape.SINGLE:
        raise InputError(f"'length' is missing. Allowed: {least} to {most}.")
    with located("length"):
        length = parsing.whole_number(given.get("length", 1), 1, 10**6)
        if not least <= length <= most:
            nearest = f'{{shape = "{SHAPES[shape]}", length = {min(max(length, least), most)}}}'
            raise _cannot_express(f"a {SHAPES[shape]} of {length}", nearest)
    return (1,) * length if shape == Shape.RUN else (length,)


def read_pattern(given: Mapping[str, Any]) -> Counts:
    """Reads a pattern from `counts`, or from `shape` and `length`. Where both are given, they must agree."""
    if given.get("counts") is None:
        return _read_shape_and_length(given)
    with located("counts"):
        counts = _read_counts(given["counts"])
    shape, length = SHAPES[shape_from(counts)], sum(counts)
    if parsing.plain_name(given.get("shape", shape)) not in (shape, "pattern"):
        raise InputError(f"counts = {list(counts)} is a {shape}, so leave `shape` out")
    if parsing.whole_number(given.get("length", length), 1, 99, "length") != length:
        raise InputError(f"length: counts = {list(counts)} takes {length} cards, so leave `length` out")
    return counts


def read_formation(value: Any, values: int = MAX_VALUE) -> int:
    given = parsing.table(value, ("shape", "length", "low", "counts"))
    counts = read_pattern(given)
    return with_low(code_of(counts), parsing.whole_number(given.get("low"), 1, values + 1 - len(counts), "low"))


def pattern_json(counts: Counts) -> dict[str, Any]:
    plain = {"shape": SHAPES[shape_from(counts)], "length": sum(counts)}
    return {**plain, "counts": list(counts)} if shape_from(counts) == Shape.PATTERN else plain


def counts_in(values: Sequence[int]) -> Counts:
    """The pattern that some values make."""
    return tuple(values.count(value) for value in range(min(values, default=1), max(values, default=0) + 1))


def values_text(counts: Counts, low: int) -> str:
    """A pattern's values, as in "3 3 4 4"."""
    return " ".join(str(low + place) for place, count in enumerate(counts) for _ in range(count))


@dataclass(frozen=True)
class BombPattern:
    counts: Counts
    suits: str = "any"
    lows: tuple[int, ...] | None = None
    name: str | None = None

    @classmethod
    def read(cls, value: Any) -> "BombPattern":
        is_table = isinstance(value, Mapping)
        strange = {key: value[key] for key in value if parsing.plain_name(key) not in _BOMB_KEYS} if is_table else value
        _refuse_known_wish(strange)
        given = parsing.table(value, _BOMB_KEYS)
        if not given.keys() & {"shape", "counts"}:
            _refuse_known_wish(given.get("name"))
        counts, lows, name = read_pattern(given), None, None
        with located("suits"):
            suits = parsing.one_of(given.get("suits", "any"), SUIT_RULES)
            if suits == "alternating" and shape_from(counts) == Shape.PATTERN:
                raise InputError('"alternating" is for sets and runs only. Allowed here: any, same, a, b.')
        if given.get("lows") is not None:
            with located("lows"):
                highest = MAX_VALUE + 1 - len(counts)
                lows = tuple(sorted({parsing.whole_number(x, 1, highest) for x in parsing.items(given["lows"], 1, 99)}))
        if given.get("name") is not None:
            with located("name"):
                name = " ".join(parsing.text(given["name"], 60).split())
        return cls(counts, suits, lows, name)

    @property
    def shape(self) -> str:
        return SHAPES[shape_from(self.counts)]

    @property
    def length(self) -> int:
        return sum(self.counts)

    def check(self, values: int, jokers: int) -> None:
        """Refuse it unless a deck of so many values can make it, with so many jokers at most."""
        highest = values + 1 - len(self.counts)
        if highest < 1:
            raise InputError(f"it spans {len(self.counts)} values, and the deck has only {values}")
        if self.lows and self.lows[-1] > highest:
            raise InputError(f"lows: in a deck of {values} values it starts at {highest} at most, not {self.lows[-1]}")
        if self.suits in ("same", "a", "b") and sum(max(count - 2, 0) for count in self.counts) > jokers:
            raise InputError("the deck has each card only twice, and these rules allow too few jokers for the rest")

    def to_table(self) -> dict[str, Any]:
        pattern = {"counts": list(self.counts)} if self.shape == "pattern" else pattern_json(self.counts)
        extras = {"lows": self.lows and list(self.lows), "name": self.name}
        return {**pattern, "suits": self.suits, **{key: value for key, value in extras.items() if value}}

    def __str__(self) -> str:
        text = {"same": "suited ", "alternating": "alternating "}.get(self.suits, "")
        if self.shape == "pattern":
            text += f"pattern like {values_text(self.counts, self.lows[0] if self.lows else 1)}"
        else:
            text += self.shape if self.length == 1 else f"{self.shape} of {self.length}"
        if self.suits in ("a", "b"):
            text += f" in suit {self.suits}"
        if self.lows is not None:
            text += f" from {'/'.join(map(str, self.lows))}"
        return f"{self.name} ({text})" if self.name else text

    def _masks(self) -> list[int]:
        if self.suits == "alternating" and self.shape == "run":
            return [_ODD_VALUES | (_EVEN_VALUES << 16), _EVEN_VALUES | (_ODD_VALUES << 16)]
        if self.suits == "alternating" and self.length == 2:  # with two copies a card, no larger set is too one-sided
            return [ONCE, ONCE]
        return {"same": [SUIT_A, SUIT_B], "a": [SUIT_A] * 2, "b": [SUIT_B] * 2}.get(self.suits, [ALL_CARDS] * 2)

    def fill(self, bomb: BombCard, all_joker_plays: bool) -> None:
        bomb.pattern, bomb.masks[:] = code_of(self.counts), self._masks()
        bomb.lows = LANE if self.lows is None else sum(map(value_bit, self.lows))
        bomb.most_jokers = self.length if all_joker_plays else self.length - 1
        bomb.one_suit, bomb.alternating = self.suits in ("same", "a", "b"), self.suits == "alternating"
        bomb.flips = self.suits == "alternating" and self.shape == "run"
        if not is_variant(bomb.pattern):
            bomb.ways[:] = [ways_within(tuple(bomb.masks), bomb.pattern, jokers) for jokers in range(MAX_JOKERS + 1)]
