"""Knows which files users' code has really opened, and whether they still hold the same.

Python's audit events tell of each file that is opened while `Inputs.watched` code runs. A library written in C opens
files unseen, so a file that the source merely names counts too.
"""

import contextlib
import functools
import gc
import hashlib
import importlib.util
import io
import os
import re
import stat
import sys
import sysconfig
import time
from collections.abc import Callable, Iterator, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, TypeVar

from ..files import EXPERIMENTS, PACKAGE, PARTIAL_SUFFIX, STRATEGIES
from .fallback import tell_once

T = TypeVar("T")
Digests = dict[str, str | None]  # by a file's name as it was opened; None for a file that is not there

VARIABLE = "\0$"  # before the name of an environment variable, which no file's name can be taken for
WORKING_FOLDER = "\0."
_EVENTS = frozenset({"open", "os.listdir", "os.scandir", "os.rename", "sqlite3.connect", "ctypes.dlopen"})
_NOT_USERS = (sysconfig.get_path("stdlib"), PACKAGE, STRATEGIES, EXPERIMENTS, "/proc", "/sys")
_NOT_USERS_PREFIXES = tuple(f"{folder}{os.sep}" for folder in _NOT_USERS)
_OUR_OWN_FILES = tuple(f"{PACKAGE / name}{os.sep}" for name in ("jit", "loading"))
_INSTALLED = re.compile(r"\b(site|dist)-packages\b")
_BUFFERED = (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom)
_SETTLED_NS = 2 * 10**9  # a coarse clock may give two edits within this time one stamp

_watching: ContextVar["Inputs | None"] = ContextVar("watching", default=None)
_settled: dict[str, tuple[tuple[int, ...], str]] = {}
_outputs: set[str] = set()
_runs: dict[object, set[str]] = {}  # for each `one_run` that is open, on any thread: the files written since it began


def is_users_file(file: str) -> bool:
    """Neither Python's, nor an installed library's, nor ours."""
    return not file.startswith(("<", *_NOT_USERS_PREFIXES)) and not _INSTALLED.search(file)


def _content_digest(path: Path, status: os.stat_result) -> str | None:
    if stat.S_ISDIR(status.st_mode):
        names = sorted(entry.name for entry in path.iterdir() if not entry.name.startswith((".", "__pycache__")))
        return hashlib.sha256(repr(names).encode()).hexdigest()
    if not stat.S_ISREG(status.st_mode):
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest_of(name: str) -> str | None:
    """Of a file's content, a folder's list of names, or a variable's value."""
    if name == WORKING_FOLDER:
        return str(Path.cwd())
    if name.startswith(VARIABLE):
        value = os.environ.get(name.removeprefix(VARIABLE))
        return value and hashlib.sha256(os.fsencode(value)).hexdigest()
    watching = _watching.set(None)
    try:
        status = Path(name).stat()
        stamp = status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
        if name in _settled and _settled[name][0] == stamp:
            return _settled[name][1]
        digest = _content_digest(Path(name), status)
        if digest and time.time_ns() - max(status.st_mtime_ns, status.st_ctime_ns) > _SETTLED_NS:
            _settled[name] = stamp, digest
        return digest
    except (OSError, ValueError):
        return None
    finally:
        _watching.reset(watching)


def changed(digests: Mapping[str, str | None]) -> list[str]:
    return [name for name, digest in digests.items() if digest_of(name) != digest]


@contextlib.contextmanager
def one_run() -> Iterator[None]:
    """Encloses the work for one result, which must not mix two versions of a file that is edited meanwhile."""
    run = object()
    _runs[run] = set()
    try:
        yield
    finally:
        del _runs[run]


def must_reload(digests: Mapping[str, str | None]) -> bool:
    """Within `one_run`, only a change that the run made itself counts, such as a study's new weights."""
    names = changed(digests)
    if not names or not _runs:
        return bool(names)
    files = [name for name in names if not name.startswith("\0")]
    written = set[str]().union(*_runs.values())
    written |= {str(Path(name).parent) for name in written}
    if any(name.startswith(VARIABLE) for name in names) or written.intersection(map(_absolute, files)):
        return True
    for name in files:
        tell_once(f"{name} has changed during this run, which goes on with the players as they were loaded.")
    return False


