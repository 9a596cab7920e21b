"""The three steps of a small network over sparse features (an NNUE), in plain Python.

`lower_network` gives each a compiled twin that works on all units at once, in vector registers.
"""

from collections.abc import Sequence

import numpy as np

from ..jit.declare import lowered_by

lowered_by(f"{__package__}.lower_network")

Rows = tuple[int, ...]
Sums = np.ndarray  # one whole number for each unit
_INT16 = np.iinfo(np.int16)


def feature_row(feature: Sequence[int], *levels: int) -> int:
    """The row of weights for some levels of a feature, which is its first row and then the size of each part.

    A level outside its part counts as the nearest one inside, so no feature can reach another's rows.
    """
    first, *sizes = feature
    row = 0
    for size, level in zip(sizes, levels, strict=True):
        row = row * size + min(max(int(level), 0), size - 1)
    return first + row


def sum_rows(weights: np.ndarray, rows: Sequence[int], start: Sums | None = None) -> Sums:
    """Adds rows of an int16 table, which has a column for each unit, to `start` or to zero. Sums saturate."""
    if weights.dtype != np.int16 or weights.ndim != 2:
        raise ValueError("sum_rows needs a table of int16 weights")
    sums = np.zeros(weights.shape[1], np.int32) if start is None else start
    for row in rows:
        if row < 0:
            raise IndexError("the weights have no such row")
        sums = np.minimum(np.maximum(sums + weights[row], _INT16.min), _INT16.max)
    return sums


def gated_sum(units: Sums, gates: Sums) -> int:
    """Each unit that is above zero, times its gate, summed in 32 bits. Both come from `sum_rows`."""
    return int((np.maximum(units, 0) * gates).sum(dtype=np.int32))
