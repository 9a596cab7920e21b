"""A person's mistakes as puzzles, which come back at growing intervals: spaced repetition with Leitner boxes."""

import datetime
import functools
import hashlib
import json
import threading
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated

import pydantic

from ..coach.judge import Price
from ..engine.replaying import RecordedRound
from ..errors import InputError
from ..files import write_atomically
from ..formats import parsing
from .library import REMOVED, NotFound, read_records
from .saved import Count, Json, Refused, read_stored, replayed, seen_from

_DAY = 24 * 3600
# By box, the seconds until a puzzle is due again. A wrong answer puts it into box 0, and a right one into the next.
INTERVALS = (600, _DAY, 3 * _DAY, 7 * _DAY, 21 * _DAY, 60 * _DAY)
_MOST_FRESH = 50


def _due_after(seconds: int) -> float:
    """The time at which a wait ends. One of whole days ends as its last day begins, by the local clock."""
    if seconds < _DAY:
        return time.time() + seconds
    day = datetime.date.fromtimestamp(time.time()) + datetime.timedelta(seconds=seconds)
    return time.mktime(day.timetuple())


class Puzzle(pydantic.BaseModel):
    """A decision. It is one seat's record up to there, so it outlasts its game's file and hides what was hidden."""

    format: int = 1
    topic: str  # "mistakes" for one of the person's own, or else that of a fresh puzzle
    loss: float = 0.0  # of the mistake, or in a fresh one of the next best choice
    box: Annotated[int, pydantic.Field(ge=0, lt=len(INTERVALS))] = 0
    due: float = 0.0  # a new one is due at once
    answers: Count = 0
    record: Annotated[list[Json], pydantic.Field(min_length=1)]

    @classmethod
    def at(cls, rounds: Sequence[RecordedRound], seat: int, step: int, topic: str, loss: float = 0.0) -> "Puzzle":
        """The puzzle before a step of the last of these rounds. The earlier ones give the scores."""
        record = [*(one.seen_by(seat) for one in rounds[:-1]), rounds[-1].seen_by(seat, step)]
        return cls(topic=topic, loss=loss, record=[one | {"players": rounds[-1].names} for one in record])

    @property
    def name(self) -> str:
        """A digest of the decision, which is the same whichever copy of a game it comes from."""
        decision = [self.record[-1].get(key) for key in ("round", "leader", "deal", "jokers", "moves", "rules")]
        return hashlib.sha256(json.dumps(decision, sort_keys=True).encode()).hexdigest()[:20]

    def round(self) -> RecordedRound:
        return replayed(self.record)[-1]

    def is_solved_by(self, price: Price) -> bool:
        """Whether a review would not grade an answer, and it measures better than the mistake."""
        wins_less_often = price.remark is not None and not price.plays_to_win
        beats_the_mistake = price.plays_to_win or not self.loss or price.loss.value < self.loss
        return price.grade is None and beats_the_mistake and not wins_less_often

    def shown(self) -> Json:
        *_, current = rounds = replayed(self.record)
        board = seen_from(rounds, current.end.observation.now.seat, current.written.rules, "you")
        return board | {"id": self.name, "version": self.answers, "names": current.names}


@functools.lru_cache(maxsize=5000)
def _read_puzzle(text: str, name: str) -> Puzzle:
    puzzle = read_stored(read_records(text)[0], Puzzle)
    if puzzle.name != name:
        raise InputError(f"{name}.json does not hold the puzzle that it is named after")
    return puzzle


class Drills:
    """Stores each puzzle in a file. A fresh one gets its file only when it is answered wrongly."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._lock = folder, threading.RLock()
        self._fresh: dict[str, Puzzle] = {}

    def _stored(self) -> tuple[dict[str, Puzzle], list[str]]:
        """The puzzles by name, and the files that cannot be read. Those are left alone."""
        puzzles, damaged = {}, []
        for path in sorted(self._folder.glob("*.json")):
            try:
                puzzles[path.stem] = _read_puzzle(parsing.read_text(path), path.stem)
            except InputError:
                damaged.append(str(path))
        return puzzles, damaged

    def files(self, names: Iterable[str]) -> list[Path]:
        """The files of those puzzles that are stored. A request picks among these, and so never names a path."""
        stored = {path.stem: path for path in self._folder.glob("*.json")}
        return [stored[name] for name in names if name in stored]

    def add(self, puzzle: Puzzle) -> None:
        """Stores a puzzle. One that is there already keeps its place in the boxes, and a removed one stays removed."""
        with self._lock:
            if not self.files([puzzle.name]) and not any(self._folder.glob(f"{puzzle.name}.*{REMOVED}")):
                write_atomically(self._folder / f"{puzzle.name}.json", puzzle.model_dump_json())

    def offer(self, puzzle: Puzzle) -> None:
        """Keeps a fresh puzzle until it is answered."""
        with self._lock:
            self._fresh = dict([*self._fresh.items(), (puzzle.name, puzzle)][-_MOST_FRESH:])

    def find(self, name: str) -> Puzzle:
        with self._lock:
            if name in self._fresh:
                return self._fresh[name]
            for path in self.files([name]):
                return _read_puzzle(parsing.read_text(path), name)
        raise NotFound("There is no such puzzle.")

    def next_due(self) -> Puzzle | None:
        """The puzzle to do next: repetitions before new ones, and among the new ones the costliest first."""
        with self._lock:
            due = [puzzle for puzzle in self._stored()[0].values() if puzzle.due <= time.time()]
        return min(due, key=lambda puzzle: (puzzle.answers == 0, puzzle.due, -puzzle.loss), default=None)

    def answer(self, name: str, version: int, right: bool) -> float | None:
        """Moves a puzzle on in the boxes, and gives the seconds until it comes back, if it does."""
        with self._lock:
            puzzle = self.find(name)
            if puzzle.answers != version:
                raise Refused("That puzzle has been answered, perhaps in another tab.")
            if self._fresh.pop(name, None) and right:
                return None
            box = min(puzzle.box + 1, len(INTERVALS) - 1) if right else 0
            later = puzzle.model_copy(update={"box": box, "due": _due_after(INTERVALS[box]), "answers": version + 1})
            write_atomically(self._folder / f"{puzzle.name}.json", later.model_dump_json())
            return INTERVALS[box]

    def counts(self) -> Json:
        with self._lock:
            puzzles, damaged = self._stored()
        waits = [puzzle.due - time.time() for puzzle in puzzles.values()]
        return {
            "all": len(puzzles),
            "due": sum(wait <= 0 for wait in waits),
            "learned": sum(INTERVALS[puzzle.box] >= 7 * _DAY for puzzle in puzzles.values()),
            "next_in": min((wait for wait in waits if wait > 0), default=None),
            "damaged": damaged,
        }
