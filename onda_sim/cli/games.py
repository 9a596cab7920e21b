"""`onda simulate` and `onda replay`."""

from argparse import Namespace

from ..coach.transcripts import written_round
from ..engine import games
from ..engine import transcript as column
from ..errors import InputError
from ..formats.notation import cards_text, move_text
from ..formats.rules import BOMB_LETTERS
from ..formats.settings import MAX_GAMES, Settings
from ..game.cards import remove
from ..jobs.jobs import Job
from ..lab.lab import Lab, command_lab
from ..lab.rows import Rows, frames_of, move_of, played_rounds, typed_job
from ..lab.standings import Standings
from ..report.tables import csv_cell
from .shared import Output, columns, settings_of, typed_command, whole_flag, with_interval

_GAMES_A_CHUNK = 2000


def _table(args: Namespace, settings: Settings) -> tuple[Lab, Job, int]:
    """The typed table, its job, and how many deals that gets."""
    lab = command_lab(args.players, settings, typed_command(args), args.debug)
    return lab, *typed_job(lab, args.fixed_seats, [cards for typed in args.deal for cards in typed.split("/")] or None)


def _row_lines(lab: Lab, job: Job, deals: int, args: Namespace) -> Output:
    """The rows as CSV, or with --json as a line of JSON for each."""
    for number, frame in enumerate(frames_of(lab, job, deals, args.rows, _GAMES_A_CHUNK, args.facts)):
        if args.json:
            yield frame.to_json(orient="records", lines=True).rstrip("\n")
            continue
        if "strategy" in frame:
            frame["strategy"] = frame["strategy"].map(csv_cell)
        yield frame.to_csv(index=False, header=number == 0, lineterminator="\n").rstrip("\n")


def simulate_command(args: Namespace) -> Output:
    if args.facts and args.rows != "decision":
        raise InputError("--facts goes with --rows decision")
    lab, job, deals = _table(args, settings_of(args))
    if args.rows:
        yield from _row_lines(lab, job, deals, args)
        return
    totals = lab.shared.runner.play(job, deals)
    standings = Standings(job, totals)
    if args.json:
        counts = {name: totals[getattr(games, name.upper())].total for name in ("decisions", "turns", "bombs")}
        players = [
            {"strategy": one.strategy, **with_interval("score", one.score), **with_interval("win_rate", one.win_rate)}
            for one in standings.players
        ]
        size = {"games": standings.games, "rounds": standings.rounds}
        yield {**size, **counts, "seconds": totals.seconds, "players": players}
        return
    rows = [
        [one.strategy, str(one.score), f"{one.win_rate.value:.1%} ({one.win_rate.low:.1%} to {one.win_rate.high:.1%})"]
        for one in standings.players
    ]
    yield columns([["strategy", "points a game (95% interval)", "games won"], *rows])
    yield (
        f"{standings.games:,} games, {standings.rounds:,} rounds in {totals.seconds:.2f} s. A round has "
        f"{standings.decisions.value:.1f} moves, {standings.turns.value:.2f} turns and "
        f"{standings.bombs.value:.2f} bombs."
    )


def _note_text(row: list[int]) -> str:
    note = column.note_of(row)
    return f"  ({' '.join(note.split())})" if note else ""


def _round_text(job: Job, seats: Rows, moves: Rows) -> str:
    hands = [
        [
            f"  seat {row[column.SEAT]}",
            job.bots[row[column.BOT]].label,
            cards_text(remove(row[column.HAND], row[column.JOKERS])),
            f"jokers: {cards_text(row[column.JOKERS]) or 'none'}{_note_text(row)}",
        ]
        for row in seats
    ]
    lines, trick = [f"Game {seats[0][column.GAME]}, round {seats[0][column.ROUND]}", columns(hands)], -1
    for row in moves:
        if row[column.TRICK] != trick:
            trick, (bomb, high) = row[column.TRICK], divmod(row[column.SITUATION], 2)
            bomb_card = f", bomb {BOMB_LETTERS[bomb]}" if job.rules.bombs else ""
            lines.append(f"  Trick {trick}: {'high' if high else 'low'} tide{bomb_card}")
        lines.append(f"    seat {row[column.SEAT]}  {move_text(move_of(row))}{_note_text(row)}")
    return "\n".join([*lines, f"  Scores: {', '.join(str(row[column.POINTS]) for row in seats)}", ""])


def replay_command(args: Namespace) -> Output:
    settings, first_game = settings_of(args), whole_flag(args, "first_game", 0, MAX_GAMES)
    lab, job, _ = _table(args, settings)
    for seats, moves in played_rounds(lab, job, range(first_game, first_game + (settings.games or 1))):
        yield written_round(job, seats, moves).to_json() if args.json else _round_text(job, seats, moves)
