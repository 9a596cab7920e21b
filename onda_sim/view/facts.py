"""The facts: all that a player sees at a glance about a position or a move, each declared once.

One small function here makes a fact known to conditions, `view.facts`, decision rows, a study's groups, checklists,
a review's habits and the coach's reasons. New ones go at the end.
"""

from typing import TYPE_CHECKING, Any

from ..formats.rules import BOMB_LETTERS
from ..game.cards import add, all_cards_of, highest_value, lowest_value, remove, values_held, values_of, values_up_to
from ..game.formations import Tide, better_lows
from ..game.legality import beating_lows, bombing_lows, playing_lows
from ..game.moves import Action, action_of, jokers_in, length_of, low_of, shape_of, take_of
from ..game.odds import span_of
from ..game.patterns import MAX_LENGTH
from ..game.planning import fewest_groups, stretches_with
from ..game.state import Observation, has_passed
from ..jit.declare import jitable, jitable_cold, value_class
from ..jit.primitives import at, popcount, words
from .cards import cards_under
from .moves import Move
from .vocabulary import FACTS, Fact

_SHAPES = ("single", "set", "run", "pattern", "")
_NO_SHAPE, _NO_BOMB = _SHAPES.index(""), len(BOMB_LETTERS)
_END_WIDTH = 3


@jitable
def _hand_after(seen: Observation, move: Move) -> int:
    return remove(add(seen.hand, take_of(move._code)), move._cards)


@jitable
def _tide_after(seen: Observation, move: Move) -> int:
    return seen.now.tide ^ (action_of(move._code) == Action.TURN)


@jitable
def _fewer_at_the_ends(seen: Observation, move: Move, width: int) -> int:
    highest = values_up_to(seen.rules.values) & ~values_up_to(seen.rules.values - width)
    ends = all_cards_of(values_up_to(width) | highest)
    return popcount(seen.hand & ends) - popcount(_hand_after(seen, move) & ends)


# The position, before the move


@Fact("Cards in hand", "you hold {} card(s)", levels=range(31))
def hand_cards(seen: Observation, move: Move) -> int:
    return popcount(seen.hand)


@Fact("Jokers left", "you have {} joker(s)", levels=range(4))
def jokers_left(seen: Observation, move: Move) -> int:
    return popcount(seen.jokers)


@Fact("Groups in hand", "your hand has {} group(s)", levels=range(9))
def groups(seen: Observation, move: Move) -> int:
    return fewest_groups(seen.hand, seen.rules.suited_runs)


@Fact("Tide", "the tide is {}", "the tide is not {}", words=("low", "high"))
def tide(seen: Observation, move: Move) -> int:
    return seen.now.tide


@Fact("Bomb card", "the bomb card is {}", "the bomb card is not {}", words=(*BOMB_LETTERS, ""))
def bomb(seen: Observation, move: Move) -> int:
    return seen.now.bomb if seen.rules.bomb_count else _NO_BOMB


@Fact("Leading", "you lead", "you follow")
def leading(seen: Observation, move: Move) -> bool:
    return seen.now.formation == 0


@Fact("Turned in this trick", "the tide was turned in this trick", "nobody has turned in this trick")
def turned(seen: Observation, move: Move) -> bool:
    return seen.now.turned != 0


@Fact("Bombed in this trick", "a bomb was played in this trick", "nobody has bombed in this trick")
def bombed(seen: Observation, move: Move) -> bool:
    return seen.now.bombed != 0


@Fact(
    "Tricks played",
    "the round has had {} trick(s)",
    levels=range(8),
    plainly={
        "<= 0": "it is the first trick",
        ">= 1": "the first trick is over",
        "<= 2": "it is one of the first three tricks",
        ">= 3": "it is the fourth trick or later",
    },
)
def trick(seen: Observation, move: Move) -> int:
    return seen.now.trick


@Fact("Rounds played", "the game has had {} round(s)", levels=range(10))
def round(seen: Observation, move: Move) -> int:
    return seen.round_number


@Fact(
    "Shortest other hand",
    "the shortest other hand has {} card(s)",
    levels=range(10),
    plainly={"<=": "an opponent holds {} card(s)", ">=": "every opponent holds {} card(s)"},
)
def shortest_hand(seen: Observation, move: Move) -> int:
    shortest = seen.rules.hand_size
    for seat in range(seen.rules.players):
        if seat != seen.now.seat:
            shortest = min(shortest, seen.now.hand_sizes[seat])
    return shortest


@Fact(
    "Opponents still in the trick",
    "you face {} opponent(s) in the trick",
    levels=range(5),
    plainly={"<= 1": "only one opponent is still in the trick", ">= 2": "several opponents are still in the trick"},
)
def rivals(seen: Observation, move: Move) -> int:
    return popcount(seen.now.in_trick) - 1


