"""Waits and speeds as ratios to another release, from one run on an idle Linux machine.

python tests/benchmarks/ratios.py ONDA [PART ..] [--c FILE] [--laps N]

ONDA is the `onda` command of that release, installed in an environment of its own. The parts are `overview`, `topics`,
`edit`, `players` and `greedy`. All take about a quarter of an hour.
"""

import argparse
import contextlib
import functools
import json
import os
import re
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import peers
import psutil
from speed import Table

from onda_sim.files import STRATEGIES

AUTHORS = (Path(__file__).parents[1] / "fixtures/benchmarks/authors.py").read_text(encoding="utf-8")
PRICES = re.compile("price|other ways")
EDITED_LINE = "rating += 0.25 * move.cards_used"


class Timing(NamedTuple):
    whole: float
    first_page: float
    megabytes: float  # of the main process, at most


class Release:
    """Runs one `onda` in a folder of its own, with a compile cache that starts empty."""

    def __init__(self, command, folder):
        self.command, self.folder = command, Path(tempfile.mkdtemp(dir=folder))
        self.environment = os.environ | {"ONDA_CACHE_DIR": str(self.folder / "cache")}
        self.output, self.errors, self.out = (self.folder / name for name in ("output.txt", "errors.txt", "run"))

    def time(self, words):
        started, first_page, peak = time.perf_counter(), None, 0
        with self.output.open("w") as output, self.errors.open("w") as errors:
            command = [*self.command, *words.split()]
            process = psutil.Popen(command, cwd=self.folder, env=self.environment, stdout=output, stderr=errors)
        while process.poll() is None:
            if first_page is None and (self.out / "report.html").exists():
                first_page = time.perf_counter() - started
            with contextlib.suppress(psutil.Error):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.05)
        if process.wait():
            raise SystemExit(self.errors.read_text())
        whole = time.perf_counter() - started
        return Timing(whole, first_page or whole, peak / 2**20)

    def study(self, name):
        shutil.rmtree(self.out, ignore_errors=True)  # or its checkpoint would answer
        return self.time(f"run {name} --out {self.out}")

    def half_widths(self):
        """Those of the last study's answer, and of the widest interval in its price lists."""
        report = json.loads((self.out / "report.json").read_text(encoding="utf-8"))
        lists = [block for block in report["blocks"] if block["kind"] == "bars" and PRICES.search(block["title"])]
        answer, prices = report["questions"][0]["worth"], [point for one in lists for point in one["points"]]
        return [max(one["high"] - one["low"] for one in some) / 2 for some in ([answer], prices)]

    def edit_and_compare(self, edit):
        assert EDITED_LINE in AUTHORS
        (self.folder / "mine.py").write_text(AUTHORS.replace(EDITED_LINE, f"rating += 0.25{edit} * move.cards_used"))
        return self.time("compare mine.py greedy --opponents expert,expert,expert --games 2000 --compiled").whole

    def thousand_rounds(self, player, lap):
        table = ",".join([player] * 4)
        self.time(f"simulate --players {table} --games 8000 --seed {lap} --fixed-seats --threads 1 --json")
        found = json.loads(self.output.read_text())
        return found["rounds"] / found["seconds"] / 1000


def row(title, ours, theirs, ratio=None):
    print(f"| {title} | {ours:.3g} | {theirs:.3g} | {ratio or ours / theirs:.2f} |", flush=True)


def laps(title, ours, theirs, count):
    """The two take turns. A first lap, which compiles, is left out."""
    pairs = [(ours(lap), theirs(lap)) for lap in range(count + 1)][1:]
    medians = map(statistics.median, zip(*pairs, strict=True))
    row(title, *medians, statistics.median(one / other for one, other in pairs))


def overview(ours, theirs, args):
    one, other = ours.study("overview"), theirs.study("overview")
    row("`onda run overview` from an empty cache, seconds", one.whole, other.whole)
    row("The same, until its first page", one.first_page, other.first_page)
    row("Its peak MB", one.megabytes, other.megabytes)


def topics(ours, theirs, args):
    one, other = ours.study("tide"), theirs.study("tide")
    row("`onda run tide` from an empty cache, seconds", one.whole, other.whole)
    row("Its peak MB", one.megabytes, other.megabytes)
    for name in ("tide", "jokers", "bombs"):
        for release in (ours, theirs) if name != "tide" else ():
            release.study(name)  # compiles what `tide` did not
        row(f"`onda run {name}`, warm, seconds", ours.study(name).whole, theirs.study(name).whole)
        for title, *widths in zip(("answer", "widest price"), ours.half_widths(), theirs.half_widths(), strict=True):
            row(f"Half the interval of its {title}", *widths)


def edit(ours, theirs, args):
    laps("From an edit to the result of `onda compare`, seconds", ours.edit_and_compare, theirs.edit_and_compare, 5)


def players(ours, theirs, args):
    for name in ("checklist", "expert"):
        timers = [functools.partial(release.thousand_rounds, name) for release in (ours, theirs)]
        laps(f"`{name}`, thousand rounds a second", *timers, args.laps)


def greedy(ours, theirs, args):
    copy = Table(shutil.copy(STRATEGIES / "greedy.py", ours.folder / "renamed.py"), 200_000)
    in_c = peers.c_baseline(ours.folder, args.c)
    title = "A copy of `greedy` against the C baseline, million decisions a second"
    laps(title, lambda _: copy() / 1e6, lambda _: in_c() / 1e6, args.laps)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (overview, topics, edit, players, greedy)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("onda", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts), metavar="PART")
    parser.add_argument("--c", type=Path, default=peers.BASELINE, metavar="FILE", help="another C baseline")
    parser.add_argument("--laps", type=int, default=15, metavar="N", help="for `players` and `greedy`")
    given = parser.parse_intermixed_args()
    commands = [sys.executable, "-P", "-m", "onda_sim"], [given.onda.absolute()]
    print("| Figure | Here | Compared with | Ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        for part in given.parts:
            parts[part](*(Release(command, name) for command in commands), given)
