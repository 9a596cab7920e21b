"""Runs the rollouts of positions in batches, on threads, or for plain Python in processes."""

import contextlib
import copy
import functools
import threading
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from ..engine.rollouts import OUTCOME_WORDS, Request, play_worlds
from ..errors import Distrusted, StrategyError
from ..formats.rules import Rules
from ..game.moves import LAY_JOKERS, NO_MOVE, Kind, Packed
from ..game.rng import draw, root_key
from ..game.state import LAYING_JOKERS, Observation
from ..jit import primitives
from ..jit.primitives import address_of, call
from ..jit.program import build
from ..players.bots import Bot, files_of
from ..players.failures import describe_failure
from ..players.handles import SeatedBot
from ..players.plain import chance
from ..players.plain.lanes import MOST_LANES, in_lanes
from ..players.trained import seated_under
from ..view.asking import PlayerFailed, begin_decision, consult
from ..view.context import ASK_JOKERS, Matches
from .executors import Cores
from .shipping import Work
from .supervising import supervised
from .watching import Watched, current_run

T = TypeVar("T")
R = TypeVar("R")
_ROLLOUTS_A_BATCH = 4000


def _showing(observation: Observation, key: int, matches: Matches) -> Matches:
    primitives.copy(matches.top.state.observation, observation)
    matches.top.context.stream = key
    return matches


