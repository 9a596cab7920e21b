"""One small field guide, which runs every bundled study, and its pages in a real browser."""

import json
import re

import pandas as pd
import pytest
from browser import in_view, open_page, problems_of
from helpers import ROOT

from onda_sim import play, run_experiment

PAGES = ["", "evidence", "jokers", "tide", "bombs", "robustness", "overview", "last_round", "tournament", "balance"]
COLUMNS = ["question", "feature", "level", "n", "effect", "low", "high"]


@pytest.fixture(scope="module")
def guide(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guide")
    config = 'study = "guide"\nplayers = "greedy,greedy,greedy"\ngames = 2000\n'
    (folder / "guide.toml").write_text(config + 'options = {entrants = ["playbook", "tidy", "greedy", "random"]}')
    run_experiment(folder / "guide.toml", folder / "out")
    return folder / "out"


def table(guide, page, name):
    return pd.read_csv(guide / page / "tables" / f"{name}.csv", dtype={"level": str})


def test_effects_have_the_fixed_rows(guide):
    jokers = table(guide, "jokers", "effects").query("question == 'jokers' and feature == 'rule'").set_index("level")
    assert jokers.effect["lowest"] == 0 and set(jokers.n[["lowest", "highest", "random"]]) == {500 * 4 * 3}
    for page, question in (("tide", "turn"), ("bombs", "bomb")):
        effects = table(guide, page, "effects")
        overall, by_hand = (effects[effects.feature == name] for name in ("all", "hand_cards"))
        assert list(effects.columns) == COLUMNS and set(effects.question) == {question}
        assert list(by_hand.level) == list(map(str, range(1, 11))) and by_hand.n.sum() == overall.n.item()
        assert (by_hand.n * by_hand.effect).sum() / by_hand.n.sum() == pytest.approx(overall.effect.item(), abs=1e-5)


def test_the_first_sentence_states_the_runs_own_figure(guide):
    for page in ("tide", "bombs"):
        effect = table(guide, page, "effects").effect[0]
        sentence = json.loads((guide / page / "report.json").read_text())["answers"][0]
        assert f"{'gains' if effect > 0 else 'loses'} {abs(effect):.2f} points a decision" in sentence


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


def test_every_line_of_the_cheat_sheet_is_checked_in_every_setting(guide):
    sheet, checks = table(guide, "", "cheat_sheet"), table(guide, "robustness", "finding_by_finding")
    assert list(sheet.topic[:3]) == ["Laying down jokers", "The tide", "Bombs"]
    assert set(checks.setting) > {
        *("online preset", "2 players", "5 players", "against random", "against expert"),
        *("bonus for going out", "2 players with 15 cards", "suited runs", "turn without a play"),
    }
    for number, line in enumerate(sheet.itertuples(), 1):
        own = checks[checks.finding == f"Line {number}. {line.advice}"]
        verdicts = own.verdict[own.verdict != "does not apply"]
        assert f"holds in {(verdicts == 'holds').sum()} of {len(verdicts)} other settings" in line.robustness
        assert set(own.setting) == set(checks.setting)
    assert (checks.low[checks.verdict == "holds"] > 0).all() and (checks.high[checks.verdict == "reverses"] < 0).all()


def test_a_lines_figure_is_what_the_playbook_loses_without_it(guide):
    line = table(guide, "", "cheat_sheet").iloc[3]
    with_it, without = (
        play([one, "greedy", "greedy"], 6000, seed=99).margin[0] for one in ("playbook", "playbook:skip=4")
    )
    assert 0 < line.low and abs(with_it - without - line.gain) < line.high - line.low


def test_a_line_that_does_not_help_by_itself_says_so(guide):
    lines, sheet = table(guide, "evidence", "all_lines"), table(guide, "", "cheat_sheet")
    for pupil in ("greedy", "tidy"):
        lows = lines[f"alone, for {pupil} low"]
        assert list(lows.notna()) == [True] * 3 + [False] * (len(lines) - 3)
        assert list(lows <= 0) == list(sheet.robustness.str.contains(f"By itself it [a-z ]+ {pupil}"))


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
        assert all(0 < place - one.bounding_box()["y"] < 300 for one in fork.locator(".current").all())
        assert fork.get_by_text("the round is over").count() == 2 and fork.get_by_text("won the trick").count()


@pytest.mark.parametrize("folder", ["fresh", "published"])
def test_each_line_and_its_evidence_show_one_figure_on_a_phone(guide, folder):
    front = (guide if folder == "fresh" else ROOT / "reports/published") / "index.html"
    with open_page(front, width=390) as (page, _):
        count = page.locator(".line").count()
        assert count == len(table(front.parent, "", "cheat_sheet")) == page.locator(".example").count()
        for number in range(1, count + 1):
            line = page.locator(f"#line-{number}")
            advice, figure = line.locator(".advice"), line.locator(".gain b")
            line.evaluate("one => one.scrollIntoView()")
            shown = advice.inner_text(), figure.inner_text()
            assert in_view(advice) and in_view(figure)
            line.get_by_role("link", name="Evidence").click()
            page.wait_for_url(f"**/evidence/report.html#line-{number}")
            assert (advice.inner_text(), figure.inner_text()) == shown and in_view(advice) and in_view(figure)
            page.go_back()


@pytest.mark.parametrize("name", ["robustness", "jokers", "tournament", "evidence"])
def test_no_figure_is_cut_off_or_tiny_on_a_phone(guide, name):
    with open_page(guide / name / "report.html", width=390) as (page, _):
        cells = page.locator("td:visible, .verdicts li")
        sizes = cells.evaluate_all(
            "all => all.map(one => [one.getBoundingClientRect().right, parseFloat(getComputedStyle(one).fontSize)])"
        )
        assert sizes and all(right <= 390 and font >= 12 for right, font in sizes)


def test_the_cheat_sheet_prints_on_one_sheet(guide):
    with open_page(guide / "report.html") as (page, _):
        assert [len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) for paper in ("A4", "Letter")] == [1, 1]
