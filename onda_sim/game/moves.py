"""A move is three words: its code, the hand cards that it plays, and the jokers that it spends.

    bits 32-62     28-30             24-27     20-23     9-19       7-8      4-6       0-3
    joker taken    seat (history)    jokers    action    variant    shape    length    low

Shape, length and variant are the pattern, and with the low they are the formation. The variant is 0 for the ordinary
formations, and numbers the other patterns. A pass is code 0, and a turn without a play has no formation.
"""

from enum import IntEnum

from ..jit.declare import jitable
from .cards import Bitboard

MoveCode = int  # as drawn above
Packed = tuple[MoveCode, Bitboard, Bitboard]
MOVE_WORDS = 3
NO_MOVE = -1
LAY_JOKERS = -2  # the code of a joker choice, where it is stored like a move
ROWS = 32  # shapes and lengths: the rows of the quick tables
VARIANTS = 2048
VARIANT_SHIFT = 9
VARIANT_BITS = (VARIANTS - 1) << VARIANT_SHIFT
_PATTERN_BITS = VARIANT_BITS | ((ROWS - 1) << 4)


class Action(IntEnum):
    PASS = 0
    PLAY = 1
    TURN = 2
    BOMB = 3


class Kind(IntEnum):
    """Kinds of move, to combine with `|` and to exclude with `~`. A wild move spends jokers; a plain one does not."""

    PASS = 1
    PLAIN_PLAY = 4
    WILD_PLAY = 8
    PLAIN_TURN = 16
    WILD_TURN = 32
    PLAIN_BOMB = 64
    WILD_BOMB = 128
    PLAY = PLAIN_PLAY | WILD_PLAY
    TURN = PLAIN_TURN | WILD_TURN
    BOMB = PLAIN_BOMB | WILD_BOMB
    WILD = WILD_PLAY | WILD_TURN | WILD_BOMB
    ANY = PASS | PLAY | TURN | BOMB


@jitable
def low_of(code: MoveCode) -> int:
    return code & 15


@jitable
def length_of(code: MoveCode) -> int:
    return (code >> 4) & 7


@jitable
def shape_of(code: MoveCode) -> int:
    return (code >> 7) & 3


@jitable
def formation_of(code: MoveCode) -> MoveCode:
    return code & (_PATTERN_BITS | 15)


@jitable
def row_of(code: MoveCode) -> int:
    return (code >> 4) & (ROWS - 1)


@jitable
def is_variant(code: MoveCode) -> bool:
    """Whether its pattern is no ordinary formation."""
    return (code & VARIANT_BITS) != 0


@jitable
def pattern_code(shape: int, length: int) -> MoveCode:
    return (length << 4) | (shape << 7)


@jitable
def same_pattern(code: MoveCode, other: MoveCode) -> bool:
    return ((code ^ other) & _PATTERN_BITS) == 0


@jitable
def action_of(code: MoveCode) -> int:
    return (code >> 20) & 15


@jitable
def jokers_in(code: MoveCode) -> int:
    return (code >> 24) & 15


@jitable
def seat_of(code: MoveCode) -> int:
    return (code >> 28) & 7


@jitable
def take_of(code: MoveCode) -> Bitboard:
    return code >> 32


@jitable
def with_low(code: MoveCode, low: int) -> MoveCode:
    return code | low


@jitable
def move_code(action: int, like: MoveCode, low: int, take: Bitboard) -> MoveCode:
    """The code of a move without jokers, in the pattern of the code `like`."""
    return low | (like & _PATTERN_BITS) | (action << 20) | (take << 32)


@jitable
def with_jokers(code: MoveCode, jokers: int) -> MoveCode:
    return code | (jokers << 24)


@jitable
def with_seat(code: MoveCode, seat: int) -> MoveCode:
    return code | (seat << 28)


@jitable
def without_seat(code: MoveCode) -> MoveCode:
    return code & ~(7 << 28)


@jitable
def is_among(kinds: int, action: int, jokers: int) -> bool:
    return ((kinds >> (2 * action + (jokers > 0))) & 1) != 0
