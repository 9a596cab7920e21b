import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from onda_sim import InputError
from onda_sim.formats.notation import card_names, parse_cards
from onda_sim.formats.position import POSITION_KEYS, position_json, read_whole_position
from onda_sim.formats.rules import RULE_KEYS, Rules

POSITION = {
    "hand": ["4b", "9a"],
    "jokers": ["3a"],
    "table": {"shape": "run", "length": 2, "low": 8},
    "tide": "low",
    "bomb": "B",
    "turned": True,
    "bombed": False,
    "others": [{"hand": 5, "jokers": 2, "passed": True}, {"hand": 1, "jokers": 0, "passed": False}],
    "seen": ["8a", "9b"],
}
WORDS = st.sampled_from(
    ["7a", "run", "set", "high", "A", "shape", "length", "low", "lows", "hand", "jokers", "passed", "suits"]
)
JUNK = st.recursive(
    st.none() | st.booleans() | st.integers(-3, 20) | st.integers() | st.floats() | st.text(max_size=8) | WORDS,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(WORDS, inner, max_size=4),
    max_leaves=8,
)


def test_a_position_reads_back_as_written():
    assert position_json(read_whole_position(POSITION, Rules())) == POSITION


@pytest.mark.parametrize("typed", ["7A 7b, 12a", "12a;7b  7a", "7a7b12a", ["7 A", " 07b", "12A,"]])
def test_cards_can_be_typed_as_people_do(typed):
    assert card_names(parse_cards(typed)) == ["7a", "7b", "12a"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"hand": "9b 9b"}, "only two copies of 9b"),
        ({"hand": []}, "at least one card"),
        ({"hand": ["16a"]}, "values go from 1 to 15"),
        ({"hand": ["7c"]}, "'7c' is not a card"),
        ({"hand": [f"{value}a" for value in range(1, 12)]}, "11 cards are more than the 10"),
        ({"jokers": "1a 1b 2a"}, "each player 2, not 3"),
        ({"jokers": None}, "whole deal of 12"),
        ({"table": {"shape": "run", "length": 3, "low": 14}}, "low: expected a whole number from 1 to 13"),
        ({"table": None}, "nobody can have passed"),
        ({"others": [{"hand": 2, "passed": True}]}, "all have passed"),
        ({"others": [{"hand": 0}]}, "others, entry 1: hand"),
        (
            {"seen": [f"{value}b" for value in range(1, 16)] + [f"{value}a" for value in range(1, 16)]},
            "more than the 36",
        ),
        ({"bomb": "G"}, "bomb: unknown value"),
        ({"tied": "high"}, "Did you mean 'tide'"),
    ],
)
def test_an_impossible_position_is_refused_with_its_cause(change, cause):
    with pytest.raises(InputError, match=cause):
        read_whole_position(POSITION | change, Rules())


@settings(max_examples=300)
@given(st.text("0123456789abAB ,;x²٣\n", max_size=12) | JUNK)
def test_fuzzed_cards_read_back_or_are_refused(typed):
    with contextlib.suppress(InputError):
        assert parse_cards(card_names(parse_cards(typed))) == parse_cards(typed)


@settings(max_examples=400)
@given(st.dictionaries(st.sampled_from(POSITION_KEYS), JUNK, max_size=2))
def test_fuzzed_positions_read_back_or_are_refused(changes):
    try:
        written = position_json(read_whole_position(POSITION | changes, Rules()))
    except InputError:
        return
    assert position_json(read_whole_position(written, Rules())) == written


@settings(max_examples=300)
@given(st.dictionaries(st.sampled_from(RULE_KEYS), JUNK, max_size=2))
def test_fuzzed_rules_read_back_or_are_refused(changes):
    try:
        rules = Rules().updated(changes)
    except InputError:
        return
    assert Rules().updated(rules.to_table()) == rules
