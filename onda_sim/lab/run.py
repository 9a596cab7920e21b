"""What all the labs of one run share: its players, its runner and its folder."""

import contextlib
import copy
import dataclasses
import hashlib
import itertools
import os
import shutil
import tempfile
import uuid
import weakref
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..jobs.runner import Runner
from ..players.bots import Bot, BotLoader, split_spec
from ..players.importing import Script
from ..players.listing import bundled_strategies
from ..players.objects import name_of
from ..report.folder import RunFolder

if TYPE_CHECKING:
    from .lab import Lab


class Roster:
    """The players of a run, by the names that its reports use. Their paths are relative to `home`."""

    def __init__(self, home: Path = Path()) -> None:
        self.home, self.loader = home, BotLoader()
        self.bots: dict[str, Bot] = {}  # each as it was last loaded
        self._fresh: set[str] = set()
        self._objects: dict[str, Any] = {}

    def copy(self) -> "Roster":
        """A twin, in which other players may take names."""
        twin = copy.copy(self)
        twin.bots, twin._fresh, twin._objects = dict(self.bots), set(self._fresh), dict(self._objects)
        return twin

    def forget(self) -> None:
        """Load each player afresh when it is next asked for."""
        self.loader, self._fresh = BotLoader(), set()

    def name_of(self, player: Any) -> str:
        """A player's name. A function, class or object goes by its own, with a number if another player has that."""
        if isinstance(player, str | os.PathLike):
            return os.fspath(player)
        for name, known in self._objects.items():
            if known is player:
                return name
        own, taken = (
            player.label if isinstance(player, Bot) else name_of(player),
            {*self._objects, *bundled_strategies()},
        )
        names = itertools.chain([own], (f"{own} {number}" for number in itertools.count(2)))
        name = next(name for name in names if name not in taken and name not in self.bots)
        self._objects[name] = player
        return name

    def bot(self, player: Any) -> Bot:
        if isinstance(player, Bot):
            return player
        spec = self.name_of(player)
        if spec not in self._fresh:
            self.bots[spec] = self._load(spec)
            self._fresh.add(spec)
        return self.bots[spec]

    def _load(self, spec: str) -> Bot:
        name, typed = (spec, {}) if spec in self._objects else split_spec(spec)
        if name not in self._objects:
            return self.loader.load(spec, self.home)
        given = self._objects[name]
        bot = given if isinstance(given, Bot) else self.loader.from_object(given, name)
        return dataclasses.replace(self.loader.configure(bot, typed, self.home), label=spec)


def _scratch_folder() -> RunFolder:
    """A folder whose files last as long as it does."""
    folder = RunFolder(Path(tempfile.gettempdir(), f"onda-lab-{uuid.uuid4().hex}"))
    weakref.finalize(folder, shutil.rmtree, folder.path, ignore_errors=True)
    return folder


@dataclass
class Run:
    runner: Runner
    roster: Roster = field(default_factory=Roster)
    folder: RunFolder = field(default_factory=_scratch_folder)
    debug: bool = False
    study: Script | None = None
    provisional: bool = False  # this is a study's first, short pass
    in_call: bool = False  # its players stay as they were loaded: throughout a command, or within one call of a lab
    pages: dict[str, "Lab"] = field(default_factory=dict)  # the lab that writes each, by the page's folder
    written: set[str] = field(default_factory=set)

    @contextlib.contextmanager
    def call(self) -> Iterator[None]:
        """Encloses one call of a lab, which loads its players afresh and has workers of its own."""
        if self.in_call:
            yield
            return
        self.roster.forget()
        self.in_call = True
        try:
            yield
        finally:
            self.in_call = False
            self.runner.executor.close()

    def keep_weights(self, bots: Iterable[Bot]) -> None:
        """Put the weights that these players were given for their table into the folder, unless they are there."""
        for content in {one.adapted for bot in bots for one in bot.family() if one.adapted}:
            name = f"weights/expert-{hashlib.sha256(content).hexdigest()[:8]}.npz"
            if name not in self.written:
                self.write({name: content})

    def write(self, files: Mapping[str, bytes]) -> None:
        self.folder.write(files)
        self.written.update(files)
