"""The view that plain Python gets says what the view itself says, and may be kept."""

import copy
import pickle
import random

import pytest

from onda_sim import NO_MOVE, PASS, Card, Cards, Game, Kind, Move, Shape, Tide, Values, View
from onda_sim.jit.primitives import address_of
from onda_sim.players.bots import BotLoader
from onda_sim.players.handles import SeatedBot
from onda_sim.view.context import Matches
from onda_sim.view.facts import FACTS
from onda_sim.view.view import Player

ODD = {
    "jokers": 3,
    "hand_size": 9,
    "run_suits": "same",
    "play_after_turn": "optional",
    "jokers_after_turn": True,
    "bombs": [{"counts": [2, 1]}, {"shape": "run", "length": 5}],
}
NUMBERS = [(-1,), (0,), (1,), (2,), (9,), (300,)]
PATTERNS = [(Shape.SINGLE, 1), (Shape.SET, 2), (Shape.RUN, 3), (Shape.RUN, 5), (Shape.SET, 9), (Shape.PATTERN, 3)]
DRAWING = {"random", "random_below", "random_cards", "random_move", "imagine", "infer", "preferred", "preferred_jokers"}


def outcome(function, *arguments):
    try:
        return unfolded(function(*arguments))
    except (ValueError, IndexError) as error:
        return type(error)


def members(cls):
    return [name for name in dir(cls) if not name.startswith("_")]


def unfolded(value):
    """All that can be read from a result without arguments, as plain data."""
    if isinstance(value, float | str):
        return pytest.approx(value)
    if isinstance(value, int | dict):
        return value, type(value)
    if hasattr(value, "groups_after"):
        return {name: unfolded(getattr(value, name)) for name in FACTS}
    if isinstance(value, Cards | Values):
        return repr(value), getattr(value, "_word", 0), len(value), bool(value), [unfolded(one) for one in value]
    if isinstance(value, Move):
        own = "action shape length low cards_used jokers_used take seat".split()
        return value._packed(), repr(value), [repr(getattr(value, name, None)) for name in own]
    if hasattr(value, "__iter__"):
        return [unfolded(one) for one in list(value)[:40]], len(value)
    if hasattr(value, "play_out"):
        return unfolded(value.hand_of(1))
    if isinstance(value, Card):
        return value.bits, value.value, value.suit
    names = [name for name in members(type(value)) if not callable(getattr(value, name))]
    return {name: unfolded(getattr(value, name)) for name in {*names, *(["seat"] if hasattr(value, "seat") else [])}}


def arguments_for(view, player):
    """For every method of the view. A new one has to be added here."""
    takes = [*((card,) for card in view.jokers), (Card(1),)]
    moves = [(PASS,), (NO_MOVE,)] if view._observation.now.phase else [(move,) for move in view.legal_moves()][::9]
    return {
        **dict.fromkeys(["legal_moves", "random", "random_move", "joker_choices", "preferred_jokers"], ((),)),
        **dict.fromkeys(["cheapest_moves", "playable", "bombable"], ((), *NUMBERS)),
        **dict.fromkeys(["coming_bomb", "player", "random_below", "play_at", "bomb_at"], NUMBERS),
        **dict.fromkeys(["hand_after", "jokers_after", "ways"], moves),
        **dict.fromkeys(["facts", "chance_beaten"], moves[:1] + moves[2:4]),
        "note": [],
        "leadable": [(*pattern, jokers) for pattern in PATTERNS for jokers in (0, 2)],
        "lead": [(*pattern, low) for pattern in PATTERNS for low in (0, 4)],
        "turnable": [(*take, jokers) for take in takes for jokers in (-1, 0, 1)],
        "turn_at": [(*take, low) for take in takes for low in (3, 16)],
        "turn_without_play": takes,
        "joker_choices_among": [(view.hand.lowest(5),)],
        "random_cards": [(view.hand, 3)],
        "imagine": [(player, player)],
        "infer": [],  # slow uncompiled, so it has a test of its own
        "preferred": [] if view._observation.now.phase else [(Kind.ANY,), (Kind.TURN,), (Kind.WILD,)],
    }


def decisions(rules, count=9):
    game, rng = Game(3, 5, rules), random.Random(1)
    for _ in range(count):
        yield game
        for _ in range(rng.randrange(2, 6)):
            game.step(rng.choice(game.choices()))


@pytest.fixture(scope="module")
def greedy():
    return SeatedBot(BotLoader().load("greedy"))


def both_views(game, seated, kinds):
    from onda_sim.players.plain.view import PlainView

    matches = [game._show_in(Matches()) for _ in range(2)]
    views = [
        cls(address_of(one.top), seated.address, int(kinds))
        for cls, one in zip((View, PlainView), matches, strict=True)
    ]
    return *views, matches


