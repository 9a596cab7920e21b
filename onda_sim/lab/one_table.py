"""Games at one table, outside any run folder: for `simulate`, `replay` and the Python API."""

import dataclasses
import itertools
import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ..engine import transcript
from ..engine.stepping import read_deal
from ..errors import InputError
from ..formats.parsing import items, located
from ..formats.settings import Settings, split_players
from ..game.moves import Packed
from ..game.options import MAX_PLAYERS, MIN_PLAYERS
from ..jobs.backends import Threads
from ..jobs.forecast import paced
from ..jobs.jobs import Job, Totals, rotations
from ..jobs.runner import Runner
from ..players.bots import BotLoader
from .sampling import SampleSize
from .standings import Standings

if TYPE_CHECKING:
    import pandas as pd

DEFAULT_GAMES = 10_000
_ROUNDS_A_CHUNK = 2000


def rounds_of(rows: np.ndarray) -> Iterator[tuple[list[list[int]], list[list[int]]]]:
    """For each round of a transcript: its seats' rows, and its moves' rows."""
    for _, group in itertools.groupby(rows.tolist(), key=lambda row: (row[transcript.GAME], row[transcript.ROUND])):
        together = list(group)
        seats = sum(row[transcript.STEP] == transcript.SEAT_ROW for row in together)
        yield together[:seats], together[seats:]


def move_of(row: list[int]) -> Packed:
    return row[transcript.CODE], row[transcript.CARDS], row[transcript.SPENT]


class OneTable:
    def __init__(
        self, players: str | Sequence[Any], settings: Settings, fixed_seats: bool, debug: bool, deal: Any = None
    ) -> None:
        with located("players"):
            specs = items(split_players(players) if isinstance(players, str) else players, MIN_PLAYERS, MAX_PLAYERS)
        rules, lineups = settings.game_rules, rotations(range(len(specs)))
        rules.check(len(specs))
        with located("deal"):
            hands = () if deal is None else tuple(read_deal(deal, len(specs), rules))
        bots, seed = tuple(map(BotLoader().load, specs)), settings.seed_or_default
        self.job = Job(bots, lineups[:1] if fixed_seats else lineups, rules, seed, debug=debug, deal=hands)
        self._runner = Runner(Threads(settings.threads))
        self._size = SampleSize(settings.games or DEFAULT_GAMES, settings.precision)

    @property
    def has_notes(self) -> bool:
        return any("note" in one.strategy.dependencies().words() for bot in self.job.bots for one in bot.family())

    def _deals(self) -> int:
        return self._size.deals(
            self._runner, self.job, lambda pilot: [one.score for one in Standings(self.job, pilot).players]
        )

    def play(self) -> Totals:
        return self._runner.play(self.job, self._deals())

    def _transcript(self, observer: transcript.Transcriber, first: int, end: int) -> Iterator[np.ndarray]:
        """In chunks of whole deals, so that a long one starts at once and stays small."""
        job = dataclasses.replace(self.job, observer=observer)
        chunk = 1 if job.debug else max(1, _ROUNDS_A_CHUNK // (len(job.lineups) * job.rules.rounds))
        starts = range(first, end, chunk)
        for start in paced(starts, len(starts)):
            yield self._runner.play(job, min(chunk, end - start), first_deal=start).rows

    def rows(self, with_moves: bool, first_game: int = 0) -> Iterator[np.ndarray]:
        first = first_game // len(self.job.lineups)
        end = self.job.deals_for(first_game + (self._size.games or 0)) if first_game else self._deals()
        for rows in self._transcript(transcript.transcriber(with_moves, with_moves and self.has_notes), first, end):
            yield rows[rows[:, transcript.GAME] >= first_game]

    def frames(self, kind: str, chunk_games: int | None = None, facts: bool = False) -> Iterator["pd.DataFrame"]:
        """A row a game, a round or a decision: in one frame, or in one for every `chunk_games` games."""
        from . import frames

        deals, observer = self._deals(), transcript.SITUATIONS if kind == "decision" else transcript.transcriber(False)
        step = self.job.deals_for(chunk_games) if chunk_games else deals
        for first in range(0, deals, step):
            end = min(first + step, deals)
            parts = (
                frames.compact_columns(kind, self.job, rows, facts) for rows in self._transcript(observer, first, end)
            )
            sample = next(parts)
            deals_in_sample = int(sample["deal"][-1] - sample["deal"][0]) + 1
            rows = math.ceil(len(sample["deal"]) * (end - first) / deals_in_sample)
            _refuse_too_many(rows, rows * len(sample) * frames.PEAK_BYTES_A_CELL)
            yield frames.frame_of(self.job, itertools.chain([sample], parts))


def _refuse_too_many(rows: int, needed: int) -> None:
    from .memory import free_bytes

    if needed > (free := free_bytes()):
        raise InputError(
            f"these games make about {rows:,} rows, which need {needed / 1e9:,.1f} GB, and {free / 1e9:,.1f} GB are "
            "free. Play fewer, or take them in parts, as in `for part in play(.., chunk_games=10_000)`."
        )
