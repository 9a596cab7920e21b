"""Draws a report's charts as SVG, narrow enough for a phone and in colours that colour-blind readers can tell apart."""

import io
import re
import textwrap
import warnings
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

Chart = dict[str, Any]

WIDTH = 5.4  # inches
_COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#777777"]  # Okabe and Ito
_MARKERS = "osD^vP*X"
_GREY = "#5b6470"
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


def short_count(count: int) -> str:
    for size, letter in ((10**9, "G"), (10**6, "M"), (10**3, "k")):
        if count >= size:
            return f"{count / size:.{1 if count < 10 * size else 0}f}{letter}"
    return str(count)


def _label(text: str, width: int = 22) -> str:
    return textwrap.fill(re.sub(r"[\x00-\x1f\ud800-\udfff]", " ", text), width, max_lines=2, placeholder="…")


def distinct(points: list[dict[str, Any]], position: int) -> list[str]:
    """The labels at one position of the points' keys: numbers in order, and anything else as it comes."""
    labels = list(dict.fromkeys(point["keys"][position] for point in points))
    return (
        sorted(labels, key=lambda label: int(label.rstrip("+")))
        if all(re.fullmatch(r"\d+\+?", x) for x in labels)
        else labels
    )


def _merged_order(points: list[dict[str, Any]]) -> list[str]:
    """Column labels in the order that the rows agree on, although a row may lack some."""
    order: list[str] = []
    for row in distinct(points, 0):
        labels = [point["keys"][1] for point in points if point["keys"][0] == row]
        for index, label in reversed(list(enumerate(labels))):
            if label not in order:
                order.insert(order.index(labels[index + 1]) if index + 1 < len(labels) else len(order), label)
    return distinct([{"keys": [label]} for label in order], 0)


def _scale(axes: Axes, points: list[dict[str, Any]], unit: str) -> None:
    """Thin cells may run off the plot, rather than squeeze the rest."""
    solid = [point for point in points if not point["thin"]] or points
    ends = [
        0,
        *(point["value"] for point in points),
        *(p[end] for p in solid for end in ("low", "high") if p[end] is not None),
    ]
    pad = 0.06 * (max(ends) - min(ends)) or 0.1
    axes.set_xlim(min(ends) - pad, max(ends) + pad)
    axes.axvline(0, color=_GREY, linewidth=0.9)
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    if unit.startswith("%"):
        axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.set_xlabel(_label(unit, 44))
    axes.grid(axis="x", color="#e3e6ea")
    axes.set_axisbelow(True)


def _intervals(chart: Chart) -> Figure:
    points = chart["points"]
    labels, series = distinct(points, 0), _merged_order(points) if len(chart["keys"]) > 1 else [""]
    lines = max(_label(label).count("\n") + 1 for label in labels)
    row_height = max(0.1 + 0.16 * lines, 0.08 + 0.085 * len(series))
    legend_rows = (len(series) + 1) // 2 if len(series) > 1 else 0
    figure = Figure(
        (WIDTH, 0.95 + row_height * len(labels) + 0.24 * (legend_rows + bool(chart["by"]))), layout="constrained"
    )
    axes, handles = figure.subplots(), {}
    for point in points:
        row, index = labels.index(point["keys"][0]), series.index(point["keys"][1]) if len(point["keys"]) > 1 else 0
        height, colour = row + 0.75 * ((index + 0.5) / len(series) - 0.5), _COLOURS[index % len(_COLOURS)]
        if point["low"] is not None:
            axes.plot(
                [point["low"], point["high"]],
                [height] * 2,
                color=colour,
                linewidth=1.8,
                alpha=0.4 if point["thin"] else 1,
            )
        (handles[index],) = axes.plot(
            point["value"],
            height,
            _MARKERS[index % len(_MARKERS)],
            color=colour,
            markerfacecolor="white" if point["thin"] else colour,
            markersize=6 if len(series) < 3 else 5,
        )
    for row in range(0, len(labels), 2):
        axes.axhspan(row - 0.5, row + 0.5, color="#f4f6f8", linewidth=0, zorder=0)
    _scale(axes, points, chart["unit"])
    axes.set_yticks(range(len(labels)), [_label(label) for label in labels])
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.set_title(_label(chart["by"], 44), loc="left", size=10.5, color=_GREY, pad=4)
    axes.tick_params(axis="y", length=0)
    counts = axes.secondary_yaxis("right")
    least = [min(point["n"] for point in points if point["keys"][0] == label) for label in labels]
    counts.set_yticks(range(len(labels)), [f"n {'≥' if len(series) > 1 else '='} {short_count(n)}" for n in least])
    counts.tick_params(length=0, labelsize=9, labelcolor=_GREY)
    counts.spines["right"].set_visible(False)
    if len(series) > 1:
        names = [_label(series[index], 26) for index in sorted(handles)]
        figure.legend(
            [handles[index] for index in sorted(handles)], names, loc="outside upper center", ncols=2, frameon=False
        )
    return figure


