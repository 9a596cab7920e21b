"""Imagine the hidden cards many times, play the likeliest choices out in each, and take the one that ends best.

`rollouts` is the budget for one decision. `expert`'s judge picks the `width` choices to try, and its rating counts
as much as `trust` rollouts. The weaker half is dropped after each stage. `me` and `others` play the imagined rounds.
`ambition` goes from 0, playing for points, to 1, playing only to win the game.
"""

import math
from typing import Any

import numpy as np
from expert_senses import WEIGHTS, notice_jokers, notice_move, survey, weigh

from onda_sim import Action, Cards, Move, View

PARAMS = {
    "rollouts": 1600,
    "width": 8,
    "trust": 60.0,
    "ambition": 0.8,
    "me": "expert",
    "others": "expert",
    "weights": WEIGHTS,
}
HOPELESS = 2.5  # points below the judge's favourite
LUCK_A_ROUND = 2.0  # points; the lead that makes a win e times as likely with one round to go


def choose_move(view: View) -> Move:
    moves, scene = view.cheapest_moves(), survey(view)
    if not moves:  # only when a study has narrowed the moves
        return view.params.me.choose_move(view)
    for move in moves:
        if move.action != Action.PASS and not view.hand_after(move):
            return move
    ratings = [weigh(view.params.weights, notice_move(view, scene, move)) for move in moves]
    return survivor(view, moves, np.array(ratings))


def choose_jokers(view: View) -> Cards:
    choices, scene = view.joker_choices(), survey(view)
    ratings = [weigh(view.params.weights, notice_jokers(view, scene, cards)) for cards in choices]
    return survivor(view, choices, np.array(ratings))


def best_first(indices: list[int], worth: np.ndarray, count: int) -> list[int]:
    """The `count` worthiest, by insertion: numba takes seconds to compile `sorted`."""
    for done in range(1, len(indices)):
        place = done
        while place > 0 and worth[indices[place]] > worth[indices[place - 1]]:
            indices[place], indices[place - 1] = indices[place - 1], indices[place]
            place -= 1
    return indices[: max(count, 1)]


def worth_of(view: View, outcome: Any) -> float:
    """In points: partly the margin, and partly the chance to win the game from the new scores."""
    spread = LUCK_A_ROUND * math.sqrt(view.rules.rounds - view.round - 1) + 0.5
    own, odds = view.score + outcome.score, 0.0
    for other in view.others:
        odds += math.exp(min((other.score + outcome.score_of(other.seat) - own) / spread, 30.0))
    winning = 4 * max(spread, LUCK_A_ROUND) / (1 + odds)
    return view.params.ambition * winning + (1 - view.params.ambition) * outcome.margin


def survivor(view: View, choices: Any, ratings: np.ndarray) -> Any:
    params, favourite = view.params, ratings.max()
    hopeful = [index for index in range(len(choices)) if ratings[index] > favourite - HOPELESS]
    alive, worth, budget = best_first(hopeful, ratings, params.width), params.trust * ratings, params.rollouts
    while len(alive) > 1:
        worlds = budget // (math.ceil(math.log2(len(alive))) * len(alive))
        for _ in range(worlds):
            world = view.imagine(params.me, params.others, chosen_jokers=True)
            for index in alive:
                worth[index] += worth_of(view, world.play_out(choices[index]))
        budget -= worlds * len(alive)
        alive = best_first(alive, worth, (len(alive) + 1) // 2)
    return choices[alive[0]]
