"""The settings that a config, the command line and the Python API share, read in one way."""

import itertools
import os
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import tomli_w

from ..errors import InputError, shorten
from ..game.options import MAX_PLAYERS, MIN_PLAYERS
from . import parsing
from .parsing import located
from .rules import Rules, overridden

DEFAULT_SEED = 1
RULES_FORMAT = 1
MAX_GAMES = 10**13
MAX_SEED = 2**63 - 1
MAX_THREADS = 1024
MAX_SWEPT_VALUES = 256
_RANGE = re.compile(r"([+-]?\d+(?:\.\d+)?)\s*\.\.\s*([+-]?\d+(?:\.\d+)?)")
SHARED_READERS: dict[str, Callable[[Any], Any]] = {
    "games": lambda value: parsing.whole_number(value, 1, MAX_GAMES),
    "precision": lambda value: parsing.real_number(value, 1e-6, 1e3),
    "seed": lambda value: parsing.whole_number(value, 0, MAX_SEED),
    "threads": lambda value: parsing.whole_number(value, 1, MAX_THREADS),
    "table_size": lambda value: parsing.whole_number(value, MIN_PLAYERS, MAX_PLAYERS),
}


def split_players(typed: str) -> list[str]:
    return [name.strip() for name in typed.split(",")]


def listed_players(given: Any) -> list[Any]:
    """Players as a list, from a list, from text with commas, or from one alone."""
    if isinstance(given, str):
        return split_players(given)
    return list(given) if isinstance(given, list | tuple) else [given]


def filled(players: Sequence[Any], seats: int) -> list[Any]:
    """Some players, repeated or cut to fill so many seats."""
    return list(itertools.islice(itertools.cycle(players), seats))


def swept_values(given: Any) -> list[Any]:
    """The values of a sweep, from a list or from text as in `0,2..4`, where a range stands for its whole numbers."""
    values: list[Any] = []
    for value in parsing.items(split_players(given) if isinstance(given, str) else given, 1, MAX_SWEPT_VALUES):
        ends = _RANGE.fullmatch(value) if isinstance(value, str) else None
        if ends is None:
            values.append(value)
            continue
        with located(f"the range {shorten(value)}"):
            first = parsing.whole_number(ends[1], -(10**12), 10**12)
            last = parsing.whole_number(ends[2], first, first + MAX_SWEPT_VALUES - 1)
        values.extend(range(first, last + 1))
    return parsing.items(values, 1, MAX_SWEPT_VALUES)


def _without_format(written: Any) -> Any:
    """A table of rules without its `format`, which may be left out."""
    if not isinstance(written, Mapping):
        return written
    options = {key: value for key, value in written.items() if parsing.plain_name(key) != "format"}
    for key in written.keys() - options.keys():
        with located("format"):
            parsing.known_format(written[key], RULES_FORMAT)
    return options


def parse_rules(text: str) -> Mapping[str, Any]:
    """The options in the text of a rules file, with or without the heading `[rules]`. They are yet to be checked."""
    written = _without_format(parsing.parse_toml(text))
    under_heading = len(written) == 1 and parsing.plain_name(next(iter(written))) == "rules"
    return _without_format(next(iter(written.values()))) if under_heading else written


def rules_text(rules: Rules) -> str:
    """The text of a rules file, with the options that differ from the defaults."""
    return tomli_w.dumps({"format": RULES_FORMAT, **rules.differences(Rules())})


def read_rules(given: Any, folder: Path = Path()) -> Mapping[str, Any]:
    """The rule options of a table, or of the TOML file at a path."""
    if isinstance(given, Rules):
        return given.differences(Rules())
    if not isinstance(given, str | os.PathLike):
        options = {} if given is None else _without_format(given)
        Rules().updated(options)
        return options
    path = folder / parsing.text(os.fspath(given), 5000).replace("\\", "/")
    with located(path):
        options = parse_rules(parsing.read_text(path))
        Rules().updated(options).check_bombs()
    if not options:
        print(f"Note: {path} sets no rule option, so the default rules hold.", file=sys.stderr)
    return options


def rules_from_flags(flags: Sequence[str]) -> dict[str, Any]:
    """The options of some `KEY=VALUE`, where the value is TOML and a bare word is a string."""
    tables = []
    for flag in flags:
        key, equals, value = flag.partition("=")
        with located(f"--rule {shorten(flag)}"):
            if not equals or "\n" in flag:
                raise InputError("expected KEY=VALUE, as in --rule hand_size=10")
            bare = re.fullmatch(r"[\w\s.+-]*", value)
            tables.append({parsing.plain_name(key): value if bare else parsing.parse_toml(f"v = {value}")["v"]})
    with located("--rule"):
        return overridden(*sorted(tables, key=lambda table: "preset" not in table))  # a key wins over any preset


@dataclass(frozen=True)
class Settings:
    """The settings that a user gave. What is None was not given."""

    games: int | None = None
    precision: float | None = None
    seed: int | None = None
    threads: int | None = None
    rules: Mapping[str, Any] = field(default_factory=dict)
    table_size: int | None = None

    @classmethod
    def read(cls, given: Mapping[str, Any], prefix: str = "") -> "Settings":
        """Reads and checks the settings of a table. `prefix` goes before a key in an error: `--` for flags."""
        found = {}
        for key, reader in SHARED_READERS.items():
            if given.get(key) is not None:
                with located(prefix + (key.replace("_", "-") if prefix else key)):
                    found[key] = reader(given[key])
        if "games" in found and "precision" in found:
            raise InputError(f"give {prefix}games or {prefix}precision, not both")
        with located(f"{prefix}rule" if prefix else "rules"):
            return cls(**found, rules=read_rules(given.get("rules")))

    @property
    def seed_or_default(self) -> int:
        return DEFAULT_SEED if self.seed is None else self.seed

    @property
    def game_rules(self) -> Rules:
        rules = Rules().updated(self.rules)
        rules.check_bombs(wholly=False)
        return rules
