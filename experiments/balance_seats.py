"""For `balance`: how often each seat wins the game, and whether another number of rounds cures an unfair table."""

from dataclasses import dataclass

import pandas as pd

from onda_sim import Estimate, Lab

SHARE = 4  # a game is won or lost, which says far less than its points
TABLE_SIZES = 4  # each seat at each of them is one more claim
PICKING_SHARE = 0.5


@dataclass(frozen=True)
class Seats:
    rounds: int
    wins: list[Estimate]  # from the seat that leads the first round

    @property
    def unfair(self) -> bool:
        fair = 1 / len(self.wins)
        par = Estimate(fair, fair, fair, 1, self.wins[0].deals)
        return any(won.minus(par).sign(TABLE_SIZES * len(self.wins)) for won in self.wins)

    def __str__(self) -> str:
        *early, last = (f"{100 * won.value:.0f}" for won in self.wins)
        return f"{', '.join(early)} and {last}%"


def seats_at(table: Lab, share: float = 1.0) -> Seats:
    """The first player sits in every seat, so that only the seats differ."""
    size = len(table.players)
    standings = table.but([table.players[0]] * size, share=share).by_seat()
    return Seats(table.rules.rounds_for(size), [one.win_rate for one in standings])


def seat_gap(table: Lab) -> Estimate:
    """The best seat's share of the games less the worst's. The two are picked on other deals."""
    first_look = seats_at(table.but(deals="picking seats"), PICKING_SHARE).wins
    order = sorted(range(len(first_look)), key=lambda seat: first_look[seat].value)
    wins = seats_at(table).wins
    return wins[order[-1]].minus(wins[order[0]])


def even_rounds(rounds: int, players: int) -> int:
    """The nearest number of rounds in which every seat leads equally often."""
    return players * min(max(round(rounds / players), 1), 100 // players)


def _answer(plain: dict[int, Seats], cured: dict[int, Seats]) -> str:
    if any(seats.wins[0].thin for seats in plain.values()):
        return "These are too few games to tell."
    unfair = [size for size, seats in plain.items() if seats.unfair]
    if not unfair:
        return f"No seat clearly wins more than its share, with {' or '.join(map(str, plain))} players."
    said = ["No."] + [f"With {size} players, the seats win {plain[size]} of the games." for size in unfair]
    helped = [size for size in unfair if size in cured and not cured[size].unfair]
    if helped:
        cures = " and ".join(f"{cured[size].rounds} rounds with {size} players" for size in helped)
        said.append(f"Play {cures}: then no seat clearly wins more than its share.")
    said += [
        f"{cured[size].rounds} rounds do not cure it with {size} players: {cured[size]}."
        for size in unfair
        if size in cured and size not in helped
    ]
    return " ".join(said)


def seats_section(lab: Lab, tables: list[Lab]) -> None:
    """`tables` are those of the base rules."""
    plain, cured = {}, {}
    for table in tables:
        size = len(table.players)
        plain[size] = seats_at(table, SHARE)
        if (rounds := even_rounds(plain[size].rounds, size)) != plain[size].rounds:
            cured[size] = seats_at(table.but(rules={"rounds": rounds}), SHARE)
    report = lab.report
    report.question("Are the seats fair?", _answer(plain, cured), page="#seats")
    report.section("Seats", f"{lab.players[0]} sits in every seat, and seat 1 leads the first round.")
    measured = [(size, seats) for size in plain for seats in (plain[size], cured.get(size)) if seats]
    for size, seats in plain.items():
        if seats.unfair:
            both = [one for players, one in measured if players == size]
            shares = {
                (f"Seat {seat}", f"{one.rounds} rounds"): won for one in both for seat, won in enumerate(one.wins, 1)
            }
            how = f"A fair share is {1 / size:.0%}."
            report.bars(f"Games won with {size} players", shares, how, "% of games won", series="Game")
    if cured:
        counts = {size: cured.get(size, seats).rounds for size, seats in plain.items()}
        written = ", ".join(f"{size} = {rounds}" for size, rounds in counts.items())
        report.text(f"For every seat to lead equally often, set the rule rounds = {{{written}}}.")
    report.fold("Every table size")
    rows = [[size, seats.rounds, *seats.wins, *[None] * (max(plain) - size)] for size, seats in measured]
    columns = ["players", "rounds", *(f"seat {seat} %" for seat in range(1, max(plain) + 1))]
    report.table("Games won by seat", pd.DataFrame(rows, columns=columns), "Tied players share the win.")
