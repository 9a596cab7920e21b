"""The folder of a person's games: one record a game, written after every change."""

import contextlib
import json
import re
import secrets
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..files import write_atomically
from ..formats import parsing
from ..formats.rules import Rules
from .practice import Notes, PracticeGame, kept_from_the_page

_NAME = re.compile(r"[0-9]{8}-[0-9]{6}-[0-9a-f]{6}")
_MOST_BYTES = 16 << 20
_MOST_OPEN = 20


class NoSuchGame(InputError):
    pass


def new_name() -> str:
    return f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(3)}"


def _text_of(game: PracticeGame) -> str:
    return "".join(f"{json.dumps(record)}\n" for record in game.records())


class Library:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._open: dict[str, tuple[str, PracticeGame]] = {}  # each with the text of its file
        self._lock = threading.RLock()

    def _path(self, name: str) -> Path:
        path = self.folder / f"{name}.jsonl"
        if not _NAME.fullmatch(name) or not path.is_file():
            raise NoSuchGame("There is no such game.")
        return path

    def _records(self, name: str, text: str) -> list[tuple[str, Any]]:
        with parsing.located(f"{name}.jsonl"):
            if not (documents := parsing.parse_json_documents(text)):
                raise InputError("it is empty")
        return [(f"{name}.jsonl, line {line}", record) for line, record in documents]

    def save(self, game: PracticeGame) -> None:
        with self._lock:
            text = _text_of(game)
            write_atomically(self.folder / f"{game.name}.jsonl", text)
            self._open[game.name] = text, game

    @contextlib.contextmanager
    def opened(self, name: str) -> Iterator[PracticeGame]:
        """One request at a time. Its changes are saved, unless it fails: then the game is what its file says."""
        with self._lock:
            text = parsing.read_text(self._path(name), _MOST_BYTES)
            known, game = self._open.pop(name, ("", None))
            if game is None or known != text:
                with kept_from_the_page(InputError, f"The file {name}.jsonl is damaged, and is left as it is"):
                    game = PracticeGame.from_records(name, self._records(name, text))
            before = _text_of(game)
            yield game
            if _text_of(game) == before:
                self._open[name] = text, game
            else:
                self.save(game)
            for old in list(self._open)[:-_MOST_OPEN]:
                del self._open[old]

    def _summary(self, name: str) -> dict[str, Any]:
        records = [record for _, record in self._records(name, parsing.read_text(self._path(name), _MOST_BYTES))]
        notes, points = Notes.read(records[0]["practice"]), [one["scores"] for one in records if one["scores"]]
        losses = [loss for loss in notes.losses if loss is not None]
        return {
            "id": name,
            "started": notes.started,
            "opponents": notes.opponents,
            "rounds_played": len(points),
            "over": len(points) == Rules().updated(records[0]["rules"]).rounds,
            "totals": [sum(own) for own in zip(*points, strict=True)],
            "loss": max(sum(losses) / len(losses), 0.0) if losses else None,
            "rounds_reviewed": len(losses),
            "helped": notes.helped,
            "replay": notes.replay_of is not None,
        }

    def history(self) -> list[dict[str, Any]]:
        """Newest first, without replays, whose cards the person knew. A damaged file is named and left alone."""
        found = []
        for path in self.folder.glob("*.jsonl"):
            if _NAME.fullmatch(path.stem):
                try:
                    found.append(self._summary(path.stem))
                except (InputError, KeyError, TypeError, ValueError):
                    found.append({"id": path.stem, "damaged": True, "started": 0, "replay": False})
        return sorted((one for one in found if not one["replay"]), key=lambda one: -one["started"])
