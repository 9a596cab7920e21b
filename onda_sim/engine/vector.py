"""`VectorGame`: thousands of games that Python steps together, for training models."""

import ctypes
import functools
import itertools
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from types import MappingProxyType
from typing import Any

import joblib
import numpy as np

from ..errors import InputError, StrategyError, shorten
from ..formats import parsing
from ..formats.parsing import located
from ..formats.settings import Settings, split_players
from ..game.actions import ACTIONS
from ..game.features import COLUMNS, FEATURES
from ..game.options import MAX_PLAYERS, MIN_PLAYERS
from ..game.rng import root_key
from ..jit.primitives import RAISED, address_of, at, call, copy
from ..jit.program import build
from ..players.bots import Bot, BotLoader
from ..players.failures import describe_failure
from ..players.handles import Callback, SeatedBot, tell_round_over
from ..players.plain import chance
from ..players.plain.batched import checked_actions
from ..players.plain.lanes import MOST_LANES, side_by_side
from ..players.trained import warn_outside_training
from ..view.context import Match, Matches
from .many_games import ALL_LEGAL, CHECK, START, STEP, Row, Share, step_games

MAX_SIZE = 100_000  # a game takes about 10 kB
_FEWEST_ROWS_A_THREAD = 256


def _read_opponents(opponents: Any, players: int) -> list[Bot]:
    if opponents is None:
        return []
    named = split_players(opponents) if isinstance(opponents, str) else opponents
    loader, listed = BotLoader(), list(named) if isinstance(named, list | tuple) else [named]
    if len(listed) not in (1, players - 1):
        raise InputError(f"expected one player for all the other seats, or {players - 1}, not {len(listed)}")
    bots = [loader.load(one) for one in listed]
    for inner in (inner for bot in bots for inner in list(bot.family())[1:]):
        if inner.strategy.remembers or inner.strategy.batched:
            raise InputError(f"{inner.label} may be an opponent here, but not the helper of one")
    return bots


def _read_only(array: np.ndarray) -> np.ndarray:
    view = array.view()
    view.flags.writeable = False
    return view


