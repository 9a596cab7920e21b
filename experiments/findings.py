"""Sentences and sections that several studies share. Every finding is worded from its estimate."""

from dataclasses import dataclass

import pandas as pd

from onda_sim import Effects, Estimate, Feature, Fork, JokerFork, Lab, RulesOfThumb

PICKING_SHARE = 0.3
BEGINNER = "greedy"


@dataclass(frozen=True)
class Findings:
    """What a study hands to the field guide."""

    headline: str  # as advice; empty if nothing was clear
    question: Fork | JokerFork
    sign: int  # of the headline's effect
    thumbs: RulesOfThumb
    ways: tuple[str, str] | None = None  # for jokers: the best way, and the way that it is compared with


def says(subject: str, effect: Estimate, claims: int = 1, against: str = "") -> str:
    """`claims` is the number of figures that this one was drawn from."""
    if effect.thin:
        return f"{subject} cannot be judged from so few deals ({effect.deals})."
    sign = effect.sign(claims)
    if sign == 0:
        return f"{subject} makes no clear difference{against}: {effect} points a round."
    size = effect.times(sign)
    verb = "gains" if sign > 0 else "loses"
    return f"{subject} {verb} {size.value:.2f} points a round{against} ({size.low:.2f} to {size.high:.2f})."


def condition(feature: Feature, label: str) -> str:
    return feature.says.replace("{}", label).replace("(s)", "" if label == "1" else "s")


def answer_extremes(lab: Lab, doing: str, picking: Effects, effects: Effects) -> None:
    """Name the best and the worst situation, picked on other deals than they are measured on."""
    cells = {
        (feature, label): estimate
        for feature in effects.question.by
        for label, estimate in picking.by(feature).items()
        if not estimate.thin and estimate.n >= 0.03 * picking.overall.n and label in effects.by(feature)
    }
    if not cells:
        return
    for word, pick, side in (("best", max, 1), ("worst", min, -1)):
        feature, label = pick(cells, key=lambda cell: cells[cell].value)
        found = effects.by(feature)[label]
        if found.minus(effects.overall).sign(2) == side:
            lab.report.answer(says(f"{doing} does {word} when {condition(feature, label)}: there it", found, 2))


def plot_features(lab: Lab, doing: str, effects: Effects, features: list[Feature]) -> None:
    for feature in features:
        how = f"Right of zero, {doing.lower()} pays there; left of zero, the player's best other move is better."
        lab.report.plot(f"{doing} by {feature.title.lower()}", effects.by(feature), how, by=feature.title)


def map_top_features(lab: Lab, doing: str, picking: Effects, effects: Effects) -> None:
    rows, columns = sorted(effects.question.by, key=picking.importance, reverse=True)[:2]
    rows, columns = sorted((rows, columns), key=lambda feature: -sum(map(len, effects.by(feature))))
    how = f"What {doing.lower()} gains, by the two features that moved it most on other deals."
    lab.report.map(
        f"{doing}: the two things that matter most", effects.by(rows, columns), rows.title, columns.title, how
    )


def naive_section(lab: Lab, did: str, effects: Effects) -> None:
    lab.report.section("Why not just count?")
    naive, causal = effects.naive, effects.overall
    how = (
        f"The first line compares players who {did} with players who could have and did not; they held different "
        "cards. The second replays the same cards both ways."
    )
    lab.report.plot("Counting against forking", {"Counting who did it": naive, "Forking the same deal": causal}, how)
    if naive.n and naive.minus(causal).sign():
        gap = naive.value - causal.value
        lab.report.text(
            f"Counting is {abs(gap):.2f} points a round too {'high' if gap > 0 else 'low'} here: it measures "
            "the hands that chose the move as well as the move."
        )
    elif naive.n:
        lab.report.text("Here the two do not clearly differ, but only the second is an effect of the move.")


def examples_section(lab: Lab, question: Fork | JokerFork) -> None:
    examples = lab.examples(question)
    if examples:
        lab.report.section(
            "Typical forks",
            "The same deal played both ways. These lie at the quartiles of a small sample, so each shows "
            "luck as well as judgement.",
        )
        lab.report.forks(examples)


def verdict(gain: Estimate, claims: int) -> str:
    return {1: "proven", 0: "failed: no clear gain", -1: "failed: it loses"}[gain.sign(claims)]


def thumbs_section(lab: Lab, question: Fork | JokerFork, opposite: str) -> RulesOfThumb:
    thumbs, player, report = lab.rules_of_thumb(question), lab.players[0], lab.report
    report.section("Rules of thumb")
    if thumbs.file is None or thumbs.gain is None:
        report.text("No simple rule stood out from the noise on the deals used for fitting.")
        return thumbs
    count = len(thumbs.rules)
    report.text(
        "Fitted on deals of their own. Each was then followed throughout, on fresh deals, by a player who "
        f"otherwise plays as {player}."
    )
    frame = pd.DataFrame(
        [[rule.text, verdict(rule.gain, count), rule.gain, rule.worth, rule.share] for rule in thumbs.rules],
        columns=["rule", "verdict", "gain over the player's own choice", f"gain over {opposite}", "applies %"],
    )
    how = (
        f"Gains are points a round. A rule is proven only if it beats {player}'s own choices; a failed rule may "
        f"still beat {opposite}."
    )
    report.table("Rules of thumb", frame, how)
    report.link("The rules as a strategy file", thumbs.file)
    sound = [rule for rule in thumbs.rules if rule.worth.sign(count) > 0]
    if sound and isinstance(question, Fork):  # the jokers study has already named its best way
        rule = max(sound, key=lambda rule: rule.worth.value)
        report.answer(says(f"Rule of thumb. {rule.text} That", rule.worth, count, f" over {opposite}"))
    proven = sum(rule.gain.sign(count) > 0 for rule in thumbs.rules)
    following = "Following the rule of thumb" if count == 1 else f"Following all {count} rules of thumb"
    report.answer(
        says(following, thumbs.gain, 1, f" against {player}'s own judgement")
        + f" Proven against it: {proven} of {count}."
    )
    if player.lower() != BEGINNER:
        gain = (
            lab.but(deals="beginner", share=PICKING_SHARE).compare(f"{thumbs.follower}:base={BEGINNER}", BEGINNER).gain
        )
        report.answer(says(f"For a simple player ({BEGINNER}) in that seat, {following.lower()}", gain))
    return thumbs


def switched_off(lab: Lab, name: str, sentence: str, ways: tuple[str, ...] = ()) -> None:
    lab.report.answer(sentence)
    lab.report.record(name, ways=ways)
