"""One person's game at the practice table. It is stored as a record, and rebuilt from that by playing it again."""

import contextlib
import dataclasses
import secrets
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..analysis.advice import legal_choices
from ..analysis.review.scenes import drawn_bombs, open_scene, public_moves, scene_with
from ..engine.history import RoundHistory
from ..engine.replaying import RecordedRound, replay_records
from ..engine.stepping import Game, rounds_of
from ..errors import InputError, OndaError
from ..formats import parsing
from ..formats.choices import why_illegal
from ..formats.notation import choice_json
from ..formats.records import read_round
from ..formats.rules import Rules
from ..game.moves import Packed
from ..game.state import Observation
from .offers import possibilities
from .rules_form import sentences_of

PERSON = 0  # the seat
PRACTICE_FORMAT = 1
_NAMES = ("You", "Crab", "Octopus", "Turtle", "Dolphin")


class Refused(InputError):
    """A request that does not fit where the game stands, such as a stale or a doubled click."""


@contextlib.contextmanager
def kept_from_the_page(kind: type[OndaError], summary: str) -> Iterator[None]:
    """For errors whose text may name hidden cards."""
    try:
        yield
    except kind as error:
        print(f"onda: {error}", file=sys.stderr, flush=True)
        raise kind(f"{summary}. The terminal that runs `onda play` says why.") from None


@dataclass
class Notes:
    """What a record lacks to go on with the game. The seed fixes the hidden cards, so it never leaves the server."""

    opponents: list[str]
    coach: bool
    seed: int = field(default_factory=lambda: secrets.randbits(53))
    started: float = field(default_factory=time.time)
    version: int = 0  # rises with every change
    rounds_closed: int = 0  # a finished round stays on the table until the person goes on
    warning: dict[str, Any] | None = None  # of the coach, on the person's last choice
    helped: int = 0  # hints, and moves taken back
    losses: list[float | None] = field(default_factory=list)  # by round, once it is reviewed
    replay_of: str | None = None  # the game whose deal this one replays
    last_round: int | None = None  # of a replay: the later deals are still hidden in its original
    format: int = PRACTICE_FORMAT

    @classmethod
    def read(cls, value: Any) -> "Notes":
        given = parsing.table(value, [one.name for one in dataclasses.fields(cls)])
        parsing.whole_number(given.get("format"), 1, PRACTICE_FORMAT)
        notes = cls(given.pop("opponents", []), given.pop("coach", False), **given)
        notes.opponents = [parsing.text(spec, 5000) for spec in parsing.items(notes.opponents, 1, len(_NAMES) - 1)]
        notes.losses = [loss and parsing.real_number(loss) for loss in parsing.items(notes.losses, 0, 100)]
        notes.started = parsing.real_number(notes.started, 0, 1e11)
        for name in ("version", "rounds_closed", "helped"):
            setattr(notes, name, parsing.whole_number(getattr(notes, name), 0, 10**9))
        return notes


