"""A move is three words: its code, the hand cards that it plays, and the jokers that it spends.

    bits 32-62     20-23             16-19     12-15     7-8       4-6       0-3
    joker taken    seat (history)    jokers    action    shape     length    low

The lowest nine bits are the formation, and its shape and length are its pattern. A pass is code 0.
"""

from enum import IntEnum

from ..jit.declare import jitable

Packed = tuple[int, int, int]
MOVE_WORDS = 3
NO_MOVE = -1
LAY_JOKERS = -2  # the code of a joker choice, where it is stored like a move
PATTERNS = 32
FORMATIONS = 16 * PATTERNS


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
def encode(action: int, shape: int, length: int, low: int, jokers: int, take: int) -> int:
    return low | length << 4 | shape << 7 | action << 12 | jokers << 16 | take << 32


@jitable
def low_of(code: int) -> int:
    return code & 15


@jitable
def length_of(code: int) -> int:
    return code >> 4 & 7


@jitable
def shape_of(code: int) -> int:
    return code >> 7 & 3


@jitable
def formation_of(code: int) -> int:
    return code & FORMATIONS - 1


@jitable
def pattern_of(code: int) -> int:
    return code >> 4 & PATTERNS - 1


@jitable
def pattern_code(shape: int, length: int) -> int:
    return encode(Action.PASS, shape, length, 0, 0, 0)


@jitable
def same_pattern(code: int, other: int) -> bool:
    return pattern_of(code ^ other) == 0


@jitable
def action_of(code: int) -> int:
    return code >> 12 & 15


@jitable
def jokers_in(code: int) -> int:
    return code >> 16 & 15


@jitable
def seat_of(code: int) -> int:
    return code >> 20 & 15


@jitable
def take_of(code: int) -> int:
    return code >> 32


@jitable
def with_low(code: int, low: int) -> int:
    return code | low


@jitable
def move_code(action: int, like: int, low: int, take: int) -> int:
    """The code of a move without jokers, in the pattern of the code `like`."""
    return encode(action, 0, 0, low, 0, take) | like & (PATTERNS - 1) << 4


@jitable
def with_jokers(code: int, jokers: int) -> int:
    return code | jokers << 16


@jitable
def with_seat(code: int, seat: int) -> int:
    return code | seat << 20


@jitable
def without_seat(code: int) -> int:
    return code & ~(15 << 20)


@jitable
def is_among(kinds: int, action: int, jokers: int) -> bool:
    return kinds >> (2 * action + (jokers > 0)) & 1 != 0
