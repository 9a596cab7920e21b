"""Plan the hand, count cards, watch the bombs, the passes and the scores, and pick what a trained network rates best.

It plays to win the game; with `to_win=false` it ignores the scores and plays for each round's margin. `caution` and the
other biases are in points, and are 0 for the strongest play that we know.
"""

import math

from expert_features import gaps_to_fill
from expert_network import (
    INDICES,
    NEVER,
    POINT,
    Judge,
    best_jokers,
    candidates,
    goes_out,
    judge_of,
    likeliest_jokers,
    load_beside,
    move_rating,
    plays_allowed,
    ranked_glance,
)

from onda_sim import NO_MOVE, Action, Cards, Move, Moves, View

WEIGHTS, SCREEN, TRAINED_ON = load_beside(__file__)
PARAMS = {
    "weights": WEIGHTS,
    "screen": SCREEN,
    "to_win": True,
    "doubt": 0.25,
    "spare_cards": 3,
    "caution": 0.0,
    "turn_bias": 0.0,
    "bomb_bias": 0.0,
    "wild_bias": 0.0,
    "length_bias": 0.0,
    "low_bias": 0.0,
}
LONGEST_MOVE = 6
HEADS_UP_DOUBT = 4  # times `doubt`: against one opponent, more rides on what a glance misses
LARGEST_BIAS = 1e6  # points
NO_GUESS = -(2**62)


def choose_move(view: View) -> Move:
    """First the formation, and then the suits and the jokers to make it with."""
    spares_jokers = view.leading and view.hand_size > LONGEST_MOVE and gaps_to_fill(view.hand) == 0
    moves = view.cheapest_moves(jokers=0) if spares_jokers else candidates(view)
    if len(moves) == 1 and moves[0].length == 0:
        return moves[0]
    if view.hand_size <= LONGEST_MOVE:
        for move in moves:
            if goes_out(view, move):
                return move
    judge = judge_of(view, view.params.to_win)
    move = best_formation(view, judge, moves)
    if move and not has_other_ways(view, move):
        return move
    # There is no move yet if a study has narrowed them to those that hardly ever pay.
    return best_of(view, judge, view.ways(move) if move else view.cheapest_moves())


def has_other_ways(view: View, move: Move) -> bool:
    return 0 < move.jokers_used < view.jokers_left or bool(move.cards.values() & view.hand_after(move).values())


def best_formation(view: View, judge: Judge, moves: Moves) -> Move:
    """A glance at each move finds the three likeliest. Those within `doubt` points of the first are rated in full."""
    first = second = third = NO_GUESS
    plays, biased = view.hand.plays_needed(), is_biased(view)
    for index, move in enumerate(moves):
        allowed = plays_allowed(view, move, plays)
        if allowed == NEVER:
            continue
        after = view.hand_after(move).plays_needed()
        if after <= allowed:
            guess = ranked_glance(view, judge, move, after, whole(bias(view, move)) if biased else 0, index)
            first, second, third = max(first, guess), max(second, min(first, guess)), max(third, min(second, guess))
    if first == NO_GUESS:
        return NO_MOVE
    doubt = max(view.params.doubt, 0.0) * (HEADS_UP_DOUBT if view.rules.players == 2 else 1)
    bar = max(first - whole(doubt) * INDICES, NO_GUESS + 1)
    best, highest = moves[first % INDICES], -math.inf
    if second >= bar:
        while first >= bar:
            move = moves[first % INDICES]
            rating = move_rating(view, judge, move) + (bias(view, move) if biased else 0.0)
            if rating > highest:
                best, highest = move, rating
            first, second, third = second, third, NO_GUESS
    return best


def best_of(view: View, judge: Judge, moves: Moves) -> Move:
    if len(moves) == 1:
        return moves[0]
    best, highest = NO_MOVE, -math.inf
    for move in moves:
        rating = move_rating(view, judge, move) + bias(view, move)
        if rating > highest:
            best, highest = move, rating
    return best


def choose_jokers(view: View) -> Cards:
    likely = likeliest_jokers(view, view.rules.jokers + max(view.params.spare_cards, 0))
    return best_jokers(view, judge_of(view, view.params.to_win), likely)


def whole(points: float) -> int:
    return int(min(max(points, -LARGEST_BIAS), LARGEST_BIAS) * POINT)


def is_biased(view: View) -> bool:
    params = view.params
    by_action = params.caution != 0 or params.turn_bias != 0 or params.bomb_bias != 0
    return by_action or params.wild_bias != 0 or params.length_bias != 0 or params.low_bias != 0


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
