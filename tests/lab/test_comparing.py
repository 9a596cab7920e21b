import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import lines, tables
from scipy import stats

from onda_sim import InputError, Lab, compare, play, run_experiment, sweep


def by_deal(player, deals):
    """The first player's margin a round and its share of the wins, from the rows of the games."""
    scores = play([player, "greedy", "greedy"], 3 * deals, seed=5, rows="game").filter(like="score_").to_numpy()
    best = scores == scores.max(axis=1, keepdims=True)
    both = (scores[:, 0] - scores[:, 1:].mean(axis=1)) / 4, best[:, 0] / best.sum(axis=1)
    return [part.reshape(deals, 3).mean(axis=1) for part in both]


def test_compare_gives_the_paired_differences_of_the_same_games(onda):
    words = ["tidy", "greedy:without=bombs", "--opponents", "greedy,greedy", "--games", 600, "--seed", 5]
    (found,) = lines(onda("compare", *words, "--json").out)
    for name, one, other in zip(("gain", "win_gain"), by_deal("tidy", 200), by_deal(words[1], 200), strict=True):
        assert found[name] == pytest.approx((one - other).mean())
        assert found[f"{name}_ci"] == pytest.approx(list(stats.ttest_rel(one, other).confidence_interval()))
    frame = compare("tidy", words[1], "greedy", 600, table_size=3, seed=5).iloc[0]
    assert (frame.gain, frame.win_gain_low, frame.games) == (found["gain"], found["win_gain_ci"][0], 600)
    assert f"{found['gain']:+.2f}" in onda("compare", *words).out


def test_a_sweep_is_a_comparison_for_each_value_and_zero_at_the_default(onda, write):
    words = ["--opponents", "greedy,greedy", "--games", 300]
    found = lines(onda("sweep", "tidy", "Joker-Worth=3,0.9,0", *words, "--json").out)
    (alone,) = lines(onda("compare", "tidy:joker_worth=3", "tidy", *words, "--json").out)
    assert [one["value"] for one in found] == [3, 0.9, 0] and found[0]["gain_ci"] == alone["gain_ci"]
    assert found[1]["gain"] == found[1]["win_gain"] == 0 and not Path("reports").exists()
    frame = sweep("tidy", "joker_worth", np.array([3, 0.9, 0]), ["greedy"] * 2, 300, out="out")
    assert frame.gain.tolist() == [one["gain"] for one in found]
    plots = json.loads(Path("out/report.json").read_text())["blocks"]
    assert [block["kind"] for block in plots] == ["curve", "curve"]
    config = {"study": "sweep", "players": "tidy,greedy,greedy", "games": 300, "sweep": {"joker_worth": [3, 0.9, 0]}}
    assert run_experiment(config)["points_gained_by_joker_worth"].value.tolist() == pytest.approx(frame.gain, abs=1e-6)


