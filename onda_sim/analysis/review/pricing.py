"""Prices one decision from what its player knew.

The alternative is picked on some imagined deals and measured on others, so a lucky sample is not called a mistake.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...engine.rollouts import MARGIN
from ...formats.rules import Rules
from ...game.cards import remove
from ...game.movegen import MOST_FAMILIES, list_families
from ...game.moves import MOVE_WORDS, Kind, Packed, jokers_in
from ...game.options import MAX_JOKERS
from ...game.planning import plays_needed
from ...game.scoring import MARGIN_UNIT
from ...game.state import LAYING_JOKERS, Observation
from ...jit.primitives import popcount
from ...jobs.rollouts import Rollouts
from ...stats.estimates import Estimate
from ..advice import Advice, Trial, legal_choices

JUDGE = "expert:to_win=false"  # prices are in points, so it must play for them even where the game is decided
ROLLOUTS_A_DECISION = 3000
FEWEST_TO_SEARCH = 600  # with fewer rollouts, the judge's own choice is a better alternative than any they would find
GRADES = {"blunder": 1.2, "mistake": 0.6, "inaccuracy": 0.2}  # the least loss of each, under the default scoring
NO_LOSS = Estimate(0.0, 0.0, 0.0, 0, 0)
_USUAL_STAKE = 12  # the points between a round's best and worst score, by the default rules
_KINDS = (Kind.ANY, Kind.PASS, Kind.PLAIN_PLAY, Kind.WILD_PLAY, Kind.TURN, Kind.BOMB)
_ROLLOUTS_A_CANDIDATE = 70
_HEAD_START = 12 * MARGIN_UNIT  # of the judge's own choice, in margin summed over the deals
_MEASURING_SHARE = 1 / 3


@dataclass(frozen=True)
class Price:
    choice: Packed
    rival: Packed  # the alternative that was picked; the choice itself if none looked better
    gap: Estimate  # the rival's margin less the choice's. It may be below 0, which keeps sums of gaps unbiased
    grade: str | None

    @property
    def best(self) -> Packed:
        return self.rival if self.gap.value > 0 else self.choice

    @property
    def loss(self) -> Estimate:
        gap = self.gap
        return Estimate(max(gap.value, 0.0), max(gap.low, 0.0), max(gap.high, 0.0), gap.n, gap.deals)


def has_choice(observation: Observation) -> bool:
    if observation.now.phase != LAYING_JOKERS:
        families = np.empty((MOST_FAMILIES, MOVE_WORDS), np.int64)
        if list_families(observation, Kind.ANY.value, MAX_JOKERS, families.ctypes.data) > 1:
            return True
    return len(legal_choices(observation)) > 1


def grade_limits(rules: Rules) -> dict[str, float]:
    """Where a round is played for more points, a mistake must cost more."""
    least, most = rules.score_range()
    return {name: loss * max(most - least, 1) / _USUAL_STAKE for name, loss in GRADES.items()}


def _by_promise(observation: Observation) -> list[Packed]:
    """Every legal choice. First come those that leave the shortest plan, and those that only swap a suit come last."""

    def promise(choice: Packed) -> tuple[float, int]:
        code, cards, _ = choice
        left = remove(observation.hand, cards & observation.hand)
        return plays_needed(left) + 0.75 * jokers_in(max(code, 0)), popcount(left)

    firsts: dict[tuple[int, int], Packed] = {}
    twins = []
    for choice in sorted(legal_choices(observation), key=promise):
        if firsts.setdefault((choice[0], choice[1] if choice[0] < 0 else 0), choice) != choice:
            twins.append(choice)
    return [*firsts.values(), *twins]


def shortlist(
    rollouts: Rollouts, observation: Observation, budget: int, count: int, also: Sequence[Packed] = ()
) -> list[Packed]:
    """The `count` best choices, by successive halving on deals with negative numbers, which nothing is measured on."""
    favourites = rollouts.preferred(observation, [kinds.value for kinds in _KINDS])
    width = max(budget // _ROLLOUTS_A_CANDIDATE, count + len(_KINDS))
    alive = list(dict.fromkeys([*favourites, *also, *_by_promise(observation)]))[:width]
    worth, used = dict.fromkeys(alive, 0) | {favourites[0]: _HEAD_START}, 0
    stages = max(math.ceil(math.log2(len(alive) / count)), 0)
    for _ in range(stages):
        deals = max(budget // (stages * len(alive)), 1)
        margins = rollouts.play(observation, alive, range(-used - deals, -used))[:, :, MARGIN].sum(axis=0)
        for choice, margin in zip(alive, margins.tolist(), strict=True):
            worth[choice] += margin
        used += deals
        alive = sorted(alive, key=lambda choice: -worth[choice])[: max((len(alive) + 1) // 2, count)]
    return alive


def quick_advice(rollouts: Rollouts, observation: Observation, rules: Rules, budget: int, count: int) -> list[Advice]:
    """The few best choices, best first, within a budget of rollouts."""
    choices = shortlist(rollouts, observation, budget // 2, count)
    return Trial(rollouts, observation, rules, choices, range(max(budget // 2 // len(choices), 2))).advice(MARGIN)


def measure(
    rollouts: Rollouts, observation: Observation, rules: Rules, choice: Packed, rival: Packed, deals: int
) -> Price:
    if rival == choice:
        return Price(choice, choice, NO_LOSS, None)
    gap = Trial(rollouts, observation, rules, [rival, choice], range(max(deals, 2))).loss(MARGIN, choice, rival)
    reached = [name for name, least in grade_limits(rules).items() if gap.value >= least]
    return Price(choice, rival, gap, reached[0] if reached and gap.sign() > 0 else None)


def rollouts_to_measure_in(deals: int) -> int:
    """The budget at which `price` measures in about so many deals."""
    with_search = round(2 * deals / _MEASURING_SHARE)
    return with_search if with_search >= FEWEST_TO_SEARCH else 2 * deals


def price(rollouts: Rollouts, observation: Observation, rules: Rules, choice: Packed, budget: int) -> Price:
    if budget < FEWEST_TO_SEARCH:
        return measure(rollouts, observation, rules, choice, rollouts.preferred(observation)[0], budget // 2)
    measuring = int(budget * _MEASURING_SHARE)
    (rival,) = shortlist(rollouts, observation, budget - measuring, 1, [choice])
    return measure(rollouts, observation, rules, choice, rival, measuring // 2)
