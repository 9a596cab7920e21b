"""The commands as Python functions that return pandas DataFrames."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from .formats import parsing
from .formats.notation import move_json
from .formats.position import read_own_position
from .formats.settings import Settings
from .study import experiment, frames
from .study.advice import legal_choices
from .study.one_table import OneTable
from .study.positions import advice_for, advice_json, assumptions_of
from .study.standings import Standings

Options = Mapping[str, Any] | None
_FRAMES = {"game": frames.game_frame, "round": frames.round_frame, "decision": frames.decision_frame}


def play(
    players: str | Sequence[str],
    games: int | None = None,
    *,
    seed: int | None = None,
    rules: Options = None,
    threads: int | None = None,
    precision: float | None = None,
    fixed_seats: bool = False,
    debug: bool = False,
    rows: str = "player",
) -> pd.DataFrame:
    """`onda simulate`: the standings. With `rows` = "game", "round" or "decision", the same games in detail."""
    with parsing.located("rows"):
        rows = parsing.one_of(rows, ("player", *_FRAMES))
    settings = Settings.read({"games": games, "seed": seed, "rules": rules, "threads": threads, "precision": precision})
    table = OneTable(players, settings, fixed_seats, debug)
    if rows in _FRAMES:
        return pd.concat([_FRAMES[rows](table.job, part) for part in table.rows(rows == "decision")], ignore_index=True)
    standings = Standings(table.job, table.play())
    ends = {"": "value", "_low": "low", "_high": "high"}
    return pd.DataFrame(
        {"strategy": one.strategy, "games": standings.games}
        | {
            name + suffix: getattr(getattr(one, name), end)
            for name in ("score", "win_rate", "margin")
            for suffix, end in ends.items()
        }
        for one in standings.players
    )


def legal_moves(position: Mapping[str, Any], *, rules: Options = None) -> pd.DataFrame:
    """`onda moves` for one position."""
    table = read_own_position(position, Settings.read({"rules": rules}).game_rules)
    return pd.DataFrame([move_json(move) for move in legal_choices(table)])


def advise(
    position: Mapping[str, Any],
    *,
    player: str = "expert",
    opponents: str = "expert",
    chosen_jokers: bool = True,
    goal: str = "margin",
    games: int | None = None,
    seed: int | None = None,
    rules: Options = None,
    threads: int | None = None,
) -> pd.DataFrame:
    """`onda advise` for one position, best choice first."""
    settings = Settings.read({"games": games, "seed": seed, "rules": rules, "threads": threads})
    (ranked,) = advice_for([("position", position)], settings, player, opponents, chosen_jokers, "the same call", goal)
    frame = pd.DataFrame(map(advice_json, ranked))
    frame.attrs["assumed"] = assumptions_of(position, settings)
    return frame


def run_experiment(
    config: str | os.PathLike[str],
    out: str | os.PathLike[str] | None = None,
    *,
    games: int | None = None,
    precision: float | None = None,
    seed: int | None = None,
    rules: Options = None,
    threads: int | None = None,
    scheduler: str | None = None,
) -> dict[str, pd.DataFrame]:
    """`onda run`. Returns the front page's tables by name."""
    settings = Settings.read({"games": games, "seed": seed, "rules": rules, "threads": threads, "precision": precision})
    _, report = experiment.run_experiment(os.fspath(config), settings, Path(out) if out else None, scheduler)
    return {
        name: pd.DataFrame(table["rows"], columns=table["columns"]) for name, table in report.data["tables"].items()
    }


def redraw_report(folder: str | os.PathLike[str]) -> Path:
    """`onda report`. Returns the path of the front page."""
    return experiment.redraw(Path(folder))
