"""How many deals a job gets: a number of games, or what a pilot says that a precision or a sign needs."""

import dataclasses
import math
from collections.abc import Callable
from dataclasses import dataclass

from ..errors import InputError
from ..formats.settings import MAX_GAMES
from ..game.rng import derived_seed
from ..jobs.jobs import Job, Totals
from ..jobs.runner import Runner
from ..stats.estimates import THIN_DEALS, Estimate, deals_for_precision

PILOT_DEALS, _SIGN_PILOT_DEALS = 400, 100
_EARLY_GAMES = 800
_ROOM_TO_SETTLE = 2.5  # half widths
Headlines = Callable[[Totals], list[Estimate]]  # the figures of a job that a precision is about


@dataclass(frozen=True)
class SampleSize:
    games: int | None
    precision: float | None = None  # half the width of the headline figure's interval
    share: float = 1.0
    slack: float = 1.0  # the intervals may be so many times as wide as the precision says
    settle: float | None = None  # only signs are wanted, and an effect within this is as good as none
    early_share: float = 0.03  # of the games, for a provisional report

    def early(self) -> "SampleSize":
        if self.precision is not None:  # a pilot would take longer than the games that it sizes
            return SampleSize(_EARLY_GAMES, share=self.share)
        return dataclasses.replace(self, share=self.share * self.early_share)

    def deals(self, runner: Runner, job: Job, headlines: Headlines) -> int:
        if self.precision is None:
            return job.deals_for(max(1, math.ceil((self.games or 1) * self.share)))
        # The pilot has deals of its own: a sample that chose its own size would be biased.
        trying = PILOT_DEALS if self.settle is None else _SIGN_PILOT_DEALS
        if any(bot.searches for bot in job.bots):
            trying = THIN_DEALS
        pilot = headlines(runner.play(dataclasses.replace(job, seed=derived_seed(job.seed, "pilot")), trying, "Pilot"))
        deals = math.ceil(deals_for_precision(pilot, trying, self.precision * self.slack) * self.share)
        if self.settle is not None:
            needs = [deals_for_precision([one], trying, _width_to_settle(one, self.settle)) for one in pilot if one.n]
            deals = min(deals, max(needs, default=0))
        if deals * job.games_a_deal > MAX_GAMES:
            raise InputError(f"precision = {self.precision:g} would take more than the limit of {MAX_GAMES:,} games")
        return max(deals, THIN_DEALS)


def _width_to_settle(pilot: Estimate, small: float) -> float:
    """The half width that is likely to tell a figure's sign, even as one of many, if the pilot flatters it a little."""
    return max(abs(pilot.value) - pilot.half_width / 2, small) / _ROOM_TO_SETTLE
