"""Asks freshly compiled code and its Python the same questions. Code that answers differently is not used."""

import contextlib
import ctypes
import functools
import importlib
import linecache
import random
import sys
import time
import types
import warnings
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ..errors import Distrusted, NotCompilable
from ..formats.rules import Rules
from ..game.flow import NEXT_ROUND, start, step
from ..game.moves import LAY_JOKERS, Kind
from ..game.state import GAME_OVER, LAYING_JOKERS, PLAYING, ROUND_OVER, Observation
from ..jit.checked.places import Places
from ..jit.dependencies import CodeDependencies, is_library
from ..jit.primitives import ENTRY_POINT, RAISED, Address, address_of, call, copy
from ..jit.program import Program, Vetting
from ..jit.waiting import in_background
from ..view.asking import begin_decision
from ..view.context import ASK_JOKERS, BotHandle, DecisionContext, Matches
from ..view.view import Player, View
from .entry import Entry, entry_point
from .glossary import GLOSSARY
from .parameters import ParameterBlock

SECONDS = 0.5  # of the processor, for the Python side
_TABLES = (4, 2, 5)
_POSITIONS = 160
_DIFFERS = "Compiled, this gives another result than Python does."
_RAISES = "Python raises an exception here, and compiled code would not."

Ask = Callable[[Entry, DecisionContext, int, bool], Any]  # an entry's answer at a context, for a bot, for jokers or not

_at_random = entry_point(View.random_move, lambda view: view.random_cards(view.hand, view.rules.jokers))


class _OutOfTime(BaseException):
    pass


class _Tracer:
    """Notes the last line of users' code that ran, and ends a call that takes too long."""

    def __init__(self, entry: Entry, seconds: float) -> None:
        self.entry, self.end = entry, time.thread_time() + seconds
        dependencies = CodeDependencies(entry)
        self.codes = Places(dependencies).codes
        self.files = {code.co_filename for code in self.codes}
        # A search spends minutes in the agent's library, without a line of its own file.
        self.timed = self.files | {one.__code__.co_filename for one in dependencies.functions if is_library(one)}
        self.place = (self.codes[0].co_filename, self.codes[0].co_firstlineno) if self.codes else ("", 0)
        self.raised = False

    def __call__(self, first: int, second: int, third: int) -> int:
        before, self.raised = sys.gettrace(), False
        sys.settrace(lambda frame, *_: self._note if frame.f_code.co_filename in self.timed else None)
        try:
            return self.entry(first, second, third)
        except Exception:
            self.raised = True
            return RAISED
        finally:
            sys.settrace(before)

    def _note(self, frame: types.FrameType, event: str, _: Any) -> Any:
        if event == "line":
            if frame.f_code.co_filename in self.files:
                self.place = frame.f_code.co_filename, frame.f_lineno
            if time.thread_time() > self.end:
                raise _OutOfTime
        return self._note

    def blame(self) -> NotCompilable:
        """The refusal to give if compiled code answers the last call otherwise."""
        return NotCompilable(*self.place, linecache.getline(*self.place).strip(), _RAISES if self.raised else _DIFFERS)


def distrust(program: Program, entry: Entry, *words: int) -> Distrusted:
    """Give up compiled code that has just raised an exception where its Python `entry` does not."""
    tracer = _Tracer(entry, SECONDS)
    with contextlib.suppress(_OutOfTime):
        tracer(*words)
    reason = program.take_fault() or tracer.blame()
    program.distrust(reason)
    return Distrusted(reason)


def endless_line(entry: Entry, *words: int) -> tuple[str, int] | None:
    """The file and the line that a call of a Python `entry` is at after some time. None if it has returned by then."""
    tracer = _Tracer(entry, SECONDS)
    try:
        in_background(tracer, *words).result(4 * SECONDS)  # it may hang in a compiled player that it names
    except (_OutOfTime, TimeoutError):
        return tracer.place
    return None


