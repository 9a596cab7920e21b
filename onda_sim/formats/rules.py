"""The rule options as users write them: read by their declarations, checked, and copied into the engine's `RuleSet`."""

import dataclasses
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ..errors import InputError
from ..game.cards import MAX_VALUE
from ..game.moves import VARIANT_BITS, pattern_code
from ..game.options import (
    FIXED_ASSUMPTIONS,
    MAX_BOMBS,
    MAX_PLAYERS,
    MIN_PLAYERS,
    OPTIONS,
    PRESETS,
    SETTINGS,
    USUAL_HAND_SIZE,
    USUAL_ROUNDS,
    Either,
    Option,
    Patterns,
    RuleSet,
    Switch,
    Whole,
    WholeByTableSize,
    WholeByValue,
    WholeOrAsOther,
    WholeOrNoLimit,
)
from ..game.patterns import Shape
from ..game.scoring import score_range
from . import parsing
from .parsing import located
from .patterns import BombPattern

BOMB_LETTERS = "ABCDEFGH"
_BY_KEY = {option.key: option for option in OPTIONS}
RULE_KEYS = (*_BY_KEY, "preset")


def _read_bombs(value: Any) -> tuple[BombPattern, ...]:
    patterns = []
    for letter, pattern in zip(BOMB_LETTERS, parsing.items(value, 0, MAX_BOMBS), strict=False):
        with located(f"bomb {letter}"):
            patterns.append(BombPattern.read(pattern))
    return tuple(patterns)


def _read_by_table_size(kind: Whole, value: Mapping[Any, Any]) -> tuple[tuple[int, int], ...]:
    sizes: dict[int, int] = {}
    for written, cards in value.items():
        with located(f"table size {written}"):
            players = parsing.whole_number(written, MIN_PLAYERS, MAX_PLAYERS)
            if players in sizes:
                raise InputError("it stands twice")
            sizes[players] = parsing.whole_number(cards, kind.least, kind.most)
    return tuple(sorted(sizes.items()))


def _read_option(option: Option, value: Any) -> Any:
    match option.kind:
        case Switch():
            return parsing.truth(value)
        case Either(first, second, more):
            return parsing.one_of(value, (first, second, *more))
        case Patterns():
            return _read_bombs(value)
        case WholeOrNoLimit() if parsing.plain_name(value) in ("none", "no_limit"):
            return None
        case WholeByTableSize() as kind if isinstance(value, Mapping):
            return _read_by_table_size(kind, value) or option.default
        case WholeOrAsOther(_, most) if parsing.plain_name(value) in ("none", "no_limit"):
            return most
        case WholeOrAsOther() if isinstance(value, str) and re.search("[A-Za-z]{2}", value):
            return parsing.one_of(value, [option.default])
        case WholeByValue() if isinstance(value, str) and re.search("[A-Za-z]{2}", value):
            return parsing.one_of(value, ["value"])
        case WholeByValue(least, most) if isinstance(value, list | tuple):
            return tuple(parsing.whole_number(entry, least, most) for entry in parsing.items(value, 2, MAX_VALUE))
        case Whole(least, most):
            return parsing.whole_number(value, least, most)


def _written(option: Option, value: Any) -> Any:
    """An option's value as a user would write it."""
    if isinstance(option.kind, Patterns):
        return [bomb.to_table() for bomb in value]
    if isinstance(option.kind, WholeByTableSize) and isinstance(value, tuple):
        return {str(players): cards for players, cards in value}
    return list(value) if isinstance(value, tuple) else value


def _merged(key: str, earlier: Any, later: Any) -> Any:
    """The later value of an option. If it goes by table size, the earlier one holds at the sizes it leaves out."""
    if earlier is None or not isinstance(later, Mapping) or not isinstance(_BY_KEY[key].kind, WholeByTableSize):
        return later
    sizes = earlier if isinstance(earlier, Mapping) else dict.fromkeys(range(MIN_PLAYERS, MAX_PLAYERS + 1), earlier)
    return {str(size): value for table in (sizes, later) for size, value in table.items()}


