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
    assert f"'hand_size=8' lowers it by {-length.loc['hand_size=8'].iloc[0]:.2f}" in report["answers"][1]
    curves = [block for block in report["blocks"] if block["kind"] == "curve"]
    assert {block["by"] for block in curves} == {"hand_size"} and len(curves[0]["points"]) == 8


@pytest.mark.slow
def test_balance_cures_the_seats_and_parts_a_bomb_card_from_its_place(write):
    rules = {"bombs": [RARE, SINGLE] * 2, "rounds": 1}
    grid = {"bombs": [[SINGLE] * 8, [RARE] * 8]}
    config = {"study": "balance", "players": "greedy,greedy", "games": 1500, "rules": rules, "grid": grid}
    tables = run_experiment(config, "out")
    seats = tables["games_won_by_seat"].set_index("rounds")
    assert seats["seat 1 % low"][1] > 50 > seats["seat 1 % low"][2] > 45
    fairness, bombs = (one["answer"] for one in stored()["questions"])
    assert "Play 2 rounds with 2 players" in fairness and bombs.startswith("Cards A and C are seldom played.")
    cards = tables["each_bomb_card"]
    assert cards["played %"][1] == pytest.approx(cards["played %"][3], abs=2)  # twins, although the second shows late
    assert cards["shows %"][1] > cards["shows %"][3] + 3 and cards["shows %"].sum() == pytest.approx(100)
    assert tables["all_variants"].variant.tolist() == ["base rules", "bombs #1", "bombs #2"]


@pytest.mark.slow
def test_rules_that_a_player_was_not_trained_on_are_marked(write):
    config = {"study": "balance", "players": "learner.py,learner.py", "games": 40, "grid": {"out_bonus": [1, 2]}}
    write("learner.py", "from greedy import choose_move\nTRAINED_ON = {'out_bonus': [0, 1], 'bombs': [[]]}")
    variants = run_experiment(config, "out", rules={"bombs": [], "rounds": 2})["all_variants"].variant
    assert variants.tolist() == ["base rules", "out_bonus=1", "out_bonus=2†"] and "†" in stored()["answers"][-1]
