import json
import re
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from onda_sim import run_experiment
from onda_sim.files import EXPERIMENTS
from onda_sim.formats.rules import Rules
from onda_sim.players.importing import import_script

GAMES = 1500


def test_the_fit_finds_a_planted_worth_and_its_share_of_the_variance():
    """Two players, where each 15 is worth a point, nothing else counts, and noise makes three quarters."""
    luck, rng = import_script(EXPERIMENTS / "luck.py").module, np.random.default_rng(1)
    deck = np.array([f"{value}{suit}" for value in range(1, 16) for suit in "aabb"])
    hands = np.array([rng.permutation(deck)[:12].reshape(2, 6) for _ in range(GAMES)])
    fifteens = np.char.startswith(hands, "15").sum(axis=2)
    lead = fifteens[:, 0] - fifteens[:, 1]
    margin = lead + rng.normal(0, 3**0.5 * lead.std(), GAMES)
    dealt = {f"dealt_{seat}": [" ".join(hand) for hand in hands[:, seat]] for seat in (0, 1)}
    rounds = pd.DataFrame({"game": range(GAMES), "leader": 0, "margin_0": margin, "margin_1": -margin, **dealt})
    found = luck.Hands(SimpleNamespace(rounds=lambda: rounds, players=("a", "b"), rules=Rules()))
    effects = found.effects()
    assert effects[15].low < 1.07 < effects[15].high and effects[15].half_width < 0.25  # the other then has fewer
    assert not any(effects[name].sign(14) for name in (*range(1, 8), *range(9, 15), luck.GROUP))
    share = luck.explained(margin, lead)
    assert share.low < 0.25 < share.high < 0.32


@pytest.mark.slow
def test_the_better_player_wins_more_of_longer_evenings_whoever_is_named_first(write):
    config = {
        "study": "luck",
        "players": "greedy:without=bombs,greedy",
        "games": 1200,
        "options": {"rivals": ["greedy"]},
    }
    tables = run_experiment(config, "out")
    evenings = tables["evenings_won"]
    assert set(evenings.Players) == {"greedy against greedy:without=bombs"}
    assert 0.5 < evenings.low[0] < evenings.high[0] < evenings.value.iloc[-1]
    said = json.loads(Path("out/report.json").read_bytes())["questions"][0]["answer"]
    assert re.search(r"one game is \d\d% luck", said)
    assert tables["what_the_deal_explains"].value.between(0.01, 0.9).all()
