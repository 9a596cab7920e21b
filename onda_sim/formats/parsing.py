"""Reads files and values as people really save and type them. Every user's file comes in through here."""

import contextlib
import io
import json
import math
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Any, BinaryIO

import pyjson5
import tomli

from ..errors import InputError, shorten, unknown

MAX_CONFIG_BYTES = 1 << 20
MAX_NESTING = 20

_ENCODINGS = ["utf-8", "windows-1252", "latin-1"]  # tried in turn, where no byte order mark says which
# What a line that does not parse may hold, and what to do about it.
_CAUSES = {
    "[“”„‘’]": "Replace the curly quotes with straight ones.",
    "[\u00a0\u202f\u2212\u200b\ufeff\x1a]": "It has a special space, minus or hidden character: type it again.",
    "^\\s*(```|~~~)": "Remove the Markdown fence.",
    r"\b(True|TRUE|False|FALSE|None|NULL)\b": "Write true, false and null in small letters.",
    r"\\": "Write a Windows path with / or with \\\\.",
}
_GROUPED_DIGITS = re.compile(r"[+-]?[1-9]\d{0,2}([,' \u00a0\u202f\u2019])\d{3}(\1\d{3})*|[1-9]\d{0,2}(\.\d{3}){2,}")


@contextlib.contextmanager
def located(place: object) -> Iterator[None]:
    """Put the file or key in front of any input error raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def decode(data: bytes) -> str:
    """The text of a file in UTF-8, in UTF-16 with a byte order mark, or in Windows-1252."""
    if data.isascii():  # the usual file is spared the library's import, which takes a tenth of a second
        text = data.decode()
    else:
        from bs4 import UnicodeDammit

        text = UnicodeDammit(data, user_encodings=_ENCODINGS).unicode_markup or ""
    if "\0" in text:
        raise InputError("it cannot be read as text. If it is text, save it as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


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


def _syntax_error(language: str, text: str, offset: int, problem: str) -> InputError:
    line = text.count("\n", 0, offset)
    source = text.split("\n")[line].strip(" \t")
    cause = next((advice for pattern, advice in _CAUSES.items() if re.search(pattern, source)), "")
    shown = f"The line reads {shorten(source)}." if source else ""
    return InputError(f"line {line + 1}: not valid {language}: {problem[:200]}. {shown} {cause}".strip())


def parse_toml(text: str) -> dict[str, Any]:
    try:
        return tomli.loads(text)
    except tomli.TOMLDecodeError as error:
        raise _syntax_error("TOML", text, error.pos, error.msg) from None
    except (RecursionError, ValueError):
        raise InputError("it is nested too deeply, or a number in it is too long") from None


def toml_value(value: Any) -> str:
    """The text on one line that reads back as this value, for a flag."""
    if isinstance(value, Mapping):
        keys = {key: key if key.isascii() and key.isidentifier() else toml_value(key) for key in value}
        return "{" + ", ".join(f"{keys[key]} = {toml_value(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(toml_value, value)) + "]"
    return json.dumps("none" if value is None else value, ensure_ascii=False, default=str)


def _refuse_repeats(pairs: list[tuple[str, Any]]) -> None:
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1:
            raise InputError(f"the key {shorten(key)} stands twice")


def parse_json_documents(text: str) -> list[tuple[int, Any]]:
    """Each JSON value of a text, with the line that it starts on. Comments and trailing commas are allowed."""
    stream, documents, line = io.StringIO(text), list[tuple[int, Any]](), 1
    while True:
        start = stream.tell()
        try:
            value = pyjson5.decode_io(stream, MAX_NESTING, some=True)
        except pyjson5.Json5DecoderException as error:
            problem = re.sub(r"( starting)? near \d+.*|b?'", "", str(error.message))
            if problem.startswith("No JSON data"):
                return documents
            if isinstance(error, pyjson5.Json5NestingTooDeep):
                problem = f"it is nested deeper than the limit of {MAX_NESTING} levels"
            raise _syntax_error("JSON", text, len(text[: stream.tell()].rstrip()) - 1, problem) from None
        source = text[start : stream.tell()]
        documents.append((line + source.count("\n") - source.lstrip().count("\n"), value))
        with located(f"line {documents[-1][0]}"), contextlib.suppress(ValueError):
            json.loads(source, object_pairs_hook=_refuse_repeats)  # pyjson5 would take the last of two in silence
        line += source.count("\n")


def json_entries(text: str, what: str) -> list[tuple[str, Any]]:
    """The entries of a text that holds one, one a line, or a list of them. Each comes with where it stands."""
    documents = parse_json_documents(text)
    if not documents:
        raise InputError(f"it holds no {what}")
    if len(documents) == 1 and isinstance(documents[0][1], list) and documents[0][1]:
        return [(f"{what} {number}", one) for number, one in enumerate(documents[0][1], 1)]
    return [(f"line {line}", one) for line, one in documents]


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


def whole_number(value: Any, least: int, most: int, place: str = "") -> int:
    """A whole number within limits, as people type it. An error starts with `place`."""
    place, number = place and f"{place}: ", _decimal(value)
    if isinstance(value, str) and re.fullmatch(r"\s*[1-9]\d{0,2}\.\d{3}\s*", value):
        raise InputError(f"{place}{shorten(value)} could mean two numbers. Write it without the point")
    if number is None or not least <= number <= most or number != number.to_integral_value():
        raise InputError(f"{place}expected a whole number from {least:,} to {most:,}, not {shorten(value)}")
    return int(number)


def optional_whole(value: Any, least: int, most: int, place: str) -> int | None:
    return None if value is None else whole_number(value, least, most, place)


def known_format(value: Any, newest: int) -> int:
    """The number of a stored format. One of a later release is refused."""
    if (version := whole_number(value, 1, 10**6)) > newest:
        raise InputError(f"it is {version}, and this onda_sim reads up to {newest}. Update onda_sim")
    return version


def real_number(value: Any, least: float = -1e300, most: float = 1e300) -> float:
    number = _decimal(value)
    if number is None or not math.isfinite(number) or not least <= float(number) <= most:
        limits = f" from {least:g} to {most:g}" if least > -1e300 else ""
        raise InputError(f"expected a number{limits}, with a point for decimals, not {shorten(value)}")
    return float(number)


def score(value: Any) -> int:
    return whole_number(value, -(10**6), 10**6)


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
