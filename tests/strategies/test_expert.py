import shutil

import numpy as np
import pytest
from golden import FIXTURES
from helpers import flags

from onda_sim import play
from onda_sim.agent.features import FeatureTable
from onda_sim.files import STRATEGIES

UNUSUAL = {
    "rounds": 2,
    "hand_size": 9,
    "run_suits": "same",
    "card_penalty": "value",
    "play_after_turn": "optional",
    "bombs": [{"counts": [1, 0, 1]}, {"shape": "run", "length": 5}, {"counts": [2, 2]}],
}


def test_each_feature_owns_its_rows_and_is_declared_once():
    table = FeatureTable()
    assert (table.add("one", cards=3, tide=2), table.add("two", rank=5), table.rows) == ((0, 3, 2), (6, 5), 11)
    with pytest.raises(ValueError, match="declared twice"):
        table.add("one", cards=4)


def test_it_plays_alike_uncompiled_under_unusual_rules(onda):
    words = [
        "replay",
        "--players",
        ",".join(["expert:adapt=0"] * 3),
        "--games",
        2,
        "--fixed-seats",
        "--json",
        *flags(UNUSUAL),
    ]
    assert onda(*words).out == onda(*words, "--debug").out


@pytest.mark.slow
def test_the_width_of_the_network_is_that_of_its_weights(onda, write):
    onda("copy", "master", "wide.py")
    with np.load(STRATEGIES / "expert_weights.npz") as stored:
        np.savez("expert_weights.npz", **{**stored, "network": np.pad(stored["network"], [(0, 0), (32, 0)])})
    assert list(play(["wide.py", "greedy"], 50).score) == list(play(["master", "greedy"], 50).score)


def test_weights_for_other_features_are_refused(onda, write):
    onda("copy", "expert", "mine.py")
    shutil.copy(FIXTURES / "release-1/expert_weights.npz", ".")
    assert "holds no weights" in onda("simulate", "--players", "mine.py,greedy", status=2).err
    with np.load(STRATEGIES / "expert_weights.npz") as stored:
        np.savez("expert_weights.npz", **{**stored, "about": str(stored["about"]).replace('"safety"', '"danger"')})
    assert "other features" in onda("simulate", "--players", "mine.py,greedy", status=2).err


def test_playing_to_win_wins_more_games_than_playing_for_margin():
    assert play(["expert"] + ["expert:to_win=false"] * 3, 20_000, seed=11).win_rate_low[0] > 0.25
