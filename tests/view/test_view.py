import ctypes
import itertools
import random
from collections import Counter

import pytest
import reference
from helpers import lines
from scipy import stats

from onda_sim import NO_CARDS, Cards, Kind, View
from onda_sim.formats.notation import card_names, parse_cards
from onda_sim.formats.position import read_whole_position
from onda_sim.formats.rules import Rules
from onda_sim.game.dealing import deal_unseen
from onda_sim.game.state import Hidden, Observation, observe
from onda_sim.jit.primitives import address_of, copy
from onda_sim.players.bots import BotLoader
from onda_sim.players.handles import SeatedBot
from onda_sim.players.listing import bundled_strategies
from onda_sim.view import asking
from onda_sim.view.context import DecisionContext, Matches

WITNESS = """
import json

def names(cards):
    return [repr(card) for card in cards]

def choose_move(view):
    print("SEES", json.dumps({
        "hand": names(view.hand), "jokers": names(view.jokers), "tide": view.tide.name.lower(),
        "table": {"shape": view.table.shape.name.lower(), "length": view.table.length, "low": view.table.low}
        if view.table else None,
        "bomb": "ABCDEF"[view.bomb.index], "next_bomb": view.coming_bomb(7).index,
        "turned": view.turned, "bombed": view.bombed, "seen": names(view.seen), "unseen": names(view.unseen),
        "others": [[one.hand_size, one.jokers_left, one.passed, one.score] for one in view.others],
        "shown": [names(one.shown) for one in view.others], "seat": view.seat, "round": view.round,
        "history": [[past.seat, past.action.name.lower(), names(past.cards), past.jokers_used, len(past.jokers)]
                    for past in view.history],
        "moves": len(view.legal_moves()), "playable": list(view.playable(jokers=1)), "bombable": list(view.bombable(2)),
    }))
    moves = view.cheapest_moves(jokers=1)
    turns = [move for move in moves if move.take]
    return turns[0] if turns else moves[view.random_below(len(moves))]
"""


def test_the_view_shows_what_the_reference_says_the_player_knows(onda, write):
    write("witness.py", WITNESS)
    found = onda(
        "replay", "--players", ",".join(["witness.py"] * 3), "--games", 2, "--fixed-seats", "--debug", "--json"
    )
    sights = iter(lines("\n".join(line[5:] for line in found.err.splitlines() if line.startswith("SEES"))))
    rounds, any_shown = lines(found.out), False
    for record, now, move in reference.walk(rounds, reference.DEFAULTS):
        if not now.seen and now.table is None and len(sum(now.jokers, [])) == 6:
            past, shown = [], [Counter() for _ in range(3)]
        sees, moves, others = next(sights), now.moves(), [(now.seat + step) % 3 for step in (1, 2)]
        earlier = [one["scores"] for one in rounds if one["game"] == record["game"] and one["round"] < record["round"]]
        spent = [card for one in past if one["seat"] == now.seat for card in one.get("jokers", [])]
        known = (
            now.hands[now.seat]
            + now.jokers[now.seat]
            + spent
            + now.seen
            + [c for o in others for c in shown[o].elements()]
        )
        assert sees == now.position() | {
            "next_bomb": (now.bomb + 1) % 6,
            "seen": reference.in_order(now.seen),
            "unseen": reference.without(reference.deck(now.rules), known),
            "others": [
                [len(now.hands[o]), len(now.jokers[o]), o in now.passed, sum(s[o] for s in earlier)] for o in others
            ],
            "shown": [reference.in_order(shown[other].elements()) for other in others],
            "seat": now.seat,
            "round": record["round"],
            "history": [
                [one["seat"], one["action"], one.get("cards", []), len(one.get("jokers", [])), 0] for one in past
            ],
            "moves": len(moves),
            "playable": sorted(
                {m["low"] for m in moves if now.table and m["action"] == "play" and len(m["jokers"]) < 2}
            ),
            "bombable": sorted({m["low"] for m in moves if m["action"] == "bomb"}),
        }
        any_shown |= any(sees["shown"])
        past.append(move | {"seat": now.seat})
        shown[now.seat] = (
            shown[now.seat] + Counter([move["take"]] if "take" in move else []) - Counter(move.get("cards", []))
        )
    assert any_shown


