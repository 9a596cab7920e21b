"""The speed benchmark: python tests/benchmarks/speed.py [--long]. Run it on an idle machine, on Linux or macOS."""

import argparse
import dataclasses
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import peers

from onda_sim import Fork, Kind
from onda_sim.engine.forks import FORKED_DECISIONS
from onda_sim.engine.games import DECISIONS
from onda_sim.files import EXPERIMENTS, STRATEGIES
from onda_sim.formats.rules import Rules
from onda_sim.jobs.executors import Cores
from onda_sim.jobs.jobs import Job, as_seated
from onda_sim.jobs.runner import Runner
from onda_sim.players.bots import BotLoader
from onda_sim.players.importing import import_script

MANUAL = Path(__file__).parents[2] / "docs/strategies.md"
GREEDY = "greedy,greedy,greedy,greedy"
RATIOS = [  # of, to
    ("greedy", "C baseline"),
    ("a copy of greedy.py", "greedy"),
    ("greedy, 2 threads", "greedy"),
    ("random", "OpenSpiel"),
    ("random", "RLCard"),
    ("greedy", "bare bomb forks"),
    ("greedy", "the bombs study's forks"),
]


class Table:
    """Four copies of a player in fixed seats, played the way `onda simulate` plays them."""

    def __init__(self, player, games, threads=1, question=None):
        self.job = Job(
            (BotLoader().load(str(player)),) * 4, as_seated(range(4)), Rules(), 1, question and question.observer()
        )
        self.runner, self.games = Runner(Cores(threads), progress=False), games

    def __call__(self):
        self.job = dataclasses.replace(self.job, seed=self.job.seed + 1)
        totals = self.runner.play(self.job, self.games)
        decisions = totals[DECISIONS].total + (totals[FORKED_DECISIONS].total if self.job.observer else 0)
        self.decisions_a_round = decisions / totals[DECISIONS].n
        return decisions / totals.seconds


def timers_in(folder, only):
    example = folder / "example.py"
    example.write_text(re.search(r"```python\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)[1])
    bombs = import_script(EXPERIMENTS / "bombs.py").module
    found = {
        "C baseline": peers.c_baseline(folder),
        "greedy": Table("greedy", 200_000),
        "a copy of greedy.py": Table(shutil.copy(STRATEGIES / "greedy.py", folder / "renamed.py"), 200_000),
        "greedy, 2 threads": Table("greedy", 800_000, threads=2),
        "rate_move example": Table(example, 100_000),
        "expert": Table("expert", 6000),
        "bare bomb forks": Table("greedy", 100_000, question=Fork("bomb", Kind.BOMB, ~Kind.BOMB)),
        "the bombs study's forks": Table("greedy", 100_000, question=bombs.BOMB),
        "random": Table("random", 100_000),
        "OpenSpiel": peers.open_spiel(),
        "RLCard": peers.rlcard(),
    }
    for name in [name for name, timer in found.items() if timer is None]:
        print(f"{name} is not installed, and is left out.", file=sys.stderr)
    wanted = {name: timer for name, timer in found.items() if timer and re.search(only, name)}
    return {name: timer for name, timer in wanted.items() if timer()}  # a first go compiles


def throughput(folder, repeats, only):
    timers = timers_in(folder, only)
    order = random.Random(0)  # another in each lap, as a run's speed depends on what ran before it
    laps = [{name: timers[name]() for name in order.sample(list(timers), len(timers))} for _ in range(repeats)]
    speeds = {name: statistics.median(lap[name] for lap in laps) for name in timers}
    print("| Run | Decisions a second | Rounds a second |\n|---|---|---|")
    for name, timer in timers.items():
        speed = speeds[name]
        rounds = f"{speed / timer.decisions_a_round:,.0f}" if hasattr(timer, "decisions_a_round") else ""
        print(f"| {name} | {speed:,.0f} | {rounds} |")
    print("\n| Speed of | Over that of | Ratio | Quartiles of the laps |\n|---|---|---|---|")
    for one, other in RATIOS:
        if one in timers and other in timers:
            low, median, high = statistics.quantiles([lap[one] / lap[other] for lap in laps])
            print(f"| {one} | {other} | {median:.2f} | {low:.2f} to {high:.2f} |")


def command(title, words, folder, **environment):
    started, onda = time.perf_counter(), [sys.executable, "-P", "-m", "onda_sim", *words.split()]
    # A child's peak counts the process that it was forked from, so a small one starts it.
    peak = "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=sys.stderr);"
    peak += "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    found = subprocess.check_output(
        [sys.executable, "-S", "-c", peak, *onda], cwd=folder, env=os.environ | environment, stderr=subprocess.DEVNULL
    )
    megabytes = int(found) / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"| {title} | {time.perf_counter() - started:.2f} | {megabytes:.0f} |", flush=True)


def commands(folder, long):
    print("\n| Command | Seconds | Peak MB |\n|---|---|---|")
    small, cache = f"simulate --players {GREEDY} --games 1000", {"ONDA_CACHE_DIR": str(folder / "cache")}
    command("`onda --help`", "--help", folder)
    command("1,000 games, first compile", small, folder, **cache)
    command("1,000 games, warm", small, folder, **cache)
    for rounds in (10**6, 10**7, 10**8)[: 3 if long else 2]:
        command(f"{rounds:,} rounds", f"simulate --players {GREEDY} --fixed-seats --games {rounds // 4}", folder)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--long", action="store_true", help="also a hundred million rounds")
    parser.add_argument("--repeats", type=int, default=11)
    parser.add_argument("--only", default="", metavar="REGEX", help="only the runs with such names, and no commands")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        throughput(Path(name), args.repeats, args.only)
        if not args.only:
            commands(Path(name), args.long)
