"""The folder of a person's games: one record a game, written after every change. A file may have any name."""

import collections
import contextlib
import json
import secrets
import threading
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..files import move, write_atomically
from ..formats import parsing
from .editing import edited
from .practice import PracticeGame
from .saved import Refused, SavedGame, kept_from_the_page
from .tracker import TrackedGame

REMOVED = ".removed"
_SUFFIXES = (".jsonl", ".json")
MOST_BYTES = 16 << 20


class NotFound(InputError):
    """A request names a game, a puzzle or a rule set that is not there."""


def new_name() -> str:
    return f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(3)}"


def remove(paths: Iterable[Path]) -> str:
    """Renames some files so that the table overlooks them. Gives the mark by which `Library.restore` finds them."""
    mark = f".{secrets.token_hex(4)}{REMOVED}"
    for path in paths:
        move(path, path.with_name(path.name + mark))
    return mark


def read_records(text: str) -> list[dict[str, Any]]:
    records = [record for _, record in parsing.json_entries(text, "round")]
    if not all(isinstance(record, dict) for record in records):
        raise InputError("expected a round on each line")
    return records


def read_game(name: str, text: str) -> SavedGame:
    records = read_records(text)
    return (PracticeGame if "practice" in records[0] else TrackedGame).from_records(name, records)


class Library:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._last: dict[tuple[str, str], SavedGame] = {}  # the game that was opened last, by its name and text
        self._locks = collections.defaultdict[str, threading.Lock](threading.Lock)
        self._own_lock = threading.Lock()

    def files(self) -> dict[str, Path]:
        """The files by the games' names. A request picks one of these, and so never names a path."""
        paths = [path for path in self.folder.glob("*") if path.suffix.lower() in _SUFFIXES and path.is_file()]
        return {path.name.removesuffix(".jsonl"): path for path in paths}

    def path(self, name: str) -> Path:
        path = self.files().get(name)
        if path is None:
            raise NotFound("There is no such game. If its file has been renamed, Games lists it under the new name.")
        return path

    def add(self, game: SavedGame) -> str:
        text = "".join(f"{json.dumps(record)}\n" for record in game.records())
        write_atomically(self.folder / f"{game.name}.jsonl", text)
        return game.name

    def restore(self, mark: str) -> None:
        for path in [*self.folder.glob(f"*{REMOVED}"), *self.folder.glob(f"*/*{REMOVED}")]:
            original = path.with_suffix("").with_suffix("")
            if path.name == original.name + mark:
                if original.exists():
                    raise Refused(f"There is another {original.name} now, so yours stays as {path.name}.")
                move(path, original)

    @contextlib.contextmanager
    def opened(self, name: str) -> Iterator[SavedGame]:
        """Holds a game for one request. Its changes are saved, unless it fails: then the game is what its file says."""
        path = self.path(name)
        with self._own_lock:
            lock = self._locks[name]
        with lock:
            with kept_from_the_page(InputError, f"The file {path.name} is damaged, and is left as it is"):
                with parsing.located(path):
                    text = parsing.read_text(path, MOST_BYTES)
                    game = self._last.pop((name, text), None) or read_game(name, text)
            before = game.records()
            yield game
            if (after := game.records()) != before:
                text = edited(text, before, after)
                write_atomically(path, text)
            self._last = {(name, text): game}
