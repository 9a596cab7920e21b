"""Ranks the choices of a position by rollouts. All choices meet the same imagined deals, so differences are paired."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..engine.rollouts import CHANCE_UNIT, MARGIN, OUTCOME_WORDS, SCORE, WIN
from ..engine.tally import Moments
from ..formats.rules import Rules
from ..game.movegen import MOST_LISTED, list_choices, list_moves
from ..game.moves import LAY_JOKERS, MOVE_WORDS, Kind, Packed
from ..game.scoring import MARGIN_UNIT
from ..game.state import LAYING_JOKERS, Observation
from ..jobs.rollouts import Rollouts
from ..lab.standings import effect_limits
from ..stats.estimates import Estimate, mean, rate

GOALS = {"margin": MARGIN, "win": WIN}
_PILOT_ROLLOUTS = 30_000
_MAIN_ROLLOUTS = 90_000
_CONTENDERS = 12
_FEWEST_DEALS, _MOST_DEALS = 40, 20_000
_ROLLOUTS_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class Advice:
    choice: Packed
    score: float
    margin: Estimate
    win: Estimate
    loss: Estimate  # of margin, against the first choice
    win_loss: Estimate


def legal_choices(observation: Observation) -> list[Packed]:
    """The legal moves, or the joker choices."""
    room = np.empty((MOST_LISTED, MOVE_WORDS), np.int64)
    if observation.now.phase == LAYING_JOKERS:
        count = list_choices(observation.hand, observation.rules.jokers, room.ctypes.data)
        return [(LAY_JOKERS, cards, 0) for cards in room[:count, 1].tolist()]
    return [tuple(move) for move in room[: list_moves(observation, int(Kind.ANY), room.ctypes.data)].tolist()]


def one_a_deal(deals: int, total: float, squares: float) -> Moments:
    """The sums of a figure that was observed once in each deal."""
    return Moments(deals, deals, int(total), deals, int(total), int(squares))


class Trial:
    """Some choices, each played out in the same imagined deals."""

    def __init__(
        self, rollouts: Rollouts, observation: Observation, rules: Rules, choices: Sequence[Packed], worlds: range
    ) -> None:
        self.deals, self._limits = len(worlds), effect_limits(rules)
        self._index = {choice: index for index, choice in enumerate(choices)}
        self._totals = np.zeros((len(choices), OUTCOME_WORDS), np.int64)
        self._products = {figure: np.zeros((len(choices), len(choices))) for figure in GOALS.values()}
        step = max(1, _ROLLOUTS_AT_ONCE // len(choices))
        for start in range(0, self.deals, step):
            outcomes = rollouts.play(observation, choices, worlds[start : start + step])
            self._totals += outcomes.sum(axis=0)
            for figure, products in self._products.items():
                by_world = outcomes[:, :, figure].astype(float)
                products += by_world.T @ by_world

    def ranked(self, goal: int) -> list[Packed]:
        """Best first. Where the game is as good as won or lost, the margin breaks the tie."""
        totals = self._totals.tolist()
        return sorted(self._index, key=lambda one: (-totals[self._index[one]][goal], -totals[self._index[one]][MARGIN]))

    def score(self, choice: Packed) -> float:
        return int(self._totals[self._index[choice], SCORE]) / self.deals

    def value(self, figure: int, choice: Packed) -> Estimate:
        at = self._index[choice]
        sums = one_a_deal(self.deals, self._totals[at, figure], self._products[figure][at, at])
        return rate(sums, CHANCE_UNIT) if figure == WIN else mean(sums, MARGIN_UNIT, self._limits)

    def loss(self, figure: int, choice: Packed, best: Packed) -> Estimate:
        """What `choice` costs against `best`, deal by deal."""
        if choice == best:
            return Estimate(0.0, 0.0, 0.0, self.deals, self.deals)
        one, other, products = self._index[choice], self._index[best], self._products[figure]
        squares = products[one, one] + products[other, other] - 2 * products[one, other]
        sums = one_a_deal(self.deals, self._totals[other, figure] - self._totals[one, figure], squares)
        return mean(sums, CHANCE_UNIT, (-1, 1)) if figure == WIN else mean(sums, MARGIN_UNIT, self._limits)

    def advice(self, goal: int) -> list[Advice]:
        ranked = self.ranked(goal)
        return [
            Advice(
                choice,
                self.score(choice),
                *(self.value(figure, choice) for figure in (MARGIN, WIN)),
                *(self.loss(figure, choice, ranked[0]) for figure in (MARGIN, WIN)),
            )
            for choice in ranked
        ]


def _less(whole: Estimate, loss: Estimate, least: float = -math.inf, most: float = math.inf) -> Estimate:
    value, half = whole.value - loss.value, math.hypot(whole.half_width, loss.half_width)
    value, low, high = (min(max(end, least), most) for end in (value, value - half, value + half))
    return Estimate(value, low, high, loss.n, loss.deals)


def _measured_against(best: Advice, choice: Packed, trial: Trial) -> Advice:
    """A choice with few deals: the best's figures less the paired loss, which is surer than its own mean."""
    loss, win_loss = (trial.loss(figure, choice, best.choice) for figure in (MARGIN, WIN))
    return Advice(
        choice, trial.score(choice), _less(best.margin, loss), _less(best.win, win_loss, 0, 1), loss, win_loss
    )


def _deals_within(rollouts: int, choices: int) -> int:
    return min(max(rollouts // choices, _FEWEST_DEALS), _MOST_DEALS)


def rank_choices(
    rollouts: Rollouts, observation: Observation, rules: Rules, deals: int | None = None, goal: int = MARGIN
) -> list[Advice]:
    """Best first. With many choices, a pilot decides which get the most deals; its own deals are then thrown away."""

    def trial(choices: Sequence[Packed], worlds: range) -> Trial:
        return Trial(rollouts, observation, rules, choices, worlds)

    def worth(one: Advice) -> tuple[float, float]:
        return one.win.value if goal == WIN else one.margin.value, one.margin.value

    choices = legal_choices(observation)
    if deals or len(choices) <= _CONTENDERS:
        return trial(choices, range(deals or _deals_within(_MAIN_ROLLOUTS, len(choices)))).advice(goal)
    few, many = _deals_within(_PILOT_ROLLOUTS, len(choices)), _deals_within(_MAIN_ROLLOUTS, 2 * _CONTENDERS)
    order, rough = trial(choices, range(-few, 0)).ranked(goal), trial(choices, range(few))
    # Any other that looks as good on its few deals is measured properly too, on deals that did not flatter it.
    favourite = next(choice for choice in rough.ranked(goal) if choice in order[:_CONTENDERS])
    rivals = [one for one in order[_CONTENDERS:] if rough.loss(goal, one, favourite).low < 0][:_CONTENDERS]
    contenders = order[:_CONTENDERS] + rivals
    while True:
        best, *close = trial(contenders, range(few, few + many)).advice(goal)
        rest = [_measured_against(best, choice, rough) for choice in order if choice not in contenders]
        ahead = [one.choice for one in rest if worth(one) > worth(best)]
        if not ahead:
            return sorted([best, *close, *rest], key=worth, reverse=True)
        contenders += ahead
