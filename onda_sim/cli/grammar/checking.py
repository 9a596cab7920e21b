"""The flags of `onda check`."""

from .shared import USUAL, Commands


def declare(command: Commands) -> None:
    check = command("check", "try a strategy under many rules and table sizes, and time it", *USUAL, "--debug")
    check.add_argument("strategy", metavar="STRATEGY")
