"""Fits `expert`'s weights by self-play.

A generation plays fresh deals, forks a few other choices at each of expert's decisions, and moves the weights
towards the differences in margin that the forks found. The next generation plays with the new weights.
"""

import io
import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy import sparse
from tqdm import tqdm

from ..engine.forks import ROW_EFFECT, ROW_LEVELS, ForkObserver
from ..engine.probes import OPTION, describe_all, options_probe
from ..files import STRATEGIES, write_atomically
from ..formats.rules import Rules
from ..game.rng import derived_seed
from ..game.scoring import MARGIN_UNIT
from ..jobs.jobs import Job, rotations
from ..jobs.runner import Runner
from ..players.bots import BotLoader
from ..players.importing import import_script

# Each table's opponents and rules. The default game against itself gets the most weight.
_SELF = "expert"
_TABLES: list[tuple[list[str], dict[str, object]]] = [
    *[([_SELF] * 3, {})] * 6,
    *[(["greedy"] * 3, {})] * 2,
    ([_SELF, "greedy", "tidy"], {}),
    ([_SELF], {}),
    ([_SELF] * 2, {}),
    ([_SELF] * 4, {}),
    ([_SELF] * 3, {"preset": "online"}),
    ([_SELF, "greedy"], {"preset": "online", "new_round": "keep"}),
]
_RARE_RULES: list[dict[str, object]] = [
    {"joker_penalty": 0},
    {"joker_penalty": 3},
    {"hand_size": 9, "jokers": 1},
    {"hand_size": 15, "jokers": 3},
    {"jokers_after_turn": True, "values": 12},
    {"turns": False, "max_jokers_per_play": 2},
    {"max_jokers_per_play": 0, "bombs": []},
]
_GAMES_A_TABLE = 48
_FORKS_A_STEP = 1024
_FIRST_RATE, _LAST_RATE = 2e-3, 4e-5
_DECAY = 2e-3  # pulls rows that are seldom seen towards zero


class _Adam:
    def __init__(self, weights: np.ndarray) -> None:
        self.weights, self.steps = weights, 0
        self._mean, self._square = np.zeros_like(weights), np.zeros_like(weights)

    def step(self, gradient: np.ndarray, rate: float) -> None:
        self.steps += 1
        self._mean += 0.1 * (gradient - self._mean)
        self._square += 0.001 * (gradient * gradient - self._square)
        scale = np.sqrt(self._square / (1 - 0.999**self.steps)) + 0.05
        self.weights -= rate * (self._mean / scale + _DECAY * self.weights)


def _batches(rows: np.ndarray, rng: np.random.Generator) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Whole forks in random order: their rows, and how many each fork has."""
    starts = np.flatnonzero(rows[:, ROW_LEVELS + OPTION] < 0)
    sizes = np.diff(starts, append=len(rows))
    for picked in np.array_split(rng.permutation(len(starts)), max(1, len(starts) // _FORKS_A_STEP)):
        counts = sizes[picked]
        yield rows[np.repeat(starts[picked] - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())], counts


def _gradient(weights: np.ndarray, signs: np.ndarray, rows: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Of the squared error within each fork: only differences between choices matter."""
    noticed = rows[:, ROW_LEVELS + OPTION + 1 :].astype(np.int32)
    picks = sparse.csr_matrix(
        (np.ones(noticed.size, np.float32), noticed.ravel(), np.arange(0, noticed.size + 1, noticed.shape[1])),
        shape=(len(rows), len(weights)),
    )
    units = picks @ weights
    errors = (np.maximum(units, 0) * signs).sum(axis=1) - rows[:, ROW_EFFECT] / np.float32(MARGIN_UNIT)
    errors -= np.repeat(np.add.reduceat(errors, np.cumsum(counts) - counts) / counts, counts).astype(np.float32)
    return picks.T @ ((units > 0) * signs * errors[:, None])


def train(out: Path, generations: int, seed: int, runner: Runner) -> None:
    """Start from random weights. `out` is rewritten as the training goes."""
    senses, lessons = (import_script(STRATEGIES / f"expert_{part}.py").module for part in ("senses", "lessons"))
    loader, rng = BotLoader(), np.random.default_rng(seed)
    observers = [
        ForkObserver(
            row_width=ROW_LEVELS + OPTION + 1 + len(senses.SIZES),
            probe=options_probe(options, describe_all(noticed), jokers),
            forks_jokers=jokers,
            one_in=2 if jokers else 1,
            first_bot_only=True,
            reads_params=True,
        )
        for options, noticed, jokers in [
            (lessons.moves_to_try, lessons.rows_of_move, False),
            (lessons.jokers_to_try, lessons.rows_of_jokers, True),
        ]
    ]
    adam, signs = (
        _Adam(rng.normal(0, 0.02, (senses.ROWS, senses.UNITS)).astype(np.float32)),
        senses.SIGNS.astype(np.float32),
    )
    largest = (2**15 - 1) // len(senses.SIZES)  # so that no sum of rows overflows

    def whole_weights() -> np.ndarray:
        return np.round(adam.weights * senses.POINT).clip(-largest, largest).astype(np.int16)

    for generation in tqdm(range(generations), "Training", unit=" generations", mininterval=5):
        pupil, parts = loader.load(_SELF).with_parameters({"weights": whole_weights()}), []
        for index, (opponents, rules) in enumerate(
            [*_TABLES, ([_SELF] * 3, _RARE_RULES[generation % len(_RARE_RULES)])]
        ):
            names = list(dict.fromkeys([_SELF, *opponents]))
            bots = (pupil, *map(loader.load, names[1:]))
            lineups = tuple(dict.fromkeys(rotations([0, *map(names.index, opponents)])))
            for observer in observers:
                purpose = f"training/{generation}/{index}/{observer.forks_jokers}"
                job = Job(bots, lineups, Rules().updated(rules), derived_seed(seed, purpose), observer)
                parts.append(runner.play(job, _GAMES_A_TABLE).rows)
        cooled = (1 + math.cos(math.pi * generation / generations)) / 2
        for rows, counts in _batches(np.concatenate(parts), rng):
            adam.step(_gradient(adam.weights, signs, rows, counts), _LAST_RATE + (_FIRST_RATE - _LAST_RATE) * cooled)
        if generation % 10 == 9 or generation == generations - 1:
            packed = io.BytesIO()
            np.savez_compressed(packed, weights=whole_weights())
            write_atomically(out, packed.getvalue())
