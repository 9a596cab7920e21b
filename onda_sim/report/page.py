"""Draws a stored report as one offline HTML file, with its tables beside it."""

import base64
import json
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2

from .document import DECISION_POINTS, is_percent
from .maps import laid_out
from .plots import distinct, svg_of
from .tables import csv_bytes

_TEMPLATES = Path(__file__).with_name("templates")


def _image(chart: dict[str, Any]) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(svg_of(chart).encode("utf-8", "replace")).decode()


def _number(value: Any, unit: str = "") -> str:
    if value is None:
        return "–"
    if isinstance(value, str):
        return value
    if is_percent(unit):
        return f"{100 * value:.1f}%"
    return (
        (f"{value:,}" if isinstance(value, int) else f"{value + 0.0:,.2f}").replace("-0.00", "0.00").replace("-", "−")
    )


def _signed(value: float | None) -> str:
    shown = _number(value)
    return f"+{shown}" if value is not None and round(value, 2) > 0 else shown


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
    environment.filters["relative"] = lambda page: quote(page, safe="/#")  # no colon is left, so no scheme either
    html = environment.get_template("report.html").render(report, by_decision=DECISION_POINTS in json.dumps(report))
    tables = {f"tables/{name}.csv": csv_bytes(table) for name, table in report["tables"].items()}
    names = ["report.html", "index.html"] if report.get("index") else ["report.html"]
    return {**tables, **dict.fromkeys(names, html.encode("utf-8", "replace"))}
