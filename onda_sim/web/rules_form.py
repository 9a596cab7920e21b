"""The rule options as a form for the page, and the rules that such a form gives."""

from collections.abc import Mapping
from typing import Any

from ..formats import parsing
from ..formats.rules import RULE_KEYS, Rules, allowed_text, rule_flag
from ..formats.settings import rules_from_flags
from ..game.options import OPTIONS, PRESETS, Either, Option, Switch


def _typed(key: str, value: Any) -> str:
    """As after the `=` of `--rule`."""
    return rule_flag(key, value).partition("=")[2]


def _field(option: Option, value: Any) -> dict[str, Any]:
    choices: tuple[Any, ...] = ()
    if isinstance(option.kind, Switch):
        choices = True, False
    elif isinstance(option.kind, Either):
        choices = option.kind.first, option.kind.second
    return {
        "key": option.key,
        "value": _typed(option.key, value),
        "choices": [{"value": _typed(option.key, one), "text": option.says(one)} for one in choices],
        "help": f"{option.help.partition('. O ')[0].rstrip('.')}. Allowed: {allowed_text(option)}.".replace("`", ""),
        "assumed": option.source == "A",
    }


def form_of(rules: Rules) -> dict[str, Any]:
    values = rules.to_table()
    return {
        "fields": [_field(option, values[option.key]) for option in OPTIONS],
        "presets": {name: {key: _typed(key, value) for key, value in own.items()} for name, own in PRESETS.items()},
    }


def read_form(given: Any, usual: Rules) -> Rules:
    """Only ever a table of options: elsewhere a text would name a file of rules."""
    table: Mapping[str, Any] = parsing.table({} if given is None else given, RULE_KEYS, "rule")
    typed = [f"{key}={' '.join(value.split())}" for key, value in table.items() if isinstance(value, str)]
    return usual.updated({**table, **rules_from_flags(typed)})


def sentences_of(rules: Rules) -> dict[str, list[str]]:
    """For a newcomer: the rules in force that a source confirms, and the others."""
    changed = rules.differences(Rules())
    known = [option for option in OPTIONS if option.source != "A" and option.key not in changed]
    confirmed = [option.says(option.default).replace("(s)", "s") for option in known]
    return {"confirmed": confirmed, "assumed": rules.assumptions()}
