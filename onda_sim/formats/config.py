"""An experiment's config: found, read, checked and completed from its study's bundled config."""

import functools
import itertools
import json
import math
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomli_w

from ..errors import InputError, shorten, unknown
from ..files import EXPERIMENTS
from ..game.options import MAX_PLAYERS, MIN_PLAYERS
from . import parsing
from .parsing import located
from .rules import RULE_KEYS, Rules
from .settings import DEFAULT_SEED, MAX_SWEPT_VALUES, SHARED_READERS, Settings, split_players

MAX_ENTRANTS = 32
MAX_VARIANTS = 256
_STUDY_KEYS = (
    "table_size",
    "table_sizes",
    "variants",
    "grid",
    "sweep",
    "policies",
)  # for the studies whose own config has them
_KEYS = ("study", "title", "players", "rules", *_STUDY_KEYS, "options", *SHARED_READERS)
_SCRIPT_DEFAULTS = {"players": ["expert"] * 4, "games": 10_000}
_OPTIONS_OF_FORMAT_1 = 12


@functools.cache
def bundled_configs() -> dict[str, dict[str, Any]]:
    """Each bundled study has a config of its own name, which holds its defaults."""
    return {path.stem: parsing.parse_toml(parsing.read_text(path)) for path in sorted(EXPERIMENTS.glob("*.toml"))}


def _keys_read_by(study: str) -> list[str]:
    """A script may read them all. A grid is a way to write variants."""
    own = bundled_configs().get(study, _STUDY_KEYS)
    return [key for key in _STUDY_KEYS if key in own or (key == "grid" and "variants" in own)]


@dataclass(frozen=True)
class Config:
    path: Path
    study: str  # a bundled study's name, or a script's path as typed
    script: Path
    title: str
    players: tuple[str, ...]
    games: int | None
    precision: float | None
    seed: int
    threads: int | None
    rules: Rules
    table_sizes: tuple[int, ...]
    variants: Mapping[str, Rules]
    options: Mapping[str, Any]
    sweeps: Mapping[str, list[Any]]
    policies: tuple[Mapping[str, str], ...] = ()  # each has a `name`, and a condition under `never` or `always`

    def resolved(self) -> dict[str, Any]:
        """All that decides the results, as a config that leaves nothing to the defaults."""
        found = {"study": self.study, "title": self.title, "players": list(self.players)}
        size = {"games": self.games} if self.games else {"precision": self.precision}
        variants = [{"name": name, **rules.differences(self.rules)} for name, rules in self.variants.items()]
        extras = {"table_size": self.table_sizes[0], "table_sizes": list(self.table_sizes), "variants": variants}
        read = _keys_read_by(self.study) if self.study in bundled_configs() else ("table_sizes", "variants")
        own = {key: value for key, value in extras.items() if key in read}
        optional = {"sweep": self.sweeps, "options": self.options, "policies": list(self.policies)}
        own |= {key: value for key, value in optional.items() if value}
        return {**found, **size, "seed": self.seed, **own, "rules": self.rules.to_table()}

    def identity(self) -> dict[str, Any]:
        """What must be equal for a run to go on in a folder. Later options count only where they are changed."""
        settled = {key: value for key, value in self.resolved().items() if key not in ("title", "games")}
        first_options = dict(list(settled["rules"].items())[:_OPTIONS_OF_FORMAT_1])
        return {**settled, "rules": first_options | self.rules.differences(Rules())}

    def as_toml(self) -> str:
        plain = json.dumps(self.resolved(), default=str)  # from Python, options may be anything
        return tomli_w.dumps(json.loads(plain, object_hook=_with_none_as_text))


def _with_none_as_text(table: dict[str, Any]) -> dict[str, Any]:
    return {key: "none" if value is None else value for key, value in table.items()}


def find_config(name: str) -> Path:
    for candidate in (name, f"{name}.toml" if name.lower() not in bundled_configs() else ""):
        if os.path.isfile(candidate):  # noqa: PTH113  (Path.is_file raises on a name that is too long)
            return Path(candidate)
    if name.lower().removesuffix(".toml") in bundled_configs() and not name.endswith(".toml"):
        return EXPERIMENTS / f"{name.lower()}.toml"
    if "." in name or os.sep in name:
        raise InputError(f"there is no config file {shorten(name, 300)}")
    raise unknown("config", name, bundled_configs())


def _find_study(value: Any, folder: Path) -> tuple[str, Path]:
    name = parsing.text(os.fspath(value) if isinstance(value, os.PathLike) else value)
    if name.lower() in bundled_configs():
        return name.lower(), EXPERIMENTS / f"{name.lower()}.py"
    if not name.lower().endswith(".py"):
        raise unknown("study", name, bundled_configs())
    for path in (folder / name, folder / name.replace("\\", "/")):
        if os.path.isfile(path):  # noqa: PTH113
            return name, path
    raise InputError(f"there is no file {folder / name}")


def _read_players(value: Any, most: int) -> tuple[str, ...]:
    listed = split_players(value) if isinstance(value, str) else value
    return tuple(parsing.text(name, 5000) for name in parsing.items(listed, MIN_PLAYERS, most))


def _read_sizes(value: Any) -> tuple[int, ...]:
    listed = parsing.items(value if isinstance(value, list | tuple) else [value], 1, 99)
    return tuple(sorted({parsing.whole_number(size, MIN_PLAYERS, MAX_PLAYERS) for size in listed}))


