"""Runs the rollouts of one position in batches, on threads."""

from collections.abc import Sequence

import joblib
import numpy as np

from ..engine.rollouts import Request, play_worlds
from ..errors import StrategyError
from ..game.moves import Packed
from ..game.rng import root_key
from ..game.state import Observation
from ..jit.primitives import address_of, call, copy
from ..jit.program import build, interruptibly
from ..players.bots import Bot
from ..players.failures import describe_failure
from ..players.handles import SeatedBot, pack
from ..view.context import Matches

_ROLLOUTS_A_BATCH = 4000


class Rollouts:
    def __init__(self, me: Bot, others: Bot, chosen_jokers: bool, seed: int, threads: int | None, command: str) -> None:
        self._seated, self._chosen_jokers = [SeatedBot(pack(bot), bot) for bot in (me, others)], chosen_jokers
        self._entry = build(play_worlds, "the engine's rollouts").address
        self._key, self._threads, self._command = root_key(seed, "advice"), threads or joblib.cpu_count(), command

    def _batch(self, observation: Observation, choices: np.ndarray, worlds: range) -> np.ndarray | Matches:
        matches, outcomes = Matches(), np.zeros((len(worlds), len(choices), 2), np.int64)
        copy(matches.top.state.observation, observation)
        me, others = (seated.address for seated in self._seated)
        request = Request(address_of(matches.top.context), me, others, self._key, choices.ctypes.data, len(choices))
        request.outcomes, request.seat, request.chosen_jokers = (
            outcomes.ctypes.data,
            observation.now.seat,
            self._chosen_jokers,
        )
        status = call(self._entry, address_of(request), worlds.start, worlds.stop)
        return matches if status < 0 or matches.failed else outcomes

    def play(self, observation: Observation, choices: Sequence[Packed], worlds: range) -> np.ndarray:
        """Outcomes by world and choice. A world's number fixes its cards, whatever else is asked with it."""
        size, packed = max(1, _ROLLOUTS_A_BATCH // len(choices)), np.array(choices, np.int64)
        tasks = [
            joblib.delayed(self._batch)(observation, packed, worlds[start : start + size])
            for start in range(0, len(worlds), size)
        ]
        parts = interruptibly(lambda: joblib.Parallel(min(self._threads, len(tasks)), backend="threading")(tasks))
        for part in parts:
            if isinstance(part, Matches):
                raise StrategyError(f"{describe_failure(part, self._seated)}\nTo reproduce:\n  {self._command}")
        return np.concatenate(parts)
