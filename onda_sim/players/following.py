"""A player who takes advice on one question, and otherwise plays as before."""

from ..game.moves import NO_MOVE
from ..jit.declare import Record, jitable, record
from ..jit.primitives import at
from ..view.cards import Cards
from ..view.context import ASK_JOKERS, BotHandle
from ..view.moves import Move
from ..view.sieve import is_of_kinds
from ..view.view import Player, View
from .bots import Bot
from .strategies import built_in


@record
class _Advice(Record):
    """The follower's parameters."""

    base: int
    adviser: int
    kinds: int  # of move that the question is about, or `ASK_JOKERS`
    instead: int  # the kinds of move that the advice names in the place of those


@jitable
def _advice(view: View) -> _Advice:
    return at(_Advice, at(BotHandle, view._bot).parameters)


@jitable
def _choose_move(view: View) -> Move:
    """The base's move, but the adviser alone says when to make one of the kinds. Nobody is kept from going out."""
    advice = _advice(view)
    own = Player(advice.base).choose_move(view)
    if advice.kinds == ASK_JOKERS or view.leading or own._code == NO_MOVE or not view.hand_after(own):
        return own
    advised = Player(advice.adviser).choose_move(view)
    if advised and is_of_kinds(advice.kinds, advised._code):
        return advised
    if not is_of_kinds(advice.kinds, own._code):
        return own
    if advised and is_of_kinds(advice.instead, advised._code):
        return advised
    return Player(advice.base).choose_move(view, ~advice.kinds)


@jitable
def _choose_jokers(view: View) -> Cards:
    advice = _advice(view)
    return Player(advice.adviser if advice.kinds == ASK_JOKERS else advice.base).choose_jokers(view)


_FOLLOWER = built_in("the follower of advice", _choose_move, _choose_jokers)


def follower(base: Bot, adviser: Bot, kinds: int, instead: int = 0) -> Bot:
    label = f"{base.label} with advice"
    return Bot(label, _FOLLOWER, {"base": base, "adviser": adviser, "kinds": kinds, "instead": instead})
