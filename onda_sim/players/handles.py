"""Puts players into memory that the engine can call: compiled, or as Python behind a callback."""

import ctypes
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..errors import suggest
from ..jit.primitives import ENTRY_POINT, PARAMETERS, RAISED
from ..jit.program import Program
from ..view.context import BotHandle
from ..view.view import Player
from .bots import Bot
from .entry import Entry


@dataclass(frozen=True)
class PackedBot:
    """A player without its source: all that a worker on another machine needs."""

    label: str
    program: Program | None  # None for one that runs uncompiled
    parameters: dict[str, "bool | int | float | np.ndarray | PackedBot"]
    kinds: int


def pack(bot: Bot, compiled: bool = True) -> PackedBot:
    parameters = {name: pack(value) if isinstance(value, Bot) else value for name, value in bot.parameters.items()}
    return PackedBot(bot.label, bot.strategy.program if compiled else None, parameters, bot.kinds)


class _Parameters:
    """`view.params` in uncompiled code."""

    def __init__(self, values: dict[str, Any]) -> None:
        vars(self).update(values)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"PARAMS has no '{name}'. {suggest(name, vars(self))}")

    def __repr__(self) -> str:
        return repr(vars(self))


class SeatedBot:
    """Owns the memory behind one `BotHandle` address."""

    def __init__(self, packed: PackedBot, source: Bot | None = None) -> None:
        self.label, self.source = packed.label, source
        self.error: BaseException | None = None
        self._inner: list[SeatedBot] = []
        self._block = (ctypes.c_int64 * (len(packed.parameters) + 1))()
        values: dict[str, Any] = {}
        for index, (name, value) in enumerate(packed.parameters.items()):
            if isinstance(value, PackedBot):
                inner_source = source.parameters[name] if source else None
                self._inner.append(SeatedBot(value, inner_source if isinstance(inner_source, Bot) else None))
                values[name], self._block[index] = Player(self._inner[-1].address), self._inner[-1].address
            elif isinstance(value, np.ndarray):
                values[name], self._block[index] = value.view(), value.ctypes.data
                values[name].flags.writeable = False
            elif isinstance(value, float):
                values[name] = ctypes.cast(self._block, ctypes.POINTER(ctypes.c_double))[index] = value
            else:
                values[name] = self._block[index] = value
        self._values = PARAMETERS[ctypes.addressof(self._block)] = _Parameters(values)
        entry = packed.program.address if packed.program else self._callback_address()
        self._handle = BotHandle(entry, ctypes.addressof(self._block), packed.kinds)
        self.address: int = ctypes.addressof(self._handle)

    def uncompiled(self) -> Entry:
        assert self.source is not None
        return self.source.strategy.entry(compiled=False)

    def _callback_address(self) -> int:
        entry = self.uncompiled()

        def guarded(context: int, seated: int, kinds: int) -> int:
            try:
                return int(entry(context, seated, kinds))
            except BaseException as error:  # nothing can be raised through the engine, so it waits here
                self.error = self.error or error
                return RAISED

        self._callback = ENTRY_POINT(guarded)
        return ctypes.cast(self._callback, ctypes.c_void_p).value or 0

    def family(self) -> Iterator["SeatedBot"]:
        yield self
        for inner in self._inner:
            yield from inner.family()
