"""One page with every kind of block, at a phone's widths and on paper."""

import json
import re

import pandas as pd
import pytest
from browser import open_page
from helpers import ROOT
from matplotlib.figure import Figure

from onda_sim import Estimate
from onda_sim.report.document import Report
from onda_sim.report.page import draw

FIXTURES = ROOT / "tests/fixtures"
SECOND_RELEASE = json.loads((FIXTURES / "release-2/report.json").read_text(encoding="utf-8"))
STORED = {block["kind"]: block for block in SECOND_RELEASE["blocks"]}
PAGES = {"": "The guide", "tide/": "When to turn", "last_round/": "The last round"}
SENTENCE = "Never turn the tide while you hold more than five cards, unless the play then sheds a whole group"
WORD = "my_own_strategy.py:joker_cost=1.25:" + "w" * 30
# Text that ends beyond the screen, or beyond a box that scrolls or clips it.
CUT_TEXT = """() => {
  const walker = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT), cut = [];
  while (walker.nextNode()) {
    const node = walker.currentNode, range = document.createRange();
    range.selectNode(node);
    const edge = (node.parentElement.closest(".scroll, td, ol") ?? document.body).getBoundingClientRect().right;
    const frame = (node.parentElement.closest(".scroll") ?? document.body).getBoundingClientRect().right;
    if (node.data.trim() && range.getBoundingClientRect().right > Math.min(edge, frame) + 1) cut.push(node.data);
  }
  return cut;
}"""


def estimate(value, deals=12_345_678):
    return Estimate(value, value - 0.1, value + 0.1, 100 * deals, deals)


def checklist(report):
    topics = ["Jokers"] + 4 * ["When you lead"] + 7 * ["When you follow"]
    example = STORED["sheet"]["examples"][1]
    lines = [{"topic": topic, "advice": SENTENCE, "worth": estimate(0.4), "example": example} for topic in topics]
    report.checklist(lines, "Make a move that fits the first line that any move fits.", [SENTENCE] * 3)


def forks():
    examples = json.loads(json.dumps(STORED["forks"]["examples"]))
    for branch in examples[0]["branches"]:
        branch["scores"] = [-3, 0, -12, -7]
        for step in branch["steps"]:
            step["joker_counts"] = [2, 1, 0]
    return examples


def every_block():
    report = Report("Every block")
    report.question("When should I turn the tide?", SENTENCE, estimate(0.88), "points a round over never", "#pictures")
    report.answer(SENTENCE)
    checklist(report)
    report.section("Pictures", SENTENCE)
    report.explain({WORD: SENTENCE})
    report.link(WORD, "report.html")
    report.cards("1a 1b | 3a 4a 5b 6a | 9b | 12a 12a 12b | 14b 15a", "Lay down the marked cards.", "9b 12a")
    report.bars("Prices", {SENTENCE: estimate(-0.56), WORD: estimate(0.03), "Rare": estimate(0.3, 5)}, "How.")
    pairs = {(label, name): estimate(-123.4) for label in (SENTENCE, WORD) for name in ("expert", WORD)}
    report.bars("Prices by player", pairs, "How.", "% of games", "Policy", "Player")
    report.plot("Dots", pairs, "How.", by="Shortest opposing hand", series="Player")
    curves = {(str(cards), name): estimate(cards / len(name)) for cards in range(1, 11) for name in ("turn", SENTENCE)}
    report.curve("Over the round", curves, "How.", "Cards in hand")
    squares = {(f"{row} {WORD}", column): estimate(-12.3) for row in range(2) for column in range(8)}
    report.map("Squares", squares, "rows", "columns", "How.")
    figure = Figure()
    figure.subplots().plot([1, 2])
    report.figure("Own", figure, "How.")
    report.section("Tables")
    report.table("Narrow", pd.DataFrame({WORD: [WORD], "gain over the rest": [estimate(-1234.5)], "games": [10**9]}))
    wide = {"name": ["b", "a", "c"], "skill": [estimate(-1), None, estimate(-10)], "why": [SENTENCE] * 3, "n": 10**9}
    report.table("Wide", pd.DataFrame(wide), sortable=True)
    report.table("Long", pd.DataFrame(wide), SENTENCE, shown=False)
    report.verdicts("Verdicts", pairs, "How.", worth_having=0.2)
    report.evidence(13, SENTENCE, estimate(1), SENTENCE)
    report.fold("More")
    report.forks(forks())
    report.section("Tables")
    report.data["blocks"].append(STORED["sheet"] | {"csv": None})
    return report


