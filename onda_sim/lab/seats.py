"""Games in which nobody changes seats, so that a figure belongs to a seat and every game has a deal of its own."""

import dataclasses
from typing import TYPE_CHECKING

from ..engine import transcript
from ..engine.observers import Observer
from ..jobs.jobs import Job, Totals
from .standings import Standing, Standings
from .trials import Trials

if TYPE_CHECKING:
    import pandas as pd

_MOST_ROUNDS = 100_000  # their rows are held in memory and in the checkpoint


def _seated(trials: Trials, observer: Observer | None = None) -> Job:
    bots = tuple(map(trials.context.bot, trials.players))
    return dataclasses.replace(trials.job(observer), bots=bots, lineups=(tuple(range(len(bots))),))


def _play(trials: Trials, job: Job, most: int | None = None) -> Totals:
    return trials.run(job, "Playing", lambda pilot: [one.margin for one in Standings(job, pilot).players], most)


def standings_by_seat(trials: Trials) -> list[Standing]:
    job = _seated(trials)
    return Standings(job, _play(trials, job)).players


def round_rows(trials: Trials) -> "pd.DataFrame":
    from . import frames

    job = _seated(trials, transcript.transcriber(False))
    rows = _play(trials, job, _MOST_ROUNDS // job.rules.rounds).rows
    return frames.frame_of(job, [frames.compact_columns("round", job, rows)])
