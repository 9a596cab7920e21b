"""One person's game against the computer."""

import secrets
from collections.abc import Sequence
from typing import Annotated, Any

import pydantic

from ..coach.review.scenes import open_scene
from ..engine.history import RoundHistory
from ..engine.stepping import Game, rounds_of
from ..errors import InputError
from ..formats.notation import choice_json
from ..formats.records import PRACTICE_NAMES, read_round
from ..formats.rules import Rules
from ..game.moves import Packed
from .saved import Count, Json, Notes, Refused, SavedGame

Opponents = Annotated[list[str], pydantic.Field(min_length=1, max_length=len(PRACTICE_NAMES) - 1)]


class PracticeNotes(Notes):
    """What a record lacks to go on with the game. The seed fixes the hidden cards, so it never leaves the server."""

    key = "practice"
    opponents: Opponents
    coach: bool = False
    seed: int = pydantic.Field(default_factory=lambda: secrets.randbits(53))
    rounds_closed: Count = 0  # a finished round stays on the table until the person goes on
    warning: Json | None = None  # of the coach, on the person's last choice
    taken_back: Json | None = None  # that warning, from the take-back until the person chooses again
    replay_of: str | None = None  # the game whose deal this one replays
    last_round: int | None = None  # of a replay: the later deals are still hidden in its original
    format: int = 2  # format 1 had no `taken_back`, and had the `losses` that are now worked out from the moves


class PracticeGame(SavedGame):
    notes: PracticeNotes
    person = 0

    def __init__(self, name: str, rules: Rules, notes: PracticeNotes, game: Game | None = None) -> None:
        self.name, self.rules, self.notes, self.opponents = name, rules, notes, notes.opponents
        self._game = game or Game(["you", *notes.opponents], notes.seed, rules)
        self.names = list(PRACTICE_NAMES[: self._game.players])

    @classmethod
    def from_records(cls, name: str, records: Sequence[Any]) -> "PracticeGame":
        first, notes = read_round(records[0], {}), PracticeNotes.read(records[0])
        game = Game.from_record(records, notes.seed)
        if first.number or len(first.dealt) != len(notes.opponents) + 1 or None in first.dealt:
            raise InputError("it must start with the first round, and hold the deal of each player")
        return cls(name, first.rules, notes, game)

    def records(self) -> list[Json]:
        records = self._game.record(unfinished=not self.between_rounds)
        records[0]["practice"] = self.notes.model_dump()
        return records

    @property
    def _finished(self) -> list[RoundHistory]:
        return [one for one in rounds_of(self._game) if one.finished]

    @property
    def between_rounds(self) -> bool:
        return self._game.over or len(self._finished) > self.notes.rounds_closed

    @property
    def rounds(self) -> Sequence[RoundHistory]:
        return self._finished if self.between_rounds else rounds_of(self._game)

    @property
    def awaits(self) -> str:
        if self.between_rounds:
            return "nobody" if self._game.over or self.notes.last_round is not None else "next round"
        if self.notes.warning:
            return "answer"
        return "you" if self._game.seat == self.person else "opponent"

    def choose(self, choice: Packed, warning: Json | None) -> None:
        """Makes the person's choice. One that ends the round shows every hand, so its warning is left to the review."""
        self._game.step(choice_json(choice))
        self.notes.warning, self.notes.taken_back = None if self.between_rounds else warning, None

    def play_on(self) -> None:
        self.expect("answer")
        self.notes.warning = None

    @property
    def last_own_step(self) -> int | None:
        """Which of this round's choices was the person's last."""
        return max((decision.step for decision in self.rounds[-1].decisions(self.person)), default=None)

    def take_back(self, step: int) -> None:
        """Undoes the person's last choice, and all that the others have done since."""
        if step != self.last_own_step:
            raise Refused("That move is no longer your last one, so nothing was changed.")
        for _ in self.rounds[-1].choices[step:]:
            self._game.undo()
        self.notes.taken_back, self.notes.warning = self.notes.warning, None
        self.notes.helped += 1

    def opponents_turn(self) -> tuple[int, Game]:
        """The seat to move, and a copy of the game for its player to think about."""
        self.expect("opponent")
        return self._game.seat, self._game.clone()

    def opponent_moves(self, choice: Json) -> None:
        self.expect("opponent")
        self._game.step(choice)

    def replace_opponent(self, spec: str) -> None:
        """Give the seat to move to another player. The record names both."""
        seat, _ = self.opponents_turn()
        self.notes.opponents[seat - 1] = spec
        records = self._game.record(unfinished=True)
        for record in records:
            record["players"][seat] += f", then {spec}"
        self._game = Game.from_record(records, self.notes.seed)

    def next_round(self) -> None:
        self.expect("next round")
        self.notes.rounds_closed = len(self._finished)

    def replay(self, name: str, number: int, step: int) -> "PracticeGame":
        """A new game with the same deal, from one of the person's decisions to the end of that round."""
        recorded, own = self.finished_rounds(number)[-1], self.notes
        if step not in [decision.step for decision in recorded.decisions(self.person)]:
            raise InputError("A replay starts at one of your own decisions.")
        notes = PracticeNotes(opponents=list(own.opponents), coach=own.coach, seed=own.seed)
        notes.rounds_closed, notes.last_round, notes.replay_of = number, number, own.replay_of or self.name
        game = Game.from_record(self._game.record()[: number + 1], notes.seed)
        for _ in recorded.choices[step:]:
            game.undo()
        return PracticeGame(name, self.rules, notes, game)

    def shown(self) -> Json:
        every_hand = {"scene": open_scene(self.rounds[-1].end)} if self.between_rounds else {}
        notes = self.notes.model_dump(include={"opponents", "coach", "warning", "taken_back", "replay_of"})
        own = {"kind": "practice", "names": self.names, "last_own_step": self.last_own_step}
        return super().shown() | every_hand | notes | own
