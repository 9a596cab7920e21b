"""All that training fits, as one flat array of floats: the network, its screen, and the critic."""

import itertools
import math
from typing import NamedTuple

import numpy as np

from .. import features, weights
from ..weights import CACHE_LINE, ONE, SHIPPED, aligned
from .critic_features import CRITIC

UNITS: int = weights.load(SHIPPED).weights.shape[1]
CRITIC_UNITS = 32
MARGIN, AMBITION = range(2)  # the critic's heads: a seat's strength, and what playing to win adds to its margin
LAYOUT = {**weights.LAYOUT, "critic": CRITIC.layout}
_SHAPES = [(features.NETWORK.rows, UNITS), (features.SCREEN.rows,), (CRITIC.rows, CRITIC_UNITS), (2, CRITIC_UNITS)]
_SIZES = [math.ceil(math.prod(shape) / CACHE_LINE) * CACHE_LINE for shape in _SHAPES]  # so each part is aligned


class Parts(NamedTuple):
    """Views of one flat array: the weights, or their gradient."""

    network: np.ndarray
    screen: np.ndarray
    critic: np.ndarray
    heads: np.ndarray


def zeros(*lines: int) -> np.ndarray:
    return aligned(np.zeros((*lines, sum(_SIZES)), np.float32))


def parts(flat: np.ndarray) -> Parts:
    spans = zip(itertools.accumulate(_SIZES, initial=0), _SHAPES, strict=False)
    return Parts(*(flat[first : first + math.prod(shape)].reshape(shape) for first, shape in spans))


def random_weights(rng: np.random.Generator) -> np.ndarray:
    flat = zeros()
    network, _, critic, heads = parts(flat)
    gates = features.TABLE_GATE[0]
    network[:gates], critic[:] = rng.normal(0, 0.03, (gates, UNITS)), rng.normal(0, 0.05, critic.shape)
    network[gates : features.THREAT_GATE[0]] = np.resize([0.3, -0.3], UNITS)
    heads[MARGIN] = np.resize([0.5, -0.5], CRITIC_UNITS)
    return flat


def shipped_weights() -> np.ndarray:
    flat = zeros()
    with np.load(SHIPPED) as stored:
        for name, part in parts(flat)._asdict().items():
            part[:] = stored[name] / ONE
    return flat


def whole(part: np.ndarray) -> np.ndarray:
    return np.rint(part * ONE).clip(-(2**15), 2**15 - 1).astype(np.int16)


def parameters(flat: np.ndarray) -> dict[str, np.ndarray]:
    """For `Bot.with_parameters`."""
    return {"weights": aligned(whole(parts(flat).network)), "screen": whole(parts(flat).screen)}
