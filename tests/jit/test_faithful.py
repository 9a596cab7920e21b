"""Compiled code gives what Python gives, or stops at its line, or is refused at its line."""

import pytest
from both_ways import compare, load, refusal

from onda_sim.jit.program import obstacles
from onda_sim.players.glossary import GLOSSARY
from onda_sim.players.strategies import load_strategy

NUMBERS = [
    "return a // b + a % b + a / b",
    "return a * 0.5 // b + a * 0.3 % b",
    "return (a >> b) + (c << 3) + ~a + -(a > b) + +(a < b) + abs(a)",
    "return ((a > b) + (b > c)) * ((a > 0) & (b > 0)) + ((a > 0) ^ b)",
    "return 0.9**a + (a * 0.5) ** 2 + pow(c, 3) + 512**-2 * a + (-1) ** abs(b)",
    "return math.log(a) + math.sqrt(b) + math.log(c, 2)",
    "return math.exp(a * 11) * 0 + math.acos(b) + math.pow(a, 0.5) + math.tanh(c)",
    "return round(a / 2) + math.floor(a / 4) + math.ceil(a / 4) + int(a / -4) + round(b)",
    "return int(math.inf if a == 3 else math.nan if a == 2 else 1.5) + divmod(a, b)[1] + math.gcd(a, b)",
    "return max(a, b, 1.5) + min(a, True) + (max(math.nan, a) != a) + (min(a, math.nan) == a)",
    "return max((a, b), (b, c))[1]",
    "return MIXED[a] + (1, 2.5)[b] + [1, 2][-c] + Pair(a, 0.5).right",
    "return scaled(a) + scaled(a, by=b, plus=c)",
    "return steps(a) + even(b) + halves(c)",
    "x = float('inf') if a else 0\nreturn min(x, b)",
]
STATEMENTS = [
    "best = b if a else None\nreturn (1 if best else 2) + 4 * (not best) + (best or 8)",
    "if a > 1:\n    bonus = 5\nreturn bonus - b",
    "for x in range(a):\n    last = x\nreturn last + x",
    "if a and (y := b + 1):\n    return y\nreturn y",
    "while a > 0:\n    a -= 2\n    if a == 3:\n        break\nelse:\n    return -a\nreturn 99",
    "for _ in range(c):\n    a, b = b, a + b\nreturn a",
    "assert a != 2, f'{a}'\nif b == 2:\n    raise KeyError(a)\nreturn 1",
    (
        "match a:\n    case 1 | 2 if b:\n        return 5\n    case Colour.RED:\n        return 6\n    case _:\n   "
        "     return 7"
    ),
    "best = None\nfor x in range(a):\n    if best is None or x % 4 > best:\n        best = x % 4\nreturn best + 1",
    (
        "def near(x):\n    return x + a\nfar = lambda x: near(x) * b\na += 1\nreturn far(c)"
        " + sum(near(a) for a in range(3))"
    ),
    "xs = [0.0] * 3\nxs[a] += b\nxs.append(c)\nxs += [1.0]\nreturn xs[-2] + xs[1] + len(xs[a:b]) + xs.pop(b)",
]
IDIOMS = [
    "return sum(x * a for x in range(b) if x % 2 for _ in range(c)) + sum([0.1] * c, a) + sum((a, 0.5))",
    "return any(1 / (x - 2) > 0 for x in range(a, 9)) + 2 * all(x < b for x in range(c))",
    "return max(range(a), key=lambda x: x % 3) + min((x for x in range(b)), key=lambda y: (y % 2, -y + c), default=7)",
    "return max(a, b, c, key=abs) + next((x for x in range(a) if x > b), -1) + math.prod(x + 1 for x in range(c))",
    "return sum(n * x for n, x in enumerate(sorted(range(a), key=lambda x: x * 7 % 5, reverse=b > 0)))",
    (
        "xs = [x * 5 % 7 for x in range(a)]\nxs.sort(key=scaled)\nreturn xs[b]"
        " + sum(n * x for n, x in zip(MIXED, reversed(xs)))"
    ),
    "return len({x % 3 for x in range(a)}) + sorted(set([a, b, c]))[1] + (a in {1, 2}) + (b not in [c, 1])",
    "return WORTH[a] + BY_NAME['two']",
    (
        "return WORTH.get(a, -1) + (b in WORTH) + len(WORTH) + sum(k * v for k, v in WORTH.items())"
        " + max(WORTH, key=WORTH.get)"
    ),
    (
        "w = {'cards': a, 'jokers': -2.5}\nreturn w['cards'] * w['jokers'] + sum(w.values())"
        " + w['cards' if b else 'jokers']"
    ),
    "return [[x * y for x in range(c)] for y in range(3)][b][a]",
]
ARRAYS = [
    "return INTS[a] * REALS[b] + int(BYTES[0] + BYTES[c]) + BYTES[1] * 0.5 + float(SINGLES[0] * SINGLES[b])",
    "x = np.zeros(4, dtype=int)\nx[a] += 2\nx[1:] += x[:-1]\nreturn (x * 0.5).sum() + x.argmax()",
    "return int(np.int8(a * 2)) + REALS @ REALS",
]
STOPS = {
    "return 2**-a": "negative power",
    "return a * 100 ** abs(a) % 7": "64 bits",
    "return (1 << b) % 7": "64 bits",
    "return (a * 2**61 + a * 2**61) % 7": "64 bits",
    "return int(a * 1e18) % 7": "64 bits",
    "x = 0.5 if b else a * 10**16 + 1\nreturn x - a * 10**16": "more digits",
    "return min(a / REALS[b], 9.0)": "divides by zero",
    "return 2**53 + a > 2.0**53": "more digits",
    "return 1 if 0 < 2.0**53 == 2**53 + a else 0": "more digits",
    "return steps(abs(a) * 13)": "900 deep",
}
REFUSED = {
    "try:\n    return 1 / a\nexcept Exception:\n    return 0": "cannot catch",
    "global INTS\nreturn 1": "cannot change a global",
    "INTS[0] = a\nreturn 1": "cannot change a global",
    "x = (INTS, 1)[0]\nx[0] = a\nreturn 1": "global array",
    "return (1, 2)[(i := 1)]": "`:=` stands only",
    "return a + (a := 2)": "`:=` stands only",
    "v = a * math.inf\nreturn v in (v, 2.0)": "floats in a tuple",
    "v = a * math.inf\nreturn (v, 1) == (v, 1)": "floats in a tuple",
    "v = a * math.inf\nreturn [v].count(v)": "`.count`",
    "return (2**53 + a, 0) > (2.0**53, 0)": "floats in a tuple",
    "return a is b": "Write ==",
    "return a is True": "Write ==",
    "return round(a / 3, 2)": "just one number",
    "return ~(a > b)": "Write `not`",
    "return (REALS[0] < a) + (REALS[1] < b)": "True and False",
    "return BYTES[0] + a": "small number type",
    "return SINGLES[0] > 0.1": "small number type",
    "x = 0.0\nif a:\n    x = SINGLES[0]\nreturn x": "one type",
    "xs = [1, 2]\nxs[0] = a / 2\nreturn xs[0]": "float64 would become",
    "for x in range(a / 2):\n    pass\nreturn 1": "whole numbers",
    "return INTS[np.array([a])][0]": "unchecked",
    "return INTS[:3] @ REALS": "two float arrays",
    "return np.argsort(REALS)[0]": "'argsort' cannot",
    "return np.random.default_rng().random()": "view.random()",
    "return list({a, b})[0]": "A set compiles only",
    "w = {'x': 1}\nw['x'] = a\nreturn w['x']": "never changed",
    "return 10**30 % (a + 9)": "64 bits",
    "print(a)\nreturn 1": "'print' cannot",
    "x = None if a else 1\nreturn x == 1": "may be None",
    "import os\nreturn 1": "wherever it is imported",
    "from math import tau\nreturn 1": "Move the import",
}


