"""Five ratios of waits and speeds, each from one run on an idle Linux machine. All five take about six minutes.

python tests/benchmarks/ratios.py RELEASE [overview] [edit] [greedy] [expert] [--c FILE] [--laps N]

RELEASE is a checkout of the release to compare with. `overview` gives two of the ratios.
"""

import argparse
import contextlib
import os
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

import peers
import psutil
from speed import Table

from onda_sim.files import STRATEGIES

ROOT = Path(__file__).resolve().parents[2]
AUTHORS = (ROOT / "tests/fixtures/benchmarks/authors.py").read_text(encoding="utf-8")
EDITED_LINE = "rating += 0.25 * move.cards_used"


def row(title, ours, theirs, ratio):
    print(f"| {title} | {ours:,.1f} | {theirs:,.1f} | {ratio:.2f} |", flush=True)


class Checkout:
    """Runs the `onda` of one checkout, with a compile cache that starts empty."""

    def __init__(self, source, folder):
        self.folder = folder
        folder.mkdir()
        self.environment = os.environ | {"PYTHONPATH": str(source), "ONDA_CACHE_DIR": str(folder / "cache")}

    def start(self, words):
        command = [sys.executable, "-P", "-m", "onda_sim", *words.split()]
        with (self.folder / "output.txt").open("w") as output:
            return psutil.Popen(command, cwd=self.folder, env=self.environment, stdout=output, stderr=output)

    def finish(self, process):
        if process.wait():
            raise SystemExit((self.folder / "output.txt").read_text())

    def overview(self):
        """Seconds until the first page and until the end, and the most megabytes of its main process."""
        started, first_page, peak = time.perf_counter(), None, 0
        process = self.start("run overview --out run")
        while process.poll() is None:
            if first_page is None and (self.folder / "run/report.html").exists():
                first_page = time.perf_counter() - started
            with contextlib.suppress(psutil.Error):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.1)
        self.finish(process)
        whole = time.perf_counter() - started
        return first_page or whole, whole, peak / 2**20

    def edit_and_compare(self, edit):
        assert EDITED_LINE in AUTHORS
        (self.folder / "mine.py").write_text(AUTHORS.replace(EDITED_LINE, f"rating += 0.25{edit} * move.cards_used"))
        started = time.perf_counter()
        self.finish(self.start("compare mine.py greedy --opponents expert,expert,expert --games 2000 --compiled"))
        return time.perf_counter() - started


def overview(ours, release, args):
    (first_page, whole, peak), (_, theirs, their_peak) = ours.overview(), release.overview()
    row(
        "Seconds to a first page of a cold `overview`, and the release's whole run",
        first_page,
        theirs,
        first_page / theirs,
    )
    row("Seconds for that whole run", whole, theirs, whole / theirs)
    row("Its peak MB", peak, their_peak, peak / their_peak)


def laps(title, ours, theirs, count):
    """The two take turns. A first lap, which compiles, is left out."""
    pairs = [(ours(lap), theirs(lap)) for lap in range(count + 1)][1:]
    medians = map(statistics.median, zip(*pairs, strict=True))
    row(title, *medians, statistics.median(one / other for one, other in pairs))


def edit(ours, release, args):
    laps("Seconds from an edit to the result of `onda compare`", ours.edit_and_compare, release.edit_and_compare, 3)


def greedy(ours, release, args):
    copy = Table(shutil.copy(STRATEGIES / "greedy.py", ours.folder / "renamed.py"), 200_000)
    in_c = peers.c_baseline(ours.folder, args.c)
    laps(
        "Million decisions a second: a copy of `greedy`, and C",
        lambda _: copy() / 1e6,
        lambda _: in_c() / 1e6,
        args.laps,
    )


def expert(ours, release, args):
    def thousand_rounds(timer):
        return lambda _: timer() / timer.decisions_a_round / 1000

    today, first = Table("expert", 6000), peers.FirstRelease(peers.first_release(ours.folder), "expert", 3000)
    laps(
        "Thousand rounds a second: `expert`, and release 1.0's",
        thousand_rounds(today),
        thousand_rounds(first),
        args.laps,
    )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (overview, edit, greedy, expert)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("release", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts), metavar="PART")
    parser.add_argument("--c", type=Path, default=peers.BASELINE, metavar="FILE", help="another C baseline")
    parser.add_argument("--laps", type=int, default=25, metavar="N", help="for `greedy` and `expert`")
    given = parser.parse_intermixed_args()
    print("| Figure | Here | Compared with | Ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        checkouts = Checkout(ROOT, Path(name, "ours")), Checkout(given.release.resolve(), Path(name, "release"))
        for part in (part for key, part in parts.items() if key in given.parts):  # `overview` needs the empty caches
            part(*checkouts, given)
