"""The players at hand: those that a person may sit down with, and the judge. They get ready in the background."""

import itertools
import threading
from collections.abc import Callable, Sequence
from concurrent import futures
from pathlib import Path
from typing import Any

from ..agent.train.adapting import LESSONS
from ..checklist.fit import FILE_NAME, card_for
from ..coach.judge import JUDGE, ROLLOUTS_A_DECISION, Judge
from ..coach.positions import PlayingOn
from ..coach.review.drawing import drawn_hint
from ..errors import InputError, OndaError, unknown
from ..formats.rules import Rules
from ..formats.settings import Settings
from ..game.state import Observation
from ..players.bots import Bot, BotLoader, find_player_file, split_spec
from ..players.handles import SeatedBot
from ..players.trained import outside_training, seated_under, training_command
from ..version import VERSION
from .saved import Json
from .visitors import PATIENCE, Visitors

# Roughly from the weakest up: the player as typed, its name on the page, and a line about it.
BUNDLED = (
    ("greedy", "Beginner", "Always plays its weakest cards"),
    ("checklist", "Club player", "Follows the checklist"),
    ("expert", "Expert", "Counts cards and plans its hand"),
    ("search", "Searcher", "Plays each choice out in imagined deals"),
)
# No new game offers these, but saved games go on against them.
_RETIRED = {"playbook:lines=3": "Learner", "playbook:lines=6": "Regular", "playbook": "Point counter"}
_ADAPTING_THREADS = 16  # most only wait for a training, and a player that needs none must find one free


class NotYet(OndaError):
    """A player is still compiling or adapting, so the page should ask again in a moment."""


def _identity(spec: str) -> object:
    """A key that each way to type a player shares, such as `./mine.py` and `mine.py`. It loads nothing."""
    try:
        name, parameters = split_spec(spec)
        return find_player_file(name, Path()).resolve(), frozenset(parameters.items())
    except InputError:
        return spec


def drawn_card(player: Bot) -> Json:
    """The sentences of a card's player, and whether they were fitted to this table."""
    card = player.card
    assert card
    lines = [line.say for line in card.lines]
    return {"jokers": card.jokers.say, "lines": lines, "ties": card.ties.say, "fitted": player.label == FILE_NAME}


def hint_of(judge: Judge, observation: Observation, rules: Rules, count: int = 3) -> Json:
    """The best choices, with the card that gave the second opinion."""
    card = drawn_card(card_for(rules, observation.rules.players))
    return drawn_hint(judge.hint(observation, rules, count)) | {"card": card}


def _learning() -> str:
    steps = "".join(f": step {min(done + 1, total)} of {total}" for done, total in list(LESSONS.values()))
    return f"The computer is learning new rules{steps}. This happens once."


