import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from onda_sim import InputError
from onda_sim.formats.notation import card_names, parse_cards
from onda_sim.formats.position import position_json, read_whole_position
from onda_sim.formats.position_file import WholePosition
from onda_sim.formats.rules import RULE_KEYS, Rules

POSITION = {
    "hand": ["4b", "9a"],
    "jokers": ["3a"],
    "table": {"shape": "run", "length": 2, "low": 8},
    "tide": "low",
    "bomb": "B",
    "turned": True,
    "bombed": False,
    "others": [
        {"hand": 5, "jokers": 2, "passed": True},
        {"hand": 1, "jokers": 0, "passed": False, "score": -7, "shown": ["2b"]},
    ],
    "seen": ["8a", "9b"],
    "round": 2,
    "score": -4,
    "leader": 1,
    "trick": 2,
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
        ({"round": 4}, "from 0 to 3"),
        ({"leader": 3}, "from 0 to 2"),
        ({"others": [{"hand": 5, "jokers": 2, "shown": "1a"}]}, "shown: .* at most 0"),
        ({"others": [{"hand": 5, "jokers": 0, "shown": "9b 9b"}]}, "only two copies of 9b"),
        ({"hand": "4 9a"}, "suit of the 4 matters, as it could be part of bomb A"),
        ({"seen": "9 9 9 9"}, "only four cards of the value 9"),
        ({"seen": "16"}, "values go from 1 to 15"),
        ({"table": "8a 10b"}, "not a single, set, run or bomb"),
        ({"bomb": "G"}, "bomb: unknown value"),
        ({"tied": "high"}, "Did you mean 'tide'"),
    ],
)
def test_an_impossible_position_is_refused_with_its_cause(change, cause):
    with pytest.raises(InputError, match=cause):
        read_whole_position(POSITION | change, Rules())


@pytest.mark.parametrize(
    ("table", "seen", "values"),
    [
        ("8a 9b", [], [8, 9]),
        ("8a 9b", "8a 9b 2", [2, 8, 9]),
        ("8a 9b", [8, 9, 9], [8, 9, 9]),
        ("8 9", "8b", [8, 9]),
        ("8a 9j", "8b", [8, 8]),
        ("8-9", "9 9 9", [8, 9, 9, 9]),
    ],
)
def test_the_tables_cards_are_seen_once(table, seen, values):
    written = position_json(read_whole_position(POSITION | {"table": table, "seen": seen}, Rules()))
    assert written["table"] == POSITION["table"] and [int(name[:-1]) for name in written["seen"]] == values


@pytest.mark.parametrize(("hand", "rules"), [("4b 9 13", {}), ("4 4 5", {"bombs": [{"shape": "set", "length": 3}]})])
def test_suits_may_be_left_off_where_no_rule_asks_for_them(hand, rules):
    written = position_json(read_whole_position(POSITION | {"hand": hand, "bomb": "A"}, Rules().updated(rules)))
    assert [name[:-1] for name in written["hand"]] == hand.replace("b", "").split()


@pytest.mark.slow
@settings(max_examples=300)
@given(st.text("0123456789abAB ,;x²٣\n", max_size=12) | JUNK)
def test_fuzzed_cards_read_back_or_are_refused(typed):
    with contextlib.suppress(InputError):
        assert parse_cards(card_names(parse_cards(typed))) == parse_cards(typed)


@settings(max_examples=400)
@given(st.dictionaries(st.sampled_from(list(WholePosition.model_fields)), JUNK, max_size=2))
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


@pytest.mark.parametrize(("rules", "trick"), [({}, 3), ({"preset": "online"}, 0)])
def test_without_a_trick_the_bomb_card_tells_it_if_it_can(rules, trick):
    position = {"hand": ["4b"], "jokers": [], "bomb": "D"}
    assert read_whole_position(position, Rules().updated(rules)).now.trick == trick
