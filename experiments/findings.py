"""Sentences and sections that several studies share. Every finding is worded from its estimate.

Copies of the bundled studies import this file, so a name stays even when no bundled page uses it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd
from situations import MEANINGS

from onda_sim import Effects, Estimate, Feature, Fork, JokerFork, Lab, RulesOfThumb

PICKING_SHARE = 0.3
BEGINNER = "greedy"
A_ROUND, A_DECISION = "points a round", "points a decision"
COMMON = 0.03  # of all chances: a rarer situation is not worth a headline


@dataclass(frozen=True)
class Findings:
    """What a study hands to the field guide."""

    headline: str  # as advice; empty if nothing was clear
    question: Fork | JokerFork
    sign: int  # of the headline's effect
    thumbs: RulesOfThumb
    ways: tuple[str, str] | None = None  # for jokers: the best way, and the way that it is compared with


def says(subject: str, effect: Estimate, claims: int = 1, against: str = "", unit: str = A_ROUND) -> str:
    """`claims` is the number of figures that this one was drawn from."""
    if effect.thin:
        return f"{subject} cannot be judged from so few deals ({effect.deals})."
    sign = effect.sign(claims)
    if sign == 0:
        return f"{subject} makes no clear difference{against}: {effect} {unit}."
    size = effect.times(sign)
    verb = "gains" if sign > 0 else "loses"
    return f"{subject} {verb} {size.value:.2f} {unit}{against} ({size.low:.2f} to {size.high:.2f})."


def causes(subject: str, effect: Estimate, claims: int = 1, against: str = "") -> str:
    """The same for the effect of one choice, from a fork."""
    return says(subject, effect, claims, against, A_DECISION)


def condition(feature: Feature, label: str) -> str:
    return feature.says.replace("{}", label).replace("(s)", "" if label == "1" else "s")


def rarer_note(effects: Effects, found: Estimate, side: int) -> str:
    """Owns up to the plotted situations that go further, and were left out as too rare."""
    rare = [
        one.value
        for feature in effects.question.by
        for one in effects.by(feature).values()
        if not one.thin and one.n < COMMON * effects.overall.n and side * (one.value - found.value) > 0
    ]
    if not rare:
        return ""
    return f" Rare ones, each under {COMMON:.0%} of all chances, reach {side * max(side * one for one in rare):+.2f}."


def answer_extremes(lab: Lab, doing: str, picking: Effects, effects: Effects) -> None:
    """Name the best and the worst situation, picked on other deals than they are measured on."""
    cells = {
        (feature, label): estimate
        for feature in effects.question.by
        for label, estimate in picking.by(feature).items()
        if not estimate.thin and estimate.n >= COMMON * picking.overall.n and label in effects.by(feature)
    }
    if not cells:
        return
    for word, pick, side in (("best", max, 1), ("worst", min, -1)):
        feature, label = pick(cells, key=lambda cell: cells[cell].value)
        found = effects.by(feature)[label]
        if found.minus(effects.overall).sign(2) == side:
            subject = (
                f"Of the common situations, {doing.lower()} does {word} when {condition(feature, label)}: there it"
            )
            lab.report.answer(causes(subject, found, 2) + rarer_note(effects, found, side))


def plot_features(lab: Lab, doing: str, effects: Effects, features: list[Feature]) -> None:
    for feature in features:
        how = f"Right of zero, {doing.lower()} pays there; left of zero, the player's best other move is better."
        if feature in MEANINGS:
            how = f"{MEANINGS[feature]} {how}"
        lab.report.plot(f"{doing} by {feature.title.lower()}", effects.by(feature), how, A_DECISION, feature.title)


def map_top_features(lab: Lab, doing: str, picking: Effects, effects: Effects) -> None:
    rows, columns = sorted(effects.question.by, key=picking.importance, reverse=True)[:2]
    rows, columns = sorted((rows, columns), key=lambda feature: -sum(map(len, effects.by(feature))))
    how = f"What {doing.lower()} gains, by the two features that moved it most on other deals."
    lab.report.map(
        f"{doing}: the two things that matter most",
        effects.by(rows, columns),
        rows.title,
        columns.title,
        how,
        A_DECISION,
    )


def naive_section(lab: Lab, did: str, effects: Effects) -> None:
    lab.report.section("Why not just count?")
    naive, causal = effects.naive, effects.overall
    how = (
        f"The first line compares players who {did} with players who could have and did not; they held different "
        "cards. The second replays the same cards both ways, which we call a fork."
    )
    methods = {"Counting who did it": naive, "Forking the same deal": causal}
    lab.report.plot("Counting against forking", methods, how, A_DECISION, "Method")
    if naive.n and naive.minus(causal).sign():
        gap = naive.value - causal.value
        lab.report.text(
            f"Counting is {abs(gap):.2f} points too {'high' if gap > 0 else 'low'} here: it measures "
            "the hands that chose the move as well as the move."
        )
    elif naive.n:
        lab.report.text("Here the two do not clearly differ, but only the second is an effect of the move.")


def advice_by_first_feature(effects: Effects, doing: str) -> Callable[[dict[str, Any]], tuple[int | None, str]]:
    """For `examples_section`: the branch that does better on average in situations like the example's."""
    feature = effects.question.by[0]

    def advise(example: dict[str, Any]) -> tuple[int | None, str]:
        label = str(feature.labels[min(example["level"], len(feature.labels) - 1)])
        effect = effects.by(feature).get(label)
        sign, here = effect.sign() if effect else 0, f"Here {condition(feature, label)}."
        if sign == 0:
            return None, f"{here} Then {doing} makes no clear difference on average."
        return (
            (0, f"{here} Then {doing} pays on average.") if sign > 0 else (1, f"{here} Then {doing} costs on average.")
        )

    return advise


