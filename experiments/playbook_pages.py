"""Measures a point count on fresh deals, and writes it up as a sheet."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import findings
import pandas as pd
from answers import opponents
from findings import BEGINNER

from onda_sim import Estimate, Lab, Playbook

TITLE = "For those who like to count"
ALONE_SHARE = 0.5
HOW_TO_COUNT = (
    "Sort your hand into as few groups as you can: singles, sets and runs of up to 4. When it is your move, empty your "
    "hand if you can. Otherwise add up the lines below for each of your moves, and make the one that counts "
    "highest. A pass counts 0."
)
LEGEND = "Beside each line stands what you lose without it, against the other players' average score."
SMALL_PRINT = [
    "No line is an order: the highest count decides, and every line counts for turns and bombs too. If several moves "
    "empty your hand, any of them will do.",
    "Jokers are no part of a hand or its groups. The joker that you turn with joins your hand first, and a turn is "
    "judged under the new tide.",
    "“Fewer” compares your hand before and after the move; if it then holds more, the line counts the other way. "
    "What a player “holds” is the hand before the move, whether that player has passed or not.",
    "A wild joker only fills in for a card that you lack, and has the value that you call it. Call the value that "
    "makes the strongest set or run of that length with the same cards. Spend your lowest joker, and where the suit "
    "is free, suit a.",
    "Between moves that count the same, take the first of: a play without jokers, a bomb without jokers, a turn, a "
    "play of hand cards with one joker, a pass, any other play, any other bomb. Then take the fewest wild jokers, the "
    "most cards, the weakest (by its lowest card), a set before a run, and the lowest joker to turn with.",
    "For two jokers, “nearest” adds up their distances. Between equal choices lay down the lowest cards, suit a first.",
]
PLAYERS = {
    "greedy": "A beginner, who lays down its lowest cards and always plays its weakest cards that will do.",
    "tidy": "A careful beginner, who keeps its sets and runs together and spares its jokers.",
}


@dataclass(frozen=True)
class Proof:
    worth: Estimate  # what the playbook loses without the line
    alone: dict[str, Estimate]  # what simple players gain from this line alone


def prove(lab: Lab, playbook: Playbook) -> list[Proof]:
    alone = lab.but(share=ALONE_SHARE)
    return [
        Proof(
            lab.compare(playbook.player, f"{playbook.player}:skip={line.number}").gain,
            {learner: alone.compare(advised, learner).gain for learner, advised in playbook.alone(line).items()},
        )
        for line in playbook.lines
    ]


def warnings(proof: Proof) -> str:
    """What a line must own up to."""
    words = {0: "does not clearly help", -1: "hurts"}
    said = [
        f"By itself it {words[sign]} {learner}." for learner, gain in proof.alone.items() if (sign := gain.sign()) <= 0
    ]
    if proof.worth.sign() <= 0:
        said.append(f"In these games it {words[proof.worth.sign()]} the playbook.")
    elif proof.alone and not said:
        said.append("It helps even if you follow no other line.")
    return " ".join(said)


def steps_section(lab: Lab, front: Lab, playbook: Playbook) -> None:
    players = {f"a beginner ({BEGINNER})": BEGINNER, "the small print alone": f"{playbook.player}:lines=0"}
    for count, player in playbook.steps.items():
        players[f"all {count} lines" if player == playbook.player else f"the first {count} lines"] = player
    results = {name: lab.compare(player) for name, player in players.items()}
    rows = [[name, result.gain, result.players[0].win_rate] for name, result in results.items()]
    front.report.section(
        "Learn it in steps", "Each step is a complete way to play. Where it is silent, the small print decides."
    )
    how = f"Against {opponents(lab)}. An equal player has 0 points a round, and wins {1 / len(lab.players):.0%}."
    front.report.table("The steps", pd.DataFrame(rows, columns=["knows", "points a round", "games won %"]), how)


def headline(lab: Lab, front: Lab, playbook: Playbook) -> None:
    with_it, without = (lab.compare(player).players[0].win_rate for player in (playbook.player, BEGINNER))
    if with_it.thin:
        front.report.answer("These are too few games to fit or to judge a playbook.")
    else:
        front.report.answer(
            f"Against {opponents(lab)}, someone who knows only this sheet wins {with_it.value:.1%} of the games, and a "
            f"beginner {without.value:.1%}. An equal share is {1 / len(lab.players):.0%}."
        )


def evidence_page(lab: Lab, playbook: Playbook, proofs: list[Proof], robustness: Mapping[int, Sequence[str]]) -> None:
    report = lab.page("evidence", "The evidence for each line").report
    report.answer(
        f"A line's figure is what the playbook loses without that line, against {opponents(lab)}. The same deals were "
        "played with it and without it, and none of them was used to fit the lines."
    )
    report.text("The figures do not add up to the playbook's whole gain, as the lines lean on each other.")
    report.explain(PLAYERS)
    for line, proof in zip(playbook.lines, proofs, strict=True):
        report.evidence(
            line.number,
            line.text,
            proof.worth,
            f"Over {proof.worth.deals:,} deals, this is what the playbook loses without it.",
        )
        for learner, gain in proof.alone.items():
            report.text(findings.says(f"Told only this line, {learner}", gain))
        if line.number in robustness:
            report.text(" ".join(robustness[line.number]))
    report.text(
        "A player who is told only one line makes a move that it counts above 0, shuns a move that it counts below "
        "0, and otherwise plays as before."
    )
    rows = [
        [line.number, line.text, proof.worth, *(proof.alone.get(learner) for learner in PLAYERS)]
        for line, proof in zip(playbook.lines, proofs, strict=True)
    ]
    columns = ["line", "advice", "lost without it", *(f"alone, for {learner}" for learner in PLAYERS)]
    report.table("All lines", pd.DataFrame(rows, columns=columns), "In points a round.")


def teach(lab: Lab, playbook: Playbook, robustness: Mapping[int, Sequence[str]] | None = None) -> None:
    """With `robustness`, sentences for each line's number, the evidence gets a page of its own."""
    report, fresh, robustness = lab.report, lab.but(deals="proof"), robustness or {}
    proofs = prove(fresh, playbook)
    headline(fresh, lab, playbook)
    report.text(
        "This is another whole way to play, for those who do not mind sums. Its lines, the one on jokers too, were "
        "fitted to each other, so do not mix them with the checklist's."
    )
    report.text(HOW_TO_COUNT)
    lines = [
        (
            line.topic,
            line.text,
            proof.worth,
            " ".join(filter(None, [warnings(proof), *robustness.get(line.number, [])[:1]])),
            f"evidence/report.html#line-{line.number}" if robustness else "",
        )
        for line, proof in zip(playbook.lines, proofs, strict=True)
    ]
    report.sheet(lines, LEGEND, [None] * len(lines), SMALL_PRINT)
    steps_section(fresh, lab, playbook)
    if robustness:
        evidence_page(lab, playbook, proofs, robustness)
