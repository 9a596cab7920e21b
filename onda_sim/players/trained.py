"""Seats a trained player under a table's rules. The bundled ones adapt to them, and a user's own gets a warning.

A strategy says what it knows in `TRAINED_ON`: for "players" and for any rule, the list of values that it knows. A rule
that it leaves out is known only at its default. The rounds and who leads them never matter.
"""

import json
import shlex
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from ..formats.rules import Rules, rule_flag
from .bots import Bot, split_spec
from .fallback import tell_once

ORDINARY_BOMBS = "any singles, sets and runs of up to 4 cards"
_OTHER_BOMBS = "these bombs"
# The network stands above this package. When it is imported, it hands in the function that fits its weights to a table.
ADAPTERS: list[Callable[[Bot, Rules, int], Bot]] = []


def _is_ordinary(bomb: dict[str, Any]) -> bool:
    plain = "counts" not in bomb and "lows" not in bomb
    return plain and bomb["length"] <= 4 and bomb["suits"] in ("any", "same", "alternating")


def _as_stored(value: Any) -> Any:
    return json.loads(json.dumps(value))


def unknown_rules(trained_on: dict[str, Any], rules: Rules, players: int) -> list[str]:
    """`KEY=VALUE` for each rule of this table that a player was not trained on."""
    usual, unknown = Rules().to_table(), []
    for key, value in rules.to_table().items():
        known = trained_on.get(key, [usual[key]])
        if known == ORDINARY_BOMBS:
            fits = all(map(_is_ordinary, value))
        elif key == "hand_size" and isinstance(value, dict):
            fits = _as_stored(value) in _as_stored(known) or _as_stored(value).get(str(players), usual[key]) in known
        else:
            fits = key in ("rounds", "first_leader") or _as_stored(value) in _as_stored(known)
        if not fits:
            unknown.append(_OTHER_BOMBS if key == "bombs" else rule_flag(key, value))
    if players not in trained_on.get("players", [players]):
        unknown.append(f"{players} players")
    return unknown


def outside_training(bots: Iterable[Bot], rules: Rules, players: int) -> list[str]:
    """A sentence for each player, or player that one of them names, that was not trained on this table."""
    sentences = []
    for bot in (member for seated in bots for member in seated.family()):
        if isinstance(bot.trained_on, dict) and (unknown := unknown_rules(bot.trained_on, rules, players)):
            name = Path(split_spec(bot.label)[0]).stem
            sentences.append(f"{name} was not trained on {', '.join(unknown)}, and may play badly.")
    return list(dict.fromkeys(sentences))


def training_command(rules: Rules, players: int) -> str:
    return shlex.join(["onda", "train", *rules.flags(), "--table-size", str(players)])


def _adapted(bot: Bot, rules: Rules, players: int) -> Bot:
    """A player fitted to a table, with those that it names. Its `adapt` holds for them too."""
    for name, named in bot.parameters.items():
        if isinstance(named, Bot):
            handed = {"adapt": bot.parameters["adapt"]} if "adapt" in bot.parameters.keys() & named.parameters else {}
            bot = bot.with_parameters({name: _adapted(named.with_parameters(handed), rules, players)})
    for adapter in ADAPTERS:
        bot = adapter(bot, rules, players)
    return bot


def seated_under(bot: Bot, rules: Rules, players: int) -> Bot:
    """A player as it plays at this table, with the players that it names. It may have to train first."""
    if not rules.fits(players):
        return bot
    bot = _adapted(bot, rules, players)
    for sentence in outside_training([bot], rules, players):
        tell_once(f"{sentence} To train a player for this table:\n  {training_command(rules, players)}")
    return bot
