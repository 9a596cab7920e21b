"""Runs an experiment from its config to its report, and draws a finished one again."""

import contextlib
import dataclasses
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..errors import InputError, OndaError, StrategyError
from ..files import EXPERIMENTS
from ..formats.config import Config, complete_config, find_config, load_config
from ..formats.parsing import located, plain_name
from ..formats.rules import rule_flag
from ..formats.settings import Settings, listed_players
from ..jobs.checkpoints import Checkpoints
from ..jobs.executors import Cores
from ..jobs.failures import shell_command
from ..jobs.runner import Runner
from ..players.importing import Script, is_bundled
from ..report.document import REPORT_FORMAT, Report
from ..report.folder import CHECKPOINTS, MANIFEST, RunFolder, read_stored
from .lab import Lab
from .publishing import begin, page_files, stop_refreshing, write_pages
from .run import Roster, Run
from .scripts import load_study, run_study

_FEWEST_GAMES_TO_REPORT_EARLY = 4000


def _command(name: str, flags: Settings, players: list[str]) -> str:
    """The command of a run, without the flags that change no result."""
    given: dict[str, object] = {"--players": ",".join(players) or None, "--table-size": flags.table_size}
    given |= {"--games": flags.games, "--precision": flags.precision, "--seed": flags.seed}
    words = [word for flag, value in given.items() if value is not None for word in (flag, str(value))]
    rules = [word for key, value in flags.rules.items() for word in ("--rule", rule_flag(key, value))]
    return shell_command(["onda", "run", name, *words, *rules])


def _read_config(named: str | Mapping[str, Any], flags: Settings, players: Any, roster: Roster) -> tuple[Config, str]:
    """A config, and the command that runs it. One that is a dict counts as a file in the working folder."""
    listed = [] if players is None else [roster.name_of(player) for player in listed_players(players)]
    if isinstance(named, str):
        if not (listed or is_bundled(find_config(named))):  # typed players are relative to the working folder
            roster.home = find_config(named).parent
        return load_config(named, flags, listed), _command(named, flags, listed)
    given = {plain_name(key): value for key, value in named.items()}
    if isinstance(given.get("players"), list | tuple):
        given["players"] = [roster.name_of(player) for player in given["players"]]
    with located("config"):
        config = complete_config(Path(f"{Path(str(given.get('study'))).stem}.toml"), given, flags, listed)
    return config, "onda_sim.run_experiment(..), with the config above"


def _report(script: Script, config: Config, run: Run) -> Report:
    lab = Lab(run=run, config=config)
    run_study(script, lab)
    write_pages(run)
    return lab.report


def _reports_early(script: Script, config: Config, folder: RunFolder) -> bool:
    """Whether a first, short pass pays. A run that goes on from an earlier one already has a page."""
    is_long = config.precision is not None or (config.games or 0) >= _FEWEST_GAMES_TO_REPORT_EARLY
    return getattr(script.module, "EARLY_REPORT", False) is True and is_long and "report.html" not in folder.files


def _report_early(script: Script, config: Config, run: Run, checkpoints: Checkpoints) -> None:
    """Reports on the first deals of each job. The full pass goes on from their checkpoints."""
    runner = dataclasses.replace(run.runner, checkpoints=Checkpoints(checkpoints.folder, checkpoints.resume, "early"))
    early = dataclasses.replace(run, runner=runner, roster=run.roster.copy(), pages={}, written=set(), provisional=True)
    try:
        _report(script, config, early)
    except StrategyError:
        raise
    except OndaError as error:  # it may only have had too few games
        print(f"There is no provisional report, as {error}\nThe run goes on.", file=sys.stderr)
    else:
        print(f"A provisional report is ready, and the run goes on: {run.folder.path / 'report.html'}", file=sys.stderr)


def run_experiment(
    named: str | Mapping[str, Any],
    flags: Settings,
    out: Path | None,
    *,
    players: Any = None,
    scheduler: str | None = None,
    resume: bool = False,
    debug: bool = False,
) -> tuple[Path, Report]:
    """Run a config, given by its name or as a dict. Returns the front page's path and content.

    If it is interrupted, and only `resume` would go on from there, the `KeyboardInterrupt` has that as its argument.
    """
    roster = Roster()
    config, command = _read_config(named, flags, players, roster)
    folder = RunFolder(out or Path("reports", config.path.stem))
    checkpoints = Checkpoints(folder.path / CHECKPOINTS, resume)
    with located(f"{named if isinstance(named, str) else 'config'}: players"):
        for name in config.players:
            roster.bot(name)
    script, runner = load_study(config.script), Runner(Cores(config.threads), checkpoints, command)
    # A bundled study writes no player's file, so it can be one call, which no edit meanwhile disturbs.
    run = Run(runner, roster, folder, debug, script, in_call=config.script.parent == EXPERIMENTS)
    with contextlib.ExitStack() as stack:
        if scheduler:
            from ..jobs.cluster import Cluster

            runner.executor = cluster = Cluster(scheduler)
            stack.callback(cluster.disconnect)
        stack.callback(runner.executor.close)
        stack.enter_context(folder.locked())
        begin(run, config, may_go_on=resume or not checkpoints.has_plain)
        try:
            if _reports_early(script, config, folder):
                _report_early(script, config, run, checkpoints)
            return folder.path / "report.html", _report(script, config, run)
        except BaseException as error:
            stop_refreshing(folder)
            if isinstance(error, KeyboardInterrupt) and checkpoints.has_plain:
                raise KeyboardInterrupt("resume") from None
            raise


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
