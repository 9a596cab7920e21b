import shlex

import pytest

from onda_sim.formats.rules import Rules
from onda_sim.players import trained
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


def test_expert_warns_once_outside_its_rules_and_gives_the_command(onda, monkeypatch):
    monkeypatch.setattr(trained, "_given", set())
    words = ["simulate", "--players", "expert,greedy,expert", "--games", 3, "--rule"]
    assert "Warning" not in onda(*words, "preset=online").err
    warning = onda(*words, "card_penalty=value").err
    assert warning.count("expert was not trained on card_penalty=value") == 1
    assert shlex.join(["onda", "train", "--rule", "card_penalty=value", "--table-size", "3"]) in warning


def test_advice_and_review_warn_of_their_judge(onda, write):
    rules = ["--rule", "card_penalty=3", "--rule", "rounds=1"]
    assert "not trained on card_penalty=3" in onda("advise", "--hand", "4b", "9a", "--games", 5, *rules).err
    write("game.jsonl", onda("replay", "--players", "greedy,greedy", "--json", *rules, "--rule", "card_penalty=4").out)
    assert "not trained on card_penalty=4" in onda("review", "game.jsonl", "--json", "--games", 5).err


def test_each_unknown_list_of_bombs_gets_its_own_warning(onda, monkeypatch):
    monkeypatch.setattr(trained, "_given", set())
    words = ["simulate", "--players", "expert,greedy", "--games", 2, "--rule"]
    lists = ["bombs=[{counts=[2, 2]}]", "bombs=[{counts=[2, 1]}]", "bombs=[{counts=[2, 2]}]"]
    assert ["not trained on these bombs" in onda(*words, bombs).err for bombs in lists] == [True, True, False]
