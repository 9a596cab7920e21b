"""Runs one batch of a job in this process, and lets other threads watch and stop it."""

import ctypes
import time
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..engine.games import Batch
from ..engine.probes import parts_of
from ..engine.tally import Cell, Moments
from ..game.rng import root_key
from ..jit.primitives import WORD, address_of, call, copy
from ..players.failures import describe_hang
from ..players.handles import Callback, SeatedBot, tell_round_over
from ..players.plain import chance
from ..view.asking import PlayerFailed
from ..view.context import MATCH_DEPTH, Matches
from .jobs import CompiledJob, Job, Totals
from .watching import Watched


@dataclass(frozen=True)
class Failed:
    """The deals in which a batch failed. Replaying them where the sources are tells the story.

    Plain Python might not fail twice, so its `story` is told at once, and is about this lineup of the first deal.
    """

    first_deal: int
    end_deal: int
    story: str = ""
    lineup: int = 0


def rows_a_deal(job: Job) -> int:
    """The rows that an observer has room for at first, for each deal."""
    return 64 * job.games_a_deal * job.rules.rounds


class Seating:
    """The seated players of a batch. Batches that run on one thread may share them."""

    def __init__(self, job: CompiledJob) -> None:
        self.bots = [
            SeatedBot(bot, debug=debug, forked=job.has_probe) for bot, debug in zip(job.bots, job.debugged, strict=True)
        ]
        self.everyone = [member for seated in self.bots for member in seated.family()]
        self.probe_errors: list[BaseException] = []
        self.probe_address = job.probe.address if job.probe else 0
        if job.plain_probe:
            from ..players.plain.callback import plain_probe

            self._probe = Callback(chance.seeded(plain_probe(*parts_of(job.plain_probe))), self.probe_errors)
            self.probe_address = self._probe.address

    @property
    def raised(self) -> bool:
        """Whether plain Python raised an exception of its own, which is then at hand."""
        errors = [*self.probe_errors, *(error for seated in self.everyone for error in seated.errors)]
        return any(not isinstance(error, PlayerFailed) for error in errors)


class BatchRun:
    """Some deals of a job, ready to `run`. It shares the players of `like`, a run of that job on the same thread."""

    def __init__(self, job: CompiledJob, first_deal: int, end_deal: int, like: "BatchRun | None" = None) -> None:
        self.job, self.first_deal, settings = job, first_deal, job.settings
        self.seating: Seating = like.seating if like else Seating(job)
        self.nested = job.has_probe or len(self.seating.everyone) > len(job.bots)  # a decision may ask for another
        self.matches: Matches = Matches(MATCH_DEPTH if self.nested else 1, like.matches) if like else Matches()
        self.batch = Batch()
        self.seated_bots, rules = self.seating.bots, self.matches.top.state.observation.rules
        if like:
            copy(rules, like.batch.played.observation.rules)
        else:
            settings.rules.fill(rules, settings.players)
        self._lineups: Any = like._lineups if like else np.array(settings.orders, np.int64)
        self._open_cells = np.empty(settings.cells + 1, np.int64)
        batch = self.batch
        batch.match, batch.end_deal = address_of(self.matches.top), end_deal
        batch.deal_key, batch.choice_key = root_key(settings.seed, "deals"), root_key(settings.seed, "choices")
        batch.lineups, batch.lineup_count = self._lineups.ctypes.data, settings.games_a_deal
        batch.order_count = len(settings.orders)
        batch.bots[: len(self.seated_bots)] = [seated.address for seated in self.seated_bots]
        batch.signs[: len(settings.signs)] = settings.signs
        batch.first_hands[: len(settings.deal)] = settings.deal
        batch.block_count, batch.block_cells = settings.blocks, settings.cells // settings.blocks
        batch.tally.open_cells = self._open_cells.ctypes.data
        copy(batch.played.observation.rules, rules)
        if any(seated.round_over for seated in self.seating.everyone):
            top, everyone = self.matches.top, self.seated_bots
            self._listener = Callback(lambda *_: tell_round_over(top, everyone), [])
            batch.round_listener = self._listener.address
        if job.observer and settings.observer:
            self.record = settings.observer.new_record(self.seating.probe_address)
            batch.observer, batch.observer_record = job.observer.address, address_of(self.record)
            batch.rows.width = settings.observer.row_width
            batch.rows.room = (end_deal - first_deal) * rows_a_deal(settings)

    def _attempt(self) -> Totals | Failed:
        batch = self.batch
        cells = np.zeros((self.job.settings.cells, ctypes.sizeof(Cell) // WORD), np.int64)
        rows = np.zeros((batch.rows.room + 1, batch.rows.width), np.int64)
        batch.deal, batch.tally.cells = self.first_deal, cells.ctypes.data
        batch.rows.start, batch.rows.used = rows.ctypes.data, 0
        started = time.perf_counter()
        status = call(self.job.engine.address, address_of(batch), 0, 0)
        seconds = time.perf_counter() - started
        if status < 0 or self.matches.failed:
            return Failed(batch.deal if status < 0 else self.first_deal, min(batch.deal + 1, batch.end_deal))
        parts = [rows[: batch.rows.used].copy()] if batch.rows.width else []
        return Totals(cells[:, : len(Moments._fields)], batch.deal - self.first_deal, parts, seconds)

    def run(self) -> Totals | Failed:
        with Watched(self._place, self.deciding, self._stop, self._where):
            result = self._attempt()
            if isinstance(result, Totals) and self.batch.rows.used > self.batch.rows.room:
                self.batch.rows.room = self.batch.rows.used
                result = self._attempt()
            return result

    def _place(self) -> tuple[int, ...]:
        batch, observation = self.batch, self.matches.top.state.observation
        return (batch.deal, batch.lineup, observation.round_number, observation.now.move_count, observation.now.seat)

    def deciding(self) -> str:
        batch, observation = self.batch, self.matches.top.state.observation
        who = f"strategy {self.seated_bots[batch.bot_of_seat[observation.now.seat]].label}"
        game = batch.deal * batch.lineup_count + batch.lineup
        return f"{'the study or ' if batch.probing else ''}{who} (game {game}, round {observation.round_number})"

    def _where(self, thread: int) -> tuple[str, str]:
        top = self.matches.top
        seated = self.seated_bots[self.batch.bot_of_seat[top.state.observation.now.seat]]
        return describe_hang(top.context, seated, thread)

    def _stop(self) -> None:
        self.batch.stop = 1