class Bench:
    """Loads the opponents and the judge. A request picks one of those named here, and never names a file."""

    def __init__(self, named: Sequence[str] = (), judge: str = JUDGE, threads: int | None = None) -> None:
        self._loader, self.judge_spec, self._threads = BotLoader(), judge, threads
        self._bots = {spec: self._loader.load(spec) for spec in (*named, judge)}  # a wrong name stops the command
        bundled = {spec: (name, about) for spec, name, about in BUNDLED}
        self._known = {_identity(spec): spec for spec in (*reversed(named), *_RETIRED, *bundled)}
        self.preferred = [self._known[_identity(spec)] for spec in named]
        own = {spec: (spec, "Named on the command line") for spec in self.preferred if spec not in bundled}
        self.opponents, self.own = own | bundled, set(own)
        # Under one key, the same round gets the same review.
        self.judge_key = f"{VERSION} {ROLLOUTS_A_DECISION} {self._bots[judge].digest[:16]}"
        self.visitors = Visitors()
        self._compiler = futures.ThreadPoolExecutor(1)
        self._trainer = futures.ThreadPoolExecutor(_ADAPTING_THREADS)
        self._begun: dict[tuple[Any, ...], futures.Future[Any]] = {}
        self._lock = threading.Lock()

    def _begin(self, threads: futures.Executor, work: Callable[..., Any], *arguments: Any) -> futures.Future[Any]:
        """Starts a call in the background, unless the same one has been started."""
        with self._lock:
            if (work, arguments) not in self._begun:
                self._begun[work, arguments] = threads.submit(work, *arguments)
            return self._begun[work, arguments]

    def _result(self, begun: futures.Future[Any], meanwhile: Callable[[], str]) -> Any:
        """Waits a moment for a call. One that has failed is started anew by the next request."""
        if not futures.wait([begun], PATIENCE).done:
            raise NotYet(meanwhile())
        if begun.exception():
            with self._lock:
                self._begun = {key: other for key, other in self._begun.items() if other is not begun}
        return begun.result()

    def _compiled(self, what: str, work: Callable[..., Any], *arguments: Any) -> Any:
        begun = self._begin(self._compiler, work, *arguments)
        return self._result(begun, lambda: f"Compiling {what}. This happens once, and can take a minute.")

    def _loaded(self, spec: str) -> Bot:
        with self._lock:
            if spec not in self._bots:
                self._bots[spec] = self._loader.load(spec)
            return self._bots[spec]

    def _adapt(self, spec: str, rules: Rules, players: int) -> Bot:
        return seated_under(self._loaded(spec), rules, players)

    def _compile(self, spec: str) -> None:
        SeatedBot(self._loaded(spec))  # seating it compiles it, and asks it nothing

    def _make_judge(self) -> Judge:
        self._compile("checklist")  # every card is played by the same code
        bot = self._bots[self.judge_spec]
        return PlayingOn(bot, bot, True, "onda review on this game's record").judge(Settings(threads=self._threads))

    def check(self, spec: str) -> str:
        if spec not in self.opponents:
            raise unknown("opponent", spec, self.opponents)
        return spec

    def known_as(self, spec: str) -> str | None:
        """This table's name for a saved game's opponent. None if it may not be loaded."""
        return self._known.get(_identity(spec))

    def level_of(self, spec: str) -> str:
        known = self.known_as(spec) or spec
        return self.opponents[known][0] if known in self.opponents else _RETIRED.get(known, known)

    def warm_up(self, opponents: Sequence[str]) -> None:
        for spec in map(self.known_as, opponents):
            if spec and spec not in self.own:
                self._begin(self._compiler, self._compile, spec)
        self._begin(self._compiler, self._make_judge)

    def sit_down(self, opponents: Sequence[str], rules: Rules, players: int) -> Json:
        """Lets the judge and some opponents start adapting. Gives a warning about trained players that cannot."""
        self.warm_up(opponents)
        specs = [*filter(None, map(self.known_as, opponents)), self.judge_spec]
        begun = [self._begin(self._trainer, self._adapt, spec, rules, players) for spec in specs]
        futures.wait(begun, PATIENCE)
        seated = [[one.result()] if one.done() and not one.exception() else [] for one in begun]
        sentences = outside_training(itertools.chain(*seated), rules, players)
        if outside_training(seated[-1], rules, players):
            sentences.append("Hints, reviews and advice rest on its play.")
        return {"untrained": {"sentences": sentences, "command": training_command(rules, players)}} if sentences else {}

    def adapted(self, spec: str, rules: Rules, players: int) -> Bot:
        """A player as it plays at this table. Its weights are then in the cache, for other processes too."""
        return self._result(self._begin(self._trainer, self._adapt, spec, rules, players), _learning)

    def bundled_opponent(self, spec: str, rules: Rules, players: int) -> Bot:
        self._compiled(f"the player {spec}", self._compile, spec)
        return self.adapted(spec, rules, players)

    def judge(self, rules: Rules, players: int, knows_scores: bool = True) -> Judge:
        """The judge, once it has adapted to this table."""
        judge = self._compiled("the coach", self._make_judge)
        self.adapted(self.judge_spec, rules, players)
        return judge.knowing(knows_scores)

    def close(self) -> None:
        self.visitors.close()
        for threads in (self._compiler, self._trainer):
            threads.shutdown(wait=False, cancel_futures=True)
