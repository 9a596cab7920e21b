"""Lists the legal moves, in three steps: families, their lows, and the ways to make each from cards and jokers.

A family is every move with one action, pattern, number of jokers and joker taken. It is stored like a move:
a code without a low, then the set of its lows. A move without a formation is a family with one mark in place of lows.
The functions write at `out`, and return how many they wrote.
"""

from ..jit.declare import Record, jitable, jitable_cold, jitable_rare, record
from ..jit.primitives import WORD, Address, lowest_bit, nth, popcount, select
from . import cards as board
from . import legality
from . import moves as codes
from .cards import Bitboard, Lane, add, lowest_card, lowest_value, remove, without_face, without_lowest
from .formations import cards_towards, weakest_value
from .moves import NO_MOVE, Action, Kind, MoveCode, Packed, action_of, jokers_in, length_of, move_code, take_of
from .options import MAX_JOKERS
from .patterns import FORMATIONS, code_of, next_way, pattern_cards
from .state import Observation
from .thrift import wasteful_lows
from .ways import cards_of_way, every_way, ways_to_make

MOVE_BYTES = codes.MOVE_WORDS * WORD
MOST_FAMILIES = 32
MOST_LISTED = 40_960  # above the count for any hand: see test_movegen
_LEAD_PATTERNS = tuple(map(code_of, FORMATIONS))


@record
class _Listed(Record):
    """A move in a list. As a record, LLVM knows it from the observation, and need not read that again after a store.

    It also takes the three fields to be apart, so lists in one buffer must start a whole number of moves apart.
    """

    code: int
    cards: int
    spent: int


@jitable
def put(out: Address, index: int, move: Packed) -> None:
    slot = nth(_Listed, out, index)
    slot.code, slot.cards, slot.spent = move


@jitable
def get(out: Address, index: int) -> Packed:
    slot = nth(_Listed, out, index)
    return slot.code, slot.cards, slot.spent


@jitable
def code_at(family: MoveCode, low: int) -> MoveCode:
    """The code of a family's moves at one of its lows."""
    return codes.with_low(family, low) if length_of(family) else family


@jitable
def _joker_counts(observation: Observation, action: int, pattern: MoveCode, most_jokers: int) -> range:
    allowed = min(most_jokers, legality.joker_allowance(observation, action))
    return range(min(allowed, legality.joker_room(observation.rules, pattern)) + 1)


@jitable
def _put_family(out: Address, count: int, kinds: int, code: MoveCode, lows: Lane) -> int:
    put(out, count, (code, lows, 0))
    return count + ((lows != 0) & codes.is_among(kinds, action_of(code), jokers_in(code)))


@jitable
def _list_leads(observation: Observation, kinds: int, most_jokers: int, out: Address) -> int:
    count = 0
    for pattern in _LEAD_PATTERNS:
        for jokers in _joker_counts(observation, Action.PLAY, pattern, most_jokers):
            lows = legality.playing_lows(observation.rules, observation.hand, pattern, jokers)
            count = _put_family(
                out, count, kinds, codes.with_jokers(move_code(Action.PLAY, pattern, 0, 0), jokers), lows
            )
    return count


@jitable_cold
def list_families(observation: Observation, kinds: int, most_jokers: int, out: Address) -> int:
    """List the legal families of some kinds. A pass comes first, and those that differ only in jokers are together."""
    lying = observation.now.formation
    if lying == 0:
        return _list_leads(observation, kinds, most_jokers, out) if kinds & Kind.PLAY else 0
    count = _put_family(out, 0, kinds, 0, 1)
    if kinds & Kind.PLAY:
        for jokers in _joker_counts(observation, Action.PLAY, lying, most_jokers):
            code = codes.with_jokers(move_code(Action.PLAY, lying, 0, 0), jokers)
            lows = legality.beating_lows(observation, observation.hand, jokers, observation.now.tide)
            count = _put_family(out, count, kinds, code, lows)
    untried = select(legality.may_turn(observation) & ((kinds & Kind.TURN) != 0), observation.jokers, 0)
    while untried:
        take = lowest_card(untried)
        untried = without_face(untried, take)
        for jokers in _joker_counts(observation, Action.TURN, lying, most_jokers):
            code = codes.with_jokers(move_code(Action.TURN, lying, 0, take), jokers)
            count = _put_family(out, count, kinds, code, legality.turning_lows(observation, take, jokers))
        if observation.rules.play_after_turn_optional:
            count = _put_family(out, count, kinds, move_code(Action.TURN, 0, 0, take), 1)
    if kinds & Kind.BOMB and legality.may_bomb(observation):
        bomb = legality.top_bomb(observation)
        for jokers in _joker_counts(observation, Action.BOMB, bomb.pattern, most_jokers):
            code = codes.with_jokers(move_code(Action.BOMB, bomb.pattern, 0, 0), jokers)
            lows = legality.bombing_lows(bomb, observation.hand, jokers, observation.rules.values)
            count = _put_family(out, count, kinds, code, lows)
    return count


