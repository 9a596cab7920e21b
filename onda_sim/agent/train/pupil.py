"""A copy of `expert` that learns: it plays sessions of games, and takes a step of Adam after every few."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ...errors import StrategyError
from ...files import STRATEGIES
from ...formats.rules import Rules
from ...game.flow import start
from ...game.movegen import MOST_LISTED
from ...game.moves import Kind
from ...jit.network import UNITS
from ...jit.primitives import address_of, call
from ...jit.program import build
from ...loading.importing import import_script
from ...players.bots import Bot
from ...players.handles import Callback, SeatedBot, tell_round_over
from ...view.cards import NO_CARDS
from ...view.context import Matches
from ...view.moves import PASS
from ...view.view import View
from . import experience as columns
from . import gradients
from .curriculum import Table
from .experience import WHOLE, table_for
from .gradients import CRITIC_UNITS, Parts
from .self_play import CHOICE_WIDTH, Session, self_play

SESSIONS = 4  # a step; each can have a thread
CARDS_A_SESSION = 96 * 48  # dealt, so that sessions at any tables take about as long, and no thread waits
_MOST_ROUNDS = 192
_LEAST_AWAKE = 0.04  # a unit that is above zero more seldom is nudged up, as one that never is cannot learn
_NUDGE = 20  # times the learning rate
_USUAL_SURPRISE = 2.0  # points
_ROOM = 200 * _MOST_ROUNDS  # lines; a session of long rounds ends early


class Expert:
    """The bundled modules that say what `expert` and its critic notice."""

    def __init__(self) -> None:
        self.features, self.network, self.lessons = (
            import_script(STRATEGIES / f"expert_{part}.py").module for part in ("features", "network", "lessons")
        )
        network, screen, critic = self.features.NETWORK, self.features.SCREEN, self.lessons.CRITIC
        self._shapes = [(network.rows, UNITS), (screen.rows,), (critic.rows, CRITIC_UNITS), (2, CRITIC_UNITS)]
        self.layout = {**self.network.LAYOUT, "critic": critic.layout}
        self._starts = [0]
        for shape in self._shapes:
            self._starts.append(self._starts[-1] + math.ceil(math.prod(shape) / UNITS) * UNITS)

    def zeros(self, *lines: int) -> np.ndarray:
        return self.network.aligned(np.zeros((*lines, self._starts[-1]), np.float32))

    def parts(self, flat: np.ndarray) -> Parts:
        spans = zip(self._starts, self._shapes, strict=False)
        return Parts(*(flat[first : first + math.prod(shape)].reshape(shape) for first, shape in spans))

    def random_weights(self, rng: np.random.Generator) -> np.ndarray:
        flat = self.zeros()
        network, _, critic, heads = self.parts(flat)
        gates = self.features.TABLE_GATE[0]
        network[:gates], critic[:] = rng.normal(0, 0.03, (gates, UNITS)), rng.normal(0, 0.05, critic.shape)
        network[gates : self.features.THREAT_GATE[0]] = np.resize([0.3, -0.3], UNITS)
        heads[gradients.MARGIN] = np.resize([0.5, -0.5], CRITIC_UNITS)
        return flat

    def shipped_weights(self) -> np.ndarray:
        flat = self.zeros()
        with np.load(STRATEGIES / self.network.WEIGHTS_NAME) as stored:
            for name, part in self.parts(flat)._asdict().items():
                part[:] = stored[name] / self.network.ONE
        return flat

    def whole(self, weights: np.ndarray) -> np.ndarray:
        return np.rint(weights * self.network.ONE).clip(-(2**15), 2**15 - 1).astype(np.int16)

    def parameters(self, flat: np.ndarray) -> dict[str, np.ndarray]:
        """For `Bot.with_parameters`."""
        parts = self.parts(flat)
        return {"weights": self.network.aligned(self.whole(parts.network)), "screen": self.whole(parts.screen)}


@dataclass
class Optimiser:
    """All that the next step depends on."""

    weights: np.ndarray
    average: np.ndarray
    mean: np.ndarray
    square: np.ndarray


class Pace(NamedTuple):
    temperature: float  # in points
    rate: float
    anchor: float  # how strongly ratings are drawn towards returns


class _Classroom:
    """The memory of one session."""

    def __init__(self, expert: Expert, pupil: Bot, slopes: np.ndarray) -> None:
        self.matches, self.session = Matches(), Session()
        self.pupil, self.slopes = SeatedBot(pupil), expert.parts(slopes)
        self._listener = Callback(lambda *_: tell_round_over(self.matches.top, list(self._opponents.values())), [])
        self._opponents: dict[int, SeatedBot] = {}
        session, self.scratch = self.session, gradients.scratch_for(_ROOM)
        session.match, session.pupil = address_of(self.matches.top), self.pupil.address
        self.gates, shared, option, glance = self._row_counts(expert.features)
        self._choices = table_for(session.choices, MOST_LISTED, CHOICE_WIDTH)
        self.rounds = table_for(session.rounds, _MOST_ROUNDS, columns.ROUND_WIDTH)
        self.states = table_for(session.states, _ROOM, columns.CRITIC_ROWS + len(expert.lessons.CRITIC.layout))
        self.decisions = table_for(session.decisions, _ROOM, columns.SHARED_ROWS + self.gates + shared)
        self.glances = table_for(session.glances, _ROOM, columns.SHARED_ROWS + self.gates + shared)
        self.options = table_for(session.options, _ROOM, columns.OPTION_ROWS + option)
        self.glance_options = table_for(session.glance_options, _ROOM, columns.OPTION_ROWS + glance)
        self.cards = table_for(session.cards, _ROOM, columns.SCREEN_ROWS + len(expert.features.SCREEN.layout))

    def _row_counts(self, features: Any) -> tuple[int, ...]:
        """How many rows each feature function returns, found by calling it on a fresh deal."""
        match = self.matches.top
        Rules().fill(match.state.observation.rules, 2)
        start(match.state, 0)
        view = View(address_of(match.context), self.pupil.address, Kind.ANY)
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
            return self.pupil.address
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
            room, network, slopes = self.scratch, weights.network, self.slopes.network
            gradients.advantages(weights, self.slopes, rounds, self.states, decisions, players, room)
            surprises = room.surprises[: len(decisions)]
            stakes = max(1.0, math.sqrt(np.square(surprises).sum() / max(len(decisions), 1)) / _USUAL_SURPRISE)
            surprises /= stakes  # rules with high stakes must not drown the others
            gradients.teach_actor(network, slopes, decisions, self.options, self.gates, room, False, anchor / stakes)
            gradients.teach_actor(network, slopes, glances, self.glance_options, self.gates, room, True, 0.0)
            gradients.teach_screen(weights.screen, self.slopes.screen, cards)


class Pupil:
    def __init__(self, expert: Expert, bot: Bot, optimiser: Optimiser, for_points: int) -> None:
        self._expert, self.optimiser = expert, optimiser
        self._playing, self._slopes = expert.parameters(optimiser.weights), expert.zeros(SESSIONS)
        bot = bot.with_parameters(self._playing)
        self._classrooms = [_Classroom(expert, bot, slopes) for slopes in self._slopes]
        for classroom in self._classrooms:
            classroom.session.for_points = for_points
        entry = self_play(expert.features, expert.network, expert.lessons)
        self._entry = build(entry, "the training games", bot.strategy.layout).address

    def step(
        self,
        number: int,
        tables: Sequence[tuple[Table, int]],
        pace: Pace,
        spread: Callable[..., Iterable[Any]],
    ) -> int:
        """Plays a session at each table, and returns how many rounds. `spread` is a `map`, which may use threads."""
        state, weights = self.optimiser, self._expert.parts(self.optimiser.weights)
        gradients.round_into(self._playing["weights"].ravel(), weights.network.ravel(), self._expert.network.ONE)
        gradients.round_into(self._playing["screen"], weights.screen, self._expert.network.ONE)

        def session(classroom: _Classroom, lesson: tuple[Table, int]) -> int:
            classroom.session.temperature = int(WHOLE * pace.temperature)
            classroom.play(self._entry, *lesson)
            classroom.learn(weights, len(lesson[0].seats), pace.anchor)
            return classroom.session.rounds.used

        rounds = sum(spread(session, self._classrooms, tables))
        gradients.adam_step(state.weights, self._slopes, state.mean, state.square, state.average, number + 1, pace.rate)
        self._wake_units(weights.network, pace.rate)
        return rounds

    def _wake_units(self, network: np.ndarray, rate: float) -> None:
        """Every rating sums one row of its move's feature, so raising all those rows raises the unit."""
        features, counts = self._expert.features, np.sum([room.scratch.awake for room in self._classrooms], axis=0)
        for (first, *sizes), awake in zip((features.MOVE, features.GLANCE_MOVE), counts, strict=True):
            if awake[UNITS]:
                lack = np.maximum(_LEAST_AWAKE - awake[:UNITS] / awake[UNITS], 0)
                network[first : first + math.prod(sizes)] += _NUDGE * rate * lack
