"""The table of strength in docs/players.md: each bundled player alone among copies of `expert`.

python tests/benchmarks/strength.py [PLAYER ..] [--games N] [--search-games N] [--threads T]

Neither training nor any fit draws this seed's deals.
"""

import argparse

from onda_sim import play
from onda_sim.players.listing import bundled_strategies

SEED = 2026
YARDSTICK = "expert"
TABLE_SIZES = (4, 2)
SEARCH = "search:rollouts=200"


def figures(player, size, games, threads):
    own = play([player] + [YARDSTICK] * (size - 1), games, seed=SEED, threads=threads).iloc[0]
    won = f"{100 * own.win_rate:.1f} ({100 * own.win_rate_low:.1f} to {100 * own.win_rate_high:.1f})"
    return f"{won} | {own.margin:+.2f} ± {(own.margin_high - own.margin_low) / 2:.2f}"


if __name__ == "__main__":
    everyone = [SEARCH if name == "search" else name for name in bundled_strategies() if name != YARDSTICK]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("players", nargs="*", default=everyone, metavar="PLAYER")
    parser.add_argument("--games", type=int, default=2000, help="at each table")
    parser.add_argument("--search-games", type=int, default=600)
    parser.add_argument("--threads", type=int, default=2)
    args = parser.parse_args()
    print("| Player | Games won of 4 players, % | Margin | Games won of 2 players, % | Margin |\n|---|---|---|---|---|")
    for name in args.players:
        count = args.search_games if name.startswith("search") else args.games
        print(
            f"| `{name}` | {' | '.join(figures(name, size, count, args.threads) for size in TABLE_SIZES)} |", flush=True
        )
