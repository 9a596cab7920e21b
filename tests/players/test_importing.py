import sys
from pathlib import Path

import pytest

from onda_sim.jit.dependencies import CodeDependencies
from onda_sim.players.bots import BotLoader
from onda_sim.players.importing import import_script


def test_folders_without_an_init_file_are_each_strategys_own_and_always_fresh(write, tmp_path):
    def helper_of(folder):
        return import_script(tmp_path / folder / "ns.py").module.util.NAME

    for folder in "ab":
        write(f"{folder}/lib/util.py", f"NAME = '{folder}'")
        write(f"{folder}/ns.py", "from lib import util")
    assert [helper_of("a"), helper_of("b")] == ["a", "b"] and "lib" not in sys.modules
    write("a/lib/util.py", "NAME = 'c'")
    assert helper_of("a") == "c"


def test_folders_within_such_folders_load_too(write, tmp_path):
    write("lib/deep/util.py", "NAME = 'deep'")
    assert import_script(tmp_path / write("ns.py", "from lib.deep import util")).module.util.NAME == "deep"


def test_an_inner_player_keeps_a_colon_in_its_path(write, tmp_path):
    if sys.platform == "win32":
        pytest.skip("there the colon is a drive's")
    write("D:/inner.py", "def rate_move(view, move): return 1")
    assert BotLoader().load("search:others=D:/inner.py").spec(tmp_path) == "search:others=D:/inner.py"


@pytest.mark.parametrize("late", ["import helper", "from helper import RATING"])
def test_a_late_import_of_a_helper_fails_clearly_and_never_takes_another_players(onda, write, late):
    for folder in "ab":
        write(f"{folder}/helper.py", f"RATING = {ord(folder)}")
    write("a/mine.py", "import helper\ndef rate_move(view, move): return helper.RATING")
    write("b/mine.py", f"def rate_move(view, move):\n    {late}\n    return 1")
    said = onda("simulate", "--players", "a/mine.py,b/mine.py", status=2).err
    assert "line 2" in said and "at the top of the file" in said


def test_what_a_file_draws_while_it_loads_is_the_same_each_time(write):
    write(
        "mine.py",
        "import random, numpy\nW = random.random(), numpy.random.rand()\ndef rate_move(view, move): return W[0]",
    )
    assert BotLoader().load("mine.py").digest == BotLoader().load("mine.py").digest


@pytest.mark.parametrize(
    "source",
    [
        "def thing(x): return x * {}",
        "W = np.zeros(5000)\nW[2500] = {}\ndef thing(x): return W[x]",
        "W = dict(a=(1, [{}]))\ndef thing(x): return W['a']",
        "class W(enum.IntEnum):\n    A = {}\ndef thing(x): return W.A",
        "def make(w): return lambda x: w\nthing = make({})",
        "def thing(x, w={}): return w",
    ],
)
def test_a_digest_holds_the_functions_constants_and_arrays_that_code_reads(write, source):
    def digest(number):
        write("mine.py", f"import enum\nimport numpy as np\n{source.format(number)}\ndef root(): return thing(1)\n")
        return CodeDependencies(import_script(Path("mine.py")).module.root).digest

    assert digest(1) == digest(1) != digest(2)
