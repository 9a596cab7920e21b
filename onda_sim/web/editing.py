"""Changes the text of a record only where its data has changed, so a person's comments and own keys stay in place."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ..formats.parsing import plain_name

_TOKEN = re.compile(
    r"""(?P<comment> //.* | /\*[\s\S]*?\*/ )
    | "(?:[^"\\]|\\[\s\S])*" | '(?:[^'\\]|\\[\s\S])*'  # text
    | [][{}]
    | [^][{}\s,:/"']+  # a number or a word
    """,
    re.VERBOSE,
)
_REMARK = re.compile(r"[ \t,]*//.*")  # at the end of an entry's line
Edit = tuple[int, int, str]  # a span of the text, and what takes its place


@dataclass
class _Value:
    """Where a JSON value stands in a text. The parts of a table are its keys and its values in turn."""

    start: int
    end: int
    parts: list["_Value"] = field(default_factory=list)


def _values_in(tokens: Iterator[re.Match[str]]) -> tuple[list[_Value], int]:
    """The values up to a closing bracket or the end of the text, and where that bracket ends."""
    values: list[_Value] = []
    for token in tokens:
        if token[0] in ("]", "}"):
            return values, token.end()
        if not token["comment"]:
            parts, end = _values_in(tokens) if token[0] in ("[", "{") else ([], token.end())
            values.append(_Value(token.start(), end, parts))
    return values, 0


def _replaced(text: str, start: int, end: int, new: str) -> Edit:
    """An edit that keeps the comments of its span."""
    comments = [token[0] for token in _TOKEN.finditer(text, start, end) if token["comment"]]
    return start, end, "".join(f" {comment}\n" for comment in comments) + new


def _table_edits(text: str, table: _Value, before: dict[str, Any], after: dict[str, Any]) -> Iterator[Edit]:
    keys = [plain_name(text[key.start : key.end].strip("\"'")) for key in table.parts[::2]]
    written, end = dict(zip(keys, table.parts[1::2], strict=True)), table.parts[-1].end
    for key, value in after.items():
        if key in written:
            yield from _edits(text, written[key], before.get(key), value)
        elif before.get(key) != value:
            yield end, end, f", {json.dumps(key)}: {json.dumps(value)}"


def _list_edits(text: str, parts: list[_Value], before: list[Any], after: list[Any], joint: str) -> Iterator[Edit]:
    for part, old, new in zip(parts, before, after, strict=False):
        yield from _edits(text, part, old, new)
    kept = min(len(before), len(after))
    added = "".join(joint + json.dumps(entry) for entry in after[kept:])
    remark = _REMARK.match(text, parts[-1].end) if added else None  # it stays with the entry that it is about
    yield _replaced(text, parts[kept - 1].end, remark.end() if remark else parts[-1].end, added)


def _edits(text: str, value: _Value, before: Any, after: Any) -> Iterator[Edit]:
    """The edits that change a value. A list of cards is written anew, as the person may have ordered it otherwise."""
    if before == after:
        return
    both = type(after) if type(before) is type(after) and value.parts and after else None
    if both is dict and before.keys() <= after.keys():
        yield from _table_edits(text, value, before, after)
    elif both is list and len(value.parts) == len(before) and not any(isinstance(entry, str) for entry in before):
        yield from _list_edits(text, value.parts, before, after, ", ")
    else:
        yield _replaced(text, value.start, value.end, json.dumps(after))


def edited(text: str, before: list[Any], after: list[Any]) -> str:
    """The text of a record that was read as the rounds `before`, changed so that it reads as those `after`."""
    documents, _ = _values_in(_TOKEN.finditer(text))
    if text[documents[0].start] == "[":
        edits = _list_edits(text, documents[0].parts, before, after, ",\n")
    else:
        edits = _list_edits(text, documents, before, after, "\n")
    for start, end, new in sorted(edits, reverse=True):
        text = text[:start] + new + text[end:]
    return text
