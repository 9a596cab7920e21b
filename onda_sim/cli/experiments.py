"""`onda run` and `onda report`."""

import json
import textwrap
from argparse import Namespace
from pathlib import Path

from ..lab.experiment import redraw, run_experiment
from .shared import Output, settings_of


def run_command(args: Namespace) -> Output:
    out = Path(args.out) if args.out else None
    page, report = run_experiment(args.config, settings_of(args), out, args.scheduler, args.debug)
    if args.json:
        yield json.dumps({"report": str(page), "answers": report.data["answers"]})
        return
    for answer in report.data["answers"]:
        yield textwrap.fill(answer, 100, initial_indent="- ", subsequent_indent="  ")
    yield f"Report: {page}"


def report_command(args: Namespace) -> Output:
    page = redraw(Path(args.folder))
    yield json.dumps({"report": str(page)}) if args.json else f"Report: {page}"