@functools.cache
def _positions() -> list[Observation]:
    """Positions from whole games of random play at several tables, mixed so that a slow strategy sees all kinds."""
    matches, found = Matches(1), list[Observation]()
    context, state = matches.top.context, matches.top.state
    for players in _TABLES:
        Rules().updated({"hand_size": 12 if players == 4 else 6}).fill(state.observation.rules, players)
        start(state, players)
        while (phase := state.observation.now.phase) != GAME_OVER:
            if phase == ROUND_OVER:
                step(state, NEXT_ROUND)
                continue
            found.append(Observation.from_buffer_copy(state.observation))
            begin_decision(matches.top)
            answer = _ask_player(_at_random, context, 0, phase == LAYING_JOKERS)
            step(state, answer if phase == PLAYING else (LAY_JOKERS, answer[1], 0))
    random.Random(0).shuffle(found)
    return found[:_POSITIONS]


class _StandIn:
    """A bot with these parameters that plays at random, as does each player that they name."""

    def __init__(self, parameters: Mapping[str, Any]) -> None:
        self._entry = ENTRY_POINT(_at_random)
        self._handle = BotHandle(ctypes.cast(self._entry, ctypes.c_void_p).value, 0, Kind.ANY.value)
        self.address = address_of(self._handle)
        named = {name: Player(self.address) for name, value in parameters.items() if isinstance(value, str)}
        self._block = ParameterBlock({**parameters, **named})
        self._handle.parameters = self._block.address


def _rehearse(
    entry: Entry, parameters: Mapping[str, Any], ask: Ask, phases: tuple[int, ...]
) -> Callable[[Program], None]:
    """Ask the Python while LLVM works, and return what asks a program the same. A compiled endless loop has no exit."""
    matches, bot, python = Matches(), _StandIn(parameters), _Tracer(entry, SECONDS)

    def answer(form: Entry, position: Observation) -> Any:
        for match in matches.all:
            match.context.failure.bot = match.context.asking_depth = match.world_key = 0
        copy(matches.top.state.observation, position)
        begin_decision(matches.top)
        return ask(form, matches.top.context, bot.address, position.now.phase == LAYING_JOKERS)

    expected = []
    with contextlib.suppress(_OutOfTime), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for position in [one for one in _positions() if one.now.phase in phases] if python.codes else ():
            expected.append((position, answer(python, position), python.blame()))
    if python.codes:
        importlib.import_module("scipy.special")  # a result's intervals need it, and now a core is free

    def compare(program: Program) -> None:
        for position, wanted, blame in expected:
            found = answer(functools.partial(call, program.address), position)
            fault = program.take_fault()
            if found != wanted:
                raise fault or blame

    return compare


def _ask_player(entry: Entry, context: DecisionContext, bot: Address, jokers: bool) -> Any:
    context.answer_cards = context.answer_jokers = 0
    code = entry(address_of(context), bot, ASK_JOKERS if jokers else Kind.ANY.value)
    return code, context.answer_cards, context.answer_jokers


def player_trial(entry: Entry, defaults: Mapping[str, Any]) -> Vetting:
    """The trial of a strategy's compiled code against `entry`, which is that strategy as plain Python."""
    return Vetting(GLOSSARY, functools.partial(_rehearse, entry, defaults, _ask_player, (LAYING_JOKERS, PLAYING)))


def probe_trial(probe: Entry, defaults: Mapping[str, Any], jokers: bool, rows_shape: tuple[int, int]) -> Vetting:
    def ask(entry: Entry, context: DecisionContext, bot: Address, _: bool) -> Any:
        rows = np.zeros(rows_shape, np.int64)
        count = entry(address_of(context), bot, rows.ctypes.data)
        return count, rows[: max(count, 0)].tolist()

    phases = (LAYING_JOKERS if jokers else PLAYING,)
    return Vetting(GLOSSARY, functools.partial(_rehearse, probe, defaults, ask, phases))
