"""What a fact is: its name, its compiled function, and its words for a card player. `facts` declares them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

from ..game.cards import MAX_VALUE
from ..game.state import Observation
from ..jit.declare import jitable
from .moves import Move

Function = Callable[[Observation, Move], Any]
_AMOUNTS = {"<=": "at most {}", ">=": "at least {}", "==": "{}", "!=": "other than {}"}


def with_values(text: str, top: int) -> str:
    """Fills in the deck's highest value as {top}, those below it as {second} to {fifth}, and {middle}."""
    values = {name: top - below for below, name in enumerate(("top", "second", "third", "fourth", "fifth"))}
    for name, value in {**values, "middle": (top + 1) // 2}.items():
        text = text.replace(f"{{{name}}}", str(max(value, 1)))
    return text


class Word(str):
    """A fact's word in plain Python. It would never equal a move's `Action` or its kin, so it says so."""

    __slots__ = ()
    __hash__ = str.__hash__

    def __eq__(self, other: object) -> bool:
        if isinstance(other, IntEnum):
            raise TypeError(f"this fact is text, so compare it with '{other.name.lower()}'")
        return super().__eq__(other)

    def __ne__(self, other: object) -> bool:
        return self.__eq__(other) is not True


@dataclass(frozen=True)
class Fact:
    """A fact and its words. One about the position says a whole clause, and one about a move what follows "the move".

    In `says`, {} stands for an amount or a word. A truth has `says_not` too, and a fact with `words` numbers them.
    `plainly` has better words for some tests, such as ">= 1".
    """

    title: str
    says: str
    says_not: str = ""
    of_move: bool = False
    words: tuple[str, ...] = ()
    levels: range = range(2)  # the usual values, for a study's groups
    plainly: Mapping[str, str] = field(default_factory=dict)
    function: Function = field(init=False)

    def __call__(self, function: Function) -> Function:
        object.__setattr__(self, "function", jitable(function))
        FACTS[function.__name__] = self
        return function

    def __hash__(self) -> int:
        return hash(self.name)

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def is_truth(self) -> bool:
        return bool(self.says_not) and not self.words

    @property
    def meaning(self) -> str:
        """The fact in a sentence, for a list of the facts."""
        if self.words:
            return f"{self.title}: {', '.join(repr(word) for word in self.words if word)}."
        said = with_values(self.says, MAX_VALUE).replace("{}", "N").replace("(s)", "s")
        said = f"the move {said}" if self.of_move else said
        return f"True if {said}." if self.is_truth else f"N, where {said}."

    def value_of(self, number: int) -> bool | int | str:
        """What users see of a number that the function returned."""
        if self.words:
            return Word(self.words[number])
        return bool(number) if self.is_truth else number

    def clause(self, test: str, value: bool | int | str, top: int) -> str:
        """Words for `name <= value`, or for the test `>=`, `==` or `!=`, in a deck whose highest value is `top`."""
        if f"{test} {value}" in self.plainly:
            text = self.plainly[f"{test} {value}"]
        elif self.words:
            text = (self.says if test == "==" else self.says_not).replace("{}", str(value))
        elif self.is_truth:
            text = self.says if bool(value) == (test in ("==", ">=")) else self.says_not
        else:
            amount = "no" if value == 0 and test in ("<=", "==") else _AMOUNTS[test].format(value)
            text = self.plainly.get(test, self.says).replace("{}", amount)
            text = text.replace("(s)", "" if value in (0, 1) else "s")
        return with_values(text, top)


# Conditions are stored by their facts' places here, so new facts go at the end.
FACTS: dict[str, Fact] = {}
