"""Get rid of cards as cheaply as possible, and pass only when nothing else will do.

A fixed baseline: it lays down its lowest cards, and its moves never change between releases.
"""

from onda_sim import PASS, Move, Shape, View


def choose_move(view: View) -> Move:
    if view.leading:
        return longest_lead(view)
    if lows := view.playable():
        return view.play_at(lows.weakest(view.tide))
    if lows := view.bombable():
        return view.bomb_at(lows.weakest(view.tide))
    if not view.jokers:
        return PASS
    if not view.turned:
        for joker in view.jokers:
            if lows := view.turnable(joker, jokers=2):
                return view.turn_at(joker, lows.weakest(view.other_tide))
    if view.table.length > 1 and (lows := view.playable(jokers=1)):
        return view.play_at(lows.weakest(view.tide))
    return PASS


def longest_lead(view: View) -> Move:
    """The longest formation; of those the weakest; a set before a run."""
    for length in (4, 3, 2):
        sets, runs = view.hand.formations(Shape.SET, length), view.hand.formations(Shape.RUN, length)
        if sets | runs:
            low = (sets | runs).weakest(view.tide)
            return view.lead(Shape.SET if low in sets else Shape.RUN, length, low)
    return view.lead(Shape.SINGLE, 1, view.hand.values().weakest(view.tide))
