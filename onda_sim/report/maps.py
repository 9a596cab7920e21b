"""Lays a map out as tables of coloured squares, each narrow enough for a phone, so that its figures stay legible."""

import math
import statistics
from typing import Any

from .charts import Chart, distinct, merged_order, short_count

_BLUE, _ORANGE = (86, 170, 230), (240, 150, 70)  # black text is legible on both
_SHORT_LABEL, _LONG_LABEL = 4, 12  # letters


def _square(point: dict[str, Any], middle: float, reach: float) -> dict[str, Any]:
    if point["thin"]:
        return {"text": "·", "colour": "#f1f2f4", "clear": False}
    lean = (point["value"] - middle) / reach
    red, green, blue = (round(255 + (part - 255) * abs(lean)) for part in (_BLUE if lean > 0 else _ORANGE))
    return {
        "text": f"{point['value']:z.1f}".replace("-", "−"),
        "colour": f"#{red:02x}{green:02x}{blue:02x}",
        "clear": not point["low"] <= 0 <= point["high"],
    }


def _note(points: list[dict[str, Any]], middle: float) -> str:
    colours = "Blue gains and orange loses."
    if middle:
        colours = f"Blue is above the middle square ({middle:.1f}), and orange below it.".replace("-", "−")
    counts = [point["n"] for point in points]
    ends = dict.fromkeys(map(short_count, (min(counts), max(counts))))
    widths = [(point["high"] - point["low"]) / 2 for point in points if not point["thin"]]
    typical = f", and is typically right to ±{statistics.median(widths):.2f}" if widths else ""
    return (
        f"{colours} Italics could be zero, and a dot had too few deals. "
        f"A square rests on {' to '.join(ends)} cases{typical}."
    )


def laid_out(chart: Chart) -> dict[str, Any]:
    points = chart["points"]
    rows, columns = distinct(points, 0), merged_order(points)
    columns = rows if set(columns) == set(rows) else columns
    solid = [point["value"] for point in points if not point["thin"]]
    # Where nearly all squares lie on one side of zero, one colour would tell nothing.
    one_sided = len(solid) > 4 and not 0.05 < sum(value > 0 for value in solid) / len(solid) < 0.95
    middle = statistics.median(solid) if one_sided else 0.0
    reach = max((abs(value - middle) for value in solid), default=0) or 1
    squares = {tuple(point["keys"]): _square(point, middle, reach) for point in points}
    widest = max(map(len, rows))
    most = 8 if widest <= _SHORT_LABEL else 6 if widest <= _LONG_LABEL else 4  # columns beside the rows' labels
    width = math.ceil(len(columns) / math.ceil(len(columns) / most))
    parts = []
    for start in range(0, len(columns), width):
        some = columns[start : start + width]
        lines = [(row, [squares.get((row, column)) for column in some]) for row in rows]
        parts.append({"columns": some, "rows": [line for line in lines if any(line[1])]})
    upright = len(columns) > 3 and max(map(len, columns)) > _SHORT_LABEL
    return {"parts": parts, "upright": upright, "note": _note(points, middle)}
