"""The rule options as users write them, checked, and copied into the engine's `RuleSet`."""

import dataclasses
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from ..errors import InputError
from ..game.cards import ALL_CARDS, LANE, MAX_VALUE, ONCE, SUIT_A, SUIT_B, value_bit
from ..game.formations import MAX_LENGTH, Shape, is_formation, span
from ..game.moves import pattern_code, with_low
from ..game.scoring import score_range
from ..game.state import MAX_BOMBS, MAX_CARDS, MAX_JOKERS, MAX_PLAYERS, MIN_PLAYERS, BombCard, RuleSet
from ..game.ways import ways_within
from . import parsing
from .parsing import located

BOMB_LETTERS = "ABCDEFGH"
SHAPES = [shape.name.lower() for shape in Shape]
SUIT_RULES = ["any", "same", "alternating"]
PRESETS: dict[str, dict[str, Any]] = {"online": {"bomb_rotation": "when_played", "max_jokers_per_play": 1}}
_ODD_VALUES, _EVEN_VALUES = 0x5555 & LANE, 0x2AAA


def read_pattern(given: Mapping[str, Any]) -> tuple[Shape, int]:
    """The `shape` and `length` of a bomb or of the formation on the table."""
    if "shape" not in given:
        raise InputError(f"'shape' is missing. Allowed: {', '.join(SHAPES)}.")
    with located("shape"):
        shape = Shape(SHAPES.index(parsing.one_of(given["shape"], SHAPES)))
    if "length" not in given and shape != Shape.SINGLE:
        raise InputError(f"'length' is missing. Allowed: 2 to {MAX_LENGTH}.")
    with located("length"):
        length = parsing.whole_number(given.get("length", 1), 1, MAX_LENGTH)
        if not is_formation(shape, length):
            raise InputError(f"a single has length 1, and a set or run 2 to {MAX_LENGTH}")
    return shape, length


def read_formation(value: Any, values: int = MAX_VALUE) -> int:
    given = parsing.table(value, ("shape", "length", "low"))
    shape, length = read_pattern(given)
    with located("low"):
        low = parsing.whole_number(given.get("low"), 1, values + 1 - span(shape, length))
    return with_low(pattern_code(shape, length), low)


@dataclass(frozen=True)
class BombPattern:
    shape: str
    length: int
    suits: str = "any"
    lows: tuple[int, ...] | None = None

    @classmethod
    def read(cls, value: Any) -> "BombPattern":
        given = parsing.table(value, ("shape", "length", "suits", "lows"))
        shape, length = read_pattern(given)
        with located("suits"):
            suits = parsing.one_of(given.get("suits", "any"), SUIT_RULES)
        lows = None
        if given.get("lows") is not None:
            with located("lows"):
                highest = MAX_VALUE + 1 - span(shape, length)
                lows = tuple(sorted({parsing.whole_number(x, 1, highest) for x in parsing.items(given["lows"], 1, 99)}))
        return cls(SHAPES[shape], length, suits, lows)

    def to_table(self) -> dict[str, Any]:
        plain = {"shape": self.shape, "length": self.length, "suits": self.suits}
        return plain if self.lows is None else {**plain, "lows": list(self.lows)}

    def __str__(self) -> str:
        suits = {"any": "", "same": "suited ", "alternating": "alternating "}[self.suits]
        lows = "" if self.lows is None else f" from {'/'.join(map(str, self.lows))}"
        return suits + (self.shape if self.length == 1 else f"{self.shape} of {self.length}") + lows

    def fill(self, bomb: BombCard) -> None:
        bomb.pattern = pattern_code(SHAPES.index(self.shape), self.length)
        bomb.lows = LANE if self.lows is None else sum(map(value_bit, self.lows))
        bomb.suits = SUIT_RULES.index(self.suits)
        bomb.flips = self.suits == "alternating" and self.shape == "run"
        if bomb.flips:
            bomb.masks[:] = [_ODD_VALUES | _EVEN_VALUES << 16, _EVEN_VALUES | _ODD_VALUES << 16]
        elif self.suits == "same":
            bomb.masks[:] = [SUIT_A, SUIT_B]
        else:
            # With two copies of a card, only a pair can be too one-sided to alternate.
            bomb.masks[:] = [ONCE if self.suits == "alternating" and self.length == 2 else ALL_CARDS] * 2
        bomb.ways[:] = [ways_within(tuple(bomb.masks), bomb.pattern, jokers) for jokers in range(MAX_JOKERS + 1)]


def _read_bombs(value: Any) -> tuple[BombPattern, ...]:
    patterns = []
    for letter, pattern in zip(BOMB_LETTERS, parsing.items(value, 0, MAX_BOMBS), strict=False):
        with located(f"bomb {letter}"):
            patterns.append(BombPattern.read(pattern))
    return tuple(patterns)


def _read_joker_limit(value: Any) -> int | None:
    return None if parsing.plain_name(value) in ("none", "no_limit") else parsing.whole_number(value, 0, MAX_JOKERS)


