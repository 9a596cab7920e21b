"""Plain Python in worker processes."""

import concurrent.futures
import importlib
import os
import pickle
import signal
import sys
import time

import distributed
import pytest
from helpers import spawn, tables

from onda_sim import OndaError, play
from onda_sim.jobs import processes
from onda_sim.jobs.processes import PlainWork
from onda_sim.jobs.shipping import Shipment

TELLS_ITS_PROCESS = """
import functools, os, pathlib, random, time
from helper import Counting

@functools.cache
def sign(process):
    pathlib.Path(FOLDER, f"{process}.pid").touch()

class Player(Counting):
    def choose_jokers(self, view):
        sign(os.getpid())
        if len(list(pathlib.Path(FOLDER).glob("*.pid"))) < 2:
            time.sleep(0.02)
        return random.sample(list(view.hand), 2)
"""
HELPER = """
class Counting:
    asked = 0

    def choose_move(self, view):
        self.asked += 1
        moves = view.cheapest_moves()
        return moves[self.asked % len(moves)]
"""


def test_workers_play_the_same_games_as_this_process(write, tmp_path):
    write("helper.py", HELPER)
    write("mine.py", f"FOLDER = {str(tmp_path)!r}\n{TELLS_ITS_PROCESS}")
    shared = play("mine.py,greedy", 800, threads=2, rules={"rounds": 1})
    assert len(list(tmp_path.glob("*.pid"))) >= 2
    assert shared.equals(play("mine.py,greedy", 800, threads=1, rules={"rounds": 1}))


def test_what_cannot_be_sent_plays_here_with_a_note(capsys):
    with open(__file__, "a") as file:  # noqa: PTH123
        assert PlainWork(lambda: (file.closed, os.getpid()), threads=2)() == (False, os.getpid())
    assert "plays on one core" in capsys.readouterr().err


def test_a_worker_that_dies_is_an_error(monkeypatch):
    monkeypatch.setattr(processes, "WAIT_BEFORE_STARTING_SECONDS", 0)
    here = os.getpid()
    work = PlainWork(lambda: time.sleep(0.1) if os.getpid() == here else os._exit(7), threads=2)
    with concurrent.futures.ThreadPoolExecutor(2) as pool, pytest.raises(OndaError, match="ended with status 7"):
        list(pool.map(lambda _: work(), range(600)))


SPINS = """
import os, pathlib

class Player:
    def choose_move(self, view):
        pathlib.Path(f"{os.getpid()}.pid").touch()
        while True:
            pass
"""


@pytest.mark.skipif(not os.path.isdir("/proc"), reason="looks for processes in /proc")  # noqa: PTH112
def test_ctrl_c_names_the_stuck_player_and_leaves_no_worker(write, tmp_path):
    process = spawn("simulate", "--players", f"greedy,{write('spin.py', SPINS)}", "--threads", 2)
    try:
        while len(signed := list(tmp_path.glob("*.pid"))) < 2 and process.poll() is None:
            time.sleep(0.1)
        process.send_signal(signal.SIGINT)
        assert "Stuck in strategy spin.py" in process.communicate(timeout=60)[1] and process.returncode == 130
    finally:
        process.kill()
    for path in signed:
        status = tmp_path.joinpath("/proc", path.stem, "status")
        assert not status.exists() or "zombie" in status.read_text()


def test_a_module_travels_as_it_is_now_and_not_as_its_file_says(write, tmp_path, monkeypatch):
    write("my_weights.py", "WEIGHT = 1\n\ndef weight():\n    return WEIGHT\n")
    monkeypatch.syspath_prepend(tmp_path)
    module = importlib.import_module("my_weights")
    module.WEIGHT = 2
    packed = pickle.dumps(Shipment(module.weight))
    monkeypatch.delitem(sys.modules, "my_weights")
    assert pickle.loads(packed).value() == 2


STUDY = """
import pandas as pd

def study(lab):
    lab.report.table("Scores", pd.DataFrame({"score": [one.score for one in lab.play().players]}))
"""


def test_dask_workers_play_plain_python_and_a_stopped_run_goes_on(onda, write, tmp_path):
    write("helper.py", HELPER)
    write("mine.py", "from helper import Counting as Player")
    write("model.py", "def choose_actions(batch):\n    return batch.action_mask.argmax(axis=1)\n")
    write("study.py", STUDY)
    write("run.toml", 'study = "study.py"\nplayers = ["mine.py", "model.py", "greedy"]\n')
    onda("run", "run.toml", "--out", "local", "--games", 60, "--threads", 1)
    onda("run", "run.toml", "--out", "remote", "--games", 30, "--threads", 1)
    with distributed.LocalCluster(
        n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        onda("run", "run.toml", "--out", "remote", "--games", 60, "--scheduler", cluster.scheduler_address)
    assert tables("remote") == tables("local")
    assert len(list(tmp_path.glob("remote/**/*.checkpoint.json"))) == 1