def _absolute(name: str) -> str:
    return os.path.realpath(name)


@dataclass
class Inputs:
    """What some code has depended on so far, each as it was when first seen."""

    read: Digests = field(default_factory=dict)
    named: Digests = field(default_factory=dict)
    written: set[str] = field(default_factory=set)
    overwrites: bool = False  # it has started a file anew, and not only added to one

    @property
    def digests(self) -> Digests:
        """A file that it only writes, such as a log, is no input."""
        outputs = {name for name in self.named if self.written and "\0" not in name and _absolute(name) in self.written}
        return {name: digest for name, digest in self.named.items() if name not in outputs} | self.read

    def note(self, name: str) -> None:
        if name not in self.named:
            self.named[name] = digest_of(name)

    def add(self, other: "Inputs") -> None:
        self.read, self.named = other.read | self.read, other.named | self.named
        self.written = self.written | other.written

    def watched(self, function: Callable[..., T]) -> Callable[..., T]:
        _listen()

        def run(*arguments: Any) -> T:
            outer = _watching.set(self)
            try:
                return function(*arguments)
            finally:
                _watching.reset(outer)

        return run

    def _opened(self, name: str, flags: int) -> None:
        path = _absolute(name)
        is_device = Path(path).is_char_device() or Path(path).is_fifo()
        if is_device or not (is_users_file(path) or Path(path).parent in (STRATEGIES, EXPERIMENTS)):
            return
        if flags & (os.O_WRONLY | os.O_RDWR):
            _outputs.add(path)
        if flags & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL):
            self.written.add(path)
            self.overwrites |= not flags & (os.O_APPEND | os.O_EXCL)
        elif name not in self.read and path not in self.written:
            self.read[name] = digest_of(name)
            if flags & os.O_RDWR:
                self.written.add(path)


def unclosed_files() -> list[IO[Any]]:
    """Those that are open to write, besides the standard streams."""
    found = []
    for file in [one for one in gc.get_objects() if type(one) in _BUFFERED]:
        with contextlib.suppress(AttributeError, OSError, ValueError):  # it is closed, or only in memory
            if file.writable() and file.fileno() > 2:
                found.append(file)
    return found


def flush_open_files() -> None:
    """What users' code has written, and Python still holds. A collected or killed module would lose it."""
    for file in unclosed_files() if _outputs else ():
        with contextlib.suppress(AttributeError, OSError, TypeError, ValueError):
            if _absolute(os.fsdecode(file.name)) in _outputs:
                file.flush()


def has_watched() -> bool:
    """Whether any code of a user's has run."""
    return _listen.cache_info().currsize > 0


def _callers() -> list[str]:
    """The files of the code between an event and the nearest line of a user's."""
    files, frame = [], sys._getframe(2)
    while frame.f_back and not is_users_file(frame.f_code.co_filename):
        files.append(frame.f_code.co_filename)
        frame = frame.f_back
    return files[1:]


def _heard(event: str, arguments: tuple[Any, ...]) -> None:
    given = arguments[1] if event == "os.rename" else arguments[0]
    name = os.fsdecode("." if given is None and event in ("os.listdir", "os.scandir") else given)
    flags = {"open": arguments[-1], "os.rename": os.O_WRONLY}.get(event, os.O_RDONLY)
    if flags & (os.O_WRONLY | os.O_RDWR) and not name.endswith(PARTIAL_SUFFIX):
        for written in list(_runs.values()):
            written.add(_absolute(name))
    inputs = _watching.get()
    if inputs is None:
        return
    callers = _callers()
    importing = any(file.startswith("<frozen importlib") for file in callers)
    if callers and callers[0].startswith("<frozen importlib") and name.endswith(".pyc"):
        inputs._opened(importlib.util.source_from_cache(name), os.O_RDONLY)
    elif not importing and not any(file.startswith(_OUR_OWN_FILES) for file in callers):
        inputs._opened(name, flags)


@functools.cache
def _listen() -> None:
    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event in _EVENTS:
            with contextlib.suppress(TypeError, ValueError, OSError):  # such as a file's number in place of its name
                _heard(event, arguments)

    sys.addaudithook(hook)
