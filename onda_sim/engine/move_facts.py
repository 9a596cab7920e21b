"""The facts of all the legal moves of a position at once."""

import numpy as np

from ..game.movegen import get
from ..game.moves import Packed
from ..game.state import Observation
from ..jit.declare import jitable
from ..jit.primitives import address_of, at, call, words
from ..jit.program import build
from ..view.facts import FACT_COUNT, write_facts
from ..view.moves import unpack

_ROW_BYTES = 8 * FACT_COUNT


@jitable
def _write_table(observation: int, moves: int, table: int) -> int:
    """Write the facts of some moves. The table's first word says how many there are, until it is written over."""
    for index in range(words(table)[0]):
        write_facts(at(Observation, observation), unpack(get(moves, index)), table + index * _ROW_BYTES)
    return 0


class MoveFacts:
    def __init__(self) -> None:
        self._entry = build(_write_table, "the facts of moves").address

    def __call__(self, observation: Observation, moves: list[Packed]) -> np.ndarray:
        """A row for each move, and a column for each fact."""
        packed, table = np.array(moves, np.int64), np.full((len(moves), FACT_COUNT), len(moves), np.int64)
        call(self._entry, address_of(observation), packed.ctypes.data, table.ctypes.data)
        return table.astype(np.int8)
