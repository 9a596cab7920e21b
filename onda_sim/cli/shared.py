"""What the commands share: reading their flags and lining up their output."""

from __future__ import annotations

import dataclasses
from argparse import Namespace
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..formats.settings import Settings
    from ..stats.estimates import Estimate


Output = Iterator[str]


def settings_of(args: Namespace) -> Settings:
    from ..formats.rules import overridden
    from ..formats.settings import Settings, read_rules, rules_from_flags

    settings = Settings.read({**vars(args), "rules": rules_from_flags(getattr(args, "rule", []))}, prefix="--")
    if getattr(args, "rules", None) is None:
        return settings
    return dataclasses.replace(settings, rules=overridden(read_rules(args.rules), settings.rules))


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
