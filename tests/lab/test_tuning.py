from pathlib import Path

from helpers import lines

from onda_sim import play
from onda_sim.jobs.runner import Runner

WASTEFUL = """
PARAMS = {"card_worth": -0.3, "unused": 3}

def rate_move(view, move):
    return view.params.card_worth * move.cards_used - 0.2 * move.jokers_used
"""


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


def test_tuning_refuses_what_it_cannot_do_before_it_starts(onda, write):
    assert "nothing to tune" in onda("tune", "greedy", status=2).err
    assert "holds no tuned" in onda("tune", "tidy", "--out", write("notes.json", "{}"), status=2).err
    assert Path("notes.json").read_text() == "{}"
