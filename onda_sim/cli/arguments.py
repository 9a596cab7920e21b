"""Every command's arguments. A command's module is imported only when it runs, so that `--help` is instant."""

import argparse
import re
from typing import Any

from ..version import VERSION

_JUDGE = "expert:to_win=false"
_USUAL = ("--games", "--seed", "--threads", "--rule", "--rules", "--json")
_CONTEST = (*_USUAL, "--precision", "--opponents", "--table-size")


class _Once(argparse.Action):
    """Refuses a second value for a fact of the position, which would contradict the first."""

    def __call__(self, parser: argparse.ArgumentParser, found: Any, value: Any, flag: str | None = None) -> None:
        if getattr(found, self.dest) not in (None, value):
            parser.error(f"{flag} is given twice")
        setattr(found, self.dest, value)


# The flags that many commands take. Each has its metavar, or None for a switch, and its help.
_SHARED = {
    "--games": ("N", "how many games; 1e6 and 1,000,000 work too"),
    "--precision": ("X", "in place of --games: play until the 95%% interval is about +-X points"),
    "--seed": ("S", "the same seed gives the same results (default: 1)"),
    "--threads": ("T", "default: all cores"),
    "--rule": ("KEY=VALUE", "change a rule; repeatable"),
    "--rules": ("FILE", "read rule options from a TOML file; a later file wins, and --rule over all"),
    "--compiled": (None, "stop at a strategy that does not compile, rather than run it slowly"),
    "--debug": (None, "run strategy files uncompiled, with print and breakpoint()"),
    "--fixed-seats": (None, "a new deal each game and no rotation of the seats"),
    "--deal": ("CARDS", "a seat's cards in the first round; one for each seat"),
    "--opponents": ("C,..", "the other seats; one name fills them all (default: the player itself)"),
    "--table-size": ("N", "how many players sit at the table"),
    "--json": (None, "print JSON and nothing else"),
}
_REPEATABLE = ("--rule", "--rules", "--deal")


def _add(to: Any, name: str, metavar: str | None, meaning: str | None = None, **more: Any) -> None:
    """Adds an argument to a command or a group. Without a metavar it is a switch."""
    kind = {"metavar": metavar} if metavar else {"action": "store_true"}
    to.add_argument(name, help=meaning, **kind | more)


def _command(commands: Any, module: str, name: str, job: str, *flags: str) -> argparse.ArgumentParser:
    """Declares a command with some shared flags. The function `NAME_command` of `module` does its work."""
    # No abbreviations: a flag added later must not change what an old command line means.
    parser = commands.add_parser(name, help=job, description=f"{job[0].upper()}{job[1:]}.", allow_abbrev=False)
    parser.set_defaults(work=f"{__package__}.{module}:{name}_command", json=False, compiled=False, debug=False)
    for flag in (*flags, "--compiled") if "--threads" in flags else flags:  # every command that plays
        more: dict[str, Any] = {"action": "append", "default": []} if flag in _REPEATABLE else {}
        _add(parser, flag, *_SHARED[flag], **more)
    return parser


def _experiments(commands: Any) -> None:
    job = "run an experiment and write its report"
    run = _command(commands, "experiments", "run", job, *_USUAL, "--precision", "--debug")
    _add(run, "config", "CONFIG", "a TOML file, or a bundled config's name")
    _add(run, "--out", "DIR", "the run folder (default: reports/<config's name>)")
    _add(run, "--players", "A,B,..", "in place of the config's")
    _add(run, "--table-size", "N", "repeat or cut the players, to fill a table of N")
    _add(run, "--resume", None, "go on with plain Python too: you vouch that nothing it reads has changed")
    _add(run, "--scheduler", "ADDRESS", "play on a Dask cluster")

    job = "draw a run folder's report again, simulating nothing"
    _add(_command(commands, "experiments", "report", job, "--json"), "folder", "DIR")


