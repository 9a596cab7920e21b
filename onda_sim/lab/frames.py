"""A transcript's rows as DataFrames, in columns that are small enough for millions of rows."""

import functools
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from ..engine import transcript as column
from ..formats.notation import cards_text
from ..formats.patterns import SHAPES
from ..formats.rules import BOMB_LETTERS
from ..game.cards import EVERY_LANE, MAX_VALUE
from ..game.moves import Action, action_of, formation_of, jokers_in, length_of, low_of, shape_of, take_of
from ..game.patterns import counts_of
from ..jobs.jobs import Job

Columns = dict[str, np.ndarray]
PEAK_BYTES_A_CELL = 6  # while a frame is put together, measured for decision rows
_VALUES_A_PIECE = 3
_WIDE = ("game", "deal", "hand", "jokers", "cards", "take", "counts", "table_counts", "legal_moves")


def _card_texts(boards: np.ndarray) -> np.ndarray:
    """Millions of hands differ, but few pieces of three values do. So only the pieces are written in Python."""
    texts = np.full(len(boards), "", dtype=object)
    for first in range(0, MAX_VALUE, _VALUES_A_PIECE):
        places, pieces = pd.factorize(boards & ((((1 << _VALUES_A_PIECE) - 1) << first) * EVERY_LANE))
        words = np.array([f"{cards_text(piece)} ".lstrip() for piece in pieces.tolist()], dtype=object)
        texts += words[places]
    return np.array([text[:-1] for text in texts], dtype=object)


def _counts_texts(formations: np.ndarray) -> list[str]:
    return [" ".join(map(str, counts_of(code))) for code in formations.tolist()]


def _named(names: list[str], indices: np.ndarray) -> list[str]:
    return [names[index] for index in indices]


def _categorical(numbers: np.ndarray, texts_of: Callable[[np.ndarray], Any]) -> pd.Categorical:
    places, distinct = pd.factorize(numbers)
    merged, texts = pd.factorize(np.asarray(texts_of(distinct), dtype=object))  # two bots may share a label
    return pd.Categorical.from_codes(merged.astype(np.int32)[places], pd.Index(texts, dtype=object), validate=False)


def _by_player(job: Job, rows: np.ndarray, rounds: int) -> Columns:
    """One record for every `rounds` rounds, with each player's seat and points."""
    games = rows[:: job.players * rounds, column.GAME]
    scores = rows[:, column.POINTS].reshape(-1, rounds, job.players).sum(axis=1)
    bots = rows[:, column.BOT].reshape(-1, rounds, job.players)[:, 0]
    columns = {"game": games, "deal": games // len(job.lineups)}
    for player in range(job.players):
        columns[f"seat_{player}"] = (bots == player).argmax(axis=1)
        columns[f"score_{player}"] = scores[bots == player]
    return columns


def _game_columns(job: Job, rows: np.ndarray) -> Columns:
    return _by_player(job, rows, job.rules.rounds)


def _round_columns(job: Job, rows: np.ndarray) -> Columns:
    played, first = _by_player(job, rows, 1), rows[:: job.players]
    keys = {"game": played["game"], "deal": played["deal"], "round": first[:, column.ROUND]}
    laid = {f"jokers_{bot}": rows[rows[:, column.BOT] == bot, column.JOKERS] for bot in range(job.players)}
    return {**keys, "leader": first[:, column.LEADER], **played, **laid}


def _formation_columns(codes: Any, prefix: str = "") -> Columns:
    shapes = np.where(length_of(codes) == 0, len(SHAPES), shape_of(codes))
    return {f"{prefix}shape": shapes, f"{prefix}length": length_of(codes), f"{prefix}low": low_of(codes)}  # type: ignore[dict-item]


def _decision_columns(job: Job, rows: np.ndarray) -> Columns:
    rows = rows[rows[:, column.STEP] != column.SEAT_ROW]
    codes: Any = rows[:, column.CODE]
    table: Any = rows[:, column.TABLE]
    bombs, tides = np.divmod(rows[:, column.SITUATION], 2)
    columns: dict[str, Any] = {
        "game": rows[:, column.GAME],
        "deal": rows[:, column.GAME] // len(job.lineups),
        "round": rows[:, column.ROUND],
        "seat": rows[:, column.SEAT],
        "player": rows[:, column.BOT],
        "strategy": rows[:, column.BOT],
        "step": rows[:, column.STEP],
        "trick": rows[:, column.TRICK],
        "tide": tides,
        "bomb": bombs,
        "hand_cards": np.bitwise_count(rows[:, column.HAND]),
        "jokers_left": np.bitwise_count(rows[:, column.JOKERS]),
        "action": action_of(codes),
        **_formation_columns(codes),
        "cards": rows[:, column.CARDS],
        "jokers_used": jokers_in(codes),
        "take": take_of(codes),
        "score": rows[:, column.POINTS],
        "counts": formation_of(codes) - low_of(codes),
        "hand": rows[:, column.HAND],
        "jokers": rows[:, column.JOKERS],
        **_formation_columns(table, "table_"),
        "table_counts": table - low_of(table),
        "legal_moves": rows[:, column.LEGAL_MOVES],
    }
    for place in range(1, job.players):
        parts = column.other_player(rows[:, column.FIRST_OTHER + place - 1])
        columns |= {
            f"other_{place}_{name}": part for name, part in zip(("cards", "jokers", "passed"), parts, strict=True)
        }
    return columns


COLUMNS_OF = {"game": _game_columns, "round": _round_columns, "decision": _decision_columns}


def compact_columns(kind: str, job: Job, rows: np.ndarray) -> Columns:
    """Numbers alone. Text is still an index or a bitboard, which `frame_of` writes out."""

    def size(name: str, values: np.ndarray) -> type:
        if values.dtype == bool:
            return bool
        if name in ("counts", "table_counts", "legal_moves", "take") or name.startswith("score_"):
            return np.int32
        return np.int64 if name in _WIDE or name.removeprefix("jokers_").isdigit() else np.int16

    return {name: values.astype(size(name, values)) for name, values in COLUMNS_OF[kind](job, rows).items()}


def frame_of(job: Job, parts: Iterable[Columns]) -> pd.DataFrame:
    """The parts are emptied column by column, so that no more than one column is held twice."""
    named = {
        "strategy": [bot.label for bot in job.bots],
        "tide": ["low", "high"],
        "bomb": list(BOMB_LETTERS),
        "action": [action.name.lower() for action in Action],
        "shape": [*SHAPES, ""],
        "table_shape": [*SHAPES, ""],
    }
    texts: dict[str, Callable[[np.ndarray], Any]] = {
        name: functools.partial(_named, one) for name, one in named.items()
    }
    texts |= dict.fromkeys(("counts", "table_counts"), _counts_texts)
    texts |= dict.fromkeys(
        ("hand", "jokers", "cards", "take", *(f"jokers_{n}" for n in range(job.players))), _card_texts
    )
    parts, columns = list(parts), dict[str, Any]()
    for name in list(parts[0]):
        whole = np.concatenate([part.pop(name) for part in parts])
        columns[name] = _categorical(whole.astype(np.int64), texts[name]) if name in texts else whole
    if "bomb" in columns and not job.rules.bombs:
        columns["bomb"] = None
    return pd.DataFrame(columns, copy=False)
