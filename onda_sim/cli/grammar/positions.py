"""The flags of `onda moves` and `onda advise`."""

import argparse
import re
from typing import Any

from .shared import USUAL, Commands


class _Once(argparse.Action):
    """For a fact of the position, where a second value would contradict the first."""

    def __call__(self, parser: argparse.ArgumentParser, found: Any, value: Any, flag: str | None = None) -> None:
        if getattr(found, self.dest) not in (None, value):
            parser.error(f"{flag} is given twice")
        setattr(found, self.dest, value)


def declare_playing_on(parser: argparse.ArgumentParser, usual: str) -> None:
    """Who plays the imagined deals out."""
    parser.add_argument("--opponents", metavar="NAME", default=usual, help=f"how the others play on (default: {usual})")
    parser.add_argument(
        "--player", metavar="NAME", default=usual, help=f"how the one who chooses plays on (default: {usual})"
    )
    parser.add_argument(
        "--chosen-jokers",
        action=argparse.BooleanOptionalAction,
        default=True,
        help="guess the others' jokers as they would choose them, rather than at random (default: yes)",
    )


def declare(command: Commands) -> None:
    moves = command("moves", "list the legal moves of each position", *USUAL)
    moves.add_argument("file", metavar="FILE", help="positions as JSON; - is stdin")

    advise = command("advise", "rank the moves, or the joker choices, of a position", *USUAL)
    advise._negative_number_matcher = re.compile(r"-\d")  # or argparse takes the scores -3,-5 for a flag
    advise.add_argument(
        "file",
        metavar="FILE",
        nargs="?",
        help="positions or recorded rounds as JSON; - is stdin. Or use the flags below",
    )
    declare_playing_on(advise, "expert")
    advise.add_argument(
        "--for", dest="goal", metavar="margin|win", default="margin", help="rank by points, or by the chance to win"
    )
    advise.add_argument("--top", metavar="N", default="10", help="how many choices to print for people (default: 10)")

    typed = advise.add_argument_group("a position as flags (a list that is repeated adds up)")
    for flag, metavar, count, meaning in (
        ("--hand", "CARDS", "+", "as in '7a 7b 12a'; a whole deal asks for the joker choice"),
        ("--jokers", "CARDS", "*", "your jokers' faces"),
        ("--table", "CARDS", "+", "what lies there, as in '8a 9b', '8 9', or '8a 9j' with a joker; omit to lead"),
        ("--others", "H+J,..", "+", "cards+jokers from the next seat on, p if passed, :CARD if shown: 5+2,3+0p,7+1:4a"),
        ("--seen", "CARDS", "*", "every card played face up this round; suits may be left off"),
        ("--scores", "N,..", "+", "the totals before this round: yours, and then those of --others"),
    ):
        typed.add_argument(flag, metavar=metavar, nargs=count, action="extend", help=meaning)
    for flag, metavar, meaning in (
        ("--tide", "high|low", "default: high"),
        ("--bomb", "LETTER", "the top bomb card (default: A)"),
        ("--round", "N", "from 0 (default: 0)"),
        ("--leader", "N", "who led this round's first trick: 0 is you, 1 the next seat (default: 0)"),
    ):
        typed.add_argument(flag, metavar=metavar, action=_Once, help=meaning)
    typed.add_argument("--turned", action="store_true", default=None, help="the tide was turned in this trick")
    typed.add_argument("--bombed", action="store_true", default=None, help="a bomb was played in this trick")

    recorded = advise.add_argument_group("a position from recorded rounds (with --round; default: where play stopped)")
    recorded.add_argument("--game", metavar="N", action=_Once, help="from 0")
    recorded.add_argument("--move", metavar="N", action=_Once, help="the position before this move, from 1")
    recorded.add_argument("--seat", metavar="N", action=_Once, help="without --move: this seat's joker choice")