def _coaching(commands: Any) -> None:
    play = _command(commands, "table", "play", "open a practice table in the browser", "--rule", "--rules", "--threads")
    _add(play, "--port", "N", "0 is any free one (default: 8642, if it is free)")
    _add(play, "--no-browser", None, "only print the address")
    _add(play, "--share", None, "let a phone on the same network in, by a secret address")
    _add(play, "--opponents", "A,B,..", "strategies to offer besides the bundled ones")
    _add(play, "--judge", "NAME", "who plays on in hints and reviews (default: %(default)s)", default=_JUDGE)
    _add(play, "--folder", "DIR", "where games are saved (default: your data folder)")

    moves = _command(commands, "positions", "moves", "list the legal moves of each position", *_USUAL)
    _add(moves, "file", "FILE", "positions as JSON; - is stdin")

    advise = _command(commands, "positions", "advise", "rank the moves, or the joker choices, of a position", *_USUAL)
    _add(advise, "file", "FILE", "positions or recorded rounds as JSON; - is stdin. Or use the flags below", nargs="?")
    _add(advise, "--for", "margin|win", "rank by points or by the chance to win (default: as a hint does)", dest="goal")
    _add(advise, "--top", "N", "how many choices to print for people (default: 10)", default="10")
    _position(advise)

    job = "price each decision of recorded games, or find the costly habits of a strategy"
    review = _command(commands, "review", "review", job, *_USUAL, "--fixed-seats", "--debug")
    _add(review, "files", "FILE", "rounds as `onda replay --json` writes them, or a folder; - is stdin", nargs="*")
    _add(review, "--players", "A,B,..", "in place of FILE: review A in fresh games (default: 1,000)")
    _add(review, "--seat", "N", "review only this seat of the records, from 0")
    _add(review, "--rollouts", "N", "for each decision (default: 4,500, or fewer for many games)")
    _add(review, "--out", "PAGE", "the report, or its folder (default: in reports/; none with --json)")

    for parser in (advise, review):
        _add(parser, "--opponents", "NAME", "how the others play on (default: %(default)s)", default=_JUDGE)
        _add(parser, "--player", "NAME", "how the one who chooses plays on (default: %(default)s)", default=_JUDGE)
        meaning = "guess the others' jokers as they would choose them, rather than at random (default: yes)"
        _add(parser, "--chosen-jokers", None, meaning, action=argparse.BooleanOptionalAction, default=True)


def _position(advise: argparse.ArgumentParser) -> None:
    advise._negative_number_matcher = re.compile(r"-\d")  # or argparse takes the scores -3,-5 for a flag
    typed = advise.add_argument_group("a position as flags (a list that is repeated adds up)")
    for flag, metavar, count, meaning in (
        ("--hand", "CARDS", "+", "as in '7a 7b 12a'; a whole deal asks for the joker choice"),
        ("--jokers", "CARDS", "*", "your jokers' faces"),
        ("--table", "CARDS", "+", "what lies there, as in '8a 9b', '8 9', or '8a 9j' with a joker; omit to lead"),
        ("--others", "H+J,..", "+", "cards+jokers from the next seat on, p if passed, :CARD if shown: 5+2,3+0p,7+1:4a"),
        ("--seen", "CARDS", "*", "every card played face up this round; suits may be left off"),
        ("--scores", "N,..", "+", "the totals before this round: yours, and then those of --others"),
    ):
        _add(typed, flag, metavar, meaning, nargs=count, action="extend")
    _add(typed, "--tide", "high|low", "default: high", action=_Once)
    _add(typed, "--bomb", "LETTER", "the top bomb card (default: A)", action=_Once)
    _add(typed, "--round", "N", "from 0 (default: 0)", action=_Once)
    _add(typed, "--leader", "N", "who led the first trick: 0 is you, 1 the next seat (default: 0)", action=_Once)
    _add(typed, "--turned", None, "the tide was turned in this trick", default=None)
    _add(typed, "--bombed", None, "a bomb was played in this trick", default=None)

    recorded = advise.add_argument_group("a position from recorded rounds (with --round; default: where play stopped)")
    _add(recorded, "--game", "N", "from 0", action=_Once)
    _add(recorded, "--move", "N", "the position before this move, from 1", action=_Once)
    _add(recorded, "--seat", "N", "without --move: this seat's joker choice", action=_Once)


