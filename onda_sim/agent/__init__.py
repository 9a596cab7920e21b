"""The network player as a library: features, their evaluation, choosing by it, and search.

`expert`, `master` and `search` are made of the names below. They expect the weights among a strategy's `PARAMS`, as
`weights` and `screen`.
"""

from .adapting import GENERATIONS
from .choosing import Bias, best_jokers_among, best_move, quick_jokers, quick_move
from .evaluation import likeliest_jokers
from .search import Race, race_jokers, race_moves
from .weights import load, load_beside

__all__ = [
    "GENERATIONS",
    "Bias",
    "Race",
    "best_jokers_among",
    "best_move",
    "likeliest_jokers",
    "load",
    "load_beside",
    "quick_jokers",
    "quick_move",
    "race_jokers",
    "race_moves",
]
