"""Picks the best choice of a position by successive halving.

It plays only the imagined deals with negative numbers. Everything is measured on the others, so a choice that was
picked for a lucky sample is not flattered by it.
"""

import math
from dataclasses import dataclass

import numpy as np

from ..engine.rollouts import MARGIN, OUTCOME_WORDS, WIN, WIN_PARTS
from ..formats.rules import Rules
from ..game.cards import remove
from ..game.moves import LAY_JOKERS, Kind, Packed, jokers_in
from ..game.planning import plays_needed
from ..game.scoring import MARGIN_UNIT
from ..game.state import Observation
from ..jit.primitives import popcount
from ..jobs.rollouts import Rollouts
from .choices import legal_choices
from .playouts import CLEAR_WIN_GAIN, Playouts

_KINDS = (Kind.ANY, Kind.PASS, Kind.PLAIN_PLAY, Kind.WILD_PLAY, Kind.TURN, Kind.BOMB)
_ROLLOUTS_A_CANDIDATE, _FEWEST_CANDIDATES = 110, 8
_HEAD_START = 12 * MARGIN_UNIT  # of the judge's own choice, in margin summed over the deals
_HOPELESS, _DEALS_TO_TELL = 3.0, 30  # standard errors behind the leader, after at least so many deals
_WIN_TEST_SHARE = 1 / 8  # of the budget: the fresh deals in which the surest winner meets the best for points


@dataclass(frozen=True)
class Pick:
    by_points: list[Packed]  # the candidates, best first; those that were dropped early are in rough order
    best: Packed  # the first of them, unless another clearly wins the game more often

    @property
    def goal(self) -> int:
        """The figure in which `best` is best."""
        return MARGIN if self.best == self.by_points[0] else WIN


def _by_promise(observation: Observation) -> list[Packed]:
    """Every legal choice. First come those that leave the shortest plan, and those that only swap a suit come last."""

    def promise(choice: Packed) -> tuple[float, int]:
        code, cards, _ = choice
        left = remove(observation.hand, cards & observation.hand)
        return plays_needed(left) + 0.75 * jokers_in(max(code, 0)), popcount(left)

    firsts: dict[tuple[int, int], Packed] = {}
    twins = []
    for choice in sorted(legal_choices(observation), key=promise):
        code, cards, _ = choice
        if firsts.setdefault((code, cards if code == LAY_JOKERS else 0), choice) != choice:
            twins.append(choice)
    return [*firsts.values(), *twins]


def _hopeless(margins: np.ndarray, leader: int) -> np.ndarray:
    """For each column of margins by deal, whether it is far behind the leader's."""
    gaps = margins[:, [leader]] - margins
    far_behind = gaps.mean(axis=0) * math.sqrt(len(gaps)) > _HOPELESS * gaps.std(axis=0)
    return far_behind & (len(gaps) >= _DEALS_TO_TELL)


def pick_by_halving(rollouts: Rollouts, observation: Observation, rules: Rules, budget: int) -> Pick:
    """Picks in stages. Each keeps the better half by margin, and the choice that wins the game most often."""
    favourites = rollouts.preferred(observation, [kinds.value for kinds in _KINDS])
    width = max(budget // _ROLLOUTS_A_CANDIDATE, _FEWEST_CANDIDATES)
    alive = list(dict.fromkeys([*favourites, *_by_promise(observation)]))[:width]
    outcomes, dropped = np.zeros((0, len(alive), OUTCOME_WORDS), np.int64), list[Packed]()
    stages, surest = max(math.ceil(math.log2(len(alive))), 2), 0
    for _ in range(stages):
        if len(alive) == 1:
            break
        deals, used = max(budget // (stages * len(alive)), 1), len(outcomes)
        outcomes = np.concatenate([outcomes, rollouts.play(observation, alive, range(-used - deals, -used))])
        margins, wins = outcomes[:, :, MARGIN], outcomes[:, :, WIN].mean(axis=0) / WIN_PARTS
        worth = margins.sum(axis=0) + [_HEAD_START * int(choice == favourites[0]) for choice in alive]
        order = np.argsort(-worth, kind="stable").tolist()
        hopeless, half = _hopeless(margins, order[0]), max((len(alive) + 1) // 2, 2)
        kept = [place for place in order[:half] if not hopeless[place]]
        winner = max(order, key=lambda place: wins[place])
        if wins[winner] < wins[order[0]] + CLEAR_WIN_GAIN:
            winner = order[0]
        if winner not in kept:
            kept.append(winner)
        dropped = [alive[place] for place in order if place not in kept] + dropped
        alive, outcomes, surest = [alive[place] for place in kept], outcomes[:, kept], kept.index(winner)
    best = alive[0]
    if surest:
        fresh = range(-len(outcomes) - int(budget * _WIN_TEST_SHARE), -len(outcomes))
        if Playouts(rollouts, observation, rules, [best, alive[surest]], fresh).wins_more(alive[surest], best):
            best = alive[surest]
    return Pick([*alive, *dropped], best)
