"""Reads files and values as people really save and type them. Every user's file comes in through here."""

import contextlib
import json
import math
import re
from collections.abc import Collection, Iterator, Mapping
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Any, BinaryIO

import charset_normalizer
import tomli

from ..errors import InputError, shorten, unknown

MAX_CONFIG_BYTES = 1 << 20
MAX_NESTING = 20

# Left free to choose among all encodings, the library misreads short texts such as "ação".
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
_WORD_PROCESSOR = str.maketrans("\u201c\u201d\u201e\u2018\u2019\u00a0\u202f\u2212", '"""\'\'  -')
_INVISIBLE = str.maketrans("", "", "\ufeff\u200b\x1a")
_COMMENT = r"(?://|\#)[^\n]*|/\*[\s\S]{0,5000}?\*/"
_GAP = rf"(?:\s|{_COMMENT})*+"
# As in "a”, “b": two strings with mismatched quotes, and not one.
_MISMATCHED = r'"[^"“”„\n]*+[“”„](?=\s*[:,\]}])[^"\n]*[:,=\[{]\s*[“”„][^"“”„\n]*+"'
# The pieces of JSON or TOML. A string is kept as it is, if it ends where a string can end.
_PIECE = re.compile(
    rf"""(?P<kept>(?:
        "{{3}}(?:[^\\]|\\[\s\S])*?"{{3,5}} | '{{3}}[\s\S]*?'{{3,5}}
        | (?!{_MISMATCHED})(?:"(?:[^"\\\n]|\\.)*+" | '[^'\n]*+')(?=[^\S\n]*(?:[,:=.\]}}\#/`~\n]|\Z))
        | [ \n0-9:=\[\]{{}}] | ,(?=[ ]?["\d{{])
    )++)
    | ["“”„](?:[^"“”„\\\n]|\\.)*+["“”„] | ['‘’][^'‘’\n]*+['‘’]
    | (?P<blanked>{_COMMENT} | (?:```+|~~~+)\w* | ,(?={_GAP},?{_GAP}[\]}}]))
    | (?P<constant>(?i:true|false|null|none))(?=[^\S\n]*(?:[,\]}}\#/\n]|\Z))
    | \.?[\w-]+ | .""",
    re.VERBOSE,
)
_TOO_DEEP = f"it is nested deeper than the limit of {MAX_NESTING} levels"
_GROUPED_DIGITS = re.compile(r"[+-]?[1-9]\d{0,2}([,' \u00a0\u202f\u2019])\d{3}(\1\d{3})*|[1-9]\d{0,2}(\.\d{3}){2,}")


@contextlib.contextmanager
def located(place: object) -> Iterator[None]:
    """Put the file or key in front of any input error raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def decode(data: bytes) -> str:
    readings = charset_normalizer.from_bytes(data, cp_isolation=_ENCODINGS, threshold=99, preemptive_behaviour=False)
    # Valid UTF-8 is no guess, yet the library ranks it below Windows-1252 for a word with a "€" in it.
    texts = [str(one).rstrip("\0\x1a") for one in sorted(readings, key=lambda one: one.encoding != "utf_8")]
    text = next((one for one in texts if "\0" not in one), None)
    if text is None:
        raise InputError("this is not a text file")
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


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
        raise InputError(_TOO_DEEP)
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            _check_nesting(item, depth + 1)


def _mended_piece(piece: re.Match[str]) -> str:
    match piece.lastgroup:
        case "kept":
            return piece[0]
        case "blanked":
            return re.sub(r"[^\n]", " ", piece[0])
        case "constant":
            return piece[0].lower().replace("none", "null")
    return piece[0].translate(_WORD_PROCESSOR)


def _mended(text: str) -> str:
    """Undoes what word processors, Markdown and Python habits do to a file. Lines and columns stay as they are seen."""
    return _PIECE.sub(_mended_piece, text.translate(_INVISIBLE))


def parse_toml(text: str) -> dict[str, Any]:
    try:
        value = tomli.loads(_mended(text))
    except RecursionError:
        raise InputError(_TOO_DEEP) from None
    except tomli.TOMLDecodeError as error:
        source = text.split("\n")[error.lineno - 1].strip()
        hint = " Put a Windows path in 'single quotes'." if "\\" in source else ""
        shown = f" The line reads {shorten(source)}." if source else ""
        raise InputError(f"not valid TOML: {str(error)[:200]}.{shown}{hint}") from None
    except ValueError:
        raise InputError("a number in it is too long") from None
    _check_nesting(value)
    return value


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


def _json_documents(text: str) -> Iterator[tuple[int, Any]]:
    decoder, visible = json.JSONDecoder(object_pairs_hook=_without_repeats), re.compile(r"\S")
    line, start, end = 1, 0, 0
    while found := visible.search(text, end):
        line, start = line + text.count("\n", start, found.start()), found.start()
        with located(f"line {line}"):
            value, end = decoder.raw_decode(text, start)
            _check_nesting(value)
        yield line, value


def parse_json_documents(text: str) -> list[tuple[int, Any]]:
    """Each JSON value of a text, with the line that it starts on."""
    try:
        return list(_json_documents(_mended(text)))
    except RecursionError:
        raise InputError(_TOO_DEEP) from None
    except json.JSONDecodeError as error:
        source = text.split("\n", error.lineno)[error.lineno - 1].translate(_INVISIBLE)
        found = source[error.colno - 1 :].strip()
        there = f"There it reads {shorten(found, 40)}." if found else "Is a closing bracket missing?"
        raise InputError(f"line {error.lineno}, column {error.colno}: not valid JSON: {error.msg}. {there}") from None
    except ValueError:
        raise InputError("a number in it is too long") from None


def plain_name(word: object) -> str:
    return re.sub(r"[\s-]+", "_", str(word).translate(_WORD_PROCESSOR | _INVISIBLE).strip().lower())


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