@jitable_cold
def list_choices(cards: Bitboard, size: int, out: Address) -> int:
    """Every distinct way to choose 0 to 3 of `cards`, lowest first, as the hand cards of moves."""
    put(out, 0, (0, 0, 0))
    count = 0
    firsts = cards if size > 0 else 0
    while firsts:
        first = lowest_card(firsts)
        seconds, firsts = remove(firsts, first), without_face(firsts, first)
        if size == 1:
            put(out, count, (0, first, 0))
            count += 1
        while size > 1 and seconds:
            second = lowest_card(seconds)
            thirds, seconds = remove(seconds, second), without_face(seconds, second)
            if size == 2:
                put(out, count, (0, add(first, second), 0))
                count += 1
            while size > 2 and thirds:
                third = lowest_card(thirds)
                thirds = without_face(thirds, third)
                put(out, count, (0, add(add(first, second), third), 0))
                count += 1
    return count if size > 0 else 1


@jitable
def list_spares(observation: Observation, family: MoveCode, out: Address) -> int:
    """The choices of jokers to spend on a family's moves."""
    return list_choices(remove(observation.jokers, take_of(family)), jokers_in(family), out)


@jitable
def allowed_ways(observation: Observation, code: MoveCode) -> int:
    return select(action_of(code) == Action.BOMB, legality.top_bomb(observation).ways[jokers_in(code)], every_way(code))


@jitable
def _ways(observation: Observation, code: MoveCode) -> int:
    return ways_to_make(add(observation.hand, take_of(code)), code) & allowed_ways(observation, code)


@jitable_rare
def _next_unusual_way(observation: Observation, code: MoveCode, after: Bitboard) -> Bitboard:
    """As `next_way`, of those in suits that the rules allow."""
    hand, size = add(observation.hand, take_of(code)), length_of(code) - jokers_in(code)
    while True:
        after = next_way(hand, code, size, after)
        if after < 0 or legality.suits_fit(legality.suit_masks(observation, code), after):
            return after


@jitable
def _list_family(observation: Observation, family: MoveCode, lows: Lane, out: Address, count: int) -> int:
    spares = out + (MOST_LISTED - MOST_FAMILIES - MAX_JOKERS) * MOVE_BYTES
    for spare in range(list_spares(observation, family, spares)):
        spent, untried = get(spares, spare)[1], lows
        while untried:
            code, untried = codes.with_low(family, lowest_value(untried)), without_lowest(untried)
            if legality.is_unusual(observation.rules, code):
                cards = _next_unusual_way(observation, code, -1)
                while cards >= 0:
                    put(out, count, (code, cards, spent))
                    cards, count = _next_unusual_way(observation, code, cards), count + 1
                continue
            ways = _ways(observation, code)
            while ways:
                put(out, count, (code, cards_of_way(lowest_bit(ways), code), spent))
                ways, count = without_lowest(ways), count + 1
    return count


@jitable_cold
def list_moves(observation: Observation, kinds: int, out: Address) -> int:
    """Each legal move of some kinds, once. Needs room for `MOST_LISTED` moves."""
    families = out + (MOST_LISTED - MOST_FAMILIES) * MOVE_BYTES
    count = 0
    for index in range(list_families(observation, kinds, MAX_JOKERS, families)):
        family, lows, _ = get(families, index)
        if length_of(family) == 0:
            put(out, count, (family, 0, 0))
            count += 1
        else:
            count = _list_family(observation, family, lows, out, count)
    return count


@jitable
def list_ways(observation: Observation, code: MoveCode, out: Address) -> int:
    """The legal moves that differ from a legal one only in the faces of their cards and jokers."""
    if length_of(code) == 0:
        put(out, 0, (code, 0, 0))
        return 1
    family = codes.with_jokers(move_code(action_of(code), code, 0, take_of(code)), jokers_in(code))
    return _list_family(observation, family, board.value_bit(codes.low_of(code)), out, 0)


