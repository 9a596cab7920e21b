"""What we are measured against. Each function returns a timer, or None if its peer is not installed.

A timer plays for a moment on one core, and returns its decisions a second.
"""

import importlib.util
import json
import random
import shutil
import subprocess
import time
from pathlib import Path

BASELINE = Path(__file__).with_name("baseline.c")
C_FLAGS = ["-O3", "-march=native"]


def c_baseline(folder, source=BASELINE):
    if not (compiler := shutil.which("cc")):
        return None
    program = folder / "baseline"
    subprocess.run([compiler, *C_FLAGS, source, "-o", program], check=True)

    def timer():
        found = json.loads(subprocess.check_output([program, "800000"]))
        return found["rounds_per_s"] * found["decisions"]

    return timer


def open_spiel(games=400, rollouts=50):
    """Random Dou Dizhu rollouts in C++, as its tree search makes them. Its dealing is not timed; ours is."""
    if not importlib.util.find_spec("pyspiel"):
        return None
    import pyspiel

    game, rng = pyspiel.load_game("dou_dizhu"), random.Random(1)

    def advance(state, until):
        steps = 0
        while not until(state):
            state.apply_action(rng.choice(state.legal_actions()))
            steps += 1
        return steps

    dealt = [game.new_initial_state() for _ in range(games)]
    for state in dealt:
        advance(state, lambda one: not one.is_chance_node())
    # The rollouts do not count their moves, so the same deals are played once more here.
    decisions = rollouts * sum(advance(state.clone(), pyspiel.State.is_terminal) for state in dealt * 5) / 5
    one_simulation = pyspiel.MCTSBot(game, pyspiel.RandomRolloutEvaluator(rollouts, 1), 2.0, 1, 100, False, 1, False)

    def timer():
        started = time.perf_counter()
        for state in dealt:
            one_simulation.mcts_search(state)
        return decisions / (time.perf_counter() - started)

    return timer


def rlcard(games=15):
    """Its bare Dou Dizhu game, without the encoding of observations."""
    if not importlib.util.find_spec("rlcard"):
        return None
    from rlcard.games.doudizhu import Game

    game, rng = Game(), random.Random(1)

    def timer():
        started, decisions = time.perf_counter(), 0
        for _ in range(games):
            state, _ = game.init_game()
            while not game.is_over():
                state, _ = game.step(rng.choice(list(state["actions"])))
                decisions += 1
        return decisions / (time.perf_counter() - started)

    return timer
