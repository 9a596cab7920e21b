"""Rules of thumb: follow them where they apply, and play as `base` everywhere else.

`only` picks one rule by its number, and `opposite` breaks the rules instead.
"""

from __future__ import annotations

from onda_sim import Kind

PARAMS = {"base": "expert", "only": 0, "opposite": False}


def rule_for(view, choice):
    """The number of the rule that applies, or 0, and the option that it advises."""
    # When you have no plain play and at most 2 opponents can still answer: turn the tide.
    if plain_play_exists(view, choice) <= 0 and players_to_act(view, choice) <= 2:
        return 1, 0
    # When you have a plain play: do not turn.
    if 1 <= plain_play_exists(view, choice):
        return 2, 1
    # When you have no plain play and 3 opponents can still answer: do not turn.
    if plain_play_exists(view, choice) <= 0 and 3 <= players_to_act(view, choice):
        return 3, 1
    return 0, 0


def choose_move(view):
    base = view.params.base
    move = base.choose_move(view, Kind.TURN)
    if move:
        rule, option = rule_for(view, move)
        if rule and view.params.only in (0, rule):
            if (option == 0) != view.params.opposite:
                return move
            other = base.choose_move(view, ~Kind.TURN)
            if other:
                return other
    return base.choose_move(view)


def choose_jokers(view):
    return view.params.base.choose_jokers(view)


def plain_play_exists(view: View, move: Move) -> int:
    return 1 if view.playable() else 0


def players_to_act(view: View, move: Move) -> int:
    """The opponents still in the trick, who all get to answer this move."""
    return view.opponents_in_trick
