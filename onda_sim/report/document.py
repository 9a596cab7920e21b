"""What a study writes. A report is plain data, so it can be stored and drawn again without the study."""

import io
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ..errors import InputError, shorten, unknown
from ..stats.estimates import NO_DATA, Estimate

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from ..lab.effects import Effects

Estimates = Mapping[Any, Estimate]  # by label, or by pair of labels
REPORT_FORMAT = 4
POINTS = "points a round"  # what a whole way of playing gains
DECISION_POINTS = "points a decision"  # the effect of one choice, from a fork
_LINE_KEYS = ("number", "topic", "advice", "worth", "example", "note", "page")
_VERDICT_COLUMNS = ["finding", "setting", "verdict", "n", "gain", "low", "high"]
_CARD_NAME = re.compile(r"\d{1,2}[ab]?|★")


def _plain(value: Any) -> Any:
    """A cell that JSON can hold."""
    if type(value).__name__ in ("NAType", "NaTType"):  # pandas is slow to import, and most runs never need it
        return None
    value = value.item() if hasattr(value, "item") else value
    if isinstance(value, float):
        return round(value, 6) + 0.0 if math.isfinite(value) else None
    return value if value is None or isinstance(value, int | str) else str(value)


def _numbers(estimate: Estimate) -> dict[str, Any]:
    ends = {name: _plain(getattr(estimate, name)) for name in ("value", "low", "high")}
    return {**ends, "n": estimate.n, "thin": estimate.thin}


def _point(key: Any, estimate: Estimate) -> dict[str, Any]:
    return {"keys": list(map(str, key if isinstance(key, tuple) else (key,))), **_numbers(estimate)}


def is_percent(heading: str) -> bool:
    """Whether a share of 0.25 is shown as 25 under a heading or unit."""
    return heading.startswith("%") or heading.endswith("%")


def _labelled(frame: Any) -> tuple[list[str], list[list[Any]]]:
    """Headings and rows. The index becomes the first columns, unless it is whole numbers without a name: the
    row numbers that a sorted or filtered frame keeps.
    """
    frame = frame.to_frame("value" if frame.name is None else frame.name) if frame.ndim == 1 else frame
    headings = [
        " ".join(str(part) for part in name if part != "") if isinstance(name, tuple) else str(name)
        for name in frame.columns
    ]
    index, rows = frame.index, frame.to_numpy(dtype=object).tolist()
    if index.nlevels == 1 and index.name is None and index.dtype.kind in "iu":
        return headings, rows
    names = ["row" if name is None else str(name) for name in index.names]
    labels = [label if index.nlevels > 1 else (label,) for label in index]
    return names + headings, [[*label, *row] for label, row in zip(labels, rows, strict=True)]


def _csv_cells(cell: Any, heading: str, with_interval: bool) -> list[Any]:
    parts = [cell.value, cell.low, cell.high] if isinstance(cell, Estimate) else [_plain(cell), None, None]
    if is_percent(heading):
        parts = [100 * part if isinstance(part, int | float) else part for part in parts]
    return parts if with_interval else parts[:1]


def _card_names(cards: Any) -> list[str]:
    names = cards.split() if isinstance(cards, str) else [str(card) for card in cards]
    for name in names:
        if not _CARD_NAME.fullmatch(name):
            raise InputError(f"{shorten(name)} is no card. Write 7a, a value alone as 7, or ★ for a wild joker.")
    return names


def _is_number(label: Any) -> bool:
    try:
        return math.isfinite(float(str(label)))
    except ValueError:
        return False


def _verdict(estimate: Estimate, claims: int, worth_having: float | None) -> str:
    if not estimate.n:
        return "does not apply"
    if (sign := estimate.sign(claims)) < 0:
        return "reverses"
    if sign > 0 and estimate.value >= (worth_having or 0):
        return "holds"
    if worth_having is None:
        return "too small to tell"
    if estimate.within(worth_having, claims):
        return "no effect worth having"
    return "gains little" if sign else "too few games"


