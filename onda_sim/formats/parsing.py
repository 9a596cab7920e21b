"""Reads files and values as people really save and type them. Every user's file comes in through here."""

import codecs
import contextlib
import json
import math
import re
import tomllib
from collections.abc import Callable, Collection, Iterator, Mapping
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Any, BinaryIO

from ..errors import InputError, shorten, unknown

MAX_CONFIG_BYTES = 1 << 20
MAX_NESTING = 20

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_WORD_PROCESSOR = str.maketrans("\u201c\u201d\u201e\u2018\u2019\u00a0\u202f\u2212", '"""\'\'  -', "\ufeff\u200b\x1a")
_STRING_OR_COMMENT = r'"""[\s\S]*?"""|' + r"'''[\s\S]*?'''|" + r'"(?:[^"\\\n]|\\.)*"|' + r"'[^'\n]*'|#[^\n]*"
_GROUPED_DIGITS = re.compile(r"[+-]?[1-9]\d{0,2}([,' \u00a0\u202f\u2019])\d{3}(\1\d{3})*|[1-9]\d{0,2}(\.\d{3}){2,}")


@contextlib.contextmanager
def located(place: object) -> Iterator[None]:
    """Put the file or key in front of any input error raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def decode(data: bytes) -> str:
    encoding = next((name for mark, name in _BYTE_ORDER_MARKS if data.startswith(mark)), "utf-8-sig")
    if encoding == "utf-8-sig" and b"\0" in data[:2]:
        encoding = "utf-16-be" if data[0] == 0 else "utf-16-le"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        text = data.decode("cp1252", errors="replace") if encoding == "utf-8-sig" else "\0"
    if "\0" in text.rstrip("\0") or text == "\0":
        raise InputError("this is not a text file")
    return text.rstrip("\0\x1a").lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def read_stream(stream: BinaryIO, limit: int) -> str:
    data = stream.read(limit + 1)
    if len(data) > limit:
        raise InputError(f"it is larger than the limit of {limit >> 20} MB")
    return decode(data)


def read_text(path: Path, limit: int = MAX_CONFIG_BYTES) -> str:
    try:
        with path.open("rb") as file:
            return read_stream(file, limit)
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}") from None


def _check_nesting(value: Any, depth: int = 0) -> None:
    if depth > MAX_NESTING:
        raise RecursionError
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            _check_nesting(item, depth + 1)


def _mended(text: str) -> str:
    """Undo what word processors, Markdown and Python habits do to a file."""
    pattern = rf"{_STRING_OR_COMMENT}|\b(?i:(true|false|null|none))\b|(,)(?=\s*[\]}}])"

    def mend(found: re.Match[str]) -> str:
        return found[1].lower().replace("none", "null") if found[1] else " " if found[2] else found[0]

    unfenced = re.sub(r"(?m)^[ \t]*(```|~~~)\w*[ \t]*$", "", text)
    return re.sub(pattern, mend, unfenced.translate(_WORD_PROCESSOR))


def _parse(text: str, parser: Callable[[str], Any]) -> Any:
    try:
        try:
            value = parser(text)
        except ValueError:
            value = parser(_mended(text))
        _check_nesting(value)
    except RecursionError:
        raise InputError(f"it is nested deeper than the limit of {MAX_NESTING} levels") from None
    return value


def parse_toml(text: str) -> dict[str, Any]:
    # tomllib takes quadratic time over the parts of a dotted key.
    if re.search(rf"(?:\.[^.\n=,]{{0,200}}){{{10 * MAX_NESTING}}}", re.sub(_STRING_OR_COMMENT, "x", text)):
        raise InputError(f"it is nested deeper than the limit of {MAX_NESTING} levels")
    try:
        return _parse(text, tomllib.loads)
    except ValueError as error:
        line = re.search(r"at line (\d+)", str(error))
        source = text.split("\n")[int(line[1]) - 1].strip() if line else ""
        hint = " Put a Windows path in 'single quotes'." if "\\" in source else ""
        shown = f" The line reads {shorten(source)}." if source else ""
        raise InputError(f"not valid TOML: {str(error)[:200]}.{shown}{hint}") from None


def _toml_pair(key: str, value: Any) -> str:
    return f"{key if key.isascii() and key.isidentifier() else toml_value(key)} = {toml_value(value)}"


def toml_value(value: Any) -> str:
    """The text on one line that reads back as this value, for a flag."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(_toml_pair(*pair) for pair in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(toml_value, value)) + "]"
    return json.dumps("none" if value is None else value, ensure_ascii=False, default=str)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise InputError(f"the key {shorten(key)} stands twice")
        found[key] = value
    return found