class PracticeGame:
    def __init__(self, name: str, rules: Rules, notes: Notes, game: Game | None = None) -> None:
        self.name, self.rules, self.notes = name, rules, notes
        self._game = game or Game(["you", *notes.opponents], notes.seed, rules)

    @classmethod
    def from_records(cls, name: str, records: Sequence[tuple[str, Any]]) -> "PracticeGame":
        with parsing.located(f"{records[0][0]}: practice"):
            rules, notes = read_round(records[0][1], {}).rules, Notes.read(records[0][1].get("practice"))
        return cls(name, rules, notes, Game.from_record([record for _, record in records], notes.seed))

    def records(self) -> list[dict[str, Any]]:
        """As `onda review` reads them."""
        records = self._game.record(unfinished=not self.between_rounds)
        records[0]["practice"] = dataclasses.asdict(self.notes)
        return records

    @property
    def finished(self) -> list[RoundHistory]:
        return [one for one in rounds_of(self._game) if one.finished]

    @property
    def between_rounds(self) -> bool:
        return self._game.over or len(self.finished) > self.notes.rounds_closed

    @property
    def over(self) -> bool:
        return self._game.over or (self.between_rounds and self.notes.last_round is not None)

    @property
    def awaits(self) -> str:
        """Who or what must act next."""
        if self.between_rounds:
            return "nobody" if self.over else "next round"
        if self.notes.warning:
            return "answer"
        return "you" if self._game.seat == PERSON else "opponent"

    def expect(self, awaited: str) -> None:
        if self.awaits != awaited:
            now = {
                "nobody": "The game is over",
                "next round": "The round is over",
                "answer": "The coach waits for your answer",
                "you": "It is your move",
                "opponent": "It is an opponent's move",
            }
            raise Refused(f"{now[self.awaits]}, so nothing was changed.")

    @property
    def place(self) -> tuple[int, int, int]:
        """Of the decision at hand, as a review numbers it: game, round and step."""
        return 0, self._game.round, len(rounds_of(self._game)[-1].choices)

    def own_position(self) -> tuple[Observation, list[Packed]]:
        """What the person knows, and the legal choices."""
        self.expect("you")
        observation = Observation.from_buffer_copy(rounds_of(self._game)[-1].end.observation)
        return observation, legal_choices(observation)

    def own_game(self) -> Game:
        self.expect("you")
        return self._game.clone()

    def check(self, choice: Packed) -> None:
        if reason := why_illegal(self.own_position()[0], choice):
            raise InputError(f"That is not allowed: {reason}.")

    def choose(self, choice: Packed, warning: dict[str, Any] | None) -> None:
        """A choice that ends the round shows every hand, so it cannot be taken back."""
        self.check(choice)
        self._game.step(choice_json(choice))
        self.notes.warning = None if self.between_rounds else warning

    def answer_coach(self, take_back: bool) -> None:
        self.expect("answer")
        self.notes.warning = None
        if take_back:
            self.notes.helped += 1
            self._game.undo()

    def opponent_moves(self, bots: Sequence[Any]) -> None:
        self.expect("opponent")
        self._game.step(self._game.ask(bots[self._game.seat - 1]))

    def next_round(self) -> None:
        self.expect("next round")
        self.notes.rounds_closed = len(self.finished)

    def finished_round(self, number: int) -> RecordedRound:
        if not 0 <= number < len(self.finished):
            raise Refused("That round is not over, so its cards are still hidden.")
        return list(replay_records([(self.name, one) for one in self._game.record()[: number + 1]], {}))[-1]

    def note_loss(self, number: int, loss: float) -> None:
        self.notes.losses += [None] * (number + 1 - len(self.notes.losses))
        self.notes.losses[number] = loss

    def replay(self, name: str, number: int, step: int) -> "PracticeGame":
        """The same deal from one of the person's decisions, to the end of that round."""
        recorded = self.finished_round(number)
        if step not in [decision.step for decision in recorded.decisions(PERSON)]:
            raise InputError("A replay starts at one of your own decisions.")
        notes = Notes(self.notes.opponents, self.notes.coach, self.notes.seed, rounds_closed=number, last_round=number)
        notes.replay_of = self.notes.replay_of or self.name
        game = Game.from_record(self._game.record()[: number + 1], notes.seed)
        for _ in recorded.choices[step:]:
            game.undo()
        return PracticeGame(name, self.rules, notes, game)

    @property
    def names(self) -> list[str]:
        return list(_NAMES[: self._game.players])

    @property
    def totals(self) -> list[int]:
        return self._game.scores

    def shown(self) -> dict[str, Any]:
        """All that the browser is told. Until the round is over, the only hidden cards in it are the person's own."""
        state = self.finished[-1].end if self.between_rounds else rounds_of(self._game)[-1].end
        own = {PERSON: (state.hidden.hands[PERSON], state.hidden.jokers[PERSON])}
        return {
            "id": self.name,
            "version": self.notes.version,
            "awaits": self.awaits,
            "scene": open_scene(state) if self.between_rounds else scene_with(state.observation, own),
            "moves": public_moves(state.observation),
            "possible": possibilities(self.own_position()[1]) if self.awaits == "you" else None,
            "names": self.names,
            "opponents": self.notes.opponents,
            "points": [one.points for one in self.finished],
            "totals": self.totals,
            "coach": self.notes.coach,
            "warning": self.notes.warning,
            "replay_of": self.notes.replay_of,
            "rounds": self.rules.rounds,
            "jokers": self.rules.jokers,
            "bombs": drawn_bombs(self.rules),
            "rules": sentences_of(self.rules),
        }
