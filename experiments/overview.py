"""A first look: standings, seats, how jokers, turns and bombs are used, and what each choice causes."""

import findings
import pandas as pd
from joker_ways import SIMPLE_WAYS
from situations import HAND, REST, SPENT

from onda_sim import Fork, Kind, Lab

TURN = Fork("turn", Kind.TURN, ~Kind.TURN, by=[HAND, REST])
BOMB = Fork("bomb", Kind.BOMB, ~Kind.BOMB, by=[HAND, SPENT])
FORK_SHARE = 0.03


def frequencies(lab: Lab) -> None:
    report, census = lab.report, lab.play()
    players = sorted(census.players, key=lambda one: -one.score.value)
    ahead = len(players) > 1 and players[0].score.minus(players[1].score).sign(len(players)) > 0
    report.answer(
        f"In {census.rounds:,} rounds, a round had {census.turns.value:.1f} turns of the tide and "
        f"{census.bombs.value:.1f} bombs. "
        + (
            f"{players[0].strategy} won {players[0].win_rate.value:.0%} of its games."
            if ahead
            else "No strategy was clearly ahead."
        )
    )
    report.section(
        "How the games went",
        "All that comes before the last section is frequencies, not effects: it shows what these players do, "
        "and not what pays.",
    )
    frame = pd.DataFrame(
        [[one.strategy, one.score, one.win_rate, one.margin, one.score.n] for one in players],
        columns=["strategy", "points a game", "games won %", "margin a round", "n"],
    )
    report.table(
        "Standings",
        frame,
        "Each deal is played in every distinct rotation of the seats. Seats with one strategy are pooled.",
    )
    report.plot(
        "Games won", {one.strategy: one.win_rate for one in players}, "Further right is better.", "% of games won"
    )
    by_place = {str(place): one for place, one in enumerate(census.margin_by_position, 1)}
    report.plot(
        "Seat advantage", by_place, "Place 1 leads the round's first trick. Zero is an average seat.", by="Place"
    )

    styles = {one.strategy: style for one, style in zip(census.players, census.styles, strict=True)}
    report.section("Jokers")
    values = {(value, name): one for name, style in styles.items() for value, one in style.joker_values.items()}
    report.plot("Which values become jokers", values, "Each strategy's marks add up to 100%.", "% of jokers", "Value")
    fates = {(fate, name): one for name, style in styles.items() for fate, one in style.joker_fates.items()}
    report.plot("How jokers are spent", fates, "Each strategy's marks add up to 100%.", "% of jokers")
    report.section("The tide")
    report.plot(
        "When the tide turns",
        census.turned_by_trick,
        "Of the rounds that reach a trick, those with a turn in it. Trick 12 includes later ones.",
        "% of tricks with a turn",
        "Trick",
    )
    report.plot(
        "Turns by cards in hand",
        census.turn_taken_by_hand,
        "How often a player who could turn did.",
        "% of chances taken",
        HAND.title,
    )
    report.section("Bombs")
    uses = {
        (name, word): getattr(use, word) for name, use in census.bomb_use.items() for word in ("playable", "played")
    }
    report.plot(
        "How often each bomb is playable and played",
        uses,
        "Of the tricks with that card on top, those in which anyone could, or did, bomb. Jokers count.",
        "% of tricks",
    )


def effects(lab: Lab) -> None:
    report, rules = lab.report, lab.rules
    report.section(
        "What the choices cause",
        "These are effects: the same deal is played on both ways. The studies jokers, tide and bombs go further.",
    )
    if rules.jokers:
        ways, picked = (
            one.fork(SIMPLE_WAYS).by_way() for one in (lab, lab.but(deals="picking", share=findings.PICKING_SHARE))
        )
        best = max((way for way in picked if way != "random"), key=lambda way: picked[way].value)
        report.answer(
            findings.says(f"Jokers: choosing by '{best}'", ways[best].minus(ways["random"]), 1, " over random jokers")
        )
        report.plot("Ways to choose jokers", ways, "Zero is the player's own choice. Further right is better.")
    for fork, feature, possible, subject in (
        (TURN, REST, rules.turns and rules.jokers, "Tide: turning"),
        (BOMB, SPENT, rules.bombs, "Bombs: bombing"),
    ):
        if not possible:
            report.answer(f"{subject} is switched off by these rules.")
            continue
        found = lab.fork(fork)
        levels = found.by(feature)
        for label in list(dict.fromkeys([*levels][:1] + ([*levels][-1:] if fork is TURN else [*levels][1:2]))):
            report.answer(
                findings.says(f"{subject} when {findings.condition(feature, label)}", levels[label], len(levels))
            )
        findings.plot_features(lab, subject.split()[1].capitalize(), found, [feature, HAND])


def study(lab: Lab) -> None:
    frequencies(lab)
    effects(lab.but(deals="effects", share=FORK_SHARE))
