"""Points, margins and wins, and the range that they can take."""

from ..jit.declare import jitable, jitable_rare
from ..jit.primitives import select
from .cards import Bitboard, count_of
from .options import RuleSet
from .state import GameState, Observation

MARGIN_UNIT = 12  # margins are counted in twelfths, which makes them whole at every table size
WIN_UNIT = 60  # a win that two to five players share is still whole


@jitable_rare
def penalty_by_value(rules: RuleSet, hand: Bitboard) -> int:
    penalty = 0
    for value in range(1, rules.values + 1):
        penalty += rules.card_penalties[value - 1] * count_of(hand, value)
    return penalty


@jitable
def next_leader_after(observation: Observation, points: list[int], went_out: int) -> int:
    """Who leads the next round, if this one adds these points to the scores."""
    rules, scores = observation.rules, observation.scores
    if rules.winner_leads:
        return went_out
    leader = (observation.now.first_leader + 1) % rules.players
    for step in range(2, rules.players + 1 if rules.loser_leads else 0):
        seat = (observation.now.first_leader + step) % rules.players
        if scores[seat] + points[seat] < scores[leader] + points[leader]:
            leader = seat
    return leader


@jitable
def score_round(state: GameState) -> None:
    now, rules = state.observation.now, state.observation.rules
    for seat in range(rules.players):
        left = now.hand_sizes[seat]
        flat = rules.flat_card_penalty
        for_cards = flat * left if flat >= 0 else penalty_by_value(rules, state.hidden.hands[seat])
        now.points[seat] = select(left, -for_cards - rules.joker_penalty * now.joker_counts[seat], rules.out_bonus)


def score_range(rules: RuleSet) -> tuple[int, int]:
    """The fewest and the most points that a round can give. A joker may end as a hand card, after a turn."""
    dearest = max(rules.card_penalties)
    worst = dearest * (rules.hand_size - rules.jokers) + max(rules.joker_penalty, dearest) * rules.jokers
    return -worst, rules.out_bonus


@jitable
def margin_units(scores: list[int], players: int, seat: int) -> int:
    """A seat's score minus the mean of the others', in `MARGIN_UNIT`s."""
    total = 0
    for other in range(players):
        total += scores[other]
    return (scores[seat] * players - total) * (MARGIN_UNIT // (players - 1))


@jitable
def round_margin(observation: Observation, seat: int) -> int:
    return margin_units(observation.now.points, observation.rules.players, seat)


@jitable
def win_units(scores: list[int], players: int, seat: int) -> int:
    """A seat's share of the win at these final scores, in `WIN_UNIT`s."""
    level = 0
    for other in range(players):
        if scores[other] > scores[seat]:
            return 0
        level += scores[other] == scores[seat]
    return WIN_UNIT // level
