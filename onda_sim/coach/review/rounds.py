"""Reviews recorded rounds: the price of each decision, and each seat's loss and luck."""

import hashlib
import itertools
import math
import statistics
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ...engine.replaying import Decision, RecordedRound
from ...engine.rollouts import MARGIN
from ...formats.notation import choice_json
from ...formats.position import position_json
from ...formats.records import WrittenRound
from ...game.scoring import MARGIN_UNIT, round_margin
from ...game.state import LAYING_JOKERS, Observation
from ...stats.estimates import Estimate
from ..choices import has_choice
from ..judge import GRADES, Judge, Price

_ROUNDS_AT_ONCE = 16


def move_number(observation: Observation) -> int | None:
    """The number of the move that is due, from 1. None for a joker choice."""
    return None if observation.now.phase == LAYING_JOKERS else observation.now.move_count + 1


@dataclass(frozen=True)
class RoundReview:
    recorded: RecordedRound
    priced: list[tuple[Decision, Price]]  # the decisions that had a choice
    luck: dict[int, float]  # by seat: the margin that its cards were worth with the best choice, before it chose

    @property
    def seats(self) -> list[int]:
        """The seats that were reviewed."""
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
        """The priced decisions, as `onda review --json` prints them."""
        written = self.recorded.written
        for decision, found in self.priced:
            yield {
                "game": written.game,
                "round": written.number,
                "seat": decision.seat,
                "move": choice_json(decision.choice),
                "best": choice_json(found.best),
                "loss": found.loss.value,
                "loss_ci": [found.loss.low, found.loss.high],
                "grade": found.grade,
                "move_number": move_number(decision.observation),
                "position": position_json(decision.observation),
                "note": self.recorded.note_at(decision.step),
                "why": found.why,
            }


@dataclass(frozen=True)
class SeatSummary:
    """A seat's figures, in margin a round. The margin is luck, less loss, plus the rest."""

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
    rest: float | None  # how the hidden cards lay, and what the others did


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
    """Reviews rounds side by side. Each comes with the seat to review, or None for all."""
    waiting = iter(rounds)
    while some := list(itertools.islice(waiting, _ROUNDS_AT_ONCE)):
        yield from judge.rollouts.each(lambda one: review_round(judge, *one, with_luck), some)


def round_keys(game: Sequence[WrittenRound]) -> list[str | None]:
    """A key for each round of one game, which the same round in a copy of that game shares.

    It is None where the round does not count: it is unfinished, or of a replay, whose cards the player knew.
    """
    digest, keys = hashlib.sha256(), list[str | None]()
    for one in game:
        played = one.game, one.number, one.leader, one.dealt, one.laid, [move for _, move in one.moves], one.scores
        digest.update(repr((played, one.rules.changes())).encode())
        keys.append(None if one.scores is None or game[0].replay else digest.hexdigest()[:24])
    return keys


def loss_a_round(keys: Iterable[str | None], costs: Mapping[str, float]) -> float:
    """The mean cost of the rounds that count, each taken once. `onda review` and the practice table both give it."""
    return statistics.fmean(costs[key] for key in set(keys) if key)


def summarize_seat(reviews: Sequence[RoundReview], seat: int) -> SeatSummary:
    """A seat's figures over the rounds that count, or over all if none does."""
    reviews = [review for review in reviews if review.recorded.key] or reviews
    prices = [found for review in reviews for decision, found in review.priced if decision.seat == seat]
    costs = {review.recorded.key or str(place): review.cost(seat) for place, review in enumerate(reviews)}
    rounds, loss = len(reviews), loss_a_round(costs, costs)
    half = math.hypot(*(found.gap.half_width for found in prices)) / rounds
    counts, finished = Counter(found.grade for found in prices), all(one.recorded.finished for one in reviews)
    luck = sum(review.luck.get(seat, 0.0) for review in reviews) / rounds
    margin = sum(round_margin(one.recorded.end.observation, seat) / MARGIN_UNIT for one in reviews) / rounds
    return SeatSummary(
        reviews[0].recorded.names[seat],
        reviews[0].recorded.written.players[seat],
        reviews[0].recorded.person == seat,
        seat,
        rounds,
        len(prices),
        {grade: counts[grade] for grade in reversed(GRADES)},
        Estimate(loss, max(loss - half, 0.0), loss + half, len(prices), rounds),
        luck,
        margin if finished else None,
        margin - luck + loss if finished else None,
    )


def summarize_seats(reviews: Sequence[RoundReview], only: int | None) -> list[SeatSummary]:
    """A summary for each player in each seat that it had. The person whose games they are comes first."""
    sat: dict[tuple[bool, int, str], list[RoundReview]] = {}
    for review in reviews:
        recorded = review.recorded
        for seat in recorded.known:
            if only in (None, seat):
                sat.setdefault((seat != recorded.person, seat, recorded.written.players[seat]), []).append(review)
    return [summarize_seat(own, seat) for (_, seat, _), own in sorted(sat.items(), key=lambda entry: entry[0])]
