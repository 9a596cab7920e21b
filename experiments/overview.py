"""A first look: the three answers, the card that they come from, and how games between strong players go."""

from typing import Any

import pandas as pd
from answers import Answers
from findings import listed

from onda_sim import Lab

EARLY_REPORT = True
NEXT_STEPS = {
    "onda run guide": "The field guide, with a page on each question. For your own game, add --rules and --table-size.",
    'onda whatif --never "length > 2"': "The price of any other way of playing.",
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


def frequencies(lab: Lab) -> None:
    report, census = lab.report, lab.play()
    names = ", ".join(one.strategy for one in census.players)
    counts = {"moves": census.decisions, "turns of the tide": census.turns, "bombs": census.bombs}
    had = listed(f"{count.value:.1f} {what}" for what, count in counts.items() if not lab.rules.is_idle(what))
    report.answer(f"In {census.rounds:,} rounds with {names} in the seats, a round had {had}.")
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
        fates = {
            key(fate, name): one
            for name, style in styles.items()
            for fate, one in style.joker_fates.items()
            if not lab.rules.is_idle(fate)
        }
        report.bars("How jokers are spent", fates, "A player's bars add up to 100%.", "% of jokers", "Use", "Strategy")
    if "turn" not in lab.rules.switched_off:
        how = "Of the rounds that reach a trick, those with a turn in it. Trick 12 includes later ones."
        report.curve("When the tide turns", census.turned_by_trick, how, "Trick", "% of tricks with a turn")
        how = "How often a player who could turn did. A round runs from right to left."
        report.curve("Turns by cards in hand", census.turn_taken_by_hand, how, "Cards in hand", "% of chances taken")
    if lab.rules.bombs:
        uses = {
            (name, word): getattr(use, word) for name, use in census.bomb_use.items() for word in ("playable", "played")
        }
        how = "Of the tricks with that card on top, those in which anyone could, or did, bomb."
        report.bars("How often each bomb is playable and played", uses, how, "% of tricks", "Bomb card", "The bomb is")


def study(lab: Lab) -> None:
    Answers(lab).front_page(lab)
    if not lab.provisional:
        frequencies(lab.but(slack=2.5))
        lab.report.section("Go further")
        lab.report.explain(NEXT_STEPS)
