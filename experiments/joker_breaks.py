"""What it costs to break a set or a run, on deals that also offer a choice that breaks nothing."""

import findings

from onda_sim import Cards, Feature, JokerFork, Lab, View

NOTHING, RUN, SET = 0, 1, 2


def broken(view: View, cards: Cards) -> int:
    """A set is broken if a joker leaves a card of its value behind; a run, if its value leaves a neighbour behind."""
    rest, found = (view.hand - cards).values(), NOTHING
    for value in cards.values():
        if value in rest:
            found |= SET
        elif value - 1 in rest or value + 1 in rest:
            found |= RUN
    return found


def offers_all(view: View, cards: Cards) -> int:
    offered = 0
    for choice in view.joker_choices():
        offered |= 1 << broken(view, choice)
    return 0 if offered & 7 == 7 else -1


def any_that_breaks(view: View, what: int) -> Cards:
    """Drawn evenly. On other deals it is the player's own choice, which costs no time to fork."""
    chosen, count = view.preferred_jokers(), 0
    if offers_all(view, chosen) == 0:
        for cards in view.joker_choices():
            if broken(view, cards) == what:
                count += 1
                chosen = cards if view.random_below(count) == 0 else chosen
    return chosen


COMPARABLE = Feature(offers_all, "Deals", ["with all three"])
BREAKING = JokerFork(
    "breaking",
    {
        "nothing": lambda view: any_that_breaks(view, NOTHING),
        "a run": lambda view: any_that_breaks(view, RUN),
        "a set": lambda view: any_that_breaks(view, SET),
    },
    by=[COMPARABLE],
)


def cost_of_breaking(lab: Lab) -> None:
    found = {way: one for (way, _), one in lab.fork(BREAKING).by_way(COMPARABLE).items()}
    how = (
        "A random choice of each kind against the player's own, on the deals that offer all three. The gap to the "
        "first line is the cost of breaking."
    )
    lab.report.plot("Breaking a set or a run", found, how, findings.A_DECISION, "The jokers break")
    for what in ("a set", "a run") if found else ():
        cost = found[what].minus(found["nothing"])
        lab.report.text(findings.causes(f"A choice that breaks {what}", cost, 2, " against one that breaks nothing"))
