"""A player that lets another lay down its jokers."""

from ..jit.declare import Record, jitable, record
from ..jit.primitives import at
from ..view.asking import consult
from ..view.cards import Cards
from ..view.context import ASK_JOKERS, BotHandle
from ..view.moves import Move, unpack
from ..view.view import View
from .bots import Bot
from .held import wrapping_bot


@record
class _Pair(Record):
    """The parameters."""

    player: int
    layer: int


@jitable
def _pair(view: View) -> _Pair:
    return at(_Pair, at(BotHandle, view._bot).parameters)


@jitable
def _choose_move(view: View) -> Move:
    return unpack(consult(view._at_context, _pair(view).player, view._kinds))


@jitable
def _choose_jokers(view: View) -> Cards:
    return Cards(consult(view._at_context, _pair(view).layer, ASK_JOKERS)[1])


def with_jokers_of(player: Bot, layer: Bot) -> Bot:
    functions = {"choose_move": _choose_move, "choose_jokers": _choose_jokers}
    return wrapping_bot(f"{player.label}, with other jokers", functions, {"player": player, "layer": layer})
