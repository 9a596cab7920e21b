"""Says in one sentence how a better choice differs from another.

A sentence of the checklist comes first. A fact about the cards gives a reason only where it points the way that it
usually pays, and what happened in the play-outs only where the difference is clear.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..engine.rollouts import MARGIN, WENT_OUT, WIN, WON_TRICK
from ..formats.card import CardFile
from ..formats.notation import counted
from ..formats.rules import BOMB_LETTERS, Rules
from ..game.cards import add, count_of, remove
from ..game.legality import bombing_lows
from ..game.moves import LAY_JOKERS, Action, Packed, action_of, take_of
from ..game.planning import fewest_groups
from ..game.state import LAYING_JOKERS, PLAYING, Observation
from ..jit.primitives import popcount
from ..view.conditions import read_condition
from ..view.moves import Move
from .choices import legal_choices
from .playouts import Playouts

NO_REASON = "No simple reason stands out: only the play-outs show it."
_MOST_CLAUSES = 3
_SHOWS_IN_TENTHS = 0.08
_GOES_OUT = "empties your hand, which ends the round"


def _after(observation: Observation, choice: Packed) -> Observation:
    """The position in which the player leads with what a choice has left it."""
    code, cards, spent = choice
    after, take = Observation.from_buffer_copy(observation), take_of(max(code, 0))
    after.hand = remove(add(observation.hand, take), cards)
    after.jokers = cards if code == LAY_JOKERS else remove(observation.jokers, add(spent, take))
    after.now.phase, after.now.formation = PLAYING, 0
    return after


def _can_go_out(observation: Observation) -> bool:
    return any(cards == observation.hand for _, cards, _ in legal_choices(observation))


def _coming_bomb(observation: Observation, code: int) -> int:
    """The bomb card that shows in the trick after a choice, unless another player's bomb changes it."""
    rules = observation.rules
    rotates = code != LAY_JOKERS and (not rules.bombs_rotate_when_played or action_of(code) == Action.BOMB)
    return (observation.now.bomb + int(rotates)) % rules.bomb_count


def facts_for(observation: Observation, better: Packed, other: Packed) -> Iterator[str]:
    """What speaks for a choice in the cards that it leaves, the most telling first."""
    rules, own, theirs = observation.rules, _after(observation, better), _after(observation, other)
    groups, other_groups = (fewest_groups(after.hand, rules.suited_runs) for after in (own, theirs))
    if groups < other_groups:
        yield f"leaves you {counted(groups, 'group')} to play instead of {other_groups}" if groups else _GOES_OUT
    if groups > 1 and theirs.hand and _can_go_out(own) and not _can_go_out(theirs):
        yield "leaves you only one more play to make"
    best_cards = {"high": rules.values, "low": 1} if rules.turns and rules.jokers else {"high": rules.values}
    for tide, value in best_cards.items() if not observation.now.formation else ():  # to follow, they are often right
        if count_of(other[1], value) and count_of(own.hand, value) > count_of(theirs.hand, value):
            yield f"keeps your {value}, the best card at {tide} tide"
    if rules.bomb_count:
        coming = _coming_bomb(observation, better[0])
        kept, also_kept = (bombing_lows(rules.bombs[coming], after.hand, 0, rules.values) for after in (own, theirs))
        if kept and not also_kept:
            yield f"keeps your cards for bomb {BOMB_LETTERS[coming]}"
    if popcount(own.jokers) > popcount(theirs.jokers):
        yield f"keeps {counted(popcount(own.jokers), 'joker')} instead of {popcount(theirs.jokers) or 'none'}"
    if popcount(own.hand) < popcount(theirs.hand):
        yield f"leaves you {counted(popcount(own.hand), 'card')} instead of {popcount(theirs.hand)}"


def _more_often(playouts: Playouts, figure: int, better: Packed, other: Packed) -> str:
    """How much more often something happens, as in "8 times in 10, against 2". Empty unless that clearly shows."""
    gain = playouts.loss(figure, other, better)
    own, theirs = (round(10 * playouts.average(figure, choice)) for choice in (better, other))
    if gain.sign() <= 0 or gain.value < _SHOWS_IN_TENTHS or own == theirs:
        return ""
    return f"{'once' if own == 1 else f'{own} times'} in 10, against {theirs}"


def _what_happened(observation: Observation, playouts: Playouts, better: Packed, other: Packed) -> list[str]:
    """The one thing that differs most, if any does."""
    events = {WENT_OUT: "lets you go out first"}
    if observation.now.phase != LAYING_JOKERS:
        events[WON_TRICK] = "wins the trick"
    by_gain = sorted(events, key=lambda figure: playouts.average(figure, other) - playouts.average(figure, better))
    return [f"{events[one]} {often}" for one in by_gain if (often := _more_often(playouts, one, better, other))][:1]


def win_clause(playouts: Playouts, surer: Packed, other: Packed) -> str:
    own, theirs = (playouts.value(WIN, choice).value for choice in (surer, other))
    return f"wins the game more often: {own:.0%} against {theirs:.0%}"


@dataclass(frozen=True)
class Reasons:
    """Compares the choices of one position. `card` is the checklist, and `its_choice` what that chooses here."""

    observation: Observation
    rules: Rules
    card: CardFile | None = None
    its_choice: Sequence[Packed] = ()

    def _sentence_for(self, better: Packed, other: Packed) -> str:
        """The first of the card's sentences that either choice keeps to, if only the better one does."""
        if not self.card or better[0] == LAY_JOKERS:
            return self.card.jokers.say if self.card and better in self.its_choice else ""
        for line in self.card.lines:
            own, theirs = (read_condition(line.when).fits(self.observation, Move(*one)) for one in (better, other))
            if own or theirs:
                return "" if theirs else line.say
        return ""

    def about_the_cards(self, better: Packed, other: Packed) -> list[str]:
        """The clauses that need no play-out. A sentence that was written for another game is not quoted."""
        facts, said = list(facts_for(self.observation, better, other)), self._sentence_for(better, other)
        if _GOES_OUT in facts:
            return [_GOES_OUT]
        names_no_card = any(int(number) > self.rules.values for number in re.findall(r"\d+", said))
        if not said or names_no_card or self.rules.is_idle(said):
            return facts
        return [f"follows the checklist (“{said.removesuffix('.')}”)", *facts]

    def reason(self, playouts: Playouts, better: Packed, other: Packed) -> str:
        clauses = self.about_the_cards(better, other)
        if _GOES_OUT not in clauses:
            clauses = (clauses + _what_happened(self.observation, playouts, better, other))[:_MOST_CLAUSES]
        if len(clauses) > 1:
            clauses[-1] = f"and {clauses[-1]}"
        return f"It {', '.join(clauses)}." if clauses else NO_REASON

    def why_better(self, playouts: Playouts, better: Packed, other: Packed, goal: int) -> str | None:
        """The reason, if a choice is clearly better: in margin, or where the goal is the win, in that."""
        if playouts.loss(MARGIN, other, better).sign() > 0:
            return self.reason(playouts, better, other)
        if goal == WIN and playouts.wins_more(better, other):
            return f"It {win_clause(playouts, better, other)}."
        return None