def written(stored, folder):
    (folder / "report.html").write_bytes(draw(stored)["report.html"])
    return folder / "report.html"


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    about = SECOND_RELEASE["about"] | {"pages": PAGES, "folder": "tide/"}
    stored = json.loads(json.dumps({**every_block().data, "about": about}))
    template = (ROOT / "onda_sim/report/templates/blocks.html").read_text(encoding="utf-8")
    assert {block["kind"] for block in stored["blocks"]} == {"fold", *re.findall(r"macro (\w+)_block", template)}
    with open_page(written(stored, tmp_path_factory.mktemp("page"))) as (page, problems):
        page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
        yield page
        assert problems == []


@pytest.mark.parametrize("width", [360, 390])
def test_nothing_overflows_or_is_cut_with_all_details_open(whole, width):
    whole.set_viewport_size({"width": width, "height": 740})
    assert whole.evaluate(CUT_TEXT) == []
    assert whole.evaluate("document.documentElement.scrollWidth") == width


def test_the_menu_leads_to_each_section_and_page(whole):
    links = whole.locator("nav a").evaluate_all("all => all.map(one => one.getAttribute('href'))")
    pages = ["../report.html", "../tide/report.html", "../last_round/report.html"]
    assert links == [*pages, "#pictures", "#tables", "#tables-again", "#method"]
    assert all(whole.locator(link).count() == 1 for link in links[3:])
    assert whole.locator("nav [aria-current]").text_content() == "Tide"


def test_a_fork_always_shows_who_moved_and_the_jokers_of_the_others(whole):
    whole.set_viewport_size({"width": 360, "height": 740})
    hidden = whole.locator(".fork").evaluate(
        """fork => {
          const next = fork.querySelector("[data-step='1']"), top = one => one.getBoundingClientRect().top;
          let hidden = 0;
          for (; !next.disabled; next.click())
            for (const step of fork.querySelectorAll(".current")) hidden += top(step) < top(step.parentElement);
          return hidden;
        }"""
    )
    assert hidden == 0
    assert re.search(r"Player 3: \d+\scards?, 1\sjoker", whole.locator(".current").first.inner_text())
    assert "You score −3, and they 0, −12, −7." in whole.locator(".fork").inner_text()


def test_a_table_sorts_by_figures_and_keeps_gaps_last(whole):
    names, button = whole.locator(".sortable td:first-child"), whole.get_by_role("button", name="skill")
    button.click()
    assert names.all_text_contents() == ["b", "c", "a"]
    button.click()
    assert names.all_text_contents() == ["c", "b", "a"]


def test_the_checklist_prints_alone_on_one_page_with_the_warning(whole):
    assert [len(re.findall(rb"/Type /Page\b", whole.pdf(format=paper))) for paper in ("A4", "Letter")] == [1, 1]
    whole.emulate_media(media="print")
    printed = whole.locator("main").inner_text()
    weights = whole.locator(".checklist .gain b").evaluate_all(
        "all => all.map(one => getComputedStyle(one).fontWeight)"
    )
    whole.emulate_media(media="screen")
    assert "rulebook was not at hand" in printed and "xample" not in printed and "Pictures" not in printed
    assert set(weights) == {"400"}


@pytest.mark.parametrize("name", ["run-format-1/report.json", "release-2/report.json"])
def test_reports_of_earlier_formats_still_draw(name):
    stored = json.loads((FIXTURES / name).read_text(encoding="utf-8"))
    files = draw(stored)
    page = files["report.html"].decode()
    assert set(files) - {"index.html"} == {"report.html", *(f"tables/{table}.csv" for table in stored["tables"])}
    assert all(block["title"] in page for block in stored["blocks"] if "title" in block) and "<nav" in page
