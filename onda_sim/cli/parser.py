"""The command line's grammar. It imports nothing heavy, so `--help` is instant."""

import argparse
from typing import Any

from .. import __version__

_SHARED: dict[str, dict[str, Any]] = {
    "--games": {"metavar": "N", "help": "how many games; 1e6 and 1,000,000 work too"},
    "--precision": {"metavar": "X", "help": "in place of --games: play until the 95%% interval is about +-X points"},
    "--seed": {"metavar": "S", "help": "the same seed gives the same results (default: 1)"},
    "--threads": {"metavar": "T", "help": "default: all cores"},
    "--rule": {"metavar": "KEY=VALUE", "action": "append", "default": [], "help": "change a rule; repeatable"},
    "--debug": {"action": "store_true", "help": "run strategy files uncompiled, with print and breakpoint()"},
    "--fixed-seats": {"action": "store_true", "help": "a new deal each game and no rotation of the seats"},
    "--players": {"metavar": "A,B,..", "required": True, "help": "2 to 5 names or files, as in greedy,mine.py:x=2"},
    "--json": {"action": "store_true", "help": "print JSON and nothing else"},
}
_USUAL = ("--games", "--seed", "--threads", "--rule", "--json")


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="onda", description="A Monte Carlo toolkit for the card game ONDA.")
    parser.add_argument("--version", action="version", version=f"onda_sim {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)

    def command(name: str, job: str, *flags: str) -> argparse.ArgumentParser:
        # No abbreviations: a flag added later must not change what an old command line means.
        sub = commands.add_parser(name, help=job, description=job[0].upper() + job[1:] + ".", allow_abbrev=False)
        for flag in flags:
            sub.add_argument(flag, **_SHARED[flag])
        return sub

    run = command("run", "run an experiment and write its report", *_USUAL, "--precision", "--debug")
    run.add_argument("config", metavar="CONFIG", help="a TOML file, or a bundled config's name")
    run.add_argument("--out", metavar="DIR", help="the run folder (default: reports/<config's name>)")
    run.add_argument("--scheduler", metavar="ADDRESS", help="play on a Dask cluster")

    command("report", "draw a run folder's report again, simulating nothing", "--json").add_argument(
        "folder", metavar="DIR"
    )
    command(
        "simulate",
        "play games and print the standings",
        "--players",
        *_USUAL,
        "--precision",
        "--fixed-seats",
        "--debug",
    )
    replay = command("replay", "print the same games move by move", "--players", *_USUAL, "--fixed-seats", "--debug")
    replay.add_argument("--first-game", metavar="N", default="0", help="start at this game (default: 0)")
    moves = command("moves", "list the legal moves of each position", *_USUAL)
    moves.add_argument("file", metavar="FILE", help="positions as JSON; - is stdin")

    advise = command("advise", "rank the moves, or the joker choices, of a position", *_USUAL)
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

    tune = command("tune", "fit a strategy's PARAMS", *_USUAL)
    tune.add_argument("strategy", metavar="STRATEGY")
    tune.add_argument(
        "--opponents", metavar="A,B,..", help="the other seats; one name fills them all (default: STRATEGY)"
    )
    tune.add_argument("--table-size", metavar="N", default="4", help="when one name fills the other seats (default: 4)")
    tune.add_argument("--generations", metavar="N", default="30", help="default: 30")
    tune.add_argument("--only", metavar="A,B,..", help="tune just these parameters")
    tune.add_argument("--out", metavar="FILE", help="default: <name>.tuned.json")

    train = command("train", "fit expert's weights from scratch by self-play", "--seed", "--threads")
    train.add_argument("--generations", metavar="N", default="800", help="default: 800")
    train.add_argument("--out", metavar="FILE", default="expert_weights.npz", help="default: expert_weights.npz")

    command("list", "list the strategies, studies and configs at hand", "--json")
    command("new", "write NAME.py, a commented strategy that runs as it is").add_argument("name", metavar="NAME")
    copy = command("copy", "copy a bundled strategy, config or study as a starting point")
    copy.add_argument("name", metavar="NAME", help="as in greedy, tide (the config) or tide.py (the study)")
    copy.add_argument("target", metavar="FILE", nargs="?", help="default: my_NAME.py or my_NAME.toml")
    check = command("check", "try a strategy under many rules and table sizes, and time it", *_USUAL, "--debug")
    check.add_argument("strategy", metavar="STRATEGY")
    return parser
