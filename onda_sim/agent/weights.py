"""The file of a trained network: its weights as whole numbers, and the features and rules that it was trained for."""

import json
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from ..errors import InputError
from ..files import STRATEGIES
from .features import NETWORK, SCREEN

WEIGHTS_FORMAT = 2
WEIGHTS_NAME = "expert_weights.npz"
SHIPPED = STRATEGIES / WEIGHTS_NAME
ONE = 512  # a weight of 1, as a whole number
LAYOUT = {"network": NETWORK.layout, "screen": SCREEN.layout}
CACHE_LINE = 64


class Trained(NamedTuple):
    weights: np.ndarray  # a row for each level of each feature, and a column for each unit
    screen: np.ndarray
    trained_on: dict[str, Any]


def aligned(array: np.ndarray) -> np.ndarray:
    """A copy that starts on a cache line, so that a row of 64 weights fills two lines and not three."""
    room = np.empty(array.nbytes + CACHE_LINE, np.uint8)
    start = -room.ctypes.data % CACHE_LINE
    copy = room[start : start + array.nbytes].view(array.dtype).reshape(array.shape)
    copy[...] = array
    return copy


def load(path: Path | BinaryIO) -> Trained:
    """The weights in a file that `onda train` wrote."""
    try:
        with np.load(path) as stored:
            about, weights, screen = json.loads(str(stored["about"])), stored["network"], stored["screen"]
    except Exception as error:  # numpy, zipfile and zlib each have their own
        raise InputError(f"{path} holds no weights that this release's `onda train` wrote: {error}") from None
    if about["format"] != WEIGHTS_FORMAT or json.dumps(about["layout"]) != json.dumps(LAYOUT):
        raise InputError(f"{path} was trained for other features than those of `expert`. Train it again.")
    return Trained(aligned(weights), screen, about["trained_on"])


def load_beside(script: str) -> Trained:
    """The weights in a script's folder, or else the shipped ones."""
    own = Path(script).with_name(WEIGHTS_NAME)
    return load(own if own.exists() else SHIPPED)
