"""Words for how a choice differs from its alternative, and for the situation that it was made in."""

from collections.abc import Callable
from dataclasses import dataclass

from ...game.cards import add, count_of, remove
from ...game.moves import Action, Packed, action_of, jokers_in, length_of, low_of, take_of
from ...game.planning import plays_needed
from ...game.state import LAYING_JOKERS, Observation

KINDS = ("jokers", "lead", "follow", "pass", "turn", "bomb", "wild card")


@dataclass(frozen=True)
class Traits:
    """What a card player would notice of one choice."""

    action: int | None  # None for a joker choice
    leads: bool
    jokers: int
    length: int
    strength: int  # higher is harder to beat; for a joker choice, the sum of its values
    plan: int  # the plays that the hand then needs

    @classmethod
    def of(cls, observation: Observation, choice: Packed) -> "Traits":
        now, (code, cards, _) = observation.now, choice
        if now.phase == LAYING_JOKERS:
            total = sum(value * count_of(cards, value) for value in range(1, observation.rules.values + 1))
            return cls(None, False, 0, 0, total, plays_needed(remove(observation.hand, cards)))
        high = now.tide ^ (action_of(code) == Action.TURN)
        plan = plays_needed(remove(add(observation.hand, take_of(code)), cards))
        strength = low_of(code) if high else -low_of(code)
        return cls(action_of(code), not now.formation, jokers_in(code), length_of(code), strength, plan)


Test = Callable[[Traits, Traits], bool]  # of the choice, and of its alternative


@dataclass(frozen=True)
class Habit:
    kind: str
    words: str
    fits: Test
    details: tuple[tuple[str, Test], ...] = ()  # finer descriptions, of which the costliest is told


def _misses(action: Action) -> Test:
    return lambda did, better: did.action != action and better.action == action


def _overdoes(action: Action) -> Test:
    return lambda did, better: did.action == action and better.action != action


def _both(action: Action, leads: bool = False) -> Test:
    return lambda did, better: (
        did.action == better.action == action and did.leads == leads and did.jokers == better.jokers
    )


_BREAKS_UP = ("breaks up its sets and runs", lambda did, better: did.plan > better.plan)
_STRENGTHS = (
    (
        "plays stronger cards than it should",
        lambda did, better: did.length == better.length and did.strength > better.strength,
    ),
    (
        "plays weaker cards than it should",
        lambda did, better: did.length == better.length and did.strength < better.strength,
    ),
)
_INSTEAD = (
    ("should have passed", lambda _, better: better.action == Action.PASS),
    ("should have made an ordinary play", lambda _, better: better.action == Action.PLAY),
)
_PASSED = (
    ("passes instead", lambda did, _: did.action == Action.PASS),
    ("makes an ordinary play instead", lambda did, _: did.action == Action.PLAY),
)

# A decision may fit several. Where two habits explain the same decisions, the earlier is named.
HABITS = (
    Habit(
        "jokers",
        "lays down the wrong cards as jokers",
        lambda did, _: did.action is None,
        (
            _BREAKS_UP,
            ("lays down cards that are too high", lambda did, better: did.strength > better.strength),
            ("lays down cards that are too low", lambda did, better: did.strength < better.strength),
        ),
    ),
    Habit("bomb", "does not bomb when it should", _misses(Action.BOMB), _PASSED),
    Habit("bomb", "bombs when it should not", _overdoes(Action.BOMB), _INSTEAD),
    Habit("bomb", "bombs with the wrong cards", _both(Action.BOMB), (_BREAKS_UP, *_STRENGTHS)),
    Habit("turn", "does not turn the tide when it should", _misses(Action.TURN), _PASSED),
    Habit("turn", "turns the tide when it should not", _overdoes(Action.TURN), _INSTEAD),
    Habit("turn", "turns the tide with the wrong cards", _both(Action.TURN), (_BREAKS_UP, *_STRENGTHS)),
    Habit("wild card", "spends jokers that it should keep", lambda did, better: did.jokers > better.jokers),
    Habit("wild card", "keeps jokers that it should spend", lambda did, better: did.jokers < better.jokers),
    Habit("pass", "passes when it should stay in the trick", _overdoes(Action.PASS), _INSTEAD[1:]),
    Habit("pass", "stays in the trick when it should pass", _misses(Action.PASS), (_BREAKS_UP,)),
    Habit(
        "lead",
        "leads the wrong cards",
        _both(Action.PLAY, leads=True),
        (
            _BREAKS_UP,
            ("leads too few cards", lambda did, better: did.length < better.length),
            ("leads too many cards", lambda did, better: did.length > better.length),
            *_STRENGTHS,
        ),
    ),
    Habit("follow", "follows with the wrong cards", _both(Action.PLAY), (_BREAKS_UP, *_STRENGTHS)),
)

# By aspect, the situations in their order. Each completes "when ..".
SITUATIONS = {
    "Own hand": ("it holds 1 to 3 cards", "it holds 4 to 6 cards", "it holds 7 or more cards"),
    "Shortest other hand": (
        "an opponent is down to 1 or 2 cards",
        "the shortest other hand has 3 to 5 cards",
        "every opponent holds 6 or more cards",
    ),
    "Jokers left": ("it has no joker", "it has one joker", "it has two or more jokers"),
    "Tide": ("the tide is low", "the tide is high"),
    "Table": ("it leads", "one card lies on the table", "two cards lie on the table", "three or more lie on the table"),
}


def situations_of(observation: Observation) -> tuple[str, ...]:
    """One for each aspect; none for a joker choice."""
    now = observation.now
    if now.phase == LAYING_JOKERS:
        return ()
    shortest = min(now.hand_sizes[seat] for seat in range(observation.rules.players) if seat != now.seat)
    levels = (
        (now.hand_sizes[now.seat] - 1) // 3,
        shortest // 3,
        now.joker_counts[now.seat],
        now.tide,
        length_of(now.formation),
    )
    return tuple(names[min(level, len(names) - 1)] for names, level in zip(SITUATIONS.values(), levels, strict=True))
