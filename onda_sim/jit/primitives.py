"""Machine operations on 64-bit words, in plain Python. `intrinsics` gives each its compiled twin.

A plug-in may hand in numpy's integers, which ctypes refuses and which overflow, so these convert with `int`.
"""

import ctypes
import functools
import weakref
from enum import IntEnum
from typing import Any, TypeVar

R = TypeVar("R", bound=ctypes.Structure)
E = TypeVar("E", bound=IntEnum)

Address = int  # of memory, or of an entry point
WORD = 8
ENTRY_POINT = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64, ctypes.c_int64, ctypes.c_int64)
RAISED = -9  # what an entry point returns after an exception

# Uncompiled code finds a plug-in's parameters here, by the address that compiled code reads them from.
PARAMETERS: "weakref.WeakValueDictionary[int, Any]" = weakref.WeakValueDictionary()

_UNSIGNED = (1 << 64) - 1


def _signed(word: int) -> int:
    return ((word + (1 << 63)) & _UNSIGNED) - (1 << 63)


def popcount(word: int) -> int:
    return int(word).bit_count()


def lowest_bit(word: int) -> int:
    """The index of the lowest set bit; 64 if there is none."""
    return int(word & -word).bit_length() - 1 if word else 64


def highest_bit(word: int) -> int:
    """The index of the highest set bit; -1 if there is none."""
    return int(word).bit_length() - 1


def select(condition: int, if_true: int, if_false: int) -> int:
    """A choice without a branch, for conditions that the processor cannot predict."""
    return if_true if condition else if_false


def wrapping_add(left: int, right: int) -> int:
    return _signed(int(left) + int(right))


def wrapping_multiply(left: int, right: int) -> int:
    return _signed(int(left) * int(right))


def high_product(left: int, right: int) -> int:
    """The upper word of the unsigned 128-bit product."""
    return _signed(((int(left) & _UNSIGNED) * (int(right) & _UNSIGNED)) >> 64)


def unsigned_shift(word: int, places: int) -> int:
    return (int(word) & _UNSIGNED) >> places


def rotate_left(word: int, places: int) -> int:
    return _signed((int(word) << places) | unsigned_shift(word, 64 - places))


def deposit(bits: int, places: int) -> int:
    """Move the lowest bits to the set bits of `places`, in order: 0b101 into 0b11010 is 0b10010."""
    gaps = ~places & ((1 << (highest_bit(places) + 1)) - 1)
    while gaps:
        bits, gaps = bits + (bits & -(gaps & -gaps)), gaps & (gaps - 1)
    return bits


def spread(address: Address, bits: int, more: int) -> int:
    """Write 32 bytes, each the sum of one bit of `bits` and the same bit of `more`. Compiled, it is vector code."""
    ctypes.memmove(int(address), bytes(((bits >> place) & 1) + ((more >> place) & 1) for place in range(32)), 32)
    return 0


def prefetch(address: Address) -> int:
    """Start to load this memory into the cache, without waiting for it."""
    return 0


def lookup(table: Any, index: int) -> int:
    """An entry of a constant array of words, unchecked."""
    return int(table[index])


def call(entry_point: Address, first: int, second: int, third: int) -> int:
    return ENTRY_POINT(entry_point)(int(first), int(second), int(third))


def at(kind: type[R], address: Address) -> R:
    return kind.from_address(address)


def nth(kind: type[R], address: Address, index: int) -> R:
    return kind.from_address(int(address + index * ctypes.sizeof(kind)))


def words(address: Address) -> Any:
    return ctypes.cast(int(address), ctypes.POINTER(ctypes.c_int64))


def address_of(memory: Any) -> Address:
    return ctypes.addressof(memory)


def copy(target: R, source: R) -> None:
    ctypes.memmove(ctypes.addressof(target), ctypes.addressof(source), ctypes.sizeof(source))


def as_enum(kind: type[E], number: int) -> E:
    """A member that prints by name in Python; the bare number when compiled."""
    return kind(number)


def parameters_at(address: Address) -> Any:
    return PARAMETERS[address]


@functools.lru_cache(maxsize=1 << 16)
def _stored(text: str) -> Any:
    return ctypes.create_string_buffer(f"{text}\0".encode("utf-32-le", "replace"))


def text_word(text: str) -> int:
    """Eight times the address of some characters that end in a zero, plus the bytes in each: 1, 2 or 4.

    Compiled, it is -1 for text that is no constant, as that would soon be gone.
    """
    return 8 * address_of(_stored(text)) + 4
