"""Fixed action ids for models: `16 * block + low`, the same under all rules.

    block 0-6    play a single, a set of 2, 3 or 4, or a run of 2, 3 or 4. Id 0 is the pass.
    block 7      follow a pattern that is none of those
    block 8      bomb
    block 9-11   turn, taking the first, second or third joker. Low 0 is the turn without a play.
    block 12-13  lay down this value of suit a, or of suit b. Jokers are laid one at a time.

An id names what lands on the table. It is made the cheapest way: see `movegen.cheapest_way`.
"""

import numpy as np

from ..jit.declare import jitable
from ..jit.primitives import Address, lookup, popcount, select, spread, words
from . import legality
from . import moves as codes
from .cards import ONCE, Bitboard, Lane, add, card, lowest_card, lowest_cards, remove, without_face
from .movegen import cheapest_way, first_way, get, list_families
from .moves import LAY_JOKERS, ROWS, Action, Kind, MoveCode, Packed, action_of, move_code
from .options import MAX_JOKERS
from .patterns import code_of
from .state import LAYING_JOKERS, Observation

BLOCK = 16
_LED = [(1,), (2,), (3,), (4,), (1, 1), (1, 1, 1), (1, 1, 1, 1)]
OTHER_PATTERN, BOMB, TURN, LAY = 7, 8, 9, 12
ACTIONS = 14 * BLOCK

_LED_CODES = tuple(map(code_of, _LED))
_PATTERN_OF_BLOCK = np.array(_LED_CODES, np.int64)
_BLOCK_OF_ROW = np.zeros(ROWS, np.int64)
_BLOCK_OF_ROW[[codes.row_of(code) for code in _PATTERN_OF_BLOCK]] = range(len(_LED))
_BYTES_OF_BITS = np.unpackbits(np.arange(256, dtype=np.uint8), bitorder="little").view(np.int64)


@jitable
def as_bytes(bits: int) -> int:
    """Each of the lowest eight bits as a byte: 0b101 is 0x010001."""
    return lookup(_BYTES_OF_BITS, bits & 255)


@jitable
def _place_among_jokers(jokers: Bitboard, take: Bitboard) -> int:
    """A joker's place among the sorted jokers, from 0. Of two equal ones, the first."""
    place = 0
    while lowest_card(jokers) != take:
        jokers, place = remove(jokers, lowest_card(jokers)), place + 1
    return place


@jitable
def _block_of_play(code: MoveCode) -> int:
    return select(codes.is_variant(code), OTHER_PATTERN, lookup(_BLOCK_OF_ROW, codes.row_of(code)))


@jitable
def _block_of(observation: Observation, code: MoveCode) -> int:
    if action_of(code) == Action.TURN:
        return TURN + _place_among_jokers(observation.jokers, codes.take_of(code))
    if action_of(code) == Action.BOMB:
        return BOMB
    return _block_of_play(code)


@jitable
def _two_blocks(lows: Lane, next_lows: Lane) -> int:
    """A bit for each id of two blocks in a row."""
    return (lows << 1) | (next_lows << (BLOCK + 1))


@jitable
def _lead_lows(observation: Observation, block: int, jokers: int) -> Lane:
    return legality.playing_lows(observation.rules, observation.hand, _LED_CODES[block], jokers)


@jitable
def _write_leads(observation: Observation, out: Address) -> None:
    jokers = legality.joker_allowance(observation, Action.PLAY)
    spread(out, _two_blocks(_lead_lows(observation, 0, jokers), _lead_lows(observation, 1, jokers)), 0)
    spread(out + 2 * BLOCK, _two_blocks(_lead_lows(observation, 2, jokers), _lead_lows(observation, 3, jokers)), 0)
    spread(out + 4 * BLOCK, _two_blocks(_lead_lows(observation, 4, jokers), _lead_lows(observation, 5, jokers)), 0)
    spread(out + 6 * BLOCK, _two_blocks(_lead_lows(observation, 6, jokers), 0), 0)


@jitable
def _allow(out: Address, block: int, ids: int) -> None:
    """Mark some ids of a block as legal. `ids` has a bit for each id of the block."""
    mask = words(out + BLOCK * block)
    mask[0], mask[1] = mask[0] | as_bytes(ids), mask[1] | as_bytes(ids >> 8)


