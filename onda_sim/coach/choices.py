"""The choices that a position offers."""

import numpy as np

from ..game.movegen import MOST_FAMILIES, MOST_LISTED, list_choices, list_families, list_moves
from ..game.moves import LAY_JOKERS, MOVE_WORDS, Kind, Packed
from ..game.options import MAX_JOKERS
from ..game.state import LAYING_JOKERS, Observation


def legal_choices(observation: Observation) -> list[Packed]:
    """The legal moves, or the joker choices."""
    room = np.empty((MOST_LISTED, MOVE_WORDS), np.int64)
    if observation.now.phase == LAYING_JOKERS:
        count = list_choices(observation.hand, observation.rules.jokers, room.ctypes.data)
        return [(LAY_JOKERS, cards, 0) for cards in room[:count, 1].tolist()]
    return [tuple(move) for move in room[: list_moves(observation, int(Kind.ANY), room.ctypes.data)].tolist()]


def has_choice(observation: Observation) -> bool:
    """Whether a position has more than one legal choice."""
    if observation.now.phase != LAYING_JOKERS:
        families = np.empty((MOST_FAMILIES, MOVE_WORDS), np.int64)
        if list_families(observation, Kind.ANY.value, MAX_JOKERS, families.ctypes.data) > 1:
            return True
    return len(legal_choices(observation)) > 1
