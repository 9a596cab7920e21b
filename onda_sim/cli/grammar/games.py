"""The flags of `onda simulate` and `onda replay`."""

from .shared import USUAL, Commands


def declare(command: Commands) -> None:
    flags = ("--players", *USUAL, "--fixed-seats", "--debug")
    simulate = command("simulate", "play games and print the standings", *flags, "--precision")
    simulate.add_argument("--rows", choices=["game", "round", "decision"], help="print a row for each of these, as CSV")
    replay = command("replay", "print the same games move by move", *flags)
    for parser in (simulate, replay):
        parser.add_argument(
            "--deal",
            metavar="CARDS",
            action="append",
            default=[],
            help="a seat's cards in the first round; one for each seat",
        )
    replay.add_argument("--first-game", metavar="N", default="0", help="start at this game (default: 0)")
