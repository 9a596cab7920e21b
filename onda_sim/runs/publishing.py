"""Writes a run's pages, and says in `run.json` what was run."""

from __future__ import annotations

import contextlib
import json
import platform
import re
from collections.abc import Mapping
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .. import __version__
from ..files import EXPERIMENTS, STRATEGIES
from ..formats.config import Config
from ..players.bots import Bot, relative_path, split_spec
from ..report.document import Report
from .folder import RunFolder

if TYPE_CHECKING:
    from ..lab.trials import RunContext, Trials

_REFRESH = re.compile(rb'<meta http-equiv="refresh"[^>]*>')
_PACKAGES = ("numba", "llvmlite", "numpy", "pandas", "matplotlib", "joblib", "scipy", "scikit-learn")


@dataclass(frozen=True)
class Page:
    """One report of a run, with the settings that its footer states."""

    report: Report
    trials: Trials
    config: Config


def source_hashes(sources: Mapping[Path, str], home: Path) -> dict[str, str]:
    def name(path: Path) -> str:
        return path.name if path.parent in (STRATEGIES, EXPERIMENTS) else relative_path(path, home)

    return {name(path): digest for path, digest in sources.items()}


def strategies_of(context: RunContext) -> dict[str, Any]:
    """The players of a run, except those that it wrote itself."""
    own = context.folder.path.resolve()
    return {
        spec: {"digest": bot.digest, "sha256": source_hashes(bot.sources, context.home)}
        for spec, bot in context.roster.bots.items()
        if not bot.strategy.script.path.is_relative_to(own) or own == context.home.resolve()
    }


def description_of(config: Config, context: RunContext, study_sources: Mapping[Path, str]) -> dict[str, Any]:
    packages = {name: metadata.version(name) for name in _PACKAGES}
    return {
        "command": context.runner.command,
        "config": config.resolved(),
        "strategies": strategies_of(context),
        "study_sha256": source_hashes(study_sources, context.home),
        "versions": {"onda_sim": __version__, "python": platform.python_version(), **packages},
    }


def _summary(bot: Bot) -> str:
    """The first line of its file, which says how it plays."""
    said = (bot.strategy.script.module.__doc__ or "").strip().partition("\n")[0]
    return f"A computer player. {said}".strip()


def _summaries(trials: Trials) -> dict[str, str]:
    """One for each strategy, whatever its parameters."""
    return {split_spec(name)[0]: _summary(trials.context.bot(name)) for name in trials.players}


def _about(page: Page, config: Config) -> dict[str, Any]:
    own, players, rules, folder = page.config, page.trials.players, page.trials.rules, page.trials.page
    seats = f"{len(players)} × {players[0]}" if len(set(players)) == 1 else ", ".join(players)
    if own.variants or own.table_sizes != (len(players),):
        seats = f"{', '.join(dict.fromkeys(players))}, at tables of {', '.join(map(str, own.table_sizes))}"
    changes = rules.changes()
    return {
        "setting": (
            f"Players: {seats}. Rules: the defaults{', with ' + '; '.join(changes) if changes else ''}. Some are "
            "assumed."
        ),
        "players": _summaries(page.trials),
        "assumptions": rules.assumptions(),
        "config": config.as_toml(),
        "command": page.trials.context.runner.command,
        "version": __version__,
        "folder": folder,
        **({"provisional": True} if page.trials.context.provisional else {}),
        "front_page": "../" * folder.count("/") + "report.html" if folder else None,
    }


def page_files(prefix: str, stored: dict[str, Any]) -> dict[str, bytes]:
    from ..report.page import draw

    files = draw(stored)
    if stored["about"].get("provisional"):  # a CSV file could not say so
        files = {name: content for name, content in files.items() if name.endswith(".html")}
    return {prefix + name: content for name, content in files.items()}


def stored_page(page: Page, config: Config) -> dict[str, Any]:
    return {**page.report.data, "about": _about(page, config)}


def write_pages(pages: Mapping[str, Page], context: RunContext) -> None:
    """The front page comes last, so that it never links to a page that is not there yet."""
    for prefix, page in reversed(list(pages.items())):
        stored = stored_page(page, pages[""].config)
        stored["about"]["pages"] = {folder: one.report.data["title"] for folder, one in pages.items()}
        context.write({f"{prefix}report.json": json.dumps(stored).encode(), **page_files(prefix, stored)})
    if not context.provisional:
        context.folder.finish(context.written, strategies_of(context))


def stop_refreshing(folder: RunFolder) -> None:
    """For provisional pages whose run has stopped."""
    for name in folder.files:
        with contextlib.suppress(OSError):
            if name.endswith(".html") and _REFRESH.search(page := (folder.path / name).read_bytes()):
                folder.write({name: _REFRESH.sub(b"", page, count=1)})
