"""The tables that training plays at, and so the rules that its player is trained on."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...formats.rules import Rules
from ...game.options import MAX_JOKERS, MAX_PLAYERS, MIN_PLAYERS
from ...players.bots import Bot
from ...players.trained import ORDINARY_BOMBS, seated_under

USUAL_SIZE = 4
SPARRING_PARTNERS = ("greedy", "tidy", "surfer", "bomber")
_SIZES = {2: 0.22, 3: 0.10, 4: 0.60, 5: 0.08}
_VARIED, _ONLINE, _SPARRING = 0.14, 0.06, 0.05  # shares of the tables
_VARIATIONS: dict[str, Sequence[Any]] = {
    "hand_size": range(6, 31),
    "values": range(8, 16),
    "jokers": range(MAX_JOKERS + 1),
    "max_jokers_per_play": (None, *range(MAX_JOKERS + 1)),
    "jokers_after_turn": (False, True),
    "bomb_rotation": ("every_trick", "when_played"),
    "turns": (False, True),
    "joker_penalty": range(4),
    "new_round": ("reset", "keep"),
    "first_leader": ("rotate", "winner"),
    "out_bonus": range(4),
    "all_joker_plays": (True, False),
    "play_after_turn": ("required", "optional"),
}
_FORMATIONS = [("single", 1), *((shape, length) for shape in ("set", "run") for length in (2, 3, 4))]


@dataclass(frozen=True)
class Table:
    rules: Rules
    seats: tuple[Bot | None, ...]  # None is the learner


def _pick(rng: np.random.Generator, options: Sequence[Any]) -> Any:
    return options[int(rng.integers(len(options)))]


def _varied_rules(rng: np.random.Generator, players: int) -> Rules:
    changes = {key: _pick(rng, values) for key, values in _VARIATIONS.items() if rng.random() < 0.3}
    largest = 4 * changes.get("values", Rules().values) // players
    sizes = [size for size in _VARIATIONS["hand_size"] if size <= largest]
    changes["hand_size"] = _pick(rng, sizes) if "hand_size" in changes else min(12, largest)
    if rng.random() < 0.3:
        formations = [_pick(rng, _FORMATIONS) for _ in range(rng.integers(9))]
        suits = ("any", "any", "same", "same", "alternating")
        changes["bombs"] = [
            {"shape": shape, "length": length, "suits": _pick(rng, suits)} for shape, length in formations
        ]
    return Rules().updated({key: value for key, value in changes.items() if value is not None})


@dataclass(frozen=True)
class Everything:
    """Mostly the default game against itself; at times other rules, or a simple style."""

    partners: Sequence[Bot]
    gate_table = Table(Rules(), (None,) * USUAL_SIZE)

    def table(self, rng: np.random.Generator) -> Table:
        players, kind = int(rng.choice(list(_SIZES), p=list(_SIZES.values()))), rng.random()
        rules = Rules().updated({"preset": "online"} if _VARIED <= kind < _VARIED + _ONLINE else {})
        if kind < _VARIED:
            players = int(rng.choice([2, 2, 3, 4, 4, 5]))
            rules = _varied_rules(rng, players)
        seats: list[Bot | None] = [None] * players
        if rng.random() < _SPARRING:
            seats = [_pick(rng, self.partners)] * players
            seats[rng.integers(players)] = None
        return Table(rules, tuple(seats))

    @property
    def trained_on(self) -> dict[str, Any]:
        ranges = {"players": range(MIN_PLAYERS, MAX_PLAYERS + 1), **_VARIATIONS}
        return {**{key: list(values) for key, values in ranges.items()}, "bombs": ORDINARY_BOMBS}


@dataclass(frozen=True)
class OneGame:
    """One set of rules at some table sizes: against itself, or alone among copies of an opponent."""

    rules: Rules
    sizes: Sequence[int]
    opponent: Bot | None = None

    @property
    def gate_table(self) -> Table:
        size = min(self.sizes, key=lambda size: abs(size - USUAL_SIZE))
        return Table(self.rules, (None, *[self.opponent] * (size - 1)))

    @functools.cached_property
    def _opponents(self) -> dict[int, Bot | None]:
        return {size: self.opponent and seated_under(self.opponent, self.rules, size) for size in self.sizes}

    def table(self, rng: np.random.Generator) -> Table:
        players = _pick(rng, self.sizes)
        seats = [self._opponents[players]] * players
        seats[rng.integers(len(seats))] = None
        return Table(self.rules, tuple(seats))

    @property
    def trained_on(self) -> dict[str, Any]:
        changed = self.rules.differences(Rules())
        return {"players": list(self.sizes), **{key: [value] for key, value in changed.items()}}


Curriculum = Everything | OneGame
