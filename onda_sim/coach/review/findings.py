"""What a strategy's ledger shows: where its points go, by which of its rules, and which cures help."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...formats.notation import counted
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
_GAMES_WON = {1: "and wins {} more of the games", 0: "with no clear change in games won", -1: "but wins {} fewer games"}


def points_a_round(estimate: Estimate) -> str:
    return f"{estimate.value:.2f} points a round ({estimate.low:.2f} to {estimate.high:.2f})"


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
    cost: str  # how often those come up, and what they have in common
    examples: list[Suspect]
    policy: dict[str, str]  # as `whatif` takes it; empty for the joker choice
    command: str | None

    @property
    def played(self) -> str:
        """What the cure gained, as a sentence."""
        games = _GAMES_WON[self.win_gain.sign()].format(f"{abs(self.win_gain.value):.1%}")
        return f"Played that way, it gains {points_a_round(self.gain)}, {games}."


class Findings:
    """What a ledger shows. `judge` measures the examples again, so its deals must be fresh ones."""

    def __init__(self, ledger: Ledger, player: Bot, rules: Rules, judge: Judge, clinic: Clinic) -> None:
        self.clinic = clinic
        self._ledger, self._player, self._rules, self._judge = ledger, player, rules, judge
        self._rows = ledger.rows
        self.loss = ledger.loss(self._rows.differs)

    def _share(self, name: str, among: np.ndarray) -> Share:
        return Share(name, self._ledger.loss(among), int(among.sum()) / self._ledger.rounds)

    def _total(self, among: np.ndarray) -> int:
        return int(self._rows.gaps[among].sum())

    def kinds(self) -> list[Share]:
        """The loss by kind, costliest first. `decisions` counts those where another choice was picked."""
        rows = self._rows
        kinds = np.where(rows.is_move, kinds_of(rows.chosen, rows.better), "jokers")
        shares = [self._share(kind, rows.differs & (kinds == kind)) for kind in KINDS]
        return sorted(shares, key=lambda one: -one.loss.value)

    def situations(self) -> dict[str, list[Share]]:
        """The loss by aspect and situation. `decisions` counts all that were made in the situation."""
        rows, found = self._rows, {}
        for aspect, situations in SITUATIONS.items():
            among = {name: rows.is_move & all_hold(tests, rows.chosen) for name, tests in situations.items()}
            found[aspect] = [self._share(name, some) for name, some in among.items() if some.any()]
        return found

    def _examples(self, among: np.ndarray) -> list[Suspect]:
        """The worst of some decisions. They were picked for a large loss, so they are measured again."""
        found = []
        for one in self._ledger.suspects(among)[:_EXAMPLE_CANDIDATES]:
            picked = Pick([one.price.rival], one.price.rival)
            again = self._judge.price(one.decision.observation, self._rules, one.price.choice, picked)
            if again.grade:
                found.append(Suspect(one.index, one.decision, again, one.note))
            if len(found) == _EXAMPLES:
                break
        return found

    @functools.cached_property
    def notes(self) -> list[NotedRule]:
        """The rules that the strategy's notes name, costliest first. Of very many, the commonest."""
        fired = self._ledger.fired
        if not any(fired):
            return []
        among = {note: self._rows.notes == note for note, _ in fired.most_common(_MOST_NOTES)}
        found = []
        for place, note in enumerate(sorted(among, key=lambda note: -self._total(among[note]))):
            examples = self._examples(among[note]) if place < _NOTES_WITH_EXAMPLES else []
            loss = self._ledger.loss(among[note])
            found.append(NotedRule(note or None, fired[note] / fired.total(), loss, examples))
        return found

    @property
    def never_fired(self) -> list[str]:
        return [note for note in written_notes(self._player) if note not in self._ledger.fired]

    @property
    def never_fired_sentence(self) -> str:
        return f"Never fired: “{'”, “'.join(self.never_fired)}”." if self.never_fired else ""

    def _mended(self, habit: Habit) -> np.ndarray:
        return self._rows.is_move & habit.mends(self._rows.chosen, self._rows.better)

    def _is_costly(self, among: np.ndarray) -> bool:
        loss = self._ledger.loss(among)
        return loss.sign(len(HABITS)) > 0 or (loss.thin and loss.low > 0)

    def _cause_of(self, among: np.ndarray, habits: list[Habit]) -> Habit | None:
        """The first of some habits that explains nearly all of these decisions' loss."""
        needed = _NEARLY_ALL * self._total(among)
        return next((one for one in habits if self._total(among & self._mended(one)) >= needed), None)

    def _candidates(self) -> Iterator[tuple[Habit | None, np.ndarray, Bot]]:
        """The habits whose cure passes a pilot, each with the decisions that it takes and with the cured player.

        The joker choice is the habit None. The later habits compete for the decisions that are left.
        """
        jokers = self._rows.differs & ~self._rows.is_move
        if self._is_costly(jokers) and self.clinic.is_promising(
            cured := follower(self._player, self._judge.rollouts.me, ASK_JOKERS)
        ):
            yield None, jokers, cured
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
                yield habit, mended, cured
                left &= ~mended
                # A cure that mostly mends the same decisions would gain for the same cause, under another name.
                waiting = {broad: found for broad, found in waiting.items() if share_left(found[0]) >= _MOSTLY}

    def _joker_detail(self, among: np.ndarray) -> str:
        groups, values = (self._rows.chosen[:, at] - self._rows.better[:, at] for at in range(2))
        ways = {"leave it more groups to play": groups > 0, "are too high": values > 0, "are too low": values < 0}
        words = max(ways, key=lambda words: self._total(among & ways[words]))
        share = self._total(among & ways[words]) / self._total(among)
        return f"For {min(share, 1):.0%} of those points, the cards that it lays down {words}." if share >= 0.5 else ""

    def _move_detail(self, habit: Habit, among: np.ndarray) -> str:
        """What a player who passes should do instead."""
        cause = self._cause_of(among, [one for one in HABITS if one.always and one.kind != "pass"])
        if habit.kind != "pass" or cause is None:
            return ""
        share = min(self._total(among & self._mended(cause)) / self._total(among), 1)
        return f"For {share:.0%} of those points, the better choice is {cause.move_words(self._rules.values)}."

    def _cured_habit(self, habit: Habit | None, among: np.ndarray, played: Comparison) -> CuredHabit:
        share, detail = self._share("", among), self._move_detail(habit, among) if habit else self._joker_detail(among)
        times, points = f"{share.decisions:.2f} times a round", f"{share.loss.value:.2f} points a round"
        cost = f"It does so {times}, where better choices would add {points}. {detail}".strip()
        found = played.gain, played.win_gain, share.loss, cost, self._examples(among)
        if habit is None:
            cure = f"Lay down what {self._judge.rollouts.me.label} would."
            return CuredHabit("jokers", "lays down the wrong cards as jokers", cure, *found, {}, None)
        cure = habit.cure(self._rules.values)
        return CuredHabit(habit.kind, habit.words, cure, *found, habit.policy, self.clinic.command(habit))

    @functools.cached_property
    def habits(self) -> list[CuredHabit]:
        """The habits whose cure clearly gains, even as one of all that were measured, the largest gain first."""
        tried = [(habit, among, self.clinic.measured(cured)) for habit, among, cured in list(self._candidates())]
        helping = [(habit, among, found) for habit, among, found in tried if found and found.gain.sign(len(tried)) > 0]
        return sorted((self._cured_habit(*one) for one in helping), key=lambda one: -one.gain.value)

    @property
    def cures(self) -> str:
        """How the cures were played, and how many came to nothing."""
        clinic, dropped = self.clinic, self.clinic.tried - len(self.habits)
        if not clinic.tried and not clinic.failures:
            return "No habit has a clear cost."
        sentences = []
        if self.habits:
            sentences.append(
                f"Each cure was played alone, in {clinic.games:,} fresh games, so their gains need not add up."
            )
        if dropped:
            other = "other cure" if self.habits else "cure"
            sentences.append(f"Played with no clear gain, and so left out: {counted(dropped, other)}.")
        if clinic.failures:
            failed = counted(len(clinic.failures), "cure")
            sentences.append(f"Not played, as the strategy fails when some of its moves are hidden: {failed}.")
        return " ".join(sentences)
