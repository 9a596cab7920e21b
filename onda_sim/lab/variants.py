"""What some variants of a player gain over it, each in the same seat and on the same deals."""

import dataclasses
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..engine.deviations import GAINS, Deviations
from ..engine.games import MOST_VARIANTS
from ..game.scoring import MARGIN_UNIT
from ..jobs.jobs import Job, Totals
from ..players.bots import Bot
from ..players.held import holds
from ..stats.estimates import Estimate, mean
from .standings import effect_limits

if TYPE_CHECKING:
    from .lab import Lab


def variants_job(lab: "Lab", variants: Sequence[Bot]) -> Job:
    job = lab.job()
    held = sum(holds(variant, lab.bot(lab.players[0])) << place for place, variant in enumerate(variants))
    observer = Deviations(first=len(job.bots), count=len(variants), held=held)
    return dataclasses.replace(job, bots=(*job.bots, *variants), observer=observer)


def _gains_at_once(lab: "Lab", variants: Sequence[Bot]) -> list[Estimate]:
    job = variants_job(lab, variants)

    def gains(totals: Totals) -> list[Estimate]:
        return [mean(totals[GAINS + place], MARGIN_UNIT, effect_limits(job.rules)) for place in range(len(variants))]

    return gains(lab.totals(job, "Comparing", gains))


def gains_of(lab: "Lab", variants: Sequence[Bot]) -> list[Estimate]:
    """Over the lab's first player. A variant with memory must see its own game from the start, so it plays that."""
    if any(one.strategy.player is not None for bot in variants for one in bot.family()):
        return [lab.but(share=2).compare(bot, lab.players[0]).gain for bot in variants]
    lots = [variants[start : start + MOST_VARIANTS] for start in range(0, len(variants), MOST_VARIANTS)]
    return [gain for lot in lots for gain in _gains_at_once(lab, lot)]
