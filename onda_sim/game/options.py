"""Each rule option, declared once.

From this list follow the engine's record, `view.rules`, the reading of users' files, a report's list of assumptions
and the table in docs/rules.md.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

from ..jit.declare import Record, record
from .cards import MAX_VALUE

MIN_PLAYERS = 2
MAX_PLAYERS = 5
MAX_JOKERS = 3
MAX_BOMBS = 8
MAX_CARDS = 60
USUAL_HAND_SIZE = 12
USUAL_ROUNDS = 4


@dataclass(frozen=True)
class Whole:
    least: int
    most: int


@dataclass(frozen=True)
class WholeByTableSize(Whole):
    """One number, or pairs of a table size and its number. The option's default holds at the other tables."""

    example: str


@dataclass(frozen=True)
class WholeOrAsOther(Whole):
    """A number, or the option's default: a word that stands for the value of the option named here."""

    other: str


class WholeOrNoLimit(Whole):
    """A number, or None for no limit."""


class WholeByValue(Whole):
    """One number, "value" for each card's own value, or a number for each value."""


@dataclass(frozen=True)
class Switch:
    """True or false."""


@dataclass(frozen=True)
class Either:
    """One of some words. The engine holds whether it is the second."""

    first: str
    second: str
    more: tuple[str, ...] = ()


@dataclass(frozen=True)
class Patterns:
    """A list of bomb cards."""


@dataclass(frozen=True)
class Option:
    key: str
    kind: Whole | Switch | Either | Patterns
    default: Any
    source: str  # of the default: P for the publisher, O for the online edition, A for our assumption
    help: str
    says: Callable[[Any], str]  # a value as a sentence for a card player
    word: str = ""  # its name in the engine and in `view.rules`, if that is not `key`

    @property
    def field(self) -> str:
        return self.word or self.key


def _either(if_false: str, if_true: str, second: object = True) -> Callable[[Any], str]:
    return lambda value: if_true if value == second else if_false


def _says_hand_size(size: Any) -> str:
    if isinstance(size, int):
        return f"Each player is dealt {size} cards, jokers included."
    sizes = ", ".join(f"{cards} with {players} players" for players, cards in size)
    return f"Each player is dealt {USUAL_HAND_SIZE} cards, jokers included, but {sizes}."


def _says_rounds(rounds: Any) -> str:
    if isinstance(rounds, int):
        return f"A game has {rounds} round(s)."
    counts = ", ".join(f"{count} with {players} players" for players, count in rounds)
    return f"A game has {USUAL_ROUNDS} rounds, but {counts}."


def _says_bomb_jokers(most: Any) -> str:
    if isinstance(most, int):
        return f"A bomb may hold at most {most} joker(s), whatever other formations may."
    return "A bomb may hold as many jokers as any other formation."


def _says_card_penalty(penalty: Any) -> str:
    if isinstance(penalty, tuple):
        return f"A card left in hand costs, from the lowest value up: {', '.join(map(str, penalty))}."
    return f"A card left in hand costs {'its value' if penalty == 'value' else f'{penalty} point(s)'}."


def _says_bombs(bombs: Any) -> str:
    deck = "; ".join(f"{chr(ord('A') + index)}: {bomb}" for index, bomb in enumerate(bombs))
    return (
        f"The bomb cards are {deck}. Only a suited run of 2 is known to be printed." if deck else "There are no bombs."
    )


_USUAL_BOMBS = [
    {"shape": "run", "length": 2, "suits": "same"},
    {"shape": "set", "length": 2, "suits": "same"},
    {"shape": "run", "length": 3, "suits": "same"},
    {"shape": "set", "length": 3},
    {"shape": "run", "length": 4},
    {"shape": "set", "length": 4},
]