def examples_section(
    lab: Lab, question: Fork | JokerFork, advise: Callable[[dict[str, Any]], tuple[int | None, str]] | None = None
) -> None:
    """`advise` says which branch of an example follows the advice, if one does, and why."""
    examples = lab.examples(question)
    if advise:
        for example in examples:
            example["advised"], example["advice"] = advise(example)
    if examples:
        lab.report.section(
            "The same deal, played both ways",
            "Each example is one typical deal, so luck can go against the advice. A dashed card is a joker, ★ is a "
            "joker played as a wild card, and a and b are the two suits.",
        )
        lab.report.forks(examples)


def verdict(gain: Estimate, claims: int) -> str:
    return {1: "proven", 0: "failed: no clear gain", -1: "failed: it loses"}[gain.sign(claims)]


def thumbs_section(lab: Lab, question: Fork | JokerFork, opposite: str = "") -> RulesOfThumb:
    """A rule is judged against what a player would do without it. `opposite` is accepted for older scripts."""
    thumbs, player, report = lab.rules_of_thumb(question), lab.players[0], lab.report
    report.section("Rules of thumb")
    if thumbs.file is None or thumbs.gain is None:
        report.text("No simple rule stood out from the noise on the deals used for fitting.")
        return thumbs
    count = len(thumbs.rules)
    report.text(
        f"These sum up when the choice paid for {player}. Each was then followed throughout, on fresh deals, by a "
        f"player who otherwise plays as {player}. For advice on a whole way to play, run `onda run playbook`."
    )
    frame = pd.DataFrame(
        [[rule.text, rule.gain, verdict(rule.gain, count), rule.share] for rule in thumbs.rules],
        columns=["rule", "gain over the player's own choice", "verdict", "applies %"],
    )
    how = f"Gains are points a round. A rule is proven only if it beats {player}'s own choices."
    report.table("Rules of thumb", frame, how)
    report.link("The rules as a strategy file", thumbs.file)
    proven = sum(rule.gain.sign(count) > 0 for rule in thumbs.rules)
    following = "Following the rule of thumb" if count == 1 else f"Following all {count} rules of thumb"
    against = f" against {player}'s own judgement"
    report.text(says(following, thumbs.gain, 1, against) + f" Proven against it: {proven} of {count}.")
    if player.lower() != BEGINNER:
        beginner = lab.but(deals="beginner", share=PICKING_SHARE)
        gain = beginner.compare(f"{thumbs.follower}:base={BEGINNER}", BEGINNER).gain
        report.text(says(f"For a beginner ({BEGINNER}) in that seat, {following.lower()}", gain))
    return thumbs


def switched_off(lab: Lab, name: str, sentence: str, ways: tuple[str, ...] = ()) -> None:
    lab.report.answer(sentence)
    lab.report.record(name, ways=ways)
