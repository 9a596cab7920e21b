import json
from pathlib import Path

import pytest
from helpers import lines

from onda_sim import play, tune
from onda_sim.files import claimed
from onda_sim.jobs.runner import Runner

WASTEFUL = """
PARAMS = {"card_worth": -0.3, "unused": 3}

def rate_move(view, move):
    return view.params.card_worth * move.cards_used - 0.2 * move.jokers_used
"""


@pytest.mark.slow
def test_tuning_mends_a_bad_parameter_and_is_judged_on_other_deals(onda, write, monkeypatch):
    seeds, original = [], Runner.play
    monkeypatch.setattr(Runner, "play", lambda self, job, *more: seeds.append(job.seed) or original(self, job, *more))
    words = [write("mine.py", WASTEFUL), "--opponents", "greedy", "--games", 200, "--generations", 6, "--json"]
    (found,) = lines(onda("tune", *words).out)
    assert found["params"]["card_worth"] > 0 and isinstance(found["params"]["unused"], int) and found["gain_ci"][0] > 1
    assert len(set(seeds)) == 7 < len(seeds) and seeds.count(seeds[-1]) == 1
    tuned, untuned = play([found["file"], "mine.py"], 200).score
    assert tuned > untuned
    assert lines(onda("tune", *words).out) == [found | {"file": "mine.tuned2.json"}]


def test_tuning_refuses_what_it_cannot_do_before_it_starts(onda, write, monkeypatch):
    assert "nothing to tune" in onda("tune", "greedy", status=2).err
    assert "holds no tuned" in onda("tune", "tidy", "--out", write("notes.json", "{}"), status=2).err
    assert Path("notes.json").read_text() == "{}"
    monkeypatch.setattr(Runner, "play", None)
    assert "a file is in the way" in onda("tune", "tidy", "--out", "notes.json/tuned.json", status=2).err
    with claimed(Path("held.json")):
        assert "another command is writing" in onda("tune", "tidy", "--out", "held.json", status=1).err


@pytest.mark.parametrize("more", [["--games", 40], ["--for", "win", "--precision", 0.1]])
def test_tuning_keeps_within_bounds_and_claims_no_exploit_of_a_stronger_player(onda, write, monkeypatch, more):
    tried, original = [], Runner.play
    monkeypatch.setattr(Runner, "play", lambda self, job, *rest: tried.append(job) or original(self, job, *rest))
    player = write("mine.py", WASTEFUL + 'BOUNDS = {"card_worth": (-2, -0.25), "unused": (4.5, 6)}')
    said = onda("tune", player, "--opponents", "greedy", "--generations", 3, *more).out
    settings = [job.bots[0].parameters for job in tried[1:]]
    assert all(-2 <= one["card_worth"] <= -0.25 and one["unused"] in (5, 6) for one in settings)
    assert len({one["card_worth"] for one in settings}) > 9
    assert "at a table of 4" in said and "opponents is -" in said and "exploited" not in said
    assert ("In games won" in said) == ("win" in more)


TINY = (
    "PARAMS = {'k': 1e-7}\ndef rate_move(view, move): return move.cards_used - 3e7 * view.params.k * move.jokers_used"
)


@pytest.mark.slow
def test_a_tiny_weight_moves_and_the_printed_line_can_be_pasted(onda, write):
    line = onda("tune", write("mine.py", TINY), "--generations", 2, "--games", 40).out.splitlines()[-1]
    pasted = {}
    exec(line, pasted)
    assert pasted["PARAMS"] == json.loads(Path("mine.tuned.json").read_text())["params"]
    assert pasted["PARAMS"] == tune("mine.py", generations=2, games=40).params[0]
    assert 0 < abs(pasted["PARAMS"]["k"] - 1e-7) < 1e-6


@pytest.mark.slow
def test_ctrl_c_writes_the_best_so_far(onda, write, monkeypatch):
    def interrupted(generations, *_):
        yield from generations[:2]
        raise KeyboardInterrupt

    monkeypatch.setattr("onda_sim.lab.tuning.progress", interrupted)
    assert "mine.tuned.json" in onda("tune", write("mine.py", TINY), "--games", 40, status=130).err
    assert json.loads(Path("mine.tuned.json").read_text())["about"]["generations"] == 2
