"""Sums that are kept up as the games go, from which means and their intervals follow.

A cell is one figure, such as "the margin of bot 0". Within a deal it only counts observations and adds them up. When
the deal ends, that count and total, their squares and their product are added to the cell's sums: all that a
variance between deals needs. They are whole numbers, so they add up to the same bits in any order. That is why
threads, batch sizes and resuming never change a result.
"""

from typing import NamedTuple

from ..jit.declare import Record, jitable, record
from ..jit.primitives import nth, words


class Moments(NamedTuple):
    """What is kept of a `Cell`."""

    deals: int  # in which it was observed at all
    n: int
    total: int
    n_squares: int
    products: int  # of n and total
    total_squares: int


@record
class Cell(Record):
    deals: int
    n: int
    total: int
    n_squares: int
    products: int
    total_squares: int
    is_open: int  # the rest is the deal in progress
    open_n: int
    open_total: int


@record
class Tally(Record):
    cells: int
    first_cell: int  # of the copy that the deal in progress counts into
    open_cells: int
    open_count: int


@jitable
def count(tally: Tally, index: int, total: int, n: int) -> None:
    """Add `n` observations that sum to `total`."""
    index += tally.first_cell
    cell = nth(Cell, tally.cells, index)
    words(tally.open_cells)[tally.open_count] = index
    tally.open_count += cell.is_open ^ 1
    cell.is_open, cell.open_n, cell.open_total = 1, cell.open_n + n, cell.open_total + total


@jitable
def close_deal(tally: Tally) -> None:
    for position in range(tally.open_count):
        cell = nth(Cell, tally.cells, words(tally.open_cells)[position])
        n, total = cell.open_n, cell.open_total
        cell.deals, cell.n, cell.total = cell.deals + 1, cell.n + n, cell.total + total
        cell.n_squares += n * n
        cell.products += n * total
        cell.total_squares += total * total
        cell.is_open, cell.open_n, cell.open_total = 0, 0, 0
    tally.open_count = 0


class CellPlan:
    """Hands out ranges of cells. Checkpoints store cells by number, so a change needs a new `RESULTS_VERSION`."""

    def __init__(self, start: int = 0) -> None:
        self.size = start

    def reserve(self, cells: int = 1) -> int:
        self.size += cells
        return self.size - cells
