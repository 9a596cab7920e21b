"""Lays bars out in per cent of the page's width. They are HTML and no image, so that long labels wrap as text."""

from typing import Any

from .charts import COLOURS, Chart, extent, merged_order

_GAIN, _LOSS, _UNCLEAR = COLOURS[0], COLOURS[1], "#9aa3ad"


def _colour(point: dict[str, Any]) -> str:
    if point["thin"] or point["low"] is None or point["low"] <= 0 <= point["high"]:
        return _UNCLEAR
    return _GAIN if point["value"] > 0 else _LOSS


def bars_of(chart: Chart) -> dict[str, Any]:
    points = [point for point in chart["points"] if point["value"] is not None]
    series = merged_order(points) if len(chart["keys"]) > 1 else []
    least, most = extent(points)

    def stretch(one: float, other: float) -> str:
        left, right = (min(max(100 * (end - least) / (most - least or 1), 0), 100) for end in sorted((one, other)))
        return f"left: {left:.1f}%; width: {right - left:.1f}%"

    rows: dict[str, list[dict[str, Any]]] = {}
    for point in points:
        colour = COLOURS[series.index(point["keys"][1]) % len(COLOURS)] if series else _colour(point)
        interval = stretch(point["low"], point["high"]) if point["low"] is not None else ""
        bar = {**point, "colour": colour, "bar": stretch(0, point["value"]), "interval": interval}
        rows.setdefault(point["keys"][0], []).append(bar)
    return {
        "rows": rows,
        "zero": stretch(0, 0),
        "signed": least < 0 or chart["unit"].startswith("points"),
        "any_unclear": not series and _UNCLEAR in map(_colour, points),
    }
