"""Reviews a strategy over many of its own games."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path

from ...engine import transcript as column
from ...engine.replaying import RecordedRound
from ...formats.records import WrittenRound
from ...formats.settings import Settings
from ...lab.lab import command_lab
from ...lab.rows import move_of, played_rounds
from ..judge import FEWEST_TO_SEARCH, ROLLOUTS_A_DECISION, Judge
from ..positions import PlayingOn
from .cures import Clinic
from .findings import Findings
from .ledger import Ledger
from .rounds import RoundReview, review_rounds

DEFAULT_GAMES = 1000
_GAMES_OF_THE_JUDGE = 100  # it hardly differs from its own choice, so each of its decisions needs a search
_ROLLOUTS_IN_ALL = 2_000_000
_FEWEST_ROLLOUTS = 24
_DECISIONS_A_ROUND = 7


class StrategyReview:
    """Of the first of `players`. Go through `rounds()` first: the findings are of the rounds that it has given."""

    def __init__(
        self,
        players: str | Sequence[str],
        settings: Settings,
        playing_on: PlayingOn,
        budget: int | None = None,
        fixed_seats: bool = False,
        debug: bool = False,
    ) -> None:
        self._lab = command_lab(players, settings, playing_on.command, debug)
        self.job = self._lab.job(fixed_seats=fixed_seats, merged=False)
        self.player, judging = self.job.bots[0], playing_on.me
        is_judge = self.player.digest == judging.digest or self.player.label == judging.label.partition(":")[0]
        games = settings.games or (_GAMES_OF_THE_JUDGE if is_judge else DEFAULT_GAMES)
        self.games = self.job.deals_for(games) * self.job.games_a_deal
        self.round_count = self.games * self.job.rules.rounds
        share = _ROLLOUTS_IN_ALL // (self.round_count * _DECISIONS_A_ROUND)
        budget = budget or min(max(share, FEWEST_TO_SEARCH if is_judge else _FEWEST_ROLLOUTS), ROLLOUTS_A_DECISION)
        self.judge = playing_on.judge(settings, budget)
        self.judge.rollouts.under(self.job.rules, self.job.players)
        self.subject, self.assumed = Path(self.player.label).name, list[str]()
        self.identity = repr(([str(path) for bot in self.job.bots for path in bot.sources], self._lab))
        self.ledger, self.first_game = Ledger(self.job.rules), list[RoundReview]()

    def _played(self) -> Iterator[tuple[RecordedRound, int]]:
        before = None
        for seats, moves in played_rounds(self._lab, self.job, range(self.games)):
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
                joker_notes=list(map(column.note_of, seats)),
                move_notes=list(map(column.note_of, moves)),
            )
            before = RecordedRound(written, before)
            yield before, next(row[column.SEAT] for row in seats if row[column.BOT] == 0)

    def rounds(self) -> Iterator[RoundReview]:
        to_review, seats = itertools.tee(self._played())
        for review, (_, seat) in zip(review_rounds(self.judge, to_review, with_luck=False), seats, strict=True):
            game = review.recorded.written.game
            self.ledger.add(game // self.job.games_a_deal, seat, review)
            if game == 0:
                self.first_game.append(review)
            yield review

    @functools.cached_property
    def findings(self) -> Findings:
        """The cures are played only when its `habits` are asked for."""
        fresh = Judge(self.judge.rollouts.for_decision(-1), ROLLOUTS_A_DECISION, self.judge.checklist)
        return Findings(self.ledger, self.player, self.job.rules, fresh, Clinic(self._lab, self.games))
