"""The chance to win the game between rounds, among players of equal strength.

Each seat's total is projected to the end of the game, with a bonus for each first lead that it has still to come. Its
odds fall with its gap to the best projection, and fall more slowly while more rounds are left.
`python -m onda_sim.agent.train.win_fit` fits the constants to games of `expert`, and checks their calibration.
"""

from typing import Any, NamedTuple

from ..jit.declare import jitable, jitable_cold
from .options import MAX_PLAYERS, MIN_PLAYERS, RuleSet
from .scoring import next_leader_after
from .state import Observation


class WinModel(NamedTuple):
    spreads: tuple[float, ...]  # by table size: the gap, in stakes, that halves the odds with one round left
    lead_worths: tuple[float, ...]  # by table size: what leading a round's first trick is worth, in stakes
    growth: float  # the spread grows with this power of the rounds left
    tail: float  # large gaps are harder to close than halving alone would say
    hand_power: float  # the stake grows with this power of the hand's size
    joker_share: float  # and by this share of what the jokers can cost
    bonus_share: float  # and of the bonus for going out


FITTED = WinModel((0.907, 0.913, 0.933, 0.886), (0.672, 0.563, 0.776, 0.827), 0.459, 0.093, 0.245, 0.058, 0.374)
_NO_POINTS: Any = (0,) * MAX_PLAYERS


@jitable
def stake(model: WinModel, rules: RuleSet) -> float:
    """The points that a round is played for: the unit in which gaps are the same under all rules."""
    cards = (rules.hand_size - rules.jokers) ** model.hand_power
    card_penalty = 0.0
    for index in range(rules.values):
        card_penalty += rules.card_penalties[index] / rules.values
    extras = model.joker_share * rules.jokers * rules.joker_penalty + model.bonus_share * rules.out_bonus
    return cards * card_penalty + extras


@jitable
def leads_to_come(rules: RuleSet, seat: int, rounds_left: int, next_leader: int) -> int:
    """How many more rounds a seat leads. Where the winner or the loser leads the next, only one lead is known."""
    wait = (seat - next_leader) % rules.players
    if rules.winner_leads or rules.loser_leads:
        return int(wait == 0 and rounds_left > 0)
    return (rounds_left - wait + rules.players - 1) // rules.players


@jitable
def odds(model: WinModel, spreads_behind: Any) -> Any:
    """A seat's odds against the one that is best placed. It takes a number or an array."""
    return 2.0 ** (-spreads_behind * (1 + model.tail * spreads_behind))


@jitable_cold
def _chance(scores: list[int], points: list[int], rules: RuleSet, seat: int, left: int, next_leader: int) -> float:
    """A seat's chance to win, where the totals are `scores` plus `points`."""
    size, unit = rules.players - MIN_PLAYERS, stake(FITTED, rules)
    lead_worth, spread = FITTED.lead_worths[size] * unit, FITTED.spreads[size] * unit * max(left, 1) ** FITTED.growth
    best, own, everyone = -1e18, 0.0, 0.0
    for other in range(rules.players):
        best = max(best, scores[other] + points[other] + lead_worth * leads_to_come(rules, other, left, next_leader))
    for other in range(rules.players):
        gap = best - (scores[other] + points[other] + lead_worth * leads_to_come(rules, other, left, next_leader))
        share = odds(FITTED, gap / spread) if left > 0 and spread > 0 else 1.0 if gap == 0 else 0.0
        everyone += share
        if other == seat:
            own = share
    return own / everyone


@jitable
def win_chance(totals: list[int], rules: RuleSet, seat: int, rounds_left: int, next_leader: int) -> float:
    """A seat's expected share of the win. With no round left it is exact, and tied seats share it."""
    return _chance(totals, _NO_POINTS, rules, seat, rounds_left, next_leader)


@jitable
def win_chance_after(observation: Observation, points: Any, went_out: int, seat: int) -> float:
    """A seat's chance to win if the round in progress ends with these points."""
    rules, played = observation.rules, observation.round_number + 1
    next_leader = next_leader_after(observation, points, went_out)
    return _chance(observation.scores, points, rules, seat, rules.rounds - played, next_leader)


@jitable
def win_chance_after_round(observation: Observation, seat: int) -> float:
    """A seat's chance to win after a round that is over, and whose points are not yet added to the scores."""
    return win_chance_after(observation, observation.now.points, observation.now.seat, seat)
