"""Rules of thumb: follow them where they apply, and play as `base` everywhere else.

`only` picks one rule by its number, and `opposite` breaks the rules instead.
"""

from __future__ import annotations

from onda_sim import Kind
from onda_sim import NO_CARDS

PARAMS = {"base": "expert", "only": 0, "opposite": False}


def rule_for(view, choice):
    """The number of the rule that applies, or 0, and the option that it advises."""
    # As a rule: lay down the cards that leave the fewest sets, runs and singles to play; between equals, middle values.
    return 1, 5


def choose_jokers(view):
    rule, option = rule_for(view, lowest(view))
    if rule and view.params.only in (0, rule):
        if view.params.opposite:
            return lowest(view) if option == 6 else at_random(view)
        if option == 5:
            return fewest_plays(view)
    return view.params.base.choose_jokers(view)


def choose_move(view):
    return view.params.base.choose_move(view)


def lowest(view: View) -> Cards:
    """Lay down your lowest cards."""
    return view.hand.lowest(view.rules.jokers)


def fewest_plays(view: View) -> Cards:
    """Lay down the cards that leave the fewest sets, runs and singles to play; between equals, middle values."""
    best, least = NO_CARDS, 10_000
    for cards in view.joker_choices():
        cost = 100 * (view.hand - cards).plays_needed()
        for card in cards:
            cost += abs(2 * card.value - view.rules.values - 1)
        if cost < least:
            best, least = cards, cost
    return best


def at_random(view: View) -> Cards:
    """Lay down any cards."""
    return view.random_cards(view.hand, view.rules.jokers)
