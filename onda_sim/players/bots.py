"""A player as typed, such as `search:rollouts=200`: a strategy with its parameters settled."""

import dataclasses
import json
import linecache
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError, shorten, suggest, unknown
from ..files import STRATEGIES
from ..formats import parsing
from ..formats.parsing import located
from ..game.moves import Kind
from ..jit.dependencies import CodeDependencies
from ..loading.fallback import tell_once
from ..loading.inputs import WORKING_FOLDER, Digests, Inputs, digest_of, must_reload
from .declared import BAN_PARAMETER
from .strategies import Strategy, bundled_strategies, load_strategy, name_of, strategy_from

TUNED_FORMAT = 1
BANS = {"turns": Kind.TURN, "bombs": Kind.BOMB, "wilds": Kind.WILD}
_MAX_DEPTH = 6


@dataclass(frozen=True)
class Bot:
    label: str
    strategy: Strategy
    parameters: dict[str, "bool | int | float | np.ndarray | Bot"]
    kinds: int = Kind.ANY.value
    found_by: Digests = dataclasses.field(default_factory=dict)  # the working folder, and a tuned file

    @property
    def digest(self) -> str:
        """Equal for two players that play alike by construction."""
        values = [(name, value.digest if isinstance(value, Bot) else value) for name, value in self.parameters.items()]
        return CodeDependencies(self.strategy.digest, values, int(self.kinds)).digest

    @property
    def sources(self) -> dict[Path, str]:
        inner = [bot.sources for bot in self.parameters.values() if isinstance(bot, Bot)]
        return {path: digest for found in (self.strategy.script.sources, *inner) for path, digest in found.items()}

    def family(self) -> Iterator["Bot"]:
        """Itself, and the players that its parameters name."""
        yield self
        for value in self.parameters.values():
            if isinstance(value, Bot):
                yield from value.family()

    def is_outdated(self) -> bool:
        """Whether the text or the object that gave this player would now give another."""
        return any(must_reload(one.found_by) or one.strategy.is_outdated() for one in self.family())

    def with_parameters(self, values: dict[str, Any]) -> "Bot":
        for name, value in values.items():
            _check_effect(self.strategy, name, value)
        return dataclasses.replace(self, parameters={**self.parameters, **values})

    def spec(self, folder: Path) -> str:
        """Text that names this player from `folder`."""
        path = self.strategy.script.path
        changed = [
            f":{name}={split_spec(value.spec(folder))[0] if isinstance(value, Bot) else value}"
            for name, value in self.parameters.items()
            if not isinstance(value, np.ndarray)
            and (value.label if isinstance(value, Bot) else value) != self.strategy.defaults[name]
        ]
        banned = "+".join(name for name, kinds in BANS.items() if not self.kinds & kinds)
        name = path.stem if self.strategy.bundled else relative_path(path, folder)
        return name + "".join(changed) + (f":{BAN_PARAMETER}={banned}" if banned else "")


def scripts_of(bots: Iterable[Bot]) -> dict[Path, Inputs]:
    """The users' files among these players."""
    scripts = (bot.strategy.script for bot in bots)
    return {script.path: script.inputs for script in scripts if script.own_sources}


def _check_effect(strategy: Strategy, name: str, value: Any, refuse: bool = True) -> None:
    if isinstance(value, int | float) and value != strategy.defaults.get(name) and name in strategy.frozen:
        line, also_read = strategy.frozen[name]
        path = strategy.script.path
        message = (
            f"{path}, line {line}: this takes the default from PARAMS, so setting {name} has no effect on it. "
            f"Write view.params.{name} in the function that needs it.\n    {linecache.getline(str(path), line).strip()}"
        )
        if refuse and not also_read:
            raise InputError(message)
        tell_once(message)


def relative_path(path: Path, folder: Path) -> str:
    try:
        return Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix()
    except ValueError:  # on another drive
        return path.as_posix()


def split_spec(spec: str) -> tuple[str, dict[str, str]]:
    """A colon starts a parameter only before `name=`, so `C:\\mine.py` stays whole."""
    name, *parts = re.split(r":(?=\s*[\w-]+\s*=)", parsing.text(spec, 5000))
    pairs = [(key.strip(), value.strip()) for key, _, value in (part.partition("=") for part in parts)]
    if len(dict(pairs)) < len(pairs):
        raise InputError("a parameter is given twice")
    return name.strip(), dict(pairs)


def find_player_file(name: str, folder: Path) -> Path:
    if name.lower() in bundled_strategies():
        return STRATEGIES / f"{name.lower()}.py"
    for candidate in (name, name.replace("\\", "/"), f"{name}.py"):
        path = folder / os.path.expanduser(candidate)  # noqa: PTH111  (Path.expanduser raises on an unknown user)
        if os.path.isfile(path):  # noqa: PTH113  (Path.is_file raises on a name that is too long)
            return path
    if name.lower().endswith((".py", ".json")):
        nearby = [path.name for path in folder.glob("*.py")]
        close = suggest(Path(name).name, nearby)
        raise InputError(f"there is no file {shorten(str(folder / name), 300)}. {close * close.startswith('Did')}")
    hint = " Parameters go as NAME:KEY=VALUE." if ":" in name else ""
    raise InputError(f"{unknown('strategy', name, bundled_strategies())}{hint}")


