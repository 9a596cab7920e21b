"""Boils numba's pages of typing errors down to a file, a line and a hint."""

import dis
import re
from pathlib import Path
from types import CodeType

from ..errors import WRONG_RESULTS, suggest
from . import declare
from .declare import Layout
from .places import Obstacle, Places

_PLACE = re.compile(r'File "([^"]+)", line (\d+)|at ([^\n()]+\.py) \((\d+)\)')
_SUBSET = "Compiled code may use numbers, tuples, lists of one type, numpy arrays, `math` and plain functions."
_HINTS = (
    *((rf"Unknown attribute '{name}'", hint) for name, hint in WRONG_RESULTS.items()),
    (r"getitem\(PARAMS, Literal\[str\]\((\w+)", "Write view.params.{0}."),
    (r"contains\(Cards, (Literal\[)?int", "Cards hold cards. For a value, write `7 in cards.values()`."),
    (r"slice<", "Slices work on lists and arrays. Use list(..) first, or `lowest(n)` and `highest(n)` for cards."),
    (r">>> m..\([^\n]*key=|Cannot capture the non-constant", "Write a loop that keeps the best, in place of `key=`."),
    (r"Unknown attribute 'add' of type iter", "Use a [list comprehension] in place of a set."),
    (r">>> isnan\(", "A rating must be a number."),
    (r"Untyped global name '(\w+)'", "'{0}' cannot be used here. A global must be a number, list, array or function."),
    (r"NameError: name '(\w+)' is not defined", "The name '{0}' is not defined."),
    (r"Can't unify return type|Cannot unify (\w+) and (\w+)", "A variable or result must keep one type throughout."),
    (r"Unknown attribute '(\w+)' of type none", "A function returns None on some path. Return a value on every path."),
    (r"Unknown attribute '(\w+)' of type Module", "'{0}' is not available in compiled code."),
    (r"use of yield in a closure|[Gg]enerator", "Use a loop or a [list comprehension] in place of a generator."),
    (r"IMPORT_NAME", "Move the import to the top of the file."),
    (r"STORE_GLOBAL", "Globals cannot change: a strategy keeps no memory. Read `view.history` instead."),
    (r"readonly array", "Global arrays are read-only: a strategy keeps no memory. Read `view.history` instead."),
    (r"[Cc]annot infer the type of variable", "Start the list with one item, so that its type is known."),
    (r"too many positional arguments|missing a required argument[^\n]*", "Wrong number of arguments in a call."),
    (r"found for signature:\s+>>> ([^\n]*)", "These types do not go together: {0}."),
)


def _members(type_name: str, layout: Layout) -> list[str] | None:
    if type_name == "PARAMS":
        return list(layout)
    classes = {cls.__name__: cls for cls in declare.VALUE_CLASSES}
    return [name for name in dir(classes[type_name]) if name[0] != "_"] if type_name in classes else None


def _hint(message: str, layout: Layout) -> str:
    missing = re.search(r"Unknown attribute '(\w+)' of type (\w+)", message)
    if missing and not missing[1].startswith("_"):
        members = _members(missing[2], layout)
        if members is not None:
            return f"{missing[2]} has no '{missing[1]}'. {suggest(missing[1], members)}"
    for pattern, hint in _HINTS:
        if found := re.search(pattern, message):
            return f"{hint.format(*found.groups())}\n{_SUBSET}"
    causes = [line for line in message.splitlines() if line.strip() and not line.startswith("Failed in")]
    return f"{causes[0][:200] if causes else ''}\n{_SUBSET}"


def _place(message: str, codes: list[CodeType]) -> tuple[Path, int]:
    """Some messages give no line, or the function's first: then it is that of the name or operation that they quote."""
    for code in codes:
        for step in dis.get_instructions(code):
            unknown = step.opname == "LOAD_GLOBAL" and f"name '{step.argval}' is not defined" in message
            if (unknown or f"({step.opname})" in message) and step.positions and step.positions.lineno:
                return Path(code.co_filename), step.positions.lineno
    files = {Path(code.co_filename).resolve() for code in codes}
    places = [(Path(m[1] or m[3]).resolve(), int(m[2] or m[4])) for m in _PLACE.finditer(message)]
    return next((one for one in places if one[0] in files), (Path(codes[0].co_filename), codes[0].co_firstlineno))


def explain(error: Exception, places: Places, layout: Layout) -> Obstacle:
    message = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    path, line = _place(message, places.codes)
    return Obstacle(places.at(str(path), line), _hint(message, layout))
