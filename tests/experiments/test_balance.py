import json
from pathlib import Path

import pytest

from onda_sim import Lab, play, run_experiment

SINGLE, RARE = {"shape": "single"}, {"counts": [4, 2], "lows": [1]}


def stored(folder="out"):
    return json.loads(Path(folder, "report.json").read_text())


def test_the_standings_by_seat_are_those_of_fixed_seats():
    seats = Lab(["greedy"] * 3, 500, seed=2).by_seat()
    assert [one.win_rate.value for one in seats] == play(
        ["greedy"] * 3, 500, seed=2, fixed_seats=True
    ).win_rate.tolist()


@pytest.mark.slow
def test_balance_gives_direction_size_and_a_numeric_axis(onda, write):
    grid = {"hand_size": [12, 8, 10, 14], "out_bonus": [0, 5]}
    config = {"study": "balance", "players": "greedy,greedy", "games": 400, "grid": grid, "rules": {"bombs": []}}
    shifts = run_experiment(config, "out")["difference_from_the_base_rules"].set_index("variant")
    length = shifts.filter(like="round length")
    assert length.loc["out_bonus=5"].tolist() == [0, 0, 0] and shifts.deals["out_bonus=5"] == "same"
    assert length.loc["hand_size=8"].max() < 0 < length.loc["hand_size=14"].min()
    report = json.loads(Path("out/report.json").read_text())
    assert f"'hand_size=8' lowers it by {-length.loc['hand_size=8'].iloc[0]:.2f}" in report["answers"][0]
    curves = [block for block in report["blocks"] if block["kind"] == "curve"]
    assert {block["by"] for block in curves} == {"hand_size"} and len(curves[0]["points"]) == 8


@pytest.mark.slow
def test_balance_cures_the_seats_and_prices_each_bomb_card(write):
    rules = {"bombs": [RARE, SINGLE] * 2, "rounds": 1}
    grid = {"bombs": [[SINGLE] * 8, [RARE] * 8]}
    config = {"study": "balance", "players": "greedy,greedy", "games": 1500, "rules": rules, "grid": grid}
    tables = run_experiment(config, "out")
    seats = tables["games_won_by_seat"].set_index("rounds")
    assert seats["seat 1 % low"][1] > 50 > seats["seat 1 % low"][2] > 45
    fairness, bombs = (one["answer"] for one in stored()["questions"])
    assert "no: the seats win" in fairness and "Play 2 rounds" in fairness and "next to nothing: A and C." in bombs
    cards = tables["each_bomb_card"]
    assert cards["shows %"][1] > cards["shows %"][3] + 3 and cards["shows %"].sum() == pytest.approx(100)
    assert (cards["worth low"] < cards["worth high"])[[1, 3]].all()
    assert tables["all_variants"].variant.tolist() == ["base rules", "variant #1", "variant #2"]


@pytest.mark.slow
def test_doubled_penalties_leave_skill_as_it_is_and_few_games_call_no_table_fair(write):
    doubled = {"name": "doubled", "card_penalty": 2, "joker_penalty": 2}
    tables = run_experiment({"study": "balance", "players": ["greedy"] * 4, "games": 60, "variants": [doubled]}, "out")
    plain, dear = tables["all_variants"].skill
    assert plain == pytest.approx(dear) and plain > 1
    assert stored()["questions"][0]["answer"] == "With 4 players, these are too few games to tell."
    assert all(tables[f"lost_by_never_{what}"].value.min() > 0 for what in ("turning", "bombing"))
