"""A study's own `PARAMS`, which its questions read as `view.params`. A text entry names a player to ask."""

import types
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from ..formats.parsing import located
from ..jit.declare import jitable
from ..players.bots import Bot, BotLoader
from ..players.importing import Script
from ..players.parameters import read_defaults
from ..players.strategies import Strategy
from ..view.moves import NO_MOVE, Move


@jitable
def _never_asked(view: Any) -> Move:
    return NO_MOVE


def parameters_bot(functions: Sequence[Callable[..., Any]], study: Script | None, loader: BotLoader) -> Bot | None:
    """A bot that only holds the parameters: those of the study's script, or else those beside its functions."""
    scopes = [*([vars(study.module)] if study else []), *(function.__globals__ for function in functions)]
    scope = next((one for one in scopes if "PARAMS" in one), None)
    if scope is None:
        return None
    path = Path(scope.get("__file__") or "the study")
    defaults = read_defaults(scope["PARAMS"], str(path))
    holder = Strategy(Script(path, types.ModuleType(path.stem), {}), {"choose_move": _never_asked}, defaults)
    with located(f"{path}: PARAMS (a text entry names a player)"):
        return loader.configure(Bot(path.name, holder, {}), defaults, path.parent)
