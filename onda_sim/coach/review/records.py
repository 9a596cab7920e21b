"""Reviews recorded rounds from files, folders or Python objects."""

import collections
import dataclasses
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ...engine.replaying import RecordedRound, replay_records
from ...errors import InputError, shorten
from ...formats.notation import counted
from ...formats.records import is_record
from ...formats.settings import Settings
from ..judge import ROLLOUTS_A_DECISION
from ..positions import Placed, PlayingOn, assumed_of_round, read_positions
from .rounds import RoundReview, review_rounds, round_keys, summarize_seats

_SUFFIXES = (".jsonl", ".json")


def _files_of(names: Sequence[str]) -> Iterable[tuple[str, bool]]:
    """Each file once, and whether it was only found in a folder."""
    found: dict[str, tuple[str, bool]] = {}
    for name in names:
        in_folder = name != "-" and os.path.isdir(name)  # noqa: PTH112  (`Path.is_dir` raises for some bad names)
        files = sorted(str(path) for path in Path(name).iterdir() if _may_be_record(path)) if in_folder else [name]
        if not files:
            raise InputError(f"{name}: this folder holds no .jsonl or .json file")
        for file in files:
            found.setdefault(os.path.realpath(file), (file, in_folder))
    return found.values()


def _may_be_record(path: Path) -> bool:
    return path.suffix.lower() in _SUFFIXES and not path.name.startswith(".") and path.is_file()


class RecordsReview:
    """A review of a file or folder, a list of those, a `Game`, or rounds as `Game.record` gives them.

    All are checked before the first is priced. The games of a later file are numbered on from those before it.
    """

    template, subject = "games.html", "the game"

    def __init__(self, given: Any, settings: Settings, playing_on: PlayingOn, budget: int | None, seat: int | None):
        self._changes, self._seat, self._rounds = settings.rules, seat, list[RecordedRound]()
        self.sources: dict[int, tuple[str, int]] = {}  # by game: its file, and its number there
        self.assumed: list[str] = []  # what was left out, or stood in for something
        self._gather(given.record() if hasattr(given, "record") else given)
        if not self._rounds:
            raise InputError(f"{self.subject} holds no decision yet")
        if 0 < (left_out := sum(one.key is None for one in self._rounds)) < len(self._rounds):
            rounds = counted(left_out, "round")
            self.assumed.append(f"The figures a round leave out {rounds}, unfinished or played again with known cards.")
        self._known = [one for one in self._rounds if seat is None or seat in one.known]
        if not self._known and any(seat in one.seats for one in self._rounds):
            raise InputError(f"{self.subject} does not give the cards of seat {seat}, so it cannot be reviewed")
        if not self._known:
            raise InputError(f"{self.subject} has no seat {seat}: seats are numbered from 0")
        self.judge = playing_on.judge(settings, budget or ROLLOUTS_A_DECISION)
        for rules, players in dict.fromkeys((one.written.rules, len(one.seats)) for one in self._known):
            self.judge.rollouts.under(rules, players)  # any training comes before the first price
        self.rule_sets = list(dict.fromkeys(one.written.rules for one in self._known))
        files = sorted({os.path.realpath(file) for file, _ in self.sources.values()})
        self.identity = repr((files, self._rounds[0].written.dealt, seat))
        self.round_count, self.reviews = len(self._known), list[RoundReview]()

    def _gather(self, given: Any) -> None:
        given = [given] if isinstance(given, str | os.PathLike | Mapping) else given
        if not isinstance(given, list | tuple) or not given:
            expected = "a file, a Game with a finished round or its record()"
            raise InputError(f"records: expected {expected}, not {shorten(given)}")
        if not all(isinstance(one, str | os.PathLike) for one in given):
            return self._add("", [(f"record {number}", one) for number, one in enumerate(given, 1)])
        first = "stdin" if given[0] == "-" else Path(given[0]).absolute().name
        self.subject = first if len(given) == 1 else f"{first} and {len(given) - 1} more"
        for file, in_folder in _files_of(list(map(os.fspath, given))):
            placed = read_positions(file, "record")
            if in_folder and not is_record(placed[0][1]):
                self.assumed.append(f"{file} holds no recorded round, and is left out.")
            else:
                self._add(file, placed)

    def _add(self, file: str, placed: Sequence[Placed]) -> None:
        replayed = list(replay_records(placed, self._changes))
        shift = max(self.sources) + 1 - min(one.written.game for one in replayed) if self.sources else 0
        games = collections.defaultdict(list)
        for recorded in replayed:
            games[recorded.written.game].append(recorded)
        for game in games.values():
            for recorded, key in zip(game, round_keys([one.written for one in game]), strict=True):
                recorded.key = key
        met = {one.key for one in self._rounds if one.key}
        for (place, _), recorded in zip(placed, replayed, strict=True):
            self.sources[recorded.written.game + shift] = file, recorded.written.game
            recorded.written = dataclasses.replace(recorded.written, game=recorded.written.game + shift)
            if recorded.key in met:
                self.assumed.append(f"{place}: This round is a copy of another, and is left out.")
            elif any(recorded.decisions()):
                self._rounds.append(recorded)
                self.assumed += [f"{place}: {sentence}" for sentence in assumed_of_round(recorded)]

    def rounds(self) -> Iterator[RoundReview]:
        for review in review_rounds(self.judge, ((one, self._seat) for one in self._known)):
            self.reviews.append(review)
            yield review
        self.seats = summarize_seats(self.reviews, self._seat)

    def attrs(self) -> dict[str, Any]:
        return {"seats": list(map(vars, self.seats)), "assumed": self.assumed}
