import json
from pathlib import Path

import pytest

from onda_sim import run_experiment


@pytest.mark.slow
def test_it_prices_each_standing_in_wins_and_says_what_to_do(write):
    tables = run_experiment({"study": "last_round", "players": "greedy,greedy,greedy", "games": 3000}, "out")
    unmade = tables["bombing_by_score"].query("Moments == 'where it would not'")
    wins = unmade.set_index(unmade.columns[0]).value
    assert list(wins.index) == ["behind", "close", "ahead"] and wins["close"] > max(wins["behind"], 0)
    (question,) = json.loads(Path("out/report.json").read_bytes())["questions"]
    assert "When you are close, bombing more often wins more games." in question["answer"]
