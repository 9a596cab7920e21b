"""Strength and speed of `expert` and `search`, beside release 1's `expert`. Training never draws this seed's deals.

python tests/benchmarks/strength.py [speed] [expert] [styles] [search] [--games N] [--threads T]

The first three take about a minute each. `search` takes about half a second a game.
"""

import argparse
import statistics
from pathlib import Path

from onda_sim.engine.games import DECISIONS
from onda_sim.formats.settings import Settings
from onda_sim.study.one_table import OneTable
from onda_sim.study.standings import Standings

SEED = 2026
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
    standings, totals = play([player] + [RELEASE_1] * (size - 1), rules, games, threads)
    own, cost = standings.players[0], 1000 * totals.seconds * threads * size / totals[DECISIONS].total
    return percent(own.win_rate), f"{own.margin.value:+.2f} ± {own.margin.half_width:.2f}", f"{cost:.2g}"


def expert(args):
    row("Table", "`expert` wins", "Margin")
    for name, table in TABLES.items():
        row(name, *against_release_1("expert", *table, args.games or 40_000, args.threads)[:2])


def styles(args):
    row("Table", "`expert` wins", "Hardest style")
    for name, (size, rules) in TABLES.items():
        games = args.games or 3000
        found = {one: play(["expert"] + [one] * (size - 1), rules, games, args.threads)[0].players[0] for one in STYLES}
        hardest = min(found, key=lambda one: found[one].win_rate.value)
        row(name, percent(found[hardest].win_rate), f"`{hardest}`")


def search(args):
    """Every budget meets the same deals."""
    row("Player", "Table", "Wins", "Margin", "Mean ms a decision")
    for player in args.search.split(","):
        for size in (4, 2):
            row(f"`{player}`", f"{size} players", *against_release_1(player, size, {}, args.games or 200, args.threads))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, expert, styles, search)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", default=["speed", "expert"], metavar="PART")
    parser.add_argument("--games", type=int, help="at each table")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--search", default="search", help="as in search:rollouts=300,search")
    args = parser.parse_args()
    for name in args.parts:
        parts[name](args)
