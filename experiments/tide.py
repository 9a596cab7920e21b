"""When to turn the tide: the player's best turn against its best other move."""

import findings
from findings import A_DECISION
from situations import HAND, JOKERS, PLAIN, PLAN, REST, SHED, SHORTEST, TO_ACT, TRICK, suited_to

from onda_sim import Fork, Kind, Lab, RulesOfThumb

FEATURES = [HAND, TRICK, REST, JOKERS, SHORTEST, TO_ACT, SHED, PLAN]
TURN = Fork("turn", Kind.TURN, ~Kind.TURN, by=[PLAIN, *FEATURES], words=("turn the tide", "do not turn"))
WHEN = {
    "no plain play": "When your hand alone cannot beat the table (no plain play)",
    "a plain play": "When your hand alone can beat the table (a plain play)",
}


def study(lab: Lab, with_rules: bool = True) -> findings.Findings | None:
    report = lab.report
    if not lab.rules.turns or not lab.rules.jokers:
        findings.switched_off(
            lab, "turn", "These rules switch turning off: there are no turns, or no jokers to turn with."
        )
        return None
    question = suited_to(lab, TURN)
    effects = lab.fork(question)
    picking = lab.but(deals="picking", share=findings.PICKING_SHARE).fork(question)
    report.record("turn", effects)
    report.answer(
        findings.causes("Over all chances to turn, turning", effects.overall, 3, " against the best other move")
    )
    for label, estimate in effects.by(PLAIN).items():
        report.answer(findings.causes(f"{WHEN[label]}, turning", estimate, 3))
    findings.answer_extremes(lab, "Turning", picking, effects)

    report.section("Turn, or make another move?")
    names = {"no plain play": "Turn or pass", "a plain play": "Turn although a plain play exists"}
    how = "With no plain play the other move is a pass, unless a bomb or a wild joker is at hand."
    kinds = {names[label]: one for label, one in effects.by(PLAIN).items()}
    report.plot("The two kinds of turn", kinds, how, A_DECISION, "The choice")
    report.plot(
        "The two kinds of turn by cards in hand", effects.by(HAND, PLAIN), how, A_DECISION, HAND.title, PLAIN.title
    )
    findings.map_top_features(lab, "Turning", picking, effects)
    report.section("One thing at a time")
    findings.plot_features(lab, "Turning", effects, list(question.by[1:]))
    findings.naive_section(lab, "turned", effects)
    findings.examples_section(lab, question, findings.advice_by_first_feature(effects, "turning"))
    thumbs = findings.thumbs_section(lab, question) if with_rules else RulesOfThumb([])
    headline = {1: "The average turn pays.", 0: "", -1: "The average turn loses: turn only for a reason."}
    return findings.Findings(headline[effects.overall.sign()], question, effects.overall.sign(), thumbs)
