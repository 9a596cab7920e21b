"""The flags of `onda tune`."""

from .shared import USUAL, Commands


def declare(command: Commands) -> None:
    tune = command("tune", "fit a strategy's PARAMS", *USUAL)
    tune.add_argument("strategy", metavar="STRATEGY")
    tune.add_argument(
        "--opponents", metavar="A,B,..", help="the other seats; one name fills them all (default: STRATEGY)"
    )
    tune.add_argument("--table-size", metavar="N", default="4", help="when one name fills the other seats (default: 4)")
    tune.add_argument("--generations", metavar="N", default="30", help="default: 30")
    tune.add_argument("--only", metavar="A,B,..", help="tune just these parameters")
    tune.add_argument("--out", metavar="FILE", help="default: <name>.tuned.json")
