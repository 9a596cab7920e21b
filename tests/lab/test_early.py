"""A study that says `EARLY_REPORT = True` has a provisional page long before its last game."""

import json
from pathlib import Path

import pytest
from helpers import tables

STUDY = """
import shutil
from pathlib import Path

import pandas as pd

def study(lab):
    with open("passes.txt", "a") as passes:
        passes.write("pass ")
    if Path("out/report.html").exists() and not Path("seen").exists():
        shutil.copytree("out", "seen")
        if lab.options.get("stop"):
            raise KeyboardInterrupt
    census = lab.play()
    lab.report.answer(f"{census.rounds} rounds.")
    lab.report.table("Scores", pd.DataFrame({"score": [one.score for one in census.players]}))
"""
CONFIG = 'study = "study.py"\nplayers = ["greedy", "random"]\ngames = 4000\n'


@pytest.fixture
def unbroken(onda, write):
    write("run.toml", CONFIG)
    write("study.py", STUDY)
    onda("run", "run.toml", "--out", "unbroken", "--threads", 1)
    assert Path("passes.txt").read_text() == "pass "  # never twice unasked
    write("study.py", f"EARLY_REPORT = True\n{STUDY}")
    return tables("unbroken")


def stored(folder):
    return json.loads(Path(folder, "report.json").read_text())


def test_the_page_comes_early_and_the_final_tables_are_those_of_one_pass(onda, unbroken):
    assert "provisional report is ready" in onda("run", "run.toml", "--out", "out", "--threads", 1).err
    assert stored("seen")["answers"] == ["480 rounds."] and stored("seen")["about"]["provisional"]
    assert not Path("seen/tables").exists() and not json.loads(Path("seen/run.json").read_text())["complete"]
    assert tables("out") == unbroken and stored("out")["answers"] == ["16000 rounds."]
    assert "provisional" not in Path("out/report.html").read_text().lower().partition("<body")[2]
    assert "provisional" not in onda("run", "run.toml", "--out", "out").err  # it has a page already


def test_ctrl_c_leaves_the_page_and_the_same_command_finishes_it(onda, write, unbroken):
    write("run.toml", f"{CONFIG}[options]\nstop = true\n")
    onda("run", "run.toml", "--out", "out", "--threads", 1, status=130)
    page = Path("out/report.html").read_text()
    assert "480 rounds." in page and 'http-equiv="refresh"' not in page
    onda("run", "run.toml", "--out", "out", "--threads", 1)
    assert tables("out") == unbroken
