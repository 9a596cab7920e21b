"""Whatever has changed, a run gives what a fresh process would."""

import os
import signal
import sqlite3
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from helpers import spawn, tables

from onda_sim import Game, Lab, VectorGame, play
from onda_sim.jit.dependencies import CodeDependencies
from onda_sim.players.importing import import_script

PLAYER = """
import concurrent.futures, functools, glob, os, sqlite3, subprocess, sys
from pathlib import Path

@functools.cache
def weight():
    return {}

class Player:
    def choose_move(self, view):
        return view.cheapest_moves()[0 if weight() > 0 else -1]
"""
STUDY = """
import pandas as pd

def study(lab):
    lab.report.table("Scores", pd.DataFrame({"score": [one.score for one in lab.play().players]}))
"""
WAYS_TO_DATA = {
    "a text file": ('int(open("weight.txt").read())', lambda k, _: Path("weight.txt").write_text(str(k))),
    "a made-up name": ('int(Path("wei" + "ght").read_bytes())', lambda k, _: Path("weight").write_text(str(k))),
    "a listing": ('2 - len(glob.glob("data/*"))', lambda k, _: Path(f"data/{k}").touch()),
    "a new file": ('-1 if os.path.exists("flip.txt") else 1', lambda k, _: k < 0 and Path("flip.txt").touch()),
    "a thread": (
        'int(concurrent.futures.ThreadPoolExecutor().submit(Path("weight").read_text).result())',
        lambda k, _: Path("weight").write_text(str(k)),
    ),
    "SQLite": (
        'sqlite3.connect("file:w.db?mode=ro", uri=True).execute("pragma user_version").fetchone()[0]',
        lambda k, _: sqlite3.connect("w.db").execute(f"pragma user_version = {k}"),
    ),
    "a subprocess": (
        'int(subprocess.check_output([sys.executable, "weight.txt"]))',
        lambda k, _: Path("weight.txt").write_text(f"print({k})"),
    ),
    "a variable": ('int(os.environ["WEIGHT"])', lambda k, patch: patch.setenv("WEIGHT", str(k))),
}


@pytest.mark.slow
@pytest.mark.parametrize(("reading", "store"), WAYS_TO_DATA.values(), ids=WAYS_TO_DATA)
def test_changed_data_is_played_by_a_run_and_by_a_lab(onda, write, monkeypatch, reading, store):
    write("data/.keep", "")
    write("mine.py", PLAYER.format(reading))
    write("study.py", STUDY)
    write("run.toml", 'study = "study.py"\nplayers = ["mine.py", "greedy"]\ngames = 6')
    store(1, monkeypatch)
    lab = Lab("mine.py,greedy", 6, threads=1)
    onda("run", "run.toml", "--out", "out", "--threads", 1)
    old, old_gain = tables("out"), lab.compare("mine.py").gain.value
    assert "earlier" not in onda("run", "run.toml", "--out", "out", "--threads", 1, "--resume").err
    store(-1, monkeypatch)
    for out in ("out", "fresh"):
        onda("run", "run.toml", "--out", out, "--threads", 1)
    assert tables("out") == tables("fresh") != old == tables("out/earlier/1")
    assert lab.compare("mine.py").gain.value == Lab("mine.py,greedy", 6, threads=1).compare("mine.py").gain.value
    assert lab.compare("mine.py").gain.value != old_gain


def test_a_lab_follows_an_edit_and_a_change_of_folder(write, monkeypatch):
    write("mine.py", PLAYER.format(1))
    write("other/mine.py", PLAYER.format(1))
    lab = Lab("greedy,greedy", 6, threads=1)
    first = lab.compare("mine.py").gain.value
    write("mine.py", PLAYER.format(0))
    assert lab.compare("mine.py").gain.value != first
    monkeypatch.chdir("other")
    assert lab.compare("mine.py").gain.value == first


@pytest.mark.parametrize("adding", ["insert(0, {})", "append({})"])
def test_each_file_gets_the_helper_on_its_own_path(write, monkeypatch, adding):
    monkeypatch.setattr(sys, "path", list(sys.path))
    for folder in "ab":
        write(f"{folder}/parts/util.py", f"NAME = '{folder}'")
        place = adding.format("os.path.dirname(__file__) + '/parts'")
        write(f"{folder}/me.py", f"import os, sys\nsys.path.{place}\nimport util\ndef name(): return util.NAME")
    scripts = [import_script(Path(folder, "me.py")) for folder in "ab"]
    assert [script.module.name() for script in scripts] == ["a", "b"] and "util" not in sys.modules


