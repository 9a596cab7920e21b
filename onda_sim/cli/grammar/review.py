"""The flags of `onda review`."""

from .positions import declare_playing_on
from .shared import USUAL, Commands


def declare(command: Commands) -> None:
    job = "price each decision of recorded games, or find the costly habits of a strategy"
    review = command("review", job, *USUAL, "--fixed-seats", "--debug")
    review.add_argument(
        "file", metavar="FILE", nargs="?", help="rounds as `onda replay --json` writes them; - is stdin"
    )
    review.add_argument(
        "--players", metavar="A,B,..", help="in place of FILE: review A in fresh games (default: 1,000)"
    )
    review.add_argument("--seat", metavar="N", help="review only this seat of FILE, from 0")
    review.add_argument("--rollouts", metavar="N", help="for each decision (default: 3,000, or fewer for many games)")
    review.add_argument(
        "--out", metavar="PAGE", help="the report, or its folder (default: in reports/; none with --json)"
    )
    declare_playing_on(review, "expert:to_win=false")
