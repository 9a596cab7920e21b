"""A habit is a condition on the facts, with what to do instead: never, or always, make a move that fits it."""

import dataclasses
import operator
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ...view.facts import FACTS
from ...view.vocabulary import Fact

_COLUMNS = {name: column for column, name in enumerate(FACTS)}
_COMPARISONS = {"<=": operator.le, ">=": operator.ge, "==": operator.eq, "!=": operator.ne}


@dataclass(frozen=True)
class Test:
    """A test of one fact, as in `hand_cards <= 5`."""

    name: str
    comparison: str
    value: bool | int | str

    @property
    def fact(self) -> Fact:
        return FACTS[self.name]

    def holds(self, facts: np.ndarray) -> np.ndarray:
        """Whether it holds, for each row of facts."""
        number = self.fact.words.index(self.value) if isinstance(self.value, str) else self.value
        return _COMPARISONS[self.comparison](facts[..., _COLUMNS[self.name]], number)

    def words(self, top: int) -> str:
        return self.fact.clause(self.comparison, self.value, top)

    def __str__(self) -> str:
        if isinstance(self.value, bool):
            return self.name if self.value else f"not {self.name}"
        return f"{self.name} {self.comparison} {self.value!r}"


def all_hold(tests: Iterable[Test], facts: np.ndarray) -> np.ndarray:
    return np.logical_and.reduce([test.holds(facts) for test in tests])


def _listed(clauses: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(clauses[:-1]), clauses[-1]]))


@dataclass(frozen=True)
class Habit:
    kind: str
    words: str  # what follows "it"
    always: bool  # the cure: always a move that fits, or never
    tests: tuple[Test, ...]

    @property
    def policy(self) -> dict[str, str]:
        """The cure, as `whatif` takes it."""
        return {"always" if self.always else "never": " and ".join(map(str, self.tests))}

    def narrowed(self, test: Test) -> "Habit":
        return dataclasses.replace(self, tests=(*self.tests, test))

    def mends(self, chosen: np.ndarray, better: np.ndarray) -> np.ndarray:
        """Where the cure forbids the move that was chosen, and allows the better one."""
        return (all_hold(self.tests, chosen) != self.always) & (all_hold(self.tests, better) == self.always)

    def move_words(self, top: int) -> str:
        return "a move that " + _listed([test.words(top) for test in self.tests if test.fact.of_move])

    def cure(self, top: int) -> str:
        """A sentence for a card player. `top` is the deck's highest value."""
        move, *more = (test for test in self.tests if test.fact.of_move)
        if move in _VERBS and not more:
            order = f"{_VERBS[move]} whenever you can" if self.always else f"never {_VERBS[move]} unless you must"
        else:
            order = f"make {self.move_words(top)}, if you can" if self.always else f"avoid {self.move_words(top)}"
        when = [test.words(top) for test in self.tests if not test.fact.of_move]
        return f"When {_listed(when)}, {order}." if when else f"{order[0].upper()}{order[1:]}."


_ALWAYS, _NEVER = True, False
_PASS, _TURN, _BOMB = (Test("action", "==", action) for action in ("pass", "turn", "bomb"))
_LEADING, _FOLLOWING = Test("leading", "==", True), Test("leading", "==", False)
_VERBS = {_PASS: "pass", _TURN: "turn the tide", _BOMB: "bomb"}
_STRONG, _SPENDS = Test("from_best", "<=", 2), Test("jokers_spent", ">=", 1)

# Each is narrowed to where the games show it. Where two explain the same decisions, the earlier is the cause.
HABITS = (
    Habit("bomb", "does not bomb when it should", _ALWAYS, (_BOMB,)),
    Habit("bomb", "bombs when it should not", _NEVER, (_BOMB,)),
    Habit("turn", "does not turn the tide when it should", _ALWAYS, (_TURN,)),
    Habit("turn", "turns the tide when it should not", _NEVER, (_TURN,)),
    Habit("wild card", "keeps jokers that it should spend", _ALWAYS, (_SPENDS,)),
    Habit("wild card", "spends jokers that it should keep", _NEVER, (_SPENDS,)),
    Habit("pass", "passes when it should stay in the trick", _NEVER, (_PASS,)),
    Habit("pass", "stays in the trick when it should pass", _ALWAYS, (_PASS,)),
    Habit("lead", "leads too few cards", _ALWAYS, (_LEADING, Test("length", ">=", 2))),
    Habit("lead", "leads too many cards", _NEVER, (_LEADING, Test("length", ">=", 2))),
    Habit("lead", "breaks up its sets and runs to lead", _ALWAYS, (_LEADING, Test("groups_shed", ">=", 1))),
    Habit("lead", "leads stronger cards than it should", _NEVER, (_LEADING, _STRONG)),
    Habit("lead", "leads weaker cards than it should", _ALWAYS, (_LEADING, _STRONG)),
    Habit("lead", "leads the end cards that it should keep", _NEVER, (_LEADING, Test("end_cards", ">=", 1))),
    Habit("follow", "breaks up its sets and runs to follow", _NEVER, (_FOLLOWING, Test("groups_shed", "<=", -1))),
    Habit("follow", "follows with stronger cards than it should", _NEVER, (_FOLLOWING, _STRONG)),
    Habit("follow", "follows with weaker cards than it should", _ALWAYS, (_FOLLOWING, _STRONG)),
    Habit("bomb", "breaks up the next bomb", _NEVER, (Test("breaks_next_bomb", "==", True),)),
)


