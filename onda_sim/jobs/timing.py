"""How fast a table plays."""

import dataclasses

from ..engine.games import DECISIONS
from .executors import Cores
from .jobs import Job
from .runner import Runner

_ENOUGH_SECONDS = 0.15


def decisions_a_second(job: Job, runner: Runner | None = None) -> float:
    """On one core, from the first of ever longer runs that lasts long enough to time."""
    runner, deals = runner or Runner(Cores(1), progress=False), 1
    while (totals := runner.play(dataclasses.replace(job, observer=None), deals)).seconds < _ENOUGH_SECONDS:
        deals *= 4
    return totals[DECISIONS].total / totals.seconds
