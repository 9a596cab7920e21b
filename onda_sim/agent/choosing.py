"""Picks a move or jokers by the network's ratings: quickly, as `expert` does, or thoroughly, as `master` does.

Only moves that the view lists are picked. A study may have hidden the usual ones, and then all that are left are rated.
"""

import math
from typing import NamedTuple

from ..game.moves import Action
from ..jit.declare import hot
from ..view.cards import Cards
from ..view.moves import NO_MOVE, Move, Moves
from ..view.view import View
from .evaluation import (
    INDICES,
    NEVER,
    POINT,
    Judge,
    at_best,
    best_jokers,
    best_way,
    candidates,
    first_screened,
    goes_out,
    joker_rating,
    judge_of,
    most_jokers,
    move_rating,
    plays_allowed,
    ranked_glance,
    screen_total,
    screened,
    worth_rating,
)
from .features import beside, gaps_to_fill
from .weights import ONE

PLUG_IN = True
LONGEST_MOVE = 6
SHORT_HAND = 4
LARGEST_BIAS = 1e6  # points
NO_GUESS = -(2**62)
UNRATED = -math.inf


class Bias(NamedTuple):
    """Points added to a move's rating."""

    passing: float
    turning: float
    bombing: float
    each_joker: float
    each_card: float
    high_low: float  # in full for a low of the highest value


class Rated(NamedTuple):
    move: Move
    rating: float


NO_BIAS = Bias(0.0, 0.0, 0.0, 0.0, 0.0, 0.0)


def _is_biased(bias: Bias) -> bool:
    by_action = bias.passing != 0 or bias.turning != 0 or bias.bombing != 0
    return by_action or bias.each_joker != 0 or bias.each_card != 0 or bias.high_low != 0


def _added(view: View, bias: Bias, move: Move) -> float:
    return (
        bias.passing * (move.action == Action.PASS)
        + bias.turning * (move.action == Action.TURN)
        + bias.bombing * (move.action == Action.BOMB)
        + bias.each_joker * move.jokers_used
        + bias.each_card * move.length
        + bias.high_low * move.low / view.rules.values
    )


def _whole(points: float) -> int:
    return int(min(max(points, -LARGEST_BIAS), LARGEST_BIAS) * POINT)


def _obvious_move(view: View, moves: Moves) -> Move:
    """A pass that is forced, or a move that goes out."""
    if len(moves) == 1 and moves[0].length == 0:
        return moves[0]
    if view.hand_size <= LONGEST_MOVE:
        for move in moves:
            if goes_out(view, move):
                return move
    return NO_MOVE


def _has_other_ways(view: View, move: Move) -> bool:
    """Whether it matters which joker is spent, or which suit stays beside another card."""
    left = view.hand_after(move)
    in_company = left.values(at_least=2) | (left.values() & beside(left.values()))
    return 0 < move.jokers_used < view.jokers_left or bool(move.cards.values() & in_company)


def _best_of(view: View, judge: Judge, moves: Moves, bias: Bias, known: Rated) -> Move:
    if len(moves) == 1:
        return moves[0]
    best, highest = NO_MOVE, UNRATED
    for move in moves:
        if goes_out(view, move):
            return move
        rating = known.rating
        if move != known.move or rating == UNRATED:
            rating = move_rating(view, judge, move) + _added(view, bias, move)
        if rating > highest:
            best, highest = move, rating
    return best


@hot
def _plays_at_a_glance(view: View, move: Move, plays: int, calm: bool) -> int:
    """As `plays_allowed`, but stricter where the network was seen to choose fewer than one move in two hundred.

    A lead is a whole group. While it is `calm`, a turn or a joker needs the best value or else must help the plan.
    """
    if view.leading:
        return min(plays_allowed(view, move, plays), plays - 1)
    if calm and not at_best(view, move) and (move.action == Action.TURN or move.jokers_used > 0):
        return min(plays_allowed(view, move, plays), plays - (move.jokers_used > 0))
    return plays_allowed(view, move, plays)


