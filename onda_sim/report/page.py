"""Draws a stored report as one offline HTML file, with its tables beside it."""

import base64
import json
import re
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2

from .bars import bars_of
from .charts import distinct
from .document import DECISION_POINTS, is_percent
from .maps import laid_out
from .tables import csv_bytes

_TEMPLATES = Path(__file__).with_name("templates")
_LONG_WORD = re.compile(r"\S{15}")  # in a table's cell, it would push the figures off a phone


def _image(chart: dict[str, Any]) -> str:
    from .plots import svg_of  # matplotlib takes a second to load, and many pages have no plot

    return "data:image/svg+xml;base64," + base64.b64encode(svg_of(chart).encode("utf-8", "replace")).decode()


def _number(value: Any, unit: str = "") -> str:
    if value is None:
        return "–"
    if isinstance(value, str):
        return value
    if is_percent(unit):
        return f"{value:z.1%}".replace("-", "−")
    return (f"{value:,}" if isinstance(value, int) else f"{value:z,.2f}").replace("-", "−")


def _signed(value: float | None, unit: str = "") -> str:
    shown = _number(value, unit)
    return f"+{shown}" if value is not None and value > 0 and re.search("[1-9]", shown) else shown


def _nested(blocks: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Gives each section an `anchor` of its own, and each fold the `blocks` that it hides."""
    page: list[dict[str, Any]] = []
    anchors = {"menu", "method", "if-you-own-the-game"}
    filling = page
    for block in blocks:
        if block["kind"] == "section":
            anchor = block["title"].lower().replace(" ", "-")
            while anchor in anchors:
                anchor += "-again"
            anchors.add(anchor)
            page.append({**block, "anchor": anchor})
            filling = page
        elif block["kind"] == "fold":
            filling = []
            page.append({**block, "blocks": filling})
        else:
            filling.append(block)
    return page


def _other_pages(about: dict[str, Any]) -> list[dict[str, Any]]:
    """The run's pages, each named after its folder, as seen from this one. Formats 1 and 2 know only the way back."""
    here, titles = about.get("folder", ""), about.get("pages", {})
    if len(titles) < 2:
        back = about["front_page"]
        return [{"name": "← Front page", "title": "", "path": back, "current": False}] if back else []
    pages = []
    for folder, title in titles.items():
        name = folder.rstrip("/").rpartition("/")[2].replace("_", " ").capitalize()
        front = "← Front page" if here else "Front page"
        path = "../" * here.count("/") + folder + "report.html"
        pages.append({"name": name or front, "title": title, "path": path, "current": folder == here})
    return pages


def draw(report: dict[str, Any]) -> dict[str, bytes]:
    """The files of one page, by their relative paths."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(image=_image, number=_number, signed=_signed, laid_out=laid_out, distinct=distinct)
    environment.filters.update(bars=bars_of, fragment=quote)
    environment.tests["unbroken"] = lambda text: bool(_LONG_WORD.search(str(text)))
    environment.filters["relative"] = lambda page: quote(page, safe="/#")  # no colon is left, so no scheme either
    html = environment.get_template("report.html").render(
        {"questions": [], **report},
        blocks=_nested(report["blocks"]),
        off=report["about"].get("switched_off", []),
        pages=_other_pages(report["about"]),
        by_decision=DECISION_POINTS in json.dumps(report),
    )
    tables = {f"tables/{name}.csv": csv_bytes(table) for name, table in report["tables"].items()}
    names = ["report.html", "index.html"] if report.get("index") else ["report.html"]
    return {**tables, **dict.fromkeys(names, html.encode("utf-8", "replace"))}
