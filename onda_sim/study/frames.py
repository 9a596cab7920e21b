"""Played rounds as records: nested for replays, flat for DataFrames."""

import itertools
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from ..engine import transcript as column
from ..formats.notation import cards_text
from ..formats.patterns import SHAPES
from ..formats.rules import BOMB_LETTERS
from ..game.moves import Action, Packed, action_of, jokers_in, length_of, low_of, shape_of, take_of
from ..jobs.jobs import Job

if TYPE_CHECKING:
    import pandas as pd


def rounds_of(rows: np.ndarray) -> Iterator[tuple[list[list[int]], list[list[int]]]]:
    """For each round: its seats' rows, and its moves' rows."""
    for _, group in itertools.groupby(rows.tolist(), key=lambda row: (row[column.GAME], row[column.ROUND])):
        together = list(group)
        seats = sum(row[column.STEP] == column.SEAT_ROW for row in together)
        yield together[:seats], together[seats:]


def move_of(row: list[int]) -> Packed:
    return row[column.CODE], row[column.CARDS], row[column.SPENT]


def _texts(boards: np.ndarray) -> np.ndarray:
    distinct, places = np.unique(boards, return_inverse=True)
    return np.array([cards_text(cards) for cards in distinct.tolist()], dtype=object)[places]


def _keys(job: Job, rows: np.ndarray) -> dict[str, Any]:
    return {
        "game": rows[:, column.GAME],
        "deal": rows[:, column.GAME] // len(job.lineups),
        "round": rows[:, column.ROUND],
        "seat": rows[:, column.SEAT],
        "player": rows[:, column.BOT],
        "strategy": np.array([bot.label for bot in job.bots], dtype=object)[rows[:, column.BOT]],
    }


def _by_seat(job: Job, rows: np.ndarray, rounds: int) -> dict[str, Any]:
    """One record for every `rounds` rounds, with a column a seat for the player's index and points."""
    first = rows[:: job.players * rounds]
    scores = rows[:, column.POINTS].reshape(-1, rounds, job.players).sum(axis=1)
    indices = rows[:, column.BOT].reshape(-1, rounds, job.players)[:, 0]
    columns = {name: values for name, values in _keys(job, first).items() if name in ("game", "deal")}
    for player in range(job.players):
        columns[f"seat_{player}"] = (indices == player).argmax(axis=1)
        columns[f"score_{player}"] = scores[indices == player]
    return columns


def game_frame(job: Job, rows: np.ndarray) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(_by_seat(job, rows, job.rules.rounds))


def round_frame(job: Job, rows: np.ndarray) -> "pd.DataFrame":
    import pandas as pd

    frame, first = pd.DataFrame(_by_seat(job, rows, 1)), rows[:: job.players]
    frame.insert(2, "round", first[:, column.ROUND])
    frame.insert(3, "leader", first[:, column.LEADER])
    for player in range(job.players):
        frame[f"jokers_{player}"] = _texts(rows[rows[:, column.BOT] == player, column.JOKERS])
    return frame


def decision_frame(job: Job, rows: np.ndarray) -> "pd.DataFrame":
    import pandas as pd

    rows = rows[rows[:, column.STEP] != column.SEAT_ROW]
    codes: Any = rows[:, column.CODE]
    bombs, tides = np.divmod(rows[:, column.SITUATION], 2)
    return pd.DataFrame(
        {
            **_keys(job, rows),
            "step": rows[:, column.STEP],
            "trick": rows[:, column.TRICK],
            "tide": np.array(["low", "high"])[tides],
            "bomb": np.array(list(BOMB_LETTERS))[bombs] if job.rules.bombs else None,
            "hand_cards": np.bitwise_count(rows[:, column.HAND]).astype(int),
            "jokers_left": np.bitwise_count(rows[:, column.JOKERS]).astype(int),
            "action": np.array([action.name.lower() for action in Action])[action_of(codes)],
            "shape": np.where(length_of(codes) == 0, "", np.array(SHAPES)[shape_of(codes)]),
            "length": length_of(codes),
            "low": low_of(codes),
            "cards": _texts(rows[:, column.CARDS]),
            "jokers_used": jokers_in(codes),
            "take": _texts(np.asarray(take_of(codes))),
            "score": rows[:, column.POINTS],
        }
    )