def tuned_file_text(bot: Bot, path: Path, about: dict[str, Any]) -> str:
    """`about` is for the reader; loading ignores it."""
    numbers = {name: value for name, value in bot.parameters.items() if isinstance(value, int | float)}
    name, typed = split_spec(bot.spec(path.parent))
    stored = {"format": TUNED_FORMAT, "strategy": name, "params": {**typed, **numbers}, "about": about}
    return json.dumps(stored, indent=2, ensure_ascii=False) + "\n"


def _read_tuned_file(path: Path) -> dict[str, Any]:
    documents = parsing.parse_json_documents(parsing.read_text(path))
    stored = parsing.table(documents[0][1] if documents else None, ("format", "strategy", "params", "about"))
    with located("format"):
        parsing.whole_number(stored.get("format"), 1, TUNED_FORMAT)
    return stored


def is_tuned_file(path: Path) -> bool:
    try:
        return bool(_read_tuned_file(path))
    except InputError:
        return False


class BotLoader:
    """Loads a strategy again only if it has changed, so that all its seats share one."""

    def __init__(self) -> None:
        self._strategies: dict[Path, Strategy] = {}
        self._objects: dict[int, tuple[Any, Strategy]] = {}  # holding the object keeps its id from being reused

    def load(self, spec: Any, folder: Path = Path(), depth: int = 0) -> Bot:
        """`spec` is text as typed, a path, a function, a class, an object, or a `Bot` already."""
        if isinstance(spec, Bot):
            return spec
        if not isinstance(spec, str | os.PathLike):
            return self._from_object(spec, folder, depth)
        spec = os.fspath(spec)
        if depth > _MAX_DEPTH:
            raise InputError(f"players name each other more than {_MAX_DEPTH} deep")
        name, typed = split_spec(spec)
        path = find_player_file(name, folder)
        is_script = path.suffix.lower() == ".py"
        found_by = {} if path.is_absolute() else {WORKING_FOLDER: digest_of(WORKING_FOLDER)}
        if not is_script or path.is_symlink():
            found_by[str(path)] = digest_of(str(path))
        bot = self._from_script(path, depth) if is_script else self._from_tuned_file(path, depth)
        bot = dataclasses.replace(bot, found_by=bot.found_by | found_by)
        label = spec.strip()
        if path.parent == STRATEGIES:
            label = name.lower() + label[len(name) :]
        with located(name):
            return dataclasses.replace(self._configured(bot, typed, folder, depth), label=label)

    def configure(self, bot: Bot, given: dict[str, Any], folder: Path = Path()) -> Bot:
        """With some parameters as a user types them."""
        return self._configured(bot, given, folder, 0)

    def _from_object(self, player: Any, folder: Path, depth: int) -> Bot:
        if id(player) not in self._objects or self._objects[id(player)][1].is_outdated():
            self._objects[id(player)] = player, strategy_from(player)
        strategy = self._objects[id(player)][1]
        with located(f"{name_of(player)}: PARAMS (a text entry names another player)"):
            return self._configured(Bot(name_of(player), strategy, {}), strategy.defaults, folder, depth)

    def _from_script(self, path: Path, depth: int) -> Bot:
        if path.resolve() not in self._strategies or self._strategies[path.resolve()].is_outdated():
            self._strategies[path.resolve()] = load_strategy(path)
        strategy = self._strategies[path.resolve()]
        with located(f"{path}: PARAMS (a text entry names another player)"):
            return self._configured(Bot(path.name, strategy, {}), strategy.defaults, path.parent, depth)

    def _from_tuned_file(self, path: Path, depth: int) -> Bot:
        with located(path):
            stored = _read_tuned_file(path)
            with located("strategy"):
                bot = self.load(parsing.text(stored.get("strategy", ""), 5000), path.parent, depth + 1)
            with located("params"):
                if not isinstance(stored.get("params", {}), dict):
                    raise InputError("expected a table of names and values")
                return self._configured(bot, stored.get("params", {}), path.parent, depth, stored=True)

    def _configured(self, bot: Bot, given: dict[str, Any], folder: Path, depth: int, stored: bool = False) -> Bot:
        parameters, kinds, defaults = dict(bot.parameters), bot.kinds, bot.strategy.defaults
        for typed, value in given.items():
            key = typed if typed in defaults else {n.lower(): n for n in defaults}.get(parsing.plain_name(typed))
            if key is None and parsing.plain_name(typed) != BAN_PARAMETER:
                raise unknown("parameter", typed, [*defaults, BAN_PARAMETER])
            with located(typed):
                if key is None:
                    for word in str(value).split("+"):
                        kinds &= ~BANS[parsing.one_of(word, BANS)]
                elif isinstance(defaults[key], str):
                    parameters[key] = self.load(value, folder, depth + 1)
                else:
                    parameters[key] = _read_like(defaults[key], value)
                    _check_effect(bot.strategy, key, parameters[key], refuse=not stored)  # a tuned file always opens
        return dataclasses.replace(bot, parameters=parameters, kinds=kinds)


def _read_like(default: object, value: Any) -> bool | int | float | np.ndarray:
    if isinstance(default, np.ndarray):
        if value is not default:
            raise InputError("an array can only be set in the strategy's file")
        return default
    if isinstance(default, bool):
        return parsing.truth(value)
    if isinstance(default, float):
        return value if value is default else parsing.real_number(value)
    try:
        return parsing.whole_number(value, -(2**63), 2**63 - 1)
    except InputError:
        hint = f"To allow fractions, write {default}.0 in PARAMS"
        raise InputError(f"expected a whole number, not {shorten(value)}. {hint}") from None
