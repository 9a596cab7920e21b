"""`VectorGame`: thousands of games that Python steps together, for training models."""

import ctypes
import functools
import itertools
import os
import secrets
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from types import MappingProxyType
from typing import Any

import joblib
import numpy as np

from ..errors import Distrusted, InputError, StrategyError, shorten
from ..formats import parsing
from ..formats.parsing import located
from ..formats.settings import Settings, listed_players
from ..game.actions import ACTIONS
from ..game.features import COLUMNS, FEATURES
from ..game.options import MAX_PLAYERS, MIN_PLAYERS
from ..game.rng import root_key
from ..jit.primitives import RAISED, address_of, at, call, copy
from ..jit.program import build
from ..players.bots import Bot, BotLoader
from ..players.failures import describe_failure
from ..players.fallback import tell_once
from ..players.handles import Callback, SeatedBot, tell_round_over
from ..players.plain import chance
from ..players.plain.batched import checked_actions
from ..players.plain.lanes import MOST_LANES, in_lanes
from ..players.trained import seated_under
from ..view.context import Match, Matches
from .many_games import ALL_LEGAL, CHECK, START, STEP, Row, Share, step_games

MAX_SIZE = 100_000  # a game takes about 10 kB
_FEWEST_ROWS_A_THREAD = 256
_MOST_COMPILES = 2  # for opponents that have changed; each takes seconds


def _listed(opponents: Any, players: int) -> list[Any]:
    if opponents is None:
        return []
    listed = listed_players(opponents)
    if len(listed) not in (1, players - 1):
        raise InputError(f"expected one player for all the other seats, or {players - 1}, not {len(listed)}")
    return listed


def _check_helpers(bots: Sequence[Bot]) -> None:
    for inner in (inner for bot in bots for inner in list(bot.family())[1:]):
        if inner.strategy.remembers or inner.strategy.batched:
            raise InputError(f"{inner.label} may be an opponent here, but not the helper of one")


@functools.cache
def _threads(count: int, _process: int) -> ThreadPoolExecutor:
    """A forked process has none of its parent's threads."""
    return ThreadPoolExecutor(count)


