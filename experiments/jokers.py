"""Which cards to lay down as jokers: simple ways and every other choice, against the player's own."""

from typing import Any

import findings
from findings import A_DECISION
from joker_breaks import cost_of_breaking
from joker_ways import HIGHER, LOWER, SEAT, SIMPLE_WAYS, WAYS, advice, best_way
from situations import HAND, JOKERS, SHED, suited_to

from onda_sim import Effects, Fork, JokerFork, Kind, Lab, RulesOfThumb

# A deal has some fifty choices, so one seat in four is forked for them; the simple ways fork every seat.
EVERY_CHOICE = JokerFork("joker choices", by=[LOWER, HIGHER], one_in=4)
WILD = Fork("wild", Kind.WILD, ~Kind.WILD, by=[HAND, JOKERS, SHED], words=("spend a joker", "keep it"), one_in=2)


def own_choice(lab: Lab) -> str:
    return f"{lab.players[0]}'s own choice" if len(set(lab.players)) == 1 else "the players' own choice"


def advice_on(effects: Effects, example: dict[str, Any]) -> tuple[int | None, str]:
    """The first branch of an example follows one of the simple ways, and the second is the player's own choice."""
    way = list(WAYS)[example["option"]]
    sign = effects.by_way()[way].sign()
    verdict = {1: "better than", 0: "about as well as", -1: "worse than"}[sign]
    sentence = (
        f"On the left: {advice(way).lower()} On average that does {verdict} the player's own choice, on the right."
    )
    return {1: 0, 0: None, -1: 1}[sign], sentence


def simple_ways(lab: Lab) -> tuple[Effects, str, int]:
    """Their effects, the way that did best on other deals, and whether it clearly beats random jokers here."""
    report, (effects, best) = lab.report, best_way(lab)
    ways = effects.by_way()
    lead, own = ways[best].minus(ways["random"]), f" against {own_choice(lab)}"
    report.record("jokers", effects)
    if lead.sign() > 0:
        subject = f"The best of {len(ways) - 1} simple ways: {advice(best).lower()} That"
        report.answer(findings.causes(subject, ways[best], 3, own))
    else:
        report.answer("No simple way to choose jokers clearly beats random jokers in these games.")
    for way in ("lowest", "highest", "random"):
        if way != best:
            report.answer(
                findings.causes(f"Laying down {'' if way == 'random' else 'the '}{way} cards", ways[way], 3, own)
            )
    report.section("Simple ways to choose")
    report.explain({way: advice(way) for way in WAYS})
    how = "Zero is the player's own choice. Further right is better."
    report.plot("Simple ways side by side", ways, how, A_DECISION, "Way")
    by_seat = {
        (seat, way): one
        for (way, seat), one in effects.by_way(SEAT).items()
        if way in (best, "lowest", "highest", "random")
    }
    report.plot("The effect of seat", by_seat, f"Place 1 leads the round. {how}", A_DECISION, SEAT.title, "Way")
    return effects, best, max(lead.sign(), 0)


def every_choice(lab: Lab) -> None:
    report, effects = lab.report, lab.fork(EVERY_CHOICE)
    report.record("joker_choices", effects)
    report.section("Every choice")
    how = "Laying down these values against the player's own choice, over the deals that hold them."
    report.map("Value pairs", effects.by(LOWER, HIGHER), LOWER.title, HIGHER.title, how, A_DECISION)
    cost_of_breaking(lab)


def jokers_worth(lab: Lab) -> None:
    report = lab.report
    report.section("What a joker is worth")
    if lab.rules.max_jokers_per_play == 0:
        report.text("These rules allow no joker as a wild card.")
        return
    effects = lab.fork(suited_to(lab, WILD))
    report.record("wild", effects)
    report.answer(findings.causes("Spending a joker as a wild card now", effects.overall, 1, " against keeping it"))
    findings.plot_features(lab, "Spending a joker", effects, list(effects.question.by))
    findings.naive_section(lab, "spent a joker", effects)


def study(lab: Lab, with_rules: bool = True) -> findings.Findings | None:
    if not lab.rules.jokers:
        findings.switched_off(lab, "jokers", "These rules switch jokers off: none are laid down.", tuple(WAYS))
        return None
    effects, best, sign = simple_ways(lab)
    every_choice(lab)
    jokers_worth(lab)
    findings.examples_section(lab, SIMPLE_WAYS, lambda example: advice_on(effects, example))
    thumbs = findings.thumbs_section(lab, SIMPLE_WAYS) if with_rules else RulesOfThumb([])
    return findings.Findings(advice(best) * sign, SIMPLE_WAYS, sign, thumbs, (best, "random"))
