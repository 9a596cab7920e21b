"""Digests of what the engine does, so that sums from two engines that play differently are never added.

A digest of the source would not do: a checkpoint must survive a release that only renames things or runs faster.
"""

import functools
import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..formats.rules import Rules
from ..game.flow import start, step
from ..game.moves import LAY_JOKERS, Kind
from ..game.rng import root_key
from ..game.state import GAME_OVER, LAYING_JOKERS, PLAYING
from ..jit import cache
from ..jit.dependencies import engine_digest
from ..jit.primitives import address_of
from ..view.asking import begin_decision
from ..view.context import Matches
from ..view.moves import Move
from ..view.view import Player, View

# A stored name always means the same game. For a new option, add a game under a new name.
_GAMES: dict[str, tuple[int, dict[str, Any]]] = {
    "default": (4, {"rounds": 3}),
    "online": (3, {"preset": "online", "rounds": 2, "new_round": "keep", "first_leader": "winner"}),
    "patterns": (2, {"rounds": 2, "bombs": [{"counts": [2, 1]}], "run_suits": "same", "play_after_turn": "optional"}),
}
FIRST_RELEASE = {"default": "450856063e52142e", "online": "ecc47f8ded67a0c7"}  # its checkpoints hold no digests


def _facts_of(move: Move) -> list[int]:
    return [move.action, move.shape, move.length, move.low, move.cards.bits, move.jokers.bits, move.take.bits]


def _facts(view: View, playing: bool) -> Iterator[Any]:
    hands = [view.hand, *(view.random_cards(view.unseen, size) for size in (6, 8, 9, 10, 10, 12, 14))]
    yield [[hand.bits, hand.plays_needed(), hand.loose().bits] for hand in hands]
    yield view.seat, view.trick, view.tide, view.bomb.index, view.score, view.seen.bits, view.random()
    yield [[other.hand_size, other.jokers_left, other.passed, other.shown.bits] for other in view.others]
    if playing:
        yield [[*map(_facts_of, moves)] for moves in (view.legal_moves(), view.cheapest_moves())]
        yield [[view.playable(wild).bits, view.bombable(wild).bits] for wild in range(3)]
        yield view.imagine(Player(0), Player(0)).hand_of(view.others[0].seat).bits
    else:
        yield [cards.bits for cards in view.joker_choices()]


def _digest_of_a_game(players: int, changes: dict[str, Any]) -> str:
    """Of all that a player may ask in a game of random moves, played uncompiled."""
    matches, seen = Matches(2), list[Any]()
    match, observation = matches.top, matches.top.state.observation
    Rules().updated(changes).fill(observation.rules, players)
    start(match.state, root_key(1, "deals"))
    view = View(address_of(match.context), 0, Kind.ANY.value)
    while (phase := observation.now.phase) != GAME_OVER:
        begin_decision(match)
        choice = LAY_JOKERS, view.hand.lowest(view.rules.jokers).bits, 0
        if phase in (LAYING_JOKERS, PLAYING):
            seen += _facts(view, phase == PLAYING)
        step(match.state, view.random_move()._packed() if phase == PLAYING else choice)
    return hashlib.sha256(json.dumps([seen, observation.scores[:players]]).encode()).hexdigest()[:16]


@functools.cache
def behaviour() -> dict[str, str]:
    key = cache.key_of(engine_digest(), Path(__file__).read_bytes())
    if stored := cache.read(key, "behaviour"):
        return json.loads(stored)
    found = {name: _digest_of_a_game(*game) for name, game in _GAMES.items()}
    cache.write(key, "behaviour", json.dumps(found).encode())
    return found
