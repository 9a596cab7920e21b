"""Which cards to lay down as jokers: the card's sentence against the ways that people try first."""

import topics
from answers import Answers
from findings import A_DECISION, costs, listed

from onda_sim import Cards, Feature, Fork, JokerFork, Kind, Lab, View

EARLY_REPORT = True
OTHER_WAYS = ["highest", "ends", "middle", "loose", "low_singles", "high_singles", "random"]
FIRST_TRIED = {"highest": "your highest cards", "middle": "your middle cards", "loose": "only cards that fit nothing"}


def lowest(view: View) -> Cards:
    return view.hand.lowest(view.rules.jokers)


def highest(view: View) -> Cards:
    return view.hand.highest(view.rules.jokers)


def at_random(view: View) -> Cards:
    return view.random_cards(view.hand, view.rules.jokers)


def lower_value(view: View, cards: Cards) -> int:
    return cards.values().lowest


def higher_value(view: View, cards: Cards) -> int:
    return cards.values().highest


def either_value(view: View, cards: Cards) -> int:
    return view.random_cards(cards, 1).values().lowest


LOWER = Feature(lower_value, "Lower joker", range(16))
HIGHER = Feature(higher_value, "Higher joker", range(16))
VALUE = Feature(either_value, "Value", range(16))
SIMPLE_WAYS = JokerFork("jokers", {"lowest": lowest, "highest": highest, "random": at_random})
# A deal has some fifty choices, so only one seat in four is forked for them.
EVERY_CHOICE = JokerFork("joker choices", by=[LOWER, HIGHER, VALUE], one_in=4)
WILD = Fork("wild", Kind.WILD, ~Kind.WILD, by=["hand_cards", "jokers_left", "cards_shed"], one_in=2)


def other_ways(lab: Lab, told: Answers) -> None:
    players = {way: told.checklist.with_way(way) for way in OTHER_WAYS if way != told.checklist.way}
    reader = lab.but([told.checklist.player, *lab.players[1:]], deals="other ways", slack=topics.PRICE_SLACK)
    gains = reader.gains(players)
    said = [f"laying down {cards} {costs(gains, way)}" for way, cards in FIRST_TRIED.items() if way in gains]
    lab.report.answer(f"Other ways? In points a round for the card's player, {listed(said)}.")
    lab.report.section("Other ways to choose")
    how = "Each way in place of the card's sentence. Left of zero, it costs points."
    worded = {told.checklist.wording_of(way): gain for way, gain in gains.items()}
    lab.report.bars("The price of other ways", worded, how, by="Way")


def closer_look(lab: Lab, brief: bool) -> None:
    report, effects = lab.report, lab.but(slack=3.2).fork(EVERY_CHOICE)
    report.record("joker_choices", effects)
    report.section("A closer look", f"Every other choice of jokers was played against that of {lab.players[0]}.")
    how = "A choice with a card of this value, on average. The nearer to zero, the better that card is to lay down."
    report.curve("What a joker's value costs", effects.by(VALUE), how, "Value", A_DECISION)
    if not brief and lab.rules.jokers == 2:
        report.fold("Pairs of values")
        how = "Laying down these values, over the deals that hold them."
        report.map("Value pairs", effects.by(LOWER, HIGHER), LOWER.title, HIGHER.title, how, A_DECISION)


def study(lab: Lab, guides: Answers | None = None) -> None:
    """As a page of the guide, it is handed the guide's answers, and is briefer."""
    told = topics.open_page(lab, "jokers", guides)
    if told is None:
        lab.report.record("jokers", ways=tuple(SIMPLE_WAYS.ways))
    if told is None or lab.provisional:
        return
    lab.report.record("jokers", lab.but(slack=1.5).fork(SIMPLE_WAYS))
    other_ways(lab, told)
    closer_look(lab, brief=bool(guides))
    if lab.rules.max_jokers_per_play != 0:
        lab.report.record("wild", lab.but(slack=1.5).fork(WILD))
    if not guides:
        topics.stronger_play(lab, told, "jokers")
    topics.draw_forks(lab, told, SIMPLE_WAYS, cards_branch=1, brief=bool(guides))
