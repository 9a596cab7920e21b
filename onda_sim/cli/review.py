"""`onda review`."""

from __future__ import annotations

import json
import sys
from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from .flags import USUAL, Commands
from .positions import declare_playing_on
from .shared import Output, columns, settings_of, whole_flag

if TYPE_CHECKING:
    from ..analysis.review.whole import ReviewOfRecords, ReviewOfStrategy


def declare(command: Commands) -> None:
    job = "price each decision of recorded games, or find the costly habits of a strategy"
    review = command("review", review_command, job, *USUAL, "--fixed-seats", "--debug")
    review.add_argument(
        "file", metavar="FILE", nargs="?", help="rounds as `onda replay --json` writes them; - is stdin"
    )
    review.add_argument(
        "--players", metavar="A,B,..", help="in place of FILE: review A in fresh games (default: 1,000)"
    )
    review.add_argument("--seat", metavar="N", help="review only this seat of FILE, from 0")
    review.add_argument("--rollouts", metavar="N", help="for each decision (default: 3,000, or fewer for many games)")
    review.add_argument(
        "--out", metavar="PAGE", help="the report, or its folder (default: in reports/; none with --json)"
    )
    declare_playing_on(review, "expert:to_win=false")


_MOST_LISTED, _MOST_HABITS = 12, 5  # the report has them all


def _records_text(review: ReviewOfRecords) -> Output:
    from ..formats.notation import choice_text

    rows = [["seat", "player", "loss a round", "inaccuracies", "mistakes", "blunders", "luck", "the rest", "margin"]]
    for one in review.seats:
        loss = f"{one.loss.value:.2f} ({one.loss.low:.2f} to {one.loss.high:.2f})"
        figures = ["-" if figure is None else f"{figure:+.2f}" for figure in (one.luck, one.rest, one.margin)]
        rows.append([str(one.seat), one.name, loss, *map(str, one.grades.values()), *figures])
    yield columns(rows)
    yield (
        "Margin: points a round less the others' mean. It is luck (what the dealt cards were worth), less loss, "
        "plus the rest (how the hidden cards lay, and what the others did).\n"
    )
    graded = [(one.recorded.written, *pair) for one in review.reviews for pair in one.priced if pair[1].grade]
    rows = [["game", "round", "move", "seat", "", "loss", "chosen", "better"]]
    for written, decision, price in sorted(graded, key=lambda entry: -entry[2].loss.value)[:_MOST_LISTED]:
        move = "jokers" if decision.choice[0] < 0 else decision.observation.now.move_count + 1
        place = map(str, (written.game, written.number, move, decision.seat, price.grade))
        rows.append([*place, f"{price.loss.value:.2f}", choice_text(price.choice), choice_text(price.best)])
    if graded:
        yield f"The costliest {len(rows) - 1} of {len(graded)} graded decisions:\n{columns(rows)}"
    else:
        yield "No decision was clearly worse than another choice."


def _strategy_text(review: ReviewOfStrategy) -> Output:
    from ..analysis.review import report

    yield report.strategy_headline(review.found) + "\n"
    for place, one in enumerate(review.habits[:_MOST_HABITS], 1):
        yield f"{place}. It {one.habit.words}. {report.habit_sentence(one)}"
    if not review.habits:
        yield "No habit has a clear cost."
    rows = [[share.name, str(share.loss)] for share in review.found.kinds()]
    yield "\n" + columns([["kind of decision", "loss a round (95% interval)"], *rows])


def review_command(args: Namespace) -> Output:
    from ..analysis.review import report
    from ..analysis.review.whole import LIMITS, ReviewOfRecords, begin_review
    from ..jobs.failures import shell_command

    seat, budget = (None if getattr(args, name) is None else whole_flag(args, name, *LIMITS[name]) for name in LIMITS)
    command = shell_command(args.words)
    judges = args.player, args.opponents, args.chosen_jokers, command
    seating = {"fixed_seats": args.fixed_seats, "debug": args.debug}
    review = begin_review(args.file, args.players, settings_of(args), seat, budget, judges, **seating)
    path = report.page_path(args.out, Path(review.subject).stem) if args.out or not args.json else None
    shows_progress = sys.stderr.isatty() and not args.json
    for done, one in enumerate(review.rounds(), 1):
        if args.json:
            yield from map(json.dumps, one.lines())
        if shows_progress:
            text = f"Reviewed {done:,} of {review.round_count:,} rounds"
            print(text if done < review.round_count else " " * len(text), end="\r", file=sys.stderr, flush=True)
    if not args.json:
        yield from _records_text(review) if isinstance(review, ReviewOfRecords) else _strategy_text(review)
        yield f"\n{review.method}"
    if path:
        review.write(path, command)
        if not args.json:
            yield f"Report: {path}"
