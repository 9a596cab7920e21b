"""The lows that a player who plans its hand need not look at. No rule depends on this; it shortens `expert`'s lists."""

from ..jit.declare import jitable
from ..jit.primitives import select
from .cards import Lane, add, value_bit, values_held, values_held_times
from .legality import top_bomb
from .moves import Action, MoveCode, action_of, is_variant, jokers_in, length_of, shape_of, take_of
from .patterns import Shape
from .state import Observation


@jitable
def _links(cards: int) -> Lane:
    """The lone values that have a lone value just above them, outside any stretch too long for one run."""
    held = values_held(cards)
    alone, fives = held & ~values_held_times(cards, 2), held & held >> 1 & held >> 2 & held >> 3 & held >> 4
    return alone & alone >> 1 & ~(fives | fives << 1 | fives << 2 | fives << 3)


@jitable
def wasteful_lows(seen: Observation, family: MoveCode) -> Lane:
    """Where a lead would cut a run in two, or a joker stand alone or at a run's worse end, below the best value."""
    alternates = action_of(family) == Action.BOMB and top_bomb(seen).alternating != 0
    if alternates or is_variant(family) or seen.rules.suited_runs:
        return 0
    span = (length_of(family) - 1) * (shape_of(family) == Shape.RUN)
    if jokers_in(family) == 0:
        return select(seen.now.formation, 0, _links(seen.hand) << 1 | _links(seen.hand) >> span)
    high = seen.now.tide ^ (action_of(family) == Action.TURN)
    held = select(jokers_in(family) == length_of(family), 0, values_held(add(seen.hand, take_of(family))))
    return ~select(high, held | value_bit(seen.rules.values) >> span, held >> span | 1)
