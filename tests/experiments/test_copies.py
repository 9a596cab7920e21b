"""What `onda copy` and `onda run playbook` wrote with the second release. It imports the bundled helpers by name."""

import golden
import pytest

from onda_sim import Lab, read_playbook, run_experiment

FOLDER = golden.FIXTURES / "release-2"
pytestmark = pytest.mark.slow


@pytest.mark.parametrize("study", ["tide", "jokers"])
def test_a_copied_study_still_runs(tmp_path, study):
    config = {"study": str(FOLDER / "studies" / f"{study}.py"), "players": "greedy,greedy,greedy", "games": 300}
    tables = run_experiment(config, tmp_path)
    assert tables["effects"].n.sum() > 1000 and "counting_against_forking" in tables


def test_a_fitted_playbook_reads_and_plays_as_it_did():
    player = str(FOLDER / "fitted_playbook.py")
    assert golden.games_of(player) == golden.pinned("playbook")
    assert read_playbook(Lab(), player).lines[1].text.startswith("Turn the tide when you then play the best value")