class VectorGame:
    """`size` games, a row each. `seat`, `observation` and `action_mask` are overwritten by each step.

    Without `opponents`, every decision comes back. With them, only those of one seat, which moves on with each game.
    Row i plays the games i, i + size, .. of `onda simulate --fixed-seats` with the same seed.
    """

    ACTIONS, FEATURES = ACTIONS, FEATURES
    COLUMNS = MappingProxyType(COLUMNS)  # of `observation`, by field

    def __init__(
        self,
        size: int,
        players: int = 4,
        seed: int = 1,
        rules: Any = None,
        threads: int | None = 1,
        *,
        opponents: Any = None,
    ) -> None:
        settings = Settings.read({"seed": seed, "rules": rules, "threads": threads})
        with located("size"):
            self.size = parsing.whole_number(size, 1, MAX_SIZE)
        with located("players"):
            self.players = parsing.whole_number(players, MIN_PLAYERS, MAX_PLAYERS)
        settings.game_rules.check(self.players)
        with located("opponents"):
            bots = _read_opponents(opponents, self.players)
        warn_outside_training(bots, settings.game_rules, self.players)
        self._seated, self._failure = [SeatedBot(bot) for bot in bots], ""
        everyone = [one.strategy for bot in bots for one in bot.family()]
        self._generators = [one for seated in self._seated for member in seated.family() for one in member.generators]
        self._rows = (Row * self.size).from_buffer(
            np.zeros(self.size * ctypes.sizeof(Row), np.uint8).data
        )  # in huge pages
        settings.game_rules.fill(self._rows[0].match.state.observation.rules, self.players)
        for row in self._rows[1:]:
            copy(row.match.state.observation.rules, self._rows[0].match.state.observation.rules)
        self._actions, self._seats, self._done = (np.zeros(self.size, np.int64) for _ in range(3))
        self._points = np.zeros((self.size, self.players), np.int64)
        self._observations = np.zeros((self.size, FEATURES), np.int8)
        self._masks = np.zeros((self.size, ACTIONS), np.bool_)
        self.seat, self.observation = _read_only(self._seats), _read_only(self._observations)
        self.action_mask = _read_only(self._masks)
        self._batched = any(one.batched for one in everyone)
        most = 1 if any(one.refusal for one in everyone) else settings.threads or joblib.cpu_count()
        self._scratch = [Matches() for _ in range(max(1, min(most, self.size // _FEWEST_ROWS_A_THREAD)))]
        self._pool = ThreadPoolExecutor(len(self._scratch) - 1) if len(self._scratch) > 1 else None
        seated = self._seated
        self._listener = Callback(lambda match, *_: tell_round_over(at(Match, match), seated), [])
        self._entry = build(step_games, "the vectorised games").address
        self._whole = self._share(0, self.size, self._scratch[0], settings.seed_or_default)
        self._shares = self._split(settings.seed_or_default)
        self._run(START)

    def _split(self, seed: int) -> list[Share]:
        """A share for each thread, or against a model for each lane. Lanes share one buffer, so it has no helpers."""
        alone = all(len(list(seated.family())) == 1 for seated in self._seated)
        count = min(self.size, MOST_LANES) if self._batched and alone else len(self._scratch)
        starts = [self.size * part // count for part in range(count + 1)]
        return [
            self._share(first, end, scratch, seed)
            for (first, end), scratch in zip(itertools.pairwise(starts), itertools.cycle(self._scratch), strict=False)
        ]

    def _share(self, first: int, end: int, scratch: Matches, seed: int) -> Share:
        arrays = self._actions, self._observations, self._masks, self._seats, self._points, self._done
        keys = root_key(seed, "deals"), root_key(seed, "choices")
        share = Share(first, end, first, self.size, address_of(self._rows), *keys, *(one.ctypes.data for one in arrays))
        share.move_buffer, share.deeper = scratch.top.context.move_buffer, scratch.top.context.deeper
        share.round_listener = self._listener.address if any(seated.round_over for seated in self._seated) else 0
        for place, seated in zip(range(1, self.players), itertools.cycle(self._seated), strict=False):
            share.opponents[place] = seated.address
        return share

    def _run(self, task: int) -> None:
        calls = [functools.partial(call, self._entry, address_of(share), task, 0) for share in self._shares]
        self._failure = "an earlier step was interrupted, so these games cannot go on"
        with chance.restoring(self._generators):
            if self._pool:
                others = [self._pool.submit(one) for one in calls[1:]]
                results = [calls[0](), *(other.result() for other in others)]
            else:
                results = side_by_side(calls) if len(calls) > 1 else [calls[0]()]
        if RAISED in results:
            self._failure = self._describe_failure(results)
            raise StrategyError(self._failure)
        self._failure = ""

    def _describe_failure(self, results: Sequence[int]) -> str:
        failed = [index for index, result in enumerate(results) if result == RAISED]
        blamed = {seated.batched.blamed for seated in self._seated if seated.batched and seated.errors}
        match_of = {index: self._rows[self._shares[index].row].match for index in failed}
        index = next((one for one in failed if address_of(match_of[one]) in blamed), failed[0])
        scratch = self._scratch[index % len(self._scratch)]
        copy(scratch.top, match_of[index])
        return f"in row {self._shares[index].row}, {describe_failure(scratch, self._seated)}"

    def step(self, actions: Any) -> tuple[np.ndarray, np.ndarray]:
        """Take an action id for each row. Returns the points of the rounds that ended, and which games did.

        Points go by game and seat. A finished game starts anew. An illegal action raises `InputError`, and changes
        nothing.
        """
        if self._failure:
            raise StrategyError(self._failure)
        try:
            self._actions[:] = checked_actions(actions, self.size)
        except ValueError as error:
            raise InputError(f"actions: {error}") from None
        if (row := call(self._entry, address_of(self._whole), CHECK, 0)) != ALL_LEGAL:
            allowed = shorten(np.flatnonzero(self._masks[row]).tolist(), 200)
            raise InputError(f"row {row}: action {self._actions[row]} is not legal. Its mask allows {allowed}")
        self._run(STEP)
        return self._points.copy(), self._done != 0

    def __len__(self) -> int:
        return self.size

    def __reduce__(self) -> Any:
        raise TypeError("a VectorGame cannot be copied or pickled: make another with the same seed, or use Game")

    def __repr__(self) -> str:
        against = f" against {', '.join(seated.label for seated in self._seated)}" if self._seated else ""
        return f"VectorGame({self.size} games of {self.players} players{against})"
