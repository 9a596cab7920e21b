import golden
import pytest

from onda_sim.players.strategies import bundled_strategies


@pytest.mark.slow
@pytest.mark.parametrize("player", [*sorted(bundled_strategies()), "release-1-expert"])
def test_a_seed_plays_the_pinned_games(player):
    assert golden.games_of(player) == golden.pinned(player)


@pytest.mark.slow
@pytest.mark.parametrize("study", golden.STUDIES)
def test_a_small_run_gives_the_pinned_tables(study):
    assert golden.tables_of(study) == golden.pinned(study)
