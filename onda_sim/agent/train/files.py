"""The three files of a training run: the champion's weights, the player that loads them, and the checkpoint."""

import io
import json
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import InputError
from ...files import write_atomically
from ...players.bots import Bot
from .. import weights
from . import flat_weights
from .learner import Optimiser

CHECKPOINT_FORMAT = 2  # format 1 did not name its opponent
_PLAYER = '''"""`expert` with the weights that `onda train` wrote beside this file."""

from pathlib import Path

import expert

from onda_sim.agent import load

WEIGHTS, SCREEN, TRAINED_ON = load(Path(__file__).with_suffix(".npz"))
PARAMS = {{**expert.PARAMS, "weights": WEIGHTS, "screen": SCREEN, "to_win": {to_win}}}


def choose_move(view):
    return expert.choose_move(view)


def choose_jokers(view):
    return expert.choose_jokers(view)
'''


@dataclass
class Progress:
    optimiser: Optimiser
    champion: np.ndarray
    generation: int = 0
    rounds: int = 0
    curve: list[dict[str, Any]] = field(default_factory=list)


def _write_arrays(path: Path, about: dict[str, Any], arrays: dict[str, Any], compress: bool) -> None:
    packed = io.BytesIO()
    (np.savez_compressed if compress else np.savez)(packed, about=json.dumps(about), **arrays)
    write_atomically(path, packed.getvalue())


def usual_name(opponent: Bot) -> str:
    """For the files of a best response."""
    return f"beats_{opponent.strategy.script.path.stem}"


class TrainingFiles:
    def __init__(self, out: Path) -> None:
        if not out.name or out.is_dir():
            raise InputError(f"--out {out}: name a file, such as trained.py")
        stem = out.with_suffix("") if out.suffix.lower() in (".npz", ".py") else out
        self.weights, self.player, self.checkpoint = (
            stem.with_name(stem.name + suffix) for suffix in (".npz", ".py", ".checkpoint.npz")
        )
        self.written: dict[Path, None] = {}  # by this command, in order
        if stem.name == "expert" or "," in stem.name:
            raise InputError(f"--out {out}: a player of this name could not be loaded. Choose another name.")

    def _is_of(self, about: dict[str, Any], fingerprint: str, opponent: Bot | None) -> bool:
        """Whether a checkpoint is of this plan. One of format 1 with an opponent goes by the name in its file's."""
        if about["format"] == 1 and opponent:
            named = self.player.stem == usual_name(opponent) or not self.player.stem.startswith("beats_")
            return named and about["plan"] != fingerprint
        same_opponent = about.get("opponent") == (opponent and opponent.digest)
        return about["format"] <= CHECKPOINT_FORMAT and about["plan"] == fingerprint and same_opponent

    def resume(self, fingerprint: str, opponent: Bot | None) -> Progress | None:
        """The run so far. None for a new run, whose files must not exist yet."""
        if not self.checkpoint.exists():
            for path in (self.weights, self.player):
                if path.exists():
                    raise InputError(f"{path} exists. Move it away, or choose another --out.")
            return None
        try:
            with np.load(self.checkpoint) as stored:
                about = json.loads(str(stored["about"]))
                same = about["layout"] == flat_weights.LAYOUT and self._is_of(about, fingerprint, opponent)
                arrays = {name: weights.aligned(stored[name]) for name in stored.files if name != "about"}
            champion = arrays.pop("champion")
            progress = Progress(Optimiser(**arrays), champion, about["generation"], about["rounds"], about["curve"])
        except Exception as error:  # numpy, zipfile and json each have their own
            raise InputError(f"{self.checkpoint} cannot be read ({error}). Move it away to start afresh.") from None
        if not same:
            raise InputError(
                f"{self.checkpoint} is of a run with other settings. Repeat its command, or choose another --out."
            )
        return progress

    def save(self, fingerprint: str, opponent: Bot | None, progress: Progress) -> None:
        about = {"format": CHECKPOINT_FORMAT, "plan": fingerprint, "layout": flat_weights.LAYOUT}
        about["opponent"] = opponent and opponent.digest
        counts = {"generation": progress.generation, "rounds": progress.rounds, "curve": progress.curve}
        arrays = {part.name: getattr(progress.optimiser, part.name) for part in fields(Optimiser)}
        _write_arrays(self.checkpoint, about | counts, {**arrays, "champion": progress.champion}, compress=False)

    def write_player(self, progress: Progress, trained_on: dict[str, Any], to_win: bool) -> None:
        """The critic goes with the weights, so that later training can start from them."""
        about = {
            "format": weights.WEIGHTS_FORMAT,
            "layout": weights.LAYOUT,
            "trained_on": trained_on,
            "curve": progress.curve,
        }
        arrays = {
            name: flat_weights.whole(part) for name, part in flat_weights.parts(progress.champion)._asdict().items()
        }
        _write_arrays(self.weights, about, arrays, compress=True)
        self.written[self.weights] = None
        if not self.player.exists():
            write_atomically(self.player, _PLAYER.format(to_win=to_win))
            self.written[self.player] = None
