"""Guess the hidden cards from the others' play, play the best few choices out in each guess, and take the best.

`rollouts` is the most that one decision may use. `expert`'s network picks `width` moves, or twice as many choices of
jokers, and its rating counts as much as `trust` rollouts. A choice is dropped as soon as it is clearly behind.
`me` and `others` play the imagined rounds. `ambition` goes from 0, playing for margin, to 1, playing only to win.
"""

from onda_sim import Cards, Move, View
from onda_sim.agent import GENERATIONS, Race, load_beside, race_jokers, race_moves

WEIGHTS, _, TRAINED_ON = load_beside(__file__)
PARAMS = {
    "rollouts": 3000,
    "width": 6,
    "trust": 80.0,
    "ambition": 0.85,
    "me": "expert",
    "others": "expert",
    "weights": WEIGHTS,
    "adapt": GENERATIONS,
}


def race(view: View) -> Race:
    params = view.params
    return Race(params.rollouts, params.width, params.trust, params.ambition, params.me, params.others)


def choose_move(view: View) -> Move:
    return race_moves(view, race(view))


def choose_jokers(view: View) -> Cards:
    return race_jokers(view, race(view))