@jitable
def first_way(observation: Observation, code: MoveCode) -> Packed:
    """The first listed move with this code, which must be that of a legal move."""
    if length_of(code) == 0:
        return code, 0, 0
    if legality.is_unusual(observation.rules, code):
        cards = _next_unusual_way(observation, code, -1)
    else:
        cards = cards_of_way(lowest_bit(_ways(observation, code)), code)
    return code, cards, _lowest_spares(observation, code, jokers_in(code))


@jitable_rare
def _cheapest_unusual_cards(observation: Observation, code: MoveCode, hand: Bitboard) -> Bitboard:
    one_mask, other_mask = legality.suit_masks(observation, code)
    if action_of(code) == Action.BOMB and legality.top_bomb(observation).flips & ~codes.low_of(code):
        one_mask, other_mask = other_mask, one_mask
    one_way, other_way = pattern_cards(hand & one_mask, code), pattern_cards(hand & other_mask, code)
    return select(popcount(one_way) >= popcount(other_way), one_way, other_way)


@jitable
def _cheapest_cards(observation: Observation, code: MoveCode) -> Bitboard:
    """As many hand cards as a code without jokers can use, suit a first."""
    hand = add(observation.hand, take_of(code))
    if legality.is_unusual(observation.rules, code):
        return _cheapest_unusual_cards(observation, code, hand)
    if action_of(code) != Action.BOMB:
        return cards_towards(hand, code)
    bomb = legality.top_bomb(observation)
    first = bomb.flips & ~codes.low_of(code)
    one_way = cards_towards(hand & bomb.masks[first], code)
    other_way = cards_towards(hand & bomb.masks[first ^ 1], code)
    return select(popcount(one_way) >= popcount(other_way), one_way, other_way)


@jitable
def _lowest_spares(observation: Observation, code: MoveCode, count: int) -> Bitboard:
    return board.lowest_cards(remove(observation.jokers, take_of(code)), count)


@jitable
def cheapest_way(observation: Observation, code: MoveCode) -> Packed:
    """Make a code without jokers from as many hand cards as possible, and then from the lowest jokers."""
    cards = _cheapest_cards(observation, code)
    missing = length_of(code) - popcount(cards)
    if missing == 0:
        return code, cards, 0
    return codes.with_jokers(code, missing), cards, _lowest_spares(observation, code, missing)


@jitable_cold
def list_cheapest(observation: Observation, kinds: int, most_jokers: int, thrifty: bool, out: Address) -> int:
    """One move for each action, formation and joker taken: the cheapest way. Needs room for `MOST_LISTED` moves.

    A `thrifty` list leaves out the `wasteful_lows`.
    """
    families = out + (MOST_LISTED - MOST_FAMILIES) * MOVE_BYTES
    count, previous, covered = 0, NO_MOVE, 0
    for index in range(list_families(observation, kinds, most_jokers, families)):
        family, all_lows, _ = get(families, index)
        if length_of(family) == 0:
            put(out, count, (family, 0, 0))
            count += 1
            continue
        plain = move_code(action_of(family), family, 0, take_of(family))
        lows = all_lows & ~select(plain == previous, covered, 0)
        previous, covered = plain, all_lows
        if thrifty:
            lows &= ~wasteful_lows(observation, family)
        spent = _lowest_spares(observation, family, jokers_in(family))
        while lows:
            low, lows = lowest_value(lows), without_lowest(lows)
            cards = _cheapest_cards(observation, codes.with_low(plain, low))
            put(out, count, (codes.with_low(family, low), cards, spent))
            count += popcount(cards) + jokers_in(family) == length_of(family)  # or the cheapest way is left out
    return count


@jitable_cold
def fallback_move(observation: Observation, kinds: int, out: Address) -> Packed:
    """The legal move of some kinds with the fewest jokers, then the weakest; `NO_MOVE` if there is none.

    A pass comes before all others, and a turn without a play after them.
    """
    best, least = NO_MOVE, 1 << 20
    for index in range(list_families(observation, kinds, MAX_JOKERS, out)):
        family, lows, _ = get(out, index)
        if family == 0:
            return 0, 0, 0
        tide = observation.now.tide ^ (action_of(family) == Action.TURN)
        low = weakest_value(lows, tide)
        cost = 32 * jokers_in(family) + select(tide, low, 16 - low) if length_of(family) else 1 << 10
        if cost < least:
            best, least = code_at(family, low), cost
    if best == NO_MOVE:
        return NO_MOVE, 0, 0
    move = cheapest_way(observation, move_code(action_of(best), best, codes.low_of(best), take_of(best)))
    return move if move[0] == best else first_way(observation, best)
