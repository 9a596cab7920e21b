"""Gathers the recorded rounds to review, from files, folders or Python objects."""

import collections
import dataclasses
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...engine.replaying import RecordedRound, replay_records
from ...errors import InputError, shorten
from ...formats.notation import counted
from ...formats.records import is_record
from ..positions import Placed, assumed_of_round, read_positions
from .counting import round_keys

_SUFFIXES = (".jsonl", ".json")


@dataclass
class Records:
    """The games of a later file are numbered on from those before it."""

    subject: str
    rounds: list[RecordedRound] = field(default_factory=list)
    sources: dict[int, tuple[str, int]] = field(default_factory=dict)  # by game: its file, and its number there
    assumed: list[str] = field(default_factory=list)  # what was left out, or stood in for something

    def add(self, file: str, placed: Sequence[Placed], changes: Mapping[str, Any]) -> None:
        replayed = list(replay_records(placed, changes))
        shift = max(self.sources) + 1 - min(one.written.game for one in replayed) if self.sources else 0
        games = collections.defaultdict(list)
        for recorded in replayed:
            games[recorded.written.game].append(recorded)
        for game in games.values():
            for recorded, key in zip(game, round_keys([one.written for one in game]), strict=True):
                recorded.key = key
        met = {one.key for one in self.rounds if one.key}
        for (place, _), recorded in zip(placed, replayed, strict=True):
            self.sources[recorded.written.game + shift] = file, recorded.written.game
            recorded.written = dataclasses.replace(recorded.written, game=recorded.written.game + shift)
            if recorded.key in met:
                self.assumed.append(f"{place}: This round is a copy of another, and is left out.")
            elif any(recorded.decisions()):
                self.rounds.append(recorded)
                self.assumed += [f"{place}: {sentence}" for sentence in assumed_of_round(recorded)]


def _files_of(names: Sequence[str]) -> Iterator[tuple[str, bool]]:
    """Each file once, and whether it was only found in a folder."""
    met = set()
    for name in names:
        in_folder = name != "-" and os.path.isdir(name)  # noqa: PTH112  (`Path.is_dir` raises for some bad names)
        files = sorted(str(path) for path in Path(name).iterdir() if _may_be_record(path)) if in_folder else [name]
        if not files:
            raise InputError(f"{name}: this folder holds no .jsonl or .json file")
        for file in files:
            if os.path.realpath(file) not in met:
                met.add(os.path.realpath(file))
                yield file, in_folder


def _may_be_record(path: Path) -> bool:
    return path.suffix.lower() in _SUFFIXES and not path.name.startswith(".") and path.is_file()


def _read_files(names: Sequence[str], changes: Mapping[str, Any]) -> Records:
    first = "stdin" if names[0] == "-" else Path(names[0]).absolute().name
    records = Records(first if len(names) == 1 else f"{first} and {len(names) - 1} more")
    for file, in_folder in _files_of(names):
        placed = read_positions(file, "record")
        if in_folder and not is_record(placed[0][1]):
            records.assumed.append(f"{file} holds no recorded round, and is left out.")
        else:
            records.add(file, placed, changes)
    return records


def gather_records(given: Any, changes: Mapping[str, Any]) -> Records:
    """Of a file or folder, a list of those, a `Game`, or rounds as `Game.record` gives them. All are checked."""
    listed = given.record() if hasattr(given, "record") else given
    listed = [listed] if isinstance(listed, str | os.PathLike | Mapping) else listed
    if not isinstance(listed, list | tuple) or not listed:
        raise InputError(
            f"records: expected a file, a Game with a finished round or its record(), not {shorten(listed)}"
        )
    if all(isinstance(one, str | os.PathLike) for one in listed):
        records = _read_files([os.fspath(one) for one in listed], changes)
    else:
        records = Records("the game")
        records.add("", [(f"record {number}", one) for number, one in enumerate(listed, 1)], changes)
    if not records.rounds:
        raise InputError(f"{records.subject} holds no decision yet")
    if 0 < (left_out := sum(one.key is None for one in records.rounds)) < len(records.rounds):
        rounds = counted(left_out, "round")
        records.assumed.append(f"The figures a round leave out {rounds}, unfinished or played again with known cards.")
    return records
