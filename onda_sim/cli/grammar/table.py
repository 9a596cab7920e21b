"""The flags of `onda play`."""

from .shared import Commands


def declare(command: Commands) -> None:
    play = command("play", "open a practice table in the browser", "--rule", "--rules", "--threads")
    play.add_argument("--port", metavar="N", help="on 127.0.0.1; 0 is any free one (default: 8642, if it is free)")
    play.add_argument("--no-browser", action="store_true", help="only print the address")
    play.add_argument("--opponents", metavar="A,B,..", help="strategies to offer besides the bundled ones")
    play.add_argument(
        "--judge",
        metavar="NAME",
        default="expert:to_win=false",
        help="who plays on in hints and reviews (default: %(default)s)",
    )
    play.add_argument("--folder", metavar="DIR", help="where games are saved (default: your data folder)")
