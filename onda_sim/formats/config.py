"""An experiment's config: found, and completed from its study's bundled config."""

import functools
import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import tomli_w

from ..errors import InputError, shorten, unknown
from ..files import EXPERIMENTS
from . import parsing
from .parsing import located
from .rules import Rules, overridden
from .settings import DEFAULT_SEED, Settings

# These keys are allowed only where the study's bundled config has them.
_STUDY_KEYS = ("table_size", "table_sizes", "variants", "grid", "sweep", "policies")
_SCRIPT_GAMES = 10_000
_SCRIPT_DEFAULTS = {"players": ["expert"] * 4, "games": _SCRIPT_GAMES}


@functools.cache
def bundled_configs() -> dict[str, dict[str, Any]]:
    """The bundled configs by name. Each holds the defaults of the study of that name."""
    return {path.stem: parsing.parse_toml(path.read_text("utf-8")) for path in sorted(EXPERIMENTS.glob("*.toml"))}


def _keys_read_by(study: str) -> list[str]:
    """The study keys that a study reads. A script may read them all, and a grid is a way to write variants."""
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
    variants: Mapping[str, Rules] = field(default_factory=dict)
    options: Mapping[str, Any] = field(default_factory=dict)
    sweeps: Mapping[str, list[Any]] = field(default_factory=dict)
    policies: tuple[Mapping[str, str], ...] = ()  # each has a `name`, and a condition under `never` or `always`

    def __post_init__(self) -> None:
        """Checks the rules. A variant need only fit the smallest table: the study says where it does not fit."""
        with located("rules"):
            self.rules.check(min(self.table_sizes))
        for name, rules in self.variants.items():
            with located(f"variant {shorten(name)}"):
                rules.check(min(self.table_sizes))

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
        """What must be equal for a run to go on in a folder."""
        settled = {key: value for key, value in self.resolved().items() if key not in ("title", "games")}
        return settled | {"rules": self.rules.changes()}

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


def _find_study(name: str, folder: Path) -> tuple[str, Path]:
    if not name:
        raise InputError(f"'study' is missing. Allowed: {', '.join(bundled_configs())}, or the path of a script.")
    if name.lower() in bundled_configs():
        return name.lower(), EXPERIMENTS / f"{name.lower()}.py"
    if not name.lower().endswith(".py"):
        raise InputError(f"study: {unknown('study', name, bundled_configs())}")
    for path in (folder / name, folder / name.replace("\\", "/")):
        if os.path.isfile(path):  # noqa: PTH113
            return name, path
    raise InputError(f"study: there is no file {folder / name}")


def complete_config(path: Path, written: Any, flags: Settings, players: Sequence[str] = ()) -> Config:
    """A whole config. Flags and `players` go over what is written, and that over the study's bundled config."""
    from .config_file import ConfigFile

    own = ConfigFile.read(written, path.parent)
    if players:
        own = own.model_copy(update={"players": list(players)})
    study, script = _find_study(own.study, path.parent)
    for key in own.model_fields_set & (set(_STUDY_KEYS) - set(_keys_read_by(study))):
        readers = " and ".join(name for name in bundled_configs() if key in _keys_read_by(name))
        hint = " Elsewhere 'players' sets the table." if key.startswith("table") else ""
        raise InputError(f"{key}: only the {readers} study reads it.{hint}")
    defaults = bundled_configs().get(study, {**_SCRIPT_DEFAULTS, "title": script.stem})
    full = own.over(ConfigFile.read(defaults))
    if flags.table_size:
        full = full.at_table(flags.table_size)
    size = flags if flags.games or flags.precision else full
    rules = Rules().updated(overridden(own.rules, flags.rules))
    Rules().updated(own.rules).check_bombs()
    rules.check_bombs(wholly=False)
    is_default = not flags.precision and full.precision == defaults.get("precision")
    scale = rules.stakes if is_default else 1  # a default follows the scoring
    return Config(
        path,
        study,
        script,
        full.title,
        tuple(full.players),
        size.games,
        size.precision and size.precision * scale,
        seed=next(one for one in (flags.seed, own.seed, DEFAULT_SEED) if one is not None),
        threads=flags.threads or own.threads,
        rules=rules,
        table_sizes=full.seated_sizes(),
        variants=full.rules_of_variants(rules),
        options=own.options,
        sweeps=full.sweep,
        policies=full.named_policies(),
    )


def script_config(given: dict[str, Any], flags: Settings) -> Config:
    """The config of a study that is typed into Python. It is given a `title` and a table of `players`."""
    with located("title"):
        title = parsing.text(given["title"], 2000)
    players = tuple(given["players"])
    games = None if flags.precision else flags.games or _SCRIPT_GAMES
    settings = games, flags.precision, flags.seed_or_default, flags.threads, flags.game_rules
    return Config(Path("python.toml"), "python", Path("python.py"), title, players, *settings, (len(players),))


def load_config(name: str, flags: Settings, players: Sequence[str] = ()) -> Config:
    """The config in a file, or a bundled one. `players` replace its own, and their paths are relative to its folder."""
    path = find_config(name)
    with located(path if path.parent != EXPERIMENTS else name):
        return complete_config(path, parsing.parse_toml(parsing.read_text(path)), flags, players)
