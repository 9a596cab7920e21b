"""A player held to a condition: `never` hides the moves that fit, and `always` all others, unless none would be left.

The holder is a small strategy of its own. It lists the moves that are left, and asks the player with a view that shows
only those (`view.sieve`). Imagined games call the player directly, so they stay free.
"""

from typing import Any

from ..game.movegen import MOVE_BYTES, get, list_moves, put
from ..game.moves import NO_MOVE, Action, Packed, action_of, jokers_in, length_of, low_of
from ..game.state import Observation
from ..jit.declare import Record, jitable, jitable_cold, record
from ..jit.primitives import at
from ..view.asking import consult
from ..view.cards import Cards
from ..view.conditions import Condition, fits
from ..view.context import ASK_JOKERS, HELD, BotHandle, DecisionContext, free_buffer, observation_of
from ..view.moves import Move, unpack
from ..view.sieve import IS_HIDDEN, REQUEST_SHIFT, answer_request, is_of_kinds, same_move
from ..view.view import View
from .bots import Bot
from .strategies import built_in


@record
class _Holding(Record):
    """The holder's parameters."""

    player: int
    program: int
    always: int


@jitable
def _kind_of(code: int) -> int:
    return 1 << (2 * action_of(code) + (jokers_in(code) > 0))


@jitable_cold
def _list_left(context: DecisionContext, holding: _Holding, kinds: int) -> bool:
    """Fills in the context's list of the moves that are left. False if the condition hides none, or would hide all."""
    seen, out = observation_of(context), free_buffer(context)
    count, left = list_moves(seen, kinds, out), 0
    for index in range(count):
        move = get(out, index)
        put(out, left, move)
        left += fits(holding.program, seen, unpack(move), out + count * MOVE_BYTES) == (holding.always != 0)
    context.left_at, context.left_count = out, left
    return 0 < left < count


@jitable
def _is_left(context: DecisionContext, move: Packed) -> bool:
    for index in range(context.left_count):
        if same_move(get(context.left_at, index), move):
            return True
    return False


@jitable
def _cost(seen: Observation, code: int) -> int:
    """Sorts moves as `movegen.fallback_move` does: a pass, then by jokers and strength, then a turn without a play."""
    if length_of(code) == 0:
        return 0 if code == 0 else 1 << 10
    high = seen.now.tide ^ (action_of(code) == Action.TURN)
    return 32 * jokers_in(code) + (low_of(code) if high else 16 - low_of(code))


@jitable
def _fallback(context: DecisionContext) -> Packed:
    seen, best = observation_of(context), get(context.left_at, 0)
    for index in range(1, context.left_count):
        move = get(context.left_at, index)
        if _cost(seen, move[0]) < _cost(seen, best[0]):
            best = move
    return best


@jitable
def _held_move(context: DecisionContext, player: int) -> Packed:
    kinds = 0
    for index in range(context.left_count):
        kinds |= _kind_of(get(context.left_at, index)[0])
    move = consult(context, player, kinds | HELD)
    if move[0] != NO_MOVE and not _is_left(context, move) and is_of_kinds(kinds, move[0]):
        move = consult(context, player, (kinds & ~_kind_of(move[0])) | HELD)
    return move if _is_left(context, move) else _fallback(context)


@jitable
def _choose_move(view: View) -> Move:
    context, holding = view._at_context, at(_Holding, at(BotHandle, view._bot).parameters)
    request, kinds = view._kinds >> REQUEST_SHIFT, view._kinds & at(BotHandle, holding.player).kinds
    if request == IS_HIDDEN:  # of the move that `engine.hiding` has put at the free buffer
        move = get(free_buffer(context), 0)
        if fits(holding.program, view._observation, unpack(move), free_buffer(context)) == (holding.always != 0):
            return Move(0, 0, 0)
        return Move(int(_list_left(context, holding, kinds) and not _is_left(context, move)), 0, 0)
    if request:
        return Move(answer_request(context, request, kinds), 0, 0)
    if not _list_left(context, holding, kinds):
        return unpack(consult(context, holding.player, kinds))
    context.holder, context.listed_request = view._bot, 0
    context.buffer_used += context.left_count
    return unpack(_held_move(context, holding.player))


@jitable
def _choose_jokers(view: View) -> Cards:
    return Cards(consult(view._at_context, at(_Holding, at(BotHandle, view._bot).parameters).player, ASK_JOKERS)[1])


_HOLDER = built_in("the holder of a condition", _choose_move, _choose_jokers)


def held(player: Bot, condition: Condition, always: bool) -> Bot:
    parameters: dict[str, Any] = {"player": player, "program": condition.program, "always": int(always)}
    return Bot(f"{player.label}, held to a condition", _HOLDER, parameters)


def holds(bot: Bot, player: Bot) -> bool:
    """Whether a bot is this very player, held to some condition."""
    return bot.strategy is _HOLDER and bot.parameters["player"] is player
