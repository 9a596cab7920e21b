"""A transcript's rows as DataFrames."""

import functools
import re
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from ..engine import transcript as column
from ..formats.notation import cards_text
from ..game.cards import EVERY_LANE, MAX_VALUE
from ..game.moves import formation_of, length_of, low_of, shape_of, take_of
from ..game.patterns import counts_of
from ..jobs.jobs import Job
from ..view.facts import FACTS

Columns = dict[str, np.ndarray]
PEAK_BYTES_A_CELL = 12  # while a frame is put together, measured for decision rows
_VALUES_A_PIECE = 3
_CARDS_OF_A_PLAYER = re.compile(r"(jokers|dealt)_\d")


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
    """One record for every `rounds` rounds, with each player's seat, points, margin and place."""
    games = rows[:: job.players * rounds, column.GAME]
    scores = rows[:, column.POINTS].reshape(-1, rounds, job.players).sum(axis=1)
    bots = rows[:, column.BOT].reshape(-1, rounds, job.players)[:, 0]
    columns = {"game": games, "deal": games // job.games_a_deal}
    for player in range(job.players):
        columns[f"seat_{player}"] = (bots == player).argmax(axis=1)
        columns[f"score_{player}"] = scores[bots == player]
    for player in range(job.players):
        own = scores[bots == player]
        columns[f"margin_{player}"] = own - (scores.sum(axis=1) - own) / (job.players - 1)
        columns[f"place_{player}"] = 1 + (scores > own[:, None]).sum(axis=1)
    return columns


def _game_columns(job: Job, rows: np.ndarray) -> Columns:
    return _by_player(job, rows, job.rules.rounds)


def _round_columns(job: Job, rows: np.ndarray) -> Columns:
    played, first = _by_player(job, rows, 1), rows[:: job.players]
    keys = {"game": played["game"], "deal": played["deal"], "round": first[:, column.ROUND]}
    columns = {**keys, "leader": first[:, column.LEADER], **played}
    for name, place in (("jokers", column.JOKERS), ("dealt", column.HAND)):
        columns |= {f"{name}_{bot}": rows[rows[:, column.BOT] == bot, place] for bot in range(job.players)}
    return columns


def fact_columns(levels: np.ndarray, names: Iterable[str] = FACTS) -> Columns:
    """`levels` has a column for each fact. Words are still numbers."""
    found = {name: levels[:, list(FACTS).index(name)] for name in names}
    return {name: values != 0 if FACTS[name].is_truth else values for name, values in found.items()}


def _decision_columns(job: Job, rows: np.ndarray) -> Columns:
    codes: Any = rows[:, column.CODE]
    table: Any = rows[:, column.TABLE]
    facts = rows[:, column.FIRST_FACT :]
    columns: dict[str, Any] = {
        "game": rows[:, column.GAME],
        "deal": rows[:, column.GAME] // job.games_a_deal,
        "round": rows[:, column.ROUND],
        "seat": rows[:, column.SEAT],
        "player": rows[:, column.BOT],
        "strategy": rows[:, column.BOT],
        "step": rows[:, column.STEP],
        **fact_columns(facts, "trick tide bomb hand_cards jokers_left action shape length low".split()),
        "cards": rows[:, column.CARDS],
        **fact_columns(facts, ["jokers_used"]),
        "take": take_of(codes),
        "score": rows[:, column.POINTS],
        "counts": formation_of(codes) - low_of(codes),
        "hand": rows[:, column.HAND],
        "jokers": rows[:, column.JOKERS],
        "table_shape": np.where(table == 0, FACTS["shape"].words.index(""), shape_of(table)),
        "table_length": length_of(table),
        "table_low": low_of(table),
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


def columns_of(kind: str, job: Job, rows: np.ndarray, facts: bool = False) -> Columns:
    """The columns of some rows, as numbers alone. Text is still an index or a bitboard, which `frame_of` writes out."""
    columns = COLUMNS_OF[kind](job, rows)
    if facts:
        columns |= fact_columns(rows[:, column.FIRST_FACT :])
    return {name: values.copy() for name, values in columns.items()}  # a view would keep all of `rows` alive


def frame_of(job: Job, parts: Iterable[Columns]) -> pd.DataFrame:
    """The parts are emptied column by column, so that no more than one column is held twice."""
    named = {name: list(fact.words) for name, fact in FACTS.items() if fact.words}
    named |= {"strategy": [bot.label for bot in job.bots], "table_shape": named["shape"]}
    texts: dict[str, Callable[[np.ndarray], Any]] = {
        name: functools.partial(_named, one) for name, one in named.items()
    }
    texts |= dict.fromkeys(("counts", "table_counts"), _counts_texts)
    parts, columns = list(parts), dict[str, Any]()
    texts |= dict.fromkeys(
        ("hand", "jokers", "cards", "take", *filter(_CARDS_OF_A_PLAYER.fullmatch, parts[0])), _card_texts
    )
    for name in list(parts[0]):
        whole = np.concatenate([part.pop(name) for part in parts])
        columns[name] = _categorical(whole, texts[name]) if name in texts else whole
    if "bomb" in columns and not job.rules.bombs:
        columns["bomb"] = None
    return pd.DataFrame(columns, copy=False)
