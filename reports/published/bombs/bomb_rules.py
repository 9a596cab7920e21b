"""Rules of thumb: follow them where they apply, and play as `base` everywhere else.

`only` picks one rule by its number, and `opposite` breaks the rules instead.
"""

from __future__ import annotations

from onda_sim import Kind
from onda_sim import Tide

PARAMS = {"base": "expert", "only": 0, "opposite": False}


def rule_for(view, choice):
    """The number of the rule that applies, or 0, and the option that it advises."""
    # When the move leaves you fewer sets, runs and singles: bomb.
    if breaks_plan(view, choice) <= 0:
        return 1, 0
    # When it takes 0 jokers and the move leaves you no fewer sets, runs and singles: bomb.
    if jokers_spent(view, choice) <= 0 and 1 <= breaks_plan(view, choice):
        return 2, 0
    # When it takes 1 or more jokers, the rest of your hand is weak under the present tide and the move leaves you no fewer sets, runs and singles: bomb.
    if 1 <= jokers_spent(view, choice) and rest_of_hand(view, choice) <= 0 and 1 <= breaks_plan(view, choice):
        return 3, 0
    # When it takes 1 or more jokers, the rest of your hand is middling or strong under the present tide and the move leaves you no fewer sets, runs and singles: do not bomb.
    if 1 <= jokers_spent(view, choice) and 1 <= rest_of_hand(view, choice) and 1 <= breaks_plan(view, choice):
        return 4, 1
    return 0, 0


def choose_move(view):
    base = view.params.base
    move = base.choose_move(view, Kind.BOMB)
    if move:
        rule, option = rule_for(view, move)
        if rule and view.params.only in (0, rule):
            if (option == 0) != view.params.opposite:
                return move
            other = base.choose_move(view, ~Kind.BOMB)
            if other:
                return other
    return base.choose_move(view)


def choose_jokers(view):
    return view.params.base.choose_jokers(view)


def jokers_spent(view: View, move: Move) -> int:
    return move.jokers_used


def rest_of_hand(view: View, move: Move) -> int:
    """How the cards left after the move lie under the tide as it is now: weak, middling or strong."""
    rest, lean = view.hand_after(move), 0
    for card in rest:
        lean += 2 * card.value - view.rules.values - 1
    lean = lean if view.tide == Tide.HIGH else -lean
    edge = len(rest) * view.rules.values / 5  # a mean of 1.5 values from the middle, in the usual deck
    return 0 if lean < -edge else 2 if lean > edge else 1


def breaks_plan(view: View, move: Move) -> int:
    """0 if the move brings the hand a play nearer to empty; 1 if it takes cards from other sets or runs."""
    return 0 if view.hand_after(move).plays_needed() < view.hand.plays_needed() else 1
