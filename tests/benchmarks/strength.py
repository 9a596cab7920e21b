"""Strength and speed of `expert` and `search`, beside release 1's `expert`. Training never draws this seed's deals.

python tests/benchmarks/strength.py [speed] [expert] [styles] [search] [--games N] [--threads T]

The first three take about a minute each. `search` takes about half a second a game.
"""

import argparse
import statistics
import time
from pathlib import Path

import numpy as np

from onda_sim.engine.games import DECISIONS
from onda_sim.formats.settings import Settings
from onda_sim.jobs.backends import Threads
from onda_sim.jobs.runner import Runner
from onda_sim.lab.one_table import OneTable
from onda_sim.lab.standings import Standings

SEED = 2026
BATCHES, T_OF_BATCHES = 25, 2.064  # Student's t for a 95% interval
RELEASE_1 = str(Path(__file__).parents[1] / "fixtures/release-1/expert.py")
STYLES = ["random", "greedy", "bomber", "miser", "surfer", "tidy"]
TABLES = {
    "2 players": (2, {}),
    "3 players": (3, {}),
    "4 players": (4, {}),
    "5 players": (5, {}),
    "4, `online`": (4, {"preset": "online"}),
    "2, `hand_size = 30`": (2, {"hand_size": 30}),
}


def play(players, rules, games, threads, seed=SEED):
    table = OneTable(players, Settings(games, None, seed, threads, rules), False, False)
    totals = table.play()
    return Standings(table.job, totals), totals


def percent(won):
    return f"{100 * won.value:.1f} ± {100 * won.half_width:.1f}"


def row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def speed(args):
    """Short runs in turn, so that a busy machine slows both alike."""
    pairs = [[play([one] * 4, {}, 4000, 1, seed)[1].seconds for one in (RELEASE_1, "expert")] for seed in range(12)]
    ratios = sorted(old / new for old, new in pairs)
    print(f"expert plays {16_000 / statistics.median(new for _, new in pairs):,.0f} rounds a second on one core:")
    print(f"{statistics.median(ratios):.2f} times release 1's ({ratios[1]:.2f} to {ratios[-2]:.2f})")


def against_release_1(player, size, rules, games, threads):
    own = play([player] + [RELEASE_1] * (size - 1), rules, games, threads)[0].players[0]
    return percent(own.win_rate), f"{own.margin.value:+.2f} ± {own.margin.half_width:.2f}"


def expert(args):
    row("Table", "`expert` wins", "Margin", "`master` wins", "Margin")
    for name, (size, rules) in TABLES.items():
        games = (args.games or 40_000) // (10 if "hand_size" in rules else 1)
        found = [against_release_1(player, size, rules, games, args.threads) for player in ("expert", "master")]
        row(name, *found[0], *found[1])


def styles(args):
    row("Table", "`expert` wins", "Hardest style")
    for name, (size, rules) in TABLES.items():
        games = args.games or 3000
        found = {one: play(["expert"] + [one] * (size - 1), rules, games, args.threads)[0].players[0] for one in STYLES}
        hardest = min(found, key=lambda one: found[one].win_rate.value)
        row(name, percent(found[hardest].win_rate), f"`{hardest}`")


def batches(player, size, games, threads):
    """Each batch of deals gives a share of games won and a margin. Every player meets the same batches."""
    job = OneTable([player] + [RELEASE_1] * (size - 1), Settings(seed=SEED), False, False).job
    runner, deals = Runner(Threads(threads), progress=False), max(games // BATCHES // size, 1)
    runner.play(job, 1)  # compiles
    started = time.process_time()
    played = [runner.play(job, deals, first_deal=batch * deals) for batch in range(BATCHES)]
    own = [Standings(job, totals).players[0] for totals in played]
    cost = 1000 * size * (time.process_time() - started) / sum(totals[DECISIONS].total for totals in played)
    return np.array([[100 * one.win_rate.value, one.margin.value] for one in own]), cost


def means(results, won=""):
    mean, half = results.mean(axis=0), T_OF_BATCHES * results.std(axis=0, ddof=1) / BATCHES**0.5
    return f"{mean[0]:{won}.1f} ± {half[0]:.1f}", f"{mean[1]:+.2f} ± {half[1]:.2f}"


def search(args):
    """The gains are over the row above, deal by deal."""
    row("Table", "Player", "Wins", "Margin", "Gain in wins", "Gain in margin", "Mean ms a decision")
    for size in args.sizes:
        before = None
        for player in ["expert", *args.search.split(",")]:
            results, cost = batches(player, size, args.games or 400, args.threads)
            gains = ("", "") if before is None else means(results - before, won="+")
            row(f"{size} players", f"`{player}`", *means(results), *gains, f"{cost:.2g}")
            before = results


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, expert, styles, search)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", default=["speed", "expert"], metavar="PART")
    parser.add_argument("--games", type=int, help="at each table")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--search", default="search", help="as in search:rollouts=300,search")
    parser.add_argument("--sizes", type=int, nargs="+", default=[4, 2], help="the tables of `search`")
    args = parser.parse_args()
    for name in args.parts:
        parts[name](args)