_READERS: dict[str, Callable[[Any], Any]] = {
    "hand_size": lambda value: parsing.whole_number(value, 1, MAX_CARDS // MIN_PLAYERS),
    "values": lambda value: parsing.whole_number(value, 2, MAX_VALUE),
    "jokers": lambda value: parsing.whole_number(value, 0, MAX_JOKERS),
    "max_jokers_per_play": _read_joker_limit,
    "jokers_after_turn": parsing.truth,
    "bomb_rotation": lambda value: parsing.one_of(value, ("every_trick", "when_played")),
    "bombs": _read_bombs,
    "turns": parsing.truth,
    "joker_penalty": lambda value: parsing.whole_number(value, 0, 10),
    "new_round": lambda value: parsing.one_of(value, ("reset", "keep")),
    "first_leader": lambda value: parsing.one_of(value, ("rotate", "winner")),
    "rounds": lambda value: parsing.whole_number(value, 1, 100),
}
RULE_KEYS = (*_READERS, "preset")


def overridden(*tables: Mapping[str, Any]) -> dict[str, Any]:
    """Tables of options as one, with presets spelled out. A later table wins, and so does a key over its preset."""
    merged: dict[str, Any] = {}
    for table in tables:
        given = parsing.table(table, RULE_KEYS, "rule")
        if "preset" in given:
            with located("preset"):
                merged |= PRESETS[parsing.one_of(given.pop("preset"), PRESETS)]
        merged |= given
    return merged


def rule_flag(key: str, value: Any) -> str:
    return f"{key}={value if isinstance(value, str) else 'none' if value is None else parsing.toml_value(value)}"


@dataclass(frozen=True)
class Rules:
    hand_size: int = 12
    values: int = 15
    jokers: int = 2
    max_jokers_per_play: int | None = None
    jokers_after_turn: bool = False
    bomb_rotation: str = "every_trick"
    bombs: tuple[BombPattern, ...] = (
        BombPattern("run", 2, "same"),
        BombPattern("set", 2, "same"),
        BombPattern("run", 3, "same"),
        BombPattern("set", 3),
        BombPattern("run", 4),
        BombPattern("set", 4),
    )
    turns: bool = True
    joker_penalty: int = 1
    new_round: str = "reset"
    first_leader: str = "rotate"
    rounds: int = 4

    def updated(self, changes: Mapping[str, Any]) -> "Rules":
        """These rules under a user's table of options. A key wins over the preset beside it."""
        read = {}
        for key, value in overridden(changes).items():
            with located(key):
                read[key] = _READERS[key](value)
        return dataclasses.replace(self, **read)

    def hand_size_for(self, players: int) -> int:
        return self.hand_size

    def check(self, players: int) -> None:
        if not MIN_PLAYERS <= players <= MAX_PLAYERS:
            raise InputError(f"players: a table seats {MIN_PLAYERS} to {MAX_PLAYERS}, not {players}")
        if self.hand_size <= self.jokers:
            raise InputError(f"hand_size = {self.hand_size} includes the jokers, so it must be above {self.jokers}")
        if players * self.hand_size > 4 * self.values:
            raise InputError(
                f"hand_size = {self.hand_size} for {players} players takes {players * self.hand_size} cards, but "
                f"values = {self.values} makes a deck of {4 * self.values}. "
                f"Allowed here: a hand_size of at most {4 * self.values // players}."
            )

    def to_table(self) -> dict[str, Any]:
        plain = {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}
        return {**plain, "bombs": [bomb.to_table() for bomb in self.bombs]}

    def differences(self, base: "Rules") -> dict[str, Any]:
        usual = base.to_table()
        return {key: value for key, value in self.to_table().items() if value != usual[key]}

    def changes(self, base: "Rules | None" = None) -> list[str]:
        """`KEY=VALUE` for each option that differs from `base` or the defaults, as `--rule` takes it."""
        return [rule_flag(key, value) for key, value in self.differences(base or Rules()).items()]

    def fill(self, target: RuleSet, players: int) -> None:
        for name in ("hand_size", "values", "jokers", "jokers_after_turn", "turns", "joker_penalty", "rounds"):
            setattr(target, name, getattr(self, name))
        target.players = players
        target.max_jokers_per_play = MAX_JOKERS if self.max_jokers_per_play is None else self.max_jokers_per_play
        target.rotate_when_played = self.bomb_rotation == "when_played"
        target.keep_between_rounds = self.new_round == "keep"
        target.winner_leads = self.first_leader == "winner"
        target.bomb_count = len(self.bombs)
        for pattern, bomb in zip(self.bombs, target.bombs, strict=False):
            pattern.fill(bomb)

    def score_range(self) -> tuple[int, int]:
        """The fewest and the most points that a round can give a player."""
        target = RuleSet()
        self.fill(target, MIN_PLAYERS)
        return score_range(target)

    def assumptions(self) -> list[str]:
        """The rules in force that no source confirms."""
        limit = self.max_jokers_per_play
        deck = "; ".join(f"{letter}: {bomb}" for letter, bomb in zip(BOMB_LETTERS, self.bombs, strict=False))
        return [
            f"Each player is dealt {self.hand_size} cards, jokers included.",
            f"A card left in hand costs 1 point, and a joker left costs {self.joker_penalty}.",
            f"The bomb cards are {deck}. Only a suited run of 2 is known to be printed."
            if deck
            else "There are no bomb cards.",
            "Every round starts at high tide with bomb A."
            if self.new_round == "reset"
            else "The tide and the bomb stack carry over between rounds.",
            "The first lead moves on one seat each round."
            if self.first_leader == "rotate"
            else "Whoever went out leads the next round.",
            "A formation may be all jokers." if limit is None else f"A formation may hold at most {limit} joker(s).",
            "A joker may replace a card that its player holds, and its face stays unseen.",
            "Runs may mix suits and do not wrap. A play must be as long as the formation on the table.",
            "Tied players share the win.",
        ]
