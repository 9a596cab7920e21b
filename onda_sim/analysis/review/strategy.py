"""Reviews a strategy over many of its own games: where its points go, and by which habits."""

import dataclasses
import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from ...engine import transcript as column
from ...engine.replaying import Decision, RecordedRound
from ...engine.tally import Moments
from ...formats.records import WrittenRound
from ...formats.settings import Settings
from ...jobs.rollouts import Rollouts
from ...lab.one_table import OneTable, move_of, rounds_of
from ...stats.estimates import Estimate, mean
from ..judge import FEWEST_TO_SEARCH, ROLLOUTS_A_DECISION, Judge, Price
from ..picking import Pick
from .habits import HABITS, KINDS, SITUATIONS, Habit, Traits, situations_of
from .rounds import RoundReview, review_rounds

DEFAULT_GAMES = 1000
_GAMES_OF_THE_JUDGE = 100  # it hardly differs from its own choice, so each of its decisions needs a search
_ROLLOUTS_IN_ALL = 2_000_000
_FEWEST_ROLLOUTS = 24
_DECISIONS_A_ROUND = 7
_NEARLY_ALL = 0.75
_UNIT = 1000  # gaps are summed in thousandths of a point
_EXAMPLES, _EXAMPLE_CANDIDATES = 2, 6


@dataclass(frozen=True, slots=True)
class _Slip:
    """A decision where another choice was picked."""

    deal: int
    gap: int
    did: Traits
    better: Traits
    situations: tuple[str, ...]


@dataclass(frozen=True)
class Share:
    """A part of the loss."""

    name: str
    loss: Estimate  # margin a round
    decisions: float  # a round


@dataclass(frozen=True)
class CostlyHabit:
    habit: Habit
    loss: Estimate  # margin a round
    times: float  # a round
    sentences: list[str]  # on how and when it costs most
    examples: list[tuple[Decision, Price]]


def _total(slips: Iterable[_Slip]) -> int:
    return sum(slip.gap for slip in slips)


def _most_telling(costliest: Habit, fitting: dict[Habit, list[_Slip]]) -> Habit:
    """A player who never turns mostly passes instead. Where an earlier habit explains nearly all, it is the cause."""
    own, whole = set(map(id, fitting[costliest])), _total(fitting[costliest])
    for habit, slips in fitting.items():
        if habit == costliest or _total(slip for slip in slips if id(slip) in own) >= _NEARLY_ALL * whole > 0:
            return habit
    return costliest


