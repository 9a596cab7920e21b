"""Plain Python in worker processes."""

import concurrent.futures
import gzip
import importlib
import json
import os
import pickle
import signal
import subprocess
import sys
import time

import distributed
import pytest
from helpers import spawn, tables

from onda_sim import OndaError, play
from onda_sim.jobs import executors
from onda_sim.jobs.executors import Cores
from onda_sim.jobs.shipping import Work

TELLS_ITS_PROCESS = """
import functools, os, pathlib, random, time
from helper import Counting

@functools.cache
def sign(process):
    pathlib.Path(FOLDER, f"{process}.pid").touch()
    for _ in range(1200):  # until a second process plays too
        if len(list(pathlib.Path(FOLDER).glob("*.pid"))) < 2:
            time.sleep(0.1)

class Player(Counting):
    def choose_jokers(self, view):
        sign(os.getpid())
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


@pytest.mark.slow
def test_workers_play_the_same_games_as_this_process(write, tmp_path):
    write("helper.py", HELPER)
    write("mine.py", f"FOLDER = {str(tmp_path)!r}\n{TELLS_ITS_PROCESS}")
    shared = play("mine.py,greedy", 800, threads=2, rules={"rounds": 1})
    assert len(list(tmp_path.glob("*.pid"))) >= 2
    assert shared.equals(play("mine.py,greedy", 800, threads=1, rules={"rounds": 1}))


def test_what_cannot_be_sent_plays_here_with_a_note(capsys):
    with open(__file__, "a") as file:  # noqa: PTH123
        assert Cores(2).call(Work(lambda: (file.closed, os.getpid()), plain=True), ()) == (False, os.getpid())
    assert "plays on one core" in capsys.readouterr().err


def test_a_worker_that_dies_is_an_error(monkeypatch):
    monkeypatch.setattr(executors, "WAIT_BEFORE_STARTING_SECONDS", 0)
    here = os.getpid()
    cores, work = Cores(2), Work(lambda: time.sleep(0.1) if os.getpid() == here else os._exit(7), plain=True)
    with concurrent.futures.ThreadPoolExecutor(2) as pool, pytest.raises(OndaError, match=r"EXIT\(7\)"):
        list(pool.map(lambda _: cores.call(work, ()), range(600)))


SPINS = """
import os, pathlib

class Player:
    def choose_move(self, view):
        pathlib.Path(f"{os.getpid()}.pid").touch()
        while True:
            pass
"""


@pytest.mark.slow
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
    packed = pickle.dumps(Work(module.weight))
    monkeypatch.delitem(sys.modules, "my_weights")
    assert pickle.loads(packed).function() == 2


STUDY = """
import pandas as pd

def study(lab):
    lab.report.table("Scores", pd.DataFrame({"score": [one.score for one in lab.play().players]}))
"""


@pytest.mark.slow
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
        onda("run", "run.toml", "--out", "remote", "--games", 60, "--resume", "--scheduler", cluster.scheduler_address)
    assert tables("remote") == tables("local")
    assert len(list(tmp_path.glob("remote/**/*.checkpoint.json"))) == 1


IN_A_WORKER = """
import logging, os, pathlib, sys, time

logging.basicConfig(filename="games.log", level=logging.INFO, format="%(message)s")
sys.setrecursionlimit(1234)

class Player:
    def choose_jokers(self, view):
        logging.info(f"{os.getpid()} {sys.getrecursionlimit()} {pathlib.Path.cwd().name}")
        pathlib.Path(f"{os.getpid()}.pid").open("a").close()
        if len(list(pathlib.Path().glob("*.pid"))) < 2:
            time.sleep(0.05)
        return view.hand.lowest(2)

    def choose_move(self, view):
        return view.cheapest_moves()[-1]
"""
SCRIPT = """
import multiprocessing, os
from onda_sim import Lab, play

def scores(_=None):
    return list(play("mine.py,greedy", 40, threads=2, rules={"rounds": 1}).score)

lab = Lab([os.path.abspath("mine.py"), "greedy"], 1000, threads=2, rules={"rounds": 1})
lab.play()
os.chdir("next")
lab.play()
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert pool.apply_async(scores).get(120) == scores()
"""


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="forks")
def test_workers_share_the_folder_the_top_level_and_the_log_and_a_fork_plays_too(write, tmp_path):
    for name in ("mine.py", "next/mine.py"):
        write(name, IN_A_WORKER)
    write("random.py", "raise SystemExit('this is not the random of Python')")
    subprocess.run([sys.executable, "-P", "-c", SCRIPT], check=True)
    logged = [line.split() for line in (tmp_path / "games.log").read_text().splitlines()]
    assert len(logged) == 2080 and {limit for _, limit, _ in logged} == {"1234"}
    for part, folder in ((logged[:1000], tmp_path.name), (logged[1000:2000], "next")):
        assert {name for *_, name in part} == {folder} and len({process for process, *_ in part}) == 2


LEAVES_ITS_LOG_OPEN = """
import atexit, gzip, pathlib

LOG = open("decisions.log", "w")
ZIPPED = gzip.open("loaded.gz", "wt")
ZIPPED.write("loaded")
atexit.register(pathlib.Path("goodbye").touch)

class Player:
    def choose_move(self, view):
        LOG.write("move\\n")
        word = next(iter({"low", "high", "first", "last", "turn", "bomb", "set", "run"}))
        moves = view.cheapest_moves()
        return moves[sum(map(ord, word)) % len(moves)]
"""


@pytest.mark.slow
def test_a_command_loses_no_buffer_and_plays_alike_under_any_hash_salt(write, tmp_path):
    write("mine.py", LEAVES_ITS_LOG_OPEN)
    words = ["simulate", "--players", "mine.py,mine.py", "--games", 2, "--json"]
    runs = [json.loads(spawn(*words, env=os.environ | {"PYTHONHASHSEED": salt}).communicate()[0]) for salt in "12"]
    assert runs[0]["players"] == runs[1]["players"] and (tmp_path / "goodbye").exists()
    assert (tmp_path / "decisions.log").read_text().count("move") == runs[1]["decisions"]
    assert gzip.decompress((tmp_path / "loaded.gz").read_bytes()) == b"loaded"


def test_a_command_finishes_a_file_that_a_study_leaves_open(write, tmp_path):
    write("mine.py", "def study(lab):\n    global LOG\n    LOG = open('study.log', 'w')\n    LOG.write('played')\n")
    write("mine.toml", 'study = "mine.py"\nplayers = ["greedy", "greedy"]\ngames = 4\n')
    spawn("run", "mine.toml").communicate()
    assert (tmp_path / "study.log").read_text() == "played"


GROWS = """
import functools, os, pathlib, time

@functools.cache
def model():
    with open("loads.log", "a") as log:
        log.write(f"{os.getpid()}\\n")
    return b"x" * (400 << 20)

class Player:
    def choose_move(self, view):
        model()
        if len(set(pathlib.Path("loads.log").read_text().split())) < 2:
            time.sleep(0.01)
        return view.cheapest_moves()[-1]
"""


@pytest.mark.slow
def test_a_worker_that_loads_a_large_model_is_kept(write, tmp_path):
    process = spawn("simulate", "--players", f"{write('large.py', GROWS)},greedy", "--games", 600, "--threads", 2)
    assert "leak" not in process.communicate()[1] and process.returncode == 0
    assert len((tmp_path / "loads.log").read_text().split()) == 2
