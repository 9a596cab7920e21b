"""Plain Python behind the engine's entry point: functions, a `class Player`, or a study's question."""

from collections.abc import Callable
from typing import Any

from ...errors import WRONG_RESULTS
from ...game.cards import Bitboard
from ...game.moves import Kind
from ...game.state import observe
from ...jit.primitives import Address, at, parameters_at
from ...view.cards import Cards
from ...view.context import ASK_JOKERS, BotHandle, DecisionContext, Match
from ..entry import Entry, joker_chooser, move_chooser
from .kernels import involve, kernel
from .memory import AFTER_THE_ROUND, Memory
from .view import PlainView


def _laid_down(choice: Any) -> Bitboard:
    if isinstance(choice, Cards):
        return choice.bits
    try:
        cards: Any = [choice] if isinstance(choice, int) else choice  # a bare number would pass for a bitboard
        return Cards(cards).bits
    except Exception:
        raise TypeError(f"{WRONG_RESULTS['_laid_down']} It returned {choice!r}.") from None


def plain_entry(functions: dict[str, Any], parameters: Any, memory: Memory | None) -> Entry:
    choose_move, choose_jokers = move_chooser(functions, compiled=False), joker_chooser(functions)

    def entry(context: Address, bot: Address, kinds: int) -> int:
        view = PlainView(context, bot, kinds, parameters)
        choose = choose_move if kinds != ASK_JOKERS else choose_jokers
        try:
            choice = memory.decide(context, view, choose) if memory else choose(view)
            code, cards, jokers = choice._packed() if kinds != ASK_JOKERS else (0, _laid_down(choice), 0)
        finally:
            view._live = 0
        answer = DecisionContext.from_address(context)
        answer.answer_cards, answer.answer_jokers = cards, jokers
        return code

    return entry


def round_over_entry(parameters: Any, memory: Memory) -> Entry:
    """An entry point that shows a player the end of the round. Its third argument is that player's seat."""

    def entry(context: Address, bot: Address, seat: int) -> int:
        player, state = memory.real(context, seat, AFTER_THE_ROUND), at(Match, context).state
        now = state.observation.now
        went_out, now.seat = now.seat, seat
        observe(state)
        view, now.seat = PlainView(context, bot, Kind.ANY.value, parameters), went_out
        observe(state)
        view._live = 0
        player.round_over(view, now.points[: state.observation.rules.players])
        return 0

    return entry


def plain_probe(on_view: Callable[[Any, int], int], kinds: int) -> Entry:
    kernel(involve)  # compiled now, or the first decision would seem stuck

    def entry(context: Address, bot: Address, rows: Address) -> int:
        view = PlainView(context, bot, kinds, parameters_at(at(BotHandle, bot).parameters))
        try:
            return on_view(view, rows)
        finally:
            view._live = 0

    return entry
