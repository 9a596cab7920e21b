"""Runs the rollouts of positions in batches, on threads, or for plain Python in processes."""

import copy
import functools
import threading
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import joblib
import numpy as np

from ..engine.rollouts import OUTCOME_WORDS, Request, play_worlds
from ..errors import StrategyError
from ..formats.rules import Rules
from ..game.moves import LAY_JOKERS, NO_MOVE, Kind, Packed
from ..game.rng import draw, root_key
from ..game.state import LAYING_JOKERS, Observation
from ..jit import primitives
from ..jit.primitives import address_of, call
from ..jit.program import build
from ..jit.waiting import interruptibly
from ..players import trained
from ..players.bots import Bot
from ..players.failures import describe_failure
from ..players.handles import SeatedBot
from ..players.plain import chance
from ..players.plain.lanes import MOST_LANES, LaneMatches, side_by_side
from ..view.asking import PlayerFailed, begin_decision, consult
from ..view.context import ASK_JOKERS, Matches
from .processes import PlainWork

T = TypeVar("T")
R = TypeVar("R")
_ROLLOUTS_A_BATCH = 4000


def _showing(observation: Observation, key: int, matches: Matches) -> Matches:
    primitives.copy(matches.top.state.observation, observation)
    matches.top.context.stream = key
    return matches


class _Batches:
    """Plays batches of worlds. It can be sent to another process, and seats its players again there."""

    def __init__(self, me: Bot, others: Bot, chosen_jokers: bool, command: str, quiet: bool = False) -> None:
        self._given = me, others, chosen_jokers, command
        self.seated, self._chosen_jokers = [SeatedBot(bot, quiet=quiet) for bot in (me, others)], chosen_jokers
        self.everyone = [member for seated in self.seated for member in seated.family()]
        self.batched = any(member.batched for member in self.everyone)
        self._entry, self._command = build(play_worlds, "the engine's rollouts").address, command

    def __reduce__(self) -> Any:
        return _Batches, (*self._given, True)

    def failure(self, matches: Matches) -> StrategyError:
        return StrategyError(f"{describe_failure(matches, self.seated)}\nTo reproduce:\n  {self._command}")

    def _play(self, matches: Matches, key: int, choices: np.ndarray, worlds: range) -> np.ndarray:
        outcomes = np.zeros((len(worlds), len(choices), OUTCOME_WORDS), np.int64)
        me, others = (seated.address for seated in self.seated)
        request = Request(address_of(matches.top.context), me, others, key, choices.ctypes.data, len(choices))
        request.outcomes, request.seat = outcomes.ctypes.data, matches.top.state.observation.now.seat
        request.chosen_jokers = self._chosen_jokers
        if call(self._entry, address_of(request), worlds.start, worlds.stop) < 0 or matches.failed:
            raise self.failure(matches)
        return outcomes

    def __call__(self, observation: Observation, key: int, choices: np.ndarray, worlds: range) -> np.ndarray:
        matches = _showing(observation, key, Matches())
        if not self.batched:
            return self._play(matches, key, choices, worlds)
        size = -(-len(worlds) // MOST_LANES)
        lanes = [
            functools.partial(
                self._play, _showing(observation, key, LaneMatches(matches, True)), key, choices, worlds[at : at + size]
            )
            for at in range(0, len(worlds), size)
        ]
        return np.concatenate(side_by_side(lanes))


class Rollouts:
    """`me` plays on for the seat to move, and `others` for the rest."""

    def __init__(self, me: Bot, others: Bot, chosen_jokers: bool, seed: int, threads: int | None, command: str) -> None:
        self.me, self.others = me, others
        self._key, self._threads = root_key(seed, "advice"), threads or joblib.cpu_count()
        self._batches = _Batches(me, others, chosen_jokers, command)
        plain = any(member.refusal for member in self._batches.everyone)
        self._play_batch = PlainWork(self._batches, self._threads) if plain else self._batches
        self._generators = [one for member in self._batches.everyone for one in member.generators]
        self._worker = threading.local()

    def warn_outside_training(self, rules: Rules, players: int) -> None:
        trained.warn_outside_training((self.me, self.others), rules, players)

    def for_decision(self, *place: int) -> "Rollouts":
        """The same players in deals of their own, so that the noise of many decisions cancels."""
        apart = copy.copy(self)
        for number in place:
            apart._key = draw(apart._key, number)
        return apart

    def each(self, work: Callable[[T], R], items: Sequence[T]) -> list[R]:
        """`work` for every item, on the threads. Rollouts that it starts stay on its own thread."""
        if getattr(self._worker, "busy", False) or not items:
            return [work(item) for item in items]

        def on_worker(item: T) -> R:
            self._worker.busy = True
            return work(item)

        tasks = [joblib.delayed(on_worker)(item) for item in items]
        with chance.restoring(self._generators):
            return interruptibly(lambda: joblib.Parallel(min(self._threads, len(tasks)), backend="threading")(tasks))

    def preferred(self, observation: Observation, kinds: Sequence[int] = (Kind.ANY.value,)) -> list[Packed]:
        """What `me` would choose among each of these kinds of move that has a legal one; or its joker choice."""
        matches, found, me = _showing(observation, self._key, Matches()), [], self._batches.seated[0].address
        try:
            if observation.now.phase == LAYING_JOKERS:
                return [(LAY_JOKERS, consult(matches.top.context, me, ASK_JOKERS)[1], 0)]
            for among in kinds:
                begin_decision(matches.top)
                found.append(consult(matches.top.context, me, among))
        except PlayerFailed:
            raise self._batches.failure(matches) from None
        return [move for move in found if move[0] != NO_MOVE]

    def play(self, observation: Observation, choices: Sequence[Packed], worlds: range) -> np.ndarray:
        """Outcomes by world and choice. A world's number fixes its cards, whatever else is asked with it."""
        size, packed = max(1, _ROLLOUTS_A_BATCH // len(choices)), np.array(choices, np.int64)
        if self._batches.batched:  # a model wants many worlds at once
            size = max(size, min(MOST_LANES, len(worlds) // self._threads))
        batches = [worlds[start : start + size] for start in range(0, len(worlds), size)]
        return np.concatenate(self.each(lambda batch: self._play_batch(observation, self._key, packed, batch), batches))
