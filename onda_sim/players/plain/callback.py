"""Plain Python behind the engine's entry point: functions, a `class Player`, or a study's question."""

import ctypes
from collections.abc import Callable
from typing import Any

from ...errors import WRONG_RESULTS
from ...game.moves import Kind
from ...game.state import observe
from ...jit.primitives import WORD, at
from ...view.cards import Cards
from ...view.context import ASK_JOKERS, DecisionContext, Match
from ..entry import Entry, joker_chooser, move_chooser
from .kernels import involve, kernel
from .memory import AFTER_THE_ROUND, Memory
from .view import PlainView

_Answer = ctypes.c_int64 * 2
assert [vars(DecisionContext)[name].offset for name in ("answer_cards", "answer_jokers")] == [0, WORD]


def _laid_down(choice: Any) -> int:
    if isinstance(choice, Cards):
        return choice.bits
    try:
        cards: Any = [choice] if isinstance(choice, int) else choice  # a bare number would pass for a bitboard
        return Cards(cards).bits
    except Exception:
        raise TypeError(f"{WRONG_RESULTS['_laid_down']} It returned {choice!r}.") from None


def plain_entry(functions: dict[str, Any], parameters: Any, memory: Memory | None) -> Entry:
    choose_move, choose_jokers = move_chooser(functions, compiled=False), joker_chooser(functions)

    def entry(context: int, bot: int, kinds: int) -> int:
        view = PlainView(context, bot, kinds)
        view._parameters = parameters
        choose = choose_move if kinds != ASK_JOKERS else choose_jokers
        try:
            choice = memory.decide(context, view, choose) if memory else choose(view)
            code, cards, jokers = choice._packed() if kinds != ASK_JOKERS else (0, _laid_down(choice), 0)
        finally:
            view._live = 0
        answer = _Answer.from_address(context)
        answer[0], answer[1] = cards, jokers
        return code

    return entry


def round_over_entry(parameters: Any, memory: Memory) -> Entry:
    """Its third argument is a seat, whose player is shown the end of the round."""

    def entry(context: int, bot: int, seat: int) -> int:
        player, state = memory.real(context, seat, AFTER_THE_ROUND), at(Match, context).state
        now = state.observation.now
        went_out, now.seat = now.seat, seat
        observe(state)
        view, now.seat = PlainView(context, bot, Kind.ANY.value), went_out
        observe(state)
        view._parameters, view._live = parameters, 0
        player.round_over(view, now.points[: state.observation.rules.players])
        return 0

    return entry


def plain_probe(on_view: Callable[[Any, int], int], kinds: int, parameters_of: Callable[[int], Any]) -> Entry:
    kernel(involve)  # compiled now, or the first decision would seem stuck

    def entry(context: int, bot: int, rows: int) -> int:
        view = PlainView(context, bot, kinds)
        view._parameters = parameters_of(bot)
        try:
            return on_view(view, rows)
        finally:
            view._live = 0

    return entry
