"""Lay down cards that fit nothing, and bomb at every chance, with jokers if need be."""

from onda_sim import Action, Cards, Move, View


def rate_move(view: View, move: Move) -> float:
    if move.action == Action.PASS:
        return 0.0
    if move.action == Action.BOMB and move.cards_used > 0:
        return 10.0 + move.cards_used - move.jokers_used
    return move.cards_used - 2.0 * move.jokers_used - 0.5 * (move.action == Action.TURN)


def choose_jokers(view: View) -> Cards:
    misfits = view.hand.loose().lowest(view.rules.jokers)
    return misfits + (view.hand - misfits).lowest(view.rules.jokers - len(misfits))
