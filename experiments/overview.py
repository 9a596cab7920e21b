"""A first look: standings, seats, how jokers, turns and bombs are used, and what each choice causes."""

import findings
import pandas as pd
from joker_ways import SIMPLE_WAYS, WAYS, advice, best_way
from situations import HAND, PLAIN, PLAN, SPENT, TO_ACT

from onda_sim import Fork, Kind, Lab

TURN = Fork("turn", Kind.TURN, ~Kind.TURN, by=[PLAIN, TO_ACT, HAND])
BOMB = Fork("bomb", Kind.BOMB, ~Kind.BOMB, by=[PLAN, SPENT, HAND])
FORK_SHARE = 0.02


def frequencies(lab: Lab) -> None:
    report, census = lab.report, lab.play()
    players = sorted(census.players, key=lambda one: -one.score.value)
    ahead = len(players) > 1 and players[0].score.minus(players[1].score).sign(len(players)) > 0
    report.answer(
        f"In {census.rounds:,} rounds, a round had {census.turns.value:.1f} turns of the tide and "
        f"{census.bombs.value:.1f} bombs."
    )
    if ahead:
        report.answer(f"{players[0].strategy} did best, and won {players[0].win_rate.value:.0%} of its games.")
    elif len(players) > 1:
        report.answer(f"These games cannot part {players[0].strategy} and {players[1].strategy}, the best two.")
    report.section(
        "How the games went",
        "These counts show what the players do, and not what pays.",
    )
    frame = pd.DataFrame(
        [[one.strategy, one.score, one.win_rate, one.margin, one.score.n] for one in players],
        columns=["strategy", "points a game", "games won %", "margin a round", "n"],
    )
    report.table(
        "Standings",
        frame,
        "Each deal is played again with the players moved round the table. n counts a strategy's games, seat by seat.",
    )
    report.plot(
        "Games won",
        {one.strategy: one.win_rate for one in players},
        "Further right is better.",
        "% of games won",
        "Strategy",
    )
    by_place = {str(place): one for place, one in enumerate(census.margin_by_position, 1)}
    report.plot(
        "Seat advantage", by_place, "Place 1 leads the round's first trick. Zero is an average seat.", by="Place"
    )

    styles = {one.strategy: style for one, style in zip(census.players, census.styles, strict=True)}
    report.section("Jokers")
    values = {(value, name): one for name, style in styles.items() for value, one in style.joker_values.items()}
    report.plot(
        "Which values become jokers",
        values,
        "Each strategy's marks add up to 100%.",
        "% of jokers",
        "Value",
        "Strategy",
    )
    fates = {(fate, name): one for name, style in styles.items() for fate, one in style.joker_fates.items()}
    report.plot(
        "How jokers are spent", fates, "Each strategy's marks add up to 100%.", "% of jokers", "Use", "Strategy"
    )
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
        "Bomb card",
        "The bomb is",
    )


def joker_effects(lab: Lab) -> None:
    ways, best = best_way(lab)
    lead = ways.by_way()[best].minus(ways.by_way()["random"])
    lab.report.answer(findings.causes(f"Jokers: {advice(best).lower()} That", lead, 1, " over random jokers"))
    lab.report.explain({way: advice(way) for way in WAYS})
    lab.report.plot(
        "Ways to choose jokers",
        ways.by_way(),
        "Zero is the player's own choice. Further right is better.",
        findings.A_DECISION,
        "Way",
    )


def move_effects(lab: Lab, topic: str, doing: str, fork: Fork) -> None:
    found = lab.fork(fork)
    lab.report.answer(findings.causes(f"{topic}: over all chances, {doing.lower()}", found.overall))
    findings.answer_extremes(lab, doing, lab.but(deals="picking", share=findings.PICKING_SHARE).fork(fork), found)
    findings.plot_features(lab, doing, found, list(fork.by))


def study(lab: Lab) -> None:
    lab.prepare(SIMPLE_WAYS, TURN, BOMB)
    frequencies(lab)
    report, rules, first = lab.report, lab.rules, lab.players[0]
    report.section(
        "What the choices cause",
        f"These are effects, with {first} in every seat: the same deal is played on both ways. A plain play is one "
        "without jokers, turn or bomb. The studies jokers, tide and bombs go further.",
    )
    report.answer(f"The answers below are for {first} in every seat.")
    alike = lab.but([first] * len(lab.players), deals="effects", share=FORK_SHARE)
    if rules.jokers:
        joker_effects(alike)
    else:
        report.answer("Jokers: these rules switch them off.")
    for topic, doing, fork, possible in (
        ("Tide", "Turning", TURN, rules.turns and rules.jokers),
        ("Bombs", "Bombing", BOMB, rules.bombs),
    ):
        if possible:
            move_effects(alike, topic, doing, fork)
        else:
            report.answer(f"{topic}: these rules switch {doing.lower()} off.")
