import inspect
import json
import os
import random
import subprocess
import sys

from helpers import spawn

from onda_sim.files import STRATEGIES
from onda_sim.jit import program
from onda_sim.jit.primitives import call, deposit
from onda_sim.players.bots import BotLoader

STRATEGY = """
import numpy as np
import helper
from pathlib import Path

PARAMS = {"scale": 1.0}
DATA = np.array([float(Path(__file__).with_name("data.txt").read_text())])

def depth(n):
    return 0 if n == 0 else 1 + depth(n - 1)

def rate_move(view, move):
    if size := move.cards_used:
        return view.params.scale * helper.sign() * DATA[0] * depth(size)
    return 0.0
"""


WITHOUT_BMI2 = """
import json, sys, tiny
from onda_sim.jit import machine
from onda_sim.jit import primitives
from onda_sim.jit import program
machine.can_deposit = lambda: False
built = program.build(tiny.spread, "spread")
assert "pdep" not in built.text
print([primitives.call(built.address, *case, 0) for case in json.loads(sys.argv[1])])
"""


def decisions(onda, player, *more):
    found = onda("simulate", "--players", f"{player},greedy", "--games", 50, "--json", *more)
    return json.loads(found.out)["decisions"], "Compiling" in found.err


def test_an_edited_helper_or_data_file_is_never_served_stale(onda, write):
    write("mine.py", STRATEGY)
    write("data.txt", "+1")
    write("helper.py", "def sign():\n    return +1\n")
    stamp = os.stat("helper.py")  # noqa: PTH116
    eager = decisions(onda, "mine.py")[0]
    write("helper.py", "def sign():\n    return -1\n")
    os.utime("helper.py", ns=(stamp.st_atime_ns, stamp.st_mtime_ns))  # what would fool a cache that trusts times
    shy = decisions(onda, "mine.py")[0]
    write("data.txt", "-1")
    assert decisions(onda, "mine.py")[0] == eager != shy
    assert decisions(onda, "mine.py:scale=-1") == (shy, False)
    assert not decisions(onda, "mine.py", "--rule", "preset=online", "--rule", "values=9")[1]


def test_two_strategies_may_each_have_a_helper_of_one_name(write):
    for folder in ("one", "two"):
        write(f"{folder}/helper.py", f"NAME = '{folder}'")
        write(f"{folder}/mine.py", "from helper import NAME\ndef choose_move(view): pass")
    assert [BotLoader().load(f"{folder}/mine.py").strategy.script.module.NAME for folder in ("one", "two")] == [
        "one",
        "two",
    ]


def test_a_copy_of_a_bundled_strategy_is_the_same_machine_code(write):
    write("renamed.py", (STRATEGIES / "greedy.py").read_text())
    assert BotLoader().load("renamed.py").strategy.program is BotLoader().load("greedy").strategy.program


def test_a_warm_start_imports_no_compiler_and_help_imports_no_numpy(onda):
    decisions(onda, "greedy")
    for words, absent in (
        ("simulate --players greedy,greedy --games 9", ("numba", "pandas", "matplotlib")),
        ("--help", ("numpy",)),
    ):
        process = spawn(*words.split(), env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
        imported = {line.split("|")[-1].strip() for line in process.communicate(timeout=60)[1].splitlines()}
        assert process.returncode == 0 and "argparse" in imported and not imported & set(absent)


def tiny(first, second, third):
    return first + 2 * second


def test_a_damaged_or_unwritable_cache_only_costs_time(tmp_path, monkeypatch):
    def fresh_call():
        monkeypatch.setattr(program, "_programs", {})
        monkeypatch.setattr(program, "_loaded", {})
        return call(program.build(tiny, "tiny").address, 3, 4, 0)

    monkeypatch.setenv("ONDA_CACHE_DIR", str(tmp_path))
    assert fresh_call() == 11
    for path in tmp_path.iterdir():
        path.write_bytes(path.read_bytes()[:-5])
    assert fresh_call() == 11
    monkeypatch.setenv("ONDA_CACHE_DIR", str(next(tmp_path.glob("*.ir")) / "below a file"))
    assert fresh_call() == 11


def spread(bits, places, _):
    return deposit(bits, places)


def test_deposit_is_the_same_in_python_and_compiled_with_or_without_its_instruction(write):
    write("tiny.py", "from onda_sim.jit.primitives import deposit\n" + inspect.getsource(spread))
    write("go.py", WITHOUT_BMI2)
    rng = random.Random(1)
    cases = [(rng.getrandbits(places.bit_count()), places) for places in (rng.getrandbits(63) for _ in range(50))]
    expected = [
        sum((bits >> rank & 1) << bit for rank, bit in enumerate(bit for bit in range(63) if places >> bit & 1))
        for bits, places in cases
    ]
    address = program.build(spread, "spread").address
    assert [deposit(*case) for case in cases] == [call(address, *case, 0) for case in cases] == expected
    assert json.loads(subprocess.check_output([sys.executable, "go.py", json.dumps(cases)])) == expected
