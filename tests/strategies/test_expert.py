import shutil
from pathlib import Path

import numpy as np
import pytest
from golden import FIXTURES
from helpers import flags

from onda_sim import play
from onda_sim.files import STRATEGIES
from onda_sim.jit.program import obstacles
from onda_sim.loading.importing import import_script
from onda_sim.players.bots import BotLoader

UNUSUAL = {
    "rounds": 2,
    "hand_size": 9,
    "run_suits": "same",
    "card_penalty": "value",
    "play_after_turn": "optional",
    "bombs": [{"counts": [1, 0, 1]}, {"shape": "run", "length": 5}, {"counts": [2, 2]}],
}


def test_each_feature_owns_its_rows_and_is_declared_once():
    table = import_script(STRATEGIES / "expert_features.py").module.FeatureTable()
    assert (table.add("one", cards=3, tide=2), table.add("two", rank=5), table.rows) == ((0, 3, 2), (6, 5), 11)
    with pytest.raises(ValueError, match="declared twice"):
        table.add("one", cards=4)


def test_it_plays_alike_uncompiled_under_unusual_rules(onda):
    words = ["replay", "--players", "expert,expert,expert", "--games", 2, "--fixed-seats", "--json", *flags(UNUSUAL)]
    assert onda(*words).out == onda(*words, "--debug").out


def test_a_copy_with_its_helpers_compiles_with_every_check(write):
    for name in ("expert.py", "expert_features.py", "expert_network.py", "expert_weights.npz"):
        shutil.copy(STRATEGIES / name, name)
    strategy = BotLoader().load("./expert.py").strategy
    assert obstacles(strategy.entry(compiled=True), strategy.layout) == []


def test_weights_for_other_features_are_refused(onda, write):
    onda("copy", "expert", "mine.py")
    shutil.copy(FIXTURES / "release-1/expert_weights.npz", ".")
    assert "holds no weights" in onda("simulate", "--players", "mine.py,greedy", status=2).err
    with np.load(STRATEGIES / "expert_weights.npz") as stored:
        np.savez("expert_weights.npz", **{**stored, "about": str(stored["about"]).replace('"safety"', '"danger"')})
    assert "other features" in onda("simulate", "--players", "mine.py,greedy", status=2).err


def test_a_lone_copy_of_the_first_releases_expert_plays_as_it_did(onda, write):
    original = FIXTURES / "release-1/expert.py"
    copy = write("old.py", Path(original).read_text(encoding="utf-8"))
    assert list(play([copy, "greedy"], 20).score) == list(play([str(original), "greedy"], 20).score)


def test_playing_to_win_wins_more_games_than_playing_for_margin():
    assert play(["expert"] + ["expert:to_win=false"] * 3, 20_000, seed=11).win_rate_low[0] > 0.25
