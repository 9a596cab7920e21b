"""The candidates of a playbook's lines, bundled and the user's, and the sentence that a line makes of them."""

import inspect
import types
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import InputError, shorten
from ..files import STRATEGIES
from ..loading.importing import import_script
from ..view.vocabulary import with_values
from .search import CountLine

LIBRARY = STRATEGIES / "playbook_library.py"
MOST_CANDIDATES = {"JOKER_WAYS": 50, "MEASURES": 50, "CONDITIONS": 120}
# The measures whose lines answer a question by themselves: the topic, and the words for the move.
ANSWERS = {"turning": ("The tide", "Turn the tide", "turn"), "bombing": ("Bombs", "Bomb", "bomb")}
JOKERS_TOPIC = "Laying down jokers"

Candidate = Callable[..., Any]


def signed(points: float) -> str:
    return f"{round(points):+d}".replace("-", "−")


@dataclass(frozen=True)
class Candidates:
    ways: list[Candidate]
    measures: list[Candidate]
    conditions: list[Candidate]
    top: int  # the deck's highest value

    def words(self, function: Candidate) -> str:
        return with_values(" ".join(str(inspect.getdoc(function)).split()), self.top)

    def topic(self, line: CountLine) -> str:
        name = self.measures[line.measure].__name__
        return ANSWERS[name][0] if line.signs else name.replace("_", " ").strip().capitalize()

    def sentence(self, line: CountLine) -> str:
        measure, points, otherwise = self.measures[line.measure], signed(line.points), signed(line.otherwise)
        what = self.words(measure).rstrip(".")
        when = " and ".join(self.words(self.conditions[index]).rstrip(".") for index in line.conditions)
        if line.signs:
            _, advice, move = ANSWERS[measure.__name__]
            if not line.points:
                return f"{advice} only when {when}: any other {move} counts {otherwise}."
            rest = f", and any other {otherwise}" if line.otherwise else ""
            return f"{advice} when {when}: such a {move} counts {points}{rest}."
        if not when:
            return f"Count {points} {what}."
        if not line.otherwise:
            return f"If {when}, count {points} {what}."
        if not line.points:
            return f"Count {otherwise} {what}, but nothing if {when}."
        each = " each" if what.startswith("for each") else ""
        return f"Count {otherwise} {what}, or {points}{each} if {when}."


def _listed(path: Path, names: dict[str, Any], key: str) -> list[Candidate]:
    functions = names.get(key, [])
    if not isinstance(functions, list | tuple):
        raise InputError(f"{path}: {key} must be a list of functions")
    second = "cards" if key == "JOKER_WAYS" else "move"
    for function in functions:
        if not isinstance(function, types.FunctionType) or function.__code__.co_argcount != 2:
            name = shorten(getattr(function, "__name__", function))
            raise InputError(f"{path}: {key}: {name} must be a function of (view, {second})")
        if not inspect.getdoc(function):
            raise InputError(f"{path}: {key}: {function.__name__} needs a docstring, which is its wording on the sheet")
    return list(functions)


def load_candidates(own: Sequence[Path], bundled: bool, top: int) -> Candidates:
    """A function that a user's file takes from the bundled library counts once."""
    found: dict[str, dict[str, Candidate]] = {key: {} for key in MOST_CANDIDATES}
    for path in [LIBRARY, *own] if bundled else own:
        names = vars(import_script(path).module)
        if not names.keys() & found.keys():
            raise InputError(f"{path} has none of the lists {', '.join(found)}")
        for key, functions in found.items():
            for function in _listed(path, names, key):
                known = functions.setdefault(function.__name__, function)
                if Path(known.__code__.co_filename) != Path(function.__code__.co_filename):
                    raise InputError(f"{path}: {key}: there is already a {function.__name__}. Give it another name.")
    for key, most in MOST_CANDIDATES.items():
        if len(found[key]) > most:
            raise InputError(f"there are {len(found[key])} {key}, and the limit is {most}")
    if not found["MEASURES"]:
        raise InputError("a playbook needs at least one function in MEASURES")
    ways, measures, conditions = (list(functions.values()) for functions in found.values())
    return Candidates(ways, measures, conditions, top)
