"""One small field guide, which runs every bundled study, and its pages in a real browser."""

import json
import re
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest
from browser import in_view, open_page, problems_of
from helpers import ROOT

from onda_sim import Kind, Lab, View, play, read_checklist, run_experiment
from onda_sim.files import STRATEGIES
from onda_sim.formats.position import read_whole_position
from onda_sim.formats.rules import Rules
from onda_sim.jit.primitives import address_of, copy
from onda_sim.players.importing import import_script
from onda_sim.view.context import Matches

PAGES = [
    "",
    "count",
    "jokers",
    "tide",
    "bombs",
    "robustness",
    "overview",
    "last_round",
    "luck",
    "tournament",
    "balance",
]
TOPICS = ["jokers", "tide", "bombs"]
pytestmark = [pytest.mark.slow, pytest.mark.timeout(1800)]  # the first test waits for a whole run
COLUMNS = ["question", "feature", "level", "n", "effect", "low", "high"]


@pytest.fixture(scope="module")
def guide(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guide")
    config = 'study = "guide"\nplayers = "greedy,greedy,greedy"\ngames = 240\n'
    (folder / "guide.toml").write_text(config + 'options = {entrants = ["playbook", "tidy", "greedy", "random"]}')
    run_experiment(folder / "guide.toml", folder / "out")
    return folder / "out"


def table(guide, page, name):
    return pd.read_csv(guide / page / "tables" / f"{name}.csv", dtype={"level": str})


def test_effects_have_the_fixed_rows(guide):
    jokers = table(guide, "jokers", "effects").query("question == 'jokers' and feature == 'rule'").set_index("level")
    assert jokers.effect["lowest"] == 0 and set(jokers.n[["lowest", "highest", "random"]]) == {120 * 4 * 3}
    for page, question in (("tide", "turn"), ("bombs", "bomb")):
        effects = table(ROOT / "reports/published", page, "effects")  # a small run misses the rare sizes of hand
        overall, by_hand = (effects[effects.feature == name] for name in ("all", "hand_cards"))
        assert list(effects.columns) == COLUMNS and set(effects.question) == {question}
        assert list(by_hand.level) == list(map(str, range(1, 11))) and by_hand.n.sum() == overall.n.item()
        assert (by_hand.n * by_hand.effect).sum() / by_hand.n.sum() == pytest.approx(overall.effect.item(), abs=1e-5)


def content(folder, page=""):
    return json.loads((folder / page / "report.json").read_text(encoding="utf-8"))


def blocks(folder, page, kind):
    return [block for block in content(folder, page)["blocks"] if block["kind"] == kind]


@pytest.fixture(params=["fresh", "published"])
def any_guide(request):
    return request.getfixturevalue("guide") if request.param == "fresh" else ROOT / "reports/published"


def test_every_page_opens_with_the_checklists_answers(any_guide):
    front = [{**one, "page": ""} for one in content(any_guide)["questions"]]
    assert [one["answer"] for one in front] == list(read_checklist(Lab()).answers.values())
    assert [content(any_guide, page)["questions"] for page in TOPICS] == [[one] for one in front]


def test_the_readmes_answers_are_the_published_guides():
    readme = " ".join((ROOT / "README.md").read_text(encoding="utf-8").split())
    for one in content(ROOT / "reports/published")["questions"]:
        assert f"**{one['question']}** {one['answer']} **{one['worth']['value']:+.2f}**" in readme
    assert len(re.findall(r"\*\*[+-][\d.]+\*\*", readme)) == 3


def test_every_ticked_branch_is_the_checklists_move(any_guide):
    ticked = [
        (example["position"], example["branches"][example["advised"]]["choice"])
        for page in TOPICS
        for block in blocks(any_guide, page, "forks")
        for example in block["examples"]
    ]
    (sheet,) = blocks(any_guide, "", "checklist")
    examples = [line["example"] for line in sheet["lines"] if line["example"]]
    ticked += [(example["position"], example["choices"][0]["move"]) for example in examples]
    assert len(ticked) > 12 and not any(blocks(any_guide, "count", "sheet")[0]["examples"])
    checklist = import_script(STRATEGIES / "checklist.py").module
    for position, choice in ticked:
        assert checklists_choice(checklist, position).to_json() == choice


def checklists_choice(checklist, position):
    class Reader(View):
        params = SimpleNamespace(**checklist.PARAMS)

    matches = Matches(1)
    copy(matches.top.state.observation, read_whole_position(position, Rules()))
    view = Reader(address_of(matches.top.context), 0, Kind.ANY.value)
    return checklist.choose_jokers(view) if position["jokers"] is None else checklist.choose_move(view)


def test_a_finding_from_too_few_games_says_so(guide):
    assert "never cannot be judged from so few games" in content(guide, "tide")["answers"][0]


def test_a_finding_states_the_runs_own_figure():
    guide = ROOT / "reports/published"
    prices = table(guide, "tide", "the_price_of_a_fixed_time_to_turn").set_index("Rule").value
    assert f"never costs {-prices['Never turn']:.2f}" in content(guide, "tide")["answers"][0]
    for page in TOPICS:
        stronger = table(guide, page, "the_answer_under_stronger_play")
        said = " ".join(content(guide, page)["answers"])
        assert len(stronger) == 2 and "stronger play" in said
        assert "The answer survives" not in said or (stronger.low > 0).all()


def test_the_overview_tests_the_lines_again_under_other_rules(onda, write):
    config = write("mine.toml", 'study = "overview"\nplayers = "greedy,greedy,greedy,greedy"\ngames = 20_000')
    said = " ".join(onda("run", config, "--rule", "joker_penalty=10", "--rule", "turns=false").out.split())
    assert "switch turning off" in said and "onda run playbook --rule turns=false --rule joker_penalty=10" in said
    assert "Standings" not in Path("reports/mine/report.html").read_text(encoding="utf-8")
    lines = pd.read_csv("reports/mine/tables/checklist.csv")
    assert (lines.worth[lines.advice.str.startswith("Turn")] == 0).all() and "nothing worth having from line" in said


@pytest.mark.parametrize(("page", "file"), [("jokers", "jokers"), ("tide", "turn"), ("bombs", "bomb")])
def test_rules_of_thumb_are_a_strategy_that_gains_what_the_report_says(tmp_path, page, file):
    (tmp_path / "mine.toml").write_text(f'study = "{page}"\nplayers = "greedy,greedy,greedy"\ngames = 1000')
    rules = run_experiment(tmp_path / "mine.toml", tmp_path / page)["rules_of_thumb"]
    gains = rules.filter(like="own choice").set_axis(["value", "low", "high"], axis=1)
    assert 1 <= len(rules) <= 5 and (gains.low[rules.verdict == "proven"] > 0).all()
    assert rules.verdict[gains.low <= 0].str.startswith("failed").all()
    for number, gain in enumerate(gains.itertuples(), 1):
        again = play([f"{tmp_path / page / file}_rules.py:only={number}", "greedy", "greedy"], 30_000, seed=99).margin[
            0
        ]
        assert abs(again - gain.value) <= gain.high - gain.low + 0.01


def test_every_line_is_checked_in_every_setting(guide):
    sheet, checks = table(guide, "", "checklist"), table(guide, "robustness", "finding_by_finding")
    assert set(checks.setting) > {
        *("online preset", "2 players", "5 players", "against random", "against expert"),
        *("bonus for going out", "2 players with 15 cards", "suited runs", "turn without a play"),
    }
    for line in sheet.itertuples():
        assert set(checks.setting[checks.finding == f"Line {line.line}. {line.advice}"]) == set(checks.setting)
    assert (checks.low[checks.verdict == "holds"] > 0).all() and (checks.high[checks.verdict == "reverses"] < 0).all()
    assert checks.gain[checks.verdict == "no effect worth having"].abs().max() < 0.05
    said = content(guide, "robustness")["answers"]
    assert [sum(one.startswith(start) for one in said) for start in ("At 2 p", "At 5 p", "Under the online")] == [1] * 3


@pytest.mark.parametrize(("page", "name", "worth"), [("", "checklist", "worth"), ("count", "cheat_sheet", "gain")])
def test_a_lines_figure_is_what_its_player_loses_without_it(guide, page, name, worth):
    lines, player = table(guide, page, name), "playbook" if page else "checklist"
    number = 2 + lines[worth][1:].argmax()
    line = lines.iloc[number - 1]
    with_it, without = (
        play([one, "greedy", "greedy"], 6000, seed=99).margin[0] for one in (player, f"{player}:skip={number}")
    )
    assert 0 < line.low and abs(with_it - without - line[worth]) < line.high - line.low


def test_no_table_has_a_heading_that_says_nothing_or_per_cent_that_are_fractions(guide):
    for path in guide.rglob("*.csv"):
        frame = pd.read_csv(path)
        assert not {"label", "series"} & set(frame.columns), path
        assert all(frame[name].max() > 1 for name in frame if name.endswith("%") and frame[name].max() > 0), path


def test_balance_prices_each_mechanic_at_each_table(guide):
    for name in ("lost_by_never_turning", "lost_by_never_bombing", "lost_by_never_using_a_wild_joker"):
        prices = table(guide, "balance", name)
        assert len(prices) == 5 * 4 and prices.value.mean() > 0.1


@pytest.mark.parametrize(
    ("study", "rules"), [("tide", {"turns": False}), ("bombs", {"bombs": []}), ("jokers", {"jokers": 0})]
)
def test_a_study_says_when_the_rules_switch_its_subject_off(tmp_path, study, rules):
    effects = run_experiment(study, tmp_path, rules=rules)["effects"]
    assert set(effects.n) == {0} and re.search(
        r"switch \w+ off", (tmp_path / "report.html").read_text(encoding="utf-8")
    )


@pytest.mark.parametrize("study", ["overview", "jokers", "tide", "bombs"])
@pytest.mark.parametrize(
    ("players", "games", "rules"),
    [(2, 1, {}), (5, 60, {"hand_size": 4, "jokers": 3}), (2, 60, {"values": 2, "hand_size": 3, "jokers": 1})],
)
def test_a_study_copes_with_odd_rules_and_hardly_any_data(onda, write, study, players, games, rules):
    options = "\n".join(f"{key} = {value}" for key, value in rules.items())
    config = write(
        "odd.toml", f'study = "{study}"\nplayers = {["greedy"] * players}\ngames = {games}\n[rules]\n{options}'
    )
    said = onda("run", config).out
    assert "nan" not in said.split() and (games > 1 or not re.search(r"\b(gains|loses)\b", said))


@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_small_offline_and_fits_a_phone(guide, name):
    assert (guide / name / "report.html").stat().st_size < 2_000_000
    assert problems_of(guide / name / "report.html") == []


def test_forks_can_be_stepped_through_with_the_move_beside_the_button(guide):
    with open_page(guide / "tide/report.html") as (page, _):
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


def test_each_line_shows_its_figure_on_a_phone(any_guide):
    with open_page(any_guide / "index.html", width=390) as (page, _):
        worths = table(any_guide, "", "checklist").worth
        assert page.locator("nav").count() == 1 and page.locator(".line").count() == len(worths)
        for number, worth in enumerate(worths, 1):
            line = page.locator(f"#line-{number}")
            line.evaluate("one => one.scrollIntoView({block: 'center'})")
            assert in_view(line.locator(".advice")) and f"{abs(worth):.2f}" in line.inner_text()


@pytest.mark.parametrize("name", ["robustness", "jokers", "tournament", "count"])
def test_no_figure_is_cut_off_or_tiny_on_a_phone(guide, name):
    with open_page(guide / name / "report.html", width=390) as (page, _):
        page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
        cells = page.locator("td:visible, .verdicts li")
        sizes = cells.evaluate_all(
            "all => all.map(one => [one.getBoundingClientRect().right, parseFloat(getComputedStyle(one).fontSize)])"
        )
        assert sizes and all(right <= 390 and font >= 12 for right, font in sizes)


def test_the_checklist_prints_on_one_sheet(guide):
    with open_page(guide / "report.html") as (page, _):
        assert [len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) for paper in ("A4", "Letter")] == [1, 1]
