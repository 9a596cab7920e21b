"""A Monte Carlo toolkit for the climbing card game ONDA.

The names below are the whole public API. Each is imported on first use, which keeps start-up quick.
"""

import importlib
from typing import TYPE_CHECKING, Any

__version__ = "1.2.0"

_HOMES = {
    # For strategies
    "game.cards": ["Suit"],
    "game.formations": ["Tide"],
    "game.patterns": ["Shape"],
    "game.moves": ["Action", "Kind"],
    "view.cards": ["Card", "Cards", "NO_CARDS", "Values"],
    "view.moves": ["Move", "Moves", "NO_MOVE", "PASS"],
    "view.view": ["View"],
    "agent.network": ["feature_row", "gated_sum", "sum_rows"],
    # For studies
    "stats.estimates": ["Estimate"],
    "lab.effects": ["Effects"],
    "lab.questions": ["Feature", "Fork", "JokerFork"],
    "lab.lab": ["Lab"],
    "lab.thumbs.fit": ["RulesOfThumb"],
    "playbook.examples": ["example_hands"],
    "agent.train.adapting": ["adapt_expert"],
    "playbook.fit": ["fit_playbook"],
    "playbook.sheet": ["Playbook", "read_playbook"],
    "playbook.checklist.fit": ["fit_checklist"],
    "playbook.checklist.sheet": ["Checklist", "read_checklist"],
    # For scripts
    "analysis.review.whole": ["review"],
    "engine.stepping": ["Game"],
    "engine.vector": ["VectorGame"],
    "api": ["advise", "compare", "legal_moves", "play", "redraw_report", "run_experiment", "sweep"],
    "errors": ["InputError", "OndaError", "StrategyError"],
}
__all__ = [name for names in _HOMES.values() for name in names]

if TYPE_CHECKING:
    from .agent.network import feature_row as feature_row
    from .agent.network import gated_sum as gated_sum
    from .agent.network import sum_rows as sum_rows
    from .agent.train.adapting import adapt_expert as adapt_expert
    from .analysis.review.whole import review as review
    from .api import advise as advise
    from .api import compare as compare
    from .api import legal_moves as legal_moves
    from .api import play as play
    from .api import redraw_report as redraw_report
    from .api import run_experiment as run_experiment
    from .api import sweep as sweep
    from .engine.stepping import Game as Game
    from .engine.vector import VectorGame as VectorGame
    from .errors import InputError as InputError
    from .errors import OndaError as OndaError
    from .errors import StrategyError as StrategyError
    from .game.cards import Suit as Suit
    from .game.formations import Tide as Tide
    from .game.moves import Action as Action
    from .game.moves import Kind as Kind
    from .game.patterns import Shape as Shape
    from .lab.effects import Effects as Effects
    from .lab.lab import Lab as Lab
    from .lab.questions import Feature as Feature
    from .lab.questions import Fork as Fork
    from .lab.questions import JokerFork as JokerFork
    from .lab.thumbs.fit import RulesOfThumb as RulesOfThumb
    from .playbook.checklist.fit import fit_checklist as fit_checklist
    from .playbook.checklist.sheet import Checklist as Checklist
    from .playbook.checklist.sheet import read_checklist as read_checklist
    from .playbook.examples import example_hands as example_hands
    from .playbook.fit import fit_playbook as fit_playbook
    from .playbook.sheet import Playbook as Playbook
    from .playbook.sheet import read_playbook as read_playbook
    from .stats.estimates import Estimate as Estimate
    from .view.cards import NO_CARDS as NO_CARDS
    from .view.cards import Card as Card
    from .view.cards import Cards as Cards
    from .view.cards import Values as Values
    from .view.moves import NO_MOVE as NO_MOVE
    from .view.moves import PASS as PASS
    from .view.moves import Move as Move
    from .view.moves import Moves as Moves
    from .view.view import View as View
else:

    def __getattr__(name: str) -> Any:
        for home, names in _HOMES.items():
            if name in names:
                return getattr(importlib.import_module(f".{home}", __name__), name)
        raise AttributeError(f"module 'onda_sim' has no attribute '{name}'")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
