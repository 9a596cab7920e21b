"""A real scheduler and worker processes, on loopback."""

import contextlib
import itertools
import os
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import distributed
import pytest
from helpers import tables

from onda_sim.jobs import cluster

STUDY = """
from helper import hand_cards
from onda_sim import Feature
from onda_sim import Fork
from onda_sim import Kind

HAND = Feature(hand_cards, "Hand", range(13))

def study(lab):
    lab.report.record("turn", lab.fork(Fork("turn", Kind.TURN, ~Kind.TURN, by=[HAND])))
"""


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture
def dask(tmp_path_factory):
    """Starts processes in a folder and with a cache of their own: they share no file with the run."""
    home, started, port = tmp_path_factory.mktemp("elsewhere"), [], free_port()
    address, environment = f"tcp://127.0.0.1:{port}", os.environ | {"ONDA_CACHE_DIR": str(home)}

    def start(*words):
        command = [
            sys.executable,
            "-m",
            "dask",
            *words,
            "--host",
            "127.0.0.1",
            "--no-dashboard",
            "--dashboard-address",
            "127.0.0.1:0",
        ]
        started.append(
            subprocess.Popen(command, cwd=home, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        )
        return started[-1]

    try:
        start("scheduler", "--port", str(port))
        with distributed.Client(address, timeout=60, set_as_default=False) as client:
            yield address, client, lambda: start("worker", address, "--nthreads", "1", "--no-nanny")
    finally:
        for process in started:
            process.kill()
            process.wait()


@pytest.mark.slow
def test_workers_give_the_local_tables_even_if_one_is_killed(onda, write, dask):
    address, client, start_worker = dask
    workers = [start_worker(), start_worker()]
    write("helper.py", "def hand_cards(view, move):\n    return view.hand_size\n")
    write("mine.py", "def rate_move(view, move):\n    return move.cards_used - 2.0 * move.jokers_used\n")
    write("study.py", STUDY)
    write("run.toml", 'study = "study.py"\nplayers = ["mine.py", "greedy", "random"]\ngames = 45_000')
    onda("run", "run.toml", "--out", "local")
    client.wait_for_workers(2, timeout=60)
    killed_mid_run = []

    def kill_one_when_both_work():
        with contextlib.suppress(Exception):
            while min(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) < 2:
                time.sleep(0.02)
            workers[0].kill()
            killed_mid_run.append(not os.path.exists("remote/report.html"))  # noqa: PTH110

    threading.Thread(target=kill_one_when_both_work, daemon=True).start()
    onda("run", "run.toml", "--out", "remote", "--scheduler", address)
    assert killed_mid_run == [True] and tables("remote") == tables("local")


@pytest.mark.slow
def test_no_workers_or_another_version_gets_a_clear_message(onda, write, dask, monkeypatch):
    address, client, start_worker = dask
    monkeypatch.setattr(cluster, "WORKER_SECONDS", 1.0)
    assert "has no workers" in onda("run", "tide", "--scheduler", address, status=1).err
    start_worker()
    client.wait_for_workers(1, timeout=60)
    monkeypatch.setattr(cluster, "VERSION", "0.0.1")
    assert "(here: 0.0.1)" in onda("run", "tide", "--scheduler", address, status=1).err


def test_an_unreachable_scheduler_gets_a_clear_message(onda, write, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 1.0)
    assert "no Dask scheduler answered" in onda("run", "tide", "--scheduler", f"127.0.0.1:{free_port()}", status=1).err


@pytest.mark.slow
def test_one_thread_is_used_and_a_task_that_fails_in_dask_stops_the_run_and_keeps_its_sums(
    onda, write, dask, monkeypatch
):
    address, client, start_worker = dask
    start_worker()
    client.wait_for_workers(1, timeout=60)
    write("study.py", "def study(lab):\n    lab.play()\n")
    write("run.toml", 'study = "study.py"\nplayers = ["greedy", "random"]\ngames = 1e9')
    submit, count = distributed.Client.submit, itertools.count()

    def failing_later(self, function, *args, **options):
        return submit(self, function, *args, **options) if next(count) < 6 else submit(self, int, "lost", **options)

    monkeypatch.setattr(distributed.Client, "submit", failing_later)
    error = onda("run", "run.toml", "--scheduler", address, status=1).err
    assert "the Dask cluster failed: ValueError" in error and list(Path("reports/run/checkpoints").iterdir())
    assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) >= 6
    client.run(exec, "import sys; sys.modules['onda_sim.jobs.cluster'] = None", {})
    assert "cannot load onda_sim" in onda("run", "run.toml", "--scheduler", address, status=1).err