@Fact("Cards on the table", "the table shows {} card(s)", levels=range(7))
def table_cards(seen: Observation, move: Move) -> int:
    return length_of(seen.now.formation)


@Fact("A plain play", "your hand alone can beat the table", "your hand alone cannot beat the table")
def can_play(seen: Observation, move: Move) -> bool:
    return seen.now.formation != 0 and beating_lows(seen, seen.hand, 0, seen.now.tide) != 0


@Fact("Behind in cards", "an opponent holds fewer cards than you", "no opponent holds fewer cards than you")
def behind(seen: Observation, move: Move) -> bool:
    return shortest_hand(seen, move) < hand_cards(seen, move)


# The move


@Fact(
    "Action",
    "is a {}",
    "is no {}",
    of_move=True,
    words=("pass", "play", "turn", "bomb"),
    plainly={"== turn": "turns the tide", "!= turn": "does not turn the tide", "== play": "is an ordinary play"},
)
def action(seen: Observation, move: Move) -> int:
    return action_of(move._code)


@Fact("Shape", "is a {}", "is no {}", of_move=True, words=_SHAPES, plainly={"== ": "has no card", "!= ": "has a card"})
def shape(seen: Observation, move: Move) -> int:
    return shape_of(move._code) if length_of(move._code) else _NO_SHAPE


@Fact("Cards played", "has {} card(s)", of_move=True, levels=range(7), plainly={"<= 1": "is a single"})
def length(seen: Observation, move: Move) -> int:
    return length_of(move._code)


@Fact("Lowest value played", "has a lowest value of {}", of_move=True, levels=range(16))
def low(seen: Observation, move: Move) -> int:
    return low_of(move._code)


@Fact("Wild jokers played", "takes {} wild joker(s)", of_move=True, levels=range(4))
def jokers_used(seen: Observation, move: Move) -> int:
    return jokers_in(move._code)


@Fact("Hand cards shed", "makes your hand {} card(s) smaller", of_move=True, levels=range(7))
def cards_shed(seen: Observation, move: Move) -> int:
    return popcount(seen.hand) - popcount(_hand_after(seen, move))


@Fact(
    "Groups left",
    "leaves you {} group(s)",
    of_move=True,
    levels=range(9),
    plainly={"<= 0": "empties your hand", "== 0": "empties your hand"},
)
def groups_after(seen: Observation, move: Move) -> int:
    return fewest_groups(_hand_after(seen, move), seen.rules.suited_runs)


@Fact(
    "Steps from the best value",
    "stops {} step(s) short of the best value",
    of_move=True,
    levels=range(16),
    plainly={
        "== 0": "has the best value ({top} at high tide, 1 at low)",
        "<= 0": "has the best value ({top} at high tide, 1 at low)",
        "<= 1": "has one of the two best values ({second} or {top} at high tide, 1 or 2 at low)",
        "<= 2": "has one of the three best values ({third} to {top} at high tide, 1 to 3 at low)",
        "<= 4": "has one of the five best values ({fifth} to {top} at high tide, 1 to 5 at low)",
        ">= 1": "lacks the best value ({top} at high tide, 1 at low)",
        ">= 2": "has neither of the two best values ({second} or {top} at high tide, 1 or 2 at low)",
        ">= 3": "has none of the three best values ({third} to {top} at high tide, 1 to 3 at low)",
        ">= 5": "has none of the five best values ({fifth} to {top} at high tide, 1 to 5 at low)",
    },
)
def from_best(seen: Observation, move: Move) -> int:
    if length_of(move._code) == 0:
        return seen.rules.values
    if _tide_after(seen, move) == Tide.LOW:
        return low_of(move._code) - 1
    return seen.rules.values - (low_of(move._code) + span_of(move._code) - 1)


@Fact(
    "Breaks the next bomb",
    "breaks up the next bomb card's pattern",
    "does not break up the next bomb card's pattern",
    of_move=True,
)
def breaks_next_bomb(seen: Observation, move: Move) -> bool:
    coming, values = seen.rules.bombs[(seen.now.bomb + 1) % max(seen.rules.bomb_count, 1)], seen.rules.values
    return (
        bombing_lows(coming, seen.hand, 0, values) != 0
        and bombing_lows(coming, _hand_after(seen, move), 0, values) == 0
    )


@Fact("Jokers given up", "costs {} joker(s)", of_move=True, levels=range(4))
def jokers_spent(seen: Observation, move: Move) -> int:
    """Wild ones, and the one taken to turn."""
    return jokers_in(move._code) + (action_of(move._code) == Action.TURN)


@Fact("Jokers left afterwards", "leaves you {} joker(s)", of_move=True, levels=range(4))
def jokers_after(seen: Observation, move: Move) -> int:
    return jokers_left(seen, move) - jokers_spent(seen, move)


