"""Random streams that are pure functions of a key, so no result depends on the order of work."""

import hashlib

from ..jit.declare import jitable
from ..jit.primitives import unsigned_shift, wrapping_add, wrapping_multiply

# The constants of SplitMix64, as signed words.
_STEP = 0x9E3779B97F4A7C15 - (1 << 64)
_FIRST_FACTOR = 0xBF58476D1CE4E5B9 - (1 << 64)
_SECOND_FACTOR = 0x94D049BB133111EB - (1 << 64)


def root_key(seed: int, purpose: str) -> int:
    """The key of a seed's stream. It is one-way, so a strategy that reads its own learns nothing of the deals'."""
    return int.from_bytes(hashlib.sha256(f"{seed}/{purpose}".encode()).digest()[:8], "little", signed=True)


def derived_seed(seed: int, purpose: str) -> int:
    """A seed for deals that share nothing with those of `seed`."""
    return root_key(seed, f"seed/{purpose}") & ((1 << 62) - 1)


@jitable
def draw(key: int, index: int) -> int:
    """Word number `index` of a stream. It also serves as the key of a stream below this one."""
    word = wrapping_add(key, wrapping_multiply(index + 1, _STEP))
    word = wrapping_multiply(word ^ unsigned_shift(word, 30), _FIRST_FACTOR)
    word = wrapping_multiply(word ^ unsigned_shift(word, 27), _SECOND_FACTOR)
    return word ^ unsigned_shift(word, 31)


@jitable
def as_fraction(word: int) -> float:
    return unsigned_shift(word, 11) * 2.0**-53
