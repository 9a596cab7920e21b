"""An experiment's config as users write it."""

import itertools
import math
import os
from collections.abc import Mapping
from typing import Annotated, Any

from ..errors import InputError, shorten
from ..game.options import MAX_PLAYERS, MIN_PLAYERS
from .parsing import items, located, table, text, whole_number
from .rules import RULE_KEYS, Rules
from .schema import Schema, read_by, read_in_context
from .settings import SHARED_READERS, filled, read_rules, split_players, swept_values

MAX_ENTRANTS = 32
MAX_VARIANTS = 256


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _path_text(value: Any) -> str:
    return text(os.fspath(value) if isinstance(value, os.PathLike) else value)


def _player_names(value: Any) -> list[Any]:
    return items(split_players(value) if isinstance(value, str) else value, 0, MAX_ENTRANTS)


def _any_table(value: Any) -> Mapping[Any, Any]:
    if not isinstance(value, Mapping):
        raise InputError(f"expected a table, not {shorten(value)}")
    return value


TableSize = Annotated[int, read_by(whole_number, MIN_PLAYERS, MAX_PLAYERS)]
Condition = Annotated[str, read_by(text, 2000)]


class Policy(Schema):
    name: Annotated[str, read_by(text, 200)] | None = None
    never: Condition | None = None
    always: Condition | None = None


class ConfigFile(Schema):
    """The keys of a config. The context is the folder in which a rules file is looked for."""

    study: Annotated[str, read_by(_path_text)] = ""
    title: Annotated[str, read_by(text, 2000)] = ""
    players: Annotated[list[Annotated[str, read_by(text, 5000)]], read_by(_player_names)] = []
    rules: Annotated[Mapping[str, Any], read_in_context(read_rules)] = {}
    table_size: TableSize | None = None
    table_sizes: Annotated[list[TableSize], read_by(items, 1, 99), read_by(_as_list)] = []
    variants: Annotated[
        list[Annotated[Any, read_by(table, (*RULE_KEYS, "name", "rules"))]], read_by(items, 0, MAX_VARIANTS)
    ] = []
    grid: Annotated[dict[str, Annotated[Any, read_by(items, 1, MAX_VARIANTS)]], read_by(table, RULE_KEYS, "rule")] = {}
    sweep: Annotated[dict[str, Annotated[Any, read_by(swept_values)]], read_by(_any_table)] = {}
    policies: Annotated[list[Policy], read_by(items, 0, MAX_VARIANTS)] = []
    options: Annotated[Any, read_by(_any_table)] = {}
    games: Annotated[int, read_by(SHARED_READERS["games"])] | None = None
    precision: Annotated[float, read_by(SHARED_READERS["precision"])] | None = None
    seed: Annotated[int, read_by(SHARED_READERS["seed"])] | None = None
    threads: Annotated[int, read_by(SHARED_READERS["threads"])] | None = None

    def over(self, defaults: "ConfigFile") -> "ConfigFile":
        """This config over its defaults. Of keys that go together, to give one sets aside the other's default."""
        given = {key: getattr(self, key) for key in self.model_fields_set}
        if self.games and self.precision:
            raise InputError("give games or precision, not both")
        if not (self.games or self.precision):
            given |= {"games": defaults.games, "precision": defaults.precision}
        cleared: dict[str, Any] = {"games": None, "precision": None}
        if "players" in given:
            cleared["table_sizes"] = []
        if given.keys() & {"variants", "grid"}:
            cleared |= {"variants": [], "grid": {}}
        return defaults.model_copy(update=cleared | given)

    def at_table(self, size: int) -> "ConfigFile":
        """The same at one table size. Its players are repeated or cut, unless they are a tournament's entrants."""
        if self.table_size:
            return self.model_copy(update={"table_size": size})
        return self.model_copy(update={"players": filled(self.players, size), "table_sizes": []})

    def seated_sizes(self) -> tuple[int, ...]:
        """The table sizes to play. Without a size of its own, the table is the players."""
        sizes = self.table_sizes or ([self.table_size] if self.table_size else [])
        with located("players"):
            items(self.players, MIN_PLAYERS, MAX_ENTRANTS if sizes else MAX_PLAYERS)
        return tuple(sorted(set(sizes or [len(self.players)])))

    def rules_of_variants(self, base: Rules) -> dict[str, Rules]:
        """The variants' rules by name. A variant without a name is called by what it changes."""
        found = []
        for number, entry in enumerate(self.variants, 1):
            with located(f"variants, entry {number}"):
                changes = dict(entry)
                name, nested = changes.pop("name", None), changes.pop("rules", {})
                found.append((name and text(name, 100), base.updated(nested).updated(changes)))
        with located("grid"):
            if math.prod(map(len, self.grid.values())) + len(found) > MAX_VARIANTS:
                raise InputError(f"it makes more than the limit of {MAX_VARIANTS} variants")
            for values in itertools.product(*self.grid.values()) if self.grid else ():
                found.append((None, base.updated(dict(zip(self.grid, values, strict=True)))))
        variants: dict[str, Rules] = {}
        for name, rules in found:
            name = name or ", ".join(rules.changes(base)) or "base rules"
            if variants.setdefault(name, rules) != rules:
                raise InputError(f"variants: two are named {shorten(name)}")
        return variants

    def named_policies(self) -> tuple[dict[str, str], ...]:
        policies: dict[str, dict[str, str]] = {}
        for number, policy in enumerate(self.policies, 1):
            conditions = policy.model_dump(exclude={"name"}, exclude_none=True)
            if len(conditions) != 1:
                raise InputError(f"policies, entry {number}: give a condition under either 'never' or 'always'")
            name = policy.name or (f"never {policy.never}" if policy.never else f"always {policy.always}")
            if name in policies:
                raise InputError(f"policies: two are named {shorten(name)}")
            policies[name] = {"name": name, **conditions}
        return tuple(policies.values())
