"""Which instance of a `class Player` answers a question, so that only the real game leaves a trace in its memory.

The engine plays a round to its end before it forks it. So in a study each instance is copied before each of its
decisions, and a fork's branch goes on from a copy of the copy that belongs to that point.
"""

import copy
import ctypes
import itertools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ...jit.primitives import Address, at
from ...view.context import FORKED, IMAGINED, PLAYED, REPLAYED, Match, decision_number

AFTER_THE_ROUND = 1 << 30  # a decision number
_tokens = itertools.count(1)


def copy_of(instance: Any) -> Any:
    try:
        return copy.deepcopy(instance)
    except (TypeError, copy.Error) as error:
        hint = "Keep files, locks and the like outside `self`, or define __deepcopy__"
        raise TypeError(f"the player's memory cannot be copied ({error}). {hint}.") from None


@dataclass
class _InMatch:
    """One player's instances in one match, by seat."""

    game: tuple[int, int]
    real: dict[int, Any] = field(default_factory=dict)
    past: dict[int, list[tuple[int, Any]]] = field(default_factory=dict)  # copies from before this round's decisions
    past_round: int = -1
    branch: int = -1
    in_branch: dict[int, Any] = field(default_factory=dict)
    deciding: Any = None


class Memory:
    """The instances of one `class Player`. `make` gives a new one, and `keeps_past` is for runs that fork."""

    def __init__(self, make: Callable[[], Any], keeps_past: bool) -> None:
        self._make, self._keeps_past = make, keeps_past
        self._matches: dict[int, _InMatch] = {}

    def _in_match(self, address: Address, match: Match) -> _InMatch:
        line = match.line
        line.token = line.token or next(_tokens)
        game, known = (line.token, line.game), self._matches.get(address)
        if known is None or known.game != game:
            known = self._matches[address] = _InMatch(game)
        return known

    def _before(self, known: _InMatch, match: Match, seat: int, decision: int) -> Any:
        """The real instance as it was before its first decision at or after this one. None if there was none yet."""
        if not self._keeps_past:
            raise RuntimeError("a player with memory was asked about the past of a run that does not keep it")
        this_round = known.past.get(seat, ()) if known.past_round == match.state.observation.round_number else ()
        return next((instance for number, instance in this_round if number >= decision), known.real.get(seat))

    def _present(self, address: Address, seat: int) -> Any:
        """The instance that a seat's line of play has reached, not to be changed. None if it has seen nothing."""
        match = at(Match, address)
        known, line = self._in_match(address, match), match.line
        if line.kind == PLAYED:
            return known.real.get(seat)
        if line.kind == REPLAYED:
            return self._before(known, match, seat, decision_number(match.state.observation))
        if known.branch == line.branch and seat in known.in_branch:
            return known.in_branch[seat]
        if line.kind == FORKED:  # it was asked at the fork itself, and overruled
            return self._before(known, match, seat, line.start + 1)
        # The real instances of the other seats know their real cards, so an imagined deal seats new ones there.
        imagining = address - ctypes.sizeof(Match)
        return self._present(imagining, seat) if at(Match, imagining).state.observation.now.seat == seat else None

    def _copy_or_new(self, instance: Any) -> Any:
        return self._make() if instance is None else copy_of(instance)

    def real(self, address: Address, seat: int, decision: int) -> Any:
        """The instance that plays the real game, about to be told or asked something."""
        match = at(Match, address)
        known = self._in_match(address, match)
        if self._keeps_past:
            if known.past_round != match.state.observation.round_number:
                known.past, known.past_round = {}, match.state.observation.round_number
            known.past.setdefault(seat, []).append((decision, copy_of(known.real.get(seat))))
        if seat not in known.real:
            known.real[seat] = self._make()
        return known.real[seat]

    def decide(self, address: Address, view: Any, choose: Callable[[Any], Any]) -> Any:
        match, seat = at(Match, address), view.seat
        known, line = self._in_match(address, match), match.line
        if known.deciding is not None:  # it asks itself what it would do
            view._memory = copy_of(known.deciding)
        elif line.kind == PLAYED and not self._keeps_past and seat in known.real:  # the usual case, kept quick
            view._memory = known.real[seat]
        elif line.kind == PLAYED:
            view._memory = self.real(address, seat, decision_number(match.state.observation))
        elif line.kind in (FORKED, IMAGINED):
            if known.branch != line.branch:
                known.branch, known.in_branch = line.branch, {}
            if seat not in known.in_branch:
                known.in_branch[seat] = self._copy_or_new(self._present(address, seat))
            view._memory = known.in_branch[seat]
        else:
            view._memory = self._copy_or_new(self._present(address, seat))
        outer, known.deciding = known.deciding, view._memory
        try:
            return choose(view)
        finally:
            known.deciding = outer
