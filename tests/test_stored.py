"""What users stored with an earlier release opens whole. Run folders, reports and games are tested elsewhere."""

import json
import pickle
import shutil

import pytest
from golden import FIXTURES
from helpers import lines

from onda_sim import Game, play

RELEASE = FIXTURES / "release-3"
TRAINED = "agent/beats_tidy.py"
SCORES = json.loads((RELEASE / "scores.json").read_text())


@pytest.mark.slow
@pytest.mark.parametrize("player", sorted(SCORES.keys() - {TRAINED}))
def test_a_fitted_trained_or_tuned_player_plays_the_games_that_it_played_then(player):
    assert play([RELEASE / player, "greedy", "greedy"], 60).score[0] == SCORES[player]


@pytest.mark.slow
def test_a_trained_player_is_todays_expert_with_the_stored_weights():
    players = RELEASE / TRAINED, f"{RELEASE}/agent/beats_tidy.npz:to_win=false", "expert:to_win=false"
    stored, by_weights, shipped = (play([one, "greedy", "greedy"], 60).score[0] for one in players)
    assert stored == by_weights != shipped and abs(stored - SCORES[TRAINED]) < 0.5


@pytest.mark.parametrize("file", ["release-2/agent/adapted_expert.npz", "release-3/agent/beats_tidy.npz"])
def test_a_file_of_weights_is_a_player(file):
    trained, shipped = (
        play([name, "greedy", "greedy", "greedy"], 200).win_rate[0] for name in (FIXTURES / file, "expert")
    )
    assert trained > 0.7 and trained != shipped


@pytest.mark.parametrize("file", ["record.jsonl", "one-seat.jsonl"])
def test_a_record_opens_with_all_its_moves(file):
    first_game = [one for one in lines((RELEASE / file).read_text()) if one["game"] == 0]
    game = Game.from_record(first_game)
    assert len(game.history) == sum(len(one["deal"]) + len(one["moves"]) for one in first_game)


def test_a_pickled_game_goes_on():
    game = pickle.loads((RELEASE / "game.pickle").read_bytes())
    assert game.history
    while not game.over:
        game.step(game.ask("greedy"))


@pytest.mark.slow
def test_a_training_checkpoint_is_matched_by_its_opponents_name(onda, write):
    shutil.copy(RELEASE / "agent/beats_tidy.checkpoint.npz", ".")
    words = ["train", "--generations", 1, "--games", 8, "--out", "beats_tidy", "--against"]
    assert "other settings" in onda(*words, "greedy", status=2).err
    assert "Going on from generation 2" in onda(*words, "tidy").err
