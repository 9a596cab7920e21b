import inspect
import json
import os
import random
import subprocess
import sys

import pytest
from helpers import imported_by

from onda_sim.errors import OndaError
from onda_sim.files import STRATEGIES
from onda_sim.jit import cache, child, machine, program, waiting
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
    before = len(waiting._started)
    found = onda("simulate", "--players", f"{player},greedy", "--games", 50, "--json", *more)
    return json.loads(found.out)["decisions"], len(waiting._started) > before


@pytest.mark.slow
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
        imported = imported_by(*words.split())
        assert "argparse" in imported and not imported & set(absent)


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


@pytest.mark.slow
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


def test_the_cache_drops_what_was_used_longest_ago_and_no_file_of_others(tmp_path, monkeypatch):
    monkeypatch.setenv("ONDA_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(cache, "MOST_BYTES", 3 * 4096)
    (tmp_path / "notes.ir").write_bytes(bytes(99_999))
    for age, letter in enumerate("abc"):
        cache.write(letter * 32, "ir", b"code")
        os.utime(tmp_path / f"{letter * 32}.ir", (age, age))
    assert cache.read("a" * 32, "ir") == b"code"
    cache.write("d" * 32, "ir", b"code")
    assert sorted(path.name[0] for path in tmp_path.iterdir()) == list("acdn")


@pytest.mark.parametrize("use", ["load i64, ptr @absent_word", "call i64 @absent_function()"])
def test_code_with_a_symbol_that_this_process_lacks_is_never_loaded(use):
    declared = "@absent_word = external global i64" if "load" in use else "declare i64 @absent_function()"
    symbols, code = machine.assemble(f"{declared}\ndefine i64 @{machine.ENTRY}() {{\n %x = {use}\n ret i64 %x }}")
    with pytest.raises(OndaError, match="absent_"):
        machine.load(code, symbols, [])


def test_optimised_text_suits_every_machine_of_a_platform(monkeypatch):
    features = machine._without_scalable_vectors("+neon,+sve,+sve2-aes,+sme2,+crc", "aarch64-unknown-linux-gnu")
    assert features == "+neon,+crc,-sve,-sve2,-sme"
    found = set()
    for triple in ("arm64-apple-darwin24.1.0", "arm64-apple-darwin24.2.0"):
        monkeypatch.setattr(machine.llvm, "get_process_triple", lambda triple=triple: triple)
        found.add(machine.platform())
    assert len(found) == 1


def test_no_semaphore_is_left_behind_where_processes_are_spawned(write):
    start = "import multiprocessing as m; m.set_start_method('spawn'); from onda_sim.cli.main import run; run()"
    words = "simulate --players greedy,greedy --games 9".split()
    done = subprocess.run([sys.executable, "-c", start, *words], capture_output=True, text=True, check=True)
    assert "leaked" not in done.stderr


@pytest.mark.parametrize(
    "change", [lambda: machine.fuse("", [], [0]), lambda: machine.fix_settings('!"setting:x"', {"x": 1})]
)
def test_a_pattern_that_no_longer_finds_its_part_of_llvms_text_fails_loudly(change):
    with pytest.raises(OndaError, match="LLVM"):
        change()


COUNTS_TRANSLATIONS = """
import sys
from onda_sim.jit import direct
from onda_sim.players.bots import BotLoader

original, homes = direct._translated, []
direct._translated = lambda function, *more: homes.append(function.__module__) or original(function, *more)
assert BotLoader().load(sys.argv[1]).strategy.program  # which has answered as its Python does
print(homes.count("onda_sim.game.movegen"))
"""


@pytest.mark.slow
def test_a_later_process_translates_only_the_users_code(write, tmp_path):
    def translations(rating):
        player = write("mine.py", f"def rate_move(view, move):\n    return {rating}\n")
        environment = os.environ | {"ONDA_CACHE_DIR": str(tmp_path / "cache")}
        return int(subprocess.check_output([sys.executable, "-c", COUNTS_TRANSLATIONS, player], env=environment))

    assert translations("len(move.cards)") > 5 and translations("-len(move.cards)") == 0


def test_llvm_gives_the_same_in_a_child_and_where_none_can_start_and_its_errors_arrive(monkeypatch):
    texts = [f"define i64 @{machine.ENTRY}(i64 %a, i64 %b, i64 %c) {{\n ret i64 %b\n}}"]
    with pytest.raises(RuntimeError, match="parsing error"):
        child.optimise(machine.combine, ["no program"])
    with monkeypatch.context() as patch:
        patch.setattr(child, "_work", None)
        in_child = child.optimise(machine.combine, texts)
    monkeypatch.setattr(sys, "executable", "no-such-python")
    assert child.optimise(machine.combine, texts) == in_child
