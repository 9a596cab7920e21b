"""Draws a stored report as one offline HTML file, with its tables beside it."""

import base64
import json
import re
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2
from markupsafe import Markup, escape

from .bars import bars_of
from .document import DECISION_POINTS, is_percent
from .maps import laid_out
from .outline import nested, other_pages
from .plots import distinct, svg_of
from .tables import csv_bytes

_TEMPLATES = Path(__file__).with_name("templates")
_LONG_WORD = re.compile(r"\S{15}")  # in a table's cell, it would push the figures off a phone


def _image(chart: dict[str, Any]) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(svg_of(chart).encode("utf-8", "replace")).decode()


def _number(value: Any, unit: str = "") -> str:
    if value is None:
        return "–"
    if isinstance(value, str):
        return value
    if is_percent(unit):
        return f"{round(100 * value, 1) + 0.0:.1f}%".replace("-", "−")
    return (
        (f"{value:,}" if isinstance(value, int) else f"{value + 0.0:,.2f}").replace("-0.00", "0.00").replace("-", "−")
    )


def _signed(value: float | None, unit: str = "") -> str:
    shown = _number(value, unit)
    return f"+{shown}" if value is not None and value > 0 and re.search("[1-9]", shown) else shown


def _with_bold_counts(advice: str) -> Markup:
    """In a point count, the numbers that a player adds up."""
    return Markup(re.sub(r"(?<!\w)[+−]\d+", r"<b>\g<0></b>", escape(advice)))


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
    environment.filters.update(bars=bars_of, with_bold_counts=_with_bold_counts, fragment=quote)
    environment.tests["unbroken"] = lambda text: bool(_LONG_WORD.search(str(text)))
    environment.filters["relative"] = lambda page: quote(page, safe="/#")  # no colon is left, so no scheme either
    html = environment.get_template("report.html").render(
        {"questions": [], **report},
        blocks=nested(report["blocks"]),
        off=report["about"].get("switched_off", []),
        pages=other_pages(report["about"]),
        by_decision=DECISION_POINTS in json.dumps(report),
    )
    tables = {f"tables/{name}.csv": csv_bytes(table) for name, table in report["tables"].items()}
    names = ["report.html", "index.html"] if report.get("index") else ["report.html"]
    return {**tables, **dict.fromkeys(names, html.encode("utf-8", "replace"))}
