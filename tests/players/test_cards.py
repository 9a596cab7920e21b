"""A card as a player, against a plain reading of its format."""

import json
import re

import pytest
import tomli_w
from helpers import tables_and_rules
from hypothesis import given, settings
from hypothesis import strategies as st

from onda_sim import PASS, Game, play, review
from onda_sim.formats.card import CardFile
from onda_sim.players.bots import card_bot
from onda_sim.players.cards import worded
from onda_sim.players.joker_ways import WAYS
from onda_sim.view.facts import FACTS

TESTS = st.sampled_from(
    "leading; not leading; action == 'turn'; action in ['play', 'bomb']; action != 'pass'; jokers_used <= 1; "
    "from_best < 3; not breaks_group; rival_jokers == 0; shortest_hand <= 4; (length > 1 or low > 7); "
    "cards_shed >= hand_cards - 3; (rivals == 1 or jokers_after == 0)".split("; ")
)
ENTRIES = TESTS | st.sampled_from(
    "jokers_spent; -length; from_best; groups_after; low - length; hand_cards".split("; ")
)
CARD = """
[[lines]]
say = "Bomb whenever you can."
when = "action == 'bomb'"

[[lines]]
when = "action == 'play' and jokers_used == 0"
"""


def by_the_format(view, conditions, order):
    def value(text, move):
        return eval(text, {name: getattr(view.facts(move), name) for name in FACTS if name in text})

    moves = list(view.cheapest_moves())
    fitting = [[move for move in moves if not view.hand_after(move)]]
    fitting += [[move for move in moves if value(condition, move)] for condition in conditions]
    chosen = next(filter(None, fitting), moves if view.leading else [PASS])
    return min(chosen, key=lambda move: [value(entry, move) for entry in order])


@settings(max_examples=25)
@given(
    tables_and_rules(),
    st.lists(st.lists(TESTS, min_size=1, max_size=3).map(" and ".join), max_size=4),
    st.lists(ENTRIES, max_size=4),
    st.sampled_from(list(WAYS)),
)
def test_the_compiled_player_follows_any_card_under_any_rules(table, conditions, order, way):
    written = {"jokers": {"way": way}, "lines": [{"when": one} for one in conditions], "ties": {"order": order}}
    player, game = card_bot(worded(CardFile.read(written)), "card"), Game(table[0], rules=table[1] | {"rounds": 1})
    while not game.over:
        choice = game.ask(player)
        assert game.choosing_jokers or choice == by_the_format(game.view(), conditions, order)
        game.step(choice)


@pytest.mark.parametrize(
    ("way", "laid"),
    [("singles", "5a 12a"), ("low_singles", "5a 12a"), ("loose", "5a 12a"), ("middle", "7a 8a"), ("ends", "1a 15a")],
)
def test_a_way_lays_down_what_it_says(write, way, laid):
    position = {"hand": "1a 3a 3b 5a 7a 8a 9a 10a 12a 14a 14b 15a"}
    card = write("mine.toml", f"lines = []\n[jokers]\nway = '{way}'")
    assert Game(position=position).ask(card).to_json()["jokers"] == laid.split()


def test_short_of_singles_the_smallest_group_is_broken():
    position = {"hand": "1a 3a 3b 6a 7a 8a 9a 11a 11a 11b 11b 15a"}
    assert Game(position=position).ask("checklist").to_json()["jokers"] == ["3a", "3b"]


def test_skip_leaves_a_line_out_and_a_copy_plays_as_the_bundled_card(onda, write):
    write("two.toml", CARD)
    write("one.toml", CARD.split("\n\n")[1])
    onda("copy", "checklist")
    scores = {
        one: play([one, "greedy"], 50).score[0]
        for one in ("two.toml", "two.toml:skip=1", "one.toml", "checklist", "my_checklist.toml")
    }
    assert scores["two.toml"] != scores["two.toml:skip=1"] == scores["one.toml"]
    assert scores["checklist"] == scores["my_checklist.toml"]
    assert "from 0 to 2" in onda("simulate", "--players", "two.toml:skip=3,greedy", status=2).err
    assert set(json.loads(onda("list", "--json").out)["ways"]) == set(WAYS)


def test_each_line_is_its_own_note_in_a_review(write):
    write("mine.toml", CARD + "[[lines]]\nsay = 'Größe <b>'\nwhen = 'hand_cards > 50'")
    found = review(players="mine.toml,greedy", games=4, rollouts=4, player="greedy", opponents="greedy").attrs
    said = {"Bomb whenever you can.", "Make a move where it is an ordinary play and it takes no wild joker."}
    assert said < {one["note"] for one in found["notes"]} and found["never_fired"] == ["Größe <b>"]


@pytest.mark.parametrize(
    ("card", "message"),
    [
        ({}, "lines: .*required"),
        ({"lines": [{"say": "Win."}]}, "lines, entry 1: when"),
        ({"lines": [{"when": "leading"}, {"when": "lenght > 1"}]}, "lines, entry 2: when: .*Did you mean 'length'"),
        ({"lines": [{"when": "__import__('os').system('x')"}]}, "is not allowed"),
        ({"lines": [], "jokers": {"way": "single"}}, "jokers: way: .*Did you mean 'singles'"),
        ({"lines": [], "ties": {"order": ["action"]}}, "ties: order, entry 1: action is a word"),
        ({"lines": [], "format": 2}, "format: .*Update onda_sim"),
        ({"lines": [{"when": "leading"}] * 101}, "0 to 100 entries"),
    ],
)
def test_a_bad_card_is_refused_with_its_file_place_and_cause(onda, write, card, message):
    write("mine.toml", tomli_w.dumps(card))
    assert re.search(f"mine.toml: .*{message}", onda("simulate", "--players", "mine.toml,greedy", status=2).err)
