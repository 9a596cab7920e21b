import contextlib
import json

import pytest
from helpers import ROOT
from hypothesis import given, settings
from hypothesis import strategies as st

from onda_sim import InputError, play
from onda_sim.players.bots import BotLoader, split_spec

LOADER = BotLoader()


def test_parameters_are_read_like_their_defaults():
    bot = LOADER.load("Search:Rollouts=1e3:trust=5:others=greedy")
    assert (bot.parameters["rollouts"], bot.parameters["trust"], bot.parameters["others"].label) == (
        1000,
        5.0,
        "greedy",
    )
    assert split_spec(r"C:\games\mine.py:x=1") == (r"C:\games\mine.py", {"x": "1"})


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("gredy", "Did you mean 'greedy'"),
        ("search:rollout=3", "Did you mean 'rollouts'"),
        ("search:rollouts=2.5", "whole number"),
        ("tidy:card_worth=nan", "expected a number"),
        ("greedy:without=passes", "unknown value"),
        ("missing.py", "there is no file"),
    ],
)
def test_a_wrong_player_is_refused(spec, message):
    with pytest.raises(InputError, match=message):
        LOADER.load(spec)


@settings(max_examples=300)
@given(
    st.lists(
        st.sampled_from(["miser", "alarm", "without", "turns", ":", "=", "1", ".py", "/", "~", "\0"])
        | st.text(max_size=3),
        max_size=7,
    )
)
def test_fuzzed_players_load_or_are_refused(parts):
    with contextlib.suppress(InputError):
        bot = LOADER.load("".join(parts))
        assert LOADER.load(bot.spec(ROOT)).digest == bot.digest


@pytest.mark.parametrize(
    ("ban", "gone"), [("turns", "action == 'turn'"), ("bombs", "action == 'bomb'"), ("wilds", "jokers_used > 0")]
)
def test_a_player_without_a_mechanic_never_uses_it(ban, gone):
    moves = play([f"random:without={ban}", "random"], 100, rows="decision").query(gone)
    assert set(moves.player) == {1}


def test_a_tuned_file_of_format_1_still_loads():
    path = ROOT / "tests/fixtures/tidy.tuned.json"
    bot = LOADER.load(str(path))
    assert bot.strategy.script.path.name == "tidy.py" and bot.parameters == json.loads(path.read_text())["params"]


@pytest.mark.parametrize("number", ["NaN", "Infinity"])
def test_a_tuned_file_holds_only_finite_numbers(write, number):
    with pytest.raises(InputError, match="odd.json: params: card_worth: expected a number"):
        LOADER.load(write("odd.json", f'{{"format": 1, "strategy": "tidy", "params": {{"card_worth": {number}}}}}'))
