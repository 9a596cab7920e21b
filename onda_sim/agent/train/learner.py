"""A copy of `expert` that learns: it plays sessions of games, and takes a step of Adam after every few."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ...errors import StrategyError
from ...formats.rules import Rules
from ...game.flow import start
from ...game.movegen import MOST_LISTED
from ...game.moves import Kind
from ...jit.primitives import address_of, call
from ...jit.program import build
from ...players.bots import Bot
from ...players.handles import Callback, SeatedBot, tell_round_over
from ...view.cards import NO_CARDS
from ...view.context import Matches
from ...view.moves import PASS
from ...view.view import View
from .. import features
from ..weights import ONE
from . import experience as columns
from . import flat_weights, gradients
from .critic_features import CRITIC
from .curriculum import Table
from .experience import WHOLE, table_for
from .flat_weights import UNITS, Parts
from .self_play import CHOICE_WIDTH, Session, play_session

SESSIONS = 4  # a step; each can have a thread
CARDS_A_SESSION = 96 * 48  # dealt, so that sessions at any tables take about as long, and no thread waits
_MOST_ROUNDS = 192
_LEAST_AWAKE = 0.04  # a unit that is above zero more seldom is nudged up, as one that never is cannot learn
_NUDGE = 20  # times the learning rate
_USUAL_ADVANTAGE = 2.0  # points
_ROOM = 200 * _MOST_ROUNDS  # lines; a session of long rounds ends early


@dataclass
class Optimiser:
    """All that the next step depends on."""

    weights: np.ndarray
    average: np.ndarray
    mean: np.ndarray
    square: np.ndarray


class Hyperparameters(NamedTuple):
    temperature: float  # in points
    rate: float
    anchor: float  # how strongly ratings are drawn towards returns


class _Actor:
    """Plays one session at a time in memory of its own, and works out that session's gradient."""

    def __init__(self, learner: Bot, gradient: np.ndarray) -> None:
        self.matches, self.session = Matches(), Session()
        self.learner, self.gradient = SeatedBot(learner), flat_weights.parts(gradient)
        self._listener = Callback(lambda *_: tell_round_over(self.matches.top, list(self._opponents.values())), [])
        self._opponents: dict[int, SeatedBot] = {}  # each holds its bot, so that no id is used again
        session, self.scratch = self.session, gradients.scratch_for(_ROOM)
        session.match, session.learner = address_of(self.matches.top), self.learner.address
        self.gates, shared, option, glance = self._row_counts()
        self._choices = table_for(session.choices, MOST_LISTED, CHOICE_WIDTH)
        self.rounds = table_for(session.rounds, _MOST_ROUNDS, columns.ROUND_WIDTH)
        self.states = table_for(session.states, _ROOM, columns.CRITIC_ROWS + len(CRITIC.layout))
        self.decisions = table_for(session.decisions, _ROOM, columns.SHARED_ROWS + self.gates + shared)
        self.glances = table_for(session.glances, _ROOM, columns.SHARED_ROWS + self.gates + shared)
        self.options = table_for(session.options, _ROOM, columns.OPTION_ROWS + option)
        self.glance_options = table_for(session.glance_options, _ROOM, columns.OPTION_ROWS + glance)
        self.cards = table_for(session.cards, _ROOM, columns.SCREEN_ROWS + len(features.SCREEN.layout))

    def _row_counts(self) -> tuple[int, ...]:
        """How many rows each feature function returns, found by calling it on a fresh deal."""
        match = self.matches.top
        Rules().fill(match.state.observation.rules, 2)
        start(match.state, 0)
        view = View(address_of(match.context), self.learner.address, Kind.ANY)
        scene = features.scene_of(view, True)
        option, _ = features.choice_rows(view, scene, view.hand, NO_CARDS, features.LAYING, PASS)
        found = (
            features.decision_gates(view, scene),
            features.decision_rows(view, scene),
            option,
            features.glance_rows(view, PASS, 1)[0],
        )
        return tuple(map(len, found))

    def _handle(self, bot: Bot | None) -> int:
        if bot is None:
            return self.learner.address
        if id(bot) not in self._opponents:
            self._opponents[id(bot)] = SeatedBot(bot)
            if any(member.round_over for member in self._opponents[id(bot)].family()):
                self.session.round_listener = self._listener.address
        return self._opponents[id(bot)].address

    def play(self, entry: int, table: Table, key: int) -> None:
        session, match = self.session, self.matches.top
        table.rules.fill(match.state.observation.rules, len(table.seats))
        match.bots[: len(table.seats)] = [self._handle(bot) for bot in table.seats]
        dealt = len(table.seats) * match.state.observation.rules.hand_size
        session.key, session.games = key, min(CARDS_A_SESSION // dealt, _MOST_ROUNDS)
        session.rounds.room = session.games
        for log in (
            session.rounds,
            session.states,
            session.decisions,
            session.options,
            session.cards,
            session.glances,
            session.glance_options,
        ):
            log.used = 0
        if call(entry, address_of(session), 0, 0) < 0 or self.matches.failed:
            names = ", ".join(dict.fromkeys(bot.label for bot in table.seats if bot)) or "expert"
            raise StrategyError(f"{names} failed in a training game. `onda check` with the same rules shows where.")

    def learn(self, weights: Parts, players: int, anchor: float) -> None:
        session, self.scratch.awake[:] = self.session, 0
        if session.rounds.used:
            rounds, cards = self.rounds[: session.rounds.used], self.cards[: min(session.cards.used, _ROOM)]
            decisions, glances = (
                self.decisions[: rounds[-1, columns.END_DECISION]],
                self.glances[: rounds[-1, columns.END_GLANCE]],
            )
            room, network, gradient = self.scratch, weights.network, self.gradient.network
            gradients.critic_gradient(weights, self.gradient, rounds, self.states, decisions, players, room)
            advantages = room.advantages[: len(decisions)]
            stakes = max(1.0, math.sqrt(np.square(advantages).sum() / max(len(decisions), 1)) / _USUAL_ADVANTAGE)
            advantages /= stakes  # rules with high stakes must not drown the others
            gradients.actor_gradient(
                network, gradient, decisions, self.options, self.gates, room, False, anchor / stakes
            )
            gradients.actor_gradient(network, gradient, glances, self.glance_options, self.gates, room, True, 0.0)
            gradients.screen_gradient(weights.screen, self.gradient.screen, cards)


class Learner:
    def __init__(self, bot: Bot, optimiser: Optimiser, for_points: int) -> None:
        self.optimiser = optimiser
        self._playing, self._gradient = flat_weights.parameters(optimiser.weights), flat_weights.zeros(SESSIONS)
        bot = bot.with_parameters(self._playing)
        self._actors = [_Actor(bot, gradient) for gradient in self._gradient]
        for actor in self._actors:
            actor.session.for_points = for_points
        self._entry = build(play_session, "the training games", bot.strategy.layout).address

    def step(
        self,
        number: int,
        tables: Sequence[tuple[Table, int]],
        settings: Hyperparameters,
        spread: Callable[..., Iterable[Any]],
    ) -> int:
        """Plays a session at each table, and returns how many rounds. `spread` is a `map`, which may use threads."""
        state, weights = self.optimiser, flat_weights.parts(self.optimiser.weights)
        gradients.round_into(self._playing["weights"].ravel(), weights.network.ravel(), ONE)
        gradients.round_into(self._playing["screen"], weights.screen, ONE)

        def session(actor: _Actor, table_and_key: tuple[Table, int]) -> int:
            actor.session.temperature = int(WHOLE * settings.temperature)
            actor.play(self._entry, *table_and_key)
            actor.learn(weights, len(table_and_key[0].seats), settings.anchor)
            return actor.session.rounds.used

        rounds = sum(spread(session, self._actors, tables))
        gradients.adam_step(
            state.weights, self._gradient, state.mean, state.square, state.average, number + 1, settings.rate
        )
        self._wake_units(weights.network, settings.rate)
        return rounds

    def _wake_units(self, network: np.ndarray, rate: float) -> None:
        """Every rating sums one row of its move's feature, so raising all those rows raises the unit."""
        counts = np.sum([actor.scratch.awake for actor in self._actors], axis=0)
        for (first, *sizes), awake in zip((features.MOVE, features.GLANCE_MOVE), counts, strict=True):
            if awake[UNITS]:
                lack = np.maximum(_LEAST_AWAKE - awake[:UNITS] / awake[UNITS], 0)
                network[first : first + math.prod(sizes)] += _NUDGE * rate * lack
