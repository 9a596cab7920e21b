"""The three steps of a small network over sparse features (an NNUE), in plain Python.

`lower_network` gives each a compiled twin that works on all units at once, in vector registers.
"""

from collections.abc import Sequence

import numpy as np

UNITS = 64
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


def sum_rows(weights: np.ndarray, rows: Sequence[int], start: np.ndarray | None = None) -> np.ndarray:
    """Adds rows of an int16 table with `UNITS` columns to `start`, or to zero. Sums saturate: they never wrap."""
    if weights.dtype != np.int16 or weights.shape[1:] != (UNITS,):
        raise ValueError(f"sum_rows needs int16 weights with {UNITS} columns")
    sums = np.zeros(UNITS, np.int32) if start is None else start
    for row in rows:
        if row < 0:
            raise IndexError("the weights have no such row")
        sums = np.minimum(np.maximum(sums + weights[row], _INT16.min), _INT16.max)
    return sums


def gated_sum(units: np.ndarray, gates: np.ndarray) -> int:
    """Each unit that is above zero, times its gate, summed in 32 bits. Both come from `sum_rows`."""
    return int((np.maximum(units, 0) * gates).sum(dtype=np.int32))
