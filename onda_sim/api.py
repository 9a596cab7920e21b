"""The commands as Python functions that return pandas DataFrames."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from .analysis.advice import legal_choices
from .analysis.positions import advice_for, advice_json, assumptions_of
from .errors import InputError
from .formats import parsing
from .formats.notation import move_json
from .formats.position import read_own_position
from .formats.settings import MAX_GAMES, Settings
from .lab import experiment
from .lab.frames import COLUMNS_OF
from .lab.lab import lab_against
from .lab.one_table import OneTable
from .lab.standings import Comparison, Standings

PathName = str | os.PathLike[str]
Options = Mapping[str, Any] | PathName | None  # rule options, or the file that holds them


def _with_ends(source: object, *names: str) -> dict[str, float]:
    """Some estimates as columns: `name`, `name_low` and `name_high`."""
    ends = {"": "value", "_low": "low", "_high": "high"}
    return {name + suffix: getattr(getattr(source, name), end) for name in names for suffix, end in ends.items()}


def play(
    players: str | Sequence[Any],
    games: int | None = None,
    *,
    seed: int | None = None,
    rules: Options = None,
    threads: int | None = None,
    precision: float | None = None,
    fixed_seats: bool = False,
    debug: bool = False,
    rows: str = "player",
    deal: Sequence[Any] | None = None,
    chunk_games: int | None = None,
    facts: bool = False,
) -> Any:
    """`onda simulate`: the standings. With `rows` = "game", "round" or "decision", the same games in detail.

    `deal` gives each seat's cards for the first round of every game. With `chunk_games`, the result is an iterator of
    frames, each of so many games. `facts` gives decision rows a column for every fact.
    """
    with parsing.located("rows"):
        rows = parsing.one_of(rows, ("player", *COLUMNS_OF))
    with parsing.located("chunk_games"):
        chunk = None if chunk_games is None else parsing.whole_number(chunk_games, 1, MAX_GAMES)
        if chunk and rows == "player":
            raise InputError('it goes with rows = "game", "round" or "decision"')
    if facts and rows != "decision":
        raise InputError('facts: it goes with rows = "decision"')
    settings = Settings.read({"games": games, "seed": seed, "rules": rules, "threads": threads, "precision": precision})
    table = OneTable(players, settings, fixed_seats, debug, deal)
    if rows != "player":
        return table.frames(rows, chunk, facts) if chunk else next(table.frames(rows, facts=facts))
    standings = Standings(table.job, table.play())
    return pd.DataFrame(
        {"strategy": one.strategy, "games": standings.games, **_with_ends(one, "score", "win_rate", "margin")}
        for one in standings.players
    )


def _gains(comparison: Comparison) -> dict[str, float]:
    return {"games": comparison.games_each, **_with_ends(comparison, "gain", "win_gain")}


def compare(
    player: Any,
    instead_of: Any,
    opponents: Any = None,
    games: int | None = None,
    *,
    table_size: int | None = None,
    seed: int | None = None,
    rules: Options = None,
    threads: int | None = None,
    precision: float | None = None,
) -> pd.DataFrame:
    """`onda compare`: one row, with what `player` gains over `instead_of` in the same seat and on the same deals."""
    settings = Settings.read({"games": games, "seed": seed, "rules": rules, "threads": threads, "precision": precision})
    found = lab_against(instead_of, opponents, table_size, settings).but(share=2).compare(player, instead_of)
    first, second = found.players[:2]
    return pd.DataFrame([{"player": first.strategy, "instead_of": second.strategy, **_gains(found)}])


def sweep(
    player: Any,
    parameter: str,
    values: Iterable[Any],
    opponents: Any = None,
    games: int | None = None,
    *,
    table_size: int | None = None,
    seed: int | None = None,
    rules: Options = None,
    threads: int | None = None,
    precision: float | None = None,
    out: PathName | None = None,
) -> pd.DataFrame:
    """`onda sweep`: a row for each value, against the player as it is. `out` is a folder for a report with plots."""
    settings = Settings.read({"games": games, "seed": seed, "rules": rules, "threads": threads, "precision": precision})
    lab = lab_against(player, opponents, table_size, settings, f"Sweeping {parameter}")
    found = lab.sweep(parameter, values)
    if out is not None:
        lab.save(out)
    return pd.DataFrame({"value": value, **_gains(one)} for value, one in found.items())


def legal_moves(position: Mapping[str, Any], *, rules: Options = None) -> pd.DataFrame:
    """`onda moves` for one position."""
    table = read_own_position(position, Settings.read({"rules": rules}).game_rules)
    return pd.DataFrame([move_json(move) for move in legal_choices(table)])


def advise(
    position: Mapping[str, Any],
    *,
    player: Any = "expert",
    opponents: Any = "expert",
    chosen_jokers: bool = True,
    goal: str = "margin",
    games: int | None = None,
    seed: int | None = None,
    rules: Options = None,
    threads: int | None = None,
) -> pd.DataFrame:
    """`onda advise` for one position, best choice first. `attrs["assumed"]` says what stood in for missing parts."""
    settings = Settings.read({"games": games, "seed": seed, "rules": rules, "threads": threads})
    (ranked,) = advice_for([("position", position)], settings, player, opponents, chosen_jokers, "the same call", goal)
    frame = pd.DataFrame(map(advice_json, ranked))
    frame.attrs["assumed"] = assumptions_of(position, settings)
    return frame


def run_experiment(
    config: PathName | Mapping[str, Any],
    out: PathName | None = None,
    *,
    games: int | None = None,
    precision: float | None = None,
    seed: int | None = None,
    rules: Options = None,
    threads: int | None = None,
    scheduler: str | None = None,
) -> dict[str, pd.DataFrame]:
    """`onda run`, of a file, a bundled name or a dict of the same keys. Returns the front page's tables by name."""
    settings = Settings.read({"games": games, "seed": seed, "rules": rules, "threads": threads, "precision": precision})
    named = config if isinstance(config, Mapping) else os.fspath(config)
    _, report = experiment.run_experiment(named, settings, Path(out) if out else None, scheduler)
    return {
        name: pd.DataFrame(table["rows"], columns=table["columns"]) for name, table in report.data["tables"].items()
    }


def redraw_report(folder: PathName) -> Path:
    """`onda report`. Returns the path of the front page."""
    return experiment.redraw(Path(folder))
