"""A Monte Carlo toolkit for the climbing card game ONDA.

The names below are the whole public API. Each is imported on first use, which keeps start-up quick.
"""

import importlib
from typing import TYPE_CHECKING, Any

__version__ = "1.0.0"

_HOMES = {
    # For strategies
    "game.cards": ["Suit"],
    "game.formations": ["Shape", "Tide"],
    "game.moves": ["Action", "Kind"],
    "strategy.cards": ["Card", "Cards", "NO_CARDS", "Values"],
    "strategy.moves": ["Move", "Moves", "NO_MOVE", "PASS"],
    "strategy.view": ["View"],
    # For studies
    "analysis.estimates": ["Estimate"],
    "analysis.effects": ["Effects"],
    "simulate.questions": ["Feature", "Fork", "JokerFork"],
    "study.lab": ["Lab"],
    "study.thumbs": ["RulesOfThumb"],
    # For scripts
    "api": ["advise", "legal_moves", "play", "redraw_report", "run_experiment"],
    "errors": ["InputError", "OndaError", "StrategyError"],
}
__all__ = [name for names in _HOMES.values() for name in names]

if TYPE_CHECKING:
    from .analysis.effects import Effects as Effects
    from .analysis.estimates import Estimate as Estimate
    from .api import advise as advise
    from .api import legal_moves as legal_moves
    from .api import play as play
    from .api import redraw_report as redraw_report
    from .api import run_experiment as run_experiment
    from .errors import InputError as InputError
    from .errors import OndaError as OndaError
    from .errors import StrategyError as StrategyError
    from .game.cards import Suit as Suit
    from .game.formations import Shape as Shape
    from .game.formations import Tide as Tide
    from .game.moves import Action as Action
    from .game.moves import Kind as Kind
    from .simulate.questions import Feature as Feature
    from .simulate.questions import Fork as Fork
    from .simulate.questions import JokerFork as JokerFork
    from .strategy.cards import NO_CARDS as NO_CARDS
    from .strategy.cards import Card as Card
    from .strategy.cards import Cards as Cards
    from .strategy.cards import Values as Values
    from .strategy.moves import NO_MOVE as NO_MOVE
    from .strategy.moves import PASS as PASS
    from .strategy.moves import Move as Move
    from .strategy.moves import Moves as Moves
    from .strategy.view import View as View
    from .study.lab import Lab as Lab
    from .study.thumbs import RulesOfThumb as RulesOfThumb
else:

    def __getattr__(name: str) -> Any:
        for home, names in _HOMES.items():
            if name in names:
                return getattr(importlib.import_module(f".{home}", __name__), name)
        raise AttributeError(f"module 'onda_sim' has no attribute '{name}'")
