"""What a practice game and a tracked game have in common. Each is stored as a record, and rebuilt from that."""

import abc
import contextlib
import sys
import time
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, ClassVar, Self, TypeVar

import pydantic

from ..coach.review.scenes import open_scene, public_moves
from ..engine.history import RoundHistory
from ..engine.replaying import RecordedRound, replay_records
from ..errors import InputError, OndaError
from ..formats.parsing import known_format, located
from ..formats.rules import Rules
from ..formats.schema import first_fault
from ..game.state import Observation
from .offers import possibilities
from .rules_form import described

T = TypeVar("T", bound=pydantic.BaseModel)
Json = dict[str, Any]
Count = Annotated[int, pydantic.Field(ge=0, le=10**9)]
Time = Annotated[float, pydantic.Field(ge=0, le=1e11)]
_NOT_NOW = {
    "nobody": "The game is over",
    "next round": "The round is over",
    "answer": "The coach waits for your answer",
    "you": "It is your move",
    "opponent": "It is an opponent's move",
    "other": "It is another player's move",
}


class Refused(InputError):
    """A request that does not fit where the game stands, such as a stale or a doubled click."""


@contextlib.contextmanager
def kept_from_the_page(kind: type[OndaError], summary: str) -> Iterator[None]:
    """Prints an error whose text may name hidden cards, and gives the page only a summary."""
    try:
        yield
    except kind as error:
        print(f"onda: {error}", file=sys.stderr, flush=True)
        raise kind(f"{summary}. The terminal that runs `onda play` says why.") from None


def read_stored(value: Any, schema: type[T]) -> T:
    """Reads something that the table wrote. The default of its schema's `format` is the newest."""
    with located("format"):
        known_format(value.get("format", 1) if isinstance(value, dict) else 1, schema.model_fields["format"].default)
    try:
        return schema.model_validate(value)
    except pydantic.ValidationError as error:
        raise first_fault(error) from None


class Notes(pydantic.BaseModel):
    """What the table keeps in the first line of a game's record."""

    format: int = 1
    started: Time = pydantic.Field(default_factory=time.time)
    ended: dict[str, Time] = {}  # by a round's place in the record. Where it is missing, `started` stands in
    version: Count = 0  # rises with every move and take-back
    helped: Count = 0  # hints, and moves taken back
    key: ClassVar[str]  # under which a record has them

    @classmethod
    def read(cls, first_round: Json) -> Self:
        """The notes in a record's first line. A record that the table did not begin has none."""
        with located(cls.key):
            return read_stored(first_round.get(cls.key, {"started": 0}), cls)

    def count_change(self, rounds: Sequence[RoundHistory]) -> None:
        """Notes a change of the game, which has left it with these rounds."""
        self.version, self.format = self.version + 1, type(self).model_fields["format"].default
        if rounds[-1].finished:
            self.ended.setdefault(str(len(rounds) - 1), time.time())


def replayed(records: Sequence[Any]) -> list[RecordedRound]:
    return list(replay_records([(f"round {number}", one) for number, one in enumerate(records, 1)], {}))


def seen_from(rounds: Sequence[RoundHistory], seat: int, rules: Rules, awaits: str) -> Json:
    """What the board draws of the last round, in a game or a puzzle. The only hidden cards in it are this seat's."""
    current, observation = rounds[-1], rounds[-1].end.observation
    written = current.written.moves if isinstance(current, RecordedRound) else ()
    return {
        "scene": open_scene(current.end, [seat], written),
        "moves": public_moves(observation, written),
        "me": seat,
        "possible": possibilities(observation) if awaits == "you" else None,
        "awaits": awaits,
        "first_round": rounds[0].number,
        "totals": [observation.scores[one] + (current.points[one] if current.finished else 0) for one in current.seats],
        "rounds": observation.rules.rounds,
        "rules": described(rules),
    }


class SavedGame(abc.ABC):
    name: str  # its file's, without the suffix
    rules: Rules
    notes: Notes
    person: int  # the seat
    opponents: Sequence[str] = ()  # the strategies at a practice table

    @property
    @abc.abstractmethod
    def rounds(self) -> Sequence[RoundHistory]:
        """The rounds up to the one that lies on the table."""

    @property
    @abc.abstractmethod
    def awaits(self) -> str:
        """Who or what must act next."""

    @abc.abstractmethod
    def records(self) -> list[Json]:
        """The rounds as `onda review` reads them."""

    @property
    def table(self) -> tuple[Rules, int]:
        """The rules and the number of players."""
        return self.rules, len(self.rounds[0].seats)

    def expect(self, awaited: str) -> None:
        if self.awaits != awaited:
            raise Refused(f"{_NOT_NOW[self.awaits]}, so nothing was changed.")

    def own_position(self) -> Observation:
        """What the person knows, whose move it must be."""
        self.expect("you")
        return Observation.from_buffer_copy(self.rounds[-1].end.observation)

    def finished_rounds(self, last: int) -> list[RecordedRound]:
        """The rounds up to the one at this place in the record, which must be over."""
        if not (last < len(self.rounds) and self.rounds[last].finished):
            raise Refused("That round is not over, so its cards are still hidden.")
        return replayed(self.records()[: last + 1])

    def shown(self) -> Json:
        """All that the browser is told. Until the round is over, the only hidden cards in it are the person's own."""
        points = [one.points for one in self.rounds if one.finished]
        board = seen_from(self.rounds, self.person, self.rules, self.awaits)
        return board | {"id": self.name, "version": self.notes.version, "points": points}
