"""The flags of `onda train`."""

from .shared import USUAL, Commands


def declare(command: Commands) -> None:
    train = command("train", "train expert's network: from scratch, for other rules, or against a player", *USUAL)
    train.add_argument("--against", metavar="PLAYER", help="learn a best response to this player, and report its gain")
    train.add_argument("--table-size", metavar="N", help="default: 4 with --against, else every size that fits")
    train.add_argument("--generations", metavar="N", help="default: 400 from scratch, else 150")
    train.add_argument("--yardstick", metavar="PLAYER", help="measure each champion against this player too")
    train.add_argument("--out", metavar="FILE", help="the player; its weights and checkpoint go beside it")
