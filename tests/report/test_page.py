import base64
import csv
import html
import re
import shutil
from pathlib import Path

import pytest
from browser import open_page, problems_of
from helpers import ROOT, imported_by, tables_of_all_pages

NASTY = "=1+1 $x^$ <script>alert(1)</script> Größe " + "w" * 80
STUDY = """
import pandas as pd
from matplotlib.figure import Figure
from onda_sim import Estimate

def study(lab):
    name, one = lab.options["name"], Estimate(-1.0, -2.0, 0.0, 99, 99)
    lab.report.answer(name)
    lab.report.section(name, name)
    lab.report.plot(name, {name: one}, name, by=name)
    lab.report.map(name, {(name, name): one}, name, name, name)
    lab.report.table(name, pd.DataFrame({name: [name], "figure": [one]}), name)
    figure = Figure()
    figure.subplots().plot([1, 2])
    lab.report.figure(name, figure, name)
"""


@pytest.mark.slow
def test_users_text_stays_text_in_pages_plots_and_spreadsheets(onda, write):
    write("mine.py", STUDY)
    onda(
        "run", write("mine.toml", f"study = 'mine.py'\ntitle = '{NASTY}'\n[options]\nname = '{NASTY}'"), "--out", "out"
    )
    files = list(Path("out/tables").iterdir())
    cells = [cell for path in files for row in csv.reader(path.read_text("utf-8-sig").splitlines()) for cell in row]
    assert len(files) == 3 and f"'{NASTY}" in cells and NASTY not in cells and "-1.000000" in cells
    plot = re.search(r"base64,([^\"]+)", Path("out/report.html").read_text(encoding="utf-8"))[1]
    assert "=1+1 $x^$ <script>" in html.unescape(base64.b64decode(plot).decode())
    assert problems_of(Path("out/report.html")) == []
    with open_page(Path("out/report.html")) as (page, _):
        assert page.title() == page.locator("h1").text_content() == NASTY


def test_a_page_without_a_plot_does_not_wait_for_matplotlib(write):
    write("mine.py", "def study(lab):\n    lab.report.answer('Pass.')\n")
    config = write("mine.toml", "study = 'mine.py'")
    imported = imported_by("run", config, "--out", "out")
    assert "jinja2" in imported and "matplotlib" not in imported


@pytest.mark.slow
def test_the_published_guide_is_small_and_can_be_drawn_again(onda, tmp_path):
    published = ROOT / "reports/published"
    stored = tables_of_all_pages(published)
    kept = [path for path in published.rglob("*.*") if "checkpoints" not in path.parts]
    assert {name.parts[0] for name in stored} == {"tables", "jokers", "tide", "bombs", "does_it_hold", "the_game"}
    assert sum(path.stat().st_size for path in kept) < 5_000_000
    shutil.copytree(published, tmp_path / "guide", ignore=shutil.ignore_patterns("tables", "*.html", "checkpoints"))
    onda("report", tmp_path / "guide")
    assert tables_of_all_pages(tmp_path / "guide") == stored
