"""Warns when a trained player is seated outside the rules that it was trained on.

A strategy says what those are in `TRAINED_ON`: for "players" and for any rule, the list of values that it knows. A rule
that it leaves out is known only at its default. The number of rounds never matters.
"""

import contextlib
import json
import shlex
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ..formats.rules import Rules, rule_flag
from .bots import Bot, split_spec

ORDINARY_BOMBS = "any singles, sets and runs of up to 4 cards"
_OTHER_BOMBS = "these bombs"
_given: set[tuple[str, str]] = set()
_trainings = 0  # that are going on, on any thread


@contextlib.contextmanager
def unwarned() -> Iterator[None]:
    """For training, whose whole point is to seat a player outside what it knows."""
    global _trainings
    _trainings += 1
    try:
        yield
    finally:
        _trainings -= 1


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
            fits = key == "rounds" or _as_stored(value) in _as_stored(known)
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


def warn_outside_training(bots: Iterable[Bot], rules: Rules, players: int) -> None:
    """On stderr, and once for each player and set of unknown rules."""
    for sentence in outside_training(bots, rules, players):
        warning = sentence, repr(rules.to_table()["bombs"]) if _OTHER_BOMBS in sentence else ""
        if not _trainings and warning not in _given:
            _given.add(warning)
            advice = "To fit a player to these rules, run `onda train --rules FILE` with a file of them, or:"
            print(f"Warning: {sentence} {advice}\n  {training_command(rules, players)}", file=sys.stderr)
