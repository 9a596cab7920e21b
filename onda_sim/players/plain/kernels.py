"""The view's heavier members as compiled entry points, for plain Python to call.

Both sides of each call are written from one table of members, by their signatures. A kernel takes a subject (a
context's address, or cards), a request, and one more word for an argument that is a card or cards. A request holds the
member's number in its lowest byte, then the kinds of move, then up to three small arguments in a byte each.
"""

import ctypes
import functools
import inspect
from collections.abc import Callable
from typing import Any, NamedTuple

from ...game.movegen import put
from ...game.moves import LAY_JOKERS
from ...game.options import MAX_PLAYERS
from ...jit.declare import jitable
from ...jit.primitives import Address, at, words
from ...jit.program import build
from ...view.asking import consult
from ...view.cards import Card, Cards, Values
from ...view.context import DecisionContext, free_buffer
from ...view.facts import Facts, write_facts
from ...view.moves import JokerChoices, Move, Moves
from ...view.view import View
from ...view.world import World

Kernel = Callable[[int, int, int], int]

# Only a strategy that uses one of the second table waits for it to compile.
COMMON = {
    Cards: "lowest highest values formations loose plays_needed",
    View: "unseen leadable playable bombable turnable legal_moves cheapest_moves joker_choices_among ways "
    "lead play_at bomb_at turn_at random_move random",
}
WEIGHING = {Cards: "_first_group", View: "facts chance_beaten"}
DRAWING = ("random_move", "random")  # their subject is the real context, and not the view's copy of it

UNFIT = 255  # in place of an argument that is no small whole number: it turns the request into a refusal
KINDS_SHIFT, SMALL_SHIFTS = 8, (16, 24, 32)
FRACTION_UNITS = 2**53
CONSULT, PLAY_OUT = range(2)


class Member(NamedTuple):
    owner: type
    name: str
    number: int

    @property
    def function(self) -> Any:
        member = getattr(self.owner, self.name)
        return member.fget if isinstance(member, property) else member

    @property
    def signature(self) -> inspect.Signature:
        return inspect.signature(self.function, eval_str=True)

    @property
    def arguments(self) -> dict[str, type]:
        return {name: one.annotation for name, one in self.signature.parameters.items() if name != "self"}


def members_of(table: dict[type, str]) -> list[Member]:
    pairs = [(owner, name) for owner, names in table.items() for name in names.split()]
    return [Member(*pair, number) for number, pair in enumerate(pairs)]


@jitable
def _given_move(view: View) -> Move:
    """The move that Python has handed over. It comes and goes in three words that only a failure uses otherwise."""
    spare = view._at_context.failure.answer
    return Move(spare[0], spare[1], spare[2])


@jitable
def _leave_move(view: View, move: Move) -> int:
    spare = view._at_context.failure.answer
    spare[0], spare[1], spare[2] = move._packed()
    return 0


@jitable
def _leave_list(view: View, count: int) -> int:
    """Hand a list to Python, which copies it at once. So its room in the buffer is given back."""
    context = view._at_context
    context.buffer_used, context.listed_request = context.buffer_used - count, 0
    return count


@jitable
def _leave_facts(view: View) -> int:
    context = view._at_context
    context.listed_at = free_buffer(context) - view._context
    write_facts(view._observation, _given_move(view), free_buffer(context))
    return 0


_ARGUMENTS = {Card: "Card(word)", Cards: "Cards(word)", Move: "_given_move(view)"}
# By the type of a result: how the kernel makes a word of it, and how Python reads that word.
_RESULTS = {
    int: ("{}", "found"),
    float: (f"int({{}} * {FRACTION_UNITS})", f"found / {FRACTION_UNITS}"),
    Cards: ("{}._word", "PlainCards(found)"),
    Values: ("{}.bits", "VALUES[found]"),
    Move: ("_leave_move(view, {})", "self._left_move(subject)"),
    Moves: ("_leave_list(view, len({}))", "self._left_moves(found)"),
    JokerChoices: ("_leave_list(view, len({}))", "self._left_choices(found)"),
    Facts: ("_leave_facts(view)", "self._left_facts()"),
}
_KERNEL = f"""
def {{name}}(subject, request, word):
    member, view = request & 255, View(subject, 0, request >> {KINDS_SHIFT} & 255)
{{cases}}    return -1
"""