def _json_documents(text: str) -> list[list[Any]]:
    decoder, gap = json.JSONDecoder(object_pairs_hook=_without_repeats), re.compile(r"\s*")
    documents, line, start, end = [], 1, 0, 0
    while (begin := gap.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        line, start = line + text.count("\n", start, begin), begin
        with located(f"line {line}"):
            value, end = decoder.raw_decode(text, start)
        documents.append([line, value])
    return documents


def _without_comments(text: str) -> str:
    """Comments and Markdown fences become spaces, so that lines and columns stay where they are."""
    pattern = r'"(?:[^"\\\n]|\\.)*"|((?://|#)[^\n]*|/\*[\s\S]{0,5000}?\*/|(?:```+|~~~+)(?:json\w*)?)'
    return re.sub(pattern, lambda found: re.sub(r"[^\n]", " ", found[1]) if found[1] else found[0], text, flags=re.I)


def parse_json_documents(text: str) -> list[tuple[int, Any]]:
    """Each JSON value of a text, with the line that it starts on."""

    def documents(text: str) -> list[list[Any]]:
        try:
            return _json_documents(text)
        except json.JSONDecodeError:
            return _json_documents(_mended(_without_comments(text.translate(_WORD_PROCESSOR))))

    try:
        return [(line, value) for line, value in _parse(text, documents)]
    except json.JSONDecodeError as error:
        source = text.split("\n", error.lineno)[error.lineno - 1]
        found = source[error.colno - 1 :].strip()
        there = f"There it reads {shorten(found, 40)}." if found else "Is a closing bracket missing?"
        raise InputError(f"line {error.lineno}, column {error.colno}: not valid JSON: {error.msg}. {there}") from None
    except ValueError:
        raise InputError("a number in it is too long") from None


def plain_name(word: object) -> str:
    return re.sub(r"[\s-]+", "_", str(word).strip().lower())


def table(value: Any, keys: Collection[str], what: str = "key") -> dict[str, Any]:
    """A table whose keys are all known, in any letter case."""
    if not isinstance(value, Mapping):
        raise InputError(f"expected a table of keys and values, not {shorten(value)}")
    found: dict[str, Any] = {}
    for key, item in value.items():
        name = plain_name(key)
        if name not in keys:
            raise unknown(what, key, keys)
        if name in found:
            raise InputError(f"the {what} '{name}' stands twice")
        found[name] = item
    return found


def items(value: Any, least: int, most: int) -> list[Any]:
    if not isinstance(value, list | tuple):
        raise InputError(f"expected a list, not {shorten(value)}")
    if not least <= len(value) <= most:
        raise InputError(f"expected {least} to {most} entries, not {len(value)}")
    return list(value)


def _decimal(value: Any) -> Decimal | None:
    if isinstance(value, bool) or isinstance(value, int) and abs(value) > 10**99:
        return None
    text = str(value).strip()
    if isinstance(value, str) and _GROUPED_DIGITS.fullmatch(text):
        text = re.sub(r"[^\d+-]", "", text)
    try:
        number = Decimal(text[:200])
    except InvalidOperation:
        return None
    return number if number.is_finite() else None


def whole_number(value: Any, least: int, most: int) -> int:
    if isinstance(value, str) and re.fullmatch(r"\s*[1-9]\d{0,2}\.\d{3}\s*", value):
        raise InputError(f"{shorten(value)} could mean two numbers. Write it without the point")
    number = _decimal(value)
    if number is None or not least <= number <= most or number != number.to_integral_value():
        raise InputError(f"expected a whole number from {least:,} to {most:,}, not {shorten(value)}")
    return int(number)


def real_number(value: Any, least: float = -1e300, most: float = 1e300) -> float:
    number = _decimal(value)
    if number is None or not math.isfinite(number) or not least <= float(number) <= most:
        limits = f" from {least:g} to {most:g}" if least > -1e300 else ""
        raise InputError(f"expected a number{limits}, with a point for decimals, not {shorten(value)}")
    return float(number)


def truth(value: Any) -> bool:
    words = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
    if plain_name(value) not in words:
        raise InputError(f"expected true or false, not {shorten(value)}")
    return words[plain_name(value)]


def one_of(value: Any, words: Collection[str]) -> str:
    if not isinstance(value, str) or plain_name(value) not in words:
        error = unknown("value", value, words)
        raise InputError(f"{error} Allowed: {', '.join(words)}." if "Did you" in str(error) else str(error))
    return plain_name(value)


def text(value: Any, most: int = 500) -> str:
    if not isinstance(value, str) or not value.strip() or len(value) > most or "\0" in value:
        raise InputError(f"expected text in quotes, of 1 to {most} characters, not {shorten(value)}")
    return value.strip()
