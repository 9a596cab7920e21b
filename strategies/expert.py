"""Plans its hand, counts cards, watches the passes and the scores, and picks what a trained network rates best.

It plays to win the game; with `to_win=false` it ignores the scores and plays for each round's margin. `caution` and the
other biases are in points, and are 0 for the strongest play that we know. Under rules that its weights do not know, it
first trains for `adapt` generations.
"""

from onda_sim import Cards, Move, View
from onda_sim.agent import GENERATIONS, Bias, load_beside, quick_jokers, quick_move

WEIGHTS, SCREEN, TRAINED_ON = load_beside(__file__)
PARAMS = {
    "weights": WEIGHTS,
    "screen": SCREEN,
    "to_win": True,
    "doubt": 0.25,
    "spare_cards": 4,
    "caution": 0.0,
    "turn_bias": 0.0,
    "bomb_bias": 0.0,
    "wild_bias": 0.0,
    "length_bias": 0.0,
    "low_bias": 0.0,
    "adapt": GENERATIONS,
}
HEADS_UP_DOUBT = 4  # times `doubt`: against one opponent, more rides on what a glance misses
JOKER_DOUBT = 6  # times `doubt`: the screen is rougher than a glance


def _doubt(view: View) -> float:
    return view.params.doubt * HEADS_UP_DOUBT if view.rules.players == 2 else view.params.doubt


def choose_move(view: View) -> Move:
    """Go out if it can. Else glance at every move, and look closely at those within `doubt` points of the best."""
    params = view.params
    bias = Bias(
        passing=params.caution,
        turning=params.turn_bias,
        bombing=params.bomb_bias,
        each_joker=params.wild_bias,
        each_card=params.length_bias,
        high_low=params.low_bias,
    )
    return quick_move(view, params.to_win, _doubt(view), bias)


def choose_jokers(view: View) -> Cards:
    """Pick out a few more cards than it needs, guess at each choice among those, and look closely at the best."""
    likely = view.rules.jokers + max(view.params.spare_cards, 0)
    return quick_jokers(view, view.params.to_win, likely, JOKER_DOUBT * _doubt(view))
