"""Puts the library's messages into the page's words: players' names, and the labels of fields for the keys of files."""

import contextlib
import re
from collections.abc import Callable, Iterator, Sequence

from ..engine.replaying import PointsNeeded
from ..errors import InputError

_LABELS = {
    "hand_size": "Cards dealt",
    "values": "Highest value",
    "max_jokers_per_play": "Jokers in one play",
    "max_jokers_per_bomb": "Jokers in one bomb",
    "jokers_after_turn": "Jokers in a turn",
    "turns": "Turning the tide",
    "out_bonus": "Bonus for going out",
    "all_joker_plays": "Jokers alone",
    "lows": "Lowest card",
    "hand": "Your hand",
    "table": "On the table",
    "seen": "Played before",
    "shown": "Taken in a turn",
}


def label(key: str) -> str:
    return _LABELS.get(key, key.replace("_", " ").capitalize())


# Each is applied to what those before it have left.
_PHRASES: tuple[tuple[str, str | Callable[[re.Match[str]], str]], ...] = (
    (r"^(move \d+|deal: seat \d|scores|others|hand(, \w+)* and \w+): |seat \d cannot make this move: ", ""),
    (r"\. (The nearest that can|Allowed here: any|Give each card's value).*|, not ''", ""),
    (r"can have (\S+) to (\S+) points, not (\S+)", lambda found: _points_lost(*map(int, found.groups()))),
    (r"^others, entry (\d): hand", r"Opponent \1: Cards"),
    (r"^others, entry", "Opponent"),
    (r"\[[\d, ]*\] cannot be expressed", "That is no pattern"),
    (r"'[\dabj ]+' is not a single", "these cards are not a single"),
    (r"a hand_size of at most (\d+)", r"at most \1 cards"),
    (r"\b([a-z_]+) = (\d+)", lambda found: f"“{label(found[1])}: {found[2]}”"),
    (r"\b(lows|hand|jokers|table|seen|shown|score)(?=: )", lambda found: label(found[1])),
    (r"(?:(?<=as )|(?<=from )|')(seen|table)\b'?", lambda found: f"“{label(found[1])}”"),
    (r"^table size", "at a table of"),
    (r"^card_penalty", "it"),
)


def _points_lost(least: int, most: int, given: int) -> str:
    return f"can lose {-most} to {-least} points, not {-given}"


def in_words(message: object, names: Sequence[str] = ()) -> str:
    """A message as a sentence for the page. `names` go by seat."""
    text = str(message)
    for pattern, words in _PHRASES:
        text = re.sub(pattern, words, text)
    if names:
        text = re.sub(r"\bseat (\d)", lambda found: names[int(found[1])], text)
    return f"{text[0].upper()}{text[1:].rstrip('.')}."


@contextlib.contextmanager
def errors_in_words(names: Sequence[str] = ()) -> Iterator[None]:
    try:
        yield
    except PointsNeeded:
        raise
    except InputError as error:
        raise InputError(in_words(error, names)) from None
