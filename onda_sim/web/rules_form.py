"""The rule options as a form for the page, the rules that such a form gives, and those rules in words."""

import contextlib
import functools
import re
from collections.abc import Mapping, Sequence
from typing import Any

from ..coach.review.scenes import drawn_bombs, with_suit_names
from ..errors import InputError
from ..formats import parsing
from ..formats.patterns import BombPattern
from ..formats.rules import RULE_KEYS, Rules
from ..formats.settings import rules_from_flags
from ..game.options import (
    MAX_BOMBS,
    MAX_PLAYERS,
    MIN_PLAYERS,
    OPTIONS,
    PRESETS,
    Either,
    Option,
    Patterns,
    Switch,
    Whole,
    WholeByTableSize,
    WholeByValue,
    WholeOrAsOther,
    WholeOrNoLimit,
)
from .wording import in_words, label

Json = dict[str, Any]
_TABLE_SIZES = range(MIN_PLAYERS, MAX_PLAYERS + 1)


def _sentence(option: Option, value: Any) -> str:
    """An option's value in words. `Rules` words only differences, so this compares it with some other value."""
    other = next(one for one in _choices(option) if one != value)
    return Rules().updated({option.key: value}).sentences(Rules().updated({option.key: other}))[0]


def _choices(option: Option) -> list[Any]:
    match option.kind:
        case Switch():
            return [True, False]
        case Either(first, second, more):
            return [first, second, *more]
        case WholeOrNoLimit(least, most) | WholeOrAsOther(least, most):
            return [option.default, *range(least, most + 1)]
        case Whole(least, most):
            return [least, most]
    return []


def _field(option: Option) -> Json:
    field = {"key": option.key, "label": label(option.key), "assumed": option.source == "A"}
    about = option.help.partition(". ")[0].rstrip(".")
    match option.kind:
        case Patterns():
            return field | {"kind": "bombs", "most": MAX_BOMBS}
        case Switch() | Either() | WholeOrNoLimit() | WholeOrAsOther():
            choices = [{"value": one, "text": _sentence(option, one)} for one in _choices(option)]
            return field | {"kind": "choice", "choices": choices}
        case WholeByValue(least, most):
            ways = f"{least} to {most}, the word value, or a number for each value, as in 1 1 2 2 …"
            return field | {"kind": "text", "help": f"{about}: {ways}"}
        case WholeByTableSize(least, most):
            return field | {"kind": "by size", "help": f"{about}: {least} to {most}."}
        case Whole(least, most):
            return field | {"kind": "number", "help": f"{about}: {least} to {most}."}


def _typed(key: str, value: Any) -> Any:
    """A field's text as an option's value: numbers side by side are a list, and a text in brackets is TOML."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        with contextlib.suppress(InputError):
            return rules_from_flags([f"{key}={' '.join(value.split())}"])[key]
    if isinstance(value, str) and key == "card_penalty" and re.fullmatch(r"\s*\d+([\s,;]+\d+)+[\s,;]*", value):
        return re.findall(r"\d+", value)
    return value


def _bomb_check(written: Any, rules: Rules) -> Json:
    """A bomb card's picture, or else why these rules cannot have it. The usual cards are never refused."""
    try:
        bomb = BombPattern.read(written)
        if rules.bombs != Rules().bombs:
            bomb.check(rules.values, rules.jokers_in_a_bomb)
    except InputError as error:
        return {"error": in_words(str(error).removeprefix("counts: "))}
    return drawn_bombs(rules.updated({"bombs": [written]}))[0]


@functools.lru_cache(maxsize=32)
def described(rules: Rules) -> Json:
    """Some rules for the page that teaches them. The sentences are those that a source confirms, and the others."""
    changed, options = rules.differences(Rules()), rules.to_table()
    sourced = [option for option in OPTIONS if option.source != "A" and option.key not in changed]
    confirmed = [_sentence(option, options[option.key]) for option in sourced]
    return {
        "options": options,
        "has": {f"{word}s": word not in rules.switched_off for word in ("joker", "turn", "bomb")},
        "hand_sizes": {players: rules.hand_size_for(players) for players in _TABLE_SIZES},
        "rounds": {players: rules.rounds_for(players) for players in _TABLE_SIZES},
        "bombs": drawn_bombs(rules),
        "confirmed": [text for text in confirmed if not rules.is_idle(text)],
        "assumed": list(map(with_suit_names, rules.assumptions())),
    }


class RulesForm:
    """Reads what a form sends. `given` are the options of the command line, and `flags` its words for them."""

    def __init__(self, given: Mapping[str, Any], flags: Sequence[str] = ()) -> None:
        self.given = Rules().updated(given)
        self.flags = list(flags) or self.given.flags()

    def shown(self, in_force: Rules) -> Json:
        return {
            "fields": list(map(_field, OPTIONS)),
            "presets": PRESETS,
            "usual": Rules().to_table(),
            "given": self.given.to_table() if self.flags else None,
            "in_force": in_force.to_table(),
        }

    def as_typed(self, values: Json) -> Rules:
        """The rules of some fields, which need not go together yet. The command line gives those that are left out."""
        table = parsing.table(values, RULE_KEYS, "rule")
        return self.given.updated({key: _typed(key, value) for key, value in table.items()})

    def read(self, values: Json) -> Rules:
        """The rules for a new game."""
        rules = self.as_typed(values)
        rules.check_bombs()
        return rules

    def checked(self, values: Json, players: int | None) -> Json:
        """The rules in words, or else the error of each field. `bombs` has a picture or an error for each card."""
        errors, rules = {}, self.given
        for key, value in parsing.table(values, RULE_KEYS, "rule").items():
            try:
                rules = rules.updated({key: _typed(key, value)})
            except InputError as error:
                errors[key] = in_words(str(error).removeprefix(f"{key}: "))
        valid = {key: value for key, value in rules.to_table().items() if key not in errors}
        bombs = valid.get("bombs", values.get("bombs"))
        checks = [_bomb_check(bomb, rules) for bomb in bombs[:MAX_BOMBS]] if isinstance(bombs, list) else []
        if not errors:
            if impossible := [check["error"] for check in checks if "error" in check]:
                errors["bombs"] = impossible[0]
            try:
                rules.check(players or MIN_PLAYERS)
            except InputError as error:
                errors["card_penalty" if str(error).startswith("card_penalty") else "hand_size"] = in_words(error)
        answer = {"errors": errors, "bombs": checks, "values": valid}
        if errors:
            return answer
        return answer | {"rules": described(rules), "changes": list(map(with_suit_names, rules.sentences()))}
