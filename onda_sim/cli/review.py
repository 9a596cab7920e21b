"""`onda review`."""

import json
import shlex
import sys
from argparse import Namespace

from ..coach.judge import Price
from ..coach.positions import PlayingOn
from ..coach.review.findings import Findings
from ..coach.review.page import method, page_path, usual_page_path, write_page
from ..coach.review.records import RecordsReview
from ..coach.review.rounds import RoundReview, move_number
from ..coach.review.strategy import StrategyReview
from ..coach.review.whole import begin_review
from ..engine.replaying import Decision
from ..files import claimed
from ..formats.notation import choice_text
from ..formats.position import position_json
from ..jobs.supervising import progress
from .shared import Output, columns, settings_of, typed_command

_MOST_LISTED, _MOST_POSITIONS = 12, 3  # the report has them all


def _ordinal(number: int) -> str:
    ending = "th" if 11 <= number % 100 <= 13 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{ending}"


def _decision_text(review: RoundReview, decision: Decision, price: Price, with_game: bool) -> str:
    written, number = review.recorded.written, move_number(decision.observation)
    place = [f"{_ordinal(written.number + 1)} round", f"move {number}" if number else "jokers"]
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


def _advise_command(review: RecordsReview, one: RoundReview, decision: Decision) -> str:
    file, game = review.sources[one.recorded.written.game]
    moment = f"--move {number}" if (number := move_number(decision.observation)) else f"--seat {decision.seat}"
    return f"onda advise {shlex.quote(file)} --game {game} --round {one.recorded.written.number} {moment}"


def _records_text(review: RecordsReview) -> Output:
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
        yield _decision_text(*entry, with_game=len(review.sources) > 1)
    yield f"\nTo rank all the choices of the costliest: {_advise_command(review, *listed[0][:2])}"


def _notes_text(found: Findings) -> Output:
    rows = [[one.note or "(no note)", f"{one.share:.1%}", str(one.loss)] for one in found.notes]
    if rows:
        yield "\n" + columns([["rule (view.note)", "of its decisions", "loss a round (95% interval)"], *rows])
    if found.never_fired:
        yield found.never_fired_sentence
    for rule in [one for one in found.notes if one.examples][:_MOST_POSITIONS]:
        worst = rule.examples[0]
        yield f"\nA costly position of “{rule.note or 'no note'}”, as `onda advise` reads it:"
        yield f"    {json.dumps(position_json(worst.decision.observation))}"
        yield f"    chosen: {choice_text(worst.price.choice)}, costing {worst.price.loss.value:.2f}"
        yield f"    better: {choice_text(worst.price.best)}. {worst.price.why}"


def _strategy_text(review: StrategyReview) -> Output:
    yield review.headline + "\n"
    found = review.findings
    for place, one in enumerate(found.habits, 1):
        lines = [f"{place}. It {one.words}.", f"Cure: {one.cure}", one.played, one.cost, one.command]
        yield "\n   ".join(filter(None, lines))
    yield found.cures
    for failure in found.clinic.failures[:1]:
        print(f"Held to a cure, {failure}", file=sys.stderr)
    yield from _notes_text(found)
    rows = [[share.name, str(share.loss)] for share in found.kinds()]
    yield "\n" + columns([["kind of decision", "loss a round (95% interval)"], *rows])


def review_command(args: Namespace) -> Output:
    command = typed_command(args)
    playing_on = PlayingOn.load(args.player, args.opponents, args.chosen_jokers, command)
    review = begin_review(vars(args) | {"records": args.files or None}, settings_of(args), playing_on, "--")
    path = page_path(args.out) if args.out else None if args.json else usual_page_path(review)
    for sentence in review.assumed:
        print(sentence, file=sys.stderr)
    with claimed(*filter(None, [path])):
        for one in progress(review.rounds(), "Reviewing", "rounds", total=review.round_count):
            yield from one.lines() if args.json else ()
        if path:
            write_page(review, path, command)
    if not args.json:
        yield from _records_text(review) if isinstance(review, RecordsReview) else _strategy_text(review)
        yield f"\n{method(review.judge)}\nReport: {path}"
