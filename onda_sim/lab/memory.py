"""How much more memory this process can take."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

import psutil

_CGROUPS = Path("/sys/fs/cgroup")
_MEMBERSHIP = Path("/proc/self/cgroup")


def _limit_files() -> Iterator[Path]:
    """Of this process's control group and of each above it: Slurm and systemd set their limits on the way down."""
    lines = _MEMBERSHIP.read_text().splitlines() if _MEMBERSHIP.exists() else []
    for _, controllers, group in (line.split(":", 2) for line in lines):
        own = Path(group.lstrip("/"))
        if not controllers:
            yield from (_CGROUPS / one / "memory.max" for one in (own, *own.parents))
        elif "memory" in controllers.split(","):
            yield from (_CGROUPS / "memory" / one / "memory.limit_in_bytes" for one in (own, *own.parents))


def free_bytes() -> int:
    """The least of what the machine has free, and of what a control group or `ulimit -v` still allows."""
    process, room = psutil.Process(), [psutil.virtual_memory().available]
    for path in _limit_files():
        with contextlib.suppress(OSError, ValueError):  # there is no such file, or it says "max"
            room.append(int(path.read_text()) - process.memory_info().rss)
    if hasattr(psutil, "RLIMIT_AS") and (limit := process.rlimit(psutil.RLIMIT_AS)[0]) != psutil.RLIM_INFINITY:
        room.append(limit - process.memory_info().vms)
    return max(min(room), 0)