class StrategyReview:
    """Of the first of `players`. Go through `rounds()` first: the findings are of the rounds that it has given."""

    def __init__(
        self,
        players: str | Sequence[str],
        settings: Settings,
        rollouts: Rollouts,
        budget: int | None = None,
        fixed_seats: bool = False,
        debug: bool = False,
    ) -> None:
        self.job, self.rollouts = OneTable(players, settings, fixed_seats, debug).job, rollouts
        own = self.job.bots[0]
        is_judge = own.digest == rollouts.me.digest or own.label == rollouts.me.label.partition(":")[0]
        games = settings.games or (_GAMES_OF_THE_JUDGE if is_judge else DEFAULT_GAMES)
        self._table = OneTable(players, dataclasses.replace(settings, games=games), fixed_seats, debug)
        self.games = self.job.deals_for(games) * len(self.job.lineups)
        share = _ROLLOUTS_IN_ALL // (self.games * self.job.rules.rounds * _DECISIONS_A_ROUND)
        self.budget = budget or min(max(share, FEWEST_TO_SEARCH if is_judge else _FEWEST_ROLLOUTS), ROLLOUTS_A_DECISION)
        self.decisions = 0
        self._rounds, self._met, self._slips = Counter[int](), Counter[str](), list[_Slip]()
        self._worst: dict[Habit, list[tuple[_Slip, Decision, Price]]] = {habit: [] for habit in HABITS}

    def _played(self) -> Iterator[tuple[RecordedRound, int]]:
        before = None
        for seats, moves in itertools.chain.from_iterable(map(rounds_of, self._table.rows(with_moves=True))):
            written = WrittenRound(
                seats[0][column.GAME],
                seats[0][column.ROUND],
                seats[0][column.LEADER],
                [self.job.bots[row[column.BOT]].label for row in seats],
                [row[column.HAND] for row in seats],
                [row[column.JOKERS] for row in seats],
                [(row[column.SEAT], move_of(row)) for row in moves],
                [row[column.POINTS] for row in seats],
                self.job.rules,
            )
            before = RecordedRound(written, before)
            yield before, next(row[column.SEAT] for row in seats if row[column.BOT] == 0)

    def rounds(self) -> Iterator[RoundReview]:
        for review in review_rounds(Judge(self.rollouts, self.budget), self._played(), with_luck=False):
            deal = review.recorded.written.game // len(self.job.lineups)
            self._rounds[deal] += 1
            for decision, price in review.priced:
                self._count(deal, decision, price)
            yield review

    def _count(self, deal: int, decision: Decision, price: Price) -> None:
        situations = situations_of(decision.observation)
        self.decisions += 1
        self._met.update(situations)
        if price.rival == price.choice:
            return
        did, better = (Traits.of(decision.observation, choice) for choice in (price.choice, price.rival))
        slip = _Slip(deal, round(_UNIT * price.gap.value), did, better, situations)
        self._slips.append(slip)
        for habit, worst in self._worst.items():
            if habit.fits(did, better):
                worst.append((slip, decision, price))
                worst.sort(key=lambda entry: -entry[2].gap.low)
                del worst[10 * _EXAMPLE_CANDIDATES :]

    @property
    def round_count(self) -> int:
        return self._rounds.total()

    def _a_round(self, slips: Iterable[_Slip]) -> Estimate:
        totals = Counter[int]()
        for slip in slips:
            totals[slip.deal] += slip.gap
        sums = Moments(
            len(self._rounds),
            self.round_count,
            totals.total(),
            sum(rounds * rounds for rounds in self._rounds.values()),
            sum(self._rounds[deal] * total for deal, total in totals.items()),
            sum(total * total for total in totals.values()),
        )
        least, most = self.job.rules.score_range()
        return mean(sums, _UNIT, (2 * (least - most), 2 * (most - least)))

    @property
    def loss(self) -> Estimate:
        return self._a_round(self._slips)

    def _by_habit(self) -> dict[Habit, list[_Slip]]:
        """The habit that explains the most loss takes its decisions, and the others compete for the rest."""
        fitting = {habit: [slip for slip in self._slips if habit.fits(slip.did, slip.better)] for habit in HABITS}
        assigned = {}
        while fitting:
            habit = max(fitting, key=lambda habit: _total(fitting[habit]))
            habit = _most_telling(habit, fitting)
            assigned[habit] = fitting.pop(habit)
            taken = set(map(id, assigned[habit]))
            fitting = {other: [slip for slip in own if id(slip) not in taken] for other, own in fitting.items()}
        return assigned

    def kinds(self) -> list[Share]:
        """Costliest first. `decisions` counts those where another choice was picked."""
        assigned, shares = self._by_habit(), []
        for kind in KINDS:
            slips = [slip for habit, own in assigned.items() if habit.kind == kind for slip in own]
            shares.append(Share(kind, self._a_round(slips), len(slips) / self.round_count))
        return sorted(shares, key=lambda share: -share.loss.value)

    def situations(self) -> dict[str, list[Share]]:
        """By aspect. `decisions` counts all that were made in the situation."""

        def share(name: str) -> Share:
            slips = [slip for slip in self._slips if name in slip.situations]
            return Share(name, self._a_round(slips), self._met[name] / self.round_count)

        return {aspect: [share(name) for name in names if self._met[name]] for aspect, names in SITUATIONS.items()}

    def _how_and_when(self, habit: Habit, slips: list[_Slip]) -> list[str]:
        whole, moves, sentences = _total(slips), self._met.total() / len(SITUATIONS), []
        how = {words: _total(slip for slip in slips if fits(slip.did, slip.better)) for words, fits in habit.details}
        words = max(how, key=lambda words: how[words], default="")
        if words and how[words] >= whole / 2:
            sentences.append(f"For {min(how[words] / whole, 1):.0%} of this loss, it {words}.")
        when = {name: _total(slip for slip in slips if name in slip.situations) / whole for name in self._met}
        if habit.kind == "lead":
            when.pop(SITUATIONS["Table"][0])  # it goes without saying
        name = max(when, key=lambda name: when[name] - self._met[name] / moves, default="")
        if name and when[name] - self._met[name] / moves >= 0.15:
            usual = self._met[name] / moves
            sentences.append(f"{min(when[name], 1):.0%} of it comes when {name}, as in {usual:.0%} of its moves.")
        return sentences

    def _examples(self, habit: Habit, slips: list[_Slip]) -> list[tuple[Decision, Price]]:
        """They were picked for a large loss, so they are measured again on fresh deals."""
        own, found = set(map(id, slips)), list[tuple[Decision, Price]]()
        candidates = [(decision, price) for slip, decision, price in self._worst[habit] if id(slip) in own]
        for index, (decision, price) in enumerate(candidates[:_EXAMPLE_CANDIDATES]):
            fresh = Judge.of(self.rollouts.for_decision(-2, index))
            again = fresh.price_against(
                decision.observation, self.job.rules, price.choice, Pick([price.rival], price.rival)
            )
            if again.grade:
                found.append((decision, again))
            if len(found) == _EXAMPLES:
                break
        return found

    def habits(self) -> list[CostlyHabit]:
        """Costliest first: those whose loss is clearly above 0, even as one of so many. Few deals make it thin."""
        found = []
        for habit, slips in self._by_habit().items():
            loss = self._a_round(slips)
            if loss.sign(len(HABITS)) > 0 or (loss.thin and loss.low > 0):
                times, sentences = len(slips) / self.round_count, self._how_and_when(habit, slips)
                found.append(CostlyHabit(habit, loss, times, sentences, self._examples(habit, slips)))
        return sorted(found, key=lambda one: -one.loss.value)
