"""Seats a player in memory that the engine can call: compiled, or as Python behind a callback."""

import ctypes
from collections.abc import Iterator, Sequence
from typing import Any

from ..jit.primitives import ENTRY_POINT, RAISED, address_of, call
from ..view.context import BotHandle, Match
from ..view.view import Player
from .bots import Bot
from .entry import Entry
from .fallback import allow_uncompiled, tell_uncompiled
from .parameters import ParameterBlock
from .plain import chance, kernels
from .plain.memory import Memory


class Callback:
    """A Python function at an address. Nothing can be raised through the engine, so an exception waits in `errors`."""

    def __init__(self, entry: Entry, errors: list[BaseException]) -> None:
        def guarded(first: int, second: int, third: int) -> int:
            try:
                return entry(first, second, third)
            except BaseException as error:
                errors[1:] = [error]
                return RAISED

        self._function = ENTRY_POINT(guarded)
        self.address: int = ctypes.cast(self._function, ctypes.c_void_p).value or 0


class SeatedBot:
    """A player that the engine can call at `address`, for as long as this object lives.

    `debug` runs it uncompiled even if it compiles. `forked` is for runs that go back to past decisions.
    """

    def __init__(self, bot: Bot, *, debug: bool = False, forked: bool = False) -> None:
        self._debug, self._forked = debug, forked
        self.errors: list[BaseException] = []
        self.round_over: Callback | None = None  # for a player that has that method: see `plain.round_over_entry`
        self.batched: Any = None
        self._memory: Memory | None = None
        self._inner: dict[str, SeatedBot] = {}
        self._handle = BotHandle()
        self.address = address_of(self._handle)
        self.seat(bot)

    def seat(self, bot: Bot, uncompiled: bool = False) -> None:
        """Put a newer version of the player at the same address, with its memory. Nothing may be playing."""
        self.bot, self.label, self.strategy = bot, bot.label, bot.strategy
        self._debug |= uncompiled
        self.program, self.refusal = (None, None) if self._debug else (bot.strategy.program, bot.strategy.refusal)
        named = {name: value for name, value in bot.parameters.items() if isinstance(value, Bot)}
        self._inner = {name: inner for name, inner in self._inner.items() if name in named}
        for name, value in named.items():
            if name in self._inner:
                self._inner[name].seat(value)
            else:
                self._inner[name] = SeatedBot(value, forked=self._forked)
        self._block = ParameterBlock(bot.parameters | self._named_players(plain=self.program is None))
        allow_uncompiled(self.refusal)
        self._code = self.program or Callback(self._plain_entry(), self.errors)
        handle = self._handle
        handle.entry, handle.parameters, handle.kinds = self._code.address, self._block.address, bot.kinds

    def _named_players(self, plain: bool) -> dict[str, Any]:
        player: type[Player] = Player
        if plain and self._inner:
            from .plain.view import PlainPlayer

            player = PlainPlayer
            kernels.kernel(kernels.involve)  # compiled now, or the first decision would seem stuck
        return {name: player(inner.address) for name, inner in self._inner.items()}

    def _plain_entry(self) -> Entry:
        """The strategy's Python as an entry point. The imports wait until here, as they compile what it needs."""
        strategy, parameters = self.strategy, self._block.values
        if strategy.batched:
            from .plain.batched import BatchedPlayer

            self.batched = BatchedPlayer(strategy.batch_chooser(), parameters)
            return self.batched.entry
        from .plain.callback import plain_entry, round_over_entry

        if strategy.remembers:
            self._memory = self._memory or Memory(strategy.new_player, self._forked)
        if self._memory and hasattr(strategy.player, "round_over"):
            self.round_over = Callback(chance.seeded(round_over_entry(parameters, self._memory)), self.errors)
        return chance.seeded(plain_entry(strategy.functions, parameters, self._memory))

    def tell_if_uncompiled(self) -> None:
        for member in self.family():
            if member.refusal:
                tell_uncompiled(member.label, member.refusal)

    @property
    def is_plain(self) -> bool:
        """Whether it runs as plain Python, or a player that it names does."""
        return any(member.program is None for member in self.family())

    def family(self) -> Iterator["SeatedBot"]:
        """This player, and those that its parameters name."""
        yield self
        for inner in self._inner.values():
            yield from inner.family()


def tell_round_over(match: Match, seated_bots: Sequence[SeatedBot]) -> int:
    """Show each player with memory how the round ended. Like an entry point, it returns `RAISED` if one failed."""
    by_address = {seated.address: seated for seated in seated_bots}
    for seat in range(match.state.observation.rules.players):
        for member in by_address[match.bots[seat]].family() if match.bots[seat] in by_address else ():
            if member.round_over and call(member.round_over.address, address_of(match), member.address, seat) < 0:
                match.context.failure.bot = member.address
                return RAISED
    return 0
