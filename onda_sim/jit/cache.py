"""Compiled code, adapted weights and fitted cards on disk. Losing any of it only costs time."""

import contextlib
import hashlib
import os
import re
import zlib
from collections.abc import Iterator
from pathlib import Path

import platformdirs

from ..files import PARTIAL_SUFFIX, write_atomically

MOST_BYTES = 256 << 20
_SMALLEST_FILE = 4096  # what a file takes on disk
_OURS = re.compile(rf"\.?[0-9a-f]{{32}}\.(ir|code|refused|library|weights|training|card|lock)(\..*{PARTIAL_SUFFIX})?")


def _folder() -> Path:
    return Path(os.environ.get("ONDA_CACHE_DIR") or platformdirs.user_cache_dir("onda_sim", appauthor=False))


def key_of(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def read(key: str, suffix: str) -> bytes | None:
    path = _folder() / f"{key}.{suffix}"
    try:
        content = zlib.decompress(path.read_bytes())  # zlib's checksum catches damage
    except (OSError, zlib.error):
        return None
    with contextlib.suppress(OSError):
        os.utime(path)
    return content


def write(key: str, suffix: str, content: bytes) -> None:
    with contextlib.suppress(OSError):
        write_atomically(_folder() / f"{key}.{suffix}", zlib.compress(content, 1))
        _drop_least_used()


def drop(key: str, suffix: str) -> None:
    with contextlib.suppress(OSError):
        (_folder() / f"{key}.{suffix}").unlink()


@contextlib.contextmanager
def locked(key: str) -> Iterator[None]:
    """Make other processes wait while this one works an entry out. Where the cache cannot be written, none waits."""
    import filelock

    with contextlib.ExitStack() as held:
        with contextlib.suppress(OSError):
            held.enter_context(filelock.FileLock(_folder() / f"{key}.lock"))
        yield


def _drop_least_used() -> None:
    files = [(entry.stat(), entry.path) for entry in os.scandir(_folder()) if _OURS.fullmatch(entry.name)]
    room = MOST_BYTES
    for status, path in sorted(files, key=lambda file: -file[0].st_mtime_ns):
        room -= max(status.st_size, _SMALLEST_FILE)
        if room < 0:
            Path(path).unlink(missing_ok=True)
