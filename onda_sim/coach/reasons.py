"""Says in one sentence how a better choice differs from another.

A fact gives a reason only where it points the way that it usually pays. What happened in the play-outs gives one only
where the difference is clear.
"""

from collections.abc import Callable

from ..engine.rollouts import MARGIN, WENT_OUT, WIN, WON_TRICK
from ..formats.notation import counted
from ..formats.rules import BOMB_LETTERS
from ..game.cards import remove
from ..game.moves import Packed
from ..game.planning import fewest_groups
from ..game.state import LAYING_JOKERS, Observation
from ..view.facts import FACTS
from ..view.moves import Move
from .playouts import Playouts

NO_REASON = "No simple reason stands out: only the play-outs show it."
MORE, FEWER = 1, -1
_MOST_FACTS = 2
_SHOWS_IN_TENTHS = 0.08
_GOES_OUT = "empties your hand, which ends the round"


def _fewer_groups(own: int, other: int) -> str:
    return f"leaves you {counted(own, 'group')} to play instead of {other}"


def _fewer_jokers(own: int, other: int) -> str:
    return f"gives up {counted(own, 'joker')} instead of {other}" if own else "spends no joker"


def _more_cards(own: int, other: int) -> str:
    return f"sheds {counted(own, 'card')} instead of {other if other > 0 else 'none'}" if own > 0 else ""


# The most telling first: a fact, the way that it usually pays, and the words for its value and the other move's.
PAYING: tuple[tuple[str, int, Callable[[int, int], str]], ...] = (
    ("groups_after", FEWER, _fewer_groups),
    ("one_play_left", MORE, lambda *_: "leaves you only one more play to make"),
    ("breaks_next_bomb", FEWER, lambda *_: "keeps your cards for bomb {next_bomb}"),
    ("jokers_spent", FEWER, _fewer_jokers),
    ("cards_shed", MORE, _more_cards),
)


def _move_clauses(observation: Observation, better: Packed, other: Packed) -> list[str]:
    rules, clauses = observation.rules, {}
    for name, direction, words in PAYING:
        own, theirs = (int(FACTS[name].function(observation, Move(*move))) for move in (better, other))
        if (own - theirs) * direction > 0:
            if (name, own) == ("groups_after", 0):
                return [_GOES_OUT]
            clauses[name] = words(own, theirs)
    if "groups_after" in clauses:
        clauses.pop("one_play_left", None)
    next_bomb = BOMB_LETTERS[(observation.now.bomb + 1) % max(rules.bomb_count, 1)]
    return [text.replace("{next_bomb}", next_bomb) for text in clauses.values() if text]


def _joker_clauses(observation: Observation, better: Packed, other: Packed) -> list[str]:
    suited = observation.rules.suited_runs
    own, theirs = (fewest_groups(remove(observation.hand, choice[1]), suited) for choice in (better, other))
    return [_fewer_groups(own, theirs)] if own < theirs else []


def _more_often(playouts: Playouts, figure: int, better: Packed, other: Packed) -> str:
    """As in "8 times in 10, against 2". Empty unless the difference is clear, and large enough to show in tenths."""
    gain = playouts.loss(figure, other, better)
    own, theirs = (round(10 * playouts.average(figure, choice)) for choice in (better, other))
    if gain.sign() <= 0 or gain.value < _SHOWS_IN_TENTHS or own == theirs:
        return ""
    return f"{'once' if own == 1 else f'{own} times'} in 10, against {theirs}"


def _what_happened(observation: Observation, playouts: Playouts, better: Packed, other: Packed) -> list[str]:
    """The one thing that differs most, if any does."""
    events = {WENT_OUT: "lets you go out first"}
    if observation.now.phase != LAYING_JOKERS:
        events[WON_TRICK] = "wins the trick"
    by_gain = sorted(events, key=lambda figure: playouts.average(figure, other) - playouts.average(figure, better))
    return [f"{events[one]} {often}" for one in by_gain if (often := _more_often(playouts, one, better, other))][:1]


def win_clause(playouts: Playouts, surer: Packed, other: Packed) -> str:
    own, theirs = (playouts.value(WIN, choice).value for choice in (surer, other))
    return f"wins the game more often: {own:.0%} against {theirs:.0%}"


def reason(observation: Observation, playouts: Playouts, better: Packed, other: Packed) -> str:
    laying = observation.now.phase == LAYING_JOKERS
    facts = (_joker_clauses if laying else _move_clauses)(observation, better, other)
    if facts == [_GOES_OUT]:
        return f"It {_GOES_OUT}."
    clauses = facts[:_MOST_FACTS] + _what_happened(observation, playouts, better, other)
    if len(clauses) > 1:
        clauses[-1] = f"and {clauses[-1]}"
    return f"It {', '.join(clauses)}." if clauses else NO_REASON


def why_better(observation: Observation, playouts: Playouts, better: Packed, other: Packed, goal: int) -> str | None:
    """None unless it is clearly better: in margin, or where the goal is the win, in that."""
    if goal == WIN and playouts.wins_more(better, other):
        return f"It {win_clause(playouts, better, other)}."
    if playouts.loss(MARGIN, other, better).sign() > 0:
        return reason(observation, playouts, better, other)
    return None
