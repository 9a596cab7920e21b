"""ONDA as a PettingZoo AEC environment, with the observation and the action ids of `VectorGame`."""

import json
import operator
import secrets
from typing import Any

import numpy as np

from .errors import InputError, shorten
from .formats import parsing
from .formats.parsing import located
from .formats.position import position_json
from .formats.settings import Settings
from .game.actions import ACTIONS, choice_of, is_unfinished, write_mask
from .game.features import FEATURES, write_features
from .game.flow import NEXT_ROUND, start, step
from .game.moves import Kind
from .game.options import MAX_PLAYERS, MIN_PLAYERS
from .game.rng import draw, root_key
from .game.state import GAME_OVER, ROUND_OVER, GameState, observe

try:
    from gymnasium import spaces
    from pettingzoo import AECEnv
    from pettingzoo.utils.wrappers import OrderEnforcingWrapper
except ImportError as error:
    raise ImportError("this needs PettingZoo: install onda_sim with its extra, as in '.[rl]'") from error

__all__ = ["env", "raw_env"]


class raw_env(AECEnv):  # PettingZoo's name for the environment without wrappers
    """The environment without wrappers. An episode is a game, and each round's points are the rewards."""

    metadata = {"name": "onda_v0", "render_modes": ["ansi", "human"], "is_parallelizable": False}  # noqa: RUF012

    def __init__(self, players: int = 4, rules: Any = None, render_mode: str | None = None) -> None:
        super().__init__()
        with located("players"):
            players = parsing.whole_number(players, MIN_PLAYERS, MAX_PLAYERS)
        with located("render_mode"):
            self.render_mode = render_mode and parsing.one_of(render_mode, ("ansi", "human"))
        settings = Settings.read({"rules": rules})
        settings.game_rules.check(players)
        self._state, self._number, self._picked = GameState(), -1, 0
        self._seed: int | None = None
        settings.game_rules.fill(self._state.observation.rules, players)
        self.possible_agents = [f"player_{seat}" for seat in range(players)]
        self.action_spaces = {agent: spaces.Discrete(ACTIONS) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(-127, 127, (FEATURES,), np.int8),
                action_mask=spaces.Box(0, 1, (ACTIONS,), np.int8),
            )
            for agent in self.possible_agents
        }

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: Any = None) -> None:
        """Begin a seed's first game. Without one, the next game of the seed before, or of a fresh one at first."""
        if seed is not None:
            self._seed, self._number = Settings.read({"seed": seed}).seed_or_default, -1
        elif self._seed is None:
            self._seed = secrets.randbits(62)
        self._number, self._picked = self._number + 1, 0
        start(self._state, draw(root_key(self._seed, "deals"), self._number))
        self.agents = list(self.possible_agents)
        self.rewards, self._cumulative_rewards = dict.fromkeys(self.agents, 0), dict.fromkeys(self.agents, 0)
        self.terminations, self.truncations = dict.fromkeys(self.agents, False), dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self.agent_selection = self.possible_agents[self._state.observation.now.seat]

    def _mask(self) -> np.ndarray:
        mask = np.zeros(ACTIONS, np.int8)
        if self._state.observation.now.phase != GAME_OVER:
            write_mask(self._state.observation, self._picked, mask.ctypes.data)
        return mask

    def observe(self, agent: str) -> dict[str, np.ndarray]:
        """What that player knows. Only the one to move has legal actions."""
        seat, state = self.possible_agents.index(agent), GameState.from_buffer_copy(self._state)
        to_move, row = seat == state.observation.now.seat, np.zeros(FEATURES, np.int8)
        state.observation.now.seat = seat
        observe(state)
        write_features(state.observation, self._picked if to_move else 0, row.ctypes.data)
        return {"observation": row, "action_mask": self._mask() if to_move else np.zeros(ACTIONS, np.int8)}

    def _checked(self, action: Any) -> int:
        allowed = np.flatnonzero(self._mask()).tolist()
        if not hasattr(action, "__index__") or np.ndim(action) or action not in allowed:
            raise InputError(f"action {shorten(action)} is not legal. The mask allows {shorten(allowed, 200)}")
        return operator.index(action)

    def step(self, action: Any) -> None:
        """Take an action id. An illegal one raises `InputError`, and changes nothing."""
        if self.terminations[self.agent_selection]:
            self._was_dead_step(action)
            return
        state, now = self._state, self._state.observation.now
        choice = choice_of(state.observation, Kind.ANY.value, self._picked, self._checked(action))
        self._cumulative_rewards[self.agent_selection] = 0
        self._clear_rewards()
        unfinished = is_unfinished(state.observation, choice)
        self._picked = choice[1] if unfinished else 0
        if not unfinished:
            step(state, choice)
        if now.phase == ROUND_OVER:
            self.rewards = dict(zip(self.agents, now.points, strict=False))
            step(state, NEXT_ROUND)
        self.terminations = dict.fromkeys(self.agents, now.phase == GAME_OVER)
        self.agent_selection = self.possible_agents[now.seat]
        self._accumulate_rewards()
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | None:
        """The position of the player to move, as `onda advise` reads it."""
        observation = self._state.observation
        if observation.now.phase == GAME_OVER:
            text = f"Game over: {observation.scores[: len(self.possible_agents)]}"
        else:
            text = f"{self.agent_selection}: {json.dumps(position_json(observation))}"
        if self.render_mode != "human":
            return text
        print(text)
        return None

    def close(self) -> None:
        """Do nothing, as it holds nothing to release."""


def env(players: int = 4, rules: Any = None, render_mode: str | None = None) -> Any:
    return OrderEnforcingWrapper(raw_env(players, rules, render_mode))
