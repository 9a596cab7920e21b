"""A person's past games and what each round cost. Every finished round is reviewed, whether or not it was looked at."""

import contextlib
import functools
import itertools
import json
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pydantic

from ..coach.judge import JUDGE
from ..coach.review.counting import loss_a_round, round_keys
from ..coach.review.rounds import RoundReview, review_round
from ..engine.replaying import RecordedRound
from ..errors import InputError
from ..files import write_atomically
from ..formats.records import PRACTICE_NAMES, read_round
from ..formats.rules import Rules
from .bench import Bench
from .drills import Drills, Puzzle
from .level import ANCHORS_OPPONENT, level_of
from .library import Library, read_game, read_records, remove
from .practice import PracticeNotes
from .saved import Json, Notes, SavedGame, read_stored, replayed
from .tracker import TrackedGame, TrackerNotes

LOSSES_FORMAT = 1
_CATCH_UP_SECONDS = 1.5
_ANCHORED_PLAYERS = 4


class _Losses(pydantic.BaseModel):
    """The losses by the key of a round. They only save time: any that are lost are worked out again."""

    format: int = LOSSES_FORMAT
    losses: dict[str, float] = {}


def _round_keys(records: list[Json], judge_key: str) -> list[str]:
    """A key for each round that counts, which also tells its judge."""
    return [f"{key} {judge_key}" for key in round_keys([read_round(record, {}) for record in records]) if key]


def _is_replay(notes: Notes) -> bool:
    """Whether a game is a replay, which does not count, as the person knew its cards."""
    return isinstance(notes, PracticeNotes) and notes.replay_of is not None


def _puzzle_names(recorded: RecordedRound, seat: int, *more_steps: int) -> set[str]:
    """The names that a seat's decisions in a round have as puzzles."""
    steps = [*(decision.step for decision in recorded.decisions(seat)), *more_steps]
    return {Puzzle.at([recorded], seat, step, "mistakes").name for step in steps}


@dataclass(frozen=True)
class _PastGame:
    text: str  # of its file
    notes: Notes
    rules: Rules
    seat: int
    points: list[list[int]]  # by finished round and seat
    players: list[str]
    first_round: int
    over: bool
    keys: list[str]


@functools.lru_cache(maxsize=5000)
def _past_game(text: str, judge_key: str) -> _PastGame:
    """Reads what the list of games needs of a file. Playing each game again would make a long list slow."""
    records = read_records(text)
    rounds = [read_round(record, {}) for record in records]
    first, notes = rounds[0], Notes()
    if first.practice:
        notes, players = PracticeNotes.read(records[0]), list(PRACTICE_NAMES[: len(first.dealt)])
    elif None in first.dealt:
        notes, players = TrackerNotes.read(records[0]), first.players
    else:
        raise InputError("it is neither a game of the practice table nor one seat's record")
    seat = next(seat for seat, cards in enumerate(first.dealt) if cards is not None)
    points = [one.scores for one in rounds if one.scores is not None]
    over = first.number + len(points) == first.rules.rounds_for(len(players))
    return _PastGame(
        text, notes, first.rules, seat, points, players, first.number, over, _round_keys(records, judge_key)
    )


