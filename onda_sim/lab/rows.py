"""The games of a table in detail, as they are played: a transcript's rows, or DataFrames of them."""

import dataclasses
import itertools
import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from ..engine import transcript
from ..engine.stepping import read_deal
from ..errors import InputError
from ..formats.parsing import located
from ..game.moves import Packed
from ..jobs.jobs import Job
from ..jobs.supervising import progress
from .lab import Lab
from .standings import Standings

if TYPE_CHECKING:
    import pandas as pd

Rows = list[list[int]]
_ROUNDS_A_CHUNK = 2000


def typed_job(lab: Lab, fixed_seats: bool, deal: Any = None) -> tuple[Job, int]:
    """The job of `onda simulate`, where each typed player has figures of its own, and how many deals it gets."""
    with located("deal"):
        hands = () if deal is None else tuple(read_deal(deal, len(lab.players), lab.rules))
    job = dataclasses.replace(lab.job(fixed_seats=fixed_seats, merged=False), deal=hands)
    return job, lab.deals_for(job, lambda pilot: Standings(job, pilot).scores)


def move_of(row: list[int]) -> Packed:
    return row[transcript.CODE], row[transcript.CARDS], row[transcript.SPENT]


def _chunks(lab: Lab, job: Job, observer: transcript.Observer, deals: range) -> Iterator[np.ndarray]:
    """A transcript in chunks of whole deals, so that a long one starts at once and stays small."""
    job = dataclasses.replace(job, observer=observer)
    chunk = 1 if job.debug else max(1, _ROUNDS_A_CHUNK // (job.games_a_deal * job.rules.rounds))
    for start in progress(deals[::chunk], "Playing", "chunks", disable=job.debug):
        yield lab.shared.runner.play(job, min(chunk, deals.stop - start), first_deal=start).rows


def played_rounds(lab: Lab, job: Job, games: range) -> Iterator[tuple[Rows, Rows]]:
    """For each round of some games, and of the rest of their last deal: its seats' rows, and its moves' rows."""
    bots = [one for bot in job.bots for one in bot.family()]
    observer = transcript.transcriber(
        True, any(one.card or "note" in one.strategy.dependencies().words() for one in bots)
    )
    for rows in _chunks(lab, job, observer, range(games.start // job.games_a_deal, job.deals_for(games.stop))):
        listed = rows[rows[:, transcript.GAME] >= games.start].tolist()
        for _, group in itertools.groupby(listed, key=lambda row: (row[transcript.GAME], row[transcript.ROUND])):
            together = list(group)
            yield together[: job.players], together[job.players :]


def _refuse_too_many(rows: int, needed: int) -> None:
    import psutil

    process, free = psutil.Process(), psutil.virtual_memory().available
    if hasattr(psutil, "RLIMIT_AS") and (limit := process.rlimit(psutil.RLIMIT_AS)[0]) != psutil.RLIM_INFINITY:
        free = min(free, limit - process.memory_info().vms)
    if needed > free:
        raise InputError(
            f"these games make about {rows:,} rows, which need {needed / 1e9:,.1f} GB, and {free / 1e9:,.1f} GB are "
            "free. Play fewer, or take them in parts, as in `for part in play(.., chunk_games=10_000)`."
        )


def frames_of(
    lab: Lab, job: Job, deals: int, kind: str, chunk_games: int | None, facts: bool
) -> Iterator["pd.DataFrame"]:
    """A row a game, a round or a decision: in one frame, or in one for every `chunk_games` games."""
    from . import frames

    observer = transcript.SITUATIONS if kind == "decision" else transcript.transcriber(False)
    step = job.deals_for(chunk_games) if chunk_games else deals
    for first in range(0, deals, step):
        some = range(first, min(first + step, deals))
        parts = (frames.columns_of(kind, job, rows, facts) for rows in _chunks(lab, job, observer, some))
        sample = next(parts)
        deals_in_sample = int(sample["deal"][-1] - sample["deal"][0]) + 1
        rows = math.ceil(len(sample["deal"]) * len(some) / deals_in_sample)
        _refuse_too_many(rows, rows * len(sample) * frames.PEAK_BYTES_A_CELL)
        yield frames.frame_of(job, itertools.chain([sample], parts))
