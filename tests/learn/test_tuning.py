from pathlib import Path

import numpy as np
import pytest
from helpers import lines

from onda_sim import play
from onda_sim.game.scoring import MARGIN_UNIT
from onda_sim.jobs.runner import Runner
from onda_sim.learn import training

WASTEFUL = """
PARAMS = {"card_worth": -0.3, "unused": 3}

def rate_move(view, move):
    return view.params.card_worth * move.cards_used - 0.2 * move.jokers_used
"""


def test_tuning_mends_a_bad_parameter_and_is_judged_on_other_deals(onda, write, monkeypatch):
    seeds, original = [], Runner.play
    monkeypatch.setattr(Runner, "play", lambda self, job, *more: seeds.append(job.seed) or original(self, job, *more))
    words = [write("mine.py", WASTEFUL), "--opponents", "greedy", "--games", 200, "--generations", 6, "--json"]
    (found,) = lines(onda("tune", *words).out)
    assert found["params"]["card_worth"] > 0 and isinstance(found["params"]["unused"], int) and found["gain_ci"][0] > 1
    assert len(set(seeds)) == 7 < len(seeds) and seeds.count(seeds[-1]) == 1
    tuned, untuned = play([found["file"], "mine.py"], 200).score
    assert tuned > untuned
    assert lines(onda("tune", *words).out) == [found | {"file": "mine.tuned2.json"}]


def test_tuning_refuses_what_it_cannot_do_before_it_starts(onda, write):
    assert "nothing to tune" in onda("tune", "greedy", status=2).err
    assert "holds no tuned" in onda("tune", "tidy", "--out", write("notes.json", "{}"), status=2).err
    assert Path("notes.json").read_text() == "{}"


def test_trainings_gradient_is_that_of_the_squared_error_within_each_fork():
    rng = np.random.default_rng(0)
    weights, signs, counts = rng.normal(size=(9, 4)), np.array([1, 1, -1, -1]), np.array([3, 2])
    rows = np.c_[rng.integers(-30, 30, 5), [-1, 0, 1, -1, 0], rng.integers(0, 9, (5, 3))]

    def loss(table):
        errors = np.maximum(table[rows[:, 2:]].sum(axis=1), 0) @ signs - rows[:, 0] / MARGIN_UNIT
        return sum(((part - part.mean()) ** 2).sum() for part in (errors[:3], errors[3:])) / 2

    steps = 1e-6 * np.eye(weights.size).reshape(-1, *weights.shape)
    slopes = [(loss(weights + step) - loss(weights - step)) / 2e-6 for step in steps]
    assert training._gradient(weights, signs, rows, counts).ravel() == pytest.approx(slopes, abs=1e-4)


def test_a_few_generations_of_training_beat_greedy(onda, write):
    onda("train", "--generations", 3)
    for name in ("expert", "expert_senses.py"):
        onda("copy", name, f"{name.removesuffix('.py')}.py")
    pupil, expert = (play([name, "greedy", "greedy", "greedy"], 2000).win_rate[0] for name in ("./expert.py", "expert"))
    assert 0.4 < pupil < expert