OPTIONS = [
    Option(
        "hand_size",
        WholeByTableSize(1, MAX_CARDS // MIN_PLAYERS, "{2 = 15, 3 = 14}"),
        USUAL_HAND_SIZE,
        "A",
        "The cards dealt to each player, jokers included. Above `jokers`, and no more than the deck has.",
        _says_hand_size,
    ),
    Option("values", Whole(2, MAX_VALUE), MAX_VALUE, "O", "The highest card value.", "Values go from 1 to {}.".format),
    Option(
        "jokers", Whole(0, MAX_JOKERS), 2, "P", "The cards laid down as jokers.", "Each lays down {} joker(s).".format
    ),
    Option(
        "max_jokers_per_play",
        WholeOrNoLimit(0, MAX_JOKERS),
        None,
        "A",
        "The most jokers in one formation. O can be read as 1.",
        lambda most: (
            "A formation may hold any number of jokers."
            if most is None
            else f"A formation may hold at most {most} joker(s)."
        ),
    ),
    Option(
        "jokers_after_turn",
        Switch(),
        False,
        "O",
        "Whether the play of a turn may use jokers.",
        _either("The play of a turn may not use jokers.", "The play of a turn may use jokers."),
    ),
    Option(
        "bomb_rotation",
        Either("every_trick", "when_played"),
        "every_trick",
        "P",
        "When the top bomb card goes to the bottom. O has the second.",
        _either("The bomb card changes after every trick.", "The bomb card changes when it is played.", "when_played"),
        "bombs_rotate_when_played",
    ),
    Option("bombs", Patterns(), _USUAL_BOMBS, "A", "The bomb cards, from the top.", _says_bombs, "bomb_count"),
    Option(
        "turns",
        Switch(),
        True,
        "P",
        "Whether the tide can be turned at all.",
        _either("The tide cannot be turned.", "The tide can be turned once a trick."),
    ),
    Option(
        "joker_penalty", Whole(0, 10), 1, "A", "What a joker left over costs.", "A joker left costs {} point(s).".format
    ),
    Option(
        "new_round",
        Either("reset", "keep"),
        "reset",
        "A",
        "Whether the tide and the bomb stack carry over to the next round.",
        _either(
            "Every round starts at high tide with bomb A.",
            "The tide and the bomb stack carry over between rounds.",
            "keep",
        ),
        "keep_between_rounds",
    ),
    Option(
        "first_leader",
        Either("rotate", "winner", ("loser",)),
        "rotate",
        "A",
        "Who leads a round: the next seat, whoever went out, or the worst total so far.",
        {
            "rotate": "The first lead moves on one seat each round.",
            "winner": "Whoever went out leads the next round.",
            "loser": "The worst total so far leads the next round.",
        }.__getitem__,
        "winner_leads",
    ),
    Option(
        "rounds", WholeByTableSize(1, 100, "{3 = 3, 5 = 5}"), USUAL_ROUNDS, "P", "The rounds of a game.", _says_rounds
    ),
    Option(
        "card_penalty",
        WholeByValue(0, 15),
        1,
        "A",
        "What a card left in hand costs.",
        _says_card_penalty,
        "flat_card_penalty",
    ),
    Option("out_bonus", Whole(0, 20), 0, "A", "The points for going out.", "Whoever goes out scores {}.".format),
    Option(
        "run_suits",
        Either("any", "same"),
        "any",
        "A",
        "Whether a run in a play or a turn has one suit. Bombs keep their own rule.",
        _either("A run may mix suits.", "A run must be of one suit, unless a bomb card says otherwise.", "same"),
        "suited_runs",
    ),
    Option(
        "all_joker_plays",
        Switch(),
        True,
        "A",
        "Whether a formation, or a bomb, may be jokers alone.",
        _either("Every formation needs a hand card.", "A formation may be all jokers."),
    ),
    Option(
        "play_after_turn",
        Either("required", "optional"),
        "required",
        "P",
        "Whether a player may also turn, play nothing and leave the trick. O can be read so.",
        _either("A turn needs a play.", "A player may turn the tide, play nothing and leave the trick.", "optional"),
        "play_after_turn_optional",
    ),
    Option(
        "max_jokers_per_bomb",
        WholeOrAsOther(0, MAX_JOKERS, "max_jokers_per_play"),
        "as_play",
        "A",
        "The most jokers in a bomb. O speaks of one wild card in a play, and of wild cards in a bomb.",
        _says_bomb_jokers,
    ),
]
PRESETS: dict[str, dict[str, Any]] = {"online": {"bomb_rotation": "when_played", "max_jokers_per_play": 1}}
# What no source confirms and no option changes.
FIXED_ASSUMPTIONS = [
    "A joker stands for any value and suit, also for a card that its player holds, and its face stays unseen.",
    "Runs do not wrap from the highest value to 1. A play must be as long as the formation on the table.",
    "Tied players share the win.",
]


@record
class BombCard(Record):
    pattern: int  # a move code with a pattern alone
    lows: int
    most_jokers: int
    one_suit: int
    alternating: int
    masks: Annotated[list[int], 2]  # the hand cards of a bomb lie within one of these bitboards
    flips: int  # 1 if the mask that starts with suit a depends on the low
    ways: Annotated[list[int], MAX_JOKERS + 1]  # by jokers spent: those that the masks allow


class RuleSet(Record):
    """The rules as compiled code reads them: a word for each option, and what is worked out from them."""

    players: int
    loser_leads: int
    unusual_bits: int  # a move whose code has one of these bits cannot use the quick tables
    card_penalties: Annotated[list[int], MAX_VALUE]  # `flat_card_penalty` is -1 if they differ
    bombs: Annotated[list[BombCard], MAX_BOMBS]


RuleSet.__annotations__ = {option.field: int for option in OPTIONS} | RuleSet.__annotations__
record(RuleSet)

# The words that a long run may compile in as constants. An imagined joker choice changes the hand size and the number
# of jokers for a moment, and the rounds are read too seldom to matter.
SETTINGS = ({option.field for option in OPTIONS} - {"hand_size", "jokers", "rounds"}) | {"unusual_bits", "loser_leads"}
RuleSet.SETTINGS = SETTINGS  # type: ignore[attr-defined]  # which tells the compiler to mark their loads
