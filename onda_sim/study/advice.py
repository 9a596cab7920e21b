"""Ranks the choices of a position by rollouts."""

from dataclasses import dataclass

import numpy as np

from ..engine.tally import Moments
from ..formats.rules import Rules
from ..game.movegen import MOST_LISTED, list_choices, list_moves
from ..game.moves import LAY_JOKERS, MOVE_WORDS, Kind, Packed
from ..game.scoring import MARGIN_UNIT
from ..game.state import LAYING_JOKERS, Observation
from ..jobs.rollouts import Rollouts
from ..stats.estimates import Estimate, mean
from .standings import effect_limits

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


def legal_choices(observation: Observation) -> list[Packed]:
    """The legal moves, or the joker choices."""
    room = np.empty((MOST_LISTED, MOVE_WORDS), np.int64)
    if observation.now.phase == LAYING_JOKERS:
        count = list_choices(observation.hand, observation.rules.jokers, room.ctypes.data)
        return [(LAY_JOKERS, cards, 0) for cards in room[:count, 1].tolist()]
    return [tuple(move) for move in room[: list_moves(observation, int(Kind.ANY), room.ctypes.data)].tolist()]


def _measure(
    rollouts: Rollouts, observation: Observation, rules: Rules, choices: list[Packed], worlds: range
) -> list[Advice]:
    sums, step, deals = np.zeros((3, len(choices)), np.int64), max(1, _ROLLOUTS_AT_ONCE // len(choices)), len(worlds)
    for start in range(0, deals, step):
        scores, margins = rollouts.play(observation, choices, worlds[start : start + step]).transpose(2, 0, 1)
        sums += [scores.sum(axis=0), margins.sum(axis=0), (margins * margins).sum(axis=0)]
    advice = [
        Advice(
            choice,
            score / deals,
            mean(Moments(deals, deals, total, deals, total, squares), MARGIN_UNIT, effect_limits(rules)),
        )
        for choice, (score, total, squares) in zip(choices, sums.T.tolist(), strict=True)
    ]
    return sorted(advice, key=lambda one: -one.margin.value)


def _deals_within(rollouts: int, choices: int) -> int:
    return min(max(rollouts // choices, _FEWEST_DEALS), _MOST_DEALS)


def rank_choices(rollouts: Rollouts, observation: Observation, rules: Rules, deals: int | None = None) -> list[Advice]:
    """Best first. With many choices, a pilot decides which get the most deals; its own deals are then thrown away."""
    choices = legal_choices(observation)
    if deals or len(choices) <= _CONTENDERS:
        return _measure(
            rollouts, observation, rules, choices, range(deals or _deals_within(_MAIN_ROLLOUTS, len(choices)))
        )
    few = _deals_within(_PILOT_ROLLOUTS, len(choices))
    order = [one.choice for one in _measure(rollouts, observation, rules, choices, range(-few, 0))]
    found = _measure(rollouts, observation, rules, order[_CONTENDERS:], range(few))
    many = range(_deals_within(_MAIN_ROLLOUTS, 2 * _CONTENDERS))
    best = _measure(rollouts, observation, rules, order[:_CONTENDERS], many)
    # Any other that looks as good on its few deals is measured properly too, on deals that did not flatter it.
    rivals = [one for one in found if one.margin.high > best[0].margin.value][:_CONTENDERS]
    if rivals:
        best += _measure(rollouts, observation, rules, [one.choice for one in rivals], range(few, few + len(many)))
    return sorted(best + [one for one in found if one not in rivals], key=lambda one: -one.margin.value)
