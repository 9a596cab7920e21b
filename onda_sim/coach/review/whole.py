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
from ..judge import JUDGE, ROLLOUTS_A_DECISION, rollouts_to_measure_in
from ..positions import PlayingOn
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

    def __init__(
        self, records: Any, settings: Settings, seat: int | None, budget: int | None, playing_on: PlayingOn
    ) -> None:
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
        self._seat, self.judge = seat, playing_on.judge(settings, budget or ROLLOUTS_A_DECISION)
        for rules, players in dict.fromkeys((one.written.rules, len(one.written.dealt)) for one in self._recorded):
            self.judge.rollouts.under(rules, players)  # any training comes before the first price
        files = sorted({os.path.realpath(file) for file, _ in self.records.sources.values()})
        self.identity = repr((files, self.records.rounds[0].written.dealt, seat))
        self.round_count, self.reviews = len(self._recorded), list[RoundReview]()

    def rounds(self) -> Iterator[RoundReview]:
        for review in review_rounds(self.judge, ((one, self._seat) for one in self._recorded)):
            self.reviews.append(review)
            yield review
        self.seats = summarize_seats(self.reviews, self._seat)

    def write(self, path: Path, command: str) -> None:
        report.write_games_page(path, self.records, self.reviews, self.seats, self.judge, command, self.identity)

    def attrs(self) -> dict[str, Any]:
        seats = [drawn_summary(seat) | {"loss": seat.loss} for seat in self.seats]
        return {"seats": seats, "assumed": self.assumed}


class ReviewOfStrategy(StrategyReview):
    def write(self, path: Path, command: str) -> None:
        report.write_strategy_page(path, self, command)

    def attrs(self) -> dict[str, Any]:
        found = self.findings
        return {
            "loss": found.loss,
            "habits": [
                {
                    "kind": one.kind,
                    "habit": one.words,
                    "loss": one.loss,
                    "cure": one.cure,
                    "gain": one.gain,
                    "win_gain": one.win_gain,
                    **one.policy,
                }
                for one in found.habits
            ],
            "notes": [{"note": one.note, "share": one.share, "loss": one.loss} for one in found.notes],
            "never_fired": found.never_fired,
            "kinds": {share.name: share.loss for share in found.kinds()},
            "situations": {share.name: share.loss for own in found.situations().values() for share in own},
        }


def begin_review(
    records: Any,
    players: Any,
    settings: Settings,
    seat: int | None,
    budget: int | None,
    playing_on: PlayingOn,
    **seating: bool,
) -> ReviewOfRecords | ReviewOfStrategy:
    if (records is None) == (players is None):
        raise InputError("give either recorded rounds, or players of which the first is reviewed in fresh games")
    if records is not None:
        return ReviewOfRecords(records, settings, seat, budget, playing_on)
    if seat is not None:
        raise InputError("seat goes with records. Of players, the first is reviewed wherever it sits")
    return ReviewOfStrategy(players, settings, playing_on, budget, **seating)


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
    what was `assumed`, or for `players`, the first one's `loss`, `habits`, `notes`, `never_fired`, `kinds` and
    `situations`.
    """
    import pandas as pd

    settings = Settings.read({"games": games, "seed": seed, "rules": rules, "threads": threads})
    numbers = []
    for name, value in (("seat", seat), ("rollouts", rollouts)):
        with located(name):
            numbers.append(None if value is None else parsing.whole_number(value, *LIMITS[name]))
    playing_on = PlayingOn.load(player, opponents, chosen_jokers, "the same call")
    running = begin_review(records, players, settings, numbers[0], numbers[1], playing_on, fixed_seats=fixed_seats)
    path = report.page_path(Path(out)) if out else None
    with claimed(*filter(None, [path])):
        frame = pd.DataFrame(line for one in running.rounds() for line in one.lines())
        frame.attrs.update(running.attrs())
        if path:
            running.write(path, "")
    return frame
