import pytest
from golden import FIXTURES
from helpers import lines

from onda_sim import play
from onda_sim.players.listing import bundled_strategies

pytestmark = pytest.mark.slow
SIMPLE = ["random", "greedy", "tidy", "surfer", "bomber", "miser"]


def test_expert_wins_nearly_every_game_against_three_greedy():
    assert play(["expert", "greedy", "greedy", "greedy"], 4000, seed=11).win_rate_low[0] > 0.92


def test_search_beats_the_expert_whose_choices_it_starts_from():
    assert play(["search:rollouts=200", "expert"], 400, seed=2026).margin_low[0] > 0


@pytest.mark.parametrize("other", SIMPLE)
@pytest.mark.parametrize(
    ("size", "rules", "floor"),
    [(2, {}, 0.96), (3, {}, 0.91), (5, {}, 0.81), (4, {"preset": "online"}, 0.83), (2, {"hand_size": 30}, 0.82)],
)
def test_expert_beats_every_simple_style(other, size, rules, floor):
    assert play(["expert:adapt=0"] + [other] * (size - 1), 400, seed=11, rules=rules).win_rate[0] > floor


@pytest.mark.parametrize("other", ["playbook", "checklist"])
@pytest.mark.parametrize("size", [2, 3, 5])
def test_expert_is_above_par_against_the_advice_for_people(other, size):
    assert play(["expert"] + [other] * (size - 1), 800, seed=11).win_rate_low[0] > 1 / size


@pytest.mark.parametrize(
    ("player", "size", "floor"), [("expert", 2, 0.6), ("expert", 4, 0.28), ("master", 2, 0.63), ("master", 4, 0.29)]
)
def test_the_network_beats_the_first_releases(player, size, floor):
    assert (
        play([player] + [str(FIXTURES / "release-1/expert_weights.npz")] * (size - 1), 8000, seed=11).win_rate[0]
        > floor
    )


@pytest.mark.parametrize("player", sorted(bundled_strategies()))
def test_every_bundled_strategy_passes_onda_check(onda, player):
    spec = "search:rollouts=16" if player == "search" else player
    assert "only legal moves in all 16 trials" in onda("check", spec, "--games", 20).out


def test_a_slow_strategy_is_checked_under_every_rule_in_few_games(onda, write):
    write("slow.py", "import time\ndef choose_move(view):\n    time.sleep(0.01)\n    return view.legal_moves()[0]\n")
    (found,) = lines(onda("check", "slow.py", "--json", "--threads", 1).out)
    assert len(found["trials"]) == 16 and sum(trial["games"] for trial in found["trials"]) < 16 * 20
