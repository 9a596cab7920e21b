"""Where bundled files live, and how an output is claimed, and written without ever being half there."""

import contextlib
import errno
import os
import threading
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from .errors import InputError, OndaError

PACKAGE = Path(__file__).resolve().parent


def _bundled(name: str) -> Path:
    in_wheel = PACKAGE / f"_{name}"
    return in_wheel if in_wheel.is_dir() else PACKAGE.parent / name


STRATEGIES = _bundled("strategies")
EXPERIMENTS = _bundled("experiments")
PARTIAL_SUFFIX = ".onda-partial"
_PAUSES = (0.01, 0.05, 0.2, 0.5, 1.0, 1.0, 2.0)  # seconds


def move(source: Path, target: Path) -> None:
    """Renames a file, with retries: Windows refuses while a virus scanner or a spreadsheet holds it open."""
    for pause in _PAUSES:
        try:
            source.replace(target)
            return
        except PermissionError:
            time.sleep(pause)
    try:
        source.replace(target)
    except PermissionError as error:
        raise PermissionError(error.errno, f"{error.strerror}. Is it open in another program?", str(target)) from None


def _partial_of(path: Path) -> Path:
    return path.with_name(f".{path.name}.{os.getpid()}-{threading.get_ident()}{PARTIAL_SUFFIX}")


def _remove_if_possible(path: Path) -> None:
    with contextlib.suppress(OSError):
        path.unlink()


def write_atomically(path: Path, content: bytes | str) -> None:
    """Writes a file so that, after a crash or on a full disk, it holds either the old content or the new."""
    data = content.encode("utf-8") if isinstance(content, str) else content
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = _partial_of(path)
    try:
        with partial.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        move(partial, path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        _remove_if_possible(partial)


class Busy(OndaError):
    """Another command has claimed the same output."""


def _require_writable(path: Path) -> None:
    if path.exists() and not path.is_file():  # writing would put a file in the place of a device or a pipe
        raise OSError(errno.EINVAL, "it is a folder" if path.is_dir() else "it is not an ordinary file")
    if path.exists() and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, "it is read-only")
    path.parent.mkdir(parents=True, exist_ok=True)
    probe = _partial_of(path)  # the longest name that writing it takes
    probe.touch()
    probe.unlink(missing_ok=True)


@contextlib.contextmanager
def claimed(*paths: Path) -> Iterator[None]:
    """Hold some output files while the work for them is done. Fails at once if one is held or cannot be written.

    The system drops a lock when its process dies, so `kill -9` leaves no output held.
    """
    import filelock

    with contextlib.ExitStack() as held:
        for path in paths:
            try:
                _require_writable(path)
                lock = path.with_name(f".{path.name}.onda-lock")
                held.enter_context(filelock.FileLock(lock, timeout=0))
            except filelock.Timeout:
                raise Busy(f"another command is writing {path}. Wait for it, or choose another --out.") from None
            except (FileExistsError, NotADirectoryError):
                raise InputError(f"cannot write {path}: a file is in the way of its folder") from None
            except (OSError, ValueError) as error:
                raise InputError(f"cannot write {path}: {getattr(error, 'strerror', error)}") from None
            held.callback(_remove_if_possible, lock)
        yield


@contextlib.contextmanager
def claimed_new(names: Iterable[Path]) -> Iterator[Path]:
    """Claim the first of some names that is neither a file nor held, for an output that the user did not name."""
    for path in names:
        with contextlib.ExitStack() as held:
            if os.path.lexists(path):
                continue
            try:
                held.enter_context(claimed(path))
            except Busy:
                continue
            if not path.exists():  # its last holder may have finished just now
                yield path
                return
    raise InputError("every name for the output is taken. Choose one with --out.")