class Report:
    """A page of a study. Blocks appear in the order in which they are added; answers always come first."""

    def __init__(self, title: str) -> None:
        self.data: dict[str, Any] = {
            "format": REPORT_FORMAT,
            "title": title,
            "questions": [],
            "answers": [],
            "blocks": [],
            "tables": {},
        }

    @property
    def findings(self) -> list[str]:
        """The first screen as plain sentences, for a terminal."""
        said = []
        for one in self.data["questions"]:
            worth = one["worth"]
            price = f" {worth['value']:+.2f} {one['meaning']}." if worth and worth["value"] is not None else ""
            said.append(f"{one['question']} {one['answer']}{price}")
        return said + self.data["answers"]

    def _add(self, kind: str, **content: Any) -> None:
        self.data["blocks"].append({"kind": kind, **content})

    def _store(self, name: str, columns: Sequence[Any], rows: Sequence[Sequence[Any]]) -> str:
        stem = re.sub(r"[^a-z0-9]+", "_", name.lower()).strip("_")[:60] or "table"
        taken = self.data["tables"]
        name = next(one for one in [stem, *(f"{stem}_{n}" for n in range(2, len(taken) + 3))] if one not in taken)
        return self._extend(name, list(map(str, columns)), rows)

    def _extend(self, name: str, columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> str:
        table = self.data["tables"].setdefault(name, {"columns": list(columns), "rows": []})
        table["rows"] += [list(map(_plain, row)) for row in rows]
        return name

    def answer(self, sentence: str) -> None:
        """A finding for the first screen."""
        self.data["answers"].append(str(sentence))

    def question(
        self, question: str, answer: str, worth: Estimate | None = None, meaning: str = POINTS, page: str = ""
    ) -> None:
        """A question with its answer, above all findings. `meaning` follows the figure, and `page` tells more."""
        figure = _numbers(worth) if worth and worth.n else None
        texts = {"question": str(question), "answer": str(answer), "meaning": str(meaning), "page": page}
        self.data["questions"].append({**texts, "worth": figure})

    def section(self, title: str, text: str = "") -> None:
        self._add("section", title=str(title))
        if text:
            self.text(text)

    def text(self, paragraph: str) -> None:
        self._add("text", text=str(paragraph))

    def link(self, text: str, page: str) -> None:
        """A link to another page or file of the run folder, by its relative path."""
        self._add("link", text=str(text), page=page)

    def explain(self, meanings: Mapping[str, str]) -> None:
        """What some words or names mean. Put it before their first use."""
        if meanings:
            self._add("terms", terms=[[str(term), str(meaning)] for term, meaning in meanings.items()])

    def cards(self, cards: Any, caption: str, marked: Any = ()) -> None:
        """A row of cards, in which the `marked` ones stand out. In a text, as "3a 4a | 9b", a bar parts groups."""
        unmet = _card_names(marked)
        groups = []
        for group in cards.split("|") if isinstance(cards, str) else [cards]:
            drawn = []
            for name in _card_names(group):
                drawn.append({"name": name, "marked": name in unmet})
                if name in unmet:
                    unmet.remove(name)
            groups.append(drawn)
        if unmet:
            raise InputError(f"{shorten(caption)}: the marked card {unmet[0]} is not among the cards")
        self._add("cards", groups=groups, caption=str(caption))

    def fold(self, summary: str) -> None:
        """Hides what follows, up to the next section or fold, until the reader opens it."""
        self._add("fold", title=str(summary))

    def table(
        self,
        title: str,
        frame: "pd.DataFrame | pd.Series",
        how: str = "",
        csv: bool = True,
        sortable: bool = False,
        shown: bool = True,
    ) -> None:
        """A table. Cells may be `Estimate`s; the CSV file gives each its interval's ends in columns of their own.

        A column whose heading ends in % holds shares, which the page and the CSV file both show in per cent. A table
        that is not `shown` is only a CSV file, to which the page links if it has a `how`.
        """
        headings, rows = _labelled(frame)
        spread = [any(isinstance(row[column], Estimate) for row in rows) for column in range(len(headings))]
        cells = [[_numbers(cell) if isinstance(cell, Estimate) else _plain(cell) for cell in row] for row in rows]
        columns = [
            column
            for name, wide in zip(headings, spread, strict=True)
            for column in ([name, f"{name} low", f"{name} high"] if wide else [name])
        ]
        stored = [
            [part for cell in zip(row, headings, spread, strict=True) for part in _csv_cells(*cell)] for row in rows
        ]
        name = self._store(title, columns, stored) if csv else None
        if shown:
            self._add("table", title=title, how=how, columns=headings, rows=cells, csv=name, sortable=sortable)
        elif how and name:
            self._add("download", title=title, how=how, csv=name)

    def _chart(self, kind: str, title: str, estimates: Estimates, keys: list[str], **about: Any) -> None:
        points = [_point(key, estimate) for key, estimate in estimates.items() if estimate.n]
        if not points:
            self.text(f"{title}: this never came up in these games.")
            return
        keys = keys[: len(points[0]["keys"])]
        if any(len(point["keys"]) != len(keys) for point in points) or kind == "map" and len(keys) != 2:
            raise InputError(f"'{title}': the keys must be all labels or all pairs of labels, and pairs for a map")
        rows = [[*point["keys"], point["n"], point["value"], point["low"], point["high"]] for point in points]
        name = self._store(title, [*keys, "n", "value", "low", "high"], rows)
        self._add(kind, title=title, keys=keys, points=points, csv=name, **about)

    def plot(
        self, title: str, estimates: Estimates, how: str, unit: str = POINTS, by: str = "", series: str = ""
    ) -> None:
        """A dot and its interval for each label, or each (label, series); `by` and `series` say what those are.

        A unit that starts with % shows shares.
        """
        self._chart("plot", title, estimates, [by or "label", series or "series"], how=how, unit=unit, by=by)

    def bars(
        self, title: str, estimates: Estimates, how: str, unit: str = POINTS, by: str = "", series: str = ""
    ) -> None:
        """Like `plot`, as a price list: each label may be a sentence, and has a bar and its figure below it."""
        self._chart("bars", title, estimates, [by or "label", series or "series"], how=how, unit=unit, by=by)

    def curve(self, title: str, estimates: Estimates, how: str, by: str, unit: str = POINTS, series: str = "") -> None:
        """Like `plot`, but the labels are numbers, and lie along a true axis."""
        for key in estimates:
            if not _is_number(key[0] if isinstance(key, tuple) else key):
                raise InputError(f"'{title}': a curve needs numbers as labels, not {shorten(key)}. Use `plot`.")
        self._chart("curve", title, estimates, [by, series or "series"], how=how, unit=unit, by=by)

    def map(self, title: str, estimates: Estimates, rows: str, columns: str, how: str, unit: str = POINTS) -> None:
        """A coloured square for each (row label, column label)."""
        self._chart("map", title, estimates, [rows, columns], how=how, unit=unit)

    def figure(self, title: str, figure: "Figure", how: str) -> None:
        """A matplotlib figure of your own."""
        image = io.StringIO()
        figure.savefig(image, format="svg", metadata={"Date": None, "Creator": None})
        self._add("figure", title=title, how=how, svg=image.getvalue())

    def forks(self, examples: Sequence[Mapping[str, Any]]) -> None:
        """What `Lab.examples` found, as cards to step through."""
        if examples:
            self._add("forks", examples=list(examples))

    def verdicts(
        self, title: str, estimates: Estimates, how: str, worth_having: float | None = None, claims: int = 0
    ) -> None:
        """For each (finding, setting): does the finding hold (above 0), reverse, or is it too small to tell?

        `worth_having` is the least effect that matters. It parts "no effect worth having" from "too few games".
        `claims` is the number of such checks on the page, if that is more than these.
        """
        cells = [
            _point(key, one) | {"verdict": _verdict(one, claims or len(estimates), worth_having)}
            for key, one in estimates.items()
        ]
        rows = [[*cell["keys"], cell["verdict"], cell["n"], cell["value"], cell["low"], cell["high"]] for cell in cells]
        name = (self._store if title else self._extend)(title or "finding_by_finding", _VERDICT_COLUMNS, rows)
        self._add("verdicts", title=title, how=how, cells=cells, csv=name)

    def checklist(
        self, lines: Iterable[Mapping[str, Any]], how: str, small_print: Sequence[str] = (), print_alone: bool = True
    ) -> None:
        """A card. A line has `topic`, `advice` and `worth`, and may have an `example`, a `note`, the `page` of its
        evidence and its own `number`; with None for that, its topic stands there.

        With `print_alone`, the card is all of the page that goes on paper.
        """
        shown, rows = [], []
        for number, line in enumerate(lines, 1):
            for key in line.keys() - _LINE_KEYS:
                raise unknown("key of a checklist's line", key, _LINE_KEYS)
            worth = line.get("worth") or NO_DATA
            shown.append({**dict.fromkeys(_LINE_KEYS), "number": number, **line, "worth": _numbers(worth)})
            rows.append([shown[-1]["number"], line["topic"], line["advice"], worth.value, worth.low, worth.high])
        name = self._store("checklist", ["line", "topic", "advice", "worth", "low", "high"], rows)
        sentences = list(map(str, small_print))
        self._add("checklist", lines=shown, how=how, csv=name, small_print=sentences, print_alone=print_alone)

    def sheet(
        self,
        lines: Sequence[tuple[str, str, Estimate, str, str]],
        how: str,
        examples: Sequence[Mapping[str, Any] | None] | None = None,
        small_print: Sequence[str] = (),
    ) -> None:
        """A cheat sheet: what follows it is not printed. A line is: topic, advice, gain, how robust, page of evidence.

        With `examples`, one for each line, the lines are numbered and each is drawn with its hand.
        """
        rows = [[topic, advice, gain.value, gain.low, gain.high, robust] for topic, advice, gain, robust, _ in lines]
        shown = [
            {"topic": topic, "advice": advice, "gain": _numbers(gain), "robust": robust, "page": page}
            for topic, advice, gain, robust, page in lines
        ]
        name = self._store("cheat sheet", ["topic", "advice", "gain", "low", "high", "robustness"], rows)
        drawn = None if examples is None else list(examples)
        self._add("sheet", lines=shown, how=how, csv=name, examples=drawn, small_print=list(map(str, small_print)))

    def evidence(self, number: int | str, advice: str, gain: Estimate, meaning: str) -> None:
        """Opens the evidence for a line of the sheet, which links to it as `#line-3`, say."""
        self._add("evidence", number=number, advice=str(advice), gain=_numbers(gain), meaning=str(meaning))

    def as_index(self) -> None:
        """Write this page as index.html too, so that its folder can be served as a web site."""
        self.data["index"] = True

    def record(self, question: str, effects: "Effects | None" = None, ways: Sequence[str] = ()) -> None:
        """Add a fork's effects to tables/effects.csv. Without any, the rows say that nothing was forked."""
        found: dict[tuple[str, str], Estimate] = {("rule", way): NO_DATA for way in ways} or {("all", "all"): NO_DATA}
        if effects and len(effects.question.options) > 1:
            found = {("rule", way): one for way, one in effects.by_way().items()}
        elif effects:
            found = {("all", "all"): effects.overall}
            for feature in effects.question.by:
                found.update({(feature.name, level): one for level, one in effects.by(feature).items()})
        rows = [[question, *key, one.n, one.value, one.low, one.high] for key, one in found.items()]
        self._extend("effects", ["question", "feature", "level", "n", "effect", "low", "high"], rows)
