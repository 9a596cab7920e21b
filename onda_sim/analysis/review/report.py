"""What a review tells people: its sentences, and its HTML page."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2

from ... import __version__
from ...engine.replaying import Decision
from ...errors import InputError
from ...files import PACKAGE, write_atomically
from ...formats.rules import Rules
from ...jobs.rollouts import Rollouts
from ..judge import FEWEST_TO_SEARCH, Price, grade_limits, whom_wins_assume
from .drawing import drawn_price, drawn_round
from .records import Records
from .rounds import RoundReview, SeatSummary
from .scenes import drawn_bombs, drawn_choice, scene_with
from .strategy import CostlyHabit, StrategyReview

TEMPLATES = PACKAGE / "report" / "templates" / "review"
MOST_ROUNDS_DRAWN = 60
_SIGNATURE = b'<meta name="generator" content="onda review">'


def _drawn_example(decision: Decision, price: Price, rules: Rules) -> dict[str, Any]:
    seen, players = decision.observation, decision.observation.rules.players
    return {
        "scene": scene_with(seen, {decision.seat: (seen.hand, seen.jokers)}),
        "choice": drawn_choice(decision.choice),
        "price": drawn_price(price),
        "names": ["The strategy" if seat == decision.seat else f"Seat {seat}" for seat in range(players)],
        "bombs": drawn_bombs(rules),
    }


def method(rollouts: Rollouts, budget: int) -> str:
    me, others = rollouts.me.label, rollouts.others.label
    playing_on = f"{me} plays on" if me == others else f"{me} plays on for the player and {others} for the others"
    if budget < FEWEST_TO_SEARCH:
        return (
            f"Each decision is compared with the choice of {me}, in {max(budget // 2, 2)} imagined deals where "
            f"{playing_on}. A mistake that {me} makes too is not found: for those, give --rollouts "
            f"{FEWEST_TO_SEARCH} or more."
        )
    return (
        f"Each decision is judged by what its player could see, with {budget:,} rollouts in imagined deals where "
        f"{playing_on}. The best choice is picked on some of those deals and measured on others. "
        + whom_wins_assume(rollouts)
    )


def strategy_headline(review: StrategyReview) -> str:
    loss, name = review.loss, review.job.bots[0].label
    against = "the best choices found" if review.budget >= FEWEST_TO_SEARCH else f"{review.rollouts.me.label}'s choices"
    figure = f"{abs(loss.value):.2f} points a round ({{:.2f}} to {{:.2f}})"
    if loss.low > 0:
        verdict = f"loses {figure.format(loss.low, loss.high)} against {against}"
    elif loss.high < 0:
        verdict = f"gains {figure.format(-loss.high, -loss.low)} over {against}"
    else:
        verdict = f"has no clear loss against {against} ({loss.low:.2f} to {loss.high:.2f} points a round)"
    thin = " These are too few deals to trust the intervals: give more --games." if loss.thin else ""
    return f"{name} {verdict}, over {review.decisions:,} decisions in {review.games:,} games.{thin}"


def habit_sentence(one: CostlyHabit) -> str:
    loss = one.loss
    cost = f"That costs {loss.value:.2f} points a round ({loss.low:.2f} to {loss.high:.2f})"
    return " ".join([f"{cost}, in {one.times:.2f} decisions a round.", *one.sentences])


def page_path(out: str | Path | None, subject: str) -> Path:
    """`out` is a page or its folder. Only an earlier review is ever replaced."""
    path = Path(out) if out else Path("reports", f"review-{re.sub(r'[^A-Za-z0-9_-]+', '-', subject)[:60]}.html")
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
    about = {"rule_sets": rule_sets, "command": command, "version": __version__}
    write_atomically(path, environment.get_template(template).render(about | values).encode("utf-8", "replace"))


def _costliest_rounds(reviews: Sequence[RoundReview]) -> list[RoundReview]:
    """As many as a page draws, in their own order."""
    costs = [sum(price.loss.value for _, price in review.mistakes) for review in reviews]
    places = sorted(range(len(reviews)), key=lambda place: -costs[place])[:MOST_ROUNDS_DRAWN]
    return [reviews[place] for place in sorted(places)]


def write_games_page(
    path: Path, records: Records, reviews: Sequence[RoundReview], seats: Sequence[SeatSummary], how: str, command: str
) -> None:
    files = {game: Path(file).name for game, (file, _) in records.sources.items()}
    several = len(set(files.values())) > 1
    rounds = [drawn_round(review) for review in _costliest_rounds(reviews)]
    _write(
        path,
        "games.html",
        [review.recorded.written.rules for review in reviews],
        command,
        title=f"Review of {records.subject}",
        seats=seats,
        rounds=[one | {"file": files[one["game"]] if several else None} for one in rounds],
        round_count=len(reviews),
        assumed=records.assumed,
        method=how,
    )


def write_strategy_page(
    path: Path, review: StrategyReview, habits: Sequence[CostlyHabit], first_game: Sequence[RoundReview], command: str
) -> None:
    rules = review.job.rules
    _write(
        path,
        "strategy.html",
        [rules],
        command,
        title=f"Where {review.job.bots[0].label} loses its points",
        headline=strategy_headline(review),
        opponents=[bot.label for bot in review.job.bots[1:]],
        habits=[
            {
                "words": one.habit.words,
                "cost": habit_sentence(one),
                "examples": [_drawn_example(*example, rules) for example in one.examples],
            }
            for one in habits
        ],
        kinds=review.kinds(),
        situations=review.situations(),
        rounds=[drawn_round(one) for one in first_game[:MOST_ROUNDS_DRAWN]],
        method=method(review.rollouts, review.budget),
    )
