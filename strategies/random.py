"""Lay down any cards and make any legal move, all equally likely.

A fixed baseline: it never changes between releases.
"""

from onda_sim import NO_CARDS, Cards, Move, View


def choose_move(view: View) -> Move:
    return view.random_move()


def choose_jokers(view: View) -> Cards:
    chosen = NO_CARDS
    for _ in range(view.rules.jokers):
        rest = view.hand - chosen
        chosen += rest[view.random_below(len(rest))]
    return chosen