@hot
def _best_formation(view: View, judge: Judge, moves: Moves, doubt: float, bias: Bias) -> Rated:
    """A glance at each move finds the three likeliest. Those within `doubt` points of the first are rated in full."""
    first = second = third = NO_GUESS
    plays, biased = view.hand.plays_needed(), _is_biased(bias)
    calm = view.rules.players > 3 and view.hand_size > LONGEST_MOVE and judge.scene.shortest > SHORT_HAND
    for index, move in enumerate(moves):
        allowed = _plays_at_a_glance(view, move, plays, calm)
        after = view.hand_after(move).plays_needed() if allowed != NEVER else 0
        if after <= allowed:
            guess = ranked_glance(view, judge, move, after, _whole(_added(view, bias, move)) if biased else 0, index)
            first, second, third = max(first, guess), max(second, min(first, guess)), max(third, min(second, guess))
    if first == NO_GUESS:
        return Rated(NO_MOVE, UNRATED)
    bar = max(first - _whole(max(doubt, 0.0)) * INDICES, NO_GUESS + 1)
    best, highest = moves[first % INDICES], UNRATED
    if second >= bar:
        while first >= bar:
            move = moves[first % INDICES]
            rating = move_rating(view, judge, move) + (_added(view, bias, move) if biased else 0.0)
            if rating > highest:
                best, highest = move, rating
            first, second, third = second, third, NO_GUESS
    return Rated(best, highest)


@hot
def quick_move(view: View, to_win: bool, doubt: float, bias: Bias) -> Move:
    """First the formation, from a glance at each, and then the suits and the jokers to make it with."""
    spares_jokers = view.leading and view.hand_size > LONGEST_MOVE and gaps_to_fill(view.hand) == 0
    moves = view._cheapest_moves(0 if spares_jokers else most_jokers(view), True)
    move = _obvious_move(view, moves)
    if move:
        return move
    judge = judge_of(view, to_win)
    best = _best_formation(view, judge, moves, doubt, bias)
    if best.move and not _has_other_ways(view, best.move):
        return best.move
    return _best_of(view, judge, view.ways(best.move) if best.move else view.legal_moves(), bias, best)


def best_move(view: View, to_win: bool) -> Move:
    """Rates in full every way to make each formation that may pay."""
    formations = candidates(view)
    best = _obvious_move(view, formations)
    if best:
        return best
    judge, plays, highest = judge_of(view, to_win), view.hand.plays_needed(), UNRATED
    for formation in formations:
        if worth_rating(view, formation, plays):
            move, rating = best_way(view, judge, formation)
            if rating > highest:
                best, highest = move, rating
    return best if best else _best_of(view, judge, view.legal_moves(), NO_BIAS, Rated(NO_MOVE, UNRATED))


def quick_jokers(view: View, to_win: bool, count: int, doubt: float) -> Cards:
    """Chooses jokers from the `count` likeliest cards, by a guess at each choice: its screen, less a point a play left.

    Of the four best guesses, those within `doubt` points of the first are rated in full.
    """
    likely = screened(view)
    choices = view.joker_choices_among(first_screened(likely, count))
    first = second = third = fourth = NO_GUESS
    for index, cards in enumerate(choices):
        guess = (screen_total(likely, cards) - ONE * (view.hand - cards).plays_needed()) * INDICES + index
        fourth, third = max(fourth, min(third, guess)), max(third, min(second, guess))
        second, first = max(second, min(first, guess)), max(first, guess)
    bar = first - int(min(max(doubt, 0.0), LARGEST_BIAS) * ONE) * INDICES
    best, highest = choices[first % INDICES], UNRATED
    if second >= bar:
        judge = judge_of(view, to_win)
        while first >= bar:
            rating = joker_rating(view, judge, choices[first % INDICES])
            if rating > highest:
                best, highest = choices[first % INDICES], rating
            first, second, third, fourth = second, third, fourth, NO_GUESS
    return best


def best_jokers_among(view: View, to_win: bool, among: Cards) -> Cards:
    """Rates in full every choice of jokers from some of the dealt cards."""
    return best_jokers(view, judge_of(view, to_win), among)
