"""What a strategy's ledger shows: where its points go, by which of its rules, and which cures help."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...formats.rules import Rules
from ...lab.standings import Comparison
from ...players.bots import Bot
from ...players.following import follower
from ...stats.estimates import Estimate
from ...view.context import ASK_JOKERS
from ..judge import Judge, grade_limits
from ..picking import Pick
from .cures import Clinic
from .habits import HABITS, KINDS, SITUATIONS, Habit, all_hold, kinds_of
from .ledger import Ledger, Suspect
from .narrowing import Narrower
from .notes import written_notes

_MOSTLY, _NEARLY_ALL = 0.5, 0.75
_MOST_CURES_TRIED = 8
_EXAMPLES, _EXAMPLE_CANDIDATES = 2, 6
_MOST_NOTES, _NOTES_WITH_EXAMPLES = 60, 12


@dataclass(frozen=True)
class Share:
    """A part of the loss."""

    name: str
    loss: Estimate  # margin a round
    decisions: float  # a round


@dataclass(frozen=True)
class NotedRule:
    note: str | None  # None for the decisions without one
    share: float  # of all its decisions
    loss: Estimate
    examples: list[Suspect]


@dataclass(frozen=True)
class CuredHabit:
    kind: str
    words: str
    cure: str
    gain: Estimate  # of the cure as it was played, in margin a round
    win_gain: Estimate  # and in the share of games won
    loss: Estimate  # of the decisions that it would mend, against the better choices
    times: float  # those decisions, a round
    detail: str | None
    policy: dict[str, str]  # as `whatif` takes it; empty for the joker choice
    command: str | None
    examples: list[Suspect]


@dataclass(frozen=True)
class _Candidate:
    habit: Habit | None  # None for the joker choice
    cured: Bot
    mended: np.ndarray


class Findings:
    """`judge` measures the examples again, so its deals must be fresh ones."""

    def __init__(self, ledger: Ledger, player: Bot, rules: Rules, judge: Judge, clinic: Clinic) -> None:
        self.clinic = clinic
        self._ledger, self._player, self._rules, self._judge = ledger, player, rules, judge
        self._rows = ledger.columns()
        self.loss = ledger.loss(self._rows, self._rows.differs)

    def _share(self, name: str, among: np.ndarray) -> Share:
        return Share(name, self._ledger.loss(self._rows, among), int(among.sum()) / self._ledger.rounds)

    def _total(self, among: np.ndarray) -> int:
        return int(self._rows.gaps[among].sum())

    def kinds(self) -> list[Share]:
        """Costliest first. `decisions` counts those where another choice was picked."""
        rows = self._rows
        kinds = np.where(rows.is_move, kinds_of(rows.chosen, rows.better), "jokers")
        return sorted(
            (self._share(kind, rows.differs & (kinds == kind)) for kind in KINDS), key=lambda one: -one.loss.value
        )

    def situations(self) -> dict[str, list[Share]]:
        """By aspect. `decisions` counts all that were made in the situation."""
        rows, found = self._rows, {}
        for aspect, situations in SITUATIONS.items():
            shares = [
                self._share(name, rows.is_move & all_hold(tests, rows.chosen)) for name, tests in situations.items()
            ]
            found[aspect] = [share for share in shares if share.decisions]
        return found

    def _examples(self, among: np.ndarray) -> list[Suspect]:
        """They were picked for a large loss, so they are measured again on fresh deals."""
        found = []
        for one in self._ledger.suspects(among)[:_EXAMPLE_CANDIDATES]:
            picked = Pick([one.price.rival], one.price.rival)
            again = self._judge.price_against(one.decision.observation, self._rules, one.price.choice, picked)
            if again.grade:
                found.append(Suspect(one.index, one.decision, again, one.note))
            if len(found) == _EXAMPLES:
                break
        return found

    @functools.cached_property
    def notes(self) -> list[NotedRule]:
        """Costliest first; empty for a strategy that makes none. Of very many, the commonest."""
        fired = self._ledger.fired
        if not any(fired):
            return []
        among = {note: self._rows.notes == note for note, _ in fired.most_common(_MOST_NOTES)}
        found = []
        for place, note in enumerate(sorted(among, key=lambda note: -self._total(among[note]))):
            examples = self._examples(among[note]) if place < _NOTES_WITH_EXAMPLES else []
            loss = self._ledger.loss(self._rows, among[note])
            found.append(NotedRule(note or None, fired[note] / fired.total(), loss, examples))
        return found

    @property
    def never_fired(self) -> list[str]:
        return [note for note in written_notes(self._player) if note not in self._ledger.fired]

    def _mended(self, habit: Habit) -> np.ndarray:
        return self._rows.is_move & habit.mends(self._rows.chosen, self._rows.better)

    def _is_costly(self, among: np.ndarray) -> bool:
        loss = self._ledger.loss(self._rows, among)
        return loss.sign(len(HABITS)) > 0 or (loss.thin and loss.low > 0)

    def _cause_of(self, among: np.ndarray, habits: list[Habit]) -> Habit | None:
        """The first of some habits that explains nearly all of these decisions' loss."""
        explaining = (
            one for one in habits if self._total(among & self._mended(one)) >= _NEARLY_ALL * self._total(among)
        )
        return next(explaining, None)

    def _candidates(self) -> Iterator[_Candidate]:
        """Those whose cure passes a pilot. Each takes its decisions, and the others compete for the rest."""
        jokers = self._rows.differs & ~self._rows.is_move
        if self._is_costly(jokers) and self.clinic.is_promising(
            cured := follower(self._player, self._judge.rollouts.me, ASK_JOKERS)
        ):
            yield _Candidate(None, cured, jokers)
        if not self._ledger.sample:
            return
        narrower = Narrower(self._ledger.sample, 2 * grade_limits(self._rules)["inaccuracy"])
        waiting = {broad: found for broad in HABITS if (found := narrower.narrowed(broad))[1] > 0}
        left = self._rows.is_move.copy()

        def share_left(habit: Habit) -> float:
            return self._total(left & self._mended(habit)) / max(self._total(self._mended(habit)), 1)

        while waiting and self.clinic.tried < _MOST_CURES_TRIED:
            broad = max(waiting, key=lambda one: waiting[one][1] * share_left(waiting[one][0]))
            # A player who hoards its jokers mostly passes instead. The hoarding is the cause.
            broad = self._cause_of(left & self._mended(waiting[broad][0]), list(waiting)) or broad
            habit, _ = waiting.pop(broad)
            mended = left & self._mended(habit)
            if self._is_costly(mended) and self.clinic.is_promising(cured := self.clinic.held_to(habit)):
                yield _Candidate(habit, cured, mended)
                left &= ~mended
                # A cure that mostly mends the same decisions would gain for the same cause, under another name.
                waiting = {broad: found for broad, found in waiting.items() if share_left(found[0]) >= _MOSTLY}

    def _joker_detail(self, among: np.ndarray) -> str | None:
        groups, values = (self._rows.chosen[:, at] - self._rows.better[:, at] for at in range(2))
        ways = {"leave it more groups to play": groups > 0, "are too high": values > 0, "are too low": values < 0}
        words = max(ways, key=lambda words: self._total(among & ways[words]))
        share = self._total(among & ways[words]) / self._total(among)
        return (
            f"For {min(share, 1):.0%} of those points, the cards that it lays down {words}." if share >= 0.5 else None
        )

    def _move_detail(self, habit: Habit, among: np.ndarray) -> str | None:
        """What a player who passes should do instead."""
        cause = self._cause_of(among, [one for one in HABITS if one.always and one.kind != "pass"])
        if habit.kind != "pass" or cause is None:
            return None
        share = min(self._total(among & self._mended(cause)) / self._total(among), 1)
        return f"For {share:.0%} of those points, the better choice is {cause.move_words(self._rules.values)}."

    def _cured_habit(self, candidate: _Candidate, played: Comparison) -> CuredHabit:
        habit, among = candidate.habit, candidate.mended
        share, examples = self._share("", among), self._examples(among)
        figures = played.gain, played.win_gain, share.loss, share.decisions
        if habit is None:
            words, cure = "lays down the wrong cards as jokers", f"Lay down what {self._judge.rollouts.me.label} would."
            detail = self._joker_detail(among)
            return CuredHabit("jokers", words, cure, *figures, detail, {}, None, examples)
        cure, detail = habit.cure(self._rules.values), self._move_detail(habit, among)
        command = self.clinic.command(habit)
        return CuredHabit(habit.kind, habit.words, cure, *figures, detail, habit.policy, command, examples)

    @functools.cached_property
    def habits(self) -> list[CuredHabit]:
        """Those whose cure clearly gains, even as one of all that were measured. The largest gain comes first."""
        measured = [(one, self.clinic.measured(one.cured)) for one in list(self._candidates())]
        helping = [(one, played) for one, played in measured if played and played.gain.sign(len(measured)) > 0]
        return sorted((self._cured_habit(*pair) for pair in helping), key=lambda one: -one.gain.value)
