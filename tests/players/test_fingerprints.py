import enum
import threading

import pytest

from onda_sim.loading.fingerprints import Fingerprint
from onda_sim.players.importing import import_script

HEAD = "import dataclasses, functools, threading, typing\nimport numpy as np\n"
HIDING_PLACES = {
    "vectorize": "import numba\n@numba.vectorize\ndef thing(x): return x * {}",
    "typed vectorize": "import numba\n@numba.vectorize(['f8(f8)'])\ndef thing(x): return x * {}",
    "numpy's vectorize": "thing = np.vectorize(lambda x: x * {})",
    "cache": "@functools.cache\ndef thing(x): return x * {}",
    "partial": "def times(x, y): return x * {}\nthing = functools.partial(times, 3)",
    "long array in a dict": "thing = dict(w=np.zeros(5000))\nthing['w'][2500] = {}",
    "array of objects": "thing = np.array([None, [{}]], object)",
    "class": "class thing:\n    def rate(self): return {}",
    "base class": "class Base:\n    @staticmethod\n    def rate(): return {}\nclass thing(Base): pass",
    "property": "class Thing:\n    @property\n    def rate(self): return {}\nthing = Thing()",
    "object": "class Thing: pass\nthing = Thing()\nthing.me, thing.lock, thing.w = thing, threading.Lock(), {}",
    "dataclass": "@dataclasses.dataclass\nclass thing:\n    w: int = {}",
    "named tuple": "class Thing(typing.NamedTuple):\n    w: int\n    def rate(self): return {}\nthing = Thing(0)",
    "bound method": "thing = dict(w={}).get",
    "generator": "thing = np.random.default_rng({})",
    "list in a circle": "thing = [{}]\nthing.append(thing)",
}


@pytest.mark.parametrize("source", HIDING_PLACES.values(), ids=HIDING_PLACES)
def test_a_digest_changes_with_what_the_code_reaches_and_with_nothing_else(tmp_path, source):
    def digests(number):
        (tmp_path / "mine.py").write_text(f"{HEAD}{source.format(number)}\ndef root(): return thing\n")
        found = Fingerprint(import_script(tmp_path / "mine.py").module.root)
        return found.digest, found.source_digest

    first, again, other = digests(1), digests(1), digests(2)
    assert first == again and not set(first) & set(other)


def test_an_address_in_the_form_of_windows_is_no_part_of_a_digest():
    class Shown(str):
        def __repr__(self):
            return f"<function at 0x{id(self):016X}>"

    one, two = Shown(), Shown()
    assert Fingerprint(one, threading.Lock()).digest == Fingerprint(two, threading.Lock()).digest


def test_a_member_that_an_enum_gained_later_leaves_stored_digests_alone():
    before, after = enum.IntEnum("Colour", "RED BLUE"), enum.IntEnum("Colour", "RED BLUE GREEN")
    assert Fingerprint(before).source_digest != Fingerprint(after).source_digest
    after.__digested__ = 2
    assert Fingerprint(before).source_digest == Fingerprint(after).source_digest