def _read_variants(given: Mapping[str, Any], base: Rules) -> dict[str, Rules]:
    tables = []
    with located("variants"):
        for number, entry in enumerate(parsing.items(given.get("variants", []), 0, MAX_VARIANTS), 1):
            with located(f"entry {number}"):
                changes = parsing.table(entry, (*RULE_KEYS, "name", "rules"))
                name, nested = changes.pop("name", None), changes.pop("rules", {})
                tables.append((name and parsing.text(name, 100), base.updated(nested).updated(changes)))
    with located("grid"):
        axes = {}
        for key, values in parsing.table(given.get("grid", {}), RULE_KEYS, "rule").items():
            with located(key):
                axes[key] = parsing.items(values, 1, MAX_VARIANTS)
        if math.prod(map(len, axes.values())) + len(tables) > MAX_VARIANTS:
            raise InputError(f"it makes more than the limit of {MAX_VARIANTS} variants")
        for values in itertools.product(*axes.values()) if axes else ():
            tables.append((None, base.updated(dict(zip(axes, values, strict=True)))))
    variants: dict[str, Rules] = {}
    for name, rules in tables:
        name = name or ", ".join(rules.changes(base)) or "base rules"
        if variants.setdefault(name, rules) != rules:
            raise InputError(f"variants: two are named {shorten(name)}")
    return variants


def _read_sweeps(value: Any) -> dict[str, list[Any]]:
    if not isinstance(value, Mapping):
        raise InputError(f"expected a table of parameters, each with a list of values, not {shorten(value)}")
    sweeps = {}
    for key, values in value.items():
        with located(key):
            sweeps[str(key)] = parsing.items(values, 1, MAX_SWEPT_VALUES)
    return sweeps


def _read_policies(value: Any) -> tuple[dict[str, str], ...]:
    policies: dict[str, dict[str, str]] = {}
    for number, entry in enumerate(parsing.items(value, 0, MAX_VARIANTS), 1):
        with located(f"entry {number}"):
            given = parsing.table(entry, ("name", "never", "always"))
            if ("never" in given) == ("always" in given):
                raise InputError("give a condition under either 'never' or 'always'")
            kind = "never" if "never" in given else "always"
            condition = parsing.text(given[kind], 2000)
            name = parsing.text(given["name"], 200) if "name" in given else f"{kind} {condition}"
            if name in policies:
                raise InputError(f"two are named {shorten(name)}")
            policies[name] = {"name": name, kind: condition}
    return tuple(policies.values())


def _check_seating(config: Config) -> None:
    """A variant need only fit the smallest table: the study says where it does not fit."""
    with located("rules"):
        config.rules.check(min(config.table_sizes))
    for name, rules in config.variants.items():
        with located(f"variant {shorten(name)}"):
            rules.check(min(config.table_sizes))


def complete_config(path: Path, written: Any, flags: Settings) -> Config:
    given = parsing.table(written, _KEYS)
    if "study" not in given:
        raise InputError(f"'study' is missing. Allowed: {', '.join(bundled_configs())}, or the path of a script.")
    with located("study"):
        study, script = _find_study(given["study"], path.parent)
    return _completed(path, study, script, given, flags)


def script_config(given: dict[str, Any], flags: Settings) -> Config:
    """For a study that is typed into Python, and has no file."""
    return _completed(Path("python.toml"), "python", Path("python.py"), given, flags)


def _completed(path: Path, study: str, script: Path, given: dict[str, Any], flags: Settings) -> Config:
    defaults = bundled_configs().get(study, {**_SCRIPT_DEFAULTS, "title": script.stem})
    for key in given.keys() & (set(_STUDY_KEYS) - set(_keys_read_by(study))):
        readers = " and ".join(name for name in bundled_configs() if key in _keys_read_by(name))
        raise InputError(f"{key}: only the {readers} study reads it. Elsewhere 'players' sets the table.")
    own, full = Settings.read(given, folder=path.parent), {**defaults, **given}
    size = next(one for one in (flags, own, Settings.read(defaults)) if one.games or one.precision)
    rules = own.game_rules.updated(flags.rules)
    with located("title"):
        title = parsing.text(full["title"], 2000)
    with located("players"):
        players = _read_players(
            full["players"], MAX_ENTRANTS if full.keys() & {"table_size", "table_sizes"} else MAX_PLAYERS
        )
    sizes: tuple[int, ...] = (len(players),)
    for key in ("table_size", "table_sizes"):
        if key in given or key in defaults and (key == "table_size" or "players" not in given):
            with located(key):
                sizes = _read_sizes([full[key]] if key == "table_size" else full[key])
    if not isinstance(options := given.get("options", {}), dict):
        raise InputError(f"options: expected a table, not {shorten(options)}")
    variants = _read_variants(given if given.keys() & {"variants", "grid"} else defaults, rules)
    seed = next(one for one in (flags.seed, own.seed, DEFAULT_SEED) if one is not None)
    threads = flags.threads or own.threads
    with located("sweep"):
        sweeps = _read_sweeps(full.get("sweep", {}))
    with located("policies"):
        policies = _read_policies(full.get("policies", []))
    sample = size.games, size.precision
    config = Config(
        path, study, script, title, players, *sample, seed, threads, rules, sizes, variants, options, sweeps, policies
    )
    _check_seating(config)
    return config


def load_config(name: str, flags: Settings) -> Config:
    path = find_config(name)
    with located(path if path.parent != EXPERIMENTS else name):
        return complete_config(path, parsing.parse_toml(parsing.read_text(path)), flags)
