"""What a review tells people: its sentences, and its HTML page."""

import hashlib
import itertools
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2

from ...errors import InputError
from ...files import PACKAGE, write_atomically
from ...formats.notation import counted
from ...formats.rules import Rules
from ...stats.estimates import Estimate
from ...version import VERSION
from ..judge import FEWEST_TO_SEARCH, Judge, grade_limits
from .drawing import drawn_price, drawn_round
from .findings import CuredHabit, Findings
from .ledger import Suspect
from .records import Records
from .rounds import RoundReview, SeatSummary
from .scenes import drawn_bombs, drawn_choice, scene_with
from .strategy import StrategyReview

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


def strategy_headline(review: StrategyReview) -> str:
    loss, name = review.findings.loss, review.player.label
    against = "the best choices found" if review.judge.searches else f"{review.judge.rollouts.me.label}'s choices"
    figure = f"{abs(loss.value):.2f} points a round ({{:.2f}} to {{:.2f}})"
    if loss.low > 0:
        verdict = f"loses {figure.format(loss.low, loss.high)} against {against}"
    elif loss.high < 0:
        verdict = f"gains {figure.format(-loss.high, -loss.low)} over {against}"
    else:
        verdict = f"has no clear loss against {against} ({loss.low:.2f} to {loss.high:.2f} points a round)"
    thin = " These are too few deals to trust the intervals: give more --games." if loss.thin else ""
    decisions, games = (
        f"{len(review.ledger):,} decisions",
        "one game" if review.games == 1 else f"{review.games:,} games",
    )
    return f"{name} {verdict}, over {decisions} in {games}.{thin}"


def _points(estimate: Estimate) -> str:
    return f"{estimate.value:.2f} points a round ({estimate.low:.2f} to {estimate.high:.2f})"


def cure_sentence(habit: CuredHabit) -> str:
    wins = habit.win_gain
    games = {1: "and wins {} more of the games", 0: "with no clear change in games won", -1: "but wins {} fewer games"}
    return f"Played that way, it gains {_points(habit.gain)}, {games[wins.sign()].format(f'{abs(wins.value):.1%}')}."


def habit_sentence(habit: CuredHabit) -> str:
    times, points = f"{habit.times:.2f} times a round", f"{habit.loss.value:.2f} points a round"
    return f"It does so {times}, where better choices would add {points}. {habit.detail or ''}".strip()


def cures_sentence(findings: Findings) -> str:
    """How the cures were played, and how many came to nothing."""
    clinic, dropped = findings.clinic, findings.clinic.tried - len(findings.habits)
    if not clinic.tried and not clinic.failures:
        return "No habit has a clear cost."
    sentences = []
    if findings.habits:
        sentences.append(
            f"Each cure was played alone, in {clinic.games:,} fresh games, so their gains need not add up."
        )
    if dropped:
        other = "other cure" if findings.habits else "cure"
        sentences.append(f"Played with no clear gain, and so left out: {counted(dropped, other)}.")
    if clinic.failures:
        failed = counted(len(clinic.failures), "cure")
        sentences.append(f"Not played, as the strategy fails when some of its moves are hidden: {failed}.")
    return " ".join(sentences)


def never_fired_sentence(findings: Findings) -> str:
    return "Never fired: " + ", ".join(f"“{note}”" for note in findings.never_fired) + "."


def _mark(identity: str) -> str:
    """What a page holds, to tell what it is a review of."""
    return hashlib.sha256(identity.encode(errors="replace")).hexdigest()[:16]


def usual_page_path(subject: str, identity: str) -> Path:
    """The first name in `reports/` that is free, or holds an earlier review of the very same thing."""
    stem = f"review-{re.sub(r'[^A-Za-z0-9_-]+', '-', subject)[:60]}"
    names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    paths, mark = (Path("reports", f"{name}.html") for name in names), _mark(identity).encode()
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


def _write(path: Path, template: str, rules: Sequence[Rules], command: str, **values: Any) -> None:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([TEMPLATES, TEMPLATES.parent]), autoescape=True, undefined=jinja2.StrictUndefined
    )
    environment.filters["signed"] = lambda value: "–" if value is None else f"{value:+.2f}".replace("-", "−")
    rule_sets = [{"limits": grade_limits(one), "changes": one.changes()} for one in dict.fromkeys(rules)]
    about = {"rule_sets": rule_sets, "command": command, "version": VERSION}
    write_atomically(path, environment.get_template(template).render(about | values).encode("utf-8", "replace"))


def _costliest_rounds(reviews: Sequence[RoundReview]) -> list[RoundReview]:
    """As many as a page draws, in their own order."""
    costs = [sum(price.loss.value for _, price in review.mistakes) for review in reviews]
    places = sorted(range(len(reviews)), key=lambda place: -costs[place])[:MOST_ROUNDS_DRAWN]
    return [reviews[place] for place in sorted(places)]


def write_games_page(
    path: Path,
    records: Records,
    reviews: Sequence[RoundReview],
    seats: Sequence[SeatSummary],
    judge: Judge,
    command: str,
    identity: str,
) -> None:
    files = {game: Path(file).name for game, (file, _) in records.sources.items()}
    several = len(set(files.values())) > 1
    rounds = [drawn_round(review) for review in _costliest_rounds(reviews)]
    _write(
        path,
        "games.html",
        [review.recorded.written.rules for review in reviews],
        command,
        mark=_mark(identity),
        title=f"Review of {records.subject}",
        seats=seats,
        rounds=[one | {"file": files[one["game"]] if several else None} for one in rounds],
        round_count=len(reviews),
        assumed=records.assumed,
        method=method(judge),
    )


def write_strategy_page(path: Path, review: StrategyReview, command: str) -> None:
    rules, found = review.job.rules, review.findings

    def drawn(examples: Sequence[Suspect]) -> list[dict[str, Any]]:
        return [_drawn_example(example, rules) for example in examples]

    _write(
        path,
        "strategy.html",
        [rules],
        command,
        mark=_mark(review.identity),
        title=f"Where {review.player.label} loses its points",
        headline=strategy_headline(review),
        opponents=[bot.label for bot in review.job.bots[1:]],
        habits=[
            vars(one) | {"played": cure_sentence(one), "cost": habit_sentence(one), "examples": drawn(one.examples)}
            for one in found.habits
        ],
        cures=cures_sentence(found),
        notes=[vars(one) | {"examples": drawn(one.examples)} for one in found.notes],
        never_fired=never_fired_sentence(found) if found.never_fired else "",
        kinds=found.kinds(),
        situations=found.situations(),
        rounds=[drawn_round(one) for one in review.first_game[:MOST_ROUNDS_DRAWN]],
        method=method(review.judge),
    )
