"""The rule options as a form for the page, the rules that such a form gives, and those rules in words."""

import contextlib
import functools
import re
import secrets
from collections.abc import Mapping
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


def _field(option: Option, value: Any) -> Json:
    field = {"key": option.key, "label": label(option.key), "value": value, "assumed": option.source == "A"}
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
            return field | {"kind": "by size", "help": f"{about}: {least} to {most}.", "usual": option.default}
        case Whole(least, most):
            return field | {"kind": "number", "help": f"{about}: {least} to {most}."}


def _typed(key: str, value: Any) -> Any:
    """Numbers side by side are a list. A text in brackets is TOML, as browsers remember it from an earlier form."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        with contextlib.suppress(InputError):
            return rules_from_flags([f"{key}={' '.join(value.split())}"])[key]
    if isinstance(value, str) and key == "card_penalty" and re.fullmatch(r"\s*\d+([\s,;]+\d+)+[\s,;]*", value):
        return re.findall(r"\d+", value)
    return value


def _bomb_check(written: Any) -> Json:
    try:
        BombPattern.read(written)
    except InputError as error:
        return {"error": in_words(str(error).removeprefix("counts: "))}
    return drawn_bombs(Rules().updated({"bombs": [written]}))[0]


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
    """`given` are the options of the command line, which the form proposes."""

    def __init__(self, given: Mapping[str, Any]) -> None:
        self.proposed = Rules().updated(given)
        # What a browser remembers of earlier visits must not beat the command line, so it is kept under this mark.
        self._start = secrets.token_hex(4) if given else None

    def shown(self) -> Json:
        values = self.proposed.to_table()
        return {
            "fields": [_field(option, values[option.key]) for option in OPTIONS],
            "presets": PRESETS,
            "start": self._start,
            "given": list(map(with_suit_names, self.proposed.sentences())),
        }

    def read(self, changes: Json) -> Rules:
        table = parsing.table(changes, RULE_KEYS, "rule")
        return self.proposed.updated({key: _typed(key, value) for key, value in table.items()})

    def checked(self, changes: Json, players: int | None) -> Json:
        """The rules in words, or else the error of each field. `bombs` has a picture or an error for each card."""
        errors, valid = {}, {}
        for key, value in parsing.table(changes, RULE_KEYS, "rule").items():
            try:
                valid[key] = self.read({key: value}).to_table().get(key)
            except InputError as error:
                errors[key] = in_words(str(error).removeprefix(f"{key}: "))
        bombs = valid.get("bombs", changes.get("bombs", self.proposed.to_table()["bombs"]))
        checks = list(map(_bomb_check, bombs[:MAX_BOMBS])) if isinstance(bombs, list) else []
        answer = {"errors": errors, "bombs": checks, "values": valid}
        if errors:
            return answer
        rules = self.read(changes)
        try:
            rules.check(players or MIN_PLAYERS)
        except InputError as error:
            key = "card_penalty" if str(error).startswith("card_penalty") else "hand_size"
            return answer | {"errors": {key: in_words(error)}}
        return answer | {
            "rules": described(rules),
            "changes": list(map(with_suit_names, rules.sentences(self.proposed))),
        }
