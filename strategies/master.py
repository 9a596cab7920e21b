"""`expert` without its short cuts: stronger, and about four times slower. For advice and review.

It rates every choice of jokers, and every way to make each formation that may pay.
"""

import math

from expert_network import best_jokers, best_way, candidates, goes_out, judge_of, load_beside, worth_rating

from onda_sim import NO_MOVE, Cards, Move, View

WEIGHTS, _, TRAINED_ON = load_beside(__file__)
PARAMS = {"weights": WEIGHTS, "to_win": True}


def choose_move(view: View) -> Move:
    judge, plays = judge_of(view, view.params.to_win), view.hand.plays_needed()
    best, highest = NO_MOVE, -math.inf
    for choosy in range(1, -1, -1):  # a study may have narrowed the moves to those that hardly ever pay
        for formation in candidates(view) if choosy else view.cheapest_moves():
            if goes_out(view, formation):
                return formation
            if not choosy or worth_rating(view, formation, plays):
                move, rating = best_way(view, judge, formation)
                if rating > highest:
                    best, highest = move, rating
        if best:
            break
    return best


def choose_jokers(view: View) -> Cards:
    return best_jokers(view, judge_of(view, view.params.to_win), view.hand)
