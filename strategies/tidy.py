"""Keep the hand in as few plays as possible: lay down the misfits, and never break up a set or run cheaply."""

from onda_sim import Action, Cards, Move, Tide, View

PARAMS = {"play_worth": 1.0, "card_worth": 0.35, "joker_worth": 0.9, "strength_worth": 0.05}


def rate_move(view: View, move: Move) -> float:
    rest, params = view.hand_after(move), view.params
    if not rest:
        return 100.0
    if move.action == Action.PASS:
        return -params.play_worth * rest.plays_needed()
    strength = move.low if view.tide == Tide.HIGH else view.rules.values + 1 - move.low
    return (
        params.card_worth * (move.cards_used - bool(move.take))
        - params.play_worth * rest.plays_needed()
        - params.joker_worth * (move.jokers_used + bool(move.take))
        - params.strength_worth * strength
    )


def rate_jokers(view: View, cards: Cards) -> float:
    """The fewest plays left; between equals, the lowest cards go."""
    rating = -100.0 * (view.hand - cards).plays_needed()
    for card in cards:
        rating -= card.value
    return rating
