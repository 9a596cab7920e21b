"""Whatever has changed, a run gives what a fresh process would."""

import os
import subprocess
import sys
import types
from pathlib import Path

import numpy as np
import pytest
from helpers import tables

from onda_sim import Game, InputError, Lab, VectorGame, play
from onda_sim.loading.fingerprints import Fingerprint
from onda_sim.loading.inputs import one_run
from onda_sim.players.bots import BotLoader
from onda_sim.players.importing import import_script

PLAYER = """
import functools, glob, os, sqlite3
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
    assert "earlier" not in onda("run", "run.toml", "--out", "out", "--threads", 1).err
    store(-1, monkeypatch)
    for out in ("out", "fresh"):
        onda("run", "run.toml", "--out", out, "--threads", 1)
    assert tables("out") == tables("fresh") != old == tables("out/earlier/1")
    assert lab.compare("mine.py").gain.value == Lab("mine.py,greedy", 6, threads=1).compare("mine.py").gain.value
    assert lab.compare("mine.py").gain.value != old_gain


def test_a_log_is_no_input(onda, write):
    write("mine.py", PLAYER.format('open("log.txt", "a").write("asked")'))
    write("study.py", STUDY)
    write("run.toml", 'study = "study.py"\nplayers = ["mine.py", "greedy"]\ngames = 4')
    for _ in range(2):
        onda("run", "run.toml", "--out", "out", "--threads", 1)
    assert Path("log.txt").read_text() == "asked" and not Path("out/earlier").exists()


def test_a_lab_follows_an_edit_and_a_change_of_folder(write, monkeypatch):
    write("mine.py", PLAYER.format(1))
    write("other/mine.py", PLAYER.format(1))
    lab = Lab("greedy,greedy", 6, threads=1)
    first = lab.compare("mine.py").gain.value
    write("mine.py", PLAYER.format(0))
    assert lab.compare("mine.py").gain.value != first
    monkeypatch.chdir("other")
    assert lab.compare("mine.py").gain.value == first


def test_one_run_follows_its_own_changes_but_not_an_editors(write, capsys):
    loader = BotLoader()
    first = loader.load(write("mine.py", PLAYER.format(1))).strategy
    write("mine.py", PLAYER.format(2))
    with one_run():
        assert loader.load("mine.py").strategy is first and "has changed during" in capsys.readouterr().err
        write("mine.py", PLAYER.format(3))
        assert loader.load("mine.py").strategy.script.module.weight() == 3


def test_runs_that_overlap_as_on_two_threads_leave_edits_to_be_followed(write):
    loader, first, second = BotLoader(), one_run(), one_run()
    loader.load(write("mine.py", PLAYER.format(1)))
    first.__enter__(), second.__enter__()
    first.__exit__(None, None, None), second.__exit__(None, None, None)
    subprocess.run([sys.executable, "-c", f"open('mine.py', 'w').write({PLAYER.format(2)!r})"], check=True)
    assert loader.load("mine.py").strategy.script.module.weight() == 2


@pytest.mark.parametrize("adding", ["insert(0, {})", "append({})"])
@pytest.mark.parametrize(
    "importing", ["import util\ndef name(): return util.NAME", "def name():\n import util\n return util.NAME"]
)
def test_each_file_gets_the_helper_on_its_own_path(write, monkeypatch, adding, importing):
    monkeypatch.setattr(sys, "path", list(sys.path))
    for folder in "ab":
        write(f"{folder}/parts/util.py", f"NAME = '{folder}'")
        place = adding.format("os.path.dirname(__file__) + '/parts'")
        write(f"{folder}/me.py", f"import os, sys\nsys.path.{place}\n{importing}")
    scripts = [import_script(Path(folder, "me.py")) for folder in "ab"]
    assert [script.module.name() for script in scripts] == ["a", "b"] and "util" not in sys.modules
    write("a/parts/util.py", "NAME = 'c'")
    assert [script.is_outdated() for script in scripts] == [True, False]


def test_a_module_of_the_callers_is_shared_only_where_the_file_means_it(write, tmp_path, monkeypatch):
    write("lib/common.py", "NAME = 'file'")
    monkeypatch.syspath_prepend(tmp_path / "lib")
    monkeypatch.setitem(sys.modules, "common", mine := types.ModuleType("common"))
    mine.__file__, mine.NAME = str(tmp_path / "lib/common.py"), "changed"
    write("own/parts/common.py", "NAME = 'own'")
    write("own/me.py", f"import sys\nsys.path.insert(0, {str(tmp_path / 'own/parts')!r})\nfrom common import NAME")
    write("plain/me.py", "from common import NAME")
    assert [import_script(Path(one, "me.py")).module.NAME for one in ("own", "plain")] == ["own", "changed"]
    assert sys.modules["common"] is mine


@pytest.mark.parametrize(
    "source",
    [
        'W = {"low": lambda v: v.hand.lowest(2), "high": lambda v: v.hand.highest(2)}',
        'W = {\n"low":\n lambda v:\n 1,\n"high":\n lambda v:\n 2}',
        'import re\ndef matcher(pattern): return lambda v: pattern\nW = {"low": matcher(re.compile("a")), "high": matcher(re.compile("b"))}',  # noqa: E501
    ],
)
def test_two_questions_never_share_a_fingerprint(write, source):
    ways = import_script(Path(write("study.py", source))).module.W
    assert Fingerprint(ways["low"]).source_digest != Fingerprint(ways["high"]).source_digest


@pytest.mark.parametrize(
    "copying",
    [
        'SIGN = PARAMS["sign"]',
        'HALF = PARAMS.get("sign") / 2\nSIGN = 2 * HALF',
        "SIGN, _ = PARAMS.values()",
        'SIGN = []\nSIGN.append(PARAMS["sign"])',
        'def make(sign=PARAMS["sign"]): return sign\nSIGN = make()',
    ],
)
def test_setting_a_parameter_that_the_file_has_copied_is_refused_with_its_line(write, copying):
    write(
        "s.py", f"PARAMS = dict(sign=1, cost=2)\n{copying}\ndef rate_move(view, move): return SIGN * view.params.cost"
    )
    BotLoader().load("s.py:sign=1:cost=3")
    with pytest.raises(InputError, match=r"s\.py, line [23]: .*view\.params\.sign"):
        BotLoader().load("s.py:sign=-1")


def test_other_uses_of_the_defaults_are_no_fault(write, capsys):
    head = "PARAMS = dict(sign=1)\nBOUNDS = {name: (-PARAMS[name], 9) for name in PARAMS}\nNAMES = list(PARAMS)\n"
    write("s.py", f"{head}def rate_move(view, move): return getattr(view.params, NAMES[0])")
    assert BotLoader().load("s.py:sign=-1").parameters == {"sign": -1} and not capsys.readouterr().err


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


@pytest.mark.parametrize(
    ("line", "warned"),
    [
        ('max({"low", "high"}, key=len)', True),
        ("list(WORDS)[0]", True),
        ("[one for one in {str(move) for move in view.legal_moves()}]", True),
        ('"low" in WORDS and sorted(WORDS)', False),
        ("max({1, 2})", False),
    ],
)
def test_in_a_salted_process_a_set_of_texts_gets_a_note(write, monkeypatch, line, warned):
    monkeypatch.delitem(os.environ, "PYTHONHASHSEED", raising=False)
    write("s.py", f'WORDS = {{"low", "high"}}\ndef choose_move(view):\n    return {line}\n')
    assert bool(BotLoader().load("s.py").strategy.doubts) == warned


def test_an_object_that_has_learnt_is_no_longer_its_twin():
    class Learner:
        place = 0

        def choose_move(self, view):
            return view.cheapest_moves()[self.place]

    learner, twin = Learner(), Learner()
    lab = Lab([learner, twin], 6, threads=1)
    assert len(lab.play().players) == 1
    learner.place = -1
    assert [one.score.value for one in lab.play().players] == list(play([learner, twin], 6, threads=1).score)


def test_a_game_asks_the_file_as_it_is_now(write):
    game = Game(2, seed=1)
    while game.choosing_jokers:
        game.step(game.choices()[0])
    moves = game.view().cheapest_moves()
    for weight, place in ((1, 0), (0, -1), (1, 0)):
        assert game.ask(write("mine.py", PLAYER.format(weight))) == moves[place] != moves[-1 - place]
