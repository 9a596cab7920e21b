"""A whole review, of records or of a strategy, as `onda review` and `onda_sim.review` run it."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...errors import InputError
from ...files import claimed
from ...formats import parsing
from ...formats.parsing import located
from ...formats.settings import Settings
from ...game.options import MAX_PLAYERS
from ..judge import JUDGE, ROLLOUTS_A_DECISION, Judge, rollouts_to_measure_in
from ..positions import rollouts_for
from . import report
from .drawing import drawn_summary
from .records import gather_records
from .rounds import RoundReview, review_rounds, summarize_seats
from .strategy import StrategyReview

if TYPE_CHECKING:
    import pandas as pd

LIMITS = {"seat": (0, MAX_PLAYERS - 1), "rollouts": (4, 10**7)}


class ReviewOfRecords:
    """All records are checked before the first is priced."""

    def __init__(self, records: Any, settings: Settings, seat: int | None, budget: int | None, judges: Any) -> None:
        if settings.games and budget:
            raise InputError("for records, games and rollouts both set the effort for each decision: give one")
        if settings.games:  # as in advice, the imagined deals that a choice is measured in
            with located("games"):
                budget = rollouts_to_measure_in(parsing.whole_number(settings.games, 1, LIMITS["rollouts"][1]))
        self.records = gather_records(records, settings.rules)
        self.subject, self.assumed = self.records.subject, self.records.assumed
        self._recorded = [one for one in self.records.rounds if seat is None or seat in one.known]
        if not self._recorded and any(seat in one.seats for one in self.records.rounds):
            raise InputError(f"{self.subject} does not give the cards of seat {seat}, so it cannot be reviewed")
        if not self._recorded:
            raise InputError(f"{self.subject} has no seat {seat}: seats are numbered from 0")
        self._seat, self._budget, self._rollouts = seat, budget or ROLLOUTS_A_DECISION, rollouts_for(settings, *judges)
        for rules, players in dict.fromkeys((one.written.rules, len(one.written.dealt)) for one in self._recorded):
            self._rollouts.warn_outside_training(rules, players)
        self.round_count, self.reviews = len(self._recorded), list[RoundReview]()
        self.method = report.method(self._rollouts, self._budget)

    def rounds(self) -> Iterator[RoundReview]:
        for review in review_rounds(
            Judge.of(self._rollouts, self._budget), ((one, self._seat) for one in self._recorded)
        ):
            self.reviews.append(review)
            yield review
        self.seats = summarize_seats(self.reviews, self._seat)

    def write(self, path: Path, command: str) -> None:
        report.write_games_page(path, self.records, self.reviews, self.seats, self.method, command)

    def findings(self) -> dict[str, Any]:
        seats = [drawn_summary(seat) | {"loss": seat.loss} for seat in self.seats]
        return {"seats": seats, "assumed": self.assumed}


class ReviewOfStrategy:
    def __init__(self, players: Any, settings: Settings, budget: int | None, judges: Any, **seating: bool) -> None:
        self.found = StrategyReview(players, settings, rollouts_for(settings, *judges), budget, **seating)
        self.found.rollouts.warn_outside_training(settings.game_rules, self.found.job.players)
        self.subject, self._first_game = Path(self.found.job.bots[0].label).name, list[RoundReview]()
        self.assumed = list[str]()
        self.round_count = self.found.games * settings.game_rules.rounds
        self.method = report.method(self.found.rollouts, self.found.budget)

    def rounds(self) -> Iterator[RoundReview]:
        for review in self.found.rounds():
            if review.recorded.written.game == 0:
                self._first_game.append(review)
            yield review
        self.habits = self.found.habits()

    def write(self, path: Path, command: str) -> None:
        report.write_strategy_page(path, self.found, self.habits, self._first_game, command)

    def findings(self) -> dict[str, Any]:
        return {
            "loss": self.found.loss,
            "habits": [{"kind": one.habit.kind, "habit": one.habit.words, "loss": one.loss} for one in self.habits],
            "kinds": {share.name: share.loss for share in self.found.kinds()},
            "situations": {share.name: share.loss for own in self.found.situations().values() for share in own},
        }


def begin_review(
    records: Any, players: Any, settings: Settings, seat: int | None, budget: int | None, judges: Any, **seating: bool
) -> ReviewOfRecords | ReviewOfStrategy:
    """`judges` are the arguments of `rollouts_for` after the settings."""
    if (records is None) == (players is None):
        raise InputError("give either recorded rounds, or players of which the first is reviewed in fresh games")
    if records is not None:
        return ReviewOfRecords(records, settings, seat, budget, judges)
    if seat is not None:
        raise InputError("seat goes with records. Of players, the first is reviewed wherever it sits")
    return ReviewOfStrategy(players, settings, budget, judges, **seating)


def review(
    records: Any = None,
    *,
    players: str | Sequence[str] | None = None,
    seat: int | None = None,
    games: int | None = None,
    rollouts: int | None = None,
    player: str = JUDGE,
    opponents: str = JUDGE,
    chosen_jokers: bool = True,
    fixed_seats: bool = False,
    seed: int | None = None,
    rules: Mapping[str, Any] | None = None,
    threads: int | None = None,
    out: str | os.PathLike[str] | None = None,
) -> "pd.DataFrame":
    """`onda review`: a row for each decision that had a choice. With `out`, the report is written there.

    `records` is a file or folder, a list of those, a `Game` or its `record()`. The frame's `attrs` hold `seats` and
    what was `assumed`, or for `players`, the first one's `loss`, `habits`, `notes`, `kinds` and `situations`.
    """
    import pandas as pd

    settings = Settings.read({"games": games, "seed": seed, "rules": rules, "threads": threads})
    numbers = []
    for name, value in (("seat", seat), ("rollouts", rollouts)):
        with located(name):
            numbers.append(None if value is None else parsing.whole_number(value, *LIMITS[name]))
    judges = player, opponents, chosen_jokers, "the same call"
    running = begin_review(records, players, settings, numbers[0], numbers[1], judges, fixed_seats=fixed_seats)
    path = report.page_path(Path(out), running.subject) if out else None
    with claimed(*filter(None, [path])):
        frame = pd.DataFrame(line for one in running.rounds() for line in one.lines())
        frame.attrs.update(running.findings())
        if path:
            running.write(path, "")
    return frame
