"""Writes the Python side of each member in `kernels`: it packs the arguments, calls the kernel, and reads the result.

Where the kernel refuses or raises, the inherited member runs, and puts the cause into words.
"""

from typing import Any

from ...view.cards import Card, Cards, Values
from ...view.facts import Facts
from ...view.moves import JokerChoices, Move, Moves
from . import kernels
from .kernels import DRAWING, FRACTION_UNITS, SMALL_SHIFTS, UNFIT, Member

_SMALL = {f"SMALL_{shift}": {number: number << shift for number in range(256)} for shift in SMALL_SHIFTS}
_RESULTS = {
    int: "found",
    float: f"found / {FRACTION_UNITS}",
    Cards: "PlainCards(found)",
    Values: "VALUES[found]",
    Move: "self._left_move(subject)",
    Moves: "self._left_moves(found)",
    JokerChoices: "self._left_choices(found)",
    Facts: "self._left_facts()",
}
_TWIN = """
def twin({parameters}):
    {hand_over}
    subject = {subject}
    found = {ask}(subject, {request}, {word})
    return {result} if found >= 0 else inherited({parameters})
"""


def _source(member: Member, ask: str) -> str:
    by_kind = {kind: name for name, kind in member.arguments.items()}
    numbers = [name for name, kind in member.arguments.items() if kind is int]
    if member.signature.return_annotation is Moves:  # only a live view could inherit a list, so every count must fit
        numbers = [f"min(max({name}, 0), 255)" for name in numbers]
    request = [str(member.number), *(f"{one}.get({name}, {UNFIT})" for one, name in zip(_SMALL, numbers, strict=False))]
    subject = "self._word"
    if member.owner is not Cards:
        subject = "self._context" if member.name in DRAWING else "self._copy_at"
        request.append("(self._request if self._live else self._request_when_kept())")
    cards = by_kind.get(Card) or by_kind.get(Cards)
    return _TWIN.format(
        parameters=", ".join(["self", *member.arguments]),
        hand_over=f"self._give_move({by_kind[Move]})" if Move in by_kind else "",
        subject=subject,
        ask=ask,
        request=" | ".join(request),
        word=f"{cards}.bits" if cards else "0",
        result=_RESULTS[member.signature.return_annotation],
    )


def add_twins(cls: type, **names: Any) -> None:
    """Give a subclass of `Cards` or `View` its quick members. `names` are those that the results need."""
    scope = {**_SMALL, **names, "look": kernels.kernel(kernels.look), "kernels": kernels}
    for table, ask in ((kernels.COMMON, "look"), (kernels.WEIGHING, "kernels.kernel(kernels.weigh)")):
        for member in kernels.members_of(table):
            if issubclass(cls, member.owner):
                own = {**scope, "inherited": member.function}
                exec(_source(member, ask), own)
                twin = own["twin"]
                twin.__name__ = twin.__qualname__ = member.name
                twin.__defaults__ = member.function.__defaults__
                is_property = isinstance(getattr(member.owner, member.name), property)
                setattr(cls, member.name, property(twin) if is_property else twin)
