"""Trains `expert`'s network by playing: from scratch, for other rules, or against one opponent.

Now and then the learner's averaged weights challenge the champion's on fresh deals, and only a champion is
ever written out. A run that is saved after a generation goes on from there with the same results.
"""

import hashlib
import json
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...game.rng import derived_seed
from ...jobs.jobs import contest
from ...jobs.runner import Runner
from ...jobs.supervising import progress
from ...lab.standings import Comparison
from ...players.bots import Bot
from ...stats.estimates import Estimate
from . import flat_weights
from .curriculum import Curriculum, Table
from .files import Progress
from .learner import SESSIONS, Hyperparameters, Learner, Optimiser

STEPS_A_GENERATION = 64
GENERATIONS_A_GATE = 20  # at least
MOST_GATES = 10
_LONG_RUN = 400  # generations; a longer run starts at a lower rate
_FOR_POINTS = 4  # in self-play, one seat in so many plays for margin alone


@dataclass(frozen=True)
class Schedule:
    """The learning rate and the temperature each fall from their first value to their last, and the anchor to 0."""

    rates: tuple[float, float]
    temperatures: tuple[float, float]
    anchor: float = 0.0

    def at(self, step: int, generations: int) -> Hyperparameters:
        (first, last), (hot, cold) = self.rates, self.temperatures
        done = step / (generations * STEPS_A_GENERATION)
        first *= min(1.0, _LONG_RUN / generations) ** 0.4
        left = (1 - done) ** 2
        return Hyperparameters(hot * (cold / hot) ** done, last + (first - last) * left, self.anchor * left)


FROM_SCRATCH = Schedule((1e-2, 1e-4), (0.4, 0.15), anchor=0.15)
FINE_TUNING = Schedule((4e-3, 1e-4), (0.3, 0.15))
BRIEF = Schedule((8e-3, 1e-3), (0.5, 0.2))  # for so few generations that none ends in a gate but the last
BEST_RESPONSE = Schedule((1e-3, 1e-4), (0.25, 0.15))  # the start is close to the goal, and large steps would lose it


@dataclass(frozen=True)
class Plan:
    curriculum: Curriculum
    generations: int
    seed: int
    gate_games: int
    from_scratch: bool
    opponent: Bot | None = None  # to exploit; the learner then plays for margin
    yardstick: Bot | None = None  # only measured against, for the learning curve

    @property
    def schedule(self) -> Schedule:
        if self.from_scratch or self.opponent:
            return FROM_SCRATCH if self.from_scratch else BEST_RESPONSE
        return BRIEF if self.generations < GENERATIONS_A_GATE else FINE_TUNING

    @property
    def fingerprint(self) -> str:
        """Equal for two plans that train alike, but for their opponents."""
        parts = [self.curriculum.trained_on, self.generations, self.seed, self.gate_games, self.from_scratch, None]
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:24]


class Training:
    def __init__(self, plan: Plan, expert_bot: Bot, runner: Runner, progress: Progress | None = None) -> None:
        self.plan, self._runner = plan, runner
        self._bot = replace(expert_bot.with_parameters({"to_win": plan.opponent is None, "adapt": 0}), trained_on=None)
        self.progress = progress or self._start()

    def _start(self) -> Progress:
        rng = np.random.default_rng(derived_seed(self.plan.seed, "training/weights"))
        weights = flat_weights.random_weights(rng) if self.plan.from_scratch else flat_weights.shipped_weights()
        return Progress(Optimiser(weights, weights.copy(), flat_weights.zeros(), flat_weights.zeros()), weights.copy())

    def player(self, weights: np.ndarray) -> Bot:
        return self._bot.with_parameters(flat_weights.parameters(weights))

    def measure(self, rivals: list[Bot], opponent: Bot, purpose: str, games: int) -> Comparison:
        """Each rival alone among copies of the opponent, on deals that serve no other purpose."""
        table = self.plan.curriculum.gate_table
        job = contest(rivals, [opponent] * (len(table.seats) - 1), table.rules, derived_seed(self.plan.seed, purpose))
        return Comparison(job, self._runner.play(job, -(-games // len(table.seats))))

    def verdict(self, opponent: Bot) -> Comparison:
        """The champion's result, on deals that neither training nor the gate has seen."""
        return self.measure(
            [self.player(self.progress.champion)], opponent, "training/verdict", 4 * self.plan.gate_games
        )

    def _tables(self, step: int) -> list[tuple[Table, int]]:
        rng = np.random.default_rng(derived_seed(self.plan.seed, f"training/step/{step}"))
        return [(self.plan.curriculum.table(rng), int(rng.integers(2**62))) for _ in range(SESSIONS)]

    def _gate(self) -> dict[str, Any]:
        plan, done = self.plan, self.progress
        challenger, champion = self.player(done.optimiser.average), self.player(done.champion)
        purpose = f"training/gate/{done.generation}"
        if plan.opponent:
            gain = self.measure([challenger, champion], plan.opponent, purpose, plan.gate_games).gain
        else:
            gain = self.measure([challenger], champion, purpose, plan.gate_games).players[0].margin
        if gain.value > 0:
            done.champion = done.optimiser.average.copy()
        entry = {"generation": done.generation, "rounds": done.rounds, **_cells("gain", gain)}
        entry["promoted"] = gain.value > 0
        if plan.yardstick:
            standing = self.measure(
                [self.player(done.champion)], plan.yardstick, "training/curve", plan.gate_games
            ).players[0]
            entry |= _cells("margin", standing.margin) | _cells("win_rate", standing.win_rate)
        return entry

    def run(self, title: str = "Training") -> Iterator[dict[str, Any] | None]:
        """Play the generations that are left. After each it yields its line of the learning curve, if it had a gate."""
        plan, done = self.plan, self.progress
        between_gates = max(GENERATIONS_A_GATE, plan.generations // MOST_GATES)
        learner = Learner(self._bot, done.optimiser, 1 if plan.opponent else _FOR_POINTS)
        threads, left = min(self._runner.executor.slots, SESSIONS), range(done.generation, plan.generations)
        with ThreadPoolExecutor(threads) as pool:
            for generation in progress(left, title, "generations", initial=done.generation, total=plan.generations):
                for step in range(generation * STEPS_A_GENERATION, (generation + 1) * STEPS_A_GENERATION):
                    settings = plan.schedule.at(step, plan.generations)
                    done.rounds += learner.step(step, self._tables(step), settings, pool.map if threads > 1 else map)
                done.generation += 1
                gated = done.generation % between_gates == 0 or done.generation == plan.generations
                if gated:
                    done.curve.append(self._gate())
                yield done.curve[-1] if gated else None


def _cells(name: str, estimate: Estimate) -> dict[str, Any]:
    return {name: estimate.value, f"{name}_ci": [estimate.low, estimate.high]}
