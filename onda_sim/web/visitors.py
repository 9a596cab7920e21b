"""Users' own strategies as opponents. Each thinks in another process, so one that hangs or crashes stops nothing else.

A process that has failed or been stopped is never used again, so the next try loads the file as it then is.
"""

import concurrent.futures
import os
import signal
import threading
import time
from dataclasses import dataclass, field

import psutil
from joblib.externals import loky

from ..engine.stepping import Game
from ..errors import OndaError, StrategyError
from ..players.bots import BotLoader
from ..players.handles import SeatedBot
from .saved import Json

PATIENCE = 0.4  # seconds that a request waits, before it says what it is waiting for
_followed: dict[tuple[str, str], Game] = {}  # in a visitor's process: the game as it was last asked about


def _settle_in(table: int) -> None:
    def leave_with_the_table() -> None:
        while psutil.pid_exists(table):
            time.sleep(1)
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the table decides what Ctrl-C does
    threading.Thread(target=leave_with_the_table, daemon=True).start()


def _compile(spec: str) -> None:
    SeatedBot(BotLoader().load(spec))


def _choose(name: str, spec: str, game: Game) -> Json:
    """A game that has only gone on is stepped forward, so a player with memory need not see it all again."""
    known = _followed.get((name, spec))
    if known is not None:
        made = known.history
        if made == game.history[: len(made)]:
            for choice in game.history[len(made) :]:
                known.step(choice)
    if known is None or known.record(unfinished=True) != game.record(unfinished=True):
        known = game
    _followed.clear()
    _followed[name, spec] = known
    return known.ask(spec).to_json()


@dataclass
class _Question:
    version: int  # of the game
    spec: str
    process: loky.ProcessPoolExecutor
    loaded: concurrent.futures.Future[None] | None  # None if the process has played before
    answer: concurrent.futures.Future[Json]
    asked: float = field(default_factory=time.monotonic)


@dataclass(frozen=True)
class Thinking:
    loading: bool
    seconds: float


class Visitors:
    def __init__(self) -> None:
        self._idle: dict[str, loky.ProcessPoolExecutor] = {}  # by strategy
        self._questions: dict[str, _Question] = {}  # by game
        self._lock = threading.RLock()

    def _put(self, name: str, version: int, spec: str, game: Game) -> _Question:
        with self._lock:
            if name in self._questions and self._questions[name].version == version:
                return self._questions[name]
            self.stop(name)
            process, loaded = self._idle.pop(spec, None), None
            if process is None:
                process = loky.ProcessPoolExecutor(1, initializer=_settle_in, initargs=(os.getpid(),))
                loaded = process.submit(_compile, spec)
            self._questions[name] = _Question(version, spec, process, loaded, process.submit(_choose, name, spec, game))
            return self._questions[name]

    def _close(self, name: str, question: _Question, keep_process: bool) -> None:
        with self._lock:
            if self._questions.get(name) is not question:
                return
            del self._questions[name]
            if keep_process and question.spec not in self._idle:
                self._idle[question.spec] = question.process
                return
        question.process.shutdown(wait=False, kill_workers=True)

    def ask(self, name: str, version: int, spec: str, game: Game) -> Json | Thinking:
        """The choice of the seat to move. Until there is one, the same question may be put again and again."""
        question = self._put(name, version, spec, game)
        if question.loaded and not concurrent.futures.wait([question.loaded], PATIENCE).done:
            return Thinking(True, time.monotonic() - question.asked)
        if question.loaded:
            question.loaded, question.asked = None, time.monotonic()
        if not concurrent.futures.wait([question.answer], PATIENCE).done:
            return Thinking(False, time.monotonic() - question.asked)
        error = question.answer.exception()
        self._close(name, question, keep_process=error is None)
        if error:
            raise StrategyError(str(error) if isinstance(error, OndaError) else f"{spec} has crashed: {error!r}")
        return question.answer.result()

    def stop(self, name: str) -> None:
        """End the thinking about this game."""
        if question := self._questions.get(name):
            self._close(name, question, keep_process=False)

    def close(self) -> None:
        for name in list(self._questions):
            self.stop(name)
        while self._idle:
            self._idle.popitem()[1].shutdown(wait=False, kill_workers=True)
