"""What a job needs to know of an observer. Each observer keeps its state in a record of its own."""

from dataclasses import dataclass
from typing import Any

from ..jit.declare import Record, record
from ..players.entry import Entry
from .games import STANDING_CELLS


@record
class NoState(Record):
    unused: int


@dataclass(frozen=True)
class Observer:
    name: str  # part of a checkpoint's key
    entry: Entry  # see `games.DECISION`
    cells: int = STANDING_CELLS
    row_width: int = 0
    record: type[Record] = NoState
    probe: Entry | None = None  # users' code that the observer calls, compiled apart from it
    parameters_bot: int | None = None  # holds the parameters that the probe reads, and never plays

    @property
    def key(self) -> tuple[Any, ...]:
        """All that decides what it counts."""
        return self.name, self.row_width

    def new_record(self, probe: int) -> Any:
        """Its state for one batch. `probe` is the address of the probe's code."""
        return self.record()
