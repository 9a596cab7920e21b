"""Reviews recorded rounds: the price of each decision, and each seat's loss and luck."""

import itertools
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ...engine.replaying import Decision, RecordedRound
from ...engine.rollouts import MARGIN
from ...formats.notation import choice_json
from ...game.scoring import MARGIN_UNIT, round_margin
from ...jobs.rollouts import Rollouts
from ...stats.estimates import Estimate
from ..advice import Trial
from .pricing import GRADES, Price, has_choice, price

_ROUNDS_AT_ONCE = 16


@dataclass(frozen=True)
class RoundReview:
    recorded: RecordedRound
    priced: list[tuple[Decision, Price]]  # the decisions that had a choice
    luck: dict[int, float]  # by seat: the margin that its cards were worth with the best choice, before it chose

    def margin(self, seat: int) -> float:
        return round_margin(self.recorded.end.observation, seat) / MARGIN_UNIT

    def lines(self) -> Iterator[dict[str, Any]]:
        """As `onda review --json` prints them."""
        written = self.recorded.written
        for decision, found in self.priced:
            is_move = decision.choice[0] >= 0
            yield {
                "game": written.game,
                "round": written.number,
                "seat": decision.seat,
                "move": choice_json(decision.choice),
                "best": choice_json(found.best),
                "loss": found.loss.value,
                "loss_ci": [found.loss.low, found.loss.high],
                "grade": found.grade,
                "move_number": decision.observation.now.move_count + 1 if is_move else None,
            }


@dataclass(frozen=True)
class SeatSummary:
    """All figures are margin a round. The margin is luck, less loss, plus the rest."""

    name: str
    seat: int
    rounds: int
    decisions: int
    grades: dict[str, int]
    loss: Estimate  # its interval is that of the imagined deals: it says nothing of other games
    luck: float
    margin: float | None  # None while a round is unfinished

    @property
    def rest(self) -> float | None:
        """How the hidden cards lay, and what the others did."""
        return None if self.margin is None else self.margin - self.luck + self.loss.value


def rollouts_at(rollouts: Rollouts, recorded: RecordedRound, step: int) -> Rollouts:
    return rollouts.for_decision(recorded.written.game, recorded.written.number, step)


def review_round(
    rollouts: Rollouts, recorded: RecordedRound, seat: int | None, budget: int, with_luck: bool = True
) -> RoundReview:
    rules, priced, luck = recorded.written.rules, [], dict[int, float]()
    for decision in recorded.decisions(seat):
        own, best = rollouts_at(rollouts, recorded, decision.step), decision.choice
        if has_choice(decision.observation):
            priced.append((decision, price(own, decision.observation, rules, decision.choice, budget)))
            best = priced[-1][1].rival
        if with_luck and decision.seat not in luck:
            trial = Trial(own, decision.observation, rules, [best], range(max(budget // 4, 2)))
            luck[decision.seat] = trial.value(MARGIN, best).value
    return RoundReview(recorded, priced, luck)


def review_rounds(
    rollouts: Rollouts, rounds: Iterable[tuple[RecordedRound, int | None]], budget: int, with_luck: bool = True
) -> Iterator[RoundReview]:
    """Each round comes with the seat to review, or None for all."""
    waiting = iter(rounds)
    while some := list(itertools.islice(waiting, _ROUNDS_AT_ONCE)):
        yield from rollouts.each(lambda one: review_round(rollouts, *one, budget, with_luck), some)


def summarize_seat(reviews: Sequence[RoundReview], seat: int) -> SeatSummary:
    prices = [found for review in reviews for decision, found in review.priced if decision.seat == seat]
    total, rounds = sum(found.gap.value for found in prices), len(reviews)
    half = math.hypot(*(found.gap.half_width for found in prices))
    value, low, high = (max(end / rounds, 0.0) for end in (total, total - half, total + half))
    counts, finished = Counter(found.grade for found in prices), all(one.recorded.finished for one in reviews)
    return SeatSummary(
        reviews[0].recorded.written.players[seat],
        seat,
        rounds,
        len(prices),
        {grade: counts[grade] for grade in reversed(GRADES)},
        Estimate(value, low, high, len(prices), rounds),
        sum(review.luck.get(seat, 0.0) for review in reviews) / rounds,
        sum(review.margin(seat) for review in reviews) / rounds if finished else None,
    )


def summarize_seats(reviews: Sequence[RoundReview], only: int | None) -> list[SeatSummary]:
    """One for each player in each seat that it had."""
    sat: dict[tuple[int, str], list[RoundReview]] = {}
    for review in reviews:
        for seat, name in enumerate(review.recorded.written.players):
            if only in (None, seat):
                sat.setdefault((seat, name), []).append(review)
    return [summarize_seat(own, seat) for (seat, _), own in sorted(sat.items(), key=lambda entry: entry[0])]
