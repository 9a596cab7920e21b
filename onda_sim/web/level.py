"""Names a person's loss a round after the bundled player whose measured loss is nearest, and gives its trend."""

import math
import statistics
from collections.abc import Sequence

from ..stats.estimates import critical_value
from .saved import Json

# The points a round that each level's player loses to the default judge, against three Beginners.
# `python tests/benchmarks/levels.py` measures them, under the default rules.
ANCHORS = {"Beginner": 4.05, "Club player": 1.76, "Expert": 0.69}
ANCHORS_OPPONENT = "greedy"
RECENT_ROUNDS = 20
_FEWEST_FOR_A_RANGE = 4


def level_at(loss: float) -> str:
    return min(ANCHORS, key=lambda name: abs(ANCHORS[name] - loss))


def half_width(*samples: Sequence[float]) -> float:
    """Half the width of the 95% interval of a sample's mean, or of the difference of two."""
    variance = sum(statistics.variance(sample) / len(sample) for sample in samples)
    return critical_value(min(map(len, samples))) * math.sqrt(variance)


def _trend(losses: Sequence[float]) -> Json | None:
    """The latest rounds against as many before them."""
    count = min(len(losses) // 2, RECENT_ROUNDS)
    if count < _FEWEST_FOR_A_RANGE:
        return None
    earlier, later = losses[-2 * count : -count], losses[-count:]
    change = statistics.mean(later) - statistics.mean(earlier)
    return {"rounds": count, "change": change, "clear": abs(change) > half_width(earlier, later)}


def level_of(losses: Sequence[float]) -> Json | None:
    """A person's level and trend, from their loss in each round, the oldest first."""
    if not losses:
        return None
    recent = losses[-RECENT_ROUNDS:]
    loss = statistics.mean(recent)
    half = half_width(recent) if len(recent) >= _FEWEST_FOR_A_RANGE else math.inf
    return {
        "name": level_at(loss),
        "loss": loss,
        "rounds": len(recent),
        "between": [level_at(min(loss + half, max(ANCHORS.values()))), level_at(max(loss - half, 0))],
        "trend": _trend(losses),
        "anchors": ANCHORS,
    }
