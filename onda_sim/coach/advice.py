"""Ranks every choice of a position. All choices meet the same imagined deals, so differences are paired."""

import dataclasses
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..engine.rollouts import MARGIN, SCORE, WIN
from ..formats.choices import ESTIMATES
from ..formats.notation import choice_json
from ..formats.rules import Rules
from ..game.moves import Packed
from ..game.state import Observation
from ..stats.estimates import Estimate
from .choices import legal_choices
from .judge import Judge
from .playouts import Playouts

GOALS = {"margin": MARGIN, "win": WIN}
_ROUGH_ROLLOUTS = 30_000
_MAIN_ROLLOUTS = 90_000
_CONTENDERS = 12
_FEWEST_DEALS, _MOST_DEALS = 40, 20_000


@dataclass(frozen=True)
class Advice:
    """One choice, measured against the first. Without the game's scores, `win` and `win_loss` are None."""

    choice: Packed
    score: float
    margin: Estimate
    win: Estimate | None
    loss: Estimate  # of margin
    win_loss: Estimate | None
    why: str | None = None  # how the first choice differs, for the best few of those that are clearly behind it
    is_checklists: bool = False

    def to_json(self) -> dict[str, Any]:
        found = {**choice_json(self.choice), "score": self.score}
        for name in ESTIMATES:
            estimate = getattr(self, name)
            found |= {name: estimate and estimate.value, f"{name}_ci": estimate and [estimate.low, estimate.high]}
        return {**found, "deals": self.margin.n, "why": self.why, "checklist": self.is_checklists}


def _less(whole: Estimate, loss: Estimate, least: float = -math.inf, most: float = math.inf) -> Estimate:
    value, half = whole.value - loss.value, math.hypot(whole.half_width, loss.half_width)
    value, low, high = (min(max(end, least), most) for end in (value, value - half, value + half))
    return Estimate(value, low, high, loss.n, loss.deals)


def _deals_within(rollouts: int, choices: int) -> int:
    return min(max(rollouts // choices, _FEWEST_DEALS), _MOST_DEALS)


class Ranking:
    """The choices of one position, best first by `goal`. Without a goal, the first is the judge's pick, as in a hint.

    With many choices and no number of `deals`, only the contenders get many deals.
    """

    def __init__(self, judge: Judge, observation: Observation, rules: Rules, deals: int | None, goal: int | None):
        self._judge, self._observation, self._rules = judge, observation, rules
        picked, choices = judge.pick(observation, rules), legal_choices(observation)
        self._first = picked.best if goal is None else None
        self.goal = MARGIN if not judge.knows_scores else goal or picked.goal
        if deals or len(choices) <= _CONTENDERS:
            ranked = self._measured(choices, range(deals or _deals_within(_MAIN_ROLLOUTS, len(choices))))
        else:
            ranked = self._of_many(choices, list(dict.fromkeys([picked.best, *picked.by_points]))[:_CONTENDERS])
        unknown: dict[str, Any] = {} if judge.knows_scores else {"win": None, "win_loss": None}
        second_opinion = judge.reasons(observation, rules).its_choice
        self.advice = [
            dataclasses.replace(one, is_checklists=one.choice in second_opinion, **unknown) for one in ranked
        ]

    def _play(self, choices: Sequence[Packed], worlds: range) -> Playouts:
        return Playouts(self._judge.rollouts, self._observation, self._rules, choices, worlds)

    def _measured(self, choices: Sequence[Packed], worlds: range) -> list[Advice]:
        playouts, found = self._play(choices, worlds), []
        reasons = self._judge.reasons(self._observation, self._rules)
        ranked = sorted(playouts.ranked(self.goal), key=lambda choice: choice != self._first)
        for place, choice in enumerate(ranked):
            margin, win = [playouts.value(figure, choice) for figure in (MARGIN, WIN)]
            loss, win_loss = [playouts.loss(figure, choice, ranked[0]) for figure in (MARGIN, WIN)]
            explained = 0 < place < _CONTENDERS
            why = reasons.why_better(playouts, ranked[0], choice, self.goal) if explained else None
            found.append(Advice(choice, playouts.average(SCORE, choice), margin, win, loss, win_loss, why))
        return found

    def _worth(self, one: Advice) -> tuple[float, float]:
        return one.win.value if one.win and self.goal == WIN else one.margin.value, one.margin.value

    def _of_many(self, choices: list[Packed], contenders: list[Packed]) -> list[Advice]:
        """Measures the contenders, and on other deals any further choice that looks better on its few."""
        few, many = _deals_within(_ROUGH_ROLLOUTS, len(choices)), _deals_within(_MAIN_ROLLOUTS, 2 * _CONTENDERS)
        rough = self._play(choices, range(few))
        others = [one for one in rough.ranked(self.goal) if one not in contenders]
        contenders += [one for one in others if rough.loss(self.goal, one, contenders[0]).low < 0][:_CONTENDERS]
        while True:
            best, *close = self._measured(contenders, range(few, few + many))
            rest = [_measured_against(best, choice, rough) for choice in others if choice not in contenders]
            ahead = [one.choice for one in rest if self._worth(one) > self._worth(best)]
            if not ahead:
                return [best, *sorted([*close, *rest], key=self._worth, reverse=True)]
            contenders += ahead


def _measured_against(best: Advice, choice: Packed, playouts: Playouts) -> Advice:
    """A choice with few deals: the best's figures less the paired loss, which is surer than its own mean."""
    loss, win_loss = (playouts.loss(figure, choice, best.choice) for figure in (MARGIN, WIN))
    win = best.win and _less(best.win, win_loss, 0, 1)
    return Advice(choice, playouts.average(SCORE, choice), _less(best.margin, loss), win, loss, win_loss)
