"""What happens to code that does not compile: it runs as plain Python with one note, or `--compiled` refuses it."""

import contextlib
import sys
from collections.abc import Iterator

from ..errors import NotCompilable

_compiled_only = False
_told: set[str] = set()


@contextlib.contextmanager
def compiled_only(wanted: bool) -> Iterator[None]:
    """Encloses one command."""
    global _compiled_only
    before, _compiled_only = _compiled_only, wanted
    _told.clear()
    try:
        yield
    finally:
        _compiled_only = before


def allow_uncompiled(refusal: NotCompilable | None) -> None:
    if refusal and _compiled_only:
        raise refusal


def tell_once(note: str, subject: str = "") -> None:
    """Notes with the same subject count as one."""
    if (subject or note) not in _told:
        _told.add(subject or note)
        print(f"\rNote: {note}" if sys.stderr.isatty() else f"Note: {note}", file=sys.stderr, flush=True)


def tell_uncompiled(name: str, refusal: NotCompilable) -> None:
    tell_once(
        f"{name} runs uncompiled, as plain Python. Each of its decisions is typically 100 times slower, or more.\n"
        f"  {refusal.file}, line {refusal.line}: {refusal.source}\n  {refusal.hint}",
        str(refusal),
    )