def overridden(*tables: Mapping[str, Any]) -> dict[str, Any]:
    """Tables of options as one, with presets spelled out. A later table wins, and so does a key over its preset."""
    merged: dict[str, Any] = {}
    for table in tables:
        given = parsing.table(table, RULE_KEYS, "rule")
        if "preset" in given:
            with located("preset"):
                merged |= PRESETS[parsing.one_of(given.pop("preset"), PRESETS)]
        merged |= {key: _merged(key, merged.get(key), value) for key, value in given.items()}
    return merged


def rule_flag(key: str, value: Any) -> str:
    return f"{key}={value if isinstance(value, str) else 'none' if value is None else parsing.toml_value(value)}"


def _with_plurals(sentence: str) -> str:
    """Settles each plural: "1 joker(s)" becomes "1 joker", and "2 joker(s)" becomes "2 jokers"."""
    return re.sub(r"\b(\d+)( \w+)\(s\)", lambda found: found[1] + found[2] + ("" if found[1] == "1" else "s"), sentence)


if TYPE_CHECKING:

    @dataclasses.dataclass(frozen=True)
    class _Values:
        def __getattr__(self, key: str) -> Any: ...
else:
    _Values = dataclasses.make_dataclass(
        "_Values", [(option.key, Any, _read_option(option, option.default)) for option in OPTIONS], frozen=True
    )


