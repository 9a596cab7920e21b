"""`onda run` and `onda report`."""

import json
import textwrap
from argparse import Namespace
from pathlib import Path

from .flags import USUAL, Commands
from .shared import Output, settings_of, typed_command


def declare(command: Commands) -> None:
    run = command("run", run_command, "run an experiment and write its report", *USUAL, "--precision", "--debug")
    run.add_argument("config", metavar="CONFIG", help="a TOML file, or a bundled config's name")
    run.add_argument("--out", metavar="DIR", help="the run folder (default: reports/<config's name>)")
    run.add_argument("--players", metavar="A,B,..", help="in place of the config's")
    run.add_argument("--table-size", metavar="N", help="repeat or cut the players, to fill a table of N")
    run.add_argument(
        "--resume", action="store_true", help="go on with plain Python too: you vouch that nothing it reads has changed"
    )
    run.add_argument("--scheduler", metavar="ADDRESS", help="play on a Dask cluster")

    command("report", report_command, "draw a run folder's report again, simulating nothing", "--json").add_argument(
        "folder", metavar="DIR"
    )


def run_command(args: Namespace) -> Output:
    from ..lab.experiment import run_experiment

    out = Path(args.out) if args.out else None
    options = {name: getattr(args, name) for name in ("players", "scheduler", "resume", "debug")}
    try:
        page, report = run_experiment(args.config, settings_of(args), out, **options)
    except KeyboardInterrupt as stop:
        flag = " --resume" if stop.args and not args.resume else ""
        raise KeyboardInterrupt(f"To go on from here: {typed_command(args)}{flag}") from None
    if args.json:
        yield json.dumps({"report": str(page), "answers": report.findings})
        return
    for answer in report.findings:
        yield textwrap.fill(answer, 100, initial_indent="- ", subsequent_indent="  ")
    yield f"Report: {page}"


def report_command(args: Namespace) -> Output:
    from ..lab.experiment import redraw

    page = redraw(Path(args.folder))
    yield json.dumps({"report": str(page)}) if args.json else f"Report: {page}"
