"""What several test files share."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import reference
from hypothesis import strategies as st

from onda_sim.agent.adapting import GENERATIONS
from onda_sim.formats.rules import rule_flag

ROOT = Path(__file__).parent.parent
ADAPTED = f"expert:adapt={GENERATIONS}"  # as users get it: in the tests, plain "expert" adapts only briefly
ONDA = [sys.executable, "-P", "-m", "onda_sim"]


def flags(rules):
    return [word for key, value in rules.items() for word in ("--rule", rule_flag(key, value))]


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


def spawn(*words, **options):
    return subprocess.Popen(
        [*ONDA, *map(str, words)], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options
    )


def imported_by(*words):
    """The modules that a command imports. It must succeed."""
    process = spawn(*words, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    log = process.communicate(timeout=60)[1]
    assert process.returncode == 0
    return {line.split("|")[-1].strip() for line in log.splitlines()}


def tables(folder):
    found = {path.name: path.read_bytes() for path in Path(folder, "tables").glob("*.csv")}
    assert found
    return found


def tables_of_all_pages(folder):
    return {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("*.csv")}


def code_blocks(doc, language="python"):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / doc).read_text(encoding="utf-8"), re.DOTALL)


COUNTS = st.lists(st.sampled_from([1, 0, 2, 3, 4]), min_size=1, max_size=8).filter(
    lambda counts: counts[0] and counts[-1] and sum(counts) <= 6
)
ORDINARY = st.sampled_from([{"shape": shape, "length": length} for shape, length in reference.PATTERNS])
LONG_RUNS = st.sampled_from([{"shape": "run", "length": length} for length in (5, 6)])
SMALL_COUNTS = st.sampled_from([[1, 0, 1], [2, 1], [1, 2], [2, 2], [1, 0, 0, 0, 0, 0, 0, 1], [3], [1, 1]])
PATTERNS = ORDINARY | st.builds(dict, counts=SMALL_COUNTS) | LONG_RUNS | st.builds(dict, counts=COUNTS)


@st.composite
def bombs(draw, values=15):
    def span(pattern):
        return len(pattern["counts"]) if "counts" in pattern else pattern["length"] if pattern["shape"] == "run" else 1

    pattern, suits = draw(PATTERNS.filter(lambda one: span(one) <= values)), ["any", "same", "a", "b", "alternating"]
    bomb = {**pattern, "suits": draw(st.sampled_from(suits[:4] if "counts" in pattern else suits))}
    return bomb | draw(
        st.just({})
        | st.fixed_dictionaries(
            {"lows": st.lists(st.integers(1, min(8, values + 1 - span(pattern))), min_size=1, max_size=6)}
        )
    )


@st.composite
def tables_and_rules(draw):
    players, values = draw(st.integers(2, 5)), draw(st.integers(2, 15))
    hand_size = draw(st.integers(1, min(4 * values // players, 14)))
    return players, {
        "hand_size": draw(st.sampled_from([hand_size, {str(players): hand_size}])),
        "values": values,
        "jokers": min(draw(st.sampled_from([2, 3, 1, 0])), hand_size - 1),
        "max_jokers_per_play": draw(st.sampled_from([3, 1, 2, 0])),
        "jokers_after_turn": draw(st.booleans()),
        "bomb_rotation": draw(st.sampled_from(["every_trick", "when_played"])),
        "bombs": draw(st.just(reference.DEFAULTS["bombs"]) | st.lists(bombs(values), max_size=8)),
        "turns": draw(st.sampled_from([True, True, False])),
        "joker_penalty": draw(st.integers(0, 10)),
        "new_round": draw(st.sampled_from(["reset", "keep"])),
        "first_leader": draw(st.sampled_from(["rotate", "winner", "loser"])),
        "rounds": draw(st.integers(1, 3)),
        "card_penalty": draw(
            st.integers(0, 15) | st.just("value") | st.lists(st.integers(0, 15), min_size=values, max_size=values)
        ),
        "out_bonus": draw(st.integers(0, 20)),
        "run_suits": draw(st.sampled_from(["any", "same"])),
        "all_joker_plays": draw(st.sampled_from([True, False])),
        "play_after_turn": draw(st.sampled_from(["required", "optional"])),
        "max_jokers_per_bomb": draw(st.sampled_from(["as_play", 2, 0, 1, 3])),
    }


OWNERS_RULES = {
    "hand_size": 14,
    "card_penalty": [1] * 10 + [2] * 5,
    "joker_penalty": 3,
    "out_bonus": 3,
    "first_leader": "winner",
    "max_jokers_per_play": 1,
    "bombs": [
        {"shape": "run", "length": 2, "suits": "same"},
        {"counts": [2, 2]},
        {"shape": "set", "length": 3},
        {"counts": [1, 0, 1, 0, 1]},
        {"shape": "single", "lows": [1, 15]},
        {"shape": "run", "length": 5},
    ],
}
