"""Which moves the rules allow. `legal` judges one move in constant time."""

from ..native.declare import jitable
from ..native.primitives import popcount, select
from .cards import add, remove, strays, value_bit, without_lowest
from .formations import better_lows, footprint, is_formation, lows_within_reach, repeats_in_run, span
from .moves import Action, Packed, action_of, jokers_in, length_of, low_of, same_pattern, shape_of, take_of
from .state import BombCard, Table


@jitable
def top_bomb(table: Table) -> BombCard:
    return table.rules.bombs[table.now.bomb]


@jitable
def may_turn(table: Table) -> bool:
    return (table.now.formation != 0) & (table.now.turned == 0) & (table.rules.turns != 0)


@jitable
def may_bomb(table: Table) -> bool:
    return (table.now.formation != 0) & (table.now.bombed == 0)


@jitable
def joker_allowance(table: Table, action: int) -> int:
    """The most jokers that a move may spend."""
    held = popcount(table.jokers)
    if action == Action.TURN:
        held = select(table.rules.jokers_after_turn, held - 1, 0)
    return min(held, table.rules.max_jokers_per_play)


@jitable
def beating_lows(table: Table, cards: int, jokers: int, tide: int) -> int:
    """The lows at which some cards and at most `jokers` jokers beat the table under a tide."""
    lying = table.now.formation
    reach = lows_within_reach(cards, shape_of(lying), length_of(lying), jokers, table.rules.values)
    return reach & better_lows(low_of(lying), tide)


@jitable
def turning_lows(table: Table, take: int, jokers: int) -> int:
    return beating_lows(table, add(table.hand, take), jokers, table.now.tide ^ 1)


@jitable
def bombing_lows(bomb: BombCard, cards: int, jokers: int, values: int) -> int:
    shape, length = shape_of(bomb.pattern), length_of(bomb.pattern)
    one_way = lows_within_reach(cards & bomb.masks[0], shape, length, jokers, values)
    return (one_way | lows_within_reach(cards & bomb.masks[1], shape, length, jokers, values)) & bomb.lows


@jitable
def suits_fit(bomb: BombCard, cards: int) -> bool:
    return (cards & ~bomb.masks[0] == 0) | (cards & ~bomb.masks[1] == 0)


@jitable
def _is_made_of(move: Packed, hand: int, jokers: int, table: Table) -> bool:
    """The move's cards are the player's, and with its jokers they make its formation."""
    code, cards, spent = move
    shape, length, low, wild = shape_of(code), length_of(code), low_of(code), jokers_in(code)
    if (low == 0) | (low + span(shape, length) - 1 > table.rules.values):
        return False
    wrong = strays(cards, hand & footprint(shape, length, low)) | repeats_in_run(cards, shape)
    wrong |= strays(spent, jokers) | (popcount(spent) ^ wild) | (popcount(cards) + wild ^ length)
    return (wrong == 0) & (wild <= table.rules.max_jokers_per_play)


@jitable
def _beats(code: int, lying: int, tide: int) -> bool:
    rise = low_of(code) - low_of(lying)
    return same_pattern(code, lying) & (select(tide, rise, -rise) > 0)


@jitable
def legal(table: Table, move: Packed) -> bool:
    code, cards, spent = move
    action, take, now = action_of(code), take_of(code), table.now
    if action == Action.PASS:
        return (now.formation != 0) & (code | cards | spent == 0)
    if action == Action.TURN:
        one_own_joker = (take != 0) & (without_lowest(take) | strays(take, table.jokers) == 0)
        allowed = may_turn(table) & one_own_joker & ((spent == 0) | (table.rules.jokers_after_turn != 0))
        made = _is_made_of(move, add(table.hand, take), remove(table.jokers, take), table)
        return allowed & made & _beats(code, now.formation, now.tide ^ 1)
    if (take != 0) | (not _is_made_of(move, table.hand, table.jokers, table)):
        return False
    if action == Action.PLAY:
        if now.formation == 0:
            return is_formation(shape_of(code), length_of(code))
        return _beats(code, now.formation, now.tide)
    bomb = top_bomb(table)
    shows_pattern = same_pattern(code, bomb.pattern) & (bomb.lows & value_bit(low_of(code)) != 0)
    return (action == Action.BOMB) & may_bomb(table) & shows_pattern & suits_fit(bomb, cards)


@jitable
def legal_jokers(table: Table, cards: int) -> bool:
    return strays(cards, table.hand) == 0 and popcount(cards) == table.rules.jokers
