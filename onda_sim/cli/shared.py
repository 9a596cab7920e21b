"""What the commands share: reading their flags and lining up their output."""

from __future__ import annotations

import dataclasses
from argparse import Namespace
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..formats.settings import Settings
    from ..lab.lab import Lab
    from ..lab.standings import Comparison
    from ..stats.estimates import Estimate


Output = Iterator[str]


def settings_of(args: Namespace) -> Settings:
    from ..formats.rules import overridden
    from ..formats.settings import Settings, read_rules, rules_from_flags

    settings = Settings.read({**vars(args), "rules": rules_from_flags(args.rule)}, prefix="--")
    return dataclasses.replace(settings, rules=overridden(*map(read_rules, args.rules), settings.rules))


def typed_command(args: Namespace) -> str:
    from ..jobs.failures import shell_command

    return shell_command(args.words)


def whole_flag(args: Namespace, name: str, least: int, most: int) -> int:
    from ..formats import parsing

    with parsing.located(f"--{name.replace('_', '-')}"):
        return parsing.whole_number(getattr(args, name), least, most)


def percent(difference: Estimate) -> str:
    return f"{difference.value:+.1%} ({difference.low:+.1%} to {difference.high:+.1%})"


def table_sentence(opponents: Sequence[str]) -> str:
    return f"at a table of {len(opponents) + 1}, against {', '.join(opponents)}"


def columns(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def lab_against(args: Namespace, player: str, title: str = "A study") -> Lab:
    """The lab in which a player meets the `--opponents`."""
    from ..lab.lab import command_lab, table_against

    settings, debug = settings_of(args), getattr(args, "debug", False)
    players = table_against(player, args.opponents, settings.table_size)
    return command_lab(players, settings, typed_command(args), debug, title)


def comparison_text(found: Comparison, names: Sequence[str], verdict: str, opponents: Sequence[str]) -> str:
    """The table of two players who had the same deals, with a verdict below it."""
    two = zip(names, found.players, strict=False)
    rows = [[name, str(one.margin), f"{one.win_rate.value:.1%}"] for name, one in two]
    difference = ["difference", str(found.gain), percent(found.win_gain)]
    return (
        f"{columns([['', 'margin a round (95% interval)', 'games won'], *rows, difference])}\n"
        f"{verdict} Each played the same {found.games_each:,} games {table_sentence(opponents)}. "
        "Margin: own points less the others' mean."
    )
