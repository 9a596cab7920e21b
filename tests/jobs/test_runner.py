import dataclasses
import json
import os
import signal
import time

import numpy as np
import pytest
from helpers import ROOT, lines, spawn

from onda_sim import play
from onda_sim.engine import games
from onda_sim.formats.rules import Rules
from onda_sim.jobs.batches import BatchRun
from onda_sim.jobs.checkpoints import Checkpoints
from onda_sim.jobs.jobs import LONG_RUN_ROUNDS, Job, Totals, every_order
from onda_sim.players.bots import BotLoader
from onda_sim.stats.estimates import mean

JOB = Job(tuple(map(BotLoader().load, ["greedy", "random", "greedy"])), every_order(range(3)), Rules(), 5)


def test_results_do_not_depend_on_threads_but_on_the_seed():
    runs = [
        play("greedy,random,tidy", 3000, threads=threads, seed=seed)
        for threads, seed in ((1, 1), (2, 1), (5, 1), (1, 2))
    ]
    assert runs[0].equals(runs[1]) and runs[0].equals(runs[2]) and not runs[0].equals(runs[3])


@pytest.mark.parametrize("rules", [{"hand_size": 9, "jokers": 3}, {"run_suits": "same", "preset": "online"}])
def test_results_depend_neither_on_batches_nor_on_fusing(rules):
    job = dataclasses.replace(JOB, rules=Rules().updated(rules))
    plain, fused = job.compile(), job.compile(LONG_RUN_ROUNDS)
    parts = [BatchRun(fused, first, end).run().cells for first, end in ((0, 1), (1, 70), (70, 200))]
    assert fused.engine.guests and (BatchRun(plain, 0, 200).run().cells == sum(parts)).all()


def test_simulate_replay_and_the_rows_are_the_same_games(onda):
    words = ["--players", "greedy,random,tidy", "--games", 10, "--seed", 7, "--json"]
    (summary,), rounds = lines(onda("simulate", *words).out), lines(onda("replay", *words).out)
    by_game, by_round, moves = (
        play("greedy,random,tidy", 10, seed=7, rows=rows) for rows in ("game", "round", "decision")
    )
    assert summary["games"] == len(by_game) == 12 and summary["rounds"] == len(rounds) == len(by_round) == 48
    assert summary["decisions"] == len(moves) == sum(len(record["moves"]) for record in rounds)
    assert (summary["turns"], summary["bombs"]) == ((moves.action == "turn").sum(), (moves.action == "bomb").sum())
    for index, player in enumerate(summary["players"]):
        points = [record["scores"][record["players"].index(player["strategy"])] for record in rounds]
        assert by_round[f"score_{index}"].tolist() == points
        assert np.allclose([sum(points) / 12, by_game[f"score_{index}"].mean()], player["score"])
    assert rounds[0]["deal"] == rounds[4]["deal"] != rounds[12]["deal"] and rounds[0]["players"] != rounds[4]["players"]
    assert lines(onda("replay", *words, "--first-game", 4, "--games", 1).out) == rounds[16:24]


def test_counters_do_not_overflow_at_a_trillion_rounds(tmp_path):
    totals = Totals.empty(JOB.cells).plus(BatchRun(JOB.compile(), 0, 100).run())
    small = mean(totals[games.DECISIONS])
    for _ in range(45):
        totals = totals.plus(totals)
    Checkpoints(tmp_path).save("huge", totals)
    loaded = Checkpoints(tmp_path).load("huge", JOB, totals.deals)[1][games.DECISIONS]
    assert loaded.n > 10**15 and loaded.total_squares > 2**63 and mean(loaded).value == pytest.approx(small.value)
    late = BatchRun(JOB.compile(), 10**12, 10**12 + 100).run()
    assert late.deals == 100 and mean(Totals.empty(JOB.cells).plus(late)[games.DECISIONS]).minus(small).sign() == 0


def test_precision_picks_a_sample_that_reaches_it(onda):
    found = json.loads(onda("simulate", "--players", "greedy,random", "--precision", 0.1, "--json").out)
    assert 0.07 < max(one["score_ci"][1] - one["score"] for one in found["players"]) <= 0.1


STUCK = """
def choose_move(view):
    spins = 0
    while view.round == 1 and spins >= 0:
        spins = (spins + 1) % 7
    return view.legal_moves()[0]
"""


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="sends SIGINT")
def test_ctrl_c_ends_a_strategy_that_never_returns_and_names_it(write):
    process = spawn("simulate", "--players", f"greedy,{write('spin.py', STUCK)}", "--threads", 1)
    try:
        next(line for line in process.stderr if "on one decision" in line and "spin.py" in line)
        time.sleep(0.1)
        process.send_signal(signal.SIGINT)
        assert process.wait(20) == 130
        assert "Stuck in strategy spin.py" in process.stderr.read()
    finally:
        process.kill()


def test_the_typed_order_decides_nothing():
    """The seat behind a weak player wins far more, so rotation alone would give these three 66, 20 and 13%."""
    equals = play("greedy,expert,expert,expert", 9600).win_rate[1:]
    assert equals.max() - equals.min() < 0.02
    orders = ("greedy,checklist,expert,expert", "greedy,expert,expert,checklist", "checklist,expert,greedy,expert")
    won = [play(order, 2400).set_index("strategy").win_rate["checklist"] for order in orders]
    assert max(won) - min(won) < 0.04


def test_opponents_of_several_kinds_sit_in_every_order(onda):
    def gain(opponents):
        return json.loads(onda("compare", "expert", "tidy", "--opponents", opponents, "--games", 3000, "--json").out)

    one, other = gain("greedy,expert,expert"), gain("expert,expert,greedy")
    assert one["gain_ci"][0] - 0.05 < other["gain"] < one["gain_ci"][1] + 0.05


def test_one_player_among_copies_of_another_keeps_the_figures_of_its_seed():
    stored = json.loads((ROOT / "tests/fixtures/release-3/scores.json").read_text())
    assert (
        play([ROOT / "tests/fixtures/release-3/tidy.tuned.json", "greedy", "greedy"], 60).score[0]
        == stored["tidy.tuned.json"]
    )
