import shutil
from pathlib import Path

import numpy as np
import pytest
from golden import FIXTURES
from helpers import lines

from onda_sim import play
from onda_sim.agent import features
from onda_sim.agent.train import experience, flat_weights, gradients, training
from onda_sim.agent.train.curriculum import Everything
from onda_sim.agent.train.learner import SESSIONS, Hyperparameters, Learner, Optimiser
from onda_sim.files import claimed
from onda_sim.players.bots import BotLoader

pytestmark = pytest.mark.slow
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
    gradient, room.advantages[0], room.targets[0] = np.zeros_like(network), 3, 1.5
    gradients.actor_gradient(network, gradient, decision, options, 1, room, False, anchor)

    def pushed(table):
        ratings = [
            np.maximum(table[1] + table[rows].sum(axis=0), 0) @ (table[0] + table[gate])
            for gate, rows in [(2, [4, 5]), (3, [4, 6])]
        ]
        return 3 * (ratings[0] - ratings[1]) / 2 - anchor * (1.5 - ratings[0]) ** 2 / 2

    steps = 1e-6 * np.eye(network.size).reshape(-1, *network.shape)
    assert gradient.ravel() == pytest.approx(
        [(pushed(network + step) - pushed(network - step)) / 2e-6 for step in steps], abs=1e-3
    )


def test_a_unit_that_is_never_above_zero_is_raised():
    weights, moves = flat_weights.shipped_weights(), slice(features.MOVE[0], features.HEIGHT[0])
    network = flat_weights.parts(weights).network
    network[moves, 0], network[moves, 1] = -30, 30
    learner = Learner(BotLoader().load("expert"), Optimiser(weights, *flat_weights.zeros(3)), 1)
    learner.step(0, [(Everything.gate_table, key) for key in range(SESSIONS)], Hyperparameters(0.3, 0.01, 0.0), map)
    assert network[moves, 0].min() > -29.99 and np.median(network[moves, 1]) < 30


def test_training_from_scratch_beats_greedy_and_a_copy_of_expert_plays_with_its_weights(onda, write):
    assert "Wrote expert_weights.npz and expert_weights.py" in onda("train", "--generations", 10, *QUICK[:-1]).out
    onda("copy", "expert", "mine.py")
    trained, copy, shipped = (
        play([name, "greedy", "greedy", "greedy"], 1000).win_rate[0]
        for name in ("expert_weights.py", "mine.py", "expert")
    )
    assert 0.7 < trained == copy < shipped
    assert "exists" in onda("train", "--out", "mine.py", status=2).err
    assert "already finished" in onda("train", "--generations", 10, *QUICK[:-1]).out
    Path("expert_weights.npz").unlink()
    assert "Wrote expert_weights.npz. " in onda("train", "--generations", 10, *QUICK[:-1]).out


def test_two_runs_cannot_share_an_output(onda, write):
    with claimed(Path("mine.checkpoint.npz")):
        assert "another command is writing" in onda("train", "--out", "mine.py", status=1).err


@pytest.mark.parametrize(
    ("name", "words"), [("stopped", ["--table-size", 4]), ("beats_expert", ["--against", "expert"])]
)
def test_a_checkpoint_of_release_2_goes_on(onda, write, name, words):
    shutil.copy(FIXTURES / f"release-2/agent/{name}.checkpoint.npz", ".")
    resumed = onda("train", *words, "--generations", 2, "--out", name, *QUICK)
    (line,) = lines(resumed.out)[0]["curve"]
    assert "from generation 1" in resumed.err and line["generation"] == 2 and line["rounds"] > 1234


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
    step = Learner.step

    def stopping(learner, number, *more):
        if number == 6:
            raise KeyboardInterrupt
        return step(learner, number, *more)

    with monkeypatch.context() as patch:
        patch.setattr(Learner, "step", stopping)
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
    monkeypatch.setattr(training, "BRIEF", training.Schedule((0.3, 0.3), (0.3, 0.3)))
    (found,) = lines(onda("train", "--table-size", 4, "--generations", 1, *QUICK).out)
    assert not found["curve"][0]["promoted"] and found["curve"][0]["gain_ci"][1] < 0 and found["gain"] == 0


def test_a_best_response_gains_over_the_weights_that_it_starts_from(onda, write, monkeypatch):
    monkeypatch.setattr(training, "STEPS_A_GENERATION", 64)
    words = ["train", "--against", "greedy", "--table-size", 2, "--rule", "card_penalty=value", "--generations", 2]
    (found,) = lines(onda(*words, *QUICK, "--games", 4000).out)
    assert found["file"] == "beats_greedy.py" and found["curve"][0]["gain_ci"][0] > 0