@pytest.mark.slow
def test_many_parameters_give_one_ranked_table_from_the_command_and_the_study(onda, write):
    rating = "view.params.cards * move.cards_used - view.params.jokers * move.jokers_used"
    write("mine.py", f"PARAMS = {{'cards': 0, 'jokers': 0.5}}\ndef rate_move(view, move):\n    return {rating}\n")
    words = [
        "sweep",
        "mine.py",
        "cards=-1..1",
        "jokers=-1.0,2",
        "--opponents",
        "greedy",
        "--table-size",
        2,
        "--games",
        100,
        "--debug",
    ]
    printed = onda(*words).out
    table = pd.read_csv("reports/sweep-mine/tables/ranking.csv")
    assert len(table) == 5 and table["points a round"].is_monotonic_decreasing and table.value.dtype == float
    assert printed.splitlines()[1].startswith("cards=1 ") and "at a table of 2" in printed
    assert re.search(r"best of them is cards=1\. Played again on fresh deals, it gains \+", printed)
    swept = '[sweep]\ncards = "-1..1"\njokers = [-1.0, 2]'
    onda("run", write("s.toml", f'study = "sweep"\nplayers = "mine.py,greedy"\ngames = 100\n{swept}'), "--debug")
    assert tables("reports/s") == tables("reports/sweep-mine") and len(tables("reports/s")) == 1
    onda(*words, "--seed", 2)
    assert tables("reports/sweep-mine/earlier/1") == tables("reports/s") != tables("reports/sweep-mine")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("sweep tidy joker_wort=1,2", "Did you mean 'joker_worth'"),
        ("sweep tidy joker_worth=1,x", "joker_worth='x'.*expected a number"),
        ("sweep tidy joker_worth=1,1.0", "stands twice"),
        ("sweep tidy joker_worth=4..1", "the range '4..1': expected a whole number from 4"),
        ("sweep tidy joker_worth=1 x=2", "unknown parameter"),
        ("sweep tidy joker_worth", "expected KEY=V1"),
        ("compare tidy greedy --opponents greedy,greedy --table-size 2", "table size: expected a whole number from 3"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_played(onda, write, words, message):
    found = onda(*words.split(), status=2)
    assert re.search(message, found.err) and found.out == ""


def test_a_lab_made_in_python_saves_a_run_folder(onda, write):
    lab = Lab("tidy,greedy", 200, seed=3, rules={"rounds": 2}, title="Mine")
    gain = lab.compare("tidy").gain
    assert gain.value == pytest.approx(play("tidy,greedy", 200, seed=3, rules={"rounds": 2}).margin[0])
    lab.report.answer(f"It gains {gain}.")
    assert f"It gains {gain}." in lab.save("out").read_text(encoding="utf-8")
    onda("report", "out")
    with pytest.raises(InputError, match="Did you mean 'greedy'"):
        Lab(["gredy", "greedy"])


@pytest.mark.slow
def test_paired_labs_give_narrower_differences_that_still_cover():
    def shift(seed, games, paired):
        lab = Lab(["greedy"] * 2, games, seed=seed, rules={"rounds": 1}, threads=1).but(paired=paired)
        player = "greedy:without=bombs"
        return lab.but(rules={"out_bonus": 1}).compare(player).gain.minus(lab.compare(player).gain)

    truth, found = shift(0, 200_000, True).value, [shift(seed, 256, True) for seed in range(1, 201)]
    assert 0.91 <= np.mean([one.low <= truth <= one.high for one in found]) <= 0.99
    apart = shift(1, 256, False)
    assert apart.value == pytest.approx(found[0].value) and found[0].half_width < apart.half_width / 4


def test_one_name_fills_a_table_of_four_in_every_command(onda, write):
    def opponents(*words):
        return json.loads(onda(*words, "--games", 8, "--json").out)["opponents"]

    write("mine.py", "PARAMS = {'k': 1.0}\ndef rate_move(view, move): return view.params.k * move.cards_used")
    tune = "tune", "mine.py", "--generations", 1
    for command in (("compare", "tidy", "greedy"), ("whatif", "greedy", "--never", "leading"), tune):
        assert opponents(*command, "--opponents", "random") == ["random"] * 3
        assert opponents(*command, "--opponents", "random", "--table-size", 2) == ["random"]
        assert opponents(*command, "--opponents", "random,tidy") == ["random", "tidy"]


def test_a_parameter_that_the_code_never_reads_is_said_to_change_no_move(onda, write):
    write("mine.py", "K = 1.0\nPARAMS = {'k': K}\ndef rate_move(view, move): return K * move.cards_used")
    said = onda("sweep", "mine.py", "k=-1,2", "--opponents", "greedy", "--games", 200).out
    assert said.count("changed no move") == 3 and "no clear difference" not in said


def test_the_gain_of_a_variant_is_that_of_playing_it_throughout():
    """Only the rest of a round is played again. With one round a game, that must come to the very same."""
    lab, variants = Lab("tidy,greedy,random", 900, rules={"rounds": 1}), ["greedy", "checklist", "tidy:without=turns"]
    gains = lab.gains({name: name for name in variants})
    whole = {name: lab.but(share=2).compare(name, "tidy").gain for name in variants}
    assert all(gains[name].value == pytest.approx(whole[name].value) for name in variants)
    policy = {"never": "action == 'bomb' and hand_cards > 5"}
    assert lab.prices({"late": policy})["late"].value == pytest.approx(lab.but(share=2).whatif(**policy).gain.value)


def test_a_sign_takes_few_games_where_the_effect_is_large_and_given_games_are_all_played():
    precise, counted = Lab("greedy,random", precision=0.02), Lab("greedy,random", 4000)
    settled, full = (lab.compare("greedy") for lab in (precise.but(settle=0.05), precise))
    assert settled.gain.sign() > 0 and settled.games < full.games / 20 and full.gain.half_width <= 0.02
    assert counted.but(settle=0.05, slack=3).compare("greedy").games == 4000
