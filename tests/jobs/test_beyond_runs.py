"""What a run does for a failing, stuck or slow player, advice and stepped games do too."""

import json
import os
import signal
import time
from pathlib import Path

import pytest
from helpers import spawn

from onda_sim import Game, VectorGame, advise, play
from onda_sim.environment import env

POSITION = {"hand": ["4b", "9a", "11a"], "jokers": [], "table": None, "others": [{"hand": 3, "jokers": 1}]}
# It overflows only under rules that its trial does not play. Each test has its own number, as a distrust is cached.
LATE = """
def rate_move(view, move):
    big = 10**18 * (1 + 9 * (view.rules.out_bonus == 7))
    return move.cards_used + big % 7 * move.low + {}
"""
PLAIN = "import late\nclass Player:\n    rate_move = staticmethod(late.rate_move)\n"


def stepped(opponent, rules):
    games, seen = VectorGame(5, 3, rules=rules, opponents=opponent), []
    for _ in range(40):
        points, _ = games.step(games.action_mask.argmax(axis=1))
        seen.append((points.tolist(), games.observation.tolist()))
    return seen


@pytest.mark.slow
@pytest.mark.parametrize(
    "use",
    [
        lambda player, rules: Game(position=POSITION, rules=rules).ask(player),
        lambda player, rules: advise(POSITION, player=player, opponents=player, games=8, rules=rules).to_dict(),
        stepped,
    ],
    ids=["ask", "advise", "vector"],
)
def test_python_goes_on_where_compiled_code_stops(write, capsys, use):
    write("late.py", LATE.format(time.time_ns() % 10**9))
    found = use("late.py", {"out_bonus": 7})
    assert "64 bits" in capsys.readouterr().err
    assert found == use(write("plain.py", PLAIN), {"out_bonus": 7})


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="sends SIGINT")
def test_advice_names_a_stuck_player(write):
    write(
        "spin.py", "class Player:\n    def choose_move(self, view):\n        open('in', 'w')\n        while True: pass"
    )
    write("position.json", json.dumps(POSITION))
    process = spawn("advise", "position.json", "--player", "greedy", "--opponents", "spin.py", "--threads", 1)
    try:
        while not Path("in").exists() and process.poll() is None:
            time.sleep(0.1)
        process.send_signal(signal.SIGINT)
        assert "Stuck in strategy spin.py" in process.communicate(timeout=60)[1] and process.returncode == 130
    finally:
        process.kill()


ASKS_A_MODEL = """
import random

PARAMS = {"model": "model.py"}

class Player:
    def choose_move(self, view):
        moves = view.cheapest_moves()
        advice = view.params.model.choose_move(view)
        return advice if random.random() < 0.5 else moves[random.randrange(len(moves))]
"""


def test_lanes_share_no_generator_and_no_list(write):
    write("model.py", "def choose_actions(batch):\n    return batch.action_mask.argmax(axis=1)\n")
    players = [write("asks.py", ASKS_A_MODEL), "greedy"]
    assert play(players, 8, threads=1, rows="game").equals(play(players, 8, debug=True, rows="game"))


def test_without_a_seed_the_games_are_fresh():
    def first_deal(**seed):
        table = env()
        table.reset(**seed)
        return table.last()[0]["observation"].tobytes()

    assert first_deal() != first_deal() and first_deal(seed=3) == first_deal(seed=3)
    assert (VectorGame(4, seed=None).observation != VectorGame(4, seed=None).observation).any()
    assert (VectorGame(4).observation == VectorGame(4, seed=1).observation).all()
