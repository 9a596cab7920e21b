from pathlib import Path

import numpy as np
import pytest
from helpers import lines

from onda_sim import play
from onda_sim.agent.train import experience, gradients, training
from onda_sim.agent.train.curriculum import Everything
from onda_sim.agent.train.pupil import SESSIONS, Expert, Optimiser, Pace, Pupil
from onda_sim.players.bots import BotLoader

QUICK = ["--games", 400, "--threads", 1, "--json"]


@pytest.fixture(autouse=True)
def short_generations(monkeypatch):
    monkeypatch.setattr(training, "STEPS_A_GENERATION", 4)


@pytest.mark.parametrize("anchor", [0.0, 0.25])
def test_the_actors_gradient_is_that_of_the_pushed_ratings(anchor):
    rng = np.random.default_rng(0)
    network, room = rng.normal(0, 0.3, size=(8, 64)).astype(np.float32), gradients.scratch_for(4)
    decision = np.zeros((1, experience.SHARED_ROWS + 2), np.int64)
    decision[0, experience.END_OPTION], decision[0, experience.SHARED_ROWS :] = 2, [0, 1]
    options = np.array([[experience.WHOLE // 2, 2, 4, 5], [-experience.WHOLE // 2, 3, 4, 6]])
    slopes, room.surprises[0], room.targets[0] = np.zeros_like(network), 3, 1.5
    gradients.teach_actor(network, slopes, decision, options, 1, room, False, anchor)

    def pushed(table):
        ratings = [
            np.maximum(table[1] + table[rows].sum(axis=0), 0) @ (table[0] + table[gate])
            for gate, rows in [(2, [4, 5]), (3, [4, 6])]
        ]
        return 3 * (ratings[0] - ratings[1]) / 2 - anchor * (1.5 - ratings[0]) ** 2 / 2

    steps = 1e-6 * np.eye(network.size).reshape(-1, *network.shape)
    assert slopes.ravel() == pytest.approx(
        [(pushed(network + step) - pushed(network - step)) / 2e-6 for step in steps], abs=1e-3
    )


def test_a_unit_that_is_never_above_zero_is_raised():
    expert = Expert()
    weights, moves = expert.shipped_weights(), slice(expert.features.MOVE[0], expert.features.HEIGHT[0])
    network = expert.parts(weights).network
    network[moves, 0], network[moves, 1] = -30, 30
    pupil = Pupil(expert, BotLoader().load("expert"), Optimiser(weights, *expert.zeros(3)), 1)
    pupil.step(0, [(Everything.gate_table, key) for key in range(SESSIONS)], Pace(0.3, 0.01, 0.0), map)
    assert network[moves, 0].min() > -29.99 and np.median(network[moves, 1]) < 30


def test_training_from_scratch_beats_greedy_and_a_copy_of_expert_picks_its_weights_up(onda, write):
    onda("train", "--generations", 10, *QUICK)
    for name in ("expert", "expert_senses.py"):
        onda("copy", name, f"{name.removesuffix('.py')}.py")
    pupil, expert = (
        play([name, "greedy", "greedy", "greedy"], 1000).win_rate[0] for name in ("expert_weights.py", "expert")
    )
    assert 0.7 < pupil < expert
    assert "exists" in onda("train", "--out", "expert_senses.py", status=2).err


def test_a_stopped_run_goes_on_to_the_same_weights_on_any_number_of_threads(onda, write, monkeypatch):
    words = [
        "train",
        "--rules",
        write("big.toml", 'hand_size = 20\ncard_penalty = "value"'),
        "--generations",
        3,
        *QUICK,
    ]
    (whole,) = lines(onda(*words, "--out", "whole.py").out)
    step = Pupil.step

    def stopping(pupil, number, *more):
        if number == 6:
            raise KeyboardInterrupt
        return step(pupil, number, *more)

    with monkeypatch.context() as patch:
        patch.setattr(Pupil, "step", stopping)
        onda(*words, "--out", "parts.py", status=130)
    assert "other settings" in onda(*words, "--out", "parts.py", "--seed", 5, status=2).err
    resumed = onda(*words, "--out", "parts.py", "--threads", 2)
    assert "from generation 1" in resumed.err and lines(resumed.out)[0]["curve"] == whole["curve"]
    with np.load("whole.checkpoint.npz") as one, np.load("parts.checkpoint.npz") as other:
        assert (one["average"] == other["average"]).all() and one["mean"].any()
    assert "Warning" not in onda("simulate", "--players", "whole.py,greedy", "--rules", "big.toml", "--games", 2).err
    Path("parts.checkpoint.npz").write_bytes(b"PK half a file")
    assert "cannot be read" in onda(*words, "--out", "parts.py", status=2).err


def test_the_gate_keeps_the_champion_when_training_does_harm(onda, write, monkeypatch):
    monkeypatch.setattr(training, "FINE_TUNING", training.Schedule((0.3, 0.3), (0.3, 0.3)))
    (found,) = lines(onda("train", "--table-size", 4, "--generations", 1, *QUICK).out)
    assert not found["curve"][0]["promoted"] and found["curve"][0]["gain_ci"][1] < 0 and found["gain"] == 0


def test_a_best_response_reports_its_gain(onda, write):
    (found,) = lines(onda("train", "--against", "greedy", "--table-size", 2, "--generations", 1, *QUICK).out)
    assert found["file"] == "beats_greedy.py" and found["gain_ci"][0] > 2
