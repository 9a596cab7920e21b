"""A move is three words: its code, the hand cards that it plays, and the jokers that it spends.

    bits 32-62     20-23             16-19     12-15     8-11      4-7       0-3
    joker taken    seat (history)    jokers    action    shape     length    low

The lowest twelve bits are the formation. A pass is code 0.
"""

from enum import IntEnum

from ..native.declare import jitable

Packed = tuple[int, int, int]
MOVE_WORDS = 3
NO_MOVE = -1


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
    return low | length << 4 | shape << 8 | action << 12 | jokers << 16 | take << 32


@jitable
def low_of(code: int) -> int:
    return code & 15


@jitable
def length_of(code: int) -> int:
    return code >> 4 & 15


@jitable
def shape_of(code: int) -> int:
    return code >> 8 & 15


@jitable
def formation_of(code: int) -> int:
    return code & 0xFFF


@jitable
def same_pattern(code: int, other: int) -> bool:
    """The same shape and length."""
    return (code ^ other) & 0xFF0 == 0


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
def with_seat(code: int, seat: int) -> int:
    return code | seat << 20


@jitable
def without_seat(code: int) -> int:
    return code & ~(15 << 20)


@jitable
def is_among(kinds: int, action: int, jokers: int) -> bool:
    return kinds >> (2 * action + (jokers > 0)) & 1 != 0
