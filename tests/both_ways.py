"""Runs a function of three numbers as Python and compiled, with no game around it."""

import itertools
import textwrap
import warnings

from onda_sim.errors import NotCompilable
from onda_sim.jit.primitives import RAISED, call
from onda_sim.jit.program import build
from onda_sim.players.importing import import_script

HEAD = """import enum, math, typing
import numpy as np
class Colour(enum.IntEnum):
    RED = 0
    BLUE = 2
class Pair(typing.NamedTuple):
    left: int
    right: float
INTS, REALS, MIXED = np.arange(5) - 1, np.array([0.0, 0.1, -2.5]), [1, 2.5, 4]
BYTES, SINGLES = np.array([100, 27, 120], np.int8), np.array([0.1, 0.7], np.float32)
WORTH, BY_NAME = {Colour.RED: 1, Colour.BLUE: 2.5}, {"one": 1, "two": 2}
def steps(n):
    return 0 if n == 0 else 1 + steps(n - 1)
def halves(n):
    return 1 if n == 0 else halves(n - 1) / 2
def even(n):
    return True if n <= 0 else odd(n - 1)
def odd(n):
    return False if n <= 0 else even(n - 1)
def scaled(x, by=2, *, plus=0):
    return x * by + plus
def remember(x, seen=[]):
    seen.append(x)
    return len(seen)
"""
INPUTS = list(itertools.product([0, 1, -1, 2, 3, 15, -7, 70], [0, 1, 2, -3, 64], [0, 2, 5]))


def load(folder, bodies):
    """One program for many bodies: its third argument picks the body, and gives it `c`."""
    cases = [f"def case{n}(a, b, c):\n{textwrap.indent(body, '    ')}\n" for n, body in enumerate(bodies)]
    picks = [f"    if pick // 8 == {n}: return word(case{n}(a, b, pick % 8))\n" for n in range(len(bodies))]
    tail = "def word(x):\n    return int(x * 4096.0 % 1000003.0) if abs(x * 1.0) < 1e9 else -1 - (x > 0)\n"
    path = folder / "cases.py"
    path.write_text("".join([HEAD, *cases, tail, "def entry(a, b, pick):\n", *picks, "    return 0\n"]))
    return import_script(path).module.entry


def compare(entry, bodies):
    """For each body, the faults that stopped compiled code where Python went on. Any other difference fails."""
    program, faults = build(entry, "cases"), [[] for _ in bodies]
    for (number, body), (a, b, c) in itertools.product(enumerate(bodies), INPUTS):
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                expected = entry(a, b, 8 * number + c)
        except Exception:
            expected = RAISED
        found, fault = call(program.address, a, b, 8 * number + c), program.take_fault()
        if found != expected:
            assert found == RAISED and fault, f"{body}\nwith a, b, c = {a, b, c}: {found}, not {expected}"
            faults[number].append(fault)
    return faults


def refusal(entry):
    try:
        build(entry, "cases")
    except NotCompilable as error:
        return error
    return None