class Rules(_Values):
    """The rules of a game: a value for each option, as an attribute named by its key. `Rules()` has the defaults."""

    def updated(self, changes: Mapping[str, Any]) -> "Rules":
        """These rules under a user's table of options. A key wins over the preset beside it."""
        read = {}
        for key, value in overridden(changes).items():
            with located(key):
                read[key] = _read_option(_BY_KEY[key], value)
        return dataclasses.replace(self, **read)

    def hand_size_for(self, players: int) -> int:
        return self._word(_BY_KEY["hand_size"], players)

    def rounds_for(self, players: int) -> int:
        return self._word(_BY_KEY["rounds"], players)

    def at_table(self, players: int) -> "Rules":
        """The same rules for one table size, where `rounds` is a plain number."""
        return self.updated({"rounds": self.rounds_for(players)})

    def check(self, players: int) -> None:
        """Refuse options that do not go together, or that this table cannot be dealt under."""
        if not MIN_PLAYERS <= players <= MAX_PLAYERS:
            raise InputError(f"players: a table seats {MIN_PLAYERS} to {MAX_PLAYERS}, not {players}")
        size = self.hand_size_for(players)
        if size <= self.jokers:
            raise InputError(f"hand_size = {size} includes the jokers, so it must be above {self.jokers}")
        if players * size > 4 * self.values:
            raise InputError(
                f"hand_size = {size} for {players} players takes {players * size} cards, but "
                f"values = {self.values} makes a deck of {4 * self.values}. "
                f"Allowed here: a hand_size of at most {4 * self.values // players}."
            )
        if isinstance(self.card_penalty, tuple) and len(self.card_penalty) != self.values:
            raise InputError(
                f"card_penalty needs an entry for each of the {self.values} values, and has {len(self.card_penalty)}"
            )

    @property
    def jokers_in_a_bomb(self) -> int:
        """The most jokers that a player can spend on one bomb."""
        return min(self.jokers, self._word(_BY_KEY["max_jokers_per_bomb"], MIN_PLAYERS))

    @property
    def switched_off(self) -> list[str]:
        """Which of "joker", "turn" and "bomb" this game lacks."""
        has = {"joker": self.jokers, "turn": self.jokers and self.turns, "bomb": self.bombs}
        return [word for word, present in has.items() if not present]

    def is_idle(self, sentence: str) -> bool:
        """Whether some words are about what this game lacks."""
        return any(re.search(rf"\b{word}", sentence, re.IGNORECASE) for word in self.switched_off)

    def check_bombs(self, wholly: bool = True) -> None:
        """Refuse a typed bomb that the deck cannot make. Stored games are not asked this, as they may hold one.

        A flag may change the deck under a file's bombs, so there a bomb need not fit `wholly`: one of its lows will do.
        """
        for letter, bomb in zip(BOMB_LETTERS, self.bombs if self.bombs != Rules().bombs else (), strict=False):
            with located(f"bombs: bomb {letter}"):
                asked = bomb if wholly else dataclasses.replace(bomb, suits="any", lows=bomb.lows and bomb.lows[:1])
                asked.check(self.values, self.jokers_in_a_bomb)

    def fits(self, players: int) -> bool:
        try:
            self.check(players)
        except InputError:
            return False
        return True

    def to_table(self) -> dict[str, Any]:
        return {option.key: _written(option, getattr(self, option.key)) for option in OPTIONS}

    def differences(self, base: "Rules") -> dict[str, Any]:
        changed = [option for option in OPTIONS if getattr(self, option.key) != getattr(base, option.key)]
        return {option.key: _written(option, getattr(self, option.key)) for option in changed}

    def changes(self, base: "Rules | None" = None) -> list[str]:
        """`KEY=VALUE` for each option that differs from `base` or the defaults, as `--rule` takes it."""
        return [rule_flag(key, value) for key, value in self.differences(base or Rules()).items()]

    def flags(self) -> list[str]:
        """The words of a command line that set these rules."""
        return [word for change in self.changes() for word in ("--rule", change)]

    def _card_penalties(self) -> list[int]:
        if isinstance(self.card_penalty, tuple):
            return list(self.card_penalty)
        return list(range(1, self.values + 1)) if self.card_penalty == "value" else [self.card_penalty] * self.values

    def _word(self, option: Option, players: int) -> int:
        value = getattr(self, option.key)
        match option.kind:
            case Either(_, second):
                return value == second
            case Patterns():
                return len(value)
            case WholeOrNoLimit(_, most) if value is None:
                return most
            case WholeByTableSize() if isinstance(value, tuple):
                return dict(value).get(players, option.default)
            case WholeOrAsOther(other=other) if value == option.default:
                return self._word(_BY_KEY[other], players)
            case WholeByValue() if not isinstance(value, int):
                return -1
        return value

    def fill(self, target: RuleSet, players: int) -> None:
        for option in OPTIONS:
            setattr(target, option.field, self._word(option, players))
        penalties = self._card_penalties()
        target.players, target.card_penalties[: len(penalties)] = players, penalties
        target.loser_leads = self.first_leader == "loser"
        target.unusual_bits = VARIANT_BITS | (pattern_code(Shape.RUN, 0) if target.suited_runs else 0)
        for pattern, bomb in zip(self.bombs, target.bombs, strict=False):
            pattern.fill(bomb, self.all_joker_plays)

    def constants(self) -> dict[str, int]:
        """What a long run compiles in. Only the default game has any, so that all others share one program."""
        if self.differences(Rules()).keys() - {"hand_size", "jokers", "rounds"}:
            return {}
        target = RuleSet()
        self.fill(target, MIN_PLAYERS)
        target.unusual_bits = 0  # no default bomb brings another pattern to the table
        return {name: getattr(target, name) for name in sorted(SETTINGS)}

    def score_range(self) -> tuple[int, int]:
        """The fewest and the most points that a round can give a player, at any table size."""
        target = RuleSet()
        self.fill(target, max(range(MIN_PLAYERS, MAX_PLAYERS + 1), key=self.hand_size_for))
        return score_range(target)

    @property
    def stakes(self) -> float:
        """How many points a round is played for, where the default rules have 1."""
        least, most = self.score_range()
        return max(most - least, 1) / USUAL_HAND_SIZE

    def within_a_round(self, players: int) -> "Rules":
        """The same rules at one table size, with the usual number of rounds."""
        return self.updated({"rounds": USUAL_ROUNDS, "hand_size": self.hand_size_for(players)})

    def _sentence(self, option: Option) -> str:
        said = _with_plurals(option.says(getattr(self, option.key)))
        return said if self.jokers else said.replace(", jokers included", "")

    def sentences(self, base: "Rules | None" = None) -> list[str]:
        """What differs from `base` or the defaults, in words."""
        return [self._sentence(_BY_KEY[key]) for key in self.differences(base or Rules())]

    def assumptions(self) -> list[str]:
        """The rules in force that no source confirms: our own guesses, and whatever was changed."""
        changed = self.differences(Rules())
        unconfirmed = [option for option in OPTIONS if option.source == "A" or option.key in changed]
        said = {self._sentence(option): option.key in changed for option in unconfirmed}
        said |= dict.fromkeys(FIXED_ASSUMPTIONS, False)
        return [sentence for sentence, is_changed in said.items() if is_changed or not self.is_idle(sentence)]
