"""The sections that the pages on jokers, the tide and bombs share."""

from collections.abc import Mapping, Sequence

import answers
import findings
from answers import Answers
from findings import A_DECISION

from onda_sim import NO_MOVE, Action, Estimate, Feature, Fork, JokerFork, Kind, Lab, Move, View

Policies = Mapping[str, Mapping[str, str]]
PRICE_SLACK = 1.6  # a price list may be a little less precise than an answer


def right_move(view: View, move: Move) -> int:
    return int(view.preferred(Kind.ANY).action == move.action)


RIGHT = Feature(right_move, "The player's own kind of move", ["no", "yes"])


def open_page(lab: Lab, question: str, told: Answers | None) -> Answers | None:
    """Open with the answer; None if the rules switch the question off. The guide hands in what it has measured."""
    if lab.rules.is_idle(answers.SWITCHED_OFF[question]):
        lab.report.question(answers.QUESTIONS[question], answers.SWITCHED_OFF[question])
        return None
    told = told or Answers(lab)
    told.tell(lab, question)
    return told


def price_list(lab: Lab, section: str, title: str, policies: Policies, who: str = "") -> dict[str, Estimate]:
    """What each of some named conditions gains the first player, over its own judgement."""
    prices = lab.but(deals="what if", slack=PRICE_SLACK).prices(policies)
    how = f"{who or lab.players[0]} is held to one rule, and else plays freely. Left of zero, the rule costs it points."
    lab.report.section(section)
    lab.report.bars(title, prices, how, by="Rule")
    return prices


def by_situation(lab: Lab, question: Fork, curves: Sequence[str]) -> None:
    """An average over every legal turn or bomb includes those that nobody would make, so only the chosen ones count."""
    effects, move = lab.but(slack=0.7).fork(question), question.name
    report, who = lab.report, lab.players[0] if len(set(lab.players)) == 1 else "the player"
    report.record(question.name, effects)
    often, gains = effects.share(RIGHT, "yes"), effects.by(RIGHT)
    if "yes" in gains and not gains["yes"].thin:
        gain = findings.says("Then it", gains["yes"], 1, " over the best other move", A_DECISION)
        report.answer(
            f"Where a {move} is possible, {who} finds it the right move {often.value:.0%} of the time. {gain}"
        )
    report.section("By situation", f"A {move} counts as right where {who} chooses it, from what a player can see.")
    for feature in map(Feature.of, curves):
        name = feature.title.lower()
        shares = {label: effects.share(RIGHT, "yes", feature, label) for label in effects.by(feature)}
        then = {label: one for (label, right), one in effects.by(feature, RIGHT).items() if right == "yes"}
        for title, found, how, unit in (
            (f"How often a {move} is right", shares, f"Of the moments at which a {move} is possible.", "% of chances"),
            ("What it gains then", then, "Over the best other move.", A_DECISION),
        ):
            numbered = {label: one for label, one in found.items() if label.isdigit() and not one.thin}
            report.curve(f"{title}, by {name}", numbered, how, feature.title, unit)


def stronger_play(lab: Lab, told: Answers, question: str) -> None:
    """Say whether the answer keeps its worth against `master`. That needs only a sign, and so few games."""
    small = findings.worth_having(lab)
    table = lab.but([lab.players[0], *["master"] * (len(lab.players) - 1)], deals="stronger play", settle=small)
    worth = answers.worths_at(table, told.checklist, [question])[question]
    verdicts = {1: "The answer survives", 0: "These games leave open whether it survives", -1: "It does not survive"}
    lab.report.answer(f"{verdicts[worth.sign()]} stronger play: a table of master, who is expert without short cuts.")


def draw_forks(lab: Lab, told: Answers, question: Fork | JokerFork, cards_branch: int, brief: bool) -> None:
    """The card sits in every seat, so the player's own choice is the card's. `brief` leaves out the later moves."""
    found = lab.but([told.checklist.player] * len(lab.players)).examples(question, better=cards_branch)
    for example in found:
        example.update(advised=cards_branch, tick="The card's choice")
        for branch in example["branches"] if brief else ():
            branch["steps"] = []
    if found:
        lab.report.section("Played both ways", "These are typical of the deals in which the card's choice paid.")
        lab.report.forks(found[:2] if brief else found)


def own_move(kind: Kind) -> Fork:
    """The player's own turns or bombs, but for those that go out, against its best other move."""
    action = {Kind.TURN: Action.TURN, Kind.BOMB: Action.BOMB}[kind]

    def chosen(view: View) -> Move:
        move = view.preferred(Kind.ANY)
        return move if move.action == action and view.hand_after(move) else NO_MOVE

    return Fork("example", chosen, ~kind)
