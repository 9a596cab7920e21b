import pytest

from onda_sim import play
from onda_sim.players.strategies import bundled_strategies

OTHERS = sorted(set(bundled_strategies()) - {"expert", "search"})


@pytest.mark.parametrize(("player", "games", "floor"), [("expert", 2000, 0.80), ("search:rollouts=100", 200, 0.88)])
def test_the_strong_players_beat_three_greedy(player, games, floor):
    assert play([player, "greedy", "greedy", "greedy"], games, seed=11).win_rate_low[0] > floor


@pytest.mark.parametrize("other", OTHERS)
@pytest.mark.parametrize(("size", "rules"), [(2, {}), (3, {}), (5, {}), (4, {"preset": "online"})])
def test_expert_is_above_par_at_every_table(other, size, rules):
    assert play(["expert"] + [other] * (size - 1), 400, seed=11, rules=rules).win_rate_low[0] > 1 / size


@pytest.mark.parametrize("player", [*OTHERS, "expert", "search:rollouts=16"])
def test_every_bundled_strategy_passes_onda_check(onda, player):
    assert "only legal moves in all 14 trials" in onda("check", player, "--games", 20).out
