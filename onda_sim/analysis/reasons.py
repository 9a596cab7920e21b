"""Says in one sentence how a better choice differs from another."""

from ..engine.rollouts import MARGIN, WENT_OUT, WIN, WON_TRICK
from ..game.moves import Packed
from ..game.state import LAYING_JOKERS, Observation
from .playouts import Playouts

NO_REASON = "No simple reason stands out: only the play-outs show it."


def _more_often(playouts: Playouts, figure: int, better: Packed, other: Packed) -> str:
    """As in "8 times in 10, against 2". Empty unless the difference is clear, and large enough to show in tenths."""
    gain = playouts.loss(figure, other, better)
    own, theirs = (round(10 * playouts.average(figure, choice)) for choice in (better, other))
    if gain.sign() <= 0 or gain.value < 0.08 or own == theirs:
        return ""
    return f"{'once' if own == 1 else f'{own} times'} in 10, against {theirs}"


def _what_happened(observation: Observation, playouts: Playouts, better: Packed, other: Packed) -> list[str]:
    found = []
    if observation.now.phase != LAYING_JOKERS and (often := _more_often(playouts, WON_TRICK, better, other)):
        found.append(f"wins the trick {often}")
    if often := _more_often(playouts, WENT_OUT, better, other):
        found.append(f"goes out first {often}")
    return found


def win_clause(playouts: Playouts, surer: Packed, other: Packed) -> str:
    own, theirs = (playouts.value(WIN, choice).value for choice in (surer, other))
    return f"wins the game more often: {own:.0%} against {theirs:.0%}"


def reason(observation: Observation, playouts: Playouts, better: Packed, other: Packed) -> str:
    clauses = _what_happened(observation, playouts, better, other)[:1]
    return f"It {', and '.join(clauses)}." if clauses else NO_REASON


def why_better(observation: Observation, playouts: Playouts, better: Packed, other: Packed, goal: int) -> str | None:
    """None unless it is clearly better: in margin, or where the goal is the win, in that."""
    if goal == WIN and playouts.wins_more(better, other):
        return f"It {win_clause(playouts, better, other)}."
    if playouts.loss(MARGIN, other, better).sign() > 0:
        return reason(observation, playouts, better, other)
    return None
