import itertools
import random

import numpy as np
import pytest
import reference
from helpers import PATTERNS, tables_and_rules
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from onda_sim import Kind, legal_moves
from onda_sim.coach.choices import legal_choices
from onda_sim.formats.notation import card_names, move_json, parse_cards
from onda_sim.formats.position import read_own_position
from onda_sim.formats.rules import Rules
from onda_sim.game import movegen
from onda_sim.game.legality import legal
from onda_sim.game.moves import NO_MOVE
from onda_sim.game.random_move import draw_move


@st.composite
def positions(draw):
    players, rules = draw(tables_and_rules())
    rules["hand_size"] = reference.hand_size(rules, players)
    cards = random.Random(draw(st.integers(0, 10**6))).sample(reference.deck(rules), rules["hand_size"])
    pattern = draw(PATTERNS.filter(lambda one: max(reference.steps(one)) < rules["values"]))
    low = draw(st.integers(1, rules["values"] - max(reference.steps(pattern))))
    position = {
        "hand": cards[rules["jokers"] :],
        "jokers": cards[: rules["jokers"]],
        "table": draw(st.sampled_from([{**pattern, "low": low}] * 4 + [None])),
        "tide": draw(st.sampled_from(["high", "low"])),
        "bomb": draw(st.sampled_from("ABCDEFGH"[: len(rules["bombs"])] or [None])),
        "turned": draw(st.sampled_from([False, False, True])),
        "bombed": draw(st.sampled_from([False, False, True])),
    }
    return position, rules, read_own_position(position, Rules().updated(rules))


@pytest.mark.slow
@settings(max_examples=500)
@given(positions())
def test_the_listed_moves_are_the_references_each_once(drawn):
    position, rules, table = drawn
    listed = [reference.key(move_json(move)) for move in legal_choices(table)]
    assert sorted(listed) == sorted(map(reference.key, reference.legal_moves(position, rules)))


@settings(max_examples=120)
@given(positions(), st.integers(0, 10**6))
def test_legal_accepts_the_listed_moves_and_none_of_their_neighbours(drawn, seed):
    table, rng = drawn[2], random.Random(seed)
    listed = legal_choices(table)
    code_bits = [*range(22), 24, 25, *range(32, 63)]
    for move in rng.sample(listed, min(len(listed), 6)):
        assert legal(table, move)
        flipped = [(move[0] ^ 1 << bit, *move[1:]) for bit in code_bits]
        flipped += [(move[0], move[1] ^ 1 << bit, move[2]) for bit in range(63)]
        flipped += [(*move[:2], move[2] ^ 1 << bit) for bit in range(63)]
        mixed = [
            tuple(rng.choice(listed)[word] if rng.random() < 0.5 else move[word] for word in range(3))
            for _ in range(30)
        ]
        for other in flipped + mixed:
            assert bool(legal(table, other)) == (other in listed), other


@settings(max_examples=100)
@given(positions())
def test_cheapest_moves_make_each_formation_once_with_the_fewest_jokers(drawn):
    table, room = drawn[2], np.empty((movegen.MOST_LISTED, 3), np.int64)
    cheapest = [
        tuple(row) for row in room[: movegen.list_cheapest(table, Kind.ANY, 3, False, room.ctypes.data)].tolist()
    ]
    fewest = {}
    for move in map(move_json, legal_choices(table)):
        name = tuple(move.get(part) for part in ("action", "shape", "length", "low", "take"))
        fewest[name] = min(fewest.get(name, 9), len(move.get("jokers", [])))
    found = [
        (tuple(move.get(part) for part in ("action", "shape", "length", "low", "take")), len(move.get("jokers", [])))
        for move in map(move_json, cheapest)
    ]
    assert sorted(found, key=repr) == sorted(fewest.items(), key=repr)
    assert all(legal(table, move) for move in cheapest)


def test_joker_choices_are_the_distinct_combinations():
    cards, room = ["1a", "1a", "1b", "7b", "15a", "15b", "15b"], np.empty((99, 3), np.int64)
    for size in range(4):
        count = movegen.list_choices(parse_cards(cards), size, room.ctypes.data)
        found = [tuple(card_names(choice)) for choice in room[:count, 1].tolist()]
        assert found == list(dict.fromkeys(itertools.combinations(cards, size)))


@pytest.mark.slow
def test_the_largest_move_list_fits_its_room():
    jokers = ["6a", "8b", "10a"]
    position = {"hand": reference.without(reference.deck({"values": 15}), jokers), "jokers": jokers}
    rules = {"jokers_after_turn": True, "bombs": [{"shape": "run", "length": 6}]}
    count = len(legal_moves({**position, "table": {"shape": "run", "length": 6, "low": 10}}, rules=rules))
    assert 30_000 < count < movegen.MOST_LISTED - movegen.MOST_FAMILIES - 3


def test_a_worked_position():
    position = {"hand": ["4b", "9a"], "jokers": ["3a"], "table": {"shape": "run", "length": 2, "low": 8}, "bomb": "A"}
    moves = legal_moves(position)
    assert list(zip(moves.action, moves.low.fillna(0), strict=True)) == [
        ("pass", 0), ("play", 9), ("turn", 3), ("bomb", 3), ("bomb", 4), ("bomb", 8), ("bomb", 9),
    ]  # fmt: skip


@settings(max_examples=100)
@given(positions(), st.sampled_from([Kind.ANY, ~Kind.PASS, Kind.WILD, Kind.TURN]))
def test_evenly_spread_luck_draws_each_legal_move_once(drawn, kinds):
    table, room = drawn[2], np.empty((movegen.MOST_LISTED, 3), np.int64)
    listed = [tuple(row) for row in room[: movegen.list_moves(table, kinds, room.ctypes.data)].tolist()]
    assume(len(listed) < 150)
    lucks = [(2 * index + 1 << 63) // len(listed) for index in range(len(listed))] or [0]
    found = [draw_move(table, kinds, luck, room.ctypes.data) for luck in lucks]
    assert sorted(found) == (sorted(listed) or [(NO_MOVE, 0, 0)])


def test_a_list_takes_numpys_integers_for_an_index():
    room = np.zeros((2, 3), np.int64)
    movegen.put(room.ctypes.data, np.int64(1), (7, 8, 9))
    assert movegen.get(room.ctypes.data, np.int64(1)) == (7, 8, 9) and room.tolist() == [[0, 0, 0], [7, 8, 9]]


def test_a_thrifty_list_keeps_whole_leads_and_jokers_at_the_better_end():
    def listed(thrifty, **position):
        table = read_own_position({"hand": ["4a", "5b", "9a"], "jokers": ["2a"], **position}, Rules())
        room = np.empty((movegen.MOST_LISTED, 3), np.int64)
        count = movegen.list_cheapest(table, Kind.PLAY, 1, thrifty, room.ctypes.data)
        return {(move["shape"], move["length"], move["low"]) for move in map(move_json, room[:count].tolist())}

    leads = listed(True)
    assert {("run", 2, 4), ("single", 1, 9)} <= leads < listed(False)
    assert not {("single", 1, 4), ("single", 1, 5)} & leads
    pair = {"shape": "run", "length": 2, "low": 6}
    assert listed(False, table=pair, tide="high") == {("run", 2, 8), ("run", 2, 9)}
    assert listed(True, table=pair, tide="high") == {("run", 2, 9)}
