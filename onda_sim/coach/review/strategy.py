"""Reviews a strategy over many of its own games."""

import functools
import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...engine import transcript as column
from ...engine.replaying import RecordedRound
from ...formats.settings import Settings
from ...lab.lab import command_lab
from ...lab.rows import played_rounds
from ..judge import FEWEST_TO_SEARCH, ROLLOUTS_A_DECISION, Judge
from ..positions import PlayingOn
from ..transcripts import written_round
from .cures import Clinic
from .findings import Findings, points_a_round
from .ledger import Ledger
from .rounds import RoundReview, review_rounds

DEFAULT_GAMES = 1000
_GAMES_OF_THE_JUDGE = 100  # it hardly differs from its own choice, so each of its decisions needs a search
_ROLLOUTS_IN_ALL = 2_000_000
_FEWEST_ROLLOUTS = 24
_DECISIONS_A_ROUND = 7


class StrategyReview:
    """A review of the first of `players`. Go through `rounds()` first: the findings are of the rounds that it gave."""

    template = "strategy.html"

    def __init__(
        self, players: Any, settings: Settings, playing_on: PlayingOn, budget: int | None, fixed: bool, debug: bool
    ) -> None:
        self._lab = command_lab(players, settings, playing_on.command, debug)
        self.job = self._lab.job(fixed_seats=fixed, merged=False)
        self.player, judging = self.job.bots[0], playing_on.me
        is_judge = self.player.digest == judging.digest or self.player.label == judging.label.partition(":")[0]
        games = settings.games or (_GAMES_OF_THE_JUDGE if is_judge else DEFAULT_GAMES)
        self.games = self.job.deals_for(games) * self.job.games_a_deal
        self.round_count = self.games * self.job.rules.rounds
        share = _ROLLOUTS_IN_ALL // (self.round_count * _DECISIONS_A_ROUND)
        budget = budget or min(max(share, FEWEST_TO_SEARCH if is_judge else _FEWEST_ROLLOUTS), ROLLOUTS_A_DECISION)
        self.judge = playing_on.judge(settings, budget)
        self.judge.rollouts.under(self.job.rules, self.job.players)
        self.subject, self.assumed, self.rule_sets = Path(self.player.label).name, list[str](), [self.job.rules]
        self.identity = repr(([str(path) for bot in self.job.bots for path in bot.sources], self._lab))
        self.ledger, self.first_game = Ledger(self.job.rules), list[RoundReview]()

    def _played(self) -> Iterator[tuple[RecordedRound, int]]:
        before = None
        for seats, moves in played_rounds(self._lab, self.job, range(self.games)):
            before = RecordedRound(written_round(self.job, seats, moves), before)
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
        """What the ledger shows. The cures are played only when its `habits` are asked for."""
        fresh = Judge(self.judge.rollouts.for_decision(-1))
        return Findings(self.ledger, self.player, self.job.rules, fresh, Clinic(self._lab, self.games))

    @property
    def headline(self) -> str:
        loss = self.findings.loss
        against = "the best choices found" if self.judge.searches else f"{self.judge.rollouts.me.label}'s choices"
        verdict = f"has no clear loss against {against} ({loss.low:.2f} to {loss.high:.2f} points a round)"
        if loss.low > 0:
            verdict = f"loses {points_a_round(loss)} against {against}"
        elif loss.high < 0:
            verdict = f"gains {points_a_round(loss.times(-1))} over {against}"
        thin = " These are too few deals to trust the intervals: give more --games." if loss.thin else ""
        games = "one game" if self.games == 1 else f"{self.games:,} games"
        return f"{self.player.label} {verdict}, over {len(self.ledger.rows):,} decisions in {games}.{thin}"

    def attrs(self) -> dict[str, Any]:
        found, keys = self.findings, ("kind", "loss", "cure", "gain", "win_gain")
        return {
            "loss": found.loss,
            "habits": [{"habit": one.words} | {k: vars(one)[k] for k in keys} | one.policy for one in found.habits],
            "notes": [{"note": one.note, "share": one.share, "loss": one.loss} for one in found.notes],
            "never_fired": found.never_fired,
            "kinds": {share.name: share.loss for share in found.kinds()},
            "situations": {share.name: share.loss for own in found.situations().values() for share in own},
        }
