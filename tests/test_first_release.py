"""Strategies as the first release shipped them, which users have copied, under rules that it did not know."""

import pytest
import reference
from helpers import ROOT, flags, lines

FOLDER = ROOT / "tests/fixtures/release-1"
NEW_RULES = {
    "values": 8,
    "hand_size": {"3": 10},
    "bombs": [
        {"counts": [2, 2, 2], "suits": "any"},
        {"shape": "run", "length": 5, "suits": "any"},
        {"counts": [1, 0, 1], "suits": "any"},
        {"shape": "run", "length": 6, "suits": "any"},
        {"shape": "single", "length": 1, "suits": "b"},
    ],
    "card_penalty": "value",
    "out_bonus": 5,
    "run_suits": "same",
    "all_joker_plays": False,
    "play_after_turn": "optional",
    "jokers": 3,
}


@pytest.mark.slow
@pytest.mark.parametrize("name", ["greedy", "tidy", "surfer", "bomber", "miser", "expert"])
def test_it_keeps_playing_legally(onda, name):
    words = ["--players", f"{FOLDER / name}.py,random,greedy", *flags(NEW_RULES), "--json"]
    rounds = lines(onda("replay", *words, "--games", 150, "--compiled").out)
    faced = {
        (now.table["shape"], now.table["length"])
        for record, now, _ in reference.walk(rounds, reference.DEFAULTS | NEW_RULES)
        if now.table and record["players"][now.seat].endswith(".py")
    }
    assert {("pattern", 2), ("run", 5), ("pattern", 6)} <= faced
