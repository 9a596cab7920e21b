"""Plays recorded rounds again, a decision at a time, and refuses one that breaks the rules."""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ..errors import InputError
from ..formats.choices import check_choice, why_illegal
from ..formats.notation import face_name
from ..formats.parsing import located
from ..formats.records import PRACTICE_NAMES, SeenMove, WrittenRound, one_seats_record, read_round, state_record
from ..game.flow import start_round
from ..game.moves import LAY_JOKERS, Packed
from ..game.state import LAYING_JOKERS, PLAYING, GameState
from .history import Decision as Decision
from .history import RoundHistory, set_up
from .stand_ins import with_stand_ins


class PointsNeeded(InputError):
    """The error for a finished round of one seat's record that has no scores, where the rules do not give them all."""

    def __init__(self, points: list[int | None]) -> None:
        super().__init__("scores: they are needed, as these rules count the values of cards that nobody saw")
        self.points = points  # by seat; None where they depend on such cards


class RecordedRound(RoundHistory):
    """A round played from its record. If `before`, the one recorded before it, is of its game, the scores carry over.

    In one seat's record, `key` picks the cards that stand in for those that never showed.
    """

    def __init__(self, written: WrittenRound, before: "RecordedRound | None" = None, key: int = 1) -> None:
        self.written, start = written, GameState()
        observation = start.observation
        written.rules.fill(observation.rules, len(written.dealt))
        self.scores_known: bool = written.number == 0  # whether `observation.scores` count all rounds before it
        self.practice: bool = written.practice
        self.key: str | None = None  # set by a review, if the round counts towards a loss a round
        if before is not None and before.leads_to(written):
            ended = before.end.observation
            observation.now.tide, observation.now.bomb = ended.now.tide, ended.now.bomb
            observation.scores[:] = [sum(pair) for pair in zip(ended.scores, ended.now.points, strict=True)]
            self.scores_known, self.practice = before.scores_known, before.practice
        elif written.number and observation.rules.keep_between_rounds:
            raise InputError(
                "under new_round = keep the tide and the bombs carry over, so the round before must precede it"
            )
        start_round(observation, written.number, written.leader)
        complete = with_stand_ins(written, start, key) if None in written.dealt else written
        set_up(start, written.leader, [cards or 0 for cards in complete.dealt])
        super().__init__(start, [seat for seat, cards in enumerate(written.dealt) if cards is not None])
        with located("jokers"):
            self._lay_jokers(complete)
        for index, (seat, move) in enumerate(complete.moves, 1):
            with located(f"move {index}"):
                self._move(seat, move)
        self._settle_points()

    def leads_to(self, later: WrittenRound) -> bool:
        own = self.written
        same_table = (own.game, own.rules, len(own.dealt)) == (later.game, later.rules, len(later.dealt))
        return same_table and self.finished and own.number + 1 == later.number

    @property
    def names(self) -> list[str]:
        """What the seats were called at the table."""
        return list(PRACTICE_NAMES[: len(self.seats)]) if self.practice else self.written.players

    @property
    def person(self) -> int | None:
        """The seat of the person whose game it is: in a practice game, or in one seat's record."""
        if self.practice:
            return 0
        return self.known[0] if len(self.known) == 1 else None

    @property
    def unknown_suits(self) -> int:
        """How many cards were seen without their suit, and have been given one."""
        return sum(move.unknown_suits for _, move in self.written.moves if isinstance(move, SeenMove))

    def note_at(self, step: int) -> str | None:
        """What the strategy noted with the choice at this step."""
        laid = len(self.choices) - len(self.written.moves)
        notes, index = (self.written.joker_notes, step) if step < laid else (self.written.move_notes, step - laid)
        return notes[index] if notes else None

    def seen_by(self, seat: int, steps: int | None = None) -> dict[str, Any]:
        """A known seat's record of this round, or of its first `steps` choices. Unknown suits stay unknown."""
        written = self.written
        state = self.end if steps is None else next(itertools.islice(self.states(), steps, None))
        record = one_seats_record(state_record(state, written.game, written.players, written.rules), seat)
        for move, (_, seen) in zip(record["moves"], written.moves, strict=False):
            if isinstance(seen, SeenMove) and seen.unknown_suits:
                move |= {"cards": list(map(face_name, seen.cards))} if seen.cards else {}
                move |= {"take": face_name(seen.take[0])} if seen.take else {}
        return record

    def _lay_jokers(self, complete: WrittenRound) -> None:
        if not complete.rules.jokers and any(complete.laid):
            raise InputError("these rules have none")
        for seat in self.seats:
            if self.written.laid[seat] and seat not in self.known:
                raise InputError(f"seat {seat} has null as its deal, so its jokers must be null too")
        now = self.end.observation.now
        while now.phase == LAYING_JOKERS and (cards := complete.laid[now.seat]) is not None:
            check_choice(self.end.observation, (LAY_JOKERS, cards, 0))
            self.make((LAY_JOKERS, cards, 0))

    def _move(self, seat: int | None, move: Packed | SeenMove) -> None:
        observation, now = self.end.observation, self.end.observation.now
        if self.finished:
            raise InputError(f"the round is over, as seat {now.seat} has gone out")
        if now.phase == PLAYING and seat not in (None, now.seat):
            raise InputError(f"seat {now.seat} is to move, not seat {seat}")
        if isinstance(move, SeenMove):
            if now.seat not in self.known:  # it got no stand-ins, as it is no move for a leader
                reason = why_illegal(observation, (move.code, 0, 0))
                raise InputError(f"seat {now.seat} cannot make this move: {reason}")
            raise InputError(f"seat {now.seat}'s deal is known, so its move needs each suit and each joker's face")
        if now.seat in self.known:
            check_choice(observation, move)
        elif reason := why_illegal(observation, move):  # `check_choice` would name cards that are made up
            raise InputError(f"seat {now.seat} cannot make this move: {reason}")
        self.make(move)

    def _settle_points(self) -> None:
        scores = self.written.scores
        if scores is not None and not self.finished:
            raise InputError(
                f"move {len(self.written.moves) + 1}: it is missing, as nobody has gone out. "
                "A round that was not played to its end has no 'scores'"
            )
        ranges = self._open_points()
        for seat, (least, most) in ranges.items():
            if scores is None:
                raise PointsNeeded([None if other in ranges else self.points[other] for other in self.seats])
            if not least <= scores[seat] <= most:
                raise InputError(f"scores: seat {seat} can have {least} to {most} points, not {scores[seat]}")
            self.end.observation.now.points[seat] = scores[seat]
        if scores not in (None, self.points):
            raise InputError(f"scores: these rules give {self.points}, not {scores}")

    def _open_points(self) -> dict[int, tuple[int, int]]:
        """The least and the most points of each seat whose points depend on cards that were never seen."""
        now, rules = self.end.observation.now, self.end.observation.rules
        if not self.finished or rules.flat_card_penalty >= 0:
            return {}
        penalties, ranges = rules.card_penalties[: rules.values], {}
        for seat in self.seats:
            if seat not in self.known and (cards := now.hand_sizes[seat]):
                for_jokers = rules.joker_penalty * now.joker_counts[seat]
                ranges[seat] = -for_jokers - cards * max(penalties), -for_jokers - cards * min(penalties)
        return ranges


def replay_records(
    records: Iterable[tuple[str, Any]], changes: Mapping[str, Any], key: int = 1
) -> Iterator[RecordedRound]:
    """Play each record again. It comes with where it stands, for errors. `changes` go over the records' own rules."""
    last_of_game: dict[int, RecordedRound] = {}
    for place, record in records:
        with located(place):
            written = read_round(record, changes)
            try:
                replayed = RecordedRound(written, last_of_game.get(written.game), key)
            except InputError as error:
                if changes or "rules" in record:
                    raise
                hint = "This record names no rules, so the defaults were used: give others with --rule."
                raise InputError(f"{str(error).rstrip('.')}. {hint}") from None
        last_of_game[written.game] = replayed
        yield replayed
