"""Runs the rollouts of positions in batches, on threads."""

import copy
import threading
from collections.abc import Callable, Sequence
from typing import TypeVar

import joblib
import numpy as np

from ..engine.rollouts import OUTCOME_WORDS, Request, play_worlds
from ..errors import StrategyError
from ..game.moves import LAY_JOKERS, NO_MOVE, Kind, Packed
from ..game.rng import draw, root_key
from ..game.state import LAYING_JOKERS, Observation
from ..jit import primitives
from ..jit.primitives import address_of, call
from ..jit.program import build, interruptibly
from ..players.bots import Bot
from ..players.failures import describe_failure
from ..players.handles import SeatedBot
from ..view.asking import PlayerFailed, begin_decision, consult
from ..view.context import ASK_JOKERS, Matches

T = TypeVar("T")
R = TypeVar("R")
_ROLLOUTS_A_BATCH = 4000


class Rollouts:
    """`me` plays on for the seat to move, and `others` for the rest."""

    def __init__(self, me: Bot, others: Bot, chosen_jokers: bool, seed: int, threads: int | None, command: str) -> None:
        self.me, self.others = me, others
        self._seated, self._chosen_jokers = [SeatedBot(bot) for bot in (me, others)], chosen_jokers
        self._entry = build(play_worlds, "the engine's rollouts").address
        self._key, self._threads, self._command = root_key(seed, "advice"), threads or joblib.cpu_count(), command
        self._worker = threading.local()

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
        return interruptibly(lambda: joblib.Parallel(min(self._threads, len(tasks)), backend="threading")(tasks))

    def _at(self, observation: Observation) -> Matches:
        matches = Matches()
        primitives.copy(matches.top.state.observation, observation)
        matches.top.context.stream = self._key
        return matches

    def _failure(self, matches: Matches) -> StrategyError:
        return StrategyError(f"{describe_failure(matches, self._seated)}\nTo reproduce:\n  {self._command}")

    def preferred(self, observation: Observation, kinds: Sequence[int] = (Kind.ANY.value,)) -> list[Packed]:
        """What `me` would choose among each of these kinds of move that has a legal one; or its joker choice."""
        matches, found = self._at(observation), []
        try:
            if observation.now.phase == LAYING_JOKERS:
                return [(LAY_JOKERS, consult(matches.top.context, self._seated[0].address, ASK_JOKERS)[1], 0)]
            for among in kinds:
                begin_decision(matches.top)
                found.append(consult(matches.top.context, self._seated[0].address, among))
        except PlayerFailed:
            raise self._failure(matches) from None
        return [move for move in found if move[0] != NO_MOVE]

    def _batch(self, observation: Observation, choices: np.ndarray, worlds: range) -> np.ndarray:
        matches, outcomes = self._at(observation), np.zeros((len(worlds), len(choices), OUTCOME_WORDS), np.int64)
        me, others = (seated.address for seated in self._seated)
        request = Request(address_of(matches.top.context), me, others, self._key, choices.ctypes.data, len(choices))
        request.outcomes, request.seat = outcomes.ctypes.data, observation.now.seat
        request.chosen_jokers = self._chosen_jokers
        if call(self._entry, address_of(request), worlds.start, worlds.stop) < 0 or matches.failed:
            raise self._failure(matches)
        return outcomes

    def play(self, observation: Observation, choices: Sequence[Packed], worlds: range) -> np.ndarray:
        """Outcomes by world and choice. A world's number fixes its cards, whatever else is asked with it."""
        size, packed = max(1, _ROLLOUTS_A_BATCH // len(choices)), np.array(choices, np.int64)
        batches = [worlds[start : start + size] for start in range(0, len(worlds), size)]
        return np.concatenate(self.each(lambda batch: self._batch(observation, packed, batch), batches))
