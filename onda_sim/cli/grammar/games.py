"""The flags of `onda simulate` and `onda replay`."""

from .shared import USUAL, Commands


def declare(command: Commands) -> None:
    command(
        "simulate",
        "play games and print the standings",
        "--players",
        *USUAL,
        "--precision",
        "--fixed-seats",
        "--debug",
    )
    replay = command("replay", "print the same games move by move", "--players", *USUAL, "--fixed-seats", "--debug")
    replay.add_argument("--first-game", metavar="N", default="0", help="start at this game (default: 0)")
