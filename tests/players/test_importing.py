import sys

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


def test_a_helper_that_a_function_imports_is_found_later_and_is_in_the_digest(write, tmp_path):
    def load(number):
        write("own/helper.py", f"def number(): return {number}")
        return import_script(tmp_path / "own/mine.py").module.rate

    write(
        "own/mine.py",
        "def rate():\n    import helper\n    from helper import number as n\n    return helper.number() + n()",
    )
    one, two = load(1), load(2)
    assert (one(), two()) == (2, 4) and CodeDependencies(one).digest != CodeDependencies(two).digest


@pytest.mark.parametrize(
    ("line", "warned"),
    [
        ("W = np.random.rand(16)", True),
        ("def draw(): return random.random()\nW = [draw()]", True),
        ("W = np.random.default_rng().random(3)", True),
        ("W = np.random.default_rng(1).random(3)", False),
        ("W = [1]\nUNUSED = random.random()", False),
    ],
)
def test_constants_that_differ_with_each_load_get_a_warning(write, capsys, line, warned):
    write("mine.py", f"import random\nimport numpy as np\n{line}\ndef rate_move(view, move): return W[0]\n")
    BotLoader().load("mine.py")
    assert ("W differs each time" in capsys.readouterr().err) == warned


def test_an_inner_player_keeps_a_colon_in_its_path(write, tmp_path):
    if sys.platform == "win32":
        pytest.skip("there the colon is a drive's")
    write("D:/inner.py", "def rate_move(view, move): return 1")
    assert BotLoader().load("search:others=D:/inner.py").spec(tmp_path) == "search:others=D:/inner.py"


def test_reading_the_defaults_in_place_of_the_parameters_gets_a_warning(write, capsys):
    BotLoader().load(write("mine.py", "PARAMS = {'x': 1}\ndef rate_move(view, move):\n    return PARAMS['x']\n"))
    assert "mine.py, line 3: PARAMS holds only the defaults" in capsys.readouterr().err
