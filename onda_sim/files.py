"""Where bundled files live, and how a file is written without ever being half there."""

import contextlib
import os
import threading
import time
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent


def _bundled(name: str) -> Path:
    in_wheel = PACKAGE / f"_{name}"
    return in_wheel if in_wheel.is_dir() else PACKAGE.parent / name


STRATEGIES = _bundled("strategies")
EXPERIMENTS = _bundled("experiments")
PARTIAL_SUFFIX = ".onda-partial"
_PAUSES = (0.01, 0.05, 0.2, 0.5, 1.0, 1.0, 2.0)  # seconds


def move(source: Path, target: Path) -> None:
    """Windows refuses to replace a file while a virus scanner or a spreadsheet holds it open, so this tries again."""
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


def write_atomically(path: Path, content: bytes | str) -> None:
    """After a crash or on a full disk, `path` holds either the old content or the new."""
    data = content.encode("utf-8") if isinstance(content, str) else content
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}-{threading.get_ident()}{PARTIAL_SUFFIX}")
    try:
        with partial.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        move(partial, path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()
