"""The players at hand: those that a person may sit down with, and the judge. They compile in the background."""

import concurrent.futures
import threading
from collections.abc import Callable, Sequence
from typing import Any

from ..coach.judge import JUDGE, ROLLOUTS_A_DECISION, Judge
from ..coach.positions import PlayingOn
from ..errors import OndaError, unknown
from ..formats.rules import Rules
from ..formats.settings import Settings
from ..playbook.sheet import lines_in
from ..players.bots import Bot, BotLoader
from ..players.handles import SeatedBot
from ..players.trained import outside_training, training_command
from ..version import VERSION
from .visitors import PATIENCE, Visitors

# Roughly from the weakest up: the player as typed, its name on the page, and a line about it.
BUNDLED = (
    ("greedy", "Beginner", "Always plays its weakest cards"),
    ("playbook:lines=3", "Learner", "Knows 3 lines of the point count"),
    ("playbook:lines=6", "Regular", "Knows 6 lines of the point count"),
    ("playbook", "Point counter", "Knows the whole point count"),
    ("checklist", "Club player", "Follows the checklist"),
    ("expert", "Expert", "Counts cards and plans its hand"),
    ("search", "Searcher", "Plays each choice out in imagined deals"),
)


class NotYet(OndaError):
    """Ask again in a moment."""


class Bench:
    """Only the players named here are ever loaded: a request picks one of them, and never names a file."""

    def __init__(self, named: Sequence[str] = (), judge: str = JUDGE, threads: int | None = None) -> None:
        self._loader, self.judge_spec, self._threads = BotLoader(), judge, threads
        self._bots = {spec: self._loader.load(spec) for spec in (*named, judge)}  # a wrong name stops the command
        bundled = {spec: (name, about) for spec, name, about in BUNDLED}
        own = {spec: (spec, "Named on the command line") for spec in named if spec not in bundled}
        self.opponents, self.preferred, self.own = own | bundled, list(named), set(own)
        # Under one key, the same round gets the same review.
        self.judge_key = f"{VERSION} {ROLLOUTS_A_DECISION} {self._bots[judge].digest[:16]}"
        self.visitors = Visitors()
        self._worker = concurrent.futures.ThreadPoolExecutor(1)
        self._ready: dict[str | None, concurrent.futures.Future[Any]] = {}
        self._lock = threading.Lock()

    def _begin(self, key: str | None, make: Callable[[], Any]) -> concurrent.futures.Future[Any]:
        with self._lock:
            if key not in self._ready:
                self._ready[key] = self._worker.submit(make)
            return self._ready[key]

    def _when_ready(self, key: str | None, make: Callable[[], Any], what: str) -> Any:
        future = self._begin(key, make)
        if not concurrent.futures.wait([future], PATIENCE).done:
            raise NotYet(f"Compiling {what}. This happens once, and can take a minute.")
        return future.result()

    def _loaded(self, spec: str) -> Bot:
        with self._lock:
            if spec not in self._bots:
                self._bots[spec] = self._loader.load(spec)
            return self._bots[spec]

    def _compiled(self, spec: str) -> Bot:
        bot = self._loaded(spec)
        SeatedBot(bot)  # seating it compiles it, and asks it nothing
        return bot

    def _make_judge(self) -> Judge:
        bot = self._bots[self.judge_spec]
        playing_on = PlayingOn(bot, bot, True, "onda review on this game's record")
        return playing_on.judge(Settings(threads=self._threads), ROLLOUTS_A_DECISION)

    def check(self, spec: str) -> str:
        if spec not in self.opponents:
            raise unknown("opponent", spec, self.opponents)
        return spec

    def level_of(self, spec: str) -> str:
        return self.opponents[spec][0] if spec in self.opponents else spec

    def checklist(self) -> dict[str, Any]:
        """The sentences of the player that gives second opinions."""
        script = self._loaded("checklist").strategy.script
        return {"lines": [line.text for line in lines_in(script)], "ties": " ".join(script.module.ties.__doc__.split())}

    def untrained(self, opponents: Sequence[str], rules: Rules, players: int) -> dict[str, Any]:
        """What a page says when the judge or an opponent does not know these rules; else nothing."""
        seated = [self._loaded(spec) for spec in opponents if spec in self.opponents]
        judged = outside_training([self._bots[self.judge_spec]], rules, players)
        sentences = list(dict.fromkeys([*outside_training(seated, rules, players), *judged]))
        if judged:
            sentences.append("Hints, reviews and advice rest on its play.")
        return {"untrained": {"sentences": sentences, "command": training_command(rules, players)}} if sentences else {}

    def warm_up(self, opponents: Sequence[str]) -> None:
        for spec in opponents:
            if spec in self.opponents and spec not in self.own:
                self._begin(spec, lambda spec=spec: self._compiled(spec))  # type: ignore[misc]
        self._begin(None, self._make_judge)

    def bundled_opponent(self, spec: str) -> Bot:
        return self._when_ready(self.check(spec), lambda: self._compiled(spec), f"the player {spec}")

    def judge(self) -> Judge:
        return self._when_ready(None, self._make_judge, "the coach")

    def close(self) -> None:
        self.visitors.close()
        self._worker.shutdown(wait=False, cancel_futures=True)
