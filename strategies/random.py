"""Lay down any cards and make any legal move, all equally likely.

A fixed baseline: it never changes between releases.
"""

from onda_sim import Cards, Move, View


def choose_move(view: View) -> Move:
    return view.random_move()


def choose_jokers(view: View) -> Cards:
    return view.random_cards(view.hand, view.rules.jokers)
