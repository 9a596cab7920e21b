"""Boils numba's pages of typing errors down to a line and a hint. A hint is given only where it is sure."""

import linecache
import os
import re
from types import CodeType

from ...errors import suggest
from .. import declare
from ..declare import Glossary, Layout
from ..dependencies import CodeDependencies, cells_of, is_plug_in, is_users, unwrap
from ..lower_records import ParametersType
from .arithmetic import SURE
from .places import Obstacle, Places

_PLACE = re.compile(r'File "([^"]+)", line (\d+)|at ([^\n]+) \((\d+)\)$', re.MULTILINE)
_UNSURE = "The compiler cannot work out the types of this line."
_HINTS = (
    (rf"{SURE}([^\n]*)", "{0}"),
    (r">>> setitem\(readonly array", "Compiled code cannot change a global array, or one among the parameters."),
    (
        r"Can't unify return type|Cannot unify ",
        "A variable or a result must keep one type throughout. Give each type a variable of its own.",
    ),
    (r"Unknown attribute '(\w+)' of type none", "A function returns None on some path. Return a value on every path."),
    (r"Unknown attribute '([a-zA-Z]\w*)' of type (\w+)", "Compiled, a value of type {1} has no '{0}'."),
    (r"[Cc]annot infer the type of variable", "Nothing says what this list holds. Append to it, or start it full."),
    (r"tuple index out of range", "This index lies past the end."),
    (r"too many positional arguments|missing a required argument", "Wrong number of arguments in a call."),
    (r"found for signature:\s+>>> ([^\n]{,150})\n", "These types do not go together: {0}."),
)


def _members(type_name: str, layout: Layout) -> list[str] | None:
    if type_name == str(ParametersType()):
        return list(layout)
    classes = {cls.__name__: cls for cls in declare.VALUE_CLASSES}
    return [name for name in dir(classes[type_name]) if name[0] != "_"] if type_name in classes else None


def _hint(message: str, layout: Layout, glossary: Glossary) -> str:
    missing = re.search(r"Unknown attribute '([a-zA-Z]\w*)' of type (\w+)", message)
    if missing and (members := _members(missing[2], layout)) is not None:
        return f"{missing[2]} has no '{missing[1]}'. {suggest(missing[1], members)}"
    for pattern, hint in (*glossary.error_hints, *_HINTS):
        if found := re.search(pattern, message):
            return hint.format(*found.groups())
    return _UNSURE


def _message(error: Exception) -> str:
    return re.sub(r"\x1b\[[0-9;]*m", "", str(error))


def _lines_named(error: Exception) -> list[tuple[str, int]]:
    found = _PLACE.finditer(_message(error))
    named = [(os.path.abspath(at[1] or at[3]), int(at[2] or at[4])) for at in found]  # noqa: PTH100
    where = getattr(error, "loc", None)
    return [*named, (where.filename, where.line)] if where else named


def caller_blames(error: Exception, dependencies: CodeDependencies) -> CodeType | None:
    """The user's function whose result a line of our glue could not use, if the error lies there."""
    for file, line in _lines_named(error):
        words = re.findall(r"\w+", linecache.getline(file, line))
        for glue in (one for one in dependencies.functions if one.__code__.co_filename == file):
            for name, called in cells_of(glue).items():
                if name in words and is_plug_in(unwrap(called)) and is_users(unwrap(called)):
                    return unwrap(called).__code__
    return None


def explain(error: Exception, code: CodeType, places: Places, layout: Layout, glossary: Glossary) -> Obstacle:
    """The obstacle behind an error: at the first of users' lines that it names, or else where its function starts."""
    files = {one.co_filename for one in places.codes}
    file, line = next((one for one in _lines_named(error) if one[0] in files), (code.co_filename, code.co_firstlineno))
    return Obstacle(places.at(file, line), _hint(_message(error), layout, glossary))