class Progress:
    def __init__(self, library: Library, bench: Bench) -> None:
        self._library, self._bench, self._lock = library, bench, threading.Lock()
        self.drills = Drills(library.folder / "drills")
        self._path = library.folder / "reviews" / "losses.json"
        self._losses: dict[str, float] = {}
        self._unplayable: set[str] = set()  # the texts of files that look right, but break the rules
        with contextlib.suppress(OSError, ValueError, InputError):
            self._losses = read_stored(json.loads(self._path.read_bytes()), _Losses, LOSSES_FORMAT).losses

    def _keys(self, game: SavedGame) -> list[str]:
        return _round_keys(game.records(), self._bench.judge_key)

    def _keep_loss(self, key: str, loss: float | None) -> None:
        with self._lock:
            self._losses = {key: one for key, one in (self._losses | {key: loss}).items() if one is not None}
            write_atomically(self._path, _Losses(losses=self._losses).model_dump_json())

    def review(self, game: SavedGame, number: int, key: str | None = None) -> RoundReview:
        """Reviews a finished round. Its loss is kept, and its mistakes become puzzles."""
        rounds = game.finished_rounds(number)
        review = review_round(self._bench.judge(*game.table), rounds[-1], game.person)
        if _is_replay(game.notes):
            return review
        for decision, price in review.priced:
            if price.grade:
                self.drills.add(Puzzle.at(rounds, game.person, decision.step, "mistakes", price.loss.value))
        self._keep_loss(key or self._keys(game)[number], review.cost(game.person))
        return review

    @contextlib.contextmanager
    def correcting(self, game: TrackedGame) -> Iterator[None]:
        """Encloses the correction of a wrong entry. What the person never decided is no puzzle, and has no loss."""
        names, keys = _puzzle_names(game.rounds[-1], game.person), self._keys(game)
        yield
        for path in self.drills.files(names - _puzzle_names(game.rounds[-1], game.person)):
            path.unlink(missing_ok=True)
        for key in set(keys) - set(self._keys(game)):
            self._keep_loss(key, None)

    def remove(self, game: SavedGame) -> str:
        """Removes a game with its puzzles, but not those of a round that another game holds too."""
        others = {key for name, past in self._past_games()[0].items() if name != game.name for key in past.keys}
        names = set[str]()
        for recorded, key in itertools.zip_longest(replayed(game.records()), self._keys(game)):
            if key not in others:
                names |= _puzzle_names(recorded, game.person, len(recorded.choices))
        return remove([self._library.path(game.name), *self.drills.files(names)])

    def _past_games(self) -> tuple[dict[str, _PastGame], dict[str, Path]]:
        """The games by name, the oldest first and without replays; and the files that cannot be read."""
        games, damaged = {}, {}
        for name, path in sorted(self._library.files().items()):
            try:
                text = self._library.text(path)
                game = _past_game(text, self._bench.judge_key)
            except InputError:
                damaged[name] = path
                continue
            if text in self._unplayable:
                damaged[name] = path
            elif not _is_replay(game.notes):
                games[name] = game
        return dict(sorted(games.items(), key=lambda entry: entry[1].notes.started)), damaged

    def catch_up(self) -> None:
        """Reviews some of the rounds that have no loss yet, the newest game's first."""
        deadline = time.monotonic() + _CATCH_UP_SECONDS
        for name, past in reversed(self._past_games()[0].items()):
            for number, key in enumerate(past.keys):
                if key in self._losses:
                    continue
                try:
                    self.review(read_game(name, past.text), number, key)
                except InputError:
                    self._unplayable.add(past.text)
                    break
                if time.monotonic() > deadline:
                    return

    def _line(self, name: str, path: Path, game: _PastGame) -> Json:
        """A game's entry in the list. It has a loss only when every finished round has been reviewed."""
        reviewed = game.keys and all(key in self._losses for key in game.keys)
        opponents = game.notes.opponents if isinstance(game.notes, PracticeNotes) else []
        return {
            "id": name,
            "file": path.name,
            "started": game.notes.started,
            "tracked": isinstance(game.notes, TrackerNotes),
            "opponents": list(map(self._bench.level_of, opponents)),
            "players": len(game.players),
            "me": game.seat,
            "first_round": game.first_round,
            "rounds_played": len(game.points),
            "over": game.over,
            "totals": [sum(own) for own in zip(*game.points, strict=True)],
            "loss": loss_a_round(game.keys, self._losses) if reviewed else None,
            "helped": game.notes.helped,
        }

    def _level(self, games: list[_PastGame]) -> Json | None:
        """The level by the latest rounds, on the scale of the default scoring. Copies of a round count once."""
        rounds = [(game, place, key) for game in games for place, key in enumerate(game.keys) if key in self._losses]
        rounds.sort(key=lambda one: one[0].notes.ended.get(str(one[1]), one[0].notes.started))
        losses = {key: self._losses[key] / game.rules.stakes for game, _, key in rounds}
        level = level_of(list(losses.values()))
        if level is None:
            return None
        recent = [game for game in games if set(game.keys) & set(list(losses)[-level["rounds"] :])]
        same_table = all(game.rules == Rules() and len(game.players) == _ANCHORED_PLAYERS for game in recent)
        opponents = {spec for game in recent for spec in getattr(game.notes, "opponents", ["a person"])}
        like_anchors = same_table and opponents == {ANCHORS_OPPONENT} and self._bench.judge_spec == JUDGE
        return level | {"helped": any(game.notes.helped for game in recent), "like_anchors": like_anchors}

    def shown(self) -> Json:
        files, (games, damaged) = self._library.files(), self._past_games()
        keys = {key for game in games.values() for key in game.keys}
        return {
            "games": [self._line(name, files[name], game) for name, game in reversed(games.items()) if name in files],
            "damaged": [{"id": name, "file": path.name} for name, path in damaged.items()],
            "unreviewed": sum(key not in self._losses for key in keys),
            "level": self._level(list(games.values())),
            "drills": self.drills.counts(),
            "folder": str(self._library.folder),
        }
