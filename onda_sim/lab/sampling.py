"""How many deals a job gets: a number of games, or what a pilot says a precision needs."""

import dataclasses
import math
from collections.abc import Callable
from dataclasses import dataclass

from ..errors import InputError
from ..formats.settings import MAX_GAMES
from ..game.rng import derived_seed
from ..jobs.jobs import Job, Totals
from ..jobs.runner import Runner
from ..stats.estimates import Estimate, deals_for_precision

PILOT_DEALS = 400
EARLY_SHARE = 0.03  # of the games, for a provisional report


@dataclass(frozen=True)
class SampleSize:
    games: int | None
    precision: float | None = None  # half the width of the headline figure's interval
    share: float = 1.0

    def early(self) -> "SampleSize":
        return dataclasses.replace(self, share=self.share * EARLY_SHARE)

    def deals(self, runner: Runner, job: Job, headlines: Callable[[Totals], list[Estimate]]) -> int:
        if self.precision is None:
            return job.deals_for(max(1, math.ceil((self.games or 1) * self.share)))
        runner.shorter = "a wider --precision"
        # The pilot has deals of its own: a sample that chose its own size would be biased.
        pilot = runner.play(dataclasses.replace(job, seed=derived_seed(job.seed, "pilot")), PILOT_DEALS, "Pilot")
        deals = math.ceil(deals_for_precision(headlines(pilot), PILOT_DEALS, self.precision) * self.share)
        if deals * len(job.lineups) > MAX_GAMES:
            raise InputError(f"precision = {self.precision:g} would take more than the limit of {MAX_GAMES:,} games")
        return deals
