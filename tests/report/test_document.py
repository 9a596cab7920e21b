import re

import pandas as pd
import pytest

from onda_sim import Estimate, InputError
from onda_sim.report.document import Report
from onda_sim.report.maps import laid_out
from onda_sim.report.page import draw

ABOUT = {"setting": "", "assumptions": [], "config": "", "command": "", "version": "", "front_page": None}
GAMES = pd.DataFrame({"who": ["a", "a", "b"], "seat": [0, 1, 0], "score": [1.0, 3.0, 5.0]})


def estimate(value):
    return Estimate(value, value - 0.1, value + 0.1, 99, 99)


def files_of(report):
    return {name: content.decode("utf-8-sig") for name, content in draw({**report.data, "about": ABOUT}).items()}


def drawn_table(frame):
    report = Report("t")
    report.table("t", frame)
    files = files_of(report)
    return files["tables/t.csv"].replace(".000000", "").splitlines(), files["report.html"]


@pytest.mark.parametrize(
    ("frame", "lines"),
    [
        (GAMES.groupby("who")[["score"]].mean(), ["who,score", "a,2", "b,5"]),
        (GAMES.groupby("who").score.mean(), ["who,score", "a,2", "b,5"]),
        (GAMES.groupby("seat")[["score"]].mean(), ["seat,score", "0,3", "1,3"]),
        (GAMES.groupby(["who", "seat"]).sum(), ["who,seat,score", "a,0,1", "a,1,3", "b,0,5"]),
        (GAMES.groupby("who").agg({"score": ["min", "max"]}), ["who,score min,score max", "a,1,3", "b,5,5"]),
        (pd.Series({"x": 1, "y": 2}), ["row,value", "x,1", "y,2"]),
        (GAMES[["who"]], ["who", "a", "a", "b"]),
        (GAMES.sort_values("score", ascending=False)[["who"]], ["who", "b", "a", "a"]),
    ],
)
def test_a_table_keeps_the_labels_in_its_index(frame, lines):
    stored, page = drawn_table(frame)
    assert stored == lines and all(f"<th>{heading}</th>" in page for heading in lines[0].split(","))


def test_a_missing_cell_is_empty():
    stored, page = drawn_table(pd.DataFrame([[pd.NA, pd.NaT, None, float("nan"), 1]], columns=list("abcde")))
    assert stored[1] == ",,,,1" and not re.search("NA&gt;|NaT|>nan|>None", page)


def test_a_column_headed_per_cent_holds_per_cent():
    stored, page = drawn_table(pd.DataFrame({"won %": [estimate(0.25)], "used %": [0.5]}))
    assert stored == ["won %,won % low,won % high,used %", "25,15,35,50"] and "25.0%" in page and "50.0%" in page


def test_a_map_of_losses_has_two_colours_and_fits_a_phone():
    report = Report("t")
    pairs = {(low, high): estimate(-1 - (low + high) / 10) for low in range(1, 16) for high in range(low, 16)}
    report.map("t", pairs, "low", "high", "")
    parts = laid_out(report.data["blocks"][0])["parts"]
    squares = [square for part in parts for _, row in part["rows"] for square in row if square]
    assert len(squares) == 120 and [len(part["columns"]) for part in parts] == [8, 7]
    assert {square["colour"][1:3] < square["colour"][5:] for square in squares} == {True, False}


def test_a_curve_needs_numbers():
    report = Report("t")
    report.curve("t", {(0.5, "a"): estimate(1), (10, "a"): estimate(2), (10, "b"): estimate(3)}, "", "x", series="who")
    assert files_of(report)["tables/t.csv"].startswith("x,who,n,value") and "<img" in files_of(report)["report.html"]
    with pytest.raises(InputError, match="needs numbers"):
        report.curve("t", {"many": estimate(1)}, "", "x")


@pytest.mark.parametrize(
    ("move", "drawn"),
    [
        ({"action": "turn", "take": "3a"}, "take 3a, turn the tide and leave the trick"),
        (
            {"action": "bomb", "shape": "pattern", "length": 4, "counts": [2, 0, 2], "low": 3}
            | {"cards": ["3a", "3b", "5a"], "jokers": ["9a"]},
            "bomb with 3a3b5a★ as 3355",
        ),
    ],
)
def test_an_example_draws_the_moves_of_other_rules(move, drawn):
    table = {"shape": "run", "length": 6, "low": 2}
    position = {"hand": ["3a"], "jokers": [], "table": table, "tide": "low", "bomb": None, "turned": False}
    position |= {"bombed": False, "others": [{"hand": 4, "passed": True}]}
    example = {"position": position, "bombs": {}, "choices": [{"move": move, "why": ""}]}
    report = Report("t")
    report.sheet([("topic", "advice", estimate(1), "", "report.html")], "", [example])
    text = " ".join(re.sub("<[^>]+>", "", files_of(report)["report.html"]).split())
    assert drawn in text and "To beat 234567" in text and "Player 2 has 4&nbsp;cards, and has passed" in text


@pytest.mark.parametrize(
    ("label", "cell"),
    [("-1.0", "-1.0"), ("+2", "+2"), ("-1e-3", "-1e-3"), ("-1+1", "'-1+1"), ("-A1", "'-A1"), ("=1", "'=1")],
)
def test_a_number_is_not_a_formula(label, cell):
    report = Report("t")
    report.bars("t", {label: estimate(1)}, "")
    assert files_of(report)["tables/t.csv"].splitlines()[1].split(",")[0] == cell


def test_only_as_many_copies_are_marked_as_are_named():
    report = Report("t")
    report.cards("7a 7a | 9b", "", ["7a"])
    assert [[card["marked"] for card in group] for group in report.data["blocks"][0]["groups"]] == [[1, 0], [0]]
    with pytest.raises(InputError, match="8a is not among"):
        report.cards(["7a"], "", "8a")


def test_verdicts_tell_no_effect_from_too_few_games():
    report = Report("t")
    found = {"a": estimate(1), "b": estimate(0.01), "c": Estimate(0.01, -1, 1, 99, 99), "d": estimate(-1)}
    report.verdicts("t", {("line", name): one for name, one in found.items()}, "", worth_having=0.2)
    verdicts = [cell["verdict"] for cell in report.data["blocks"][0]["cells"]]
    assert verdicts == ["holds", "no effect worth having", "too few games", "reverses"]
