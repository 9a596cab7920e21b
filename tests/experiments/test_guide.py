"""Two small field guides, run afresh: the usual one and an owner's. Their pages are opened in a real browser."""

import json
import re

import pandas as pd
import pytest
from browser import in_view, open_page, problems_of
from bs4 import BeautifulSoup
from helpers import ROOT

from onda_sim import Game, Lab, play, read_checklist, run_experiment
from onda_sim.formats.rules import Rules
from onda_sim.view.conditions import read_condition

TOPICS = ["jokers", "tide", "bombs"]
PAGES = ["", *TOPICS, "does_it_hold", "the_game"]
OWNERS_RULES = {"turns": False, "hand_size": 9}
pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def guide(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guide")
    run_experiment({"study": "guide", "players": ["greedy"] * 4, "games": 600}, folder)
    return folder


@pytest.fixture(scope="module")
def owners(tmp_path_factory, onda):
    folder = tmp_path_factory.mktemp("owners")
    (folder / "printed.toml").write_text("turns = false\nhand_size = 9")
    table = ["--rules", folder / "printed.toml", "--table-size", 3, "--players", "greedy,greedy"]
    onda("run", "guide", *table, "--games", 300, "--out", folder / "out")
    return folder / "out"


@pytest.fixture(params=["guide", "owners"])
def either(request):
    return request.getfixturevalue(request.param)


def table(guide, page, name):
    return pd.read_csv(guide / page / "tables" / f"{name}.csv", dtype={"level": str})


def content(folder, page=""):
    return json.loads((folder / page / "report.json").read_text(encoding="utf-8"))


def blocks(folder, page, kind):
    return [block for block in content(folder, page)["blocks"] if block["kind"] == kind]


def text_of(path):
    page = BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")
    for tag in page(["script", "style", "svg"]):
        tag.decompose()
    return " ".join(page.get_text(" ").split())


def test_it_has_six_pages_of_few_words(guide):
    pages = list(guide.rglob("report.html"))
    assert {page.parent for page in pages} == {guide / name for name in PAGES}
    assert sum(len(text_of(page).split()) for page in pages) <= 12_000


def test_effects_have_the_fixed_rows(guide):
    jokers = table(guide, "jokers", "effects").query("question == 'jokers' and feature == 'rule'").set_index("level")
    assert jokers.effect["lowest"] == 0 and jokers.n[["lowest", "highest", "random"]].nunique() == 1
    for page, question in (("tide", "turn"), ("bombs", "bomb")):
        effects = table(guide, page, "effects")
        overall, by_hand = (effects[effects.feature == name] for name in ("all", "hand_cards"))
        assert list(effects.columns) == ["question", "feature", "level", "n", "effect", "low", "high"]
        assert set(effects.question) == {question} and by_hand.n.sum() == overall.n.item()
        assert (by_hand.n * by_hand.effect).sum() / by_hand.n.sum() == pytest.approx(overall.effect.item(), abs=1e-5)


def test_each_page_opens_with_the_front_pages_answer_and_figure(guide):
    front = [{**one, "page": ""} for one in content(guide)["questions"]]
    assert [one["answer"] for one in front] == list(read_checklist(Lab()).answers.values())
    assert [content(guide, page)["questions"] for page in TOPICS] == [[one] for one in front]


def test_a_sentence_has_one_worth_and_its_evidence_shows_it(either):
    (card,) = blocks(either, "", "checklist")
    evidence = {one["advice"]: one["gain"] for one in blocks(either, "does_it_hold", "evidence")}
    assert {line["advice"]: line["worth"] for line in card["lines"]} == evidence
    assert card["lines"][0]["worth"] == content(either)["questions"][0]["worth"]
    for line in card["lines"]:
        page, _, anchor = line["page"].partition("#")
        assert f"{abs(line['worth']['value']):.2f}" in text_of(either / page)
        assert not anchor or f'id="{anchor}"' in (either / page).read_text(encoding="utf-8")


def test_the_worth_of_the_jokers_is_what_the_card_loses_with_a_beginners(guide, write):
    card = (ROOT / "strategies/checklist.toml").read_text(encoding="utf-8")
    lowest = write("lowest.toml", card.replace('way = "singles"', 'way = "lowest"'))
    with_it, without = (play([one, *["greedy"] * 3], 8000, seed=99).margin[0] for one in ("checklist", lowest))
    line = table(guide, "", "checklist").iloc[0]
    assert line.low > 0 and abs(with_it - without - line.worth) < line.high - line.low


def test_each_sentence_has_a_picture_that_teaches_it(guide):
    (card,) = blocks(guide, "", "checklist")
    conditions = [line.when for line in read_checklist(Lab()).bot.card.lines]
    for line in card["lines"]:
        game = Game(position=line["example"]["position"])
        assert game.ask("checklist").to_json() == line["example"]["choices"][0]["move"]
        if line["number"]:
            view, moves = game.view(), {json.dumps(move.to_json()): move for move in game.view().legal_moves()}
            advised, instead = (moves[json.dumps(one["move"])] for one in line["example"]["choices"])
            fits = [
                read_condition(conditions[line["number"] - 1]).fits(view._observation, one)
                for one in (advised, instead)
            ]
            assert fits == [True, False] and view.hand_after(advised) and view.hand_after(instead)


@pytest.mark.parametrize("page", TOPICS)
def test_a_ticked_branch_is_the_cards_move_and_ends_better(guide, page):
    (forks,) = blocks(guide, page, "forks")
    assert forks["examples"]
    for example in forks["examples"]:
        advised, other = (example["branches"][place] for place in (example["advised"], 1 - example["advised"]))
        assert Game(position=example["position"]).ask("checklist").to_json() == advised["choice"]
        assert advised["margin"] > other["margin"]


def test_a_finding_states_the_runs_own_figure(guide):
    prices = table(guide, "tide", "the_price_of_a_fixed_time_to_turn").set_index("Rule").value
    assert f"never costs {-prices['Never turn']:.2f}" in content(guide, "tide")["answers"][0]


def test_every_sentence_is_checked_in_every_setting_and_no_small_worth_is_ticked(guide):
    card, checks = table(guide, "", "checklist"), table(guide, "does_it_hold", "finding_by_finding")
    assert set(checks.setting) > {"online rules", "2 players", "5 players", "against master", "suited runs"}
    assert len(checks) == len(card) * checks.setting.nunique() and set(checks.finding) == set(card.advice)
    held = checks[checks.verdict == "holds"]
    assert len(held) > 20 and held.low.min() > 0 and held.gain.min() >= 0.05
    assert (checks.high[checks.verdict == "reverses"] < 0).all()


def test_an_owners_guide_is_about_that_table_on_every_page(owners):
    pages = list(owners.rglob("report.html"))
    assert {page.parent for page in pages} == {owners / name for name in PAGES if name != "tide"}
    assert all("For a table of 3 players, under your rules." in text_of(page) for page in pages)
    assert set(table(owners, "does_it_hold", "finding_by_finding").setting) == {
        "against master",
        "against a small search",
    }
    assert table(owners, "the_game", "games_won_by_seat").players.eq(3).all()
    fitted = read_checklist(Lab(["greedy"] * 3, rules=Rules().updated(OWNERS_RULES)), str(owners / "checklist.toml"))
    assert table(owners, "", "checklist").advice.tolist() == [sentence.text for sentence in fitted.sentences]
    assert list(owners.glob("weights/*.npz"))  # master's, for these rules


def test_no_finding_speaks_of_what_the_rules_switch_off(owners):
    for page in owners.rglob("report.json"):
        stored = content(page.parent)
        said = json.dumps([stored["questions"], stored["answers"], stored["blocks"]])
        assert not re.search(r"\b[Tt]urn(s|ing)?\b", said), page


def test_no_page_shows_a_tag_or_a_backtick_or_links_to_a_folder(either):
    for page in either.rglob("*.html"):
        assert not re.search(r"`|</?[a-z]+>|\bnan\b", text_of(page)), page
        links = re.findall(r'<a [^>]*href="([^"#]+)', page.read_text(encoding="utf-8"))
        assert links and all((page.parent / link).is_file() for link in links), page


def test_no_table_has_a_heading_that_says_nothing_or_per_cent_that_are_fractions(guide):
    for path in guide.rglob("*.csv"):
        frame = pd.read_csv(path)
        assert not {"label", "series"} & set(frame.columns), path
        assert all(frame[name].max() > 1 for name in frame if name.endswith("%") and frame[name].max() > 0), path


@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_small_offline_and_fits_a_phone(guide, name):
    assert (guide / name / "report.html").stat().st_size < 2_000_000
    assert problems_of(guide / name / "report.html") == []


def test_a_phone_shows_each_sentence_with_its_figure(guide):
    with open_page(guide / "index.html", width=390) as (page, _):
        worths, lines = table(guide, "", "checklist").worth, page.locator(".line").all()
        for line, worth in zip(lines, worths, strict=True):
            line.evaluate("one => one.scrollIntoView({block: 'center'})")
            assert in_view(line.locator(".advice")) and f"{abs(worth):.2f}" in line.inner_text()


def test_a_phone_shows_every_check_with_its_range(guide):
    checks = table(guide, "does_it_hold", "finding_by_finding")
    with open_page(guide / "does_it_hold/report.html", width=390) as (page, _):
        cells = page.locator(".verdicts li:visible")
        sizes = cells.evaluate_all(
            "all => all.map(one => [one.getBoundingClientRect().right, parseFloat(getComputedStyle(one).fontSize)])"
        )
        assert len(sizes) == len(checks) and all(right <= 390 and font >= 12 for right, font in sizes)
        assert f"±{checks.high[0] - checks.gain[0]:.2f}" in cells.first.inner_text()


def test_the_card_prints_on_half_a_sheet(guide):
    with open_page(guide / "report.html") as (page, _):
        halves = [page.pdf(width=width, height=height) for width, height in (("210mm", "148mm"), ("8.5in", "5.5in"))]
        assert [len(re.findall(rb"/Type /Page\b", half)) for half in halves] == [1, 1]


def test_the_readme_repeats_the_published_answers():
    readme = " ".join((ROOT / "README.md").read_text(encoding="utf-8").split())
    for one in content(ROOT / "reports/published")["questions"]:
        assert f"**{one['question']}** {one['answer']} **{one['worth']['value']:+.2f}**" in readme
