import shlex

import pytest

from onda_sim.formats.rules import Rules
from onda_sim.players.trained import ORDINARY_BOMBS, unknown_rules

KNOWN = {"players": [2, 3], "hand_size": [10, 12], "bombs": ORDINARY_BOMBS}


@pytest.mark.parametrize(
    ("rules", "players", "unknown"),
    [
        ({"hand_size": 10, "rounds": 9, "bombs": [{"shape": "set", "length": 3}]}, 2, []),
        ({"hand_size": {"2": 20}}, 3, []),
        ({"hand_size": 11, "turns": False}, 4, ["hand_size=11", "turns=false", "4 players"]),
        ({"bombs": [{"counts": [2, 2]}]}, 2, ["these bombs"]),
    ],
)
def test_which_rules_are_unknown(rules, players, unknown):
    assert unknown_rules(KNOWN, Rules().updated(rules), players) == unknown


def test_a_users_own_trained_player_gets_one_note_and_the_command(onda, write):
    write("mine.py", "from greedy import choose_move\nTRAINED_ON = {'out_bonus': [0, 1]}")
    words = ["simulate", "--players", "mine.py,greedy,mine.py", "--games", 3, "--rule"]
    assert "not trained" not in onda(*words, "out_bonus=1").err
    note = onda(*words, "out_bonus=2").err
    assert note.count("mine was not trained on out_bonus=2") == 1
    assert shlex.join(["onda", "train", "--rule", "out_bonus=2", "--table-size", "3"]) in note