# Where a habit may part a number: "at most 3 cards", or "at least 4".
_CUTS = {
    "hand_cards": (3, 5, 7),
    "jokers_left": (0, 1),
    "groups": (2, 3, 4),
    "trick": (0, 2),
    "shortest_hand": (1, 2, 3, 4, 5, 6),
    "rivals": (1,),
    "table_cards": (1, 2),
    "length": (1, 2, 3),
    "jokers_used": (0, 1),
    "cards_shed": (0, 1, 2),
    "groups_after": (1, 2, 3),
    "from_best": (0, 1, 2, 4),
    "jokers_after": (0,),
    "groups_shed": (-1, 0),
    "end_cards": (0, 1),
    "outermost_cards": (0,),
    "rival_jokers": (0, 1),
}


def _tests_of(fact: Fact) -> list[Test]:
    if fact.is_truth:
        return [Test(fact.name, "==", truth) for truth in (True, False)]
    if fact.name in ("action", "tide"):
        return [Test(fact.name, comparison, word) for comparison in ("==", "!=") for word in fact.words]
    cuts = _CUTS.get(fact.name, ())
    return [test for cut in cuts for test in (Test(fact.name, "<=", cut), Test(fact.name, ">=", cut + 1))]


NARROWING_TESTS = [test for fact in FACTS.values() for test in _tests_of(fact)]

KINDS = ("jokers", "lead", "follow", "pass", "turn", "bomb", "wild card")


def kinds_of(chosen: np.ndarray, better: np.ndarray) -> np.ndarray:
    """For each pair of moves, the first kind of decision that fits how they differ."""

    def either(test: Test) -> np.ndarray:
        return test.holds(chosen) | test.holds(better)

    wild = _COLUMNS["jokers_used"]
    ways = {
        "bomb": either(_BOMB),
        "turn": either(_TURN),
        "wild card": chosen[:, wild] != better[:, wild],
        "pass": either(_PASS),
        "lead": either(_LEADING),
    }
    return np.select(list(ways.values()), list(ways), "follow")


def _between(name: str, least: int, most: int = 99) -> tuple[Test, Test]:
    return Test(name, ">=", least), Test(name, "<=", most)


# By aspect, the situations in their order. Each completes "when ..".
SITUATIONS: dict[str, dict[str, tuple[Test, ...]]] = {
    "Own hand": {
        "it holds 1 to 3 cards": _between("hand_cards", 1, 3),
        "it holds 4 to 6 cards": _between("hand_cards", 4, 6),
        "it holds 7 or more cards": _between("hand_cards", 7),
    },
    "Shortest other hand": {
        "an opponent is down to 1 or 2 cards": _between("shortest_hand", 1, 2),
        "the shortest other hand has 3 to 5 cards": _between("shortest_hand", 3, 5),
        "every opponent holds 6 or more cards": _between("shortest_hand", 6),
    },
    "Jokers left": {
        "it has no joker": _between("jokers_left", 0, 0),
        "it has one joker": _between("jokers_left", 1, 1),
        "it has two or more jokers": _between("jokers_left", 2),
    },
    "Tide": {f"the tide is {tide}": (Test("tide", "==", tide),) for tide in ("low", "high")},
    "Table": {
        "it leads": (_LEADING,),
        "one card lies on the table": _between("table_cards", 1, 1),
        "two cards lie on the table": _between("table_cards", 2, 2),
        "three or more lie on the table": _between("table_cards", 3),
    },
}
