"""Plays recorded rounds again, a decision at a time, and refuses one that breaks the rules."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ..errors import InputError
from ..formats.choices import check_choice
from ..formats.parsing import located
from ..formats.records import WrittenRound, read_round
from ..game.flow import start_round, step
from ..game.moves import LAY_JOKERS, Packed
from ..game.state import LAYING_JOKERS, PLAYING, ROUND_OVER, GameState, Observation, observe


@dataclass(frozen=True)
class Decision:
    step: int  # the choices made before it in this round, joker choices included
    observation: Observation  # all that its player knew
    choice: Packed

    @property
    def seat(self) -> int:
        return self.observation.now.seat


class RecordedRound:
    """`before` is the round that was recorded before it. If that is of the same game, its scores carry over."""

    def __init__(self, written: WrittenRound, before: "RecordedRound | None" = None) -> None:
        self.written, self.start = written, GameState()
        observation, players = self.start.observation, len(written.dealt)
        written.rules.fill(observation.rules, players)
        if before is not None and before.leads_to(written):
            ended = before.end.observation
            observation.now.tide, observation.now.bomb = ended.now.tide, ended.now.bomb
            observation.scores[:] = [sum(pair) for pair in zip(ended.scores, ended.now.points, strict=True)]
        elif written.number and observation.rules.keep_between_rounds:
            raise InputError(
                "under new_round = keep the tide and the bombs carry over, so the round before must precede it"
            )
        start_round(observation, written.number)
        observation.now.first_leader = written.leader
        if observation.now.phase == PLAYING:
            observation.now.seat = written.leader
        self.start.hidden.hands[:players] = self.start.dealt[:players] = written.dealt
        observe(self.start)
        self.choices: list[Packed] = []
        self.end: GameState = GameState.from_buffer_copy(self.start)
        self._play_through()

    def leads_to(self, later: WrittenRound) -> bool:
        own = self.written
        same_table = (own.game, own.rules, len(own.dealt)) == (later.game, later.rules, len(later.dealt))
        return same_table and self.finished and own.number + 1 == later.number

    @property
    def finished(self) -> bool:
        return self.end.observation.now.phase == ROUND_OVER

    @property
    def points(self) -> list[int]:
        return self.end.observation.now.points[: len(self.written.dealt)]

    def _make(self, choice: Packed) -> None:
        check_choice(self.end.observation, choice)
        step(self.end, choice)
        self.choices.append(choice)

    def _play_through(self) -> None:
        written, now = self.written, self.end.observation.now
        with located("jokers"):
            if not written.rules.jokers and any(written.laid):
                raise InputError("these rules have none")
            while now.phase == LAYING_JOKERS and (cards := written.laid[now.seat]) is not None:
                self._make((LAY_JOKERS, cards, 0))
        for index, (seat, move) in enumerate(written.moves, 1):
            with located(f"move {index}"):
                if self.finished:
                    raise InputError(f"the round is over, as seat {now.seat} has gone out")
                if now.phase == PLAYING and seat not in (None, now.seat):
                    raise InputError(f"seat {now.seat} is to move, not seat {seat}")
                self._make(move)
        if written.scores is not None and not self.finished:
            raise InputError(
                f"move {len(written.moves) + 1}: it is missing, as nobody has gone out. "
                "A round that was not played to its end has no 'scores'"
            )
        if written.scores not in (None, self.points):
            raise InputError(f"scores: these rules give {self.points}, not {written.scores}")

    def states(self) -> Iterator[GameState]:
        """The state before each choice, and after the last. It is one object that changes."""
        state = GameState.from_buffer_copy(self.start)
        for choice in self.choices:
            yield state
            step(state, choice)
        yield state

    def decisions(self, seat: int | None = None) -> Iterator[Decision]:
        for index, (state, choice) in enumerate(zip(self.states(), self.choices, strict=False)):
            if seat in (None, state.observation.now.seat):
                yield Decision(index, Observation.from_buffer_copy(state.observation), choice)


def replay_records(records: Iterable[tuple[str, Any]], changes: Mapping[str, Any]) -> Iterator[RecordedRound]:
    """Each record comes with where it stands, for errors. `changes` go over the records' own rules."""
    last_of_game: dict[int, RecordedRound] = {}
    for place, record in records:
        with located(place):
            written = read_round(record, changes)
            try:
                replayed = RecordedRound(written, last_of_game.get(written.game))
            except InputError as error:
                if changes or "rules" in record:
                    raise
                hint = "This record names no rules, so the defaults were used: give others with --rule."
                raise InputError(f"{str(error).rstrip('.')}. {hint}") from None
        last_of_game[written.game] = replayed
        yield replayed
