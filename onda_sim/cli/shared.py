"""What the commands share: reading their flags and lining up their output."""

import dataclasses
from argparse import Namespace
from collections.abc import Iterator, Sequence
from typing import Any

from ..formats import parsing
from ..formats.rules import overridden
from ..formats.settings import Settings, read_rules, rules_from_flags
from ..jobs.failures import shell_command
from ..stats.estimates import Estimate

Output = Iterator[str | dict[str, Any] | list[Any]]  # text, or a line of JSON


def settings_of(args: Namespace) -> Settings:
    settings = Settings.read({**vars(args), "rules": rules_from_flags(args.rule)}, prefix="--")
    return dataclasses.replace(settings, rules=overridden(*map(read_rules, args.rules), settings.rules))


def typed_command(args: Namespace) -> str:
    return shell_command(args.words)


def whole_flag(args: Namespace, name: str, least: int, most: int) -> Any:
    """A flag's whole number, or None if it was not given."""
    return parsing.optional_whole(getattr(args, name), least, most, f"--{name.replace('_', '-')}")


def with_interval(name: str, estimate: Estimate) -> dict[str, Any]:
    """An estimate as two keys of JSON."""
    return {name: estimate.value, f"{name}_ci": [estimate.low, estimate.high]}


def percent(difference: Estimate) -> str:
    return f"{difference.value:+.1%} ({difference.low:+.1%} to {difference.high:+.1%})"


def table_sentence(opponents: Sequence[str]) -> str:
    return f"at a table of {len(opponents) + 1}, against {', '.join(opponents)}"


def columns(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
