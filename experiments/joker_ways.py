"""Simple ways to choose jokers, and what a player can see of a deal and a choice."""

from findings import PICKING_SHARE

from onda_sim import NO_CARDS, Cards, Effects, Feature, JokerFork, Lab, View


def lowest(view: View) -> Cards:
    """Lay down your lowest cards."""
    return view.hand.lowest(view.rules.jokers)


def highest(view: View) -> Cards:
    """Lay down your highest cards."""
    return view.hand.highest(view.rules.jokers)


def middle(view: View) -> Cards:
    """Lay down the middle cards of your sorted deal."""
    below = view.hand.lowest((view.hand_size - view.rules.jokers) // 2)
    return (view.hand - below).lowest(view.rules.jokers)


def each_end(view: View) -> Cards:
    """Lay down your lowest and your highest card."""
    high = view.rules.jokers // 2
    return view.hand.lowest(view.rules.jokers - high) + view.hand.highest(high)


def loose(view: View) -> Cards:
    """Lay down your lowest cards that fit no set or run; if too few, add your lowest others."""
    misfits = view.hand.loose().lowest(view.rules.jokers)
    return misfits + (view.hand - misfits).lowest(view.rules.jokers - len(misfits))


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


def seats_after_leader(view: View, cards: Cards) -> int:
    return (view.seat - view.first_leader) % view.rules.players


def loose_cards(view: View, cards: Cards) -> int:
    return len(view.hand.loose())


def top_cards(view: View, cards: Cards) -> int:
    return len(view.hand.with_values(view.hand.values().above(view.rules.values - 3)))


def lower_value(view: View, cards: Cards) -> int:
    return cards.values().lowest


def higher_value(view: View, cards: Cards) -> int:
    return cards.values().highest


SEAT = Feature(seats_after_leader, "Place in the first trick", range(1, 6), "your place in the first trick is {}")
LOOSE = Feature(loose_cards, "Cards that fit nothing", [0, 1, 2, 3, "4+"], "{} of your cards fit no set or run")
TOP = Feature(top_cards, "Cards of the top three values", [0, 1, 2, 3, 4, "5+"], "you hold {} of the top three values")
LOWER = Feature(lower_value, "Lower joker", range(16))
HIGHER = Feature(higher_value, "Higher joker", range(16))

WAYS = {
    "lowest": lowest,
    "highest": highest,
    "middle": middle,
    "one of each end": each_end,
    "fit no set or run": loose,
    "fewest plays left": fewest_plays,
    "random": at_random,
}
SIMPLE_WAYS = JokerFork("jokers", WAYS, by=[SEAT, LOOSE, TOP])


def advice(way: str) -> str:
    return str(WAYS[way].__doc__)


def best_way(lab: Lab) -> tuple[Effects, str]:
    """The effects of the simple ways, and the way that did best on other deals."""
    picked = lab.but(deals="picking", share=PICKING_SHARE).fork(SIMPLE_WAYS).by_way()
    return lab.fork(SIMPLE_WAYS), max((way for way in picked if way != "random"), key=lambda way: picked[way].value)
