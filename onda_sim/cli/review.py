"""`onda review`."""

from __future__ import annotations

import json
import shlex
import sys
from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from .flags import USUAL, Commands
from .positions import declare_playing_on
from .shared import Output, columns, settings_of, typed_command, whole_flag

if TYPE_CHECKING:
    from ..coach.judge import Price
    from ..coach.review.findings import Findings
    from ..coach.review.rounds import RoundReview
    from ..coach.review.whole import ReviewOfRecords, ReviewOfStrategy
    from ..engine.replaying import Decision


def declare(command: Commands) -> None:
    job = "price each decision of recorded games, or find the costly habits of a strategy"
    review = command("review", review_command, job, *USUAL, "--fixed-seats", "--debug")
    review.add_argument(
        "files", metavar="FILE", nargs="*", help="rounds as `onda replay --json` writes them, or a folder; - is stdin"
    )
    review.add_argument(
        "--players", metavar="A,B,..", help="in place of FILE: review A in fresh games (default: 1,000)"
    )
    review.add_argument("--seat", metavar="N", help="review only this seat of the records, from 0")
    review.add_argument("--rollouts", metavar="N", help="for each decision (default: 4,500, or fewer for many games)")
    review.add_argument(
        "--out", metavar="PAGE", help="the report, or its folder (default: in reports/; none with --json)"
    )
    declare_playing_on(review)


_MOST_LISTED, _MOST_POSITIONS = 12, 3  # the report has them all


def _ordinal(number: int) -> str:
    ending = "th" if 11 <= number % 100 <= 13 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{ending}"


def _decision_text(review: RoundReview, decision: Decision, price: Price, with_game: bool) -> str:
    from ..formats.notation import choice_text

    written, number = review.recorded.written, decision.observation.now.move_count + 1
    place = [f"{_ordinal(written.number + 1)} round", "jokers" if decision.choice[0] < 0 else f"move {number}"]
    if with_game:
        place.insert(0, f"game {written.game}")
    lines = [
        f"{', '.join(place)}: {price.grade} by {review.recorded.names[decision.seat]}, costing {price.loss.value:.2f}",
        f"chosen: {choice_text(price.choice)}",
        f"better: {choice_text(price.best)}. {price.why}",
    ]
    if (second := price.second_opinion) and second.choice == price.choice:
        lines.append("The checklist makes the same mistake.")
    elif second:
        cost = "is about as good" if second.close else f"costs {second.loss.value:.2f}"
        lines.append(f"checklist: {choice_text(second.choice)}, which {cost}.")
    return "\n    ".join(filter(None, [*lines, price.remark]))


def _advise_command(review: ReviewOfRecords, one: RoundReview, decision: Decision) -> str:
    file, game = review.records.sources[one.recorded.written.game]
    moment = (
        f"--seat {decision.seat}" if decision.choice[0] < 0 else f"--move {decision.observation.now.move_count + 1}"
    )
    return f"onda advise {shlex.quote(file)} --game {game} --round {one.recorded.written.number} {moment}"


def _records_text(review: ReviewOfRecords) -> Output:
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
    graded = [(one, *pair) for one in review.reviews for pair in one.mistakes]
    whose = " of your own" if any(seat.is_person for seat in review.seats) else ""
    if not graded:
        yield f"No decision{whose} was clearly worse than another choice."
        return
    listed = sorted(graded, key=lambda entry: -entry[2].loss.value)[:_MOST_LISTED]
    yield f"Graded decisions{whose}: {len(graded)}. The costliest come first."
    for entry in listed:
        yield _decision_text(*entry, with_game=len(review.records.sources) > 1)
    yield f"\nTo rank all the choices of the costliest: {_advise_command(review, *listed[0][:2])}"


def _notes_text(found: Findings) -> Output:
    from ..coach.review import report
    from ..formats.notation import choice_text
    from ..formats.position import position_json

    rows = [[one.note or "(no note)", f"{one.share:.1%}", str(one.loss)] for one in found.notes]
    if rows:
        yield "\n" + columns([["rule (view.note)", "of its decisions", "loss a round (95% interval)"], *rows])
    if found.never_fired:
        yield report.never_fired_sentence(found)
    for rule in [one for one in found.notes if one.examples][:_MOST_POSITIONS]:
        worst = rule.examples[0]
        yield f"\nA costly position of “{rule.note or 'no note'}”, as `onda advise` reads it:"
        yield f"    {json.dumps(position_json(worst.decision.observation))}"
        yield f"    chosen: {choice_text(worst.price.choice)}, costing {worst.price.loss.value:.2f}"
        yield f"    better: {choice_text(worst.price.best)}. {worst.price.why}"


def _strategy_text(review: ReviewOfStrategy) -> Output:
    from ..coach.review import report

    yield report.strategy_headline(review) + "\n"
    found = review.findings
    for place, one in enumerate(found.habits, 1):
        lines = [
            f"{place}. It {one.words}.",
            f"Cure: {one.cure}",
            report.cure_sentence(one),
            report.habit_sentence(one),
        ]
        yield "\n   ".join(filter(None, [*lines, one.command]))
    yield report.cures_sentence(found)
    for failure in found.clinic.failures[:1]:
        print(f"Held to a cure, {failure}", file=sys.stderr)
    yield from _notes_text(found)
    rows = [[share.name, str(share.loss)] for share in found.kinds()]
    yield "\n" + columns([["kind of decision", "loss a round (95% interval)"], *rows])


def _priced_rounds(review: ReviewOfRecords | ReviewOfStrategy, as_json: bool) -> Output:
    from ..jobs.supervising import progress

    for one in progress(review.rounds(), "Reviewing", "rounds", total=review.round_count):
        if as_json:
            yield from map(json.dumps, one.lines())


def review_command(args: Namespace) -> Output:
    from ..coach.positions import PlayingOn
    from ..coach.review import report
    from ..coach.review.whole import LIMITS, ReviewOfRecords, begin_review
    from ..files import claimed

    seat, budget = (None if getattr(args, name) is None else whole_flag(args, name, *LIMITS[name]) for name in LIMITS)
    command = typed_command(args)
    playing_on = PlayingOn.load(args.player, args.opponents, args.chosen_jokers, command)
    seating = {"fixed_seats": args.fixed_seats, "debug": args.debug}
    review = begin_review(args.files or None, args.players, settings_of(args), seat, budget, playing_on, **seating)
    path = report.page_path(args.out) if args.out else None
    if not (path or args.json):
        path = report.usual_page_path(Path(review.subject).stem, review.identity)
    for sentence in review.assumed:
        print(sentence, file=sys.stderr)
    with claimed(*filter(None, [path])):
        yield from _priced_rounds(review, args.json)
        if path:
            review.write(path, command)
    if not args.json:
        yield from _records_text(review) if isinstance(review, ReviewOfRecords) else _strategy_text(review)
        yield f"\n{report.method(review.judge)}\nReport: {path}"
