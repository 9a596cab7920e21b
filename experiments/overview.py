"""A first look: the three answers, the checklist that they come from, and how games between strong players go."""

from typing import Any

import answers
import checklist_pages
import pandas as pd
from situations import HAND

from onda_sim import Lab

EARLY_REPORT = True
ANSWER_SHARE, LINE_SHARE = 0.024, 0.008  # of the games, for each; the rest go to counting what happens
EARLY_BOOST = 10  # the first pass plays only the answers, so it can afford more games
NEXT_STEPS = {
    "onda run jokers": "The line on jokers against the ways that people try first.",
    "onda run tide": "Whether to turn early or late, and on which cards.",
    "onda run bombs": "Whether to bomb at once, keep cards for the next bomb, or spend a joker on one.",
    "onda whatif --always \"action == 'bomb'\"": "The price of any other way of playing.",
    "onda run playbook": "A checklist fitted to your own rules, table size or opponents.",
    "onda play": "A practice table in the browser, with a coach.",
}


def standings(lab: Lab, census: Any) -> None:
    report, players = lab.report, sorted(census.players, key=lambda one: -one.score.value)
    if players[0].score.minus(players[1].score).sign(len(players)) > 0:
        report.answer(f"{players[0].strategy} did best, and won {players[0].win_rate.value:.0%} of its games.")
    frame = pd.DataFrame(
        [[one.strategy, one.score, one.win_rate, one.margin, one.score.n] for one in players],
        columns=["strategy", "points a game", "games won %", "margin a round", "n"],
    )
    how = "Each deal is played again with the players moved round the table. n counts a strategy's games, seat by seat."
    report.table("Standings", frame, how)


def frequencies(lab: Lab) -> int:
    """Returns the number of rounds played."""
    report, census = lab.report, lab.play()
    names = ", ".join(one.strategy for one in census.players)
    report.answer(
        f"In {census.rounds:,} rounds with {names} in the seats, a round had {census.turns.value:.1f} turns of the "
        f"tide and {census.bombs.value:.1f} bombs."
    )
    report.section("How the games go", "These counts show what the players do, and not what pays.")
    if len(census.players) > 1:
        standings(lab, census)
    by_place = {f"Place {place}": one for place, one in enumerate(census.margin_by_position, 1)}
    how = "Place 1 leads the round's first trick. Zero is an average seat."
    report.bars("Seat advantage", by_place, how, by="Place")
    styles = {one.strategy: style for one, style in zip(census.players, census.styles, strict=True)}

    def key(label: object, name: str) -> object:
        return (label, name) if len(styles) > 1 else label

    if lab.rules.jokers:
        values = {key(value, name): one for name, style in styles.items() for value, one in style.joker_values.items()}
        how = "Of the cards that a player lays down, the share that has each value."
        report.curve("Which values become jokers", values, how, "Value", "% of jokers", "Strategy")
        fates = {key(fate, name): one for name, style in styles.items() for fate, one in style.joker_fates.items()}
        report.bars("How jokers are spent", fates, "A player's bars add up to 100%.", "% of jokers", "Use", "Strategy")
    if answers.is_asked(lab, "tide"):
        how = "Of the rounds that reach a trick, those with a turn in it. Trick 12 includes later ones."
        report.curve("When the tide turns", census.turned_by_trick, how, "Trick", "% of tricks with a turn")
        how = "How often a player who could turn did. A round runs from right to left."
        report.curve("Turns by cards in hand", census.turn_taken_by_hand, how, HAND.title, "% of chances taken")
    if lab.rules.bombs:
        uses = {
            (name, word): getattr(use, word) for name, use in census.bomb_use.items() for word in ("playable", "played")
        }
        how = "Of the tricks with that card on top, those in which anyone could, or did, bomb. Jokers count."
        report.bars("How often each bomb is playable and played", uses, how, "% of tricks", "Bomb card", "The bomb is")
    return census.rounds


def study(lab: Lab) -> None:
    report, checklist = lab.report, answers.checklist_of(lab)
    told = answers.measured(lab.but(share=ANSWER_SHARE * (EARLY_BOOST if lab.provisional else 1)), checklist)
    for question in answers.QUESTIONS:
        told.tell(lab, question)
    report.text(f"{answers.GROUP} {answers.how_measured(lab)}")
    if lab.provisional:
        return
    proof = checklist_pages.prove(lab.but(share=LINE_SHARE), checklist)
    checklist_pages.headline(lab, proof)
    checklist_pages.line_tests(lab, checklist, proof)
    checklist_pages.sheet(lab, checklist, proof)
    rest = 1 - ANSWER_SHARE * len(told.worths) - LINE_SHARE * (len(checklist.lines) + 2)
    rounds = frequencies(lab.but(share=rest)) + proof.rounds + told.rounds
    report.section("Go further", f"This run played {rounds:,} rounds in all. These commands look closer.")
    report.explain(NEXT_STEPS)
