"""The sections that the pages on jokers, the tide and bombs share."""

from collections.abc import Mapping, Sequence

import answers
import findings
import pandas as pd
from answers import Answers
from findings import A_DECISION
from situations import HAND, RIGHT

from onda_sim import NO_MOVE, Action, Effects, Estimate, Feature, Fork, JokerFork, Kind, Lab, Move, RulesOfThumb, View

WHAT_IF_SHARE = 0.4


def open_page(lab: Lab, question: str, told: Answers | None) -> Answers:
    """The guide hands in the answers that it has measured, so that all its pages give the same figures."""
    told = told or answers.measured(lab, answers.checklist_of(lab), (question,))
    told.tell(lab, question)
    if question in told.worths:
        lab.report.text(f"{answers.GROUP} {answers.how_measured(lab, (question,))}")
    return told


def price_list(lab: Lab, section: str, title: str, policies: Mapping[str, Mapping[str, str]]) -> dict[str, Estimate]:
    """What each of some named conditions gains the first player, over its own judgement."""
    fresh = lab.but(deals="what if", share=WHAT_IF_SHARE)
    prices = {name: fresh.whatif(**policy).gain for name, policy in policies.items()}
    how = f"{lab.players[0]} is held to one rule, and else plays freely. Left of zero, the rule costs it points."
    lab.report.section(section)
    lab.report.bars(title, prices, how, by="Rule")
    return prices


def costs(prices: Mapping[str, Estimate], name: str) -> str:
    gain = prices[name]
    if gain.thin:
        return "cannot be judged from so few games"
    verbs = {
        1: f"gains {gain.value:.2f}",
        0: f"makes no clear difference ({gain.value:+.2f})",
        -1: f"costs {-gain.value:.2f}",
    }
    return verbs[gain.sign(len(prices))]


def by_situation(lab: Lab, question: Fork, move: str, features: Sequence[Feature]) -> Effects:
    """An average over every legal turn or bomb includes those that nobody would make, so only the chosen ones count."""
    more = [feature for feature in (*features, RIGHT) if feature not in question.by]
    effects = lab.fork(Fork(question.name, question.move, question.against, [*question.by, *more], question.words))
    report, who = lab.report, lab.players[0] if len(set(lab.players)) == 1 else "the player"
    report.record(question.name, effects)
    often, gains = effects.share(RIGHT, "yes"), effects.by(RIGHT)
    if "yes" in gains and not gains["yes"].thin:
        report.answer(
            f"Where a {move} is possible, {who} finds it the right move {often.value:.0%} of the time. "
            + findings.causes("Then it", gains["yes"], 1, " over the best other move")
        )
    report.section("By situation", f"A {move} counts as right where {who} chooses it, from what a player can see.")
    for feature in (HAND, *features):
        if feature == features[0]:
            report.fold("More situations")
        draw, name = report.curve if feature == HAND else report.bars, feature.title.lower()
        shares = {label: effects.share(RIGHT, "yes", feature, label) for label in effects.by(feature)}
        then = {label: one for (label, right), one in effects.by(feature, RIGHT).items() if right == "yes"}
        order = " A round runs from right to left." if feature == HAND else f" {findings.MEANINGS.get(feature, '')}"
        how = f"Of the moments at which a {move} is possible.{order}".rstrip()
        draw(f"How often a {move} is right, by {name}", shares, how, unit="% of chances", by=feature.title)
        how = f"Over the best other move, where a {move} is right."
        draw(f"What it gains then, by {name}", then, how, unit=A_DECISION, by=feature.title)
    return effects


def draw_forks(lab: Lab, told: Answers, question: Fork | JokerFork, checklists_branch: int) -> None:
    """The checklist sits in every seat, so the player's own choice is the checklist's."""
    found = lab.but([told.checklist.player] * len(lab.players)).examples(question)
    for example in found:
        example.update(advised=checklists_branch, tick="The checklist's move")
    if found:
        lab.report.section(
            "Played both ways",
            "Each example is one typical deal between players who follow the checklist, so luck can go against it. "
            "A dashed card is a joker, ★ is a joker played as a wild card, and a and b are the two suits.",
        )
        lab.report.forks(found)


def examples(lab: Lab, told: Answers, kind: Kind) -> None:
    action = {Kind.TURN: Action.TURN, Kind.BOMB: Action.BOMB}[kind]

    def own_move(view: View) -> Move:
        move = view.preferred(Kind.ANY)
        return move if move.action == action else NO_MOVE

    draw_forks(lab, told, Fork("example", own_move, ~kind), checklists_branch=0)


def rules_of_thumb(lab: Lab, question: Fork | JokerFork) -> RulesOfThumb:
    """Their files are written for those who use them. The pages give the checklist alone."""
    thumbs = lab.rules_of_thumb(question)
    if thumbs.rules:
        rows = [[one.text, one.gain, findings.verdict(one.gain, len(thumbs.rules)), one.share] for one in thumbs.rules]
        columns = ["rule", "gain over the player's own choice", "verdict", "applies %"]
        lab.report.table("Rules of thumb", pd.DataFrame(rows, columns=columns), shown=False)
    return thumbs
