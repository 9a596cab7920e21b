"""The flags of `onda compare` and `onda sweep`."""

from .shared import USUAL, Commands


def declare(command: Commands) -> None:
    compare = command("compare", "what A gains over B in the same seat, on the same deals", *USUAL, "--precision")
    compare.add_argument("player", metavar="A")
    compare.add_argument("instead_of", metavar="B")
    sweep = command("sweep", "the same for each value of a parameter, against its default", *USUAL, "--precision")
    sweep.add_argument("strategy", metavar="STRATEGY")
    sweep.add_argument("values", metavar="KEY=V1,V2,..")
    sweep.add_argument("--out", metavar="DIR", help="for the plots (default: reports/sweep-KEY; none with --json)")
    for parser, default in ((compare, "B"), (sweep, "STRATEGY")):
        parser.add_argument(
            "--opponents", metavar="C,..", help=f"the other seats, as typed (default: three of {default})"
        )
        parser.add_argument("--table-size", metavar="N", help="repeat the opponents to fill a table of N")
