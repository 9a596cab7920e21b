"""The labels, axes and colours that all kinds of chart share."""

import re
from typing import Any

Chart = dict[str, Any]
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#777777"]  # Okabe and Ito


def short_count(count: int) -> str:
    for size, letter in ((10**9, "G"), (10**6, "M"), (10**3, "k")):
        if count >= size:
            return f"{count / size:.{1 if count < 10 * size else 0}f}{letter}"
    return str(count)


def distinct(points: list[dict[str, Any]], position: int) -> list[str]:
    """The labels at one position of the points' keys: numbers in order, and anything else as it comes."""
    labels = list(dict.fromkeys(point["keys"][position] for point in points))
    are_numbers = all(re.fullmatch(r"\d+\+?", label) for label in labels)
    return sorted(labels, key=lambda label: int(label.rstrip("+"))) if are_numbers else labels


def merged_order(points: list[dict[str, Any]]) -> list[str]:
    """Column labels in the order that the rows agree on, although a row may lack some."""
    order: list[str] = []
    for row in distinct(points, 0):
        labels = [point["keys"][1] for point in points if point["keys"][0] == row]
        for index, label in reversed(list(enumerate(labels))):
            if label not in order:
                order.insert(order.index(labels[index + 1]) if index + 1 < len(labels) else len(order), label)
    return distinct([{"keys": [label]} for label in order], 0)


def extent(points: list[dict[str, Any]]) -> tuple[float, float]:
    """The ends of an axis through 0. The intervals of thin points may run off it, rather than squeeze the rest."""
    solid = [point for point in points if not point["thin"]] or points
    ends = [0, *(point["value"] for point in points), *(point[end] or 0 for point in solid for end in ("low", "high"))]
    return min(ends), max(ends)
