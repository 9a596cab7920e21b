"""Totals kept apart for blocks of deals, so that two jobs on the same deals can be compared in pairs."""

from typing import NamedTuple

from ..engine.tally import Moments
from ..jobs.jobs import Totals

# Deal d belongs to block d mod 31: a prime, so that each block has every order round the table. With 30 degrees of
# freedom, an interval is 4% wider than it need be.
BLOCKS = 31


class BlockMoments(NamedTuple):
    deals: int
    n: int
    total: int
    n_squares: int
    products: int
    total_squares: int
    blocks: tuple[tuple[int, int], ...]  # each block's n and total


class BlockTotals(Totals):
    """A job with blocks has one copy of its cells for each. This reads a cell across all the copies."""

    def __getitem__(self, cell: int) -> Moments:
        copies = [Moments(*row) for row in self.cells[cell :: len(self.cells) // BLOCKS]]
        whole = Moments(*map(sum, zip(*copies, strict=True)))
        return BlockMoments(*whole, tuple((one.n, one.total) for one in copies))  # type: ignore[return-value]