def fields(record):
    for name, kind in record._fields_:
        yield name, kind
        yield from fields(kind) if issubclass(kind, ctypes.Structure) else ()


def test_the_memory_behind_a_view_holds_no_hidden_cards_and_no_deal_key():
    seen = dict([*fields(DecisionContext), *fields(Observation)])
    assert Hidden not in seen.values() and not {"deal_key", "dealt", "laid", "past_spent"} & set(seen)


POSITION = {
    "hand": "2a 3b 4a 9a 9b 13a",
    "jokers": "1a 7b",
    "table": {"shape": "run", "length": 2, "low": 5},
    "others": [{"hand": 4, "jokers": 1}, {"hand": 6, "jokers": 2}],
    "seen": "5a 6a 14b",
}


@pytest.mark.parametrize("name", sorted(bundled_strategies()))
def test_a_decision_stays_the_same_when_only_hidden_cards_change(name):
    seated, matches = SeatedBot(BotLoader().load(name + ":rollouts=40" * (name == "search"))), Matches()
    table, answers, hands = matches.top.state.observation, set(), set()
    for key in range(20):
        copy(table, read_whole_position(POSITION, Rules()))
        deal_unseen(table, matches.top.state.hidden, key)
        observe(matches.top.state)
        asking.begin_decision(matches.top)
        answers.add(asking.ask_move(matches.top.context, seated.address, Kind.ANY.value))
        hands.add(matches.top.state.hidden.hands[1])
    assert len(hands) > 10 and len(answers) == 1


def test_imagined_deals_agree_with_what_was_seen_and_are_uniform():
    matches, seated = Matches(), SeatedBot(BotLoader().load("greedy"))
    table = matches.top.state.observation
    copy(table, read_whole_position(POSITION, Rules()))
    table.now.shown[2], table.spent = parse_cards("15a"), parse_cards("8a")
    view, held = View(address_of(matches.top.context), seated.address, Kind.ANY.value), Counter()
    me = type("Handle", (), {"_bot": seated.address})
    unseen = Counter(card_names(view.unseen.bits))
    for _ in range(400):
        world = view.imagine(me, me)
        parts = [card_names(look(seat).bits) for seat in (1, 2) for look in (world.hand_of, world.jokers_of)]
        assert list(map(len, parts)) == [4, 1, 6, 2] and world.hand_of(0) == view.hand
        drawn = Counter(reference.without(parts[2], ["15a"]) + parts[0] + parts[1] + parts[3])
        assert not drawn - unseen
        held += drawn
    assert unseen["15a"] == unseen["8a"] == unseen["5a"] == 1
    expected = [copies * held.total() / unseen.total() for copies in unseen.values()]
    assert stats.chisquare([held[card] for card in unseen], expected).pvalue > 0.001
    for _ in range(20):
        world = view.imagine(me, me, chosen_jokers=True)
        for seat, count, shown in ((1, 1, NO_CARDS), (2, 2, Cards(table.now.shown[2]))):
            assert world.jokers_of(seat) == (world.hand_of(seat) - shown + world.jokers_of(seat)).lowest(count)
            assert shown in world.hand_of(seat) and len(world.hand_of(seat)) == table.now.hand_sizes[seat]
        end = world.play_out(view.legal_moves()[0])
        assert end.margin == end.score_of(0) - (end.score_of(1) + end.score_of(2)) / 2 and end.score == end.score_of(0)
    first, second = view.imagine(me, me), view.imagine(me, me)
    outcomes = [world.play_out(view.legal_moves()[1]).margin for world in (first, second, first)]
    assert outcomes[0] == outcomes[2] and first.hand_of(1) != second.hand_of(1)


def test_cards_behave_like_a_sorted_list():
    rng = random.Random(3)
    for size in range(1, 25):
        names = reference.in_order(rng.sample(reference.deck({"values": 15}), size))
        cards = Cards(parse_cards(names))
        assert [repr(cards[index]) for index in range(-size, size)] == names * 2
        assert (
            card_names((cards - cards.highest(3)).bits) == names[:-3] and card_names(cards.lowest(3).bits) == names[:3]
        )
        counts = Counter(map(reference.value, names))
        for times, value in itertools.product(range(1, 6), range(17)):
            assert (value in cards.values(at_least=times)) == (counts[value] >= times) and cards.count(value) == counts[
                value
            ]
