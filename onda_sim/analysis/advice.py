"""Ranks the choices of a position by rollouts. All choices meet the same imagined deals, so differences are paired."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..engine.rollouts import MARGIN, SCORE, WIN
from ..formats.rules import Rules
from ..game.movegen import MOST_LISTED, list_choices, list_moves
from ..game.moves import LAY_JOKERS, MOVE_WORDS, Kind, Packed
from ..game.state import LAYING_JOKERS, Observation
from ..jobs.rollouts import Rollouts
from ..stats.estimates import Estimate
from .playouts import Playouts
from .reasons import why_better

GOALS = {"margin": MARGIN, "win": WIN}
_PILOT_ROLLOUTS = 30_000
_MAIN_ROLLOUTS = 90_000
_CONTENDERS = 12
_FEWEST_DEALS, _MOST_DEALS = 40, 20_000


@dataclass(frozen=True)
class Advice:
    choice: Packed
    score: float
    margin: Estimate
    win: Estimate
    loss: Estimate  # of margin, against the first choice
    win_loss: Estimate
    why: str | None = None  # how the first choice differs, for the best few of those that are clearly behind it
    is_checklists: bool = False


def legal_choices(observation: Observation) -> list[Packed]:
    """The legal moves, or the joker choices."""
    room = np.empty((MOST_LISTED, MOVE_WORDS), np.int64)
    if observation.now.phase == LAYING_JOKERS:
        count = list_choices(observation.hand, observation.rules.jokers, room.ctypes.data)
        return [(LAY_JOKERS, cards, 0) for cards in room[:count, 1].tolist()]
    return [tuple(move) for move in room[: list_moves(observation, int(Kind.ANY), room.ctypes.data)].tolist()]


def _advice(observation: Observation, playouts: Playouts, goal: int) -> list[Advice]:
    ranked, found = playouts.ranked(goal), []
    for place, choice in enumerate(ranked):
        margin, win = [playouts.value(figure, choice) for figure in (MARGIN, WIN)]
        loss, win_loss = [playouts.loss(figure, choice, ranked[0]) for figure in (MARGIN, WIN)]
        why = why_better(observation, playouts, ranked[0], choice, goal) if 0 < place < _CONTENDERS else None
        found.append(Advice(choice, playouts.average(SCORE, choice), margin, win, loss, win_loss, why))
    return found


def _less(whole: Estimate, loss: Estimate, least: float = -math.inf, most: float = math.inf) -> Estimate:
    value, half = whole.value - loss.value, math.hypot(whole.half_width, loss.half_width)
    value, low, high = (min(max(end, least), most) for end in (value, value - half, value + half))
    return Estimate(value, low, high, loss.n, loss.deals)


def _measured_against(best: Advice, choice: Packed, playouts: Playouts) -> Advice:
    """A choice with few deals: the best's figures less the paired loss, which is surer than its own mean."""
    loss, win_loss = (playouts.loss(figure, choice, best.choice) for figure in (MARGIN, WIN))
    return Advice(
        choice,
        playouts.average(SCORE, choice),
        _less(best.margin, loss),
        _less(best.win, win_loss, 0, 1),
        loss,
        win_loss,
    )


def _deals_within(rollouts: int, choices: int) -> int:
    return min(max(rollouts // choices, _FEWEST_DEALS), _MOST_DEALS)


def rank_choices(
    rollouts: Rollouts, observation: Observation, rules: Rules, deals: int | None = None, goal: int = MARGIN
) -> list[Advice]:
    """Best first. With many choices, a pilot decides which get the most deals; its own deals are then thrown away."""

    def play(choices: Sequence[Packed], worlds: range) -> Playouts:
        return Playouts(rollouts, observation, rules, choices, worlds)

    def worth(one: Advice) -> tuple[float, float]:
        return one.win.value if goal == WIN else one.margin.value, one.margin.value

    choices = legal_choices(observation)
    if deals or len(choices) <= _CONTENDERS:
        return _advice(observation, play(choices, range(deals or _deals_within(_MAIN_ROLLOUTS, len(choices)))), goal)
    few, many = _deals_within(_PILOT_ROLLOUTS, len(choices)), _deals_within(_MAIN_ROLLOUTS, 2 * _CONTENDERS)
    order, rough = play(choices, range(-few, 0)).ranked(goal), play(choices, range(few))
    # Any other that looks as good on its few deals is measured properly too, on deals that did not flatter it.
    favourite = next(choice for choice in rough.ranked(goal) if choice in order[:_CONTENDERS])
    rivals = [one for one in order[_CONTENDERS:] if rough.loss(goal, one, favourite).low < 0][:_CONTENDERS]
    contenders = order[:_CONTENDERS] + rivals
    while True:
        best, *close = _advice(observation, play(contenders, range(few, few + many)), goal)
        rest = [_measured_against(best, choice, rough) for choice in order if choice not in contenders]
        ahead = [one.choice for one in rest if worth(one) > worth(best)]
        if not ahead:
            return sorted([best, *close, *rest], key=worth, reverse=True)
        contenders += ahead