@pytest.mark.slow
@pytest.mark.parametrize(
    "bodies", [NUMBERS, STATEMENTS, IDIOMS, ARRAYS], ids=["numbers", "statements", "idioms", "arrays"]
)
def test_compiled_code_gives_what_python_gives_and_raises_where_it_raises(tmp_path, bodies):
    assert compare(load(tmp_path, bodies), bodies) == [[] for _ in bodies]


def test_what_64_bits_cannot_do_stops_at_its_line(tmp_path):
    for (body, hint), faults in zip(STOPS.items(), compare(load(tmp_path, STOPS), STOPS), strict=True):
        assert faults and all(hint in fault.hint for fault in faults), body
        assert faults[0].source in body or "steps" in body


def test_what_might_differ_is_refused_and_every_such_line_is_listed(tmp_path):
    entry = load(tmp_path, REFUSED)
    found = obstacles(entry, {}, GLOSSARY)
    for body, hint in REFUSED.items():
        assert [one for one in found if one.source in body and hint in one.hint], (body, [*map(str, found)])
    assert len(found) == len(REFUSED) and refusal(entry).line == found[0].line


def test_a_default_argument_that_remembers_is_refused(tmp_path):
    assert refusal(load(tmp_path, ["return remember(a)"])).source == "seen.append(x)"


FIRST_DRAFT = """from collections import Counter
def label(value):
    return f"{value}"
def split(hand):
    import itertools
    counts = Counter(card.value for card in hand)
    pairs = {value for value in counts if counts[value] > 1}
    for value in pairs:
        print(label(value))
    return len(pairs)
def rate_move(view, move):
    return -split(view.hand_after(move))
"""


def test_obstacles_behind_other_obstacles_are_listed_too_with_what_to_write_in_their_place(tmp_path):
    (tmp_path / "draft.py").write_text(FIRST_DRAFT)
    entry = load_strategy(tmp_path / "draft.py").entry(compiled=True)
    hints = {one.line: one.hint for one in obstacles(entry, {}, GLOSSARY)}
    assert list(hints) == [3, 5, 6, 7, 9]
    assert "wherever it is imported" in hints[5] and "cards.groups()" in hints[6] and "view.note" in hints[9]
