"""Random small strategies play compiled as they do in Python, or stop at a check. FUZZ_SEEDS=50 tries many more."""

import os
import random
import re
import textwrap

import pytest

from onda_sim.errors import NotCompilable
from onda_sim.jit.checked.places import Fault
from onda_sim.jit.program import build
from onda_sim.players import trial
from onda_sim.players.strategies import load_strategy

GRAMMAR = {
    "I": [
        *"move.low move.cards_used move.jokers_used view.hand_size view.trick n n m 2 -3 7 (n+2**62)".split(),
        "move.action",
        "len(move.cards)",
        *(f"(I {sign} I)" for sign in "+ + - - * * // % & | ^ >>".split()),
        "(I << (n + I) % 70); ((I) ** ((n + I) % 30 - 2))",
        "-I; ~I; abs(I); min(I, I); max(I, I, I); int(F); round(F); math.floor(F); (B + B); (I if B else I)",
        "(I or I); (I and I); TABLE[I % 4 - 2]; TABLE[n - I]; WORTH[move.action]; COUNTS.get(I, I)",
        "steps(I % 9)",
        "sum(card.value * I for card in view.hand if card.value > I); max((v for v in range(I % 5)), default=I)",
        "min(view.hand, key=lambda card: (card.value - I) % 4).value",
    ],
    "F": [
        *"x x 0.5 -2.25 0.1 1e300 I".split(),
        *(f"(F {sign} F)" for sign in "+ - * / // %".split()),
        "(I / I); (abs(F) ** 1.5); (0.9 ** I); -F; math.log(F); math.sqrt(F); math.exp(F); max(F, I); (F if B else I)",
        "sum(other.hand_size / 7 + F for other in view.others)",
    ],
    "B": [
        *"view.leading view.turned".split(),
        "(move.action is Action.PASS); (I < I); (F >= I); (I == I); (I < I <= I); (not I); (B and B); (B or B)",
        "(I in TABLE); (I in view.hand.values()); any(card.value == I for card in move.cards); (move == PASS)",
    ],
    "S": [
        "n = I; n += I; m = I; x = F; x *= F; x -= I; n, m = I, n; pass",
        "if B:\n    S; if B:\n    S\nelse:\n    S; if B:\n    return F; for k in range(I % 4):\n    S\n    n += k",
        "for card in view.hand:\n    if B:\n        break\n    S\nelse:\n    S",
        "if (m := I) > 0:\n    S",
        "if B:\n    late = I\nif B:\n    n = late",
    ],
}
# Beside numpy, two truth values are not added. Floats are exact, as numpy may add them up in another order.
WITH_NUMPY = {
    "I": [
        *(line.replace("(B + B)", "(int(B) + B)") for line in GRAMMAR["I"]),
        *["int(A[I % 4]); int(A.sum()); int(A.argmax()); int(GRID[I % 3, I % 4]); int(np.count_nonzero(A > I))"] * 4,
    ],
    "F": [*GRAMMAR["F"], "float(REALS[I]); float((REALS * A).max()); float(REALS @ A.astype(np.float64))"],
    "B": [*GRAMMAR["B"], "bool((A == I).any())"],
    "A": ["INTS; np.arange(4); GRID[I % 3]; (A - A); (A * (I % 5)); np.maximum(A, A); np.where(A > I, A, A); A[::-1]"],
    "S": [*GRAMMAR["S"], "own = np.zeros(4, np.int64)\nown[I % 4] = I % 99\nown += A\nn = int(own.argmin())"],
}
ARRAYS = """import numpy as np
INTS, REALS, GRID = np.array([4, -2, 0, 9]), np.array([0.5, -1.25, 3.0, 0.0]), np.arange(12).reshape(3, 4) - 5
"""
HEAD = """import math
from onda_sim import PASS, Action
PARAMS = {"case": -1}
TABLE, COUNTS = [3, -1, 0, 8], {0: 5, 2: -1}
WORTH = {Action.PASS: 0, Action.PLAY: 2, Action.TURN: -1, Action.BOMB: 5}
def steps(n):
    return 0 if n == 0 else 2 + steps(n - 1)
def rate_move(view, move):
    return rating(view, move) * 977.0 % 1.0  # any difference in a rating is likely to change the move
"""
FAULTS = {fault.value for fault in Fault}


def expand(rng, grammar, symbol, depth):
    rules = [rule for line in grammar[symbol] for rule in line.split("; ")]
    if depth <= 0:
        rules = [rule for rule in rules if not set(re.findall(r"\b[IFBSA]\b", rule)) & {symbol, "F", "B", "A"}]
    rule = rng.choice(rules)

    def part(found):
        return textwrap.indent(expand(rng, grammar, found[2], depth - 1), found[1] or "")

    return re.sub(r"(?m)(^ +)?\b([IFBSA])\b", part, rule)


def strategy_text(seed, grammar, cases):
    rng, text = random.Random(seed), ARRAYS + HEAD if "A" in grammar else HEAD
    for case in range(cases):
        lines = ["n, m, x = move.length, view.seat, 1", *(expand(rng, grammar, "S", 3) for _ in range(2))]
        body = "\n".join([*lines, f"return {expand(rng, grammar, 'F', 2)} + n + m + x"])
        text += f"def case{case}(view, move):\n{textwrap.indent(body, '    ')}\n"
    picks = [f"    if view.params.case == {case}: return case{case}(view, move)\n" for case in range(cases)]
    return f"{text}def rating(view, move):\n{''.join(picks)}    return 0\n"


@pytest.mark.slow
@pytest.mark.parametrize(("grammar", "cases"), [(GRAMMAR, 12), (WITH_NUMPY, 6)], ids=["python", "numpy"])
@pytest.mark.parametrize("seed", range(int(os.environ.get("FUZZ_SEEDS", 1))))
def test_a_generated_strategy_plays_the_same_both_ways_or_stops_at_a_check(tmp_path, monkeypatch, seed, grammar, cases):
    monkeypatch.setattr(trial, "_positions", lambda some=trial._positions()[:30]: some)  # noqa: B008
    monkeypatch.setattr(trial, "SECONDS", 60)
    (tmp_path / "mine.py").write_text(strategy_text(seed, grammar, cases))
    strategy, stopped = load_strategy(tmp_path / "mine.py"), 0
    vetting = trial.player_trial(strategy.entry(compiled=False), {"case": -1})
    program = build(strategy.entry(compiled=True), "mine.py", strategy.layout, vetting)
    for case in range(cases):
        try:
            trial.player_trial(strategy.entry(compiled=False), {"case": case}).rehearse()(program)
        except NotCompilable as stop:
            assert stop.hint in FAULTS, f"case {case}: {stop}"
            stopped += 1
    # How many cases overflow is chance, so only the first seed, whose count is known, must play most to their end.
    assert seed or stopped <= cases // 2
