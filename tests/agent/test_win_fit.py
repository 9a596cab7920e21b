import pytest

from onda_sim.agent.train import win_fit
from onda_sim.game.win_chance import FITTED, win_chance


@pytest.mark.parametrize(
    ("players", "rules"), [(2, {}), (4, {}), (3, {"card_penalty": 2, "out_bonus": 3, "rounds": 3})]
)
def test_the_chance_to_win_is_calibrated(players, rules):
    games = win_fit.played("expert:adapt=0", players, rules, 2500, seed=7)
    assert win_fit.calibration_error(games, FITTED) < 0.02
    assert win_fit.calibration_error(games, FITTED._replace(spreads=(2.0,) * 4)) > 0.03
    left = games.rules.rounds - 1
    one_by_one = [win_chance(games.totals[0, 1].tolist(), games.rules, seat, left, 1) for seat in range(players)]
    assert games.chances(FITTED)[0, 1] == pytest.approx(one_by_one)


def test_the_fit_finds_the_constants_again_from_a_bad_start(monkeypatch):
    monkeypatch.setattr(win_fit, "FITTED", FITTED._replace(spreads=(2.0,) * 4))
    games = win_fit.played("expert", 4, {}, 2500, seed=8)
    assert abs(games.chances(win_fit.fit([games])) - games.chances(FITTED)).mean() < 0.02
