"""A person's rule sets: TOML files in the games folder, as `--rules` reads them.

Whatever is typed into the form is kept at once as a draft, a set that is named after the time. So it outlasts its tab.
"""

import contextlib
import itertools
import re
import threading
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import pydantic

from ..errors import InputError
from ..files import write_atomically
from ..formats import parsing
from ..formats.rules import Rules
from ..formats.settings import parse_rules, rules_text
from ..jobs.failures import shell_command
from .library import NotFound, remove
from .saved import Json, Refused

_SUFFIX = ".toml"
_IN_FORCE = "rules-in-force.txt"  # holds a set's name, or nothing for the usual rules
_DRAFT = re.compile(r"typed \d{4}-\d\d-\d\d \d\d\.\d\d\.\d\d( \d+)?")
_LONGEST_NAME = 50
_UNSAFE = re.compile(r'[<>:"/\\|?*]|^[.-]|\.$')
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\..*)?", re.IGNORECASE)  # no file on Windows


def _checked_name(typed: str) -> str:
    """A name that every system takes for a file's."""
    name = " ".join(typed.split()).removesuffix(_SUFFIX)
    if not 1 <= len(name) <= _LONGEST_NAME:
        raise InputError(f"Name: it needs 1 to {_LONGEST_NAME} characters.")
    if _UNSAFE.search(name) or not name.isprintable():
        raise InputError('Name: it cannot hold < > : " / \\ | ? *, start with a point or a dash, or end with a point.')
    if _DEVICE.fullmatch(name):
        raise InputError(f"Name: Windows keeps “{name}” for itself. Choose another.")
    return name


class RuleSets:
    """The sets of a folder, and which is in force. At first that is `given`, if the command line has `flags` for it."""

    def __init__(self, folder: Path, given: Rules, flags: Sequence[str]) -> None:
        self._folder, self._given, self._flags, self._lock = folder, given, flags, threading.RLock()
        self._chosen = None if flags else ""  # a set's name, "" for the usual rules, or None for the command line's
        if not flags:
            with contextlib.suppress(InputError):
                self._chosen = parsing.read_text(folder / _IN_FORCE).strip()

    def _files(self) -> dict[str, Path]:
        """The files by name, with the drafts last. A request picks one of these, and so never names a path."""
        paths = [path for path in self._folder.glob("*") if path.suffix.lower() == _SUFFIX and path.is_file()]
        return {path.stem: path for path in sorted(paths, key=lambda path: (bool(_DRAFT.match(path.stem)), path))}

    def path(self, name: str) -> Path:
        if name not in self._files():
            raise NotFound(f"There is no rule set “{name}”.")
        return self._files()[name]

    def read(self, name: str) -> Rules:
        path = self.path(name)
        with parsing.located(path.name):
            return Rules().updated(parse_rules(parsing.read_text(path)))

    def _names_of(self, rules: Rules) -> Iterator[str]:
        """The sets that have these rules, the one in force first."""
        for name in sorted(self._files(), key=lambda name: name != self._chosen):
            with contextlib.suppress(InputError):
                if self.read(name) == rules:
                    yield name

    def _is_draft(self, name: str) -> bool:
        """Whether the table has both named and written a set, and so may change it unasked."""
        with contextlib.suppress(InputError):
            return bool(_DRAFT.fullmatch(name)) and parsing.read_text(self.path(name)) == rules_text(self.read(name))
        return False

    def _namesakes(self, name: str) -> list[Path]:
        """The sets that a file of this name would replace where letter case does not count."""
        return [path for other, path in self._files().items() if other.casefold() == name.casefold()]

    def _write_new(self, name: str, text: str) -> str:
        """Writes a set under a name, with a number if that is taken."""
        names = itertools.chain([name], (f"{name} {number}" for number in itertools.count(2)))
        free = next(one for one in names if not self._namesakes(one))
        write_atomically(self._folder / f"{free}{_SUFFIX}", text)
        return free

    def choose(self, name: str | None) -> None:
        """Puts a set in force, for the next start too."""
        if name is not None and name != self._chosen:
            write_atomically(self._folder / _IN_FORCE, name)
        self._chosen = name

    @property
    def in_force(self) -> Rules:
        with contextlib.suppress(InputError):
            if self._chosen is not None:
                return self.read(self._chosen) if self._chosen else Rules()
        return self._given

    def keep(self, rules: Rules, draft: str | None) -> str | None:
        """Puts a form's rules in force. If no set has them, they go into that form's draft, whose name it returns."""
        with self._lock:
            draft = draft if draft and self._is_draft(draft) else None
            name = next((one for one in self._names_of(rules) if one != draft), None)
            if name or rules in (Rules(), self._given):
                self.choose(name or ("" if rules == Rules() else None))
                if draft:
                    self.path(draft).unlink()
                return None
            if not draft:
                draft = self._write_new(time.strftime("typed %Y-%m-%d %H.%M.%S"), rules_text(rules))
            elif self.read(draft) != rules:
                write_atomically(self.path(draft), rules_text(rules))
            self.choose(draft)
            return draft

    def save(self, typed: str, rules: Rules, replace: bool) -> None:
        """Gives some rules a name. A set that is replaced stays in the folder as a removed file."""
        name = _checked_name(typed)
        with self._lock:
            alike, namesakes = list(self._names_of(rules)), self._namesakes(name)
            if name not in alike:
                if namesakes and not replace:
                    raise Refused(f"There is a set “{namesakes[0].stem}” already. Replace it, or choose another name.")
                remove(namesakes)
                self._write_new(name, rules_text(rules))
            self.choose(name)
            for draft in filter(self._is_draft, set(alike) - {name}):
                self.path(draft).unlink()

    def open(self, name: str) -> Json:
        """Puts a set in force, and gives its options."""
        rules = self.read(name)
        self.choose(name)
        return rules.to_table()

    def add_file(self, name: str, content: pydantic.Base64Bytes) -> Json:
        """Copies a file that the person has picked into the folder, with its comments, and puts it in force."""
        with parsing.located(name):
            text = parsing.decode(content)
            rules = Rules().updated(parse_rules(text))
            rules.check_bombs()
        try:
            name = _checked_name(name.rpartition(".")[0] or name)
        except InputError:
            name = "opened"
        with self._lock:
            self.choose(name if name in self._names_of(rules) else self._write_new(name, text))
        return rules.to_table()

    def shown(self, players: int) -> Json:
        """The sets, the one in force, and the command that writes the guide to it."""
        files = self._files()
        name = self._chosen if self._chosen in files else None
        flags = ["--rules", str(files[name])] if name else self._flags if self._chosen is None else []
        return {
            "names": list(files),
            "in_force": name,
            "unnamed": bool(name and _DRAFT.fullmatch(name)),
            "command": shell_command(["onda", "run", "guide", *flags, "--table-size", str(players)]),
        }
