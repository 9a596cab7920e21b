"""What holds for every bundled study, each in a small run of its own."""

import contextlib
import itertools
import json
import re
from pathlib import Path

import pytest
from browser import open_page
from helpers import tables_of_all_pages

from onda_sim import run_experiment
from onda_sim.files import EXPERIMENTS
from onda_sim.jobs import runner

pytestmark = pytest.mark.slow
SMALL = {
    "balance": {"table_sizes": [3], "grid": {"hand_size": [10]}},
    "luck": {"options": {"rivals": ["bomber"]}},
    "sweep": {"players": ["tidy", "greedy"], "sweep": {"joker_worth": [0, 2.5]}},
    "tournament": {"players": ["bomber", "greedy", "random"]},
    "whatif": {"policies": [{"never": "action == 'turn'"}]},
}


def results(folder):
    """All that a reader sees of a run, but for the timings of a tournament."""
    found = tables_of_all_pages(folder)
    for path in Path(folder).rglob("report.json"):
        page = json.loads(path.read_bytes())
        blocks = [block for block in page["blocks"] if block.get("title") != "Speed"]
        found[path.relative_to(folder)] = page["questions"], page["answers"], blocks
    return found


@pytest.mark.parametrize("study", sorted(path.stem for path in EXPERIMENTS.glob("*.toml")))
def test_a_second_run_and_a_resumed_one_equal_the_first(write, monkeypatch, study):
    config = {"study": study, "players": ["greedy"] * 4, "games": 160, **SMALL.get(study, {})}
    run_experiment(config, "out")
    first = results("out")
    run_experiment(config, "out")
    assert results("out") == first and len(first) > 1 and not Path("out/earlier").exists()

    whole, batches = runner.supervised, itertools.count()

    def with_stops(*given):
        for part in whole(*given):
            if next(batches) in (1, 12, 150):
                raise KeyboardInterrupt
            yield part

    monkeypatch.setattr(runner, "supervised", with_stops)
    with pytest.raises(KeyboardInterrupt):
        run_experiment(config, "stopped")
    assert list(Path("stopped/checkpoints").iterdir())
    while not Path("stopped/report.json").exists():
        with contextlib.suppress(KeyboardInterrupt):
            run_experiment(config, "stopped")
    assert results("stopped") == first


def test_a_topic_under_other_rules_answers_from_a_card_that_was_fitted_for_them(onda, write):
    said = onda("run", "bombs", "--players", "greedy,greedy", "--games", 300, "--rule", "jokers=0", "--out", "out").out
    assert "joker" not in said and "stronger play" in said
    assert (
        json.loads(Path("out/report.json").read_bytes())["questions"][0]["answer"]
        in Path("out/checklist.toml").read_text()
    )


@pytest.mark.parametrize(
    ("study", "rules"), [("tide", {"turns": False}), ("bombs", {"bombs": []}), ("jokers", {"jokers": 0})]
)
def test_a_study_says_when_the_rules_switch_its_subject_off(tmp_path, study, rules):
    effects = run_experiment(study, tmp_path, rules=rules)["effects"]
    assert set(effects.n) == {0}
    assert re.search(r"switch \w+ off", (tmp_path / "report.html").read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    ("study", "players", "games", "rules"),
    [
        *((study, 4, 1, {}) for study in ("overview", "jokers", "tide", "bombs", "luck", "last_round", "balance")),
        ("overview", 5, 60, {"hand_size": 4, "jokers": 3}),
        ("jokers", 2, 60, {"values": 2, "hand_size": 3, "jokers": 1, "bombs": []}),
    ],
)
def test_a_study_copes_with_odd_rules_and_hardly_any_data(write, study, players, games, rules):
    run_experiment({"study": study, "players": ["greedy"] * players, "games": games, "rules": rules}, "out")
    page = json.loads(Path("out/report.json").read_bytes())
    said = " ".join([*page["answers"], *(one["answer"] for one in page["questions"])])
    assert said and "nan" not in said.split() and (games > 1 or not re.search(r"\b(gains|loses|costs) \d", said))


def test_forks_can_be_stepped_through_with_the_move_beside_the_button(write):
    run_experiment({"study": "tide", "players": ["greedy"] * 4, "games": 300}, "tide")
    with open_page(Path("tide/report.html")) as (page, _):
        fork = page.locator(".fork").first
        steps, total = fork.locator("li:visible"), fork.locator("li").count()
        assert steps.count() == 2 and fork.get_by_role("button", name="Back").is_disabled()
        assert fork.locator(".follows").count() == 1 and "Bomb card: " in fork.inner_text()
        onward = fork.get_by_role("button", name="Next")
        onward.click()
        assert steps.count() > 2 and fork.locator("output").text_content().startswith("Move 2 of")
        place = onward.bounding_box()["y"]
        fork.get_by_role("button", name="To the end").click()
        assert steps.count() == total and onward.bounding_box()["y"] == place
        for branch in fork.locator("ol").all():
            current = branch.locator(".current").bounding_box()
            assert branch.bounding_box()["y"] <= current["y"] and 0 < place - current["y"] - current["height"] < 40
        assert fork.get_by_text("the round is over").count() == 2 and fork.get_by_text("won the trick").count()
