"""A review's HTML page: where it goes, and what it draws."""

import hashlib
import itertools
import re
from pathlib import Path
from typing import Any

import jinja2

from ...errors import InputError
from ...files import PACKAGE, write_atomically
from ...formats.rules import Rules
from ...version import VERSION
from ..judge import FEWEST_TO_SEARCH, Judge, grade_limits
from .drawing import drawn_price, drawn_round
from .ledger import Suspect
from .records import RecordsReview
from .scenes import drawn_bombs, drawn_choice, scene_with
from .strategy import StrategyReview

Review = RecordsReview | StrategyReview
TEMPLATES = PACKAGE / "report" / "templates" / "review"
MOST_ROUNDS_DRAWN = 60
_SIGNATURE = b'<meta name="generator" content="onda review">'


def _drawn_example(example: Suspect, rules: Rules) -> dict[str, Any]:
    decision = example.decision
    seen, players = decision.observation, decision.observation.rules.players
    return {
        "scene": scene_with(seen, {decision.seat: (seen.hand, seen.jokers)}),
        "choice": drawn_choice(decision.choice),
        "price": drawn_price(example.price),
        "note": example.note,
        "names": ["The strategy" if seat == decision.seat else f"Seat {seat}" for seat in range(players)],
        "bombs": drawn_bombs(rules),
    }


def method(judge: Judge) -> str:
    rollouts = judge.rollouts
    me, others = rollouts.me.label, rollouts.others.label
    playing_on = f"{me} plays on" if me == others else f"{me} plays on for the player and {others} for the others"
    if not judge.searches:
        return (
            f"Each decision is compared with the choice of {me}, in {judge.deals} imagined deals where "
            f"{playing_on}. A mistake that {me} makes too is not found: for those, give --rollouts "
            f"{FEWEST_TO_SEARCH} or more."
        )
    return (
        f"Each decision is judged by what its player could see, with about {judge.budget:,} rollouts in imagined "
        f"deals where {playing_on}. The best choice is picked on some of those deals and measured on others. "
        + judge.assumes
    )


def _mark(review: Review) -> str:
    """What a page holds, to tell what it is a review of."""
    return hashlib.sha256(review.identity.encode(errors="replace")).hexdigest()[:16]


def usual_page_path(review: Review) -> Path:
    """The first name in `reports/` that is free, or holds an earlier review of the very same thing."""
    stem = f"review-{re.sub(r'[^A-Za-z0-9_-]+', '-', Path(review.subject).stem)[:60]}"
    names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    paths, mark = (Path("reports", f"{name}.html") for name in names), _mark(review).encode()
    return next(path for path in paths if not path.exists() or (path.is_file() and mark in path.read_bytes()[:1000]))


def page_path(out: str | Path) -> Path:
    """The page that a user has named, by itself or by its folder. Only an earlier review is ever replaced."""
    path = Path(out)
    if path.suffix.lower() not in (".html", ".htm"):
        path /= "review.html"
    if any(folder.is_file() for folder in path.parents):
        raise InputError(f"{path} cannot be written, as a part of that path is a file. Name another with --out")
    if path.is_dir() or (path.exists() and _SIGNATURE not in path.read_bytes()[:1000]):
        raise InputError(f"{path} exists and is no review, so it is left alone. Name another place with --out")
    return path


def _drawn_rounds(review: Review) -> list[dict[str, Any]]:
    """As many rounds as a page draws, in their own order: the costliest of some records, or a strategy's first."""
    if isinstance(review, StrategyReview):
        return [drawn_round(one) for one in review.first_game[:MOST_ROUNDS_DRAWN]]
    costs = [sum(price.loss.value for _, price in one.mistakes) for one in review.reviews]
    places = sorted(range(len(costs)), key=lambda place: -costs[place])[:MOST_ROUNDS_DRAWN]
    rounds = [drawn_round(review.reviews[place]) for place in sorted(places)]
    files = {game: Path(file).name for game, (file, _) in review.sources.items()}
    return [one | {"file": files[one["game"]] if len(set(files.values())) > 1 else None} for one in rounds]


def write_page(review: Review, path: Path, command: str) -> None:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([TEMPLATES, TEMPLATES.parent]), autoescape=True, undefined=jinja2.StrictUndefined
    )
    environment.filters["signed"] = lambda value: "–" if value is None else f"{value:+.2f}".replace("-", "−")
    environment.filters["example"] = _drawn_example
    rule_sets = [{"limits": grade_limits(rules), "changes": rules.changes()} for rules in review.rule_sets]
    about = {"mark": _mark(review), "method": method(review.judge), "command": command, "version": VERSION}
    rounds = _drawn_rounds(review)
    page = environment.get_template(review.template).render(about, review=review, rule_sets=rule_sets, rounds=rounds)
    write_atomically(path, page.encode("utf-8", "replace"))
