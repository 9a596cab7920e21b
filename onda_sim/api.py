"""The commands as Python functions that return pandas DataFrames."""

import contextlib
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from .coach.choices import legal_choices
from .coach.judge import JUDGE
from .coach.positions import Adviser, PlayingOn
from .errors import InputError
from .formats import parsing
from .formats.notation import move_json
from .formats.position import read_own_position, read_position
from .formats.rules import Rules
from .formats.settings import MAX_GAMES, Settings, listed_players
from .lab import experiment
from .lab.frames import COLUMNS_OF
from .lab.lab import Lab, command_lab, table_against
from .lab.rows import frames_of, typed_job
from .lab.standings import Comparison, Standings
from .lab.tuning import MAX_GENERATIONS, Tuning, claimed_tuned_file, tuning_lab

_CALL = "the same call from Python"  # what reproduces a failure
PathName = str | os.PathLike[str]
Options = Mapping[str, Any] | Rules | PathName | None  # rule options, or the file that holds them


def _with_ends(source: object, *names: str) -> dict[str, float]:
    """Some estimates as columns: `name`, `name_low` and `name_high`."""
    ends = {"": "value", "_low": "low", "_high": "high"}
    return {name + suffix: getattr(getattr(source, name), end) for name in names for suffix, end in ends.items()}


def _closing(lab: Lab, frames: Iterator[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    with contextlib.closing(lab):
        yield from frames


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
    settings = Settings.read(locals())
    lab = command_lab(players, settings, _CALL, debug)
    job, deals = typed_job(lab, fixed_seats, deal)
    if rows != "player":
        frames = _closing(lab, frames_of(lab, job, deals, rows, chunk, facts))
        return frames if chunk else list(frames)[0]
    with contextlib.closing(lab):
        standings = Standings(job, lab.shared.runner.play(job, deals))
    return pd.DataFrame(
        {"strategy": one.strategy, "games": standings.games, **_with_ends(one, "score", "win_rate", "margin")}
        for one in standings.players
    )


def _gains(comparison: Comparison) -> dict[str, float]:
    return {
        "games": comparison.games_each,
        **_with_ends(comparison, "gain", "win_gain"),
        "same_games": comparison.same_games,
    }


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
    settings = Settings.read(locals())
    with contextlib.closing(command_lab(table_against(instead_of, opponents, table_size), settings, _CALL)) as lab:
        found = lab.but(share=2).compare(player, instead_of)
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
    settings = Settings.read(locals())
    players = table_against(player, opponents, table_size)
    with contextlib.closing(command_lab(players, settings, _CALL, title=f"Sweeping {parameter}")) as lab:
        found = lab.sweep(parameter, values)
    if out is not None:
        lab.save(out)
    return pd.DataFrame({"value": value, **_gains(one)} for value, one in found.items())


def whatif(
    player: Any = "expert",
    opponents: Any = None,
    games: int | None = None,
    *,
    never: str | None = None,
    always: str | None = None,
    table_size: int | None = None,
    seed: int | None = None,
    rules: Options = None,
    threads: int | None = None,
    precision: float | None = None,
) -> pd.DataFrame:
    """`onda whatif`: one row, with what `player` gains when it is held to a condition, over itself left free."""
    settings = Settings.read(locals())
    with contextlib.closing(command_lab(table_against(player, opponents, table_size), settings, _CALL)) as lab:
        found = lab.but(share=2).whatif(never, always)
    return pd.DataFrame([{"player": lab.players[0], **_gains(found), **_with_ends(found, "changed")}])


def tune(
    player: Any,
    opponents: Any = None,
    games: int | None = None,
    *,
    generations: int = 30,
    only: Sequence[str] = (),
    goal: str = "margin",
    table_size: int | None = None,
    seed: int | None = None,
    rules: Options = None,
    threads: int | None = None,
    precision: float | None = None,
    out: PathName | None = None,
) -> pd.DataFrame:
    """`onda tune`: one row, with the tuned `params` and their gain on fresh deals. `out` is a file to keep them in."""
    settings = Settings.read(locals())
    with parsing.located("generations"):
        generations = parsing.whole_number(generations, 1, MAX_GENERATIONS)
    claim = claimed_tuned_file(Path(out)) if out else contextlib.nullcontext()
    with claim as path, contextlib.closing(tuning_lab(player, opponents, settings, _CALL)) as lab:
        tuning = Tuning(lab, goal, listed_players(only))
        verdict, _ = tuning.run(generations, path)
    return pd.DataFrame([{"player": lab.players[0], "params": tuning.values, **_gains(verdict)}])


def legal_moves(position: Mapping[str, Any], *, rules: Options = None) -> pd.DataFrame:
    """`onda moves` for one position."""
    table = read_own_position(position, Settings.read({"rules": rules}).game_rules)
    return pd.DataFrame([move_json(move) for move in legal_choices(table)])


def advise(
    position: Mapping[str, Any],
    *,
    player: Any = JUDGE,
    opponents: Any = JUDGE,
    chosen_jokers: bool = True,
    goal: str | None = None,
    games: int | None = None,
    seed: int | None = None,
    rules: Options = None,
    threads: int | None = None,
) -> pd.DataFrame:
    """`onda advise` for one position, best choice first. `attrs["assumed"]` says what stood in for missing parts."""
    settings = Settings.read(locals())
    with parsing.located("position"):
        read = read_position(position, settings.game_rules)
    adviser = Adviser(PlayingOn.load(player, opponents, chosen_jokers, _CALL), settings, goal)
    frame = pd.DataFrame(one.to_json() for one in adviser.rank(read, settings.game_rules).advice)
    frame.attrs["assumed"] = read.assumed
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
    players: Any = None,
    table_size: int | None = None,
    resume: bool = False,
) -> dict[str, pd.DataFrame]:
    """`onda run`, of a file, a bundled name or a dict of the same keys. Returns the front page's tables by name."""
    settings = Settings.read(locals())
    named = config if isinstance(config, Mapping) else os.fspath(config)
    folder = Path(out) if out else None
    _, report = experiment.run_experiment(named, settings, folder, players=players, scheduler=scheduler, resume=resume)
    return {
        name: pd.DataFrame(table["rows"], columns=table["columns"]) for name, table in report.data["tables"].items()
    }


def redraw_report(folder: PathName) -> Path:
    """`onda report`. Returns the path of the front page."""
    return experiment.redraw(Path(folder))
