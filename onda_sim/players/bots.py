"""A player as typed, such as `search:rollouts=200`: a strategy with its parameters settled."""

import dataclasses
import json
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..errors import InputError, shorten, suggest, unknown
from ..files import STRATEGIES
from ..formats import parsing
from ..formats.parsing import located
from ..game.moves import Kind
from ..jit.dependencies import CodeDependencies
from .importing import Sources, digest_of, import_script, is_bundled
from .listing import CARD_SUMMARY, bundled_file, bundled_strategies
from .objects import name_of, strategy_from
from .parameters import BAN_PARAMETER
from .strategies import Strategy, load_strategy

if TYPE_CHECKING:
    from ..formats.card import CardFile

TUNED_FORMAT = 1
BANS = {"turns": Kind.TURN, "bombs": Kind.BOMB, "wilds": Kind.WILD}
_MAX_DEPTH = 6


@dataclass(frozen=True)
class Bot:
    """A player that is ready to be seated. Every function that takes a player's name takes one of these too."""

    label: str
    strategy: Strategy
    parameters: dict[str, "bool | int | float | np.ndarray | Bot"]
    kinds: int = Kind.ANY.value
    data_files: Sources = dataclasses.field(default_factory=dict)  # that gave its parameters, such as a tuned file
    trained_on: dict[str, Any] | None = None  # see `trained`
    adapted: bytes = dataclasses.field(default=b"", repr=False)  # the file of weights that it was given for its table
    card: "CardFile | None" = None  # if it follows one

    @property
    def digest(self) -> str:
        """A digest that is equal for two players that play alike by construction."""
        values = [(name, value.digest if isinstance(value, Bot) else value) for name, value in self.parameters.items()]
        return CodeDependencies(self.strategy.digest, values, int(self.kinds)).digest

    @property
    def sources(self) -> Sources:
        """All the files that it was made from."""
        found = (one.strategy.script.sources | one.data_files for one in self.family())
        return {path: digest for files in found for path, digest in files.items()}

    @property
    def numbers(self) -> dict[str, bool | int | float]:
        """Those of its parameters that a user can set to a number."""
        given = {name: self.parameters[name] for name in self.strategy.defaults}
        return {name: value for name, value in given.items() if isinstance(value, int | float)}

    @property
    def summary(self) -> str:
        """A sentence on how it plays."""
        return CARD_SUMMARY if self.card else (self.strategy.script.module.__doc__ or "").strip().partition("\n")[0]

    @property
    def has_file(self) -> bool:
        """Whether a command line could name it."""
        return bool(self.strategy.has_file or self.data_files)

    @property
    def searches(self) -> bool:
        """Whether it has a budget of `rollouts`, and so plays some hundred times as slowly as others."""
        return any("rollouts" in one.parameters for one in self.family())

    def family(self) -> Iterator["Bot"]:
        """Itself, and the players that its parameters name."""
        yield self
        for value in self.parameters.values():
            if isinstance(value, Bot):
                yield from value.family()

    def is_outdated(self) -> bool:
        """Whether one of its files has been edited, or its Python object has changed."""
        edited = any(digest_of(path) != digest for path, digest in self.sources.items() if not is_bundled(path))
        return edited or any(one.strategy.is_outdated() for one in self.family())

    def with_parameters(self, values: dict[str, Any]) -> "Bot":
        return dataclasses.replace(self, parameters={**self.parameters, **values})

    def spec(self, folder: Path) -> str:
        """Text that names this player from `folder`."""
        path = next((one for one in self.data_files if one.suffix.lower() != ".json"), self.strategy.script.path)
        changed = [
            f":{name}={split_spec(value.spec(folder))[0] if isinstance(value, Bot) else value}"
            for name, value in self.parameters.items()
            if name in self.strategy.defaults
            and not isinstance(value, np.ndarray)
            and (value.label if isinstance(value, Bot) else value) != self.strategy.defaults[name]
        ]
        banned = "+".join(name for name, kinds in BANS.items() if not self.kinds & kinds)
        name = path.stem if path.parent == STRATEGIES else relative_path(path, folder)
        return name + "".join(changed) + (f":{BAN_PARAMETER}={banned}" if banned else "")


def card_bot(card: "CardFile", label: str) -> Bot:
    """The player of a card that has been checked."""
    from .cards import card_parameters, card_strategy

    return Bot(label, card_strategy(), card_parameters(card), card=card)


def files_of(bots: Iterable[Bot]) -> list[Path]:
    """The users' strategy files among these players."""
    return [bot.strategy.script.path for bot in bots if bot.strategy.has_file and not bot.strategy.bundled]


def relative_path(path: Path, folder: Path) -> str:
    try:
        return Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix()
    except ValueError:  # on another drive
        return path.as_posix()


def split_spec(spec: str) -> tuple[str, dict[str, str]]:
    """A player's name and typed parameters. A colon starts one only before `name=`, so `C:\\mine.py` stays whole."""
    name, *parts = re.split(r":(?=\s*[\w-]+\s*=)", parsing.text(spec, 5000))
    pairs = [(key.strip(), value.strip()) for key, _, value in (part.partition("=") for part in parts)]
    if len(dict(pairs)) < len(pairs):
        raise InputError("a parameter is given twice")
    return name.strip(), dict(pairs)


