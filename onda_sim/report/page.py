"""Draws a stored report as one offline HTML file, with its tables beside it."""

import base64
import statistics
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2

from .plots import distinct, short_count, svg_of
from .tables import csv_bytes

_TEMPLATES = Path(__file__).with_name("templates")


def _image(chart: dict[str, Any]) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(svg_of(chart).encode("utf-8", "replace")).decode()


def _number(value: Any, unit: str = "") -> str:
    if value is None:
        return "–"
    if isinstance(value, str):
        return value
    if unit.startswith("%") or unit.endswith("%"):
        return f"{100 * value:.1f}%"
    return (
        (f"{value:,}" if isinstance(value, int) else f"{value + 0.0:,.2f}").replace("-0.00", "0.00").replace("-", "−")
    )


def _map_note(chart: dict[str, Any]) -> str:
    counts = [point["n"] for point in chart["points"]]
    widths = [(point["high"] - point["low"]) / 2 for point in chart["points"] if not point["thin"]]
    typical = f" A typical 95% interval is ±{statistics.median(widths):.2f}." if widths else ""
    ends = dict.fromkeys(map(short_count, (min(counts), max(counts))))
    return f"n = {' to '.join(ends)} a square.{typical}"


def draw(report: dict[str, Any]) -> dict[str, bytes]:
    """The files of one page, by their relative paths."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(image=_image, number=_number, map_note=_map_note, distinct=distinct)
    environment.filters["relative"] = lambda page: quote(page, safe="/#")  # no colon is left, so no scheme either
    html = environment.get_template("report.html").render(report)
    tables = {f"tables/{name}.csv": csv_bytes(table) for name, table in report["tables"].items()}
    return {**tables, "report.html": html.encode("utf-8", "replace")}
