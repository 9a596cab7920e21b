"""A round's history: how it opened, and the choices since. `Game` and recorded rounds both keep theirs here."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from ..game.flow import replace_deal, step
from ..game.moves import Packed
from ..game.state import PLAYING, ROUND_OVER, GameState, Observation


@dataclass(frozen=True)
class Decision:
    step: int  # the choices made before it in this round, joker choices included
    observation: Observation  # all that its player knew
    choice: Packed

    @property
    def seat(self) -> int:
        return self.observation.now.seat


def set_up(state: GameState, leader: int, dealt: Sequence[int]) -> None:
    """Give a round that has only just begun another leader and other cards."""
    now = state.observation.now
    now.first_leader = leader
    if now.phase == PLAYING:  # these rules have no jokers to lay down first
        now.seat = leader
    replace_deal(state, list(dealt))


class RoundHistory:
    """A round so far. `known` are the seats whose cards are real; the others' were made up to fit what was seen."""

    def __init__(self, start: GameState, known: Sequence[int] | None = None) -> None:
        self.start: GameState = start
        self.end: GameState = GameState.from_buffer_copy(start)
        self.choices: list[Packed] = []
        self.seats = range(start.observation.rules.players)
        self.known = tuple(self.seats if known is None else known)

    @property
    def number(self) -> int:
        return self.start.observation.round_number

    @property
    def whole(self) -> bool:
        """Whether every seat's cards are known."""
        return len(self.known) == len(self.seats)

    @property
    def finished(self) -> bool:
        return self.end.observation.now.phase == ROUND_OVER

    @property
    def points(self) -> list[int]:
        return self.end.observation.now.points[: len(self.seats)]

    def make(self, choice: Packed) -> None:
        """Make a choice, which must be legal."""
        step(self.end, choice)
        self.choices.append(choice)

    def undo(self) -> Packed:
        choice = self.choices.pop()
        self.end = GameState.from_buffer_copy(self.start)
        for earlier in self.choices:
            step(self.end, earlier)
        return choice

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin.end, twin.choices = GameState.from_buffer_copy(self.end), list(self.choices)
        return twin

    def states(self) -> Iterator[GameState]:
        """The state before each choice, and after the last. It is one object that changes."""
        state = GameState.from_buffer_copy(self.start)
        for choice in self.choices:
            yield state
            step(state, choice)
        if self.finished:  # where cards are made up, only the record knows the points
            state.observation.now.points[: len(self.seats)] = self.points
        yield state

    def decisions(self, seat: int | None = None) -> Iterator[Decision]:
        """The decisions of one seat, or of all whose cards are known."""
        for index, (state, choice) in enumerate(zip(self.states(), self.choices, strict=False)):
            mover = state.observation.now.seat
            if mover in self.known and seat in (None, mover):
                yield Decision(index, Observation.from_buffer_copy(state.observation), choice)