@pytest.mark.parametrize(
    "source",
    [
        'W = {"low": lambda v: v.hand.lowest(2), "high": lambda v: v.hand.highest(2)}',
        'W = {\n"low":\n lambda v:\n 1,\n"high":\n lambda v:\n 2}',
    ],
)
def test_two_questions_never_share_a_fingerprint(write, source):
    ways = import_script(Path(write("study.py", source))).module.W
    assert CodeDependencies(ways["low"]).digest != CodeDependencies(ways["high"]).digest


WEIGHTS = np.ones(1)


def compiled_opponent(view):
    return view.cheapest_moves()[0 if WEIGHTS[0] > 0 else -1]


class PlainOpponent:
    def choose_move(self, view):
        return compiled_opponent(view)


@pytest.mark.slow
def test_a_compiled_opponent_follows_its_weights_as_a_plain_one_does(capsys):
    WEIGHTS[0] = 1
    tables = [VectorGame(4, 2, opponents=one) for one in (compiled_opponent, PlainOpponent)]
    for step in range(40):
        WEIGHTS[0] = -1 if step // 8 % 2 else 1
        for games in tables:
            games.step(games.action_mask.argmax(axis=1))
        assert (tables[0].observation == tables[1].observation).all()
    assert "keeps changing" in capsys.readouterr().err


def test_an_object_that_has_learnt_is_no_longer_its_twin():
    class Learner:
        place = 0

        def choose_move(self, view):
            return view.cheapest_moves()[self.place]

    learner, twin = Learner(), Learner()
    lab = Lab([learner, twin], 6, threads=1)
    assert len({one.score for one in lab.play().players}) == 1
    learner.place = -1
    assert [one.score.value for one in lab.play().players] == list(play([learner, twin], 6, threads=1).score)


def test_a_game_asks_the_file_as_it_is_now(write):
    game = Game(2, seed=1)
    while game.choosing_jokers:
        game.step(game.choices()[0])
    moves = game.view().cheapest_moves()
    for weight, place in ((1, 0), (0, -1), (1, 0)):
        assert game.ask(write("mine.py", PLAYER.format(weight))) == moves[place] != moves[-1 - place]


def test_a_game_loads_a_file_once_and_again_after_an_edit_of_its_helper(write):
    write("helper.py", "PLACE = 0")
    write(
        "mine.py",
        "import helper\nopen('loads', 'a').write('x')\n"
        "class Player:\n    def choose_move(self, view): return view.cheapest_moves()[helper.PLACE]",
    )
    game = Game(2, rules={"jokers": 0})
    assert game.ask("mine.py") == game.ask("mine.py") and Path("loads").read_text() == "x"
    write("helper.py", "PLACE = 1")
    assert game.ask("mine.py") == game.view().cheapest_moves()[1]
    Game(2).ask("mine.py")
    assert Path("loads").read_text() == "xxx"


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="sends SIGINT")
def test_ctrl_c_prints_the_command_that_resumes_plain_python(onda, write):
    write("mine.py", PLAYER.format(1))
    write("study.py", STUDY)
    write("run.toml", 'study = "study.py"\nplayers = ["mine.py", "greedy"]\ngames = 4000')
    process = spawn("run", "run.toml", "--threads", 1)
    while process.poll() is None and not list(Path().glob("reports/run/checkpoints/*.json")):
        time.sleep(0.01)
    process.send_signal(signal.SIGINT)
    assert "onda run run.toml --threads 1 --resume" in process.communicate()[1] and process.returncode == 130
    assert "earlier" not in onda("run", "run.toml", "--resume").err
    onda("run", "run.toml", "--out", "unbroken")
    assert tables("reports/run") == tables("unbroken")


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="makes a link")
def test_a_standard_library_behind_a_link_is_still_no_code_of_the_users(write, tmp_path):
    (tmp_path / "home").symlink_to(sys.base_prefix)
    write("draws.py", "import random\ndef choose_move(view): return random.choice(list(view.legal_moves()))")
    write(
        "named.py", "import enum\nclass Worth(enum.IntEnum):\n    ONE = 1\ndef rate_move(view, move): return Worth.ONE"
    )
    linked = os.environ | {"PYTHONHOME": str(tmp_path / "home")}
    runs = [spawn("replay", "--players", "draws.py,named.py", env=linked).communicate() for _ in range(2)]
    assert runs[0][0] and runs[0][0] == runs[1][0] and "named.py runs uncompiled" not in runs[0][1]
