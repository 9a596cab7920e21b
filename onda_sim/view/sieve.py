"""What the view of a `HELD` player lists: only the moves that a condition has left.

The view asks its holder by address, so a strategy compiles none of the work, and a free player pays for one test.
"""

from ..game.cards import value_bit
from ..game.movegen import cheapest_way, get, list_cheapest, put
from ..game.moves import NO_MOVE, Packed, action_of, is_among, jokers_in, length_of, low_of, move_code, take_of
from ..game.options import MAX_JOKERS
from ..jit.declare import jitable, jitable_cold
from ..jit.primitives import address_of, at, call
from .context import BotHandle, DecisionContext, free_buffer, observation_of

# The requests. A list is written at the free buffer, and its length is the answer.
LIST_ALL, LIST_WAYS, LIST_CHEAPEST, LIST_FAMILIES, CHEAPEST_WAY, LOWS, IS_HIDDEN = range(1, 8)
REQUEST_SHIFT = 8  # an entry point's third word holds a request above the kinds of move


@jitable
def sift(context: DecisionContext, request: int, kinds: int, code: int, jokers: int) -> int:
    context.answer_cards, context.answer_jokers = code, jokers
    holder = context.holder
    answer = call(at(BotHandle, holder).entry, address_of(context), holder, (request << REQUEST_SHIFT) | kinds)
    if answer < 0:
        raise MemoryError("too many move lists in one decision: list the moves once, outside the loop")
    return answer


@jitable
def same_move(move: Packed, other: Packed) -> bool:
    return (move[0] == other[0]) & (move[1] == other[1]) & (move[2] == other[2])


@jitable
def is_of_kinds(kinds: int, code: int) -> bool:
    return is_among(kinds, action_of(code), jokers_in(code))


@jitable
def _plain(code: int, low: int) -> int:
    """The same action, pattern and joker taken, without wild jokers."""
    return move_code(action_of(code), code, low, take_of(code))


@jitable_cold
def _cheapest_left(context: DecisionContext, kinds: int, usual: Packed, most_jokers: int) -> Packed:
    """The usual way to make a move if it is left, and else the first other way that is: it has the fewest jokers."""
    first, plain = (NO_MOVE, 0, 0), _plain(usual[0], low_of(usual[0]))
    for index in range(context.left_count):
        move = get(context.left_at, index)
        if _plain(move[0], low_of(move[0])) == plain and is_of_kinds(kinds, move[0]):
            if same_move(move, usual):
                return move
            if first[0] == NO_MOVE and jokers_in(move[0]) <= most_jokers:
                first = move
    return first


@jitable
def _list_cheapest(context: DecisionContext, kinds: int, most_jokers: int, out: int) -> int:
    count = 0
    for index in range(list_cheapest(observation_of(context), kinds, most_jokers, False, out)):
        move = _cheapest_left(context, kinds, get(out, index), most_jokers)
        put(out, count, move)
        count += move[0] != NO_MOVE
    return count


@jitable
def _list_families(context: DecisionContext, kinds: int, out: int) -> int:
    """As `movegen.list_families`. The moves of one family stand together in the list."""
    count, family, lows = 0, NO_MOVE, 0
    for index in range(context.left_count):
        code = get(context.left_at, index)[0]
        if is_of_kinds(kinds, code):
            if code - low_of(code) != family:
                count, family, lows = count + 1, code - low_of(code), 0
            lows |= value_bit(low_of(code)) if length_of(code) else 1
            put(out, count - 1, (family, lows, 0))
    return count


@jitable
def _lows(context: DecisionContext, kinds: int, family: int, most_jokers: int) -> int:
    lows = 0
    for index in range(context.left_count):
        code = get(context.left_at, index)[0]
        if _plain(code, 0) == family and jokers_in(code) <= most_jokers and is_of_kinds(kinds, code):
            lows |= value_bit(low_of(code))
    return lows


@jitable
def answer_request(context: DecisionContext, request: int, kinds: int) -> int:
    """The holder's side of `sift`."""
    code, jokers, out = context.answer_cards, context.answer_jokers, free_buffer(context)
    if request == LIST_CHEAPEST and (count := _list_cheapest(context, kinds, jokers, out)):
        return count  # in free play this list is never empty, so in place of none come all the moves left
    if request == LIST_FAMILIES:
        return _list_families(context, kinds, out)
    if request == LOWS:
        return _lows(context, kinds, code, jokers)
    if request == CHEAPEST_WAY:
        move = _cheapest_left(context, kinds, cheapest_way(observation_of(context), code), MAX_JOKERS)
        put(out, 0, move)
        return int(move[0] != NO_MOVE)
    count = 0
    for index in range(context.left_count):
        move = get(context.left_at, index)
        put(out, count, move)
        count += move[0] == code if request == LIST_WAYS else is_of_kinds(kinds, move[0])
    return count
