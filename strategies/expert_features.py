"""A name that files written with release 1.1 import. The code is in `onda_sim.agent`."""

import numpy as np

from onda_sim import Tide, Values
from onda_sim.agent.features import *  # noqa: F403

# Five values as a number in base 3, with the best value first: under the low tide, and then under the high tide.
_BITS = [f"{bits:05b}" for bits in range(32)]
BASE_3 = np.array([int(bits[::-1], 3) for bits in _BITS] + [int(bits, 3) for bits in _BITS], np.uint8)


def better(values: Values, low: int, tide: int) -> Values:
    return values.above(low) if tide == Tide.HIGH else values.below(low)


def copies_of_five(once: int, twice: int, start: int, tide: int) -> int:
    """None, one or more cards, for each of five values."""
    return int(BASE_3[32 * (tide & 1) + (once >> start & 31)]) + int(BASE_3[32 * (tide & 1) + (twice >> start & 31)])
