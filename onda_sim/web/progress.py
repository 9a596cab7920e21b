"""A person's past games and what each round cost. Every finished round is reviewed, whether or not it was looked at."""

import contextlib
import functools
import itertools
import json
import threading
import time
from collections.abc import Iterator
from pathlib import Path

import pydantic

from ..coach.judge import JUDGE
from ..coach.review.rounds import RoundReview, loss_a_round, review_round, round_keys
from ..engine.replaying import RecordedRound
from ..errors import InputError
from ..files import write_atomically
from ..formats.parsing import read_text
from ..formats.records import read_round
from ..formats.rules import Rules
from .bench import Bench
from .drills import Drills, Puzzle
from .level import ANCHORS_OPPONENT, level_of
from .library import MOST_BYTES, Library, read_game, remove
from .saved import Json, SavedGame, read_stored, replayed
from .tracker import TrackedGame

_CATCH_UP_SECONDS = 1.5
_ANCHORS_TABLE = Rules(), 4


class _Losses(pydantic.BaseModel):
    """The losses by the key of a round. They only save time: any that are lost are worked out again."""

    format: int = 1
    losses: dict[str, float] = {}


def _puzzle_names(recorded: RecordedRound, seat: int, *more_steps: int) -> set[str]:
    """The names that a seat's decisions in a round have as puzzles."""
    steps = [*(decision.step for decision in recorded.decisions(seat)), *more_steps]
    return {Puzzle.at([recorded], seat, step, "mistakes").name for step in steps}


def _keys(game: SavedGame, judge_key: str) -> list[str]:
    """A key for each round that counts, which also tells its judge. A replay has none, as its cards were known."""
    return [f"{key} {judge_key}" for key in round_keys([read_round(one, {}) for one in game.records()]) if key]


class _PastGame:
    """What the list of games needs of a file, which takes far less memory than the game."""

    def __init__(self, text: str, judge_key: str) -> None:
        game = read_game("", text)
        self.text, self.notes, self.table, self.opponents = text, game.notes, game.table, game.opponents
        self.keys, points = _keys(game, judge_key), [one.points for one in game.rounds if one.finished]
        self.line = {
            "started": game.notes.started,
            "tracked": isinstance(game, TrackedGame),
            "players": len(game.rounds[0].seats),
            "me": game.person,
            "first_round": game.rounds[0].number,
            "rounds_played": len(points),
            "over": game.awaits == "nobody",
            "totals": [sum(own) for own in zip(*points, strict=True)],
            "helped": game.notes.helped,
        }


_past_game = functools.lru_cache(maxsize=5000)(_PastGame)


class Progress:
    def __init__(self, library: Library, bench: Bench) -> None:
        self._library, self._bench, self._lock = library, bench, threading.Lock()
        self.drills = Drills(library.folder / "drills")
        self._path = library.folder / "reviews" / "losses.json"
        self._losses: dict[str, float] = {}
        self._keys = functools.partial(_keys, judge_key=bench.judge_key)
        with contextlib.suppress(OSError, ValueError, InputError):
            self._losses = read_stored(json.loads(self._path.read_bytes()), _Losses).losses

    def _keep_loss(self, key: str, loss: float | None) -> None:
        with self._lock:
            self._losses = {key: one for key, one in (self._losses | {key: loss}).items() if one is not None}
            write_atomically(self._path, _Losses(losses=self._losses).model_dump_json())

    def review(self, game: SavedGame, number: int) -> RoundReview:
        """Reviews a finished round. Its loss is kept, and its mistakes become puzzles."""
        rounds = game.finished_rounds(number)
        review = review_round(self._bench.judge(*game.table), rounds[-1], game.person)
        if not (keys := self._keys(game)):
            return review
        for decision, price in review.priced:
            if price.grade:
                self.drills.add(Puzzle.at(rounds, game.person, decision.step, "mistakes", price.loss.value))
        self._keep_loss(keys[number], review.cost(game.person))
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

    def _past_games(self) -> tuple[dict[str, _PastGame], list[Json]]:
        """The games by name, the oldest first and without replays; and the files that cannot be read."""
        games, damaged = [], []
        for name, path in sorted(self._library.files().items()):
            try:
                games.append((name, _past_game(read_text(path, MOST_BYTES), self._bench.judge_key)))
            except InputError:
                damaged.append({"id": name, "file": path.name})
        games.sort(key=lambda entry: entry[1].notes.started)
        return {name: game for name, game in games if getattr(game.notes, "replay_of", None) is None}, damaged

    def catch_up(self) -> Json:
        """Reviews some of the rounds that have no loss yet, the newest game's first, and gives the list of games."""
        deadline = time.monotonic() + _CATCH_UP_SECONDS
        rounds = [(past, *pair) for past in reversed(self._past_games()[0].values()) for pair in enumerate(past.keys)]
        for past, number, _ in (one for one in rounds if one[2] not in self._losses):
            self.review(read_game("", past.text), number)
            if time.monotonic() > deadline:
                break
        return self.shown()

    def _line(self, name: str, path: Path, game: _PastGame) -> Json:
        """A game's entry in the list. It has a loss only when every finished round has been reviewed."""
        reviewed = game.keys and all(key in self._losses for key in game.keys)
        loss = loss_a_round(game.keys, self._losses) if reviewed else None
        opponents = list(map(self._bench.level_of, game.opponents))
        return game.line | {"id": name, "file": path.name, "opponents": opponents, "loss": loss}

    def _level(self, games: list[_PastGame]) -> Json | None:
        """The level by the latest rounds, on the scale of the default scoring. Copies of a round count once."""
        rounds = [(game, place, key) for game in games for place, key in enumerate(game.keys) if key in self._losses]
        rounds.sort(key=lambda one: one[0].notes.ended.get(str(one[1]), one[0].notes.started))
        losses = {key: self._losses[key] / game.table[0].stakes for game, _, key in rounds}
        level = level_of(list(losses.values()))
        if level is None:
            return None
        recent = [game for game in games if set(game.keys) & set(list(losses)[-level["rounds"] :])]
        same_table = all(game.table == _ANCHORS_TABLE for game in recent)
        opponents = {spec for game in recent for spec in game.opponents or ["a person"]}
        like_anchors = same_table and opponents == {ANCHORS_OPPONENT} and self._bench.judge_spec == JUDGE
        return level | {"helped": any(game.notes.helped for game in recent), "like_anchors": like_anchors}

    def shown(self) -> Json:
        files, (games, damaged) = self._library.files(), self._past_games()
        keys = {key for game in games.values() for key in game.keys}
        return {
            "games": [self._line(name, files[name], game) for name, game in reversed(games.items()) if name in files],
            "damaged": damaged,
            "unreviewed": sum(key not in self._losses for key in keys),
            "level": self._level(list(games.values())),
            "drills": self.drills.counts(),
            "folder": str(self._library.folder),
        }
