"""Teaches the shipped network the rules of a table, briefly, and keeps the result in the cache."""

import threading

from ...formats.rules import Rules
from ...game.rng import derived_seed
from ...jit import cache
from ...jobs.runner import Runner
from ...players.bots import BotLoader
from ...version import VERSION
from .curriculum import OneGame
from .files import Progress
from .training import Plan, Training

LESSONS: dict[str, tuple[int, int]] = {}  # of each training in this process: the generations done, and all of them
_GATE_GAMES = 2000
_ONE_AT_A_TIME = threading.Lock()


def _trained(key: str, rules: Rules, players: int, generations: int) -> bytes:
    """Each generation is kept in the cache, so that Ctrl-C loses nothing. The seed is one that no run can have."""
    plan = Plan(OneGame(rules, [players]), generations, derived_seed(0, "adapting"), _GATE_GAMES, from_scratch=False)
    saved = cache.read(key, "training")
    training = Training(
        plan, BotLoader().load("expert"), Runner(progress=False), saved and Progress.read(saved)[0] or None
    )
    try:
        LESSONS[key] = training.progress.generation, generations
        for _ in training.run("Teaching expert these rules"):
            cache.write(key, "training", training.progress.checkpoint({}))
            LESSONS[key] = training.progress.generation, generations
    finally:
        del LESSONS[key]
    return training.progress.weights_file(plan.curriculum.trained_on)


def adapted_weights(rules: Rules, players: int, generations: int) -> bytes:
    """A file of weights for one table. If another command is training the same, this waits for that."""
    key = cache.key_of("adapted", VERSION, rules.changes(), players, generations)
    if weights := cache.read(key, "weights"):
        return weights
    with _ONE_AT_A_TIME, cache.locked(key):
        weights = cache.read(key, "weights") or _trained(key, rules, players, generations)
        cache.write(key, "weights", weights)
        cache.drop(key, "training")
    return weights
