"""The strength benchmark: python tests/benchmarks/strength.py. Training and tuning never draw this seed's deals."""

import argparse

from onda_sim.engine.games import DECISIONS
from onda_sim.formats.settings import Settings
from onda_sim.study.one_table import OneTable
from onda_sim.study.standings import Standings

SEED, THREADS = 2026, 2
WEAKER = ["random", "greedy", "bomber", "miser", "surfer", "tidy"]
TABLES = {"2 players": (2, {}), "3 players": (3, {}), "5 players": (5, {}), "4, `online`": (4, {"preset": "online"})}
BUDGETS = [":rollouts=100", ":rollouts=400", ""]


def alone(player, other, size, rules, games):
    """Its share of the games won among copies of another, and the table's milliseconds for each of its decisions."""
    table = OneTable([player] + [other] * (size - 1), Settings(games, None, SEED, THREADS, rules), False, False)
    totals = table.play()
    won = Standings(table.job, totals).players[0].win_rate
    return won, 1000 * totals.seconds * THREADS * size / totals[DECISIONS].total


def percent(won):
    return f"{100 * won.value:.1f} ± {100 * won.half_width:.1f}"


def curve(games):
    print("| Player | Against 3 `greedy` | Against 3 `expert` | ms a decision |\n|---|---|---|---|")
    for player in ["expert", *(f"search{budget}" for budget in BUDGETS)]:
        weak, _ = alone(player, "greedy", 4, {}, 100_000 if player == "expert" else games // 4)
        strong, cost = alone(player, "expert", 4, {}, games)
        print(f"| `{player}` | {percent(weak)} | {percent(strong)} | {cost:.2g} |", flush=True)


def other_tables(games):
    print(f"\n| Player | Against | {' | '.join(TABLES)} |\n|{'---|' * (2 + len(TABLES))}")
    for player, count in (("expert", 20_000), ("search", games // 60)):
        lowest = [
            min(((alone(player, other, *table, count)[0], other) for other in WEAKER), key=lambda one: one[0].value)
            for table in TABLES.values()
        ]
        cells = [f"{percent(won)} (`{other}`)" for won, other in lowest]
        print(f"| `{player}` | its hardest simple style | {' | '.join(cells)} |", flush=True)
    cells = [percent(alone("search", "expert", *table, games // 5)[0]) for table in TABLES.values()]
    print(f"| `search` | `expert` | {' | '.join(cells)} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--games", type=int, default=1600, help="for each budget against expert; the rest scale with it"
    )
    games = parser.parse_args().games
    curve(games)
    other_tables(games)
