"""Tables as CSV files that are safe to open in a spreadsheet."""

import csv
import io
import re
from typing import Any

_FORMULA = re.compile(r"^\s*[=+\-@]|^[\t\r]")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)


def csv_cell(value: Any) -> Any:
    if isinstance(value, float):
        return f"{value:.6f}"
    is_formula = isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value)
    return f"'{value}" if is_formula else value


def csv_bytes(table: dict[str, Any]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(csv_cell, row) for row in [table["columns"], *table["rows"]])
    # Excel reads anything beyond ASCII rightly only after a byte order mark.
    return text.getvalue().encode("utf-8" if text.getvalue().isascii() else "utf-8-sig", errors="replace")
