"""Reads a `.npz` file of weights that is named as a player."""

import contextlib
from pathlib import Path
from typing import Any

import numpy as np
from _weights_format_1 import ROWS, UNITS

from onda_sim.agent import load


def player_of(path: Path) -> tuple[str, dict[str, Any], dict[str, Any] | None]:
    """The bundled file that plays these weights, its parameters, and the rules that they were trained on."""
    with contextlib.suppress(Exception), np.load(path) as stored:  # `load` says what is wrong with the file
        if stored.files == ["weights"] and stored["weights"].shape == (ROWS, UNITS):
            return "_weights_format_1.py", {"weights": stored["weights"].astype(np.int16, order="C")}, None
    weights, screen, trained_on = load(path)
    return "expert.py", {"weights": weights, "screen": screen}, trained_on
