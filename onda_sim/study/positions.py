"""Users' positions: read from a file, and answered with their legal moves or with advice."""

import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..formats import parsing
from ..formats.notation import choice_json
from ..formats.parsing import located
from ..formats.position import read_whole_position
from ..formats.rules import Rules
from ..formats.settings import Settings
from ..game.state import Observation
from ..jobs.rollouts import Rollouts
from ..players.bots import BotLoader
from .advice import Advice, rank_choices

MAX_POSITION_BYTES = 64 << 20
MAX_ADVICE_DEALS = 10**9
Placed = tuple[str, Any]  # where a position stands, for errors, and the position


def read_positions(file: str) -> list[Placed]:
    """One position, one a line, or a JSON list of them."""
    name = "stdin" if file == "-" else file
    with located(name):
        stdin = file == "-"
        text = (
            parsing.read_stream(sys.stdin.buffer, MAX_POSITION_BYTES)
            if stdin
            else parsing.read_text(Path(file), MAX_POSITION_BYTES)
        )
        documents = parsing.parse_json_documents(text)
        if not documents:
            raise InputError("it holds no position")
    if len(documents) == 1 and isinstance(documents[0][1], list) and documents[0][1]:
        return [(f"{name}, position {number}", one) for number, one in enumerate(documents[0][1], 1)]
    return [(f"{name}, line {line}", one) for line, one in documents]


def tables_of(
    positions: Sequence[Placed], read: Callable[[Any, Rules], Observation], rules: Rules
) -> Iterator[Observation]:
    """All are checked before the first is returned, so a bad file gives no partial answer."""
    for place, position in positions:
        with located(place):
            read(position, rules)
    return (read(position, rules) for _, position in positions)


def advice_for(
    positions: Sequence[Placed], settings: Settings, player: str, opponents: str, chosen_jokers: bool, command: str
) -> Iterator[list[Advice]]:
    tables, loader = tables_of(positions, read_whole_position, settings.game_rules), BotLoader()
    with located("games"):
        parsing.whole_number(settings.games or 1, 1, MAX_ADVICE_DEALS)
    rollouts = Rollouts(
        loader.load(player), loader.load(opponents), chosen_jokers, settings.seed_or_default, settings.threads, command
    )
    return (rank_choices(rollouts, table, settings.game_rules, settings.games) for table in tables)


def advice_json(advice: Advice) -> dict[str, Any]:
    margin = advice.margin
    return {
        **choice_json(advice.choice),
        "score": advice.score,
        "margin": margin.value,
        "margin_ci": [margin.low, margin.high],
        "deals": margin.deals,
    }