def _curve(chart: Chart) -> Figure:
    points = sorted(chart["points"], key=lambda point: float(point["keys"][0]))
    series = distinct(chart["points"], 1) if len(chart["keys"]) > 1 else [""]
    figure = Figure((WIDTH, 3.2 + 0.24 * (len(series) // 2)), layout="constrained")
    axes = figure.subplots()
    for index, name in enumerate(series):
        own = [point for point in points if len(series) == 1 or point["keys"][1] == name]
        along, colour = [float(point["keys"][0]) for point in own], _COLOURS[index % len(_COLOURS)]
        values, lows, highs = (np.array([point[end] for point in own], float) for end in ("value", "low", "high"))
        axes.vlines(along, lows, highs, color=colour, linewidth=1.8)
        axes.plot(along, values, marker=_MARKERS[index % len(_MARKERS)], color=colour, linewidth=1, label=_label(name))
    if min(point["value"] for point in points) <= 0 <= max(point["value"] for point in points):
        axes.axhline(0, color=_GREY, linewidth=0.9)
    whole = all(float(point["keys"][0]).is_integer() for point in points)
    axes.xaxis.set_major_locator(MaxNLocator(7, integer=whole, steps=[1, 2, 5, 10]))
    if chart["unit"].startswith("%"):
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set(xlabel=_label(chart["by"], 44), ylabel=_label(chart["unit"], 30))
    axes.grid(color="#e3e6ea")
    axes.set_axisbelow(True)
    if len(series) > 1:
        figure.legend(loc="outside upper center", ncols=2, frameon=False)
    return figure


def _map(chart: Chart) -> Figure:
    points = chart["points"]
    rows, columns = distinct(points, 0), _merged_order(points)
    columns = rows if set(columns) == set(rows) else columns
    values = np.full((len(rows), len(columns)), np.nan)
    reach = max([abs(point["value"]) for point in points if not point["thin"]], default=0) or 1
    crowded = sum(map(len, columns)) > 40  # then the columns' labels stand upright
    figure = Figure((WIDTH, 2.1 + 1.3 * crowded + len(rows) * min(0.36, 4.4 / len(columns))), layout="constrained")
    axes = figure.subplots()
    for point in points:
        row, column = rows.index(point["keys"][0]), columns.index(point["keys"][1])
        clear = not point["thin"] and not point["low"] <= 0 <= point["high"]
        values[row, column] = np.nan if point["thin"] else point["value"]
        text = "·" if point["thin"] else f"{point['value']:.1f}".replace("-0.0", "0.0").replace("-", "−")
        colour = "white" if abs(values[row, column]) > 0.6 * reach else "black" if clear else _GREY
        size, style = min(10, 100 / len(columns)), "normal" if clear else "italic"
        axes.text(column + 0.5, row + 0.5, text, ha="center", va="center", size=size, color=colour, style=style)
    mesh = axes.pcolormesh(values, cmap="RdBu", vmin=-reach, vmax=reach, edgecolors="white", linewidth=0.5)
    axes.set_xticks(np.arange(len(columns)) + 0.5, [_label(x, 14) for x in columns], rotation=90 if crowded else 0)
    axes.set_yticks(np.arange(len(rows)) + 0.5, [_label(label, 14) for label in rows])
    axes.invert_yaxis()
    axes.tick_params(length=0)
    axes.set(ylabel=_label(chart["keys"][0], 6 + 4 * len(rows)), xlabel=_label(chart["keys"][1], 44))
    bar = figure.colorbar(mesh, location="top", label=chart["unit"], shrink=0.7, aspect=30)
    bar.locator = MaxNLocator(5, symmetric=True)
    return figure


def svg_of(chart: Chart) -> str:
    if chart["kind"] == "figure":
        return chart["svg"]
    image = io.StringIO()
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # text stays text, so the browser finds a font
        figure = _map(chart) if chart["kind"] == "map" else _curve(chart) if chart.get("numeric") else _intervals(chart)
        figure.savefig(image, format="svg", metadata={"Date": None, "Creator": None})
    return re.sub(r"\n\s*", " ", image.getvalue())