def _case(member: Member) -> str:
    """A member's lines in a kernel, such as `return view.turnable(Card(word), request >> 16 & 255).bits`."""
    small = (f"request >> {shift} & 255" for shift in SMALL_SHIFTS)
    given = ", ".join(next(small) if kind is int else _ARGUMENTS[kind] for kind in member.arguments.values())
    call = f"{'Cards(subject)' if member.owner is Cards else 'view'}.{member.name}"
    if not isinstance(getattr(member.owner, member.name), property):
        call += f"({given})"
    result = _RESULTS[member.signature.return_annotation][0].format(call)
    return f"    if member == {member.number}:\n        return {result}\n"


def _written_kernel(name: str, table: dict[type, str]) -> Kernel:
    exec(_KERNEL.format(name=name, cases="".join(map(_case, members_of(table)))), globals())
    return jitable(globals()[name])


look, weigh = _written_kernel("look", COMMON), _written_kernel("weigh", WEIGHING)


@jitable
def involve(words_at: Address, member: int, _unused: int) -> int:
    """Run a member that asks other players. Arguments and results are in the array at `words_at`."""
    given = words(words_at)
    if member == CONSULT:
        put(words_at, 0, consult(at(DecisionContext, given[0]), given[1], given[2]))
        return 0
    world = World(given[0], given[1], given[2], given[3], given[4])
    if given[5] == LAY_JOKERS:
        outcome = world.play_out(Cards(given[6]))
    else:
        outcome = world.play_out(Move(given[5], given[6], given[7]))
    given[0], given[1], given[2] = outcome.score, outcome._margin_units, outcome._out
    for seat in range(MAX_PLAYERS):
        given[3 + seat] = outcome.score_of(seat)
    return 0


_TITLES = {look: "the view", weigh: "the facts", involve: "rollouts"}


@functools.cache
def kernel(entry: Kernel) -> Kernel:
    """A kernel, compiled. Only rollouts give up the GIL: the other calls are too short for handing it over to pay."""
    word = ctypes.c_int64
    prototype = ctypes.CFUNCTYPE if entry is involve else ctypes.PYFUNCTYPE
    return prototype(word, word, word, word)(build(entry, f"{_TITLES[entry]} for plain Python").address)


_SMALL = {f"SMALL_{shift}": {number: number << shift for number in range(256)} for shift in SMALL_SHIFTS}
_TWIN = """
def twin({parameters}):
    {hand_over}
    subject = {subject}
    found = {ask}(subject, {request}, {word})
    return {result} if found >= 0 else inherited({parameters})
"""


def _source(member: Member, ask: str) -> str:
    """The Python side of a member. Where the kernel refuses or raises, the inherited one runs and tells the cause."""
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
        result=_RESULTS[member.signature.return_annotation][1],
    )


def add_twins(cls: type, **names: Any) -> None:
    """Give a subclass of `Cards` or `View` its quick members. `names` are those that the results need."""
    scope = {**_SMALL, **names, "look": kernel(look), "kernel": kernel, "weigh": weigh}
    for table, ask in ((COMMON, "look"), (WEIGHING, "kernel(weigh)")):
        for member in members_of(table):
            if issubclass(cls, member.owner):
                own = {**scope, "inherited": member.function}
                exec(_source(member, ask), own)
                twin = own["twin"]
                twin.__name__ = twin.__qualname__ = member.name
                twin.__defaults__ = member.function.__defaults__
                is_property = isinstance(getattr(member.owner, member.name), property)
                setattr(cls, member.name, property(twin) if is_property else twin)
