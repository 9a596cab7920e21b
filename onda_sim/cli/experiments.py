"""`onda run` and `onda report`."""

import textwrap
from argparse import Namespace
from pathlib import Path

from ..lab.experiment import redraw, run_experiment
from .shared import Output, settings_of, typed_command


def run_command(args: Namespace) -> Output:
    out = Path(args.out) if args.out else None
    options = {name: getattr(args, name) for name in ("players", "scheduler", "resume", "debug")}
    try:
        page, report = run_experiment(args.config, settings_of(args), out, **options)
    except KeyboardInterrupt as stop:
        flag = " --resume" if stop.args and not args.resume else ""
        raise KeyboardInterrupt(f"To go on from here: {typed_command(args)}{flag}") from None
    if args.json:
        yield {"report": str(page), "answers": report.findings}
        return
    for answer in report.findings:
        yield textwrap.fill(answer, 100, initial_indent="- ", subsequent_indent="  ")
    yield f"Report: {page}"


def report_command(args: Namespace) -> Output:
    page = redraw(Path(args.folder))
    yield {"report": str(page)} if args.json else f"Report: {page}"
