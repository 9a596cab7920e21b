"""Lay down the highest cards, never turn, and spend jokers only to go out or to stop someone who is about to."""

from onda_sim import Action, Cards, Move, View

PARAMS = {"alarm": 2}


def rate_move(view: View, move: Move) -> float:
    if move.action == Action.PASS:
        return 0.0
    if move.action == Action.TURN:
        return -1.0
    urgent = move.cards_used == view.hand_size or view.shortest_opposing_hand <= view.params.alarm
    if move.jokers_used and not urgent:
        return -1.0
    return move.cards_used + 0.5 * move.jokers_used


def choose_jokers(view: View) -> Cards:
    return view.hand.highest(view.rules.jokers)
