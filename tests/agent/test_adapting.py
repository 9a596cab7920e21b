"""`expert`, `master` and `search` learn the rules in force."""

import concurrent.futures
from pathlib import Path

import pytest
from helpers import ADAPTED, OWNERS_RULES

from onda_sim import Game, Lab, VectorGame, advise, play, run_experiment
from onda_sim.agent import adapting
from onda_sim.agent.train import adapting as lessons
from onda_sim.agent.train.training import Training
from onda_sim.formats.rules import Rules
from onda_sim.jit import cache
from onda_sim.players.bots import BotLoader
from onda_sim.players.trained import seated_under

SMALL = {"hand_size": 5, "card_penalty": "value", "rounds": 1}


@pytest.mark.slow
def test_at_an_owners_table_the_adapted_expert_beats_two_shipped_ones():
    assert play(f"{ADAPTED},expert:adapt=0,expert:adapt=0", 3000, rules=OWNERS_RULES).win_rate_low[0] > 0.55


@pytest.mark.parametrize(
    ("rules", "known"),
    [
        ({"preset": "online", "hand_size": 10, "out_bonus": 3}, True),
        ({"bombs": []}, True),
        ({"hand_size": 30}, False),
        ({"values": 8}, False),
        ({"jokers": 0}, False),
        ({"bombs": [{"shape": "single"}]}, False),
    ],
)
def test_which_rules_need_no_training(rules, known):
    assert adapting.knows(Rules().updated(rules)) == known


@pytest.mark.slow
def test_every_way_to_seat_a_player_gives_it_the_weights_that_the_run_folder_keeps(write):
    write("study.py", "def study(lab):\n    lab.play()")
    run_experiment({"study": "study.py", "players": "expert:adapt=1,greedy", "games": 2}, "out", rules=SMALL)
    (kept,) = Path("out/weights").glob("*.npz")

    def results(player):
        games, position = VectorGame(20, 2, rules=SMALL, opponents=player), Game(2, rules=SMALL).position()
        return (
            play([player, "greedy"], 40, rules=SMALL).score[0],
            [Game(2, seed, SMALL).ask(player) for seed in range(10)],
            [games.step(games.action_mask.argmax(axis=1))[0].tolist() for _ in range(9)],
            advise(position, player=player, opponents=player, games=20, rules=SMALL).margin.tolist(),
            Lab([player, "greedy"], 40, rules=SMALL).whatif(never="low == 1").gain,
        )

    adapted, shipped = results("expert:adapt=1"), results("expert:adapt=0")
    assert adapted == results(kept) and all(one != other for one, other in zip(adapted, shipped, strict=True))
    search = seated_under(BotLoader().load("search:adapt=1"), Rules().updated(SMALL), 2)
    assert {one.adapted for one in search.family()} == {kept.read_bytes()}


@pytest.mark.slow
def test_ctrl_c_two_at_once_and_a_damaged_cache_lose_nothing(tmp_path, monkeypatch):
    rules, played, run = Rules().updated(SMALL), [], Training.run
    unbroken = lessons.adapted_weights(rules, 2, 2)

    def counted(training, title):
        for entry in run(training, title):
            played.append(training.progress.generation)
            yield entry
            if played == [1]:
                raise KeyboardInterrupt

    monkeypatch.setattr(Training, "run", counted)
    monkeypatch.setattr(cache, "_folder", lambda: tmp_path)
    with pytest.raises(KeyboardInterrupt):
        lessons.adapted_weights(rules, 2, 2)
    with concurrent.futures.ThreadPoolExecutor(2) as pool:
        assert set(pool.map(lambda _: lessons.adapted_weights(rules, 2, 2), range(2))) == {unbroken}
    assert played == [1, 2]
    next(tmp_path.glob("*.weights")).write_bytes(b"damaged")
    assert lessons.adapted_weights(rules, 2, 2) == unbroken
