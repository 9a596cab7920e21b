"""The price of a way of playing: a player held to a condition, against itself left free, on the same deals."""

import dataclasses
from typing import TYPE_CHECKING, Any

from ..engine.hiding import HIDDEN_MOVES, HIDING
from ..errors import InputError
from ..formats.parsing import located
from ..formats.rules import Rules
from ..jobs.jobs import Job, Totals
from ..players.held import held
from ..stats.estimates import Estimate, mean, rate
from ..view.conditions import Condition, read_condition
from .standings import Comparison, out_of

if TYPE_CHECKING:
    from .lab import Lab


class WhatIf(Comparison):
    """Its first player is the one that is held, and its second the free one."""

    def __init__(self, job: Job, totals: Totals, condition: Condition, always: bool) -> None:
        super().__init__(job, totals)
        self.condition = condition.text
        where = f"a move where {condition.words(job.rules.values)}"
        self.words = f"Whenever you can, make {where}." if always else f"Never make {where}, unless you must."

    @property
    def changed(self) -> Estimate:
        """The share of the free player's moves, passes included, that the condition would not have let it make."""
        return rate(self._totals[HIDDEN_MOVES])

    @property
    def changed_a_round(self) -> Estimate:
        rounds_a_deal = self._job.players * self._job.rules.rounds
        return mean(out_of(self._totals[HIDDEN_MOVES], self._totals.deals, rounds_a_deal), 1, (0, float("inf")))


def read_policy(rules: Rules, never: Any, always: Any) -> tuple[Condition, bool]:
    if (never is None) == (always is None):
        raise InputError("give one condition, either as never or as always")
    with located("never" if always is None else "always"):
        return read_condition(never if always is None else always, rules), always is not None


def what_if(lab: "Lab", never: Any = None, always: Any = None) -> WhatIf:
    """The what-if of a lab's first player."""
    condition, is_always = read_policy(lab.rules, never, always)
    player = lab.bot(lab.players[0])
    job = dataclasses.replace(lab.contest(held(player, condition, is_always), player), observer=HIDING)
    totals = lab.totals(job, "Playing a what-if", lambda pilot: [Comparison(job, pilot).gain])
    return WhatIf(job, totals, condition, is_always)
