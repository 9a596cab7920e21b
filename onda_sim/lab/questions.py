"""What a study asks: which choices to fork, and what to group their effects by."""

import functools
import itertools
import re
import types
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..engine.forks import FIRST_GROUP_CELL, ForkObserver
from ..engine.probes import OPTION, Pick, describe_each, options_probe, pair_probe
from ..engine.tally import CellPlan
from ..errors import InputError, unknown
from ..formats.parsing import located, one_of
from ..jit.declare import jitable
from ..jit.dependencies import CodeDependencies
from ..players.entry import Entry, joker_choices
from ..players.pitfalls import refuse_pitfalls
from ..view.cards import Cards
from ..view.facts import FACTS
from ..view.moves import PASS
from ..view.view import View
from ..view.vocabulary import Fact

MAX_FEATURES = 12
MAX_LEVELS = 64


@dataclass(frozen=True)
class Feature:
    """Something that the player can see. `level(view, choice)` returns an index into `labels`.

    A level past the last label counts as the last, and a negative one is left out. `says` words a level for a
    study's sentences, as in "you hold {} cards".
    """

    level: Callable[[View, Any], int]
    title: str
    labels: Sequence[object]
    says: str = ""

    def __post_init__(self) -> None:
        object.__setattr__(self, "labels", tuple(map(str, self.labels)))
        if not isinstance(self.level, types.FunctionType) or not 1 <= len(self.labels) <= MAX_LEVELS:
            raise InputError(f"the feature '{self.title}' needs a function and 1 to {MAX_LEVELS} labels")

    @property
    def name(self) -> str:
        return self.level.__name__

    @property
    def is_fact(self) -> bool:
        return self.name in FACTS and self is Feature.of(self.name)

    @staticmethod
    def of(feature: "Feature | str") -> "Feature":
        """A fact's name stands for a feature wherever one is asked for."""
        if isinstance(feature, Feature):
            return feature
        if not isinstance(feature, str) or feature not in FACTS:
            raise unknown("fact", feature, FACTS)
        return _feature_of(FACTS[feature])


@functools.cache
def _feature_of(fact: Fact) -> Feature:
    function, first = fact.function, fact.levels.start

    def of_move(view: View, move: Any) -> int:
        return max(int(function(view._observation, move)) - first, 0)

    def of_position(view: View, _choice: Any) -> int:
        return max(int(function(view._observation, PASS)) - first, 0)

    level = of_move if fact.of_move else of_position
    level.__name__ = fact.name
    if fact.words or fact.is_truth:
        return Feature(level, fact.title, fact.words or ("no", "yes"))
    says = f"the move {fact.says}" if fact.of_move else fact.says
    return Feature(
        level, fact.title, [*fact.levels[:-1], f"{fact.levels[-1]}+"], "" if re.search(r"{\w", says) else says
    )


class Question:
    """Effects are tallied overall, by each feature, and by each pair of features."""

    forks_jokers = False

    def __init__(
        self, name: str, by: Sequence[Feature | str], options: Sequence[str], one_in: int, objective: str
    ) -> None:
        with located(f"the fork '{name}': objective"):
            self.objective = one_of(objective, ("margin", "win"))
        if len(by) > MAX_FEATURES or one_in < 1:
            raise InputError(f"the fork '{name}' may have up to {MAX_FEATURES} features, and one_in of at least 1")
        self.name, self.by, self.options, self.one_in = name, tuple(map(Feature.of, by)), tuple(options), one_in
        for feature in self.by if self.forks_jokers else ():
            if feature.is_fact and FACTS[feature.name].of_move:
                raise InputError(f"the fork '{name}' is of jokers, and {feature.name} is a fact about a move")
        self._describe = describe_each([feature.level for feature in self.by])
        sizes = {OPTION + 1 + index: len(feature.labels) for index, feature in enumerate(self.by)}
        if len(options) > 1:
            sizes[OPTION] = len(options)
        plan = CellPlan(FIRST_GROUP_CELL)
        self.groups: dict[tuple[int, ...], tuple[int, int, int, int, int]] = {}
        for columns in itertools.chain.from_iterable(itertools.combinations(sorted(sizes), n) for n in range(3)):
            # A missing column is the option's, squeezed into one level.
            axes = [(one, sizes[one]) for one in columns]
            axes += [(OPTION, 1)] * (2 - len(axes))
            (row, rows), (column, width) = axes
            self.groups[columns] = plan.reserve(rows * width), row, column, rows, width
        self._cells = plan.size

    def column_of(self, feature: Feature) -> int:
        if feature not in self.by:
            raise InputError(f"the fork '{self.name}' is not grouped by '{feature.title}'")
        return OPTION + 1 + self.by.index(feature)

    def _probe(self) -> Entry:
        raise NotImplementedError

    def _alternatives(self) -> Any:
        raise NotImplementedError

    @property
    def dependencies(self) -> CodeDependencies:
        """Its functions and constants as they are now: a study may change a global between two forks."""
        return CodeDependencies(self._alternatives(), [feature.level for feature in self.by])

    def observer(self, first_only: bool = False) -> ForkObserver:
        dependencies = self.dependencies
        refuse_pitfalls(dependencies)
        return ForkObserver(
            cells=self._cells,
            probe=self._probe(),
            question=dependencies.digest,
            forks_jokers=self.forks_jokers,
            one_in=self.one_in,
            first_bot_only=first_only,
            for_win=self.objective == "win",
            groups=tuple(self.groups.values()),
        )


class Fork(Question):
    """One move against another, at every decision that offers both.

    Each is a `Kind`, for the player's preferred move of that kind, or a function from the view to a move or
    `NO_MOVE`. `words` name the two in sentences. With `one_in`, only a random share of the decisions is forked. With
    `objective="win"`, effects are differences in the chance to win the game, from -1 to 1, and not in margin.
    """

    def __init__(
        self,
        name: str,
        move: Pick,
        against: Pick,
        by: Sequence[Feature | str] = (),
        words: tuple[str, str] = ("do it", "do not"),
        one_in: int = 1,
        objective: str = "margin",
    ) -> None:
        super().__init__(name, by, words[:1], one_in, objective)
        self.move, self.against = (pick if callable(pick) else int(pick) for pick in (move, against))
        self.words = words

    def _alternatives(self) -> Any:
        return self.move, self.against

    def _probe(self) -> Entry:
        return pair_probe(self.move, self.against, self._describe)


@jitable
def _no_ways(view: View) -> tuple[Cards, ...]:
    return ()


def _one_more_way(earlier: Callable[[View], tuple[Cards, ...]], way: Callable[[View], Cards]) -> Callable[..., Any]:
    def ways(view: View) -> tuple[Cards, ...]:
        return earlier(view) + (way(view),)

    return ways


class JokerFork(Question):
    """Joker choices against the player's own: the named `ways` to choose, or without them every distinct choice.

    A way is a function from the view to cards.
    """

    forks_jokers = True

    def __init__(
        self,
        name: str,
        ways: Mapping[str, Callable[[View], Cards]] | None = None,
        by: Sequence[Feature | str] = (),
        one_in: int = 1,
        objective: str = "margin",
    ) -> None:
        self.ways = dict(ways or {})
        super().__init__(name, by, list(self.ways) or ["another choice"], one_in, objective)

    def _alternatives(self) -> Any:
        return list(self.ways.values())

    def _probe(self) -> Entry:
        options = functools.reduce(_one_more_way, self.ways.values(), _no_ways) if self.ways else joker_choices
        return options_probe(options, self._describe, jokers=True)
