"""When to turn the tide: early or late, on which cards, and how often a turn is the right move."""

import topics
from answers import Answers
from findings import costs

from onda_sim import Fork, Kind, Lab

EARLY_REPORT = True
CURVES = ["hand_cards", "from_best", "shortest_hand"]
TURN = Fork("turn", Kind.TURN, ~Kind.TURN, by=[*CURVES, "can_play", "rivals", "rival_jokers", topics.RIGHT])
EXAMPLE = topics.own_move(Kind.TURN)
TURNING = "action == 'turn'"


def early_or_late(lab: Lab) -> None:
    half = (lab.rules.hand_size_for(len(lab.players)) - lab.rules.jokers) // 2
    late, early = f"Turn only late, with {half} cards or fewer", f"Turn only early, with {half + 1} cards or more"
    policies = {
        late: {"never": f"{TURNING} and hand_cards > {half}"},
        early: {"never": f"{TURNING} and hand_cards <= {half}"},
        "Never turn": {"never": TURNING},
        "Turn whenever you can": {"always": TURNING},
    }
    prices = topics.price_list(lab, "Early or late?", "The price of a fixed time to turn", policies)
    both_lose = all(prices[name].sign(len(prices)) < 0 for name in (late, early))
    verdict = "Do not tie your turns to a time. " if both_lose else ""
    lab.report.answer(
        f"Early or late? {verdict}In points a round for {lab.players[0]}, turning only late {costs(prices, late)}, "
        f"only early {costs(prices, early)}, and never {costs(prices, 'Never turn')}."
    )


def on_which_cards(lab: Lab) -> None:
    only, never = "Turn only to play the best value", "Never turn to play the best value"
    policies = {
        only: {"never": f"{TURNING} and from_best > 0"},
        "Turn only to play one of the three best values": {"never": f"{TURNING} and from_best > 2"},
        "Turn only if it adds no group": {"never": f"{TURNING} and groups_shed < 0"},
        "Turn only if you have no ordinary play": {"never": f"{TURNING} and can_play"},
        never: {"never": f"{TURNING} and from_best == 0"},
    }
    prices = topics.price_list(lab, "On which cards?", "The price of turning only on some cards", policies)
    lab.report.answer(
        f"On which cards? In points a round for {lab.players[0]}, giving up the turns that play the best value "
        f"{costs(prices, never)}, and giving up all the others {costs(prices, only)}."
    )


def study(lab: Lab, guides: Answers | None = None) -> None:
    """As a page of the guide, it is handed the guide's answers, and is briefer."""
    told = topics.open_page(lab, "tide", guides)
    if told is None:
        lab.report.record("turn")
    if told is None or lab.provisional:
        return
    early_or_late(lab)
    on_which_cards(lab)
    topics.by_situation(lab, TURN, CURVES)
    if not guides:
        topics.stronger_play(lab, told, "tide")
    topics.draw_forks(lab, told, EXAMPLE, cards_branch=0, brief=bool(guides))
