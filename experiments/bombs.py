"""When a bomb is worth playing: the player's best bomb against its best other move."""

import findings
import pandas as pd
from findings import A_DECISION
from situations import BOMB_CARD, HAND, JOKERS, PLAN, REST, SHORTEST, SPENT, TABLE, TO_ACT, TRICK, suited_to

from onda_sim import Fork, Kind, Lab, RulesOfThumb

FEATURES = [SPENT, BOMB_CARD, TABLE, HAND, TRICK, REST, JOKERS, SHORTEST, TO_ACT, PLAN]
BOMB = Fork("bomb", Kind.BOMB, ~Kind.BOMB, by=FEATURES, words=("bomb", "do not bomb"))


def frequencies(lab: Lab) -> None:
    uses = lab.play().bomb_use
    frame = pd.DataFrame(
        [[name, use.held, use.playable, use.played, use.takes_trick, use.played.n] for name, use in uses.items()],
        columns=["bomb", "held %", "playable %", "played %", "takes the trick %", "tricks"],
    )
    how = (
        "Frequencies, not effects. Held: starting hands that have it without jokers. Playable and played: the tricks "
        "under that card in which anyone could, or did, bomb. Takes the trick: the bombs that nobody beat."
    )
    lab.report.table("How often each bomb comes up", frame, how)


def study(lab: Lab, with_rules: bool = True) -> findings.Findings | None:
    report = lab.report
    if not lab.rules.bombs:
        findings.switched_off(lab, "bomb", "These rules switch bombs off: there are no bomb cards.")
        return None
    question = suited_to(lab, BOMB)
    effects = lab.fork(question)
    picking = lab.but(deals="picking", share=findings.PICKING_SHARE).fork(question)
    report.record("bomb", effects)
    report.answer(
        findings.causes("Over all chances to bomb, bombing", effects.overall, 3, " against the best other move")
    )
    for label, subject in (("0", "A bomb without jokers"), ("1", "A bomb that takes one joker")):
        if label in effects.by(SPENT):
            report.answer(findings.causes(subject, effects.by(SPENT)[label], 3))
    findings.answer_extremes(lab, "Bombing", picking, effects)

    report.section(
        "The bombs", "The bomb cards lie in a stack, and are lettered in its order. Suited means all of one suit."
    )
    frequencies(lab)
    how = "Right of zero, that bomb pays. Each mark is a number of jokers spent on it."
    by_card = {(card, f"jokers: {spent}"): one for (card, spent), one in effects.by(BOMB_CARD, SPENT).items()}
    report.plot("Each bomb by the jokers that it takes", by_card, how, A_DECISION, BOMB_CARD.title, SPENT.title)
    findings.map_top_features(lab, "Bombing", picking, effects)
    report.section("One thing at a time")
    findings.plot_features(lab, "Bombing", effects, list(question.by))
    findings.naive_section(lab, "bombed", effects)
    findings.examples_section(lab, question, findings.advice_by_first_feature(effects, "bombing"))
    thumbs = findings.thumbs_section(lab, question) if with_rules else RulesOfThumb([])
    headline = {1: "The average bomb pays.", 0: "", -1: "The average bomb loses: do not bomb just because you can."}
    return findings.Findings(headline[effects.overall.sign()], question, effects.overall.sign(), thumbs)
