"""Trains `expert`'s network by playing: from scratch, for other rules, or against one opponent.

Now and then the learner's averaged weights challenge the champion's on fresh deals, and only a champion is
ever written out. The run is saved after each generation, and goes on from there with the same results.
"""

import hashlib
import json
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
from tqdm import tqdm

from ...game.rng import derived_seed
from ...jobs.jobs import contest
from ...jobs.runner import Runner
from ...lab.standings import Comparison
from ...players.bots import Bot
from ...stats.estimates import Estimate
from . import flat_weights
from .curriculum import Curriculum, Table
from .files import Progress, TrainingFiles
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
    def fingerprint(self) -> str:
        """Equal for two plans that train alike, but for their opponents."""
        parts = [self.curriculum.trained_on, self.generations, self.seed, self.gate_games, self.from_scratch, None]
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:24]


class Training:
    def __init__(self, plan: Plan, expert_bot: Bot, files: TrainingFiles, runner: Runner) -> None:
        self.plan, self._files, self._runner = plan, files, runner
        self._bot = expert_bot.with_parameters({"to_win": plan.opponent is None})
        self.progress = files.resume(plan.fingerprint, plan.opponent) or self._start()

    def _start(self) -> Progress:
        rng = np.random.default_rng(derived_seed(self.plan.seed, "training/weights"))
        weights = flat_weights.random_weights(rng) if self.plan.from_scratch else flat_weights.shipped_weights()
        return Progress(Optimiser(weights, weights.copy(), flat_weights.zeros(), flat_weights.zeros()), weights.copy())

    def write_player(self) -> None:
        self._files.write_player(self.progress, self.plan.curriculum.trained_on, self.plan.opponent is None)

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
        plan, progress = self.plan, self.progress
        challenger, champion = self.player(progress.optimiser.average), self.player(progress.champion)
        purpose = f"training/gate/{progress.generation}"
        if plan.opponent:
            gain = self.measure([challenger, champion], plan.opponent, purpose, plan.gate_games).gain
        else:
            gain = self.measure([challenger], champion, purpose, plan.gate_games).players[0].margin
        if gain.value > 0:
            progress.champion = progress.optimiser.average.copy()
        entry = {"generation": progress.generation, "rounds": progress.rounds, **_cells("gain", gain)}
        entry["promoted"] = gain.value > 0
        if plan.yardstick:
            standing = self.measure(
                [self.player(progress.champion)], plan.yardstick, "training/curve", plan.gate_games
            ).players[0]
            entry |= _cells("margin", standing.margin) | _cells("win_rate", standing.win_rate)
        return entry

    def run(self) -> Iterator[dict[str, Any]]:
        """Plays the generations that are left, and yields a line of the learning curve at each gate."""
        plan, progress = self.plan, self.progress
        schedule = FROM_SCRATCH if plan.from_scratch else BEST_RESPONSE if plan.opponent else FINE_TUNING
        between_gates = max(GENERATIONS_A_GATE, plan.generations // MOST_GATES)
        learner = Learner(self._bot, progress.optimiser, 1 if plan.opponent else _FOR_POINTS)
        threads = min(self._runner.executor.slots, SESSIONS)
        bar = tqdm(
            desc="Training",
            total=plan.generations,
            initial=progress.generation,
            unit=" generations",
            mininterval=5,
            leave=False,
        )
        with ThreadPoolExecutor(threads) as pool, bar:
            while progress.generation < plan.generations:
                for step in range(
                    progress.generation * STEPS_A_GENERATION, (progress.generation + 1) * STEPS_A_GENERATION
                ):
                    spread = pool.map if threads > 1 else map
                    progress.rounds += learner.step(
                        step, self._tables(step), schedule.at(step, plan.generations), spread
                    )
                progress.generation += 1
                gated = progress.generation % between_gates == 0 or progress.generation == plan.generations
                if gated:
                    progress.curve.append(self._gate())
                    self.write_player()
                self._files.save(plan.fingerprint, plan.opponent, progress)
                bar.update()
                if gated:
                    yield progress.curve[-1]


def _cells(name: str, estimate: Estimate) -> dict[str, Any]:
    return {name: estimate.value, f"{name}_ci": [estimate.low, estimate.high]}
