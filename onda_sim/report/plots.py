"""Draws a report's charts as SVG, narrow enough for a phone and in colours that colour-blind readers can tell apart."""

import io
import re
import textwrap
import warnings
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter

from .charts import COLOURS, Chart, distinct, extent, merged_order, short_count

WIDTH = 4.4  # inches; on a phone a letter is then about 12 px high
_SHORT_NAME = 16  # letters: two such names fit side by side in a legend
_MARKERS = "osD^vP*X"
_GREY = "#5b6470"
_LEGEND: Any = {"loc": "outside upper center", "frameon": False}
_STYLE: Any = {
    "font.size": 10.5,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "svg.fonttype": "none",
    "svg.hashsalt": "onda",
    "text.parse_math": False,  # a $ in a name is a dollar sign
    "text.usetex": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "axes.edgecolor": _GREY,
}


def _label(text: str, width: int = 18) -> str:
    return textwrap.fill(re.sub(r"[\x00-\x1f\ud800-\udfff]", " ", text), width, max_lines=3, placeholder="…")


def _marks(index: int, thin: bool = False) -> dict[str, Any]:
    """How the points of a series are drawn. A thin one is hollow."""
    colour = COLOURS[index % len(COLOURS)]
    return {"color": colour, "marker": _MARKERS[index % len(_MARKERS)], "markerfacecolor": "white" if thin else colour}


def _scale(axes: Axes, points: list[dict[str, Any]], unit: str) -> None:
    least, most = extent(points)
    pad = 0.06 * (most - least) or 0.1
    axes.set_xlim(least - pad, most + pad)
    axes.axvline(0, color=_GREY, linewidth=0.9)
    axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    if unit.startswith("%"):
        axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.set_xlabel(_label(unit, 32))
    axes.grid(axis="x", color="#e3e6ea")
    axes.set_axisbelow(True)


def _intervals(chart: Chart) -> Figure:
    points = chart["points"]
    labels, series = distinct(points, 0), merged_order(points) if len(chart["keys"]) > 1 else [""]
    lines = max(_label(label).count("\n") + 1 for label in labels)
    row_height = max(0.1 + 0.16 * lines, 0.08 + 0.085 * len(series))
    legend_rows = (len(series) + 1) // 2 if len(series) > 1 else 0
    figure = Figure(
        (WIDTH, 0.95 + row_height * len(labels) + 0.27 * (legend_rows + bool(chart["by"]))), layout="constrained"
    )
    axes, handles = figure.subplots(), {}
    for point in points:
        row, index = labels.index(point["keys"][0]), series.index(point["keys"][1]) if len(point["keys"]) > 1 else 0
        height, marks = row + 0.75 * ((index + 0.5) / len(series) - 0.5), _marks(index, point["thin"])
        if point["low"] is not None:
            alpha = 0.4 if point["thin"] else 1
            axes.plot([point["low"], point["high"]], [height] * 2, color=marks["color"], linewidth=1.8, alpha=alpha)
        (handles[index],) = axes.plot(point["value"], height, ls="", markersize=6 if len(series) < 3 else 5, **marks)
    for row in range(0, len(labels), 2):
        axes.axhspan(row - 0.5, row + 0.5, color="#f4f6f8", linewidth=0, zorder=0)
    _scale(axes, points, chart["unit"])
    axes.set_yticks(range(len(labels)), [_label(label) for label in labels])
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.set_title(_label(chart["by"], 32), loc="left", size=10.5, color=_GREY, pad=4)
    axes.tick_params(axis="y", length=0)
    counts = axes.secondary_yaxis("right")
    least = [min(point["n"] for point in points if point["keys"][0] == label) for label in labels]
    counts.set_yticks(range(len(labels)), [f"n{'≥' if len(series) > 1 else '='}{short_count(n)}" for n in least])
    counts.tick_params(length=0, labelsize=10, labelcolor=_GREY)
    counts.spines["right"].set_visible(False)
    if len(series) > 1:
        figure.legend([handles[index] for index in range(len(series))], list(map(_label, series)), ncols=2, **_LEGEND)
    return figure


def _curve(axes: Axes, points: list[dict[str, Any]], index: int) -> Line2D:
    """Draws one series. Its intervals form a band, which leaves out thin points, as they would squeeze the rest."""
    points, colour = sorted(points, key=_place), _marks(index)["color"]
    solid = [point for point in points if not point["thin"] and point["low"] is not None]
    places, lows, highs = list(map(_place, solid)), [one["low"] for one in solid], [one["high"] for one in solid]
    axes.fill_between(places, lows, highs, color=colour, alpha=0.18, linewidth=0)
    axes.vlines(places, lows, highs, color=colour, alpha=0.5, linewidth=1)
    values = [point["value"] for point in points]
    (line,) = axes.plot(list(map(_place, points)), values, linewidth=2, markersize=5, **_marks(index))
    for point in points:
        if point["thin"]:
            axes.plot(_place(point), point["value"], markersize=5, **_marks(index, thin=True))
    return line


def _place(point: dict[str, Any]) -> float:
    return float(point["keys"][0])


def _curves(chart: Chart) -> Figure:
    points = chart["points"]
    series = distinct(points, 1) if len(chart["keys"]) > 1 else [""]
    names = [_label(name, 40) for name in series]
    columns = 2 if max(map(len, names)) <= _SHORT_NAME else 1
    legend_lines = sum(name.count("\n") + 1 for name in names) / columns if len(series) > 1 else 0
    figure = Figure((WIDTH, 3.2 + 0.25 * legend_lines), layout="constrained")
    axes = figure.subplots()
    handles = [
        _curve(axes, [one for one in points if one["keys"][1:] in ([], [name])], index)
        for index, name in enumerate(series)
    ]
    values = [point["value"] for point in points]
    if chart["unit"].startswith(("%", "points")) or min(values) <= 0 <= max(values):
        axes.axhline(0, color=_GREY, linewidth=0.9)
    whole = all(_place(point).is_integer() for point in points)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=whole, steps=[1, 2, 5, 10]))
    if chart["unit"].startswith("%"):
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set(xlabel=_label(chart["by"], 40), ylabel=_label(chart["unit"], 30))
    axes.grid(color="#e3e6ea")
    if len(series) > 1:
        figure.legend(handles, names, ncols=columns, **_LEGEND)
    return figure


def svg_of(chart: Chart) -> str:
    if chart["kind"] == "figure":
        return chart["svg"]
    image = io.StringIO()
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # text stays text, so the browser finds a font
        figure = _curves(chart) if chart["kind"] == "curve" else _intervals(chart)
        figure.savefig(image, format="svg", metadata={"Date": None, "Creator": None})
    return re.sub(r"\n\s*", " ", image.getvalue())