@jitable
def _write_answers(observation: Observation, out: Address) -> None:
    now, rules, hand = observation.now, observation.rules, observation.hand
    wild, block = legality.joker_allowance(observation, Action.PLAY), _block_of_play(now.formation)
    _allow(out, block, legality.beating_lows(observation, hand, wild, now.tide) << 1)
    words(out)[0] |= 1  # the pass
    if legality.may_bomb(observation):
        wild = legality.joker_allowance(observation, Action.BOMB)
        _allow(out, BOMB, legality.bombing_lows(legality.top_bomb(observation), hand, wild, rules.values) << 1)
    untried, block = select(legality.may_turn(observation), observation.jokers, 0), TURN
    while untried:
        take = lowest_card(untried)
        lows = legality.turning_lows(observation, take, legality.joker_allowance(observation, Action.TURN))
        _allow(out, block, (lows << 1) | rules.play_after_turn_optional)
        untried, block = without_face(untried, take), block + popcount(untried) - popcount(without_face(untried, take))


@jitable
def write_mask(observation: Observation, picked: Bitboard, out: Address) -> None:
    """Write a byte for each id: 1 if it is legal. `picked` are the jokers chosen so far, while they are laid down."""
    for start in range(0, ACTIONS, 2 * BLOCK):
        spread(out + start, 0, 0)
    if observation.now.phase == LAYING_JOKERS:
        spread(out + BLOCK * LAY, (remove(observation.hand, picked) & ONCE) << 1, 0)
    elif observation.now.formation == 0:
        _write_leads(observation, out)
    else:
        _write_answers(observation, out)


@jitable
def write_mask_among(observation: Observation, kinds: int, picked: Bitboard, out: Address, scratch: Address) -> None:
    """`write_mask` for a study that allows only some kinds of move. `scratch` has room for `MOST_FAMILIES` moves."""
    if kinds == Kind.ANY or observation.now.phase == LAYING_JOKERS:
        write_mask(observation, picked, out)
        return
    for start in range(0, ACTIONS, 2 * BLOCK):
        spread(out + start, 0, 0)
    for index in range(list_families(observation, kinds, MAX_JOKERS, scratch)):
        family, lows, _ = get(scratch, index)
        _allow(out, _block_of(observation, family), lows << (codes.length_of(family) != 0))


@jitable
def is_allowed(mask: Address, action: int) -> bool:
    """Whether an action is legal by the mask that `write_mask` wrote at this address."""
    return 0 <= action < ACTIONS and ((words(mask)[action >> 3] >> (8 * (action & 7))) & 1) != 0


@jitable
def is_unfinished(observation: Observation, choice: Packed) -> bool:
    """Whether a choice holds only the jokers picked so far, and is no step yet. Actions lay them one at a time."""
    return choice[0] == LAY_JOKERS and popcount(choice[1]) < observation.rules.jokers


@jitable
def _plain_code(observation: Observation, block: int, low: int) -> MoveCode:
    if block < OTHER_PATTERN:
        return move_code(Action.PLAY, lookup(_PATTERN_OF_BLOCK, block), low, 0)
    if block == OTHER_PATTERN:
        return move_code(Action.PLAY, observation.now.formation, low, 0)
    if block == BOMB:
        return move_code(Action.BOMB, legality.top_bomb(observation).pattern, low, 0)
    take = lowest_card(remove(observation.jokers, lowest_cards(observation.jokers, block - TURN)))
    return move_code(Action.TURN, observation.now.formation if low else 0, low, take)


@jitable
def choice_of(observation: Observation, kinds: int, picked: Bitboard, action: int) -> Packed:
    """What an id that the mask allows stands for. A joker choice is whole once it has `rules.jokers` cards."""
    block, low = action >> 4, action & 15
    if action == 0:
        return 0, 0, 0
    if block >= LAY:
        return LAY_JOKERS, add(picked, card(low, block - LAY)), 0
    code = _plain_code(observation, block, low)
    if low == 0:
        return code, 0, 0
    move = cheapest_way(observation, code)
    if codes.is_among(kinds, action_of(code), codes.jokers_in(move[0])):
        return move
    return first_way(observation, codes.with_jokers(code, 1))  # a study asks for a wild move
