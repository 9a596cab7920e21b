"""The flags that many commands take."""

import argparse
from collections.abc import Callable, Iterator
from typing import Any

Work = Callable[[argparse.Namespace], Iterator[str]]

_SHARED: dict[str, dict[str, Any]] = {
    "--games": {"metavar": "N", "help": "how many games; 1e6 and 1,000,000 work too"},
    "--precision": {"metavar": "X", "help": "in place of --games: play until the 95%% interval is about +-X points"},
    "--seed": {"metavar": "S", "help": "the same seed gives the same results (default: 1)"},
    "--threads": {"metavar": "T", "help": "default: all cores"},
    "--rule": {"metavar": "KEY=VALUE", "action": "append", "default": [], "help": "change a rule; repeatable"},
    "--rules": {
        "metavar": "FILE",
        "action": "append",
        "default": [],
        "help": "read rule options from a TOML file; a later file wins, and --rule over all",
    },
    "--compiled": {
        "action": "store_true",
        "help": "stop at a strategy that does not compile, rather than run it slowly",
    },
    "--debug": {"action": "store_true", "help": "run strategy files uncompiled, with print and breakpoint()"},
    "--fixed-seats": {"action": "store_true", "help": "a new deal each game and no rotation of the seats"},
    "--players": {"metavar": "A,B,..", "required": True, "help": "2 to 5 names or files, as in greedy,mine.py:x=2"},
    "--opponents": {"metavar": "C,..", "help": "the other seats; one name fills them all (default: the player itself)"},
    "--table-size": {"metavar": "N", "help": "how many players sit at the table"},
    "--json": {"action": "store_true", "help": "print JSON and nothing else"},
}
USUAL = ("--games", "--seed", "--threads", "--rule", "--rules", "--json")
CONTEST = (*USUAL, "--precision", "--opponents", "--table-size")


class Commands:
    """Declares a command: its name, the function that does its work, and the shared flags that it takes."""

    def __init__(self, subparsers: Any) -> None:
        self._subparsers = subparsers

    def __call__(self, name: str, work: Work, job: str, *flags: str) -> argparse.ArgumentParser:
        # No abbreviations: a flag added later must not change what an old command line means.
        parser = self._subparsers.add_parser(
            name, help=job, description=f"{job[0].upper()}{job[1:]}.", allow_abbrev=False
        )
        parser.set_defaults(work=work)
        if "--threads" in flags:  # every command that plays
            flags = tuple(dict.fromkeys((*flags, "--compiled")))
        for flag in flags:
            parser.add_argument(flag, **_SHARED[flag])
        return parser