def _playing(commands: Any) -> None:
    flags = (*_USUAL, "--fixed-seats", "--deal", "--debug")
    simulate = _command(commands, "games", "simulate", "play games and print the standings", *flags, "--precision")
    simulate.add_argument("--rows", choices=["game", "round", "decision"], help="print a row for each of these, as CSV")
    _add(simulate, "--facts", None, "with --rows decision: a column for every fact")
    replay = _command(commands, "games", "replay", "print the same games move by move", *flags)
    _add(replay, "--first-game", "N", "start at this game (default: 0)", default="0")
    for parser in (simulate, replay):
        _add(parser, "--players", "A,B,..", "2 to 5 names or files, as in greedy,mine.py:x=2", required=True)

    job = "what A gains over B in the same seat, on the same deals"
    compare = _command(commands, "comparing", "compare", job, *_CONTEST, "--debug")
    _add(compare, "player", "A")
    _add(compare, "instead_of", "B", "also the opponents, unless --opponents names them")

    job = "the same for each value of a parameter, against its default"
    sweep = _command(commands, "comparing", "sweep", job, *_CONTEST, "--debug")
    _add(sweep, "strategy", "STRATEGY")
    _add(sweep, "values", "KEY=V1,V2,..", "1..4 is 1,2,3,4; several keys are ranked", nargs="+")
    _add(sweep, "--out", "DIR", "for the report (default: reports/sweep-KEY or -STRATEGY; none with --json)")

    job = "what a player gains when held to a condition, over itself left free"
    whatif = _command(commands, "comparing", "whatif", job, *_CONTEST)
    _add(whatif, "player", "PLAYER", "default: %(default)s", nargs="?", default="expert")
    policy = whatif.add_mutually_exclusive_group(required=True)
    meaning = "hide the moves that fit, as in \"action == 'turn' and hand_cards > 5\"; `onda list` has the facts"
    _add(policy, "--never", "COND", meaning, action="append")
    _add(policy, "--always", "COND", "where some move fits, hide all others", action="append")


def _authoring(commands: Any) -> None:
    job = "list the strategies, studies, configs, ways to lay jokers and facts"
    _command(commands, "starters", "list", job, "--json")
    new = _command(commands, "starters", "new", "write NAME.py, a commented strategy that runs as it is")
    _add(new, "name", "NAME")
    copy = _command(commands, "starters", "copy", "copy a bundled strategy, config or study as a starting point")
    _add(copy, "name", "NAME", "as in greedy, tide (the config) or tide.py (the study)")
    _add(copy, "target", "FILE", "default: my_NAME.py or my_NAME.toml", nargs="?")

    job = "try a strategy under many rules and table sizes, and time it"
    _add(_command(commands, "checking", "check", job, *_USUAL, "--debug"), "strategy", "STRATEGY")

    tune = _command(commands, "tuning", "tune", "fit a strategy's PARAMS, within its BOUNDS", *_CONTEST, "--debug")
    _add(tune, "strategy", "STRATEGY")
    _add(tune, "--generations", "N", "default: 30", default="30")
    _add(tune, "--only", "A,B,..", "tune just these parameters")
    _add(tune, "--for", "GOAL", "margin, or win for games won (default: margin)", dest="goal", default="margin")
    _add(tune, "--out", "FILE", "default: <name>.tuned.json")

    job = "train expert's network: from scratch, for other rules, or against a player"
    train = _command(commands, "training", "train", job, *_USUAL)
    _add(train, "--against", "PLAYER", "learn a best response to this player, and report its gain")
    _add(train, "--table-size", "N", "default: 4 with --against, else every size that fits")
    _add(train, "--generations", "N", "default: 1500 from scratch, else 150")
    _add(train, "--yardstick", "PLAYER", "measure each champion against this player too")
    _add(train, "--out", "FILE", "the player; its weights and checkpoint go beside it")


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="onda", description="A Monte Carlo toolkit for the card game ONDA.")
    parser.add_argument("--version", action="version", version=f"onda_sim {VERSION}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for declare in (_experiments, _coaching, _playing, _authoring):
        declare(commands)
    return parser
