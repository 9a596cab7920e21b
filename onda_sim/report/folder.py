"""A run folder. It lists every file that it wrote in `run.json`, and touches no other."""

import contextlib
import itertools
import json
import re
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..files import PARTIAL_SUFFIX, Busy, claimed, move, write_atomically

RUN_FORMAT = 1
MANIFEST = "run.json"
CHECKPOINTS = "checkpoints"
EARLIER = "earlier"
_FRONT_PAGE = ["report.html", "report.json"]
_OWN_NAME = re.compile(r"(?!.*\.\.)[\w-][\w./-]*")  # stays inside the folder


def read_stored(path: Path, newest: int) -> dict[str, Any]:
    """A JSON file of ours, in a format that this release knows."""
    try:
        stored = json.loads(path.read_bytes())
        too_new = stored["format"] > newest
    except OSError as error:
        raise InputError(f"{path}: cannot read it: {error.strerror}") from None
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError(
            f"{path} is damaged, or was not written by onda. Move its folder away, or use another."
        ) from None
    if too_new:
        raise InputError(f"{path} has format {stored['format']}, and this onda_sim reads up to {newest}. Upgrade it.")
    return stored


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.manifest: dict[str, Any] = {}

    @contextlib.contextmanager
    def locked(self) -> Iterator["RunFolder"]:
        """Holds the folder for one run. The system drops a dead process's lock, so `kill -9` leaves none behind."""
        try:
            self.path.mkdir(parents=True, exist_ok=True)
        except (FileExistsError, NotADirectoryError):
            raise InputError(f"{self.path} cannot be a run folder: a file is in the way") from None
        with contextlib.ExitStack() as held:
            try:
                held.enter_context(claimed(self.path / MANIFEST))
            except Busy:
                raise Busy(f"another run is using {self.path}. Wait for it, or choose another --out.") from None
            self._read_manifest()
            yield self

    def check(self) -> None:
        """Raises now what would stop a report from being saved here after the work."""
        with self.locked():
            self._refuse_foreign(_FRONT_PAGE)

    def _read_manifest(self) -> None:
        if (self.path / MANIFEST).exists():
            self.manifest = read_stored(self.path / MANIFEST, RUN_FORMAT)
            files = self.manifest.get("files")
            if not isinstance(files, list) or not all(isinstance(x, str) and _OWN_NAME.fullmatch(x) for x in files):
                raise InputError(f"{self.path / MANIFEST} was not written by onda. Use another folder.")
        for folder in {self.path, self.path / CHECKPOINTS, *((self.path / name).parent for name in self.files)}:
            for partial in folder.glob(f".*{PARTIAL_SUFFIX}"):
                partial.unlink()

    @property
    def files(self) -> list[str]:
        return self.manifest.get("files", [])

    def _save_manifest(self, **changes: Any) -> None:
        self.manifest = {**self.manifest, **changes}
        write_atomically(self.path / MANIFEST, json.dumps(self.manifest, indent=2, default=str) + "\n")

    def _checkpoints(self) -> list[str]:
        return [f"{CHECKPOINTS}/{path.name}" for path in (self.path / CHECKPOINTS).glob("*.checkpoint.json")]

    def _set_aside(self) -> None:
        """Moves the results to `earlier/`. `run.json` goes last, so a move that is cut short goes on there."""
        places = (self.path / EARLIER / str(number) for number in itertools.count(1))
        target = next(place for place in places if not (place / MANIFEST).exists())
        names = [name for name in [*self.files, *self._checkpoints()] if (self.path / name).exists()]
        if names or target.exists():
            for name in [*names, MANIFEST]:
                (target / name).parent.mkdir(parents=True, exist_ok=True)
                move(self.path / name, target / name)
            print(f"{self.path} held the results of another run. They are now in {target}.", file=sys.stderr)
        self.manifest = {}

    def begin(self, identity: str, description: Mapping[str, Any], may_go_on: bool = True) -> None:
        """Go on from this folder's checkpoints if they are of the same run, with no more games than now.

        Any other report moves to `earlier/`. So does one that has no checkpoints to go on from, such as a sweep's.
        """
        games, games_before = description["config"].get("games"), self.manifest.get("config", {}).get("games")
        fewer_games = games and games_before and games < games_before
        without_checkpoints = self.manifest.get("complete") and not self._checkpoints()
        is_other = self.manifest.get("identity") != identity or not may_go_on
        if self.manifest and (is_other or fewer_games or without_checkpoints):
            self._set_aside()
        elif not self.manifest and self._checkpoints():
            raise InputError(f"{self.path} has checkpoints, but no {MANIFEST}. Move it away, or choose another --out.")
        self._refuse_foreign(_FRONT_PAGE)
        self._save_manifest(format=RUN_FORMAT, identity=identity, complete=False, **description, files=self.files)

    def _refuse_foreign(self, names: list[str]) -> None:
        for path in (self.path / name for name in names if name not in self.files):
            if path.exists():
                raise InputError(f"{path} was not written by this run. Move it away, or choose another --out.")

    def write(self, files: Mapping[str, bytes]) -> None:
        """Writes some files. Their names are listed first, so that a crash never leaves a file of ours unlisted."""
        self._refuse_foreign(list(files))
        if not set(files) <= set(self.files):
            self._save_manifest(files=sorted({*self.files, *files}))
        for name, content in files.items():
            write_atomically(self.path / name, content)

    def finish(self, current: set[str], strategies: Mapping[str, Any]) -> None:
        """Drop what a shorter run of the same experiment wrote and this one did not."""
        for name in set(self.files) - current:
            (self.path / name).unlink(missing_ok=True)
        self._save_manifest(complete=True, strategies=strategies, files=sorted(current))
