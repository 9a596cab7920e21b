"""What a study writes. A report is plain data, so it can be stored and drawn again without the study."""

import io
import math
import numbers
import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ..errors import InputError
from ..stats.estimates import NO_DATA, Estimate
from ..study.effects import Effects

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

REPORT_FORMAT = 1
POINTS = "points a round"
EFFECT_COLUMNS = ["question", "feature", "level", "n", "effect", "low", "high"]


def _plain(value: Any) -> Any:
    """A cell that JSON can hold."""
    value = value.item() if hasattr(value, "item") else value
    if isinstance(value, float):
        return round(value, 6) + 0.0 if math.isfinite(value) else None
    return value if value is None or isinstance(value, int | str) else str(value)


def _numbers(estimate: Estimate) -> dict[str, Any]:
    ends = {name: _plain(getattr(estimate, name)) for name in ("value", "low", "high")}
    return {**ends, "n": estimate.n, "thin": estimate.thin}


class Report:
    """Blocks appear in the order in which they are added; answers always come first."""

    def __init__(self, title: str) -> None:
        self.data: dict[str, Any] = {"format": REPORT_FORMAT, "title": title, "answers": [], "blocks": [], "tables": {}}

    def _add(self, kind: str, **content: Any) -> None:
        self.data["blocks"].append({"kind": kind, **content})

    def _store(self, name: str, columns: Sequence[Any], rows: Sequence[Sequence[Any]]) -> str:
        stem = re.sub(r"[^a-z0-9]+", "_", name.lower()).strip("_")[:60] or "table"
        taken = self.data["tables"]
        name = next(one for one in [stem, *(f"{stem}_{n}" for n in range(2, len(taken) + 3))] if one not in taken)
        taken[name] = {"columns": list(map(str, columns)), "rows": [list(map(_plain, row)) for row in rows]}
        return name

    def answer(self, sentence: str) -> None:
        """A finding for the first screen."""
        self.data["answers"].append(str(sentence))

    def section(self, title: str, text: str = "") -> None:
        self._add("section", title=str(title))
        if text:
            self.text(text)

    def text(self, paragraph: str) -> None:
        self._add("text", text=str(paragraph))

    def link(self, text: str, page: str) -> None:
        """To another page or file of the run folder, by its relative path."""
        self._add("link", text=str(text), page=page)

    def table(self, title: str, frame: "pd.DataFrame", how: str = "", csv: bool = True) -> None:
        """Cells may be `Estimate`s; the CSV file gives each its interval's ends in columns of their own."""
        spread = [any(isinstance(cell, Estimate) for cell in frame[name]) for name in frame.columns]
        rows = frame.to_numpy(dtype=object).tolist()
        shown = [[_numbers(cell) if isinstance(cell, Estimate) else _plain(cell) for cell in row] for row in rows]

        def flat(cell: Any, wide: bool) -> list[Any]:
            return [cell.value, cell.low, cell.high] if isinstance(cell, Estimate) else [cell] + [None] * 2 * wide

        ends = [
            [name, f"{name} low", f"{name} high"][: 1 + 2 * wide]
            for name, wide in zip(frame.columns, spread, strict=True)
        ]
        stored = [[part for cell, wide in zip(row, spread, strict=True) for part in flat(cell, wide)] for row in rows]
        name = self._store(title, sum(ends, []), stored) if csv else None
        self._add("table", title=title, how=how, columns=list(map(str, frame.columns)), rows=shown, csv=name)

    def _chart(self, kind: str, title: str, estimates: Mapping[Any, Estimate], keys: list[str], **about: Any) -> None:
        points = [
            {"keys": list(map(str, key if isinstance(key, tuple) else (key,))), **_numbers(estimate)}
            for key, estimate in estimates.items()
            if estimate.n
        ]
        if not points:
            self.text(f"{title}: this never came up in these games.")
            return
        keys = keys[: len(points[0]["keys"])]
        if any(len(point["keys"]) != len(keys) for point in points) or kind == "map" and len(keys) != 2:
            raise InputError(f"'{title}': the keys must be all labels or all pairs of labels, and pairs for a map")
        rows = [[*point["keys"], point["n"], point["value"], point["low"], point["high"]] for point in points]
        name = self._store(title, [*keys, "n", "value", "low", "high"], rows)
        self._add(kind, title=title, keys=keys, points=points, csv=name, **about)

    def plot(self, title: str, estimates: Mapping[Any, Estimate], how: str, unit: str = POINTS, by: str = "") -> None:
        """A dot and its interval for each label, or each (label, series). A unit that starts with % shows shares."""
        self._chart("plot", title, estimates, [by or "label", "series"], how=how, unit=unit, by=by)

    def curve(self, title: str, estimates: Mapping[Any, Estimate], how: str, by: str, unit: str = POINTS) -> None:
        """As `plot`, for labels that are numbers: they stand to scale along the bottom, joined by a line."""
        for key in estimates:
            number = key[0] if isinstance(key, tuple) else key
            if isinstance(number, bool) or not isinstance(number, numbers.Real) or not math.isfinite(number):
                raise InputError(f"'{title}': a curve needs numbers as labels, not {number!r}. Use `plot` for those.")
        self._chart("plot", title, estimates, [by, "series"], how=how, unit=unit, by=by, numeric=True)

    def map(self, title: str, estimates: Mapping[Any, Estimate], rows: str, columns: str, how: str) -> None:
        """A coloured square for each (row label, column label), in points a round."""
        self._chart("map", title, estimates, [rows, columns], how=how, unit=POINTS)

    def figure(self, title: str, figure: "Figure", how: str) -> None:
        """A matplotlib figure of your own."""
        image = io.StringIO()
        figure.savefig(image, format="svg", metadata={"Date": None, "Creator": None})
        self._add("figure", title=title, how=how, svg=image.getvalue())

    def forks(self, examples: Sequence[Mapping[str, Any]]) -> None:
        """What `Lab.examples` found, as cards to step through."""
        if examples:
            self._add("forks", examples=list(examples))

    def verdicts(self, title: str, estimates: Mapping[tuple[str, str], Estimate], how: str) -> None:
        """For each (finding, setting): does the finding hold (above 0), reverse, or is it too small to tell?"""
        words = {1: "holds", 0: "too small to tell", -1: "reverses"}
        cells = [
            {"keys": list(key), "verdict": words[estimate.sign(len(estimates))] if estimate.n else "does not apply"}
            | _numbers(estimate)
            for key, estimate in estimates.items()
        ]
        rows = [[*cell["keys"], cell["verdict"], cell["n"], cell["value"], cell["low"], cell["high"]] for cell in cells]
        name = self._store(title, ["finding", "setting", "verdict", "n", "gain", "low", "high"], rows)
        self._add("verdicts", title=title, how=how, cells=cells, csv=name)

    def sheet(self, lines: Sequence[tuple[str, str, Estimate, str, str]], how: str) -> None:
        """A cheat sheet, which alone is printed. A line is: topic, advice, gain, how robust, page of evidence."""
        rows = [[topic, advice, gain.value, gain.low, gain.high, robust] for topic, advice, gain, robust, _ in lines]
        shown = [
            {"topic": topic, "advice": advice, "gain": _numbers(gain), "robust": robust, "page": page}
            for topic, advice, gain, robust, page in lines
        ]
        name = self._store("cheat sheet", ["topic", "advice", "gain", "low", "high", "robustness"], rows)
        self._add("sheet", lines=shown, how=how, csv=name)

    def record(self, question: str, effects: Effects | None = None, ways: Sequence[str] = ()) -> None:
        """Add a fork's effects to tables/effects.csv. Without any, the rows say that nothing was forked."""
        found: dict[tuple[str, str], Estimate] = {("rule", way): NO_DATA for way in ways} or {("all", "all"): NO_DATA}
        if effects:
            named = len(effects.question.options) > 1
            found = (
                {("rule", way): one for way, one in effects.by_way().items()}
                if named
                else {("all", "all"): effects.overall}
            )
            for feature in () if named else effects.question.by:
                found.update({(feature.name, level): one for level, one in effects.by(feature).items()})
        table = self.data["tables"].setdefault("effects", {"columns": EFFECT_COLUMNS, "rows": []})
        for (feature_name, level), one in found.items():
            table["rows"].append([question, feature_name, level, *map(_plain, (one.n, one.value, one.low, one.high))])
