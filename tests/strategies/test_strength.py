import pytest
from golden import FIXTURES

from onda_sim import play
from onda_sim.players.strategies import bundled_strategies

OTHERS = sorted(set(bundled_strategies()) - {"expert", "master", "search"})


@pytest.mark.parametrize(("player", "games", "floor"), [("expert", 20000, 0.95), ("search:rollouts=100", 800, 0.90)])
def test_the_strong_players_beat_three_greedy(player, games, floor):
    assert play([player, "greedy", "greedy", "greedy"], games, seed=11).win_rate_low[0] > floor


@pytest.mark.parametrize("other", [name for name in OTHERS if name != "playbook"])
@pytest.mark.parametrize(
    ("size", "rules", "floor"),
    [(2, {}, 0.96), (3, {}, 0.91), (5, {}, 0.81), (4, {"preset": "online"}, 0.83), (2, {"hand_size": 30}, 0.82)],
)
def test_expert_beats_every_simple_style(other, size, rules, floor):
    assert play(["expert"] + [other] * (size - 1), 400, seed=11, rules=rules).win_rate[0] > floor


@pytest.mark.parametrize("size", [2, 3, 5])
def test_expert_is_above_par_against_the_playbook(size):
    assert play(["expert"] + ["playbook"] * (size - 1), 400, seed=11).win_rate_low[0] > 1 / size


@pytest.mark.parametrize(
    ("player", "size", "floor"), [("expert", 2, 0.6), ("expert", 4, 0.28), ("master", 2, 0.63), ("master", 4, 0.29)]
)
def test_the_network_beats_the_first_releases(player, size, floor):
    assert play([player] + [str(FIXTURES / "release-1/expert.py")] * (size - 1), 8000, seed=11).win_rate[0] > floor


@pytest.mark.parametrize("player", [*OTHERS, "expert", "master", "search:rollouts=16"])
def test_every_bundled_strategy_passes_onda_check(onda, player):
    assert "only legal moves in all 16 trials" in onda("check", player, "--games", 20).out
