import random

import pytest

from onda_sim import Tide, Values
from onda_sim.agent import features


@pytest.mark.parametrize("tide", Tide)
def test_a_rank_is_the_distance_from_the_best_value(tide):
    rng = random.Random(1)
    for top in range(1, 16):
        for bits in (rng.randrange(1, 2**top) for _ in range(20)):
            lows = list(Values(bits))
            assert features.rank_of(Values(bits), tide, top) == (top - max(lows) if tide else min(lows) - 1)
        assert features.rank_of(Values(0), tide, top) == features.NO_RANK


def copies_of_five(once, twice, start, tide):
    """Five values as a number in base 3: none, one or more cards of each, with the best value first."""
    copies = [(once >> place & 1) + (twice >> place & 1) for place in range(start, start + 5)]
    return int("".join(map(str, copies[::-1] if tide else copies)), 3)


@pytest.mark.parametrize("tide", Tide)
def test_copies_pick_the_rows_that_released_weights_were_trained_on(tide):
    rng = random.Random(2)
    starts = (0, 5, 10) if tide else (10, 5, 0)
    for once in (2**15 - 1, *(rng.getrandbits(15) for _ in range(200))):
        for twice in (once, once & rng.getrandbits(15)):
            expected = tuple(copies_of_five(once, twice, start, tide) for start in starts)
            assert features.copies_by_five(once, twice, tide) == expected
