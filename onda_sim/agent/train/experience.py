"""What self-play writes down for the learner: tables of words, whose first columns are named here."""

import numpy as np

from ...game.options import MAX_PLAYERS
from ...jit.declare import Record, jitable, record
from ...jit.primitives import WORD, words
from ..network import Rows

WHOLE = 1 << 20  # a fraction or a number of points, as a word

# A round: where its states and decisions end, and each seat's margin and reward.
FIRST_STATE, END_STATE, END_DECISION, END_GLANCE, MARGINS = range(5)
REWARDS = MARGINS + MAX_PLAYERS
ROUND_WIDTH = REWARDS + MAX_PLAYERS
# A state has a line for each seat: the number of moves made, and the critic's rows.
MOVES_MADE, CRITIC_ROWS = range(2)
# A decision: the state that is its baseline, the state that it led to, and the gates' and the units' rows.
SEAT, BEFORE, AFTER, EXPECTED, FIRST_OPTION, END_OPTION, SHARED_ROWS = range(7)
# An option of a decision: whether it was taken less its chance to be, and its rows.
PUSH, GATE_ROW, OPTION_ROWS = range(3)
# Decisions and options are also written for the glance, whose push is towards the full rating's chances.
# A dealt card: its chance to be laid down, and the screen's rows.
LAID, SCREEN_ROWS = range(2)


@record
class Log(Record):
    start: int
    width: int
    room: int
    used: int  # goes on counting past the room


@jitable
def line_of(log: Log, index: int) -> list[int]:
    """Past the room, every line is one spare line."""
    return words(log.start + min(index, log.room) * log.width * WORD)


@jitable
def new_line(log: Log) -> list[int]:
    log.used += 1
    return line_of(log, log.used - 1)


@jitable
def is_full(log: Log) -> bool:
    return log.used > log.room


@jitable
def write(line: list[int], first: int, rows: Rows) -> None:
    for index in range(len(rows)):
        line[first + index] = rows[index]


def table_for(log: Log, room: int, width: int) -> np.ndarray:
    """The memory of a log, which the caller must keep."""
    table = np.empty((room + 1, width), np.int64)
    log.start, log.width, log.room = table.ctypes.data, width, room
    return table
