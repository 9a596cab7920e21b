"""Runs an experiment from its config to its report, and draws a finished one again."""

import dataclasses
import hashlib
import json
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..errors import InputError, OndaError, StrategyError
from ..files import EXPERIMENTS
from ..formats.config import Config, complete_config, load_config
from ..formats.parsing import located, plain_name
from ..formats.rules import rule_flag
from ..formats.settings import Settings
from ..jobs.backends import Threads
from ..jobs.checkpoints import Checkpoints
from ..jobs.failures import shell_command
from ..jobs.forecast import tell_if_long
from ..jobs.runner import Runner
from ..loading.importing import Script
from ..loading.inputs import one_run
from ..players.bots import BotLoader
from ..report.document import REPORT_FORMAT, Report
from ..runs.folder import CHECKPOINTS, MANIFEST, RunFolder, read_stored
from ..runs.publishing import Page, description_of, page_files, stop_refreshing, write_pages
from .lab import front_lab
from .sampling import EARLY_SHARE
from .scripts import load_study, run_study
from .trials import Roster, RunContext

_FEWEST_GAMES_TO_REPORT_EARLY = 4000


def _command(name: str, flags: Settings) -> str:
    """Without the flags that change no result."""
    given = [f"--{key}={value}" for key in ("games", "precision", "seed") if (value := getattr(flags, key)) is not None]
    rules = [f"--rule={rule_flag(key, value)}" for key, value in flags.rules.items()]
    return shell_command(["onda", "run", name, *(part for flag in given + rules for part in flag.split("=", 1))])


def _config_from(written: Mapping[str, Any], flags: Settings, roster: Roster) -> Config:
    """As if it were a file in the working folder, named after its study."""
    given = {plain_name(key): value for key, value in written.items()}
    if isinstance(given.get("players"), list | tuple):
        given["players"] = [roster.name_of(player) for player in given["players"]]
    with located("config"):
        return complete_config(Path(f"{Path(str(given.get('study'))).stem}.toml"), given, flags)


def _report(script: Script, config: Config, context: RunContext) -> Report:
    pages: dict[str, Page] = {}
    run_study(script, front_lab(config, context, pages))
    write_pages(pages, context)
    return pages[""].report


def _reports_early(script: Script, config: Config, folder: RunFolder) -> bool:
    """A run that goes on from an earlier one already has a page."""
    is_long = config.precision is not None or (config.games or 0) >= _FEWEST_GAMES_TO_REPORT_EARLY
    return getattr(script.module, "EARLY_REPORT", False) is True and is_long and "report.html" not in folder.files


def _report_early(script: Script, config: Config, context: RunContext) -> None:
    """The first deals of each job. The full pass goes on from their checkpoints."""
    roster = context.roster.copy()  # so that this pass takes no player's name
    try:
        _report(script, config, dataclasses.replace(context, roster=roster, written=set(), provisional=True))
    except StrategyError:
        raise
    except OndaError as error:  # it may only have had too few games
        print(f"There is no provisional report, as {error}\nThe run goes on.", file=sys.stderr)
    else:
        tell_if_long(context.runner.seconds / EARLY_SHARE, context.runner.shorter)
        print(
            f"A provisional report is ready, and the run goes on: {context.folder.path / 'report.html'}",
            file=sys.stderr,
        )


@one_run()
def run_experiment(
    named: str | Mapping[str, Any], flags: Settings, out: Path | None, scheduler: str | None = None, debug: bool = False
) -> tuple[Path, Report]:
    """`named` is a config's name, or the config itself. Returns the front page's path and content."""
    roster = Roster(BotLoader())
    config = load_config(named, flags) if isinstance(named, str) else _config_from(named, flags, roster)
    name = named if isinstance(named, str) else "config"
    command = _command(name, flags) if isinstance(named, str) else "onda_sim.run_experiment(..), with the config above"
    roster.home = Path() if config.path.parent == EXPERIMENTS else config.path.parent
    folder = RunFolder(out or Path("reports", config.path.stem))
    checkpoints = Checkpoints(folder.path / CHECKPOINTS)
    runner = Runner(Threads(config.threads), checkpoints, command)
    context = RunContext(folder, runner, roster, debug)
    with located(f"{name}: players"):
        digests = [(bot.digest, sorted(bot.sources.values())) for bot in map(context.bot, config.players)]
    script = context.study = load_study(config.script)
    # A bundled study is known by its name, so that a run goes on after an upgrade; each checkpoint has its own key.
    own_study = sorted(script.sources.values()) if config.script.parent != EXPERIMENTS else None
    identity = hashlib.sha256(json.dumps([config.identity(), digests, own_study], default=str).encode()).hexdigest()
    description = description_of(config, context, script.sources)
    if scheduler:
        from ..jobs.cluster import Cluster

        runner.backend = Cluster(scheduler)
    try:
        with folder.locked():
            folder.begin(identity, description, checkpoints.are_of_other_data())
            try:
                if _reports_early(script, config, folder):
                    _report_early(script, config, context)
                return folder.path / "report.html", _report(script, config, context)
            except BaseException:
                stop_refreshing(folder)
                raise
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
                files = page_files(name.removesuffix("report.json"), stored)
            except (LookupError, TypeError, ValueError, AttributeError) as error:
                raise InputError(
                    f"{path / name} is damaged ({error!r}). Run the experiment again to rewrite it."
                ) from None
            folder.write(files)
    return path / "report.html"