class _Batches:
    """Plays batches of worlds. It can be sent to another process, and seats its players again there."""

    def __init__(self, me: Bot, others: Bot, chosen_jokers: int, command: str, in_worker: bool = False) -> None:
        self.given, self._in_worker = (me, others, chosen_jokers, command), in_worker
        self.seated, self._chosen_jokers = [SeatedBot(bot) for bot in (me, others)], chosen_jokers
        self.everyone = [member for seated in self.seated for member in seated.family()]
        self.batched = any(member.batched for member in self.everyone)
        self._entry, self._command = build(play_worlds, "the engine's rollouts").address, command

    def __reduce__(self) -> Any:
        return _Batches, (*self.given, True)

    def failure(self, matches: Matches) -> StrategyError:
        if self._in_worker and not any(member.errors and member.refusal for member in self.everyone):
            return _Unexplained()
        return StrategyError(f"{describe_failure(matches, self.seated)}\nTo reproduce:\n  {self._command}")

    def watched(self, matches: Matches, level: int) -> Watched:
        """Watch the play at one level: 0 is the position itself, and 1 the deals that are imagined from it."""
        match = matches.all[level]
        now, (me, others) = match.state.observation.now, self.seated

        def who() -> str:
            is_me = now.seat == matches.top.state.observation.now.seat
            return f"strategy {(me if is_me else others).label}{' (in an imagined deal)' if level else ''}"

        return Watched(lambda: (match.line.branch, now.move_count, now.seat), who)

    def _play(self, matches: Matches, key: int, choices: np.ndarray, worlds: range) -> np.ndarray:
        outcomes = np.zeros((len(worlds), len(choices), OUTCOME_WORDS), np.int64)
        me, others = (seated.address for seated in self.seated)
        request = Request(address_of(matches.top.context), me, others, key, choices.ctypes.data, len(choices))
        request.outcomes, request.seat = outcomes.ctypes.data, matches.top.state.observation.now.seat
        request.chosen_jokers = self._chosen_jokers
        with self.watched(matches, 1):
            status = call(self._entry, address_of(request), worlds.start, worlds.stop)
        if status < 0 or matches.failed:
            raise self.failure(matches)
        return outcomes

    def play(self, observation: Observation, key: int, choices: np.ndarray, worlds: range) -> np.ndarray:
        lender = _showing(observation, key, Matches())
        if not self.batched:
            return self._play(lender, key, choices, worlds)
        size = -(-len(worlds) // MOST_LANES)
        parts = [worlds[start : start + size] for start in range(0, len(worlds), size)]
        lanes = [_showing(observation, key, Matches(lender=lender)) for _ in parts]
        tasks = [
            functools.partial(self._play, matches, key, choices, part)
            for matches, part in zip(lanes, parts, strict=True)
        ]
        has_helpers = len(self.everyone) > len(self.seated)
        return np.concatenate(in_lanes(tasks, lanes if has_helpers else ()))

    def preferred(self, observation: Observation, key: int, kinds: Sequence[int]) -> list[Packed]:
        matches, found, me = _showing(observation, key, Matches()), [], self.seated[0].address
        try:
            with self.watched(matches, 0):
                if observation.now.phase == LAYING_JOKERS:
                    return [(LAY_JOKERS, consult(matches.top.context, me, ASK_JOKERS)[1], 0)]
                for among in kinds:
                    begin_decision(matches.top)
                    found.append(consult(matches.top.context, me, among))
        except PlayerFailed:
            raise self.failure(matches) from None
        return [move for move in found if move[0] != NO_MOVE]

    def __call__(self, method: str, *arguments: Any) -> Any:
        return getattr(self, method)(*arguments)


class _Unexplained(StrategyError):
    """A failure of compiled code in a worker, which lacks the Python that would tell why."""


class _Table:
    """The seated players. When compiled code is distrusted, they are seated again with its Python."""

    def __init__(self, batches: _Batches, cores: Cores) -> None:
        self.cores, self._lock = cores, threading.Lock()
        self._seat(batches)

    def _seat(self, batches: _Batches) -> None:
        plain = [member.bot for member in batches.everyone if member.refusal]
        self.batches, self.work = batches, Work(batches, bool(plain), files_of(plain))
        for seated in batches.seated:
            seated.tell_if_uncompiled()

    def call(self, *arguments: Any) -> Any:
        while True:
            batches, work = self.batches, self.work
            try:
                with contextlib.suppress(_Unexplained):
                    return self.cores.call(work, arguments)
                return batches(*arguments)
            except Distrusted:
                with self._lock:
                    if self.batches is batches:
                        self._seat(_Batches(*batches.given))


class Rollouts:
    """Plays choices out in imagined deals. `me` plays on for the seat to move, and `others` for the rest."""

    def __init__(self, me: Bot, others: Bot, chosen_jokers: int, seed: int, threads: int | None, command: str) -> None:
        self.me, self.others, self._key = me, others, root_key(seed, "advice")
        self._table = _Table(_Batches(me, others, chosen_jokers, command), Cores(threads))
        self._tables: dict[tuple[Rules, int], _Table] = {}

    def under(self, rules: Rules, players: int) -> "Rollouts":
        """The same players as they play at one table. They may have to adapt to it first."""
        if (rules, players) not in self._tables:
            me, others = (seated_under(bot, rules, players) for bot in (self.me, self.others))
            batches = _Batches(me, others, *self._table.batches.given[2:])
            self._tables[rules, players] = _Table(batches, self._table.cores)
        seated = copy.copy(self)
        seated._table = self._tables[rules, players]
        return seated

    def for_decision(self, *place: int) -> "Rollouts":
        """The same players in deals of their own, so that the noise of many decisions cancels."""
        apart = copy.copy(self)
        for number in place:
            apart._key = draw(apart._key, number)
        return apart

    def each(self, work: Callable[[T], R], items: Sequence[T]) -> list[R]:
        """`work` for every item, on the threads. Rollouts that it starts stay on its own thread."""
        if current_run():
            return [work(item) for item in items]
        with chance.restoring(self._table.work.plain):
            return list(supervised(self._table.cores, Work(work), [(item,) for item in items]))

    def preferred(self, observation: Observation, kinds: Sequence[int] = (Kind.ANY.value,)) -> list[Packed]:
        """What `me` would choose among each of these kinds of move that has a legal one; or its joker choice."""
        return self.each(functools.partial(self._table.call, "preferred", observation, self._key), [kinds])[0]

    def play(self, observation: Observation, choices: Sequence[Packed], worlds: range) -> np.ndarray:
        """Outcomes by world and choice. A world's number fixes its cards, whatever else is asked with it."""
        size, packed = max(1, _ROLLOUTS_A_BATCH // len(choices)), np.array(choices, np.int64)
        if self._table.batches.batched:  # a model wants many worlds at once
            size = max(size, min(MOST_LANES, len(worlds) // self._table.cores.slots))
        batches = [worlds[start : start + size] for start in range(0, len(worlds), size)]
        play_batch = functools.partial(self._table.call, "play", observation, self._key, packed)
        return np.concatenate(self.each(play_batch, batches))
