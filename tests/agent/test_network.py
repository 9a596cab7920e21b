import numpy as np
import pytest

from onda_sim import feature_row, gated_sum, sum_rows
from onda_sim.jit.primitives import RAISED, call
from onda_sim.jit.program import build

WEIGHTS = np.random.default_rng(1).integers(-20_000, 20_000, (12, 64)).astype(np.int16)
FEATURE = (2, 3, 4)  # its last two rows lie past the weights


def rate(first, second, third):
    units = sum_rows(WEIGHTS, (feature_row(FEATURE, first, second), third), sum_rows(WEIGHTS, (0, 1)))
    return gated_sum(units, sum_rows(WEIGHTS, (third,)))


NARROW = WEIGHTS[:, :24].copy()


def rate_two_widths(first, second, _):
    narrow = gated_sum(sum_rows(NARROW, (first,)), sum_rows(NARROW, (second,)))
    for table in (WEIGHTS, NARROW):
        narrow += int(table[first, second])
    return narrow + gated_sum(sum_rows(WEIGHTS, (first,)), sum_rows(WEIGHTS, (second,)))


def test_one_program_may_hold_networks_of_two_widths():
    assert call(build(rate_two_widths, "two networks").address, 3, 4, 0) == rate_two_widths(3, 4, 0)


def test_levels_stay_within_their_feature():
    assert [feature_row(FEATURE, *levels) for levels in [(0, 0), (1, 2), (-5, 9), (7, 7)]] == [2, 8, 5, 13]


def test_sums_saturate_and_only_active_units_count():
    table = np.zeros((3, 64), np.int16)
    table[:, :3] = [[30_000, -7, 2], [30_000, 3, 1], [2, 100, -5]]
    assert gated_sum(sum_rows(table, (0, 1)), sum_rows(table, (2,))) == 32_767 * 2 + 3 * -5


def test_compiled_and_plain_agree_even_at_the_limits():
    address = build(rate, "a network").address
    for case in [(first, second, third) for first in (-1, 0, 1) for second in (-2, 1, 9) for third in range(12)]:
        assert call(address, *case) == rate(*case)
    for case in [(2, 3, 0), (0, 0, 12), (0, 0, -1)]:
        assert call(address, *case) == RAISED
        with pytest.raises(IndexError):
            rate(*case)
