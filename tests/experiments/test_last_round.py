import json
from pathlib import Path

import pandas as pd


def test_it_prices_each_standing_in_wins_and_words_its_own_figures(onda, write):
    onda(
        "run",
        write("late.toml", 'study = "last_round"\nplayers = "greedy,greedy,greedy"\ngames = 1500'),
        "--out",
        "out",
    )
    answers = json.loads(Path("out/report.json").read_text(encoding="utf-8"))["answers"]
    table = pd.read_csv("out/tables/bombing_in_wins_and_in_points.csv", index_col=0)["wins in 100 games"]
    assert list(table.index) == ["behind", "close", "ahead"] and table["close"] > table["behind"]
    assert f"wins {table['close']:.1f} when close" in answers[2]
    turns = pd.read_csv("out/tables/turning_the_tide_how_often.csv", index_col=0).value
    assert 0.2 < turns["close"] < 0.9 and f"{turns['close']:.0%} when close" in answers[1]
