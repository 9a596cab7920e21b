"""What `search` reads into the others' passes, and how it values the end of a round."""

import math
from typing import Any

from expert_senses import better

from onda_sim import Action, View

MOST_GUESSES = 8
LUCK_A_ROUND = 2.0  # points; the lead that makes a win e times as likely with one round to go


def odd_passes(view: View, world: Any) -> int:
    """How often the others passed although the cards imagined for them could have beaten the table."""
    tide, count = int(view.tide), 0
    for past in view.history:
        tide ^= past.action == Action.TURN
    lying = view.history[0]
    for past in view.history:
        if past.action != Action.PASS:
            lying, tide = past, tide ^ (past.action == Action.TURN)
        elif past.seat != view.seat:
            count += bool(better(world.hand_of(past.seat).formations(lying.shape, lying.length), lying.low, tide))
    return count


def likely_world(view: View) -> Any:
    params = view.params
    world = view.imagine(params.me, params.others, chosen_jokers=True)
    for _ in range(MOST_GUESSES - 1):
        if not view.history or view.random() < params.patience ** odd_passes(view, world):
            break
        world = view.imagine(params.me, params.others, chosen_jokers=True)
    return world


def worth_of(view: View, outcome: Any) -> float:
    """In points: partly the margin, and partly the chance to win the game from the new scores."""
    spread = LUCK_A_ROUND * math.sqrt(view.rules.rounds - view.round - 1) + 0.5
    own, odds = view.score + outcome.score, 0.0
    for other in view.others:
        odds += math.exp(min((other.score + outcome.score_of(other.seat) - own) / spread, 30.0))
    winning = 4 * max(spread, LUCK_A_ROUND) / (1 + odds)
    return view.params.ambition * winning + (1 - view.params.ambition) * outcome.margin
