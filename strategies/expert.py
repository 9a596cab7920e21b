"""Plan the hand, count cards, watch the bombs and the shortest hand, and pick what a trained judge rates best.

The judge is in expert_senses.py. `caution` and the other biases are in points, and are 0 for the strongest play
that we know; `onda tune expert` searches them for a way to beat it.
"""

import math

from expert_senses import WEIGHTS, candidates, notice_jokers, notice_move, survey, weigh, worth_a_look

from onda_sim import PASS, Action, Cards, Move, View

PARAMS = {
    "weights": WEIGHTS,
    "caution": 0.0,
    "turn_bias": 0.0,
    "bomb_bias": 0.0,
    "wild_bias": 0.0,
    "length_bias": 0.0,
    "low_bias": 0.0,
}


def choose_move(view: View) -> Move:
    moves = candidates(view)
    if len(moves) == 1:
        return moves[0]
    scene, best, highest = survey(view), PASS, -math.inf
    for move in moves:
        if move.action != Action.PASS and not view.hand_after(move):
            return move
        if worth_a_look(view, move):
            rating = weigh(view.params.weights, notice_move(view, scene, move)) + bias(view, move)
            if rating > highest:
                best, highest = move, rating
    return best


def choose_jokers(view: View) -> Cards:
    choices = view.joker_choices()
    scene, best, highest = survey(view), choices[0], -math.inf
    fewest = view.hand_size
    for cards in choices:
        fewest = min(fewest, (view.hand - cards).plays_needed())
    for cards in choices:
        if (view.hand - cards).plays_needed() <= fewest + 1:  # a longer plan is hardly ever right
            rating = weigh(view.params.weights, notice_jokers(view, scene, cards))
            if rating > highest:
                best, highest = cards, rating
    return best


def bias(view: View, move: Move) -> float:
    params = view.params
    return (
        params.caution * (move.action == Action.PASS)
        + params.turn_bias * (move.action == Action.TURN)
        + params.bomb_bias * (move.action == Action.BOMB)
        + params.wild_bias * move.jokers_used
        + params.length_bias * move.length
        + params.low_bias * move.low / view.rules.values
    )
