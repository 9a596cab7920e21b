"""How `expert` rates a choice, and which choices it rates at all.

The rows of the decision and of the choice add up to a layer of units, and a few more rows to a gate for each unit. The
rating is the sum of the units above zero, each times its gate. `onda train` fits the rows.
"""

import math
from typing import NamedTuple

from ..game.formations import Tide
from ..game.moves import Action
from ..game.patterns import Shape
from ..jit.declare import hot
from ..jit.primitives import select
from ..view.cards import NO_CARDS, Card, Cards
from ..view.moves import PASS, Move, Moves
from ..view.view import View
from .features import LAYING, Scene, choice_rows, decision_gates, decision_rows, glance_rows, scene_of, screen_rows
from .network import Rows, Sums, gated_sum, sum_rows
from .weights import ONE

PLUG_IN = True
POINT = ONE * ONE  # a rating of one point, as a whole number
INDICES = 1 << 16  # more than there are legal moves
NEVER, ALWAYS = -1, 99
NO_SCORES = (-(2**62),) * 7
SHORT_ENOUGH = 9  # cards
CARD_BIT = 0xFFFF_FFFF
Screened = tuple[int, ...]


class Judge(NamedTuple):
    """The sums that all choices of one decision share."""

    scene: Scene
    units: Sums
    gates: Sums


def judge_of(view: View, to_win: bool) -> Judge:
    scene = scene_of(view, to_win)
    weights = view.params.weights
    return Judge(scene, sum_rows(weights, decision_rows(view, scene)), sum_rows(weights, decision_gates(view, scene)))


@hot
def evaluate(view: View, judge: Judge, rows: Rows, gate: int) -> int:
    """`POINT` to a point, up to a constant that is the same for every choice of one decision."""
    weights = view.params.weights
    return gated_sum(sum_rows(weights, rows, judge.units), sum_rows(weights, (gate,), judge.gates))


def glance(view: View, judge: Judge, move: Move) -> float:
    """A quick guess at `move_rating`."""
    rows, gate = glance_rows(view, move, view.hand_after(move).plays_needed())
    return evaluate(view, judge, rows, gate) / POINT


def ranked_glance(view: View, judge: Judge, move: Move, plays: int, nudge: int, index: int) -> int:
    """One whole number that sorts moves: the glance plus `nudge`, and below it the move's index."""
    rows, gate = glance_rows(view, move, plays)
    return (evaluate(view, judge, rows, gate) + nudge) * INDICES + index


@hot
def rating(view: View, judge: Judge, hand: Cards, jokers: Cards, action: int, move: Move) -> float:
    rows, gate = choice_rows(view, judge.scene, hand, jokers, action, move)
    return evaluate(view, judge, rows, gate) / POINT


def move_rating(view: View, judge: Judge, move: Move) -> float:
    return rating(view, judge, view.hand_after(move), view.jokers_after(move), int(move.action), move)


def best_way(view: View, judge: Judge, formation: Move) -> tuple[Move, float]:
    """The suits and the jokers that are rated highest for a move, and that rating."""
    best, highest = formation, -math.inf
    for move in view.ways(formation):
        worth = move_rating(view, judge, move)
        if worth > highest:
            best, highest = move, worth
    return best, highest


def joker_rating(view: View, judge: Judge, cards: Cards) -> float:
    return rating(view, judge, view.hand - cards, cards, LAYING, PASS)


def best_jokers(view: View, judge: Judge, among: Cards) -> Cards:
    best, highest = among.lowest(view.rules.jokers), -math.inf
    for cards in view.joker_choices_among(among):
        worth = joker_rating(view, judge, cards)
        if worth > highest:
            best, highest = cards, worth
    return best


def most_jokers(view: View) -> int:
    """Several jokers at once pay only near the end."""
    return 3 if view.hand_size <= 3 else 2 if view.hand_size <= 6 else 1


def candidates(view: View) -> Moves:
    """One way to make each formation that may pay."""
    return view.cheapest_moves(most_jokers(view))


def goes_out(view: View, move: Move) -> bool:
    return move.cards_used == view.hand_size + bool(move.take)


def worth_rating(view: View, move: Move, plays: int) -> bool:
    """Leaves out moves that hardly ever pay. `plays` is the number that the hand needs now."""
    allowed = plays_allowed(view, move, plays)
    return allowed == ALWAYS or allowed != NEVER and view.hand_after(move).plays_needed() <= allowed


def _high_after(view: View, move: Move) -> bool:
    return (view.tide == Tide.HIGH) != (move.action == Action.TURN)


def _top_of(move: Move) -> int:
    return move.low + (move.length - 1) * (move.shape == Shape.RUN)


def at_best(view: View, move: Move) -> bool:
    """Whether a move has the best value under the tide that it leaves."""
    return select(_high_after(view, move), _top_of(move) - view.rules.values, move.low - 1) == 0


@hot
def plays_allowed(view: View, move: Move, plays: int) -> int:
    """The most plays that the hand may need after a move that is worth rating."""
    if move.jokers_used == 0:
        return plays if view.leading else ALWAYS
    if move.action == Action.BOMB and (view.bomb.alternating or move.length > 4):
        return ALWAYS
    if move.cards_used == 0:
        return ALWAYS if at_best(view, move) and not view.leading else NEVER
    if not at_best(view, move) and (move.low if _high_after(view, move) else _top_of(move)) not in move.cards.values():
        return NEVER  # the same cards make a better run, with the joker at its other end
    return plays - view.leading


def screen_score(view: View, card: Card) -> int:
    nearby, own = screen_rows(view, card)
    return int(view.params.screen[nearby]) + int(view.params.screen[own])


def screened(view: View) -> Screened:
    """The seven dealt cards that the screen rates highest, best first. Each is its score, and below that its bit."""
    best: Screened = NO_SCORES
    for card in view.hand:
        new = screen_score(view, card) << 32 | card.bits
        best = (
            max(best[0], new),
            max(best[1], min(best[0], new)),
            max(best[2], min(best[1], new)),
            max(best[3], min(best[2], new)),
            max(best[4], min(best[3], new)),
            max(best[5], min(best[4], new)),
            max(best[6], min(best[5], new)),
        )
    return best


def first_screened(best: Screened, count: int) -> Cards:
    likely = NO_CARDS
    for place in range(min(count, len(best))):
        likely += Card(best[place] & CARD_BIT)
    return likely


def likeliest_jokers(view: View, count: int) -> Cards:
    """The `count` dealt cards, and at most seven, that the screen rates highest."""
    return first_screened(screened(view), count)


def screen_total(best: Screened, cards: Cards) -> int:
    """The sum of the scores of some screened cards."""
    total, previous = 0, 0
    for entry in best:
        bit = (entry & CARD_BIT) << 32 * (entry == previous)  # a second copy has a bit of its own
        total += select(cards.bits & bit, entry >> 32, 0)
        previous = entry
    return total


def shortlist(view: View, slack: float) -> Cards:
    """A longer list, for training: the cards that the screen puts above its mean less `slack`."""
    kept = view.hand
    while len(kept) > SHORT_ENOUGH:
        total, likely = 0, NO_CARDS
        for card in kept:
            total += screen_score(view, card)
        bar = total / len(kept) - slack * ONE
        for card in kept:
            likely += card if screen_score(view, card) > bar else Card(0)
        if len(likely) <= view.rules.jokers or likely == kept:
            break
        kept = likely
    return kept
