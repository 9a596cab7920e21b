"""`onda run playbook` with a user's own few candidates, which compile quickly."""

import json
import re
from pathlib import Path

import pandas as pd
import pytest
from helpers import code_blocks

from onda_sim import Lab, example_hands, play, read_playbook, run_experiment

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1800)]  # the first test waits for a whole run
MORE = '''
from playbook_library import end_cards, fewer_cards, fewer_groups, playing_strong, spending_jokers

def noise(view, move):
    """for a "random" \\\\ reason"""
    return (7 * move.low + view.trick) % 2 * (view.round > 90)

MEASURES += [fewer_groups, fewer_cards, spending_jokers, playing_strong, end_cards, noise]
'''
RULES = {"run_suits": "same", "play_after_turn": "optional", "out_bonus": 3, "values": 12}
RULES["bombs"] = [{"counts": [1, 0, 1]}, {"shape": "set", "length": 2}]
CONFIG = """study = "playbook"
players = "greedy,greedy,greedy"
games = 6000
[options]
candidates = ["mine.py"]
bundled = false
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("playbook")
    (folder / "mine.py").write_text(code_blocks("docs/playbook.md")[0] + MORE)
    (folder / "mine.toml").write_text(CONFIG)
    run_experiment(folder / "mine.toml", folder / "out", rules=RULES)
    (folder / "mine.py").unlink()  # the strategy file must stand without it
    return folder / "out"


def test_the_sheet_is_the_strategy_files_own_lines_and_each_is_worth_something(run):
    sheet = pd.read_csv(run / "count/tables/cheat_sheet.csv")
    assert list(sheet.advice) == [line.text for line in read_playbook(Lab(), str(run / "playbook.py")).lines]
    assert len(sheet) >= 3 and (sheet.low > 0).all() and "Noise" not in set(sheet.topic)
    assert sheet.advice[0] == "Lay down the cards that fit no set or run." and "{" not in "".join(sheet.advice)


def test_the_strategy_file_gains_what_the_report_says(run):
    steps = pd.read_csv(run / "count/tables/the_steps.csv")
    again = play([str(run / "playbook.py"), "greedy", "greedy"], 3000, seed=99, rules=RULES).margin[0]
    whole = steps.iloc[-1]
    assert 0.3 < again == pytest.approx(whole["points a round"], abs=0.1)
    assert f"wins {whole['games won %']:.1f}% of" in json.loads((run / "count/report.json").read_text())["answers"][0]


def test_the_checklist_is_fitted_from_the_same_candidates_and_gains_what_the_report_says(run):
    lines, said = pd.read_csv(run / "tables/checklist.csv"), json.loads((run / "report.json").read_text())["answers"][0]
    assert lines.advice[0] == "Lay down the cards that fit no set or run." and 3 < len(lines) <= 12
    assert lines.advice.str.contains("counts for |if it is the first trick").any()
    assert "random" not in "".join(lines.advice)
    again = play([str(run / "checklist.py"), "greedy", "greedy"], 3000, seed=99, rules=RULES).margin[0]
    assert 0.3 < again == pytest.approx(float(re.search(r"that is (\S+) against", said)[1]), abs=0.1)


def test_an_examples_sums_are_right_and_favour_the_advice():
    lab = Lab("greedy,greedy,greedy")
    for number, example in enumerate(example_hands(lab, read_playbook(lab))[1:], 2):
        advised, instead = (
            {int(line): int(points) for points, line in re.findall(r"(\S+) \(line (\d+)\)", why.replace("−", "-"))}
            for why in (choice["why"] for choice in example["choices"])
        )
        assert sum(advised.values()) >= sum(instead.values()) and advised.get(number, 0) > instead.get(number, 0)


@pytest.mark.parametrize(
    ("source", "more", "message"),
    [
        ("x = 1", "", "none of the lists"),
        ("def f(view, move):\n    return 1\nMEASURES = [f]", "", "f needs a docstring"),
        ('def f(view):\n    "words"\nMEASURES = [f]', "", "must be a function of (view, move)"),
        ('def points(view, move):\n    "words"\nMEASURES = [points]', "", "needs the name 'points'"),
        ('def f(view, move):\n    "words"\nCONDITIONS = [f]', "", "at least one function in MEASURES"),
        ("", "lines = 13", "lines"),
        ("", "line = 3", "there is no 'line'"),
    ],
)
def test_bad_candidates_and_options_are_refused(onda, write, source, more, message):
    write("mine.py", source)
    assert message in onda("run", write("mine.toml", CONFIG + more), status=2).err
    assert not Path("reports/mine/playbook.py").exists()
