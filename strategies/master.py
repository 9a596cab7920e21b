"""`expert` without its short cuts: stronger, and about four times slower. For advice and review.

It rates every choice of jokers, and every way to make each formation that may pay.
"""

from onda_sim import Cards, Move, View
from onda_sim.agent import GENERATIONS, best_jokers_among, best_move, load_beside

WEIGHTS, _, TRAINED_ON = load_beside(__file__)
PARAMS = {"weights": WEIGHTS, "to_win": True, "adapt": GENERATIONS}


def choose_move(view: View) -> Move:
    return best_move(view, view.params.to_win)


def choose_jokers(view: View) -> Cards:
    return best_jokers_among(view, view.params.to_win, view.hand)
