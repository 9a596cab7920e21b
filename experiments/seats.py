"""How often each seat wins, whether more or fewer rounds cure an unfair table, and what a weak neighbour is worth."""

from dataclasses import dataclass

import pandas as pd
from findings import BEGINNER, listed

from onda_sim import Estimate, Lab

SMALL_GAP = 0.025  # of the games, from an equal share


@dataclass(frozen=True)
class Seats:
    rounds: int
    wins: list[Estimate]  # from the seat that leads the first round

    @property
    def verdict(self) -> str:
        """It is "fair" only if the intervals show that every seat lies near an equal share."""
        par, claims = 1 / len(self.wins), len(self.wins)
        gaps = [won.minus(Estimate(par, par, par, 1, won.deals)) for won in self.wins]
        if all(gap.within(SMALL_GAP, claims) for gap in gaps):
            return "fair"
        return "unfair" if any(gap.sign(claims) for gap in gaps) else "unknown"

    def __str__(self) -> str:
        return listed(f"{100 * won.value:.0f}" for won in self.wins) + "%"


def seats_at(table: Lab) -> Seats:
    """The first player sits in every seat, so that only the seats differ."""
    size = len(table.players)
    standings = table.but([table.players[0]] * size, paired=False).by_seat()
    return Seats(table.rules.rounds_for(size), [one.win_rate for one in standings])


def even_rounds(rounds: int, players: int) -> int:
    """The nearest number of rounds in which every seat leads equally often."""
    return players * min(max(round(rounds / players), 1), 100 // players)


def fairness(size: int, seats: Seats, cured: Seats | None) -> str:
    if seats.verdict == "unknown":
        return f"With {size} players, these are too few games to tell."
    if seats.verdict == "fair":
        return f"With {size} players, yes: the seats win {seats} of the games."
    said = f"With {size} players, no: the seats win {seats} of the games."
    if cured and cured.verdict != "unknown":
        cure = f"Play {cured.rounds} rounds, and" if cured.verdict == "fair" else f"Even with {cured.rounds} rounds"
        return f"{said} {cure} they win {cured}."
    return said


def neighbours(lab: Lab, table: Lab) -> None:
    """One beginner sits among strong players, in each seat in turn, so that only the place beside it differs."""
    size, strong = len(table.players), table.players[0]
    wins: list[list[Estimate]] = [[] for _ in range(size)]  # by seats after the beginner
    for seat in range(size):
        seated = [BEGINNER if other == seat else strong for other in range(size)]
        standings = table.but(
            seated, deals=f"a beginner in seat {seat}", share=1 / size, slack=2, paired=False
        ).by_seat()
        for place in range(size):
            wins[place].append(standings[(seat + place) % size].win_rate)
    behind, *between, before = map(Estimate.mean_of, wins[1:])
    answer = "These are too few games to tell."
    if behind.minus(before).sign():
        least, most = sorted((behind.value, before.value))
        times = f": {most / least:.1f} times as often" if least else ""
        answer = (
            f"Sit {'right after' if behind.value > before.value else 'just before'} the weakest player. Of equal "
            f"players, the one behind a beginner wins {behind.value:.0%} of the games, and the one before "
            f"{before.value:.0%}{times}."
        )
    lab.report.question("Does it matter whom I sit next to?", answer, page="#seats")
    places = {"Right after the beginner": behind}
    places |= {f"{place} seats after": won for place, won in enumerate(between, 2)}
    how = f"One beginner ({BEGINNER}) and {size - 1} of {strong}."
    lab.report.bars("Games won beside a beginner", places | {"Just before": before}, how, "% of games won", "Seat")


def section(lab: Lab, tables: list[Lab]) -> None:
    report, said, rows = lab.report, [], []
    for table in tables:
        size, seats, cured = len(table.players), seats_at(table), None
        if seats.verdict == "unfair" and (rounds := even_rounds(seats.rounds, size)) != seats.rounds:
            cured = seats_at(table.but(rules={"rounds": rounds}))
        said.append(fairness(size, seats, cured))
        rows += [[size, one.rounds, *one.wins] for one in (seats, cured) if one]
    report.question("Are the seats fair?", " ".join(said), page="#seats")
    report.section("Seats", f"{lab.players[0]} sits in every seat, and seat 1 leads the first round.")
    most = max(len(one.players) for one in tables)
    columns = ["players", "rounds", *(f"seat {seat + 1} %" for seat in range(most))]
    report.table("Games won by seat", pd.DataFrame(rows, columns=columns), "Tied players share the win.")
    table = min(tables, key=lambda one: abs(len(one.players) - 4))
    if len(table.players) > 2 and table.players[0] != BEGINNER:
        neighbours(lab, table)
