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
from ...formats.position import position_json
from ...game.scoring import MARGIN_UNIT, round_margin
from ...stats.estimates import Estimate
from ..choices import has_choice
from ..judge import GRADES, Judge, Price
from .counting import loss_a_round

_ROUNDS_AT_ONCE = 16


@dataclass(frozen=True)
class RoundReview:
    recorded: RecordedRound
    priced: list[tuple[Decision, Price]]  # the decisions that had a choice
    luck: dict[int, float]  # by seat: the margin that its cards were worth with the best choice, before it chose

    def margin(self, seat: int) -> float:
        return round_margin(self.recorded.end.observation, seat) / MARGIN_UNIT

    @property
    def seats(self) -> list[int]:
        """Those that were reviewed."""
        return sorted({*self.luck, *(decision.seat for decision, _ in self.priced)})

    @property
    def focus(self) -> list[int]:
        """The seats that a reader cares for: the person's if that was reviewed, or else all that were."""
        return [seat for seat in self.seats if seat == self.recorded.person] or self.seats

    @property
    def mistakes(self) -> list[tuple[Decision, Price]]:
        """The graded decisions of those seats."""
        focus = self.focus
        return [(decision, price) for decision, price in self.priced if price.grade and decision.seat in focus]

    def cost(self, seat: int) -> float:
        """The points that a seat's choices lost: the graded losses, and whatever the other gaps add up to above 0.

        Those include the gaps below 0, so that their noise cancels. Points given up for the win do not count.
        """
        prices = [price for decision, price in self.priced if decision.seat == seat and not price.for_the_win]
        graded = sum(price.gap.value for price in prices if price.grade)
        return graded + max(sum(price.gap.value for price in prices if not price.grade), 0.0)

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
                "position": position_json(decision.observation),
                "note": self.recorded.note_at(decision.step),
                "why": found.why,
            }


@dataclass(frozen=True)
class SeatSummary:
    """All figures are margin a round. The margin is luck, less loss, plus the rest."""

    name: str  # as at the table
    player: str  # as in the record, where it may name a strategy
    is_person: bool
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


def review_round(judge: Judge, recorded: RecordedRound, seat: int | None, with_luck: bool = True) -> RoundReview:
    judge = judge.knowing(recorded.scores_known)
    rules, priced, luck = recorded.written.rules, [], dict[int, float]()
    for decision in recorded.decisions(seat):
        best = decision.choice
        if has_choice(decision.observation):
            price = judge.price(decision.observation, rules, decision.choice)
            priced.append((decision, price))
            best = price.rival
        if with_luck and decision.seat not in luck:
            luck[decision.seat] = judge.play_out(decision.observation, rules, [best]).value(MARGIN, best).value
    return RoundReview(recorded, priced, luck)


def review_rounds(
    judge: Judge, rounds: Iterable[tuple[RecordedRound, int | None]], with_luck: bool = True
) -> Iterator[RoundReview]:
    """Each round comes with the seat to review, or None for all."""
    waiting = iter(rounds)
    while some := list(itertools.islice(waiting, _ROUNDS_AT_ONCE)):
        yield from judge.rollouts.each(lambda one: review_round(judge, *one, with_luck), some)


def summarize_seat(reviews: Sequence[RoundReview], seat: int) -> SeatSummary:
    """A seat's figures over the rounds that count, or over all if none does."""
    reviews = [review for review in reviews if review.recorded.key] or reviews
    prices = [found for review in reviews for decision, found in review.priced if decision.seat == seat]
    costs = {review.recorded.key or str(place): review.cost(seat) for place, review in enumerate(reviews)}
    rounds, loss = len(reviews), loss_a_round(costs, costs)
    half = math.hypot(*(found.gap.half_width for found in prices)) / rounds
    counts, finished = Counter(found.grade for found in prices), all(one.recorded.finished for one in reviews)
    return SeatSummary(
        reviews[0].recorded.names[seat],
        reviews[0].recorded.written.players[seat],
        reviews[0].recorded.person == seat,
        seat,
        rounds,
        len(prices),
        {grade: counts[grade] for grade in reversed(GRADES)},
        Estimate(loss, max(loss - half, 0.0), loss + half, len(prices), rounds),
        sum(review.luck.get(seat, 0.0) for review in reviews) / rounds,
        sum(review.margin(seat) for review in reviews) / rounds if finished else None,
    )


def summarize_seats(reviews: Sequence[RoundReview], only: int | None) -> list[SeatSummary]:
    """One for each player in each seat that it had. The person whose games they are comes first."""
    sat: dict[tuple[bool, int, str], list[RoundReview]] = {}
    for review in reviews:
        recorded = review.recorded
        for seat in recorded.known:
            if only in (None, seat):
                sat.setdefault((seat != recorded.person, seat, recorded.written.players[seat]), []).append(review)
    return [summarize_seat(own, seat) for (_, seat, _), own in sorted(sat.items(), key=lambda entry: entry[0])]
