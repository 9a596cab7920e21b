"""Which cards to lay down as jokers: simple ways and every other choice, against the player's own."""

import findings
from joker_breaks import cost_of_breaking
from joker_ways import HIGHER, LOWER, SEAT, SIMPLE_WAYS, WAYS, advice, best_way
from situations import HAND, JOKERS, SHED

from onda_sim import Fork, JokerFork, Kind, Lab

# A deal has some fifty choices, so one seat in four is forked for them; the simple ways fork every seat.
EVERY_CHOICE = JokerFork("joker choices", by=[LOWER, HIGHER], one_in=4)
WILD = Fork("wild", Kind.WILD, ~Kind.WILD, by=[HAND, JOKERS, SHED], words=("spend a joker", "keep it"), one_in=2)


def simple_ways(lab: Lab) -> tuple[str, int]:
    """The way that did best on other deals, and whether it clearly beats random jokers here."""
    report, (effects, best) = lab.report, best_way(lab)
    ways = effects.by_way()
    lead = ways[best].minus(ways["random"])
    report.record("jokers", effects)
    if lead.sign() > 0:
        report.answer(
            findings.says(f"The best simple way: {advice(best).lower()} That", lead, 1, " over random jokers")
        )
        report.answer(findings.says("Against the players' own choice, that way", ways[best], 3))
    else:
        report.answer("No simple way to choose jokers clearly beats random jokers in these games.")
    for way in ("lowest", "highest"):
        if way != best:
            report.answer(findings.says(f"Laying down the {way} cards", ways[way], 3, " against their own choice"))
    report.section("Simple ways to choose")
    how = "Zero is the player's own choice. Further right is better."
    report.plot("Simple ways side by side", ways, how)
    by_seat = {
        (seat, way): one
        for (way, seat), one in effects.by_way(SEAT).items()
        if way in (best, "lowest", "highest", "random")
    }
    report.plot("The effect of seat", by_seat, f"Place 1 leads the round. {how}", by=SEAT.title)
    return best, max(lead.sign(), 0)


def every_choice(lab: Lab) -> None:
    report, effects = lab.report, lab.fork(EVERY_CHOICE)
    report.record("joker_choices", effects)
    report.section("Every choice")
    how = "Laying down these values against the player's own choice, over the deals that hold them."
    report.map("Value pairs", effects.by(LOWER, HIGHER), LOWER.title, HIGHER.title, how)
    cost_of_breaking(lab)


def jokers_worth(lab: Lab) -> None:
    report = lab.report
    report.section("What a joker is worth")
    if lab.rules.max_jokers_per_play == 0:
        report.text("These rules allow no joker as a wild card.")
        return
    effects = lab.fork(WILD)
    report.record("wild", effects)
    report.answer(findings.says("Spending a joker as a wild card now", effects.overall, 1, " against keeping it"))
    findings.plot_features(lab, "Spending a joker", effects, [HAND, SHED, JOKERS])
    findings.naive_section(lab, "spent a joker", effects)


def study(lab: Lab) -> findings.Findings | None:
    if not lab.rules.jokers:
        findings.switched_off(lab, "jokers", "These rules switch jokers off: none are laid down.", tuple(WAYS))
        return None
    best, sign = simple_ways(lab)
    every_choice(lab)
    jokers_worth(lab)
    findings.examples_section(lab, SIMPLE_WAYS)
    thumbs = findings.thumbs_section(lab, SIMPLE_WAYS, "random jokers")
    return findings.Findings(advice(best) * sign, SIMPLE_WAYS, sign, thumbs, (best, "random"))
