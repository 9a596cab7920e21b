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

    def checkpoint(self, about: dict[str, Any]) -> bytes:
        """The content of a checkpoint's file."""
        counts = {"generation": self.generation, "rounds": self.rounds, "curve": self.curve}
        about = {"format": CHECKPOINT_FORMAT, "layout": flat_weights.LAYOUT, **about, **counts}
        arrays = {part.name: getattr(self.optimiser, part.name) for part in fields(Optimiser)}
        packed = io.BytesIO()
        np.savez(packed, about=json.dumps(about), champion=self.champion, **arrays)
        return packed.getvalue()

    @classmethod
    def read(cls, checkpoint: bytes) -> tuple["Progress", dict[str, Any]]:
        """A checkpoint's progress, and what it says about its run."""
        with np.load(io.BytesIO(checkpoint)) as stored:
            about = json.loads(str(stored["about"]))
            arrays = {name: weights.aligned(stored[name]) for name in stored.files if name != "about"}
        champion = arrays.pop("champion")
        return cls(Optimiser(**arrays), champion, about["generation"], about["rounds"], about["curve"]), about

    def weights_file(self, trained_on: dict[str, Any]) -> bytes:
        """The champion as a file of weights. The critic goes with them, so that later training can start from them."""
        about = {
            "format": weights.WEIGHTS_FORMAT,
            "layout": weights.LAYOUT,
            "trained_on": trained_on,
            "curve": self.curve,
        }
        arrays: dict[str, Any] = {
            name: flat_weights.whole(part) for name, part in flat_weights.parts(self.champion)._asdict().items()
        }
        packed = io.BytesIO()
        np.savez_compressed(packed, about=json.dumps(about), **arrays)
        return packed.getvalue()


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
            progress, about = Progress.read(self.checkpoint.read_bytes())
            same = about["layout"] == flat_weights.LAYOUT and self._is_of(about, fingerprint, opponent)
        except Exception as error:  # numpy, zipfile and json each have their own
            raise InputError(f"{self.checkpoint} cannot be read ({error}). Move it away to start afresh.") from None
        if not same:
            raise InputError(
                f"{self.checkpoint} is of a run with other settings. Repeat its command, or choose another --out."
            )
        return progress

    def save(self, fingerprint: str, opponent: Bot | None, progress: Progress) -> None:
        about = {"plan": fingerprint, "opponent": opponent and opponent.digest}
        write_atomically(self.checkpoint, progress.checkpoint(about))

    def write_player(self, progress: Progress, trained_on: dict[str, Any], to_win: bool) -> None:
        write_atomically(self.weights, progress.weights_file(trained_on))
        self.written[self.weights] = None
        if not self.player.exists():
            write_atomically(self.player, _PLAYER.format(to_win=to_win))
            self.written[self.player] = None