def find_player_file(name: str, folder: Path) -> Path:
    if name.lower() in bundled_strategies():
        return bundled_file(name.lower())
    for candidate in (name, name.replace("\\", "/"), f"{name}.py"):
        path = folder / os.path.expanduser(candidate)  # noqa: PTH111  (Path.expanduser raises on an unknown user)
        if os.path.isfile(path):  # noqa: PTH113  (Path.is_file raises on a name that is too long)
            return path
    if name.lower().endswith((".py", ".json", ".npz", ".toml")):
        nearby = [path.name for path in folder.glob(f"*{Path(name).suffix}")]
        close = suggest(Path(name).name, nearby)
        raise InputError(f"there is no file {shorten(str(folder / name), 300)}. {close if 'Did' in close else ''}")
    hint = " Parameters go as NAME:KEY=VALUE." if ":" in name else ""
    raise InputError(f"{unknown('strategy', name, bundled_strategies())}{hint}")


def tuned_file_text(bot: Bot, path: Path, about: dict[str, Any]) -> str:
    """The text of a tuned file for this player. `about` is for the reader; loading ignores it."""
    name, typed = split_spec(bot.spec(path.parent))
    stored = {"format": TUNED_FORMAT, "strategy": name, "params": {**typed, **bot.numbers}, "about": about}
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
    """Loads each file once, so that all its seats share one strategy. A new loader loads them afresh."""

    def __init__(self) -> None:
        self._strategies: dict[Path, Strategy] = {}
        self._objects: dict[int, tuple[Any, Strategy]] = {}  # holding the object keeps its id from being reused

    def load(self, spec: Any, folder: Path = Path(), depth: int = 0) -> Bot:
        """The player that `spec` names: text as typed, a path, a function, a class, an object, or a `Bot` already."""
        if isinstance(spec, Bot):
            return spec
        if not isinstance(spec, str | os.PathLike):
            return self.from_object(spec, name_of(spec), folder)
        spec = os.fspath(spec)
        if depth > _MAX_DEPTH:
            raise InputError(f"players name each other more than {_MAX_DEPTH} deep")
        name, typed = split_spec(spec)
        path = find_player_file(name, folder)
        bot = self._from_file(path, depth)
        label = spec.strip()
        if path.parent == STRATEGIES:
            label = name.lower() + label[len(name) :]
        with located(name):
            return dataclasses.replace(self.configure(bot, typed, folder, depth), label=label)

    def from_object(self, player: Any, name: str, folder: Path = Path()) -> Bot:
        """The player of a function, class, object or module, under this name."""
        if id(player) not in self._objects:
            self._objects[id(player)] = player, strategy_from(player, name)
        strategy = self._objects[id(player)][1]
        with located(f"{name}: PARAMS (a text entry names another player)"):
            return self.configure(Bot(name, strategy, {}), strategy.defaults, folder)

    def _from_file(self, path: Path, depth: int) -> Bot:
        if path.suffix.lower() == ".py":
            return self._from_script(path, depth)
        digest = digest_of(path)
        with located(path):
            readers = {".npz": self._from_weights, ".toml": self._from_card}
            bot = readers.get(path.suffix.lower(), self._from_tuned_file)(path, depth)
        return dataclasses.replace(bot, data_files=bot.data_files | {path.absolute(): digest})

    def _from_card(self, path: Path, depth: int) -> Bot:
        from .cards import read_card  # which imports pydantic

        return card_bot(read_card(path), path.name)

    def _from_weights(self, path: Path, depth: int) -> Bot:
        """The player of a file of weights. The network stands above this package, so a bundled file reads them."""
        name, parameters, trained_on = import_script(STRATEGIES / "_weights.py").module.player_of(path)
        bot = self._from_script(STRATEGIES / name, depth)
        if parameters["weights"].shape != np.shape(bot.strategy.defaults["weights"]):
            raise InputError("its network has another width. Name it expert_weights.npz, beside a copy of expert.")
        return dataclasses.replace(bot.with_parameters(parameters), trained_on=trained_on)

    def _from_script(self, path: Path, depth: int) -> Bot:
        if path.resolve() not in self._strategies:
            self._strategies[path.resolve()] = load_strategy(path)
        strategy = self._strategies[path.resolve()]
        with located(f"{path}: PARAMS (a text entry names another player)"):
            bot = Bot(path.name, strategy, {}, trained_on=getattr(strategy.script.module, "TRAINED_ON", None))
            return self.configure(bot, strategy.defaults, path.parent, depth)

    def _from_tuned_file(self, path: Path, depth: int) -> Bot:
        stored = _read_tuned_file(path)
        with located("strategy"):
            bot = self.load(parsing.text(stored.get("strategy", ""), 5000), path.parent, depth + 1)
        with located("params"):
            if not isinstance(stored.get("params", {}), dict):
                raise InputError("expected a table of names and values")
            return self.configure(bot, stored.get("params", {}), path.parent, depth)

    def configure(self, bot: Bot, given: dict[str, Any], folder: Path = Path(), depth: int = 0) -> Bot:
        """The same player with some parameters, given as a user types them."""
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
        if bot.card:
            with located("skip"):
                parsing.whole_number(parameters["skip"], 0, len(bot.card.lines))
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
