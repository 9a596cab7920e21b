"""Games at one table, outside any run folder: for `simulate`, `replay` and the Python API."""

import dataclasses
from collections.abc import Iterator, Sequence

import numpy as np

from ..engine import transcript
from ..formats.parsing import items, located
from ..formats.settings import Settings, split_players
from ..game.options import MAX_PLAYERS, MIN_PLAYERS
from ..jobs.backends import Threads
from ..jobs.jobs import Job, Totals, rotations
from ..jobs.runner import Runner
from ..players.bots import BotLoader
from .sampling import SampleSize
from .standings import Standings

DEFAULT_GAMES = 10_000
_ROUNDS_A_CHUNK = 2000


class OneTable:
    def __init__(self, players: str | Sequence[str], settings: Settings, fixed_seats: bool, debug: bool) -> None:
        with located("players"):
            specs = items(split_players(players) if isinstance(players, str) else players, MIN_PLAYERS, MAX_PLAYERS)
        settings.game_rules.check(len(specs))
        bots, lineups = tuple(map(BotLoader().load, map(str, specs))), rotations(range(len(specs)))
        self.job = Job(
            bots, lineups[:1] if fixed_seats else lineups, settings.game_rules, settings.seed_or_default, debug=debug
        )
        self._runner, self._size = (
            Runner(Threads(settings.threads)),
            SampleSize(settings.games or DEFAULT_GAMES, settings.precision),
        )

    def _deals(self) -> int:
        return self._size.deals(
            self._runner, self.job, lambda pilot: [one.score for one in Standings(self.job, pilot).players]
        )

    def play(self) -> Totals:
        return self._runner.play(self.job, self._deals())

    def rows(self, with_moves: bool, first_game: int = 0) -> Iterator[np.ndarray]:
        """The transcript in chunks of whole deals, so that a long replay starts at once and stays small."""
        job = dataclasses.replace(self.job, observer=transcript.transcriber(with_moves))
        first = first_game // len(job.lineups)
        end = job.deals_for(first_game + (self._size.games or 0)) if first_game else self._deals()
        chunk = 1 if job.debug else max(1, _ROUNDS_A_CHUNK // (len(job.lineups) * job.rules.rounds))
        for start in range(first, end, chunk):
            rows = self._runner.play(job, min(chunk, end - start), first_deal=start).rows
            yield rows[rows[:, transcript.GAME] >= first_game]