class VectorGame:
    """`size` games, a row each. Each step gives `seat`, `observation` and `action_mask` new arrays, so the old ones
    can be kept. With `reuse` it overwrites them instead, which is a little quicker.

    Without `opponents`, every decision comes back. With them, only those of one seat, which moves on with each game.
    Row i plays the games i, i + size, .. of `onda simulate --fixed-seats` with the same seed. None is a fresh one.
    """

    ACTIONS, FEATURES = ACTIONS, FEATURES
    COLUMNS = MappingProxyType(COLUMNS)  # of `observation`, by field

    def __init__(
        self,
        size: int,
        players: int = 4,
        seed: int | None = 1,
        rules: Any = None,
        threads: int | None = 1,
        *,
        opponents: Any = None,
        reuse: bool = False,
    ) -> None:
        settings = Settings.read(
            {"seed": secrets.randbits(62) if seed is None else seed, "rules": rules, "threads": threads}
        )
        with located("size"):
            self.size = parsing.whole_number(size, 1, MAX_SIZE)
        with located("players"):
            self.players = parsing.whole_number(players, MIN_PLAYERS, MAX_PLAYERS)
        self._rules = settings.game_rules
        self._rules.check(self.players)
        with located("opponents"):
            self._opponents = _listed(opponents, self.players)
            bots = list(map(BotLoader().load, self._opponents))
            _check_helpers(bots)
        bots = [seated_under(bot, self._rules, self.players) for bot in bots]
        self._seated, self._failure = [SeatedBot(bot) for bot in bots], ""
        for seated in self._seated:
            seated.tell_if_uncompiled()
        everyone = [one.strategy for bot in bots for one in bot.family()]
        self._digests = {seated: seated.strategy.digest for seated in self._seated if seated.program}
        self._compiled_again = 0
        memory = np.zeros(self.size * ctypes.sizeof(Row), np.uint8)  # numpy asks for huge pages
        self._rows = (Row * self.size).from_buffer(memory.data)
        self._rules.fill(self._rows[0].match.state.observation.rules, self.players)
        for row in self._rows[1:]:
            copy(row.match.state.observation.rules, self._rows[0].match.state.observation.rules)
        self._reuse, self._actions, self._done = reuse, np.zeros(self.size, np.int64), np.zeros(self.size, np.int64)
        self._points = np.zeros((self.size, self.players), np.int64)
        self._batched = any(one.batched for one in everyone)
        most = 1 if any(one.refusal for one in everyone) else settings.threads or joblib.cpu_count()
        self._scratch = [Matches() for _ in range(max(1, min(most, self.size // _FEWEST_ROWS_A_THREAD)))]
        opponents = self._seated  # so that the listener does not keep these games alive
        self._listener = Callback(lambda match, *_: tell_round_over(at(Match, match), opponents), [])
        self._entry = build(step_games, "the vectorised games").address
        self._whole = self._share(0, self.size, self._scratch[0], settings.seed_or_default)
        self._shares = self._split(settings.seed_or_default)
        self._new_arrays()
        self._run(START)

    def _new_arrays(self) -> None:
        """A step writes every byte of them."""
        seats, masks = np.empty(self.size, np.int64), np.empty((self.size, ACTIONS), np.bool_)
        observations = np.empty((self.size, FEATURES), np.int8)
        addresses = observations.ctypes.data, masks.ctypes.data, seats.ctypes.data
        for share in (self._whole, *self._shares):
            share.observations, share.masks, share.seats = addresses
        self._arrays = self.seat, self.observation, self.action_mask = seats, observations, masks
        for array in self._arrays:
            array.flags.writeable = False

    def _everyone(self) -> list[SeatedBot]:
        return [member for seated in self._seated for member in seated.family()]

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
        keys = root_key(seed, "deals"), root_key(seed, "choices")
        share = Share(first, end, first, self.size, address_of(self._rows), *keys)
        share.actions, share.points, share.done = (one.ctypes.data for one in (self._actions, self._points, self._done))
        share.move_buffer, share.deeper = scratch.top.context.move_buffer, scratch.top.context.deeper
        share.round_listener = self._listener.address if any(seated.round_over for seated in self._seated) else 0
        for place, seated in zip(range(1, self.players), itertools.cycle(self._seated), strict=False):
            share.opponents[place] = seated.address
        return share

    def _call_all(self, shares: Sequence[Share], task: int, resuming: bool) -> list[int]:
        calls = [functools.partial(call, self._entry, address_of(share), task, resuming) for share in shares]
        with chance.restoring(any(seated.is_plain for seated in self._seated)):
            if len(self._scratch) > 1:
                threads = _threads(len(self._scratch) - 1, os.getpid())
                others = [threads.submit(one) for one in calls[1:]]
                return [calls[0](), *(other.result() for other in others)]
            return in_lanes(calls) if len(calls) > 1 else [calls[0]()]

    def _run(self, task: int) -> None:
        self._failure = "an earlier step was interrupted, so these games cannot go on"
        shares, resuming = self._shares, False
        while shares:
            results = self._call_all(shares, task, resuming)
            shares, resuming = [share for share, result in zip(shares, results, strict=True) if result == RAISED], True
            try:
                if shares:
                    self._failure = self._describe_failure(shares)
                    raise StrategyError(self._failure)
            except Distrusted:
                self._fall_back(shares)
        self._failure = ""

    def _fall_back(self, failed: Sequence[Share]) -> None:
        """An opponent's compiled code has stopped where its Python goes on, so the Python takes its seat."""
        for seated in self._seated:
            seated.seat(seated.bot)
            seated.tell_if_uncompiled()
        for member in self._everyone():
            member.errors.clear()
        matches = [self._rows[share.row].match for share in failed]
        for match in (*matches, *(match for scratch in self._scratch for match in scratch.all)):
            match.context.failure.bot = match.context.asking_depth = match.world_key = 0

    def _follow_changes(self) -> None:
        """Of opponents that are Python objects. Compiled code holds a copy of the globals that it reads."""
        for given, seated in zip(self._opponents, self._seated, strict=True):
            if seated.strategy.is_outdated():
                bot = seated_under(BotLoader().load(given), self._rules, self.players)
                is_other_code = seated.program is not None and bot.strategy.digest != self._digests.get(seated)
                self._compiled_again += is_other_code
                restless = is_other_code and self._compiled_again > _MOST_COMPILES
                if restless:
                    tell_once(
                        f"{bot.label} keeps changing, so it now runs as plain Python. To keep it compiled, hold its "
                        "weights in an array in PARAMS, and read them from view.params."
                    )
                seated.seat(bot, uncompiled=restless)
                self._digests[seated] = bot.strategy.digest

    def _describe_failure(self, failed: Sequence[Share]) -> str:
        blamed = {seated.batched.blamed for seated in self._seated if seated.batched and seated.errors}
        share = next((one for one in failed if address_of(self._rows[one.row].match) in blamed), failed[0])
        scratch = next(one for one in self._scratch if one.top.context.move_buffer == share.move_buffer)
        copy(scratch.top, self._rows[share.row].match)
        return f"in row {share.row}, {describe_failure(scratch, self._seated)}"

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
            allowed = shorten(np.flatnonzero(self._arrays[2][row]).tolist(), 200)
            raise InputError(f"row {row}: action {self._actions[row]} is not legal. Its mask allows {allowed}")
        self._follow_changes()
        if not self._reuse:
            self._new_arrays()
        self._run(STEP)
        return self._points.copy(), self._done != 0

    def __len__(self) -> int:
        return self.size

    def __reduce__(self) -> Any:
        raise TypeError("a VectorGame cannot be copied or pickled: make another with the same seed, or use Game")

    def __repr__(self) -> str:
        against = f" against {', '.join(seated.label for seated in self._seated)}" if self._seated else ""
        return f"VectorGame({self.size} games of {self.players} players{against})"
