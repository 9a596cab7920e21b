"""The flags of `onda moves` and `onda advise`."""

from .shared import USUAL, Commands


def declare(command: Commands) -> None:
    moves = command("moves", "list the legal moves of each position", *USUAL)
    moves.add_argument("file", metavar="FILE", help="positions as JSON; - is stdin")

    advise = command("advise", "rank the moves, or the joker choices, of a position", *USUAL)
    advise.add_argument("file", metavar="FILE", nargs="?", help="positions as JSON; - is stdin. Or use the flags below")
    advise.add_argument(
        "--opponents", metavar="NAME", default="expert", help="how the others play on (default: expert)"
    )
    advise.add_argument("--player", metavar="NAME", default="expert", help="how you play on (default: expert)")
    advise.add_argument(
        "--chosen-jokers", action="store_true", help="guess the others' jokers as they would choose them"
    )
    advise.add_argument("--top", metavar="N", default="10", help="how many choices to print for people (default: 10)")
    typed = advise.add_argument_group("a position as flags")
    typed.add_argument(
        "--hand", metavar="CARDS", nargs="+", help="as in '7a 7b 12a'; a whole deal asks for the joker choice"
    )
    typed.add_argument("--jokers", metavar="CARDS", nargs="*", help="your jokers' faces")
    typed.add_argument(
        "--table", metavar="CARDS", nargs="+", help="what lies there, as in '8 9' or '8a 9b'; omit to lead"
    )
    typed.add_argument("--tide", metavar="high|low")
    typed.add_argument("--bomb", metavar="LETTER", help="the top bomb card")
    typed.add_argument("--turned", action="store_true", default=None, help="the tide was turned in this trick")
    typed.add_argument("--bombed", action="store_true", default=None, help="a bomb was played in this trick")
    typed.add_argument(
        "--others", metavar="H+J,..", help="cards+jokers from the next seat on, p if passed: 5+2,3+0p,7+1"
    )
    typed.add_argument("--seen", metavar="CARDS", nargs="*", help="every card played face up this round")
