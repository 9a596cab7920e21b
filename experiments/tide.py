"""When to turn the tide: early or late, on which cards, and how often a turn is the right move."""

import answers
import findings
import topics
from answers import Answers
from situations import FROM_BEST, HAND, JOKERS, PLAIN, PLAN, REST, SHED, SHORTEST, TO_ACT, TRICK, suited_to

from onda_sim import Fork, Kind, Lab, RulesOfThumb

EARLY_REPORT = True
FEATURES = [HAND, TRICK, REST, JOKERS, SHORTEST, TO_ACT, SHED, PLAN]
TURN = Fork("turn", Kind.TURN, ~Kind.TURN, by=[PLAIN, *FEATURES], words=("turn the tide", "do not turn"))
CHEAP = 0.1  # points a round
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
    losing = [name for name in (late, early) if prices[name].sign(len(prices)) < 0]
    verdict = "Do not tie your turns to a time. " if len(losing) == 2 else ""
    lab.report.answer(
        f"Early or late? {verdict}In points a round for {lab.players[0]}, turning only late "
        f"{topics.costs(prices, late)}, only early {topics.costs(prices, early)}, "
        f"and never {topics.costs(prices, 'Never turn')}."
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
    cheap = [name.removeprefix("Turn only ") for name, price in prices.items() if name != never and price.within(CHEAP)]
    verdict = f" Turning only {', or only '.join(cheap)}, changes less than {CHEAP}." if cheap else ""
    lab.report.answer(
        f"On which cards? In points a round for {lab.players[0]}, giving up the turns that play the best value "
        f"{topics.costs(prices, never)}, and giving up all the others {topics.costs(prices, only)}.{verdict}"
    )


def study(lab: Lab, with_rules: bool = True, told: Answers | None = None) -> findings.Findings | None:
    told = topics.open_page(lab, "tide", told)
    if not answers.is_asked(lab, "tide"):
        lab.report.record("turn")
        return None
    if lab.provisional:
        return None
    early_or_late(lab)
    on_which_cards(lab)
    question = suited_to(lab, TURN)
    effects = topics.by_situation(lab, question, "turn", [FROM_BEST, SHORTEST, PLAIN])
    answers.stronger_play(lab, told, "tide")
    topics.examples(lab, told, Kind.TURN)
    thumbs = topics.rules_of_thumb(lab, question) if with_rules else RulesOfThumb([])
    return findings.Findings(told.checklist.answers.get("tide", ""), question, effects.overall.sign(), thumbs)
