"""Plain Python in worker processes."""

import concurrent.futures
import os
import signal
import time

import pytest
from helpers import spawn

from onda_sim import OndaError, play
from onda_sim.jobs import processes
from onda_sim.jobs.processes import PlainWork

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
