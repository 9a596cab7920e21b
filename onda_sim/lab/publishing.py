"""Writes a run's pages, and says in `run.json` what was run."""

import contextlib
import dataclasses
import hashlib
import json
import platform
import re
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..formats.config import Config
from ..jobs.jobs import RESULTS_VERSION
from ..players.bots import relative_path, split_spec
from ..players.importing import Sources, is_bundled
from ..report.folder import RunFolder
from ..version import VERSION
from .run import Run

if TYPE_CHECKING:
    from .lab import Lab

_REFRESH = re.compile(rb'<meta http-equiv="refresh"[^>]*>')
_PACKAGES = ("numba", "llvmlite", "numpy", "pandas", "matplotlib", "joblib", "scipy")


def _hashes(sources: Sources, home: Path) -> dict[str, str]:
    return {path.name if is_bundled(path) else relative_path(path, home): digest for path, digest in sources.items()}


def _strategies(run: Run) -> dict[str, Any]:
    """The players of a run, except those that it wrote itself."""
    own, home = run.folder.path.resolve(), run.roster.home
    return {
        spec: {"digest": bot.digest, "sha256": _hashes(bot.sources, home)}
        for spec, bot in run.roster.bots.items()
        if own == home.resolve() or not any(path.resolve().is_relative_to(own) for path in bot.sources)
    }


def begin(run: Run, config: Config, may_go_on: bool = True) -> None:
    """Take over a run's folder. If it holds the results of other code or settings, they move to `earlier/`."""
    study = run.study.sources if run.study else {}
    players = [(bot.digest, sorted(bot.sources.values())) for bot in run.roster.bots.values()]
    identity = json.dumps([RESULTS_VERSION, config.identity(), players, sorted(study.values())], default=str)
    packages = {name: metadata.version(name) for name in _PACKAGES}
    description = {
        "command": run.runner.command,
        "config": config.resolved(),
        "strategies": _strategies(run),
        "study_sha256": _hashes(study, run.roster.home),
        "versions": {"onda_sim": VERSION, "python": platform.python_version(), **packages},
    }
    run.folder.begin(hashlib.sha256(identity.encode()).hexdigest(), description, may_go_on)


def _about(page: "Lab") -> dict[str, Any]:
    run, own, players = page.shared, page.config, page.players
    seats = f"{len(players)} × {players[0]}" if len(set(players)) == 1 else ", ".join(players)
    if own.variants or own.table_sizes != (len(players),):
        seats = f"{', '.join(dict.fromkeys(players))}, at tables of {', '.join(map(str, own.table_sizes))}"
    changes, sizes = page.rules.sentences(), own.table_sizes if page.players == own.players else [len(players)]
    rules = f"your rules. {' '.join(changes)}" if changes else "the default rules."
    bots = {name: run.roster.bots.get(name) or page.bot(name) for name in players}
    return {
        "setting": f"Players: {seats}. Some rules are assumed.",
        "table": f"For a table of {', '.join(map(str, sizes))} players, under {rules}",
        "switched_off": page.rules.switched_off,
        "players": {
            split_spec(name)[0]: f"A computer player. {bot.summary}".replace("`", "").strip()
            for name, bot in bots.items()
        },
        "assumptions": page.rules.assumptions(),
        "config": run.pages[""].config.as_toml(),
        "command": run.runner.command,
        "version": VERSION,
        "folder": page.folder,
        "provisional": run.provisional,
        "front_page": "../" * page.folder.count("/") + "report.html" if page.folder else None,
        "pages": {folder: lab.report.data["title"] for folder, lab in run.pages.items()},
    }


def page_files(prefix: str, stored: dict[str, Any]) -> dict[str, bytes]:
    """The HTML and CSV files of a stored page."""
    from ..report.page import draw

    files = draw(stored)
    if stored["about"].get("provisional"):  # a CSV file could not say so
        files = {name: content for name, content in files.items() if name.endswith(".html")}
    return {prefix + name: content for name, content in files.items()}


def write_pages(run: Run) -> None:
    """Write every page. The front page comes last, so that it never links to one that is not there yet."""
    for prefix, page in reversed(list(run.pages.items())):
        stored = {**page.report.data, "about": _about(page)}
        run.write({f"{prefix}report.json": json.dumps(stored).encode(), **page_files(prefix, stored)})
    if not run.provisional:
        run.folder.finish(run.written, _strategies(run))


def save_pages(run: Run, folder: Path) -> Path:
    """Write the pages of a run so far, and the files beside them, as another run folder. Returns its front page."""
    with RunFolder(folder).locked() as target:
        saved = dataclasses.replace(run, folder=target, written=set())
        begin(saved, run.pages[""].config)
        saved.write({name: (run.folder.path / name).read_bytes() for name in run.written})
        write_pages(saved)
    return target.path / "report.html"


def stop_refreshing(folder: RunFolder) -> None:
    """Keeps the provisional pages of a run that has stopped from reloading themselves."""
    for name in folder.files:
        with contextlib.suppress(OSError):
            if name.endswith(".html") and _REFRESH.search(page := (folder.path / name).read_bytes()):
                folder.write({name: _REFRESH.sub(b"", page, count=1)})
