import golden
import pytest

from onda_sim.jobs.jobs import RESULTS_VERSION
from onda_sim.players.listing import bundled_strategies


@pytest.mark.slow
@pytest.mark.parametrize("player", [*sorted(bundled_strategies()), "release-1-expert"])
def test_a_seed_plays_the_pinned_games(player):
    assert golden.games_of(player) == golden.pinned(player)


@pytest.mark.slow
@pytest.mark.parametrize("study", golden.STUDIES)
def test_a_small_run_gives_the_pinned_tables(study):
    assert golden.tables_of(study) == golden.pinned(study)


def test_the_version_of_the_results_rises_with_the_pinned_games():
    """Checkpoints of other games must not be added to. After pinning games again, raise `RESULTS_VERSION`."""
    assert {2: "9e38dd37551df974"}[RESULTS_VERSION] == golden.digest_of_games()
