"""When a bomb is worth playing: at once or later, the next bomb's cards, and jokers in a bomb."""

import bomb_cards
import topics
from answers import Answers
from findings import costs, worth_having

from onda_sim import Fork, Kind, Lab

EARLY_REPORT = True
CURVES = ["hand_cards", "shortest_hand"]
BOMB = Fork("bomb", Kind.BOMB, ~Kind.BOMB, by=[*CURVES, "jokers_used", "bomb", "table_cards", "rivals", topics.RIGHT])
EXAMPLE = topics.own_move(Kind.BOMB)
BOMBING = "action == 'bomb'"


def at_once_or_later(lab: Lab) -> None:
    half = (lab.rules.hand_size_for(len(lab.players)) - lab.rules.jokers) // 2
    at_once, stuck = "Bomb at once, whenever your hand allows", "Wait until you have no ordinary play"
    late = f"Wait until you hold {half} cards or fewer"
    policies = {
        at_once: {"always": f"{BOMBING} and jokers_used == 0"},
        stuck: {"never": f"{BOMBING} and can_play"},
        late: {"never": f"{BOMBING} and hand_cards > {half}"},
        "Never bomb": {"never": BOMBING},
    }
    prices = topics.price_list(lab, "At once, or wait?", "The price of a fixed time to bomb", policies)
    neither = all(prices[name].sign(len(prices)) < 0 for name in (at_once, stuck, late))
    verdict = "Neither as a rule. " if neither else ""
    lab.report.answer(
        f"At once, or wait? {verdict}In points a round for {lab.players[0]}, bombing at every chance "
        f"{costs(prices, at_once)}, waiting until it has no ordinary play {costs(prices, stuck)}, and "
        f"waiting until it holds {half} cards {costs(prices, late)}."
    )


def next_bomb(lab: Lab, told: Answers) -> None:
    """Here the question is whether to add something to the card, so its player is the one who is held."""
    always, leads = "Never break up the next bomb", "Never break it up with a lead"
    policies = {always: {"never": "breaks_next_bomb"}, leads: {"never": "breaks_next_bomb and leading"}}
    reader = lab.but([told.checklist.player, *lab.players[1:]])
    prices = topics.price_list(
        reader, "The next bomb", "The price of keeping the next bomb's cards", policies, "The card's player"
    )
    verdict = {1: "Keep them.", 0: "It hardly matters.", -1: "Break them up when the card says so."}
    sign = prices[always].sign(len(prices))
    lead = verdict[sign] if sign or prices[always].within(worth_having(lab)) else "These games leave it open."
    lab.report.answer(
        f"Keep the cards for the next bomb? {lead} In points a round for the card's player, always keeping them "
        f"{costs(prices, always)}, and keeping them only when leading {costs(prices, leads)}."
    )


def jokers_in_bombs(lab: Lab) -> None:
    most = lab.rules.jokers_in_a_bomb
    if not most:
        return
    never = "Never spend a joker on a bomb"
    always = "Spend a joker whenever it makes a bomb"
    policies = {
        never: {"never": f"{BOMBING} and jokers_used > 0"},
        **({"Never spend two": {"never": f"{BOMBING} and jokers_used > 1"}} if most > 1 else {}),
        always: {"always": f"{BOMBING} and jokers_used <= 1"},
    }
    prices = topics.price_list(lab, "A joker in a bomb?", "The price of a fixed rule on jokers in bombs", policies)
    often = prices[always].sign(len(prices)) < 0
    verdict = f"Yes{', but not every time' if often else ''}. " if prices[never].sign(len(prices)) < 0 else ""
    lab.report.answer(
        f"Is a joker worth spending on a bomb? {verdict}In points a round for {lab.players[0]}, never doing so "
        f"{costs(prices, never)}, and always doing so {costs(prices, always)}."
    )


def study(lab: Lab, guides: Answers | None = None) -> None:
    """As a page of the guide, it is handed the guide's answers, and is briefer."""
    told = topics.open_page(lab, "bombs", guides)
    if told is None:
        lab.report.record("bomb")
    if told is None or lab.provisional:
        return
    at_once_or_later(lab)
    next_bomb(lab, told)
    jokers_in_bombs(lab)
    topics.by_situation(lab, BOMB, CURVES)
    if not guides:
        bomb_cards.section(lab)
        topics.stronger_play(lab, told, "bombs")
    topics.draw_forks(lab, told, EXAMPLE, cards_branch=0, brief=bool(guides))
