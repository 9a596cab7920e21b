"""Lay down one card from each end, and turn the tide whenever the hand would like the other one better."""

from onda_sim import Action, Cards, Move, Tide, View

PARAMS = {"eagerness": 1.0}


def rate_move(view: View, move: Move) -> float:
    if move.action == Action.PASS:
        return 0.0
    if move.action == Action.TURN:
        return move.cards_used - 1 - view.params.eagerness * comfort(view)
    strength = move.low if view.tide == Tide.HIGH else view.rules.values + 1 - move.low
    return move.cards_used - 2.5 * move.jokers_used - strength / 20


def comfort(view: View) -> float:
    """Above 0 when the hand's values lean the way of the tide."""
    lean = 0.0
    for card in view.hand:
        lean += (card.value - (view.rules.values + 1) / 2) / view.hand_size
    return lean if view.tide == Tide.HIGH else -lean


def choose_jokers(view: View) -> Cards:
    high = view.rules.jokers // 2
    return view.hand.lowest(view.rules.jokers - high) + view.hand.highest(high)