@Fact(
    "Groups fewer",
    "leaves you {} group(s) fewer",
    of_move=True,
    levels=range(-2, 3),
    plainly={">= 1": "is a whole group", "<= 0": "is no whole group", ">= 0": "adds no group", "<= -1": "adds a group"},
)
def groups_shed(seen: Observation, move: Move) -> int:
    before, after, suited = seen.hand, _hand_after(seen, move), seen.rules.suited_runs
    touched = all_cards_of(stretches_with(values_held(before | after), values_of(before ^ after)))
    return fewest_groups(before & touched, suited) - fewest_groups(after & touched, suited)


@Fact(
    "End cards shed",
    "uses up {} end card(s) (1 to 3, {third} to {top})",
    of_move=True,
    levels=range(-1, 5),
)
def end_cards(seen: Observation, move: Move) -> int:
    return _fewer_at_the_ends(seen, move, _END_WIDTH)


@Fact(
    "Outermost cards shed",
    "uses up {} of your 1s and {top}s",
    of_move=True,
    levels=range(-1, 5),
    plainly={"<= 0": "uses up no 1 or {top}", "== 0": "uses up no 1 or {top}", ">= 1": "uses up a 1 or a {top}"},
)
def outermost_cards(seen: Observation, move: Move) -> int:
    return _fewer_at_the_ends(seen, move, 1)


@Fact("Lone cards shed", "leaves you {} lone card(s) fewer", of_move=True, levels=range(-2, 3))
def lone_cards(seen: Observation, move: Move) -> int:
    """Those that fit no set or run."""
    before, after = cards_under(seen.rules, seen.hand), cards_under(seen.rules, _hand_after(seen, move))
    return len(before.loose()) - len(after.loose())


@Fact(
    "One play left",
    "leaves you one play (your jokers may fill gaps in a run)",
    "leaves you several plays",
    of_move=True,
)
def one_play_left(seen: Observation, move: Move) -> bool:
    """Or none. It pays no heed to suits."""
    rest = _hand_after(seen, move)
    values = values_held(rest)
    if popcount(values) <= 1:
        return True
    longest = min(popcount(rest) + min(jokers_after(seen, move), seen.rules.max_jokers_per_play), MAX_LENGTH)
    return popcount(values) == popcount(rest) and highest_value(values) - lowest_value(values) < longest


@Fact(
    "Keeps a better play",
    "leaves you a better play of the same kind",
    "leaves you no better play of the same kind",
    of_move=True,
)
def keeps_better(seen: Observation, move: Move) -> bool:
    if length_of(move._code) == 0:
        return False
    lows = playing_lows(seen.rules, _hand_after(seen, move), move._code, 0)
    return (lows & better_lows(low_of(move._code), _tide_after(seen, move))) != 0


@Fact(
    "A rival's jokers",
    "the rival with the most jokers has {}",
    levels=range(4),
    plainly={"<= 0": "no rival in the trick has a joker", "== 0": "no rival in the trick has a joker"},
)
def rival_jokers(seen: Observation, move: Move) -> int:
    """The most that one of those still in the trick has face down."""
    most = 0
    for seat in range(seen.rules.players):
        if seat != seen.now.seat and not has_passed(seen.now, seat):
            most = max(most, seen.now.joker_counts[seat])
    return most


@Fact("Breaks a group", "breaks up a group", "breaks up no group", of_move=True)
def breaks_group(seen: Observation, move: Move) -> bool:
    """It takes hand cards, and is no whole group."""
    return move._cards != 0 and groups_shed(seen, move) < 1


# Reaching them by name or by number


@value_class
class Facts:
    """A member for each fact. Compiled code works out only those that it reads."""

    _observed_at: int
    _code: int
    _cards: int
    _jokers: int

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...

    def __repr__(self) -> str:
        return f"Facts({', '.join(f'{name}={getattr(self, name)!r}' for name in FACTS)})"


def _member(fact: Fact) -> property:
    function, names = fact.function, fact.words

    def value(self: Facts) -> Any:
        return function(at(Observation, self._observed_at), Move(self._code, self._cards, self._jokers))

    def word(self: Facts) -> str:
        return names[function(at(Observation, self._observed_at), Move(self._code, self._cards, self._jokers))]

    return property(word if names else value)


for _fact in FACTS.values():
    setattr(Facts, _fact.name, _member(_fact))
FACT_COUNT = len(FACTS)

# Compiled code cannot pick a function from a list, so the choice is written out, a case for each fact.
_CASES = "".join(
    f"    if index == {index}:\n        return int({name}(seen, move))\n" for index, name in enumerate(FACTS)
)
exec(f"def _fact_at(seen, move, index):\n{_CASES}    return 0")
fact_at = jitable_cold(globals()["_fact_at"])


@jitable
def write_facts(seen: Observation, move: Move, out: int) -> None:
    """A word for each fact, in their order."""
    for index in range(FACT_COUNT):
        words(out)[index] = fact_at(seen, move, index)
