"""Which cards to lay down as jokers: the checklist's line against the ways that people try first."""

from typing import cast

import answers
import findings
import topics
from answers import Answers
from findings import A_DECISION
from joker_breaks import cost_of_breaking
from joker_ways import HIGHER, LOWER, SIMPLE_WAYS, WAYS, advice
from situations import HAND, JOKERS, SHED, suited_to

from onda_sim import Cards, Fork, Game, JokerFork, Kind, Lab, RulesOfThumb

EARLY_REPORT = True
# A deal has some fifty choices, so one seat in four is forked for them; the simple ways fork every seat.
EVERY_CHOICE = JokerFork("joker choices", by=[LOWER, HIGHER], one_in=4)
WILD = Fork("wild", Kind.WILD, ~Kind.WILD, by=[HAND, JOKERS, SHED], words=("spend a joker", "keep it"), one_in=2)
FIRST_TRIED = {"lowest": "your lowest cards", "highest": "your highest cards", "fit no set or run": "loose cards"}
DRAWN_DEALS = 3


def drawn_deals(lab: Lab, told: Answers) -> None:
    lab.report.section("Three deals", "The marked cards go down as jokers. The rest is sorted into its groups.")
    for seed in range(DRAWN_DEALS):
        game = Game(len(lab.players), seed, lab.rules)
        jokers = cast(Cards, game.ask(told.checklist.bot))
        groups = list((game.view().hand - jokers).groups())
        cards = " | ".join(" ".join(map(repr, group)) for group in (jokers, *groups))
        lab.report.cards(cards, f"That leaves {len(groups)} group{'' if len(groups) == 1 else 's'}.", marked=jokers)


def other_ways(lab: Lab, told: Answers) -> None:
    reader = lab.but([told.checklist.player, *lab.players[1:]], deals="other ways")
    gains = {way: one.times(-1) for way, one in reader.fork(SIMPLE_WAYS, first_only=True).by_way().items()}
    said = [f"{topics.costs(gains, way)} against {cards}" for way, cards in FIRST_TRIED.items()]
    lab.report.answer(f"In points a round for someone who follows the whole checklist, this line {', '.join(said)}.")
    lab.report.section("Other ways to choose")
    how = "Each bar is what the checklist's line gains over that way. The moves follow the checklist in both cases."
    worded = {advice(way): gain for way, gain in gains.items()}
    lab.report.bars("What the line gains over other ways", worded, how, by="Way")


def closer_look(lab: Lab) -> None:
    report, effects = lab.report, lab.fork(EVERY_CHOICE)
    report.record("joker_choices", effects)
    report.section("A closer look", f"These compare other choices with those of {lab.players[0]}.")
    report.fold("Pairs of values, and breaking a set or a run")
    how = "Laying down these values against the player's own choice, over the deals that hold them."
    report.map("Value pairs", effects.by(LOWER, HIGHER), LOWER.title, HIGHER.title, how, A_DECISION)
    cost_of_breaking(lab)


def study(lab: Lab, with_rules: bool = True, told: Answers | None = None) -> findings.Findings | None:
    told = topics.open_page(lab, "jokers", told)
    if not lab.rules.jokers:
        lab.report.record("jokers", ways=tuple(WAYS))
        return None
    if lab.provisional:
        return None
    lab.report.record("jokers", lab.fork(SIMPLE_WAYS))
    drawn_deals(lab, told)
    other_ways(lab, told)
    answers.stronger_play(lab, told, "jokers")
    closer_look(lab)
    if lab.rules.max_jokers_per_play:
        lab.report.record("wild", lab.fork(suited_to(lab, WILD)))
    topics.draw_forks(lab, told, SIMPLE_WAYS, checklists_branch=1)
    thumbs = topics.rules_of_thumb(lab, SIMPLE_WAYS) if with_rules else RulesOfThumb([])
    sign = told.worths["jokers"].sign() if "jokers" in told.worths else 0
    return findings.Findings(told.checklist.answers.get("jokers", ""), SIMPLE_WAYS, sign, thumbs)
