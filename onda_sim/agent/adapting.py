"""Decides where the shipped network must learn a table's rules before it sits down, and gives it the weights for them."""

import dataclasses
import functools
import io

import numpy as np

from ..formats.rules import Rules
from ..players import trained
from ..players.bots import Bot
from .weights import SHIPPED, Trained, load

GENERATIONS = 8  # the usual `adapt`


@functools.cache
def _shipped() -> Trained:
    return load(SHIPPED)


def knows(rules: Rules, players: int) -> bool:
    """Whether a short training would gain the shipped weights less than 0.15 points a round at this table."""
    return not rules.changes()


@functools.lru_cache(maxsize=64)
def _adapted(rules: Rules, players: int, generations: int) -> tuple[Trained, bytes]:
    from .train.adapting import adapted_weights  # the trainer is slow to import

    content = adapted_weights(rules, players, generations)
    return load(io.BytesIO(content)), content


def with_weights_for(bot: Bot, rules: Rules, players: int) -> Bot:
    """A player with the parameter `adapt` and the shipped weights, as it plays at this table. Any other is unchanged."""
    generations, weights = bot.parameters.get("adapt"), bot.parameters.get("weights")
    if (
        not isinstance(generations, int)
        or not isinstance(weights, np.ndarray)
        or not np.array_equal(weights, _shipped().weights)
    ):
        return bot
    rules = rules.within_a_round(players).updated({"first_leader": "rotate"})
    if generations <= 0 or knows(rules, players):
        return dataclasses.replace(bot, trained_on=None)
    network, content = _adapted(rules, players, generations)
    parts = {name: getattr(network, name) for name in ("weights", "screen") if name in bot.parameters}
    return dataclasses.replace(bot.with_parameters(parts), trained_on=None, adapted=content)


trained.ADAPTERS.append(with_weights_for)