@pytest.mark.parametrize(("rules", "kinds"), [({}, Kind.ANY), (ODD, Kind.ANY), ({}, Kind.ANY & ~Kind.PLAIN_TURN)])
def test_every_member_equals_the_views_own_and_stays_so_when_kept(greedy, rules, kinds):
    for game in decisions(rules):
        view, plain, matches = both_views(game, greedy, kinds)
        arguments, kept = arguments_for(view, Player(greedy.address)), []
        for name in sorted(set(members(View)) - {"params"}):
            for given in arguments[name] if callable(getattr(View, name)) else [None]:

                def read(one, name=name, given=given):
                    return getattr(one, name) if given is None else getattr(one, name)(*given)

                matches[0].top.context.buffer_used = 0
                expected = outcome(read, view)
                assert outcome(read, plain) == expected, (name, given)
                if name not in DRAWING and not isinstance(expected, type):
                    kept.append((read, read(plain), expected))
        plain._live = 0
        memoryview(matches[1].all).cast("B")[:] = bytes(memoryview(matches[1].all).nbytes)
        matches[1]._buffers[0][:32768] = bytes(32768)
        for read, result, expected in kept:
            assert unfolded(copy.deepcopy(result)) == expected == outcome(read, plain)
        with pytest.raises(RuntimeError, match="decision is over"):
            plain.random()


@pytest.mark.parametrize("rules", [{}, ODD])
def test_its_cards_values_and_rollouts_equal_the_views_own(greedy, rules):
    for game in decisions(rules, 5):
        view, plain, _matches = both_views(game, greedy, Kind.ANY)
        arguments = {
            **dict.fromkeys(["count", "values", "lowest", "highest", "above", "below", "__getitem__"], NUMBERS),
            **dict.fromkeys(["loose", "groups", "plays_needed", "to_json", "__len__", "__bool__"], ((),)),
            **dict.fromkeys(["of_suit", "weakest", "strongest"], ((Tide.LOW,), (Tide.HIGH,))),
            "with_values": [(Values(0b1110110),)],
            "formations": PATTERNS,
            "matching": [(view.table,)],
        }
        pairs = [(view.hand, plain.hand), (view.unseen, plain.unseen), (view.playable(), plain.playable())]
        for own, quick in [*pairs, (view.hand.values(), plain.hand.values())]:
            assert own == quick == pickle.loads(pickle.dumps(quick)) and quick not in (None, 7) and quick in {quick}
            for name in members(type(own)) + [name for name in arguments if name[0] == "_" and hasattr(own, name)]:
                if not callable(getattr(type(own), name, None)):
                    assert outcome(getattr, own, name) == outcome(getattr, quick, name)
                    continue
                for given in arguments[name]:
                    assert outcome(getattr(own, name), *given) == outcome(getattr(quick, name), *given), (name, given)
        worlds = [one.imagine(Player(greedy.address), Player(greedy.address)) for one in (view, plain)]
        ends = [world.play_out(game.choices()[-1]) for world in worlds]
        assert (
            unfolded(ends[0]) == unfolded(ends[1])
            and len({(end.margin, end.win, end.score_of(2)) for end in ends}) == 1
        )
        with pytest.raises(ValueError, match="needs a legal move"):
            worlds[1].play_out(NO_MOVE)


def test_inferred_worlds_equal_the_views_own_and_end_with_their_decision(greedy):
    game, player = Game(2, 1, {"hand_size": 7}), Player(greedy.address)
    for _ in range(4):
        game.step(game.choices()[0])
    view, plain, _matches = both_views(game, greedy, Kind.ANY)
    firsts = [one.infer(player, player) for one in (view, plain)]
    worlds = [first.next() for first in firsts]
    assert worlds[0]._mismatches >= 0 and worlds[0].hand_of(1) == worlds[1].hand_of(1)
    assert unfolded(worlds[0].play_out(game.choices()[-1])) == unfolded(worlds[1].play_out(game.choices()[-1]))
    with pytest.raises(ValueError, match="world is gone"):
        firsts[1].play_out(game.choices()[-1])
    plain._live = 0
    with pytest.raises(RuntimeError, match="decision is over"):
        worlds[1].next()


def test_a_view_refuses_to_be_pickled_and_its_jokers_know_the_rules(greedy):
    *_, game = decisions(ODD, 3)
    view, plain, _matches = both_views(game, greedy, Kind.ANY)
    with pytest.raises(TypeError, match="cannot be pickled"):
        pickle.dumps(plain)
    for one in (view, plain):
        for jokers in (one.jokers, one.jokers_after(PASS)):
            assert not (jokers - jokers + Cards("3a 4b")).formations(Shape.RUN, 2)
