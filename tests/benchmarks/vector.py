"""How fast Python drives games, on one core: `python tests/benchmarks/vector.py` (about a minute).

Times are CPU seconds, and each figure is the median of five turns, taken in rotation with OpenSpiel's.
"""

import argparse
import collections
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
import peers

from onda_sim import VectorGame, compare
from onda_sim.formats.rules import Rules
from onda_sim.jobs.jobs import Job, every_order
from onda_sim.jobs.plain_batches import play_batch
from onda_sim.players.bots import BotLoader

TURNS = 5
FIRST, SECOND = (
    np.random.default_rng(0).normal(size=shape).astype(np.float32)
    for shape in ((VectorGame.FEATURES, 64), (64, VectorGame.ACTIONS))
)


def stepping(size, steps, at_random=True, **options):
    """Random ids, or the first legal ones. Only `step` is timed, with its observations and masks."""
    games, rng = VectorGame(size, **options), np.random.default_rng(1)

    def timer():
        spent = 0.0
        for _ in range(steps):
            weights = rng.integers(1, 2**15, games.action_mask.shape, np.int16) if at_random else True
            actions = (games.action_mask * weights).argmax(axis=1)
            started = time.process_time()
            games.step(actions)
            spent += time.process_time() - started
        return size * steps / spent

    return timer


class Simple:
    def choose_move(self, view):
        return max(view.legal_moves(), key=lambda move: move.cards_used - 1.5 * move.jokers_used)


def counting(view):
    held = collections.Counter(card.value for card in view.hand)
    return max(view.legal_moves(), key=lambda move: move.cards_used - 1.5 * move.jokers_used - 0.01 * held[move.low])


def simple(view):
    try:  # keeps it from compiling
        return max(view.legal_moves(), key=lambda move: move.cards_used - 1.5 * move.jokers_used)
    except ValueError:
        return None


def two_layers(batch):
    ratings = np.maximum(batch.observation @ FIRST, 0) @ SECOND
    return np.where(batch.action_mask, ratings, -np.inf).argmax(axis=1)


def against_greedy(player, deals):
    bots = tuple(map(BotLoader().load, [player, "greedy", "greedy", "greedy"]))
    job = Job(bots, every_order(range(4)), Rules(), 1).compile()
    assert job.plain
    first = iter(range(0, 10**9, deals))
    play_batch(job, 10**9, 10**9 + 1)

    def timer():
        start, started = next(first), time.process_time()
        play_batch(job, start, start + deals)
        return 16 * deals / (time.process_time() - started)

    return timer


BY_IDS = '''
"""expert's move, made as its action id would make it."""

PARAMS = {"expert": "expert"}


def choose_move(view):
    move = view.params.expert.choose_move(view)
    for cheapest in view.cheapest_moves():
        same_formation = cheapest.shape == move.shape and cheapest.length == move.length and cheapest.low == move.low
        if cheapest.action == move.action and same_formation and cheapest.take == move.take:
            return cheapest
    return move


def choose_jokers(view):
    return view.params.expert.choose_jokers(view)
'''


def cost_of_ids(games):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "by_ids.py").write_text(BY_IDS)
        print(compare(Path(folder, "by_ids.py"), "expert", opponents=["expert"] * 3, games=games, seed=1).to_string())


def in_cpu_time(timer):
    def converted():
        wall, cpu = time.perf_counter(), time.process_time()
        return timer() * (time.perf_counter() - wall) / (time.process_time() - cpu)

    return converted


def speeds():
    decisions = {
        "VectorGame(4096)": stepping(4096, 60),
        "VectorGame(512)": stepping(512, 400),
        "VectorGame(512), first legal ids": stepping(512, 400, at_random=False),
        "VectorGame(512, reuse=True), first legal ids": stepping(512, 400, at_random=False, reuse=True),
        "VectorGame(4096), the learner's, against greedy": stepping(4096, 30, opponents="greedy"),
    }
    rounds = {
        "max over legal_moves()": against_greedy(simple, 300),
        "the same as a class Player": against_greedy(Simple, 300),
        "with a Counter of the hand": against_greedy(counting, 200),
        "two-layer numpy model": against_greedy(two_layers, 2048),
    }
    timers = decisions | rounds | ({"OpenSpiel": in_cpu_time(peer)} if (peer := peers.open_spiel()) else {})
    turns = [{name: timer() for name, timer in timers.items()} for _ in range(TURNS)]
    rate = {name: statistics.median(turn[name] for turn in turns) for name in timers}
    for name in [*decisions, *(["OpenSpiel"] if peer else [])]:
        ratio = f"  {rate[name] / rate['OpenSpiel']:.1f} x OpenSpiel" if peer else ""
        print(f"{name:50} {rate[name]:12,.0f} decisions a second{ratio}")
    for name in rounds:
        print(f"{name:50} {rate[name]:12,.0f} rounds a second against three greedy")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ids", type=int, metavar="GAMES", help="instead, what keeping to action ids costs expert")
    games = parser.parse_args().ids
    cost_of_ids(games) if games else speeds()
