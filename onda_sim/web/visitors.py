"""Users' own strategies as opponents. Each thinks in another process, so one that hangs or crashes stops nothing else.

A process that has failed or been stopped is never used again, so the next try loads the file as it then is.
"""

import sys
import threading
import time
from concurrent import futures
from dataclasses import dataclass, field

from ..engine.stepping import Game
from ..errors import OndaError, StrategyError
from ..jobs.watching import Watched
from ..jobs.worker import Worker
from ..players.bots import BotLoader
from ..players.failures import describe_hang
from ..players.handles import SeatedBot
from .saved import Json, Refused

PATIENCE = 0.4  # seconds that a request waits, before it says what it is waiting for
LEFT_SECONDS = 3.0  # a page that waits for an answer asks far more often
_seated: dict[str, SeatedBot] = {}  # in a visitor's process: its strategy
_followed: dict[tuple[str, str], Game] = {}  # and the game as it was last asked about


def _load(spec: str) -> None:
    if spec not in _seated or _seated[spec].bot.is_outdated():
        _seated[spec] = SeatedBot(BotLoader().load(spec))


def _choose(name: str, spec: str, game: Game) -> Json:
    """Asks the strategy. A game that has only gone on is stepped forward, so a player with memory need not restart."""
    known = _followed.get((name, spec), game)
    if known.history == game.history[: len(known.history)]:
        for choice in game.history[len(known.history) :]:
            known.step(choice)
    if known.record(unfinished=True) != game.record(unfinished=True):
        known = game
    _followed.clear()
    _followed[name, spec] = known
    view, seated = known.view(), _seated[spec]
    with Watched(lambda: name, lambda: spec, where=lambda thread: describe_hang(view._at_context, seated, thread)):
        return known.ask(seated.bot).to_json()


@dataclass
class _Question:
    version: int  # of the game
    spec: str
    worker: Worker
    loaded: futures.Future[None]
    answer: futures.Future[Json]
    loading: bool = True
    since: float = field(default_factory=time.monotonic)  # of the loading, and then of the thinking
    ending: threading.Timer | None = None
    line: str | None = None  # once it has been found stuck


class Visitors:
    def __init__(self) -> None:
        self._idle: dict[str, Worker] = {}  # by strategy
        self._questions: dict[str, _Question] = {}  # by game
        self._lock = threading.RLock()
        self._starter = futures.ThreadPoolExecutor(1)  # a thread that starts a worker no longer hears Ctrl-C

    def _put(self, name: str, version: int, spec: str, game: Game) -> _Question:
        """Puts a question, unless it stands. It ends by itself when no page has asked for its answer for a while."""
        with self._lock:
            if name not in self._questions or self._questions[name].version != version:
                self.stop(name)
                worker = self._idle.pop(spec, None) or self._starter.submit(Worker).result()
                calls = worker.submit(_load, spec), worker.submit(_choose, name, spec, game)
                self._questions[name] = _Question(version, spec, worker, *calls)
            question = self._questions[name]
            if question.ending:
                question.ending.cancel()
            question.ending = threading.Timer(LEFT_SECONDS, self._close, (name, question))
            question.ending.daemon = True
            question.ending.start()
            return question

    def _close(self, name: str, question: _Question, keep_worker: bool = False) -> bool:
        """Ends a question. False if it has been ended before."""
        with self._lock:
            if self._questions.get(name) is not question:
                return False
            del self._questions[name]
            if not keep_worker or self._idle.setdefault(question.spec, question.worker) is not question.worker:
                question.worker.end(kill=True)
            return True

    def ask(self, name: str, version: int, spec: str, game: Game) -> Json:
        """The choice of the seat to move. Until there is one it gives `thinking`, and may be asked again and again."""
        question = self._put(name, version, spec, game)
        if not futures.wait([question.answer], PATIENCE).done:
            return self._thinking(question)
        error = question.loaded.exception() or question.answer.exception()
        if not self._close(name, question, keep_worker=error is None):
            raise Refused("That move is no longer awaited.")
        if error:
            raise StrategyError(str(error) if isinstance(error, OndaError) else f"{spec} has crashed: {error!r}")
        return question.answer.result()

    def _thinking(self, question: _Question) -> Json:
        """What to tell the page meanwhile. A stuck strategy's position shows its hand, so that goes to the terminal."""
        if question.loading and question.loaded.done():
            question.loading, question.since = False, time.monotonic()
        for wait in question.worker.waits():
            if wait.position and question.line is None:
                question.line = wait.line
                print(f"onda: {wait.who} has not answered for a while.{wait.details}", file=sys.stderr, flush=True)
        state = {"strategy": question.spec, "loading": question.loading, "line": question.line}
        return {"thinking": state | {"seconds": time.monotonic() - question.since}}

    def stop(self, name: str) -> None:
        """Ends the thinking about this game."""
        if question := self._questions.get(name):
            self._close(name, question)

    def close(self) -> None:
        for name in list(self._questions):
            self.stop(name)
        while self._idle:
            self._idle.popitem()[1].end(kill=True)
