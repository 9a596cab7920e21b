"""Decides where the shipped network must first learn a table's rules, and gives it the weights for them."""

import dataclasses
import functools
import io
from collections.abc import Container
from typing import Any

import numpy as np

from ..formats.rules import Rules
from ..players import trained
from ..players.bots import Bot
from .weights import SHIPPED, Trained, load

GENERATIONS = 6  # the usual `adapt`
# Besides the defaults. With these, a training gains the shipped weights less than 0.15 points a round at any table.
_KNOWN: dict[str, Container[Any]] = {
    "hand_size": range(10, 16),
    "values": (13, 14),
    "max_jokers_per_play": (1, 2, 3),
    "max_jokers_per_bomb": (1, 2, 3),
    "bomb_rotation": ("when_played",),
    "joker_penalty": range(4),
    "out_bonus": range(4),
    "jokers_after_turn": (True,),
    "play_after_turn": ("optional",),
    "new_round": ("keep",),
}


@functools.cache
def _shipped() -> Trained:
    return load(SHIPPED)


def knows(rules: Rules) -> bool:
    """Whether the shipped weights need no training here. docs/players.md has what a training gains just beyond."""
    unknown = {key: value for key, value in rules.differences(Rules()).items() if value not in _KNOWN.get(key, ())}
    bombs = unknown.pop("bombs", [])
    return not unknown and sorted(map(str, bombs)) in ([], sorted(map(str, Rules().to_table()["bombs"])))


@functools.lru_cache(maxsize=64)
def _adapted(rules: Rules, players: int, generations: int) -> tuple[Trained, bytes]:
    from .train.adapting import adapted_weights  # the trainer is slow to import

    content = adapted_weights(rules, players, generations)
    return load(io.BytesIO(content)), content


def with_weights_for(bot: Bot, rules: Rules, players: int) -> Bot:
    """Adapt a player to this table, if it has the parameter `adapt` and the shipped weights."""
    generations, weights = bot.parameters.get("adapt"), bot.parameters.get("weights")
    if (
        not isinstance(generations, int)
        or not isinstance(weights, np.ndarray)
        or not np.array_equal(weights, _shipped().weights)
    ):
        return bot
    rules = rules.within_a_round(players).updated({"first_leader": "rotate"})
    if generations <= 0 or knows(rules):
        return dataclasses.replace(bot, trained_on=None)
    network, content = _adapted(rules, players, generations)
    parts: dict[str, Any] = {name: getattr(network, name) for name in ("weights", "screen") if name in bot.parameters}
    return dataclasses.replace(bot.with_parameters(parts), trained_on=None, adapted=content)


trained.ADAPTERS.append(with_weights_for)
