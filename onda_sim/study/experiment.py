"""Runs an experiment from its config to its report, and draws a finished one again."""

import hashlib
import json
import platform
from importlib import metadata
from pathlib import Path
from typing import Any

from .. import __version__
from ..errors import InputError
from ..files import EXPERIMENTS, STRATEGIES
from ..formats.config import Config, load_config
from ..formats.parsing import located
from ..formats.rules import rule_flag
from ..formats.settings import Settings
from ..jobs.backends import Threads
from ..jobs.checkpoints import Checkpoints
from ..jobs.failures import shell_command
from ..jobs.runner import Runner
from ..players.bots import BotLoader, relative_path
from ..report.document import REPORT_FORMAT, Report
from .folder import CHECKPOINTS, MANIFEST, RunFolder, read_stored
from .lab import Lab, Page
from .sampling import SampleSize
from .scripts import load_study, run_study
from .trials import RunContext, Trials

_PACKAGES = ("numba", "llvmlite", "numpy", "pandas", "matplotlib", "joblib", "scipy", "scikit-learn")


def _command(name: str, flags: Settings) -> str:
    """Without the flags that change no result."""
    given = [f"--{key}={value}" for key in ("games", "precision", "seed") if (value := getattr(flags, key)) is not None]
    rules = [f"--rule={rule_flag(key, value)}" for key, value in flags.rules.items()]
    return shell_command(["onda", "run", name, *(part for flag in given + rules for part in flag.split("=", 1))])


def _hashes(sources: dict[Path, str], home: Path) -> dict[str, str]:
    def name(path: Path) -> str:
        return path.name if path.parent in (STRATEGIES, EXPERIMENTS) else relative_path(path, home)

    return {name(path): digest for path, digest in sources.items()}


def _strategies(context: RunContext) -> dict[str, Any]:
    own = context.folder.path.resolve()
    return {
        spec: {"digest": bot.digest, "sha256": _hashes(bot.sources, context.home)}
        for spec, bot in context.bots.items()
        if not bot.strategy.script.path.is_relative_to(own) or own == context.home.resolve()
    }


def _about(page: Page, config: Config, command: str) -> dict[str, Any]:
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
        "assumptions": rules.assumptions(),
        "config": config.as_toml(),
        "command": command,
        "version": __version__,
        "front_page": "../" * folder.count("/") + "report.html" if folder else None,
    }


def _page_files(prefix: str, stored: dict[str, Any]) -> dict[str, bytes]:
    from ..report.page import draw  # matplotlib is slow to import, and a run should start at once

    return {prefix + name: content for name, content in draw(stored).items()}


def run_experiment(
    name: str, flags: Settings, out: Path | None, scheduler: str | None = None, debug: bool = False
) -> tuple[Path, Report]:
    """Returns the front page's path and content."""
    config, loader = load_config(name, flags), BotLoader()
    home = Path() if config.path.parent == EXPERIMENTS else config.path.parent
    folder, command = RunFolder(out or Path("reports", config.path.stem)), _command(name, flags)
    runner = Runner(Threads(config.threads), Checkpoints(folder.path / CHECKPOINTS), command)
    context = RunContext(folder, runner, home, debug, loader)
    with located(f"{name}: players"):
        digests = [(bot.digest, sorted(bot.sources.values())) for bot in map(context.bot, config.players)]
    script = load_study(config.script)
    settled = {key: value for key, value in config.resolved().items() if key not in ("title", "games")}
    # A bundled study is known by its name, so that a run goes on after an upgrade; each checkpoint has its own key.
    own_study = sorted(script.sources.values()) if config.script.parent != EXPERIMENTS else None
    identity = hashlib.sha256(json.dumps([settled, digests, own_study], default=str).encode()).hexdigest()
    versions = {
        "onda_sim": __version__,
        "python": platform.python_version(),
        **{one: metadata.version(one) for one in _PACKAGES},
    }
    description = {
        "command": command,
        "config": config.resolved(),
        "strategies": _strategies(context),
        "study_sha256": _hashes(script.sources, home),
        "versions": versions,
    }
    if scheduler:
        from ..jobs.cluster import Cluster

        runner.backend = Cluster(scheduler)
    try:
        with folder.locked():
            folder.begin(identity, description)
            size = SampleSize(config.games, config.precision)
            front = Page(Report(config.title), Trials(config.players, config.rules, context, config.seed, size), config)
            pages = {"": front}
            run_study(script, Lab(front.report, front.trials, config, pages))
            for prefix, page in reversed(pages.items()):
                stored = {**page.report.data, "about": _about(page, config, command)}
                context.write({f"{prefix}report.json": json.dumps(stored).encode(), **_page_files(prefix, stored)})
            folder.finish(context.written, _strategies(context))
            return folder.path / "report.html", front.report
    finally:
        runner.backend.close()


def redraw(path: Path) -> Path:
    if not (path / MANIFEST).is_file():
        raise InputError(f"{path} is not a run folder: it has no {MANIFEST}")
    with RunFolder(path).locked() as folder:
        pages = [name for name in folder.files if Path(name).name == "report.json"]
        if not pages:
            raise InputError(
                f"the run in {path} has not finished. To go on: {folder.manifest.get('command')}, with this --out"
            )
        for name in pages:
            stored = read_stored(path / name, REPORT_FORMAT)
            try:
                files = _page_files(name.removesuffix("report.json"), stored)
            except (LookupError, TypeError, ValueError, AttributeError) as error:
                raise InputError(
                    f"{path / name} is damaged ({error!r}). Run the experiment again to rewrite it."
                ) from None
            folder.write(files)
    return path / "report.html"
