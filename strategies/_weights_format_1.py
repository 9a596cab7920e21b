"""The player for weights of format 1, which were trained for other features than those of `expert`.

Each thing noticed picks one row of a table of weights. The rows are added up into a layer of units; the rating is
what the first half of the units holds above zero, less what the second half does.
"""

import math
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from onda_sim import PASS, Action, Cards, Move, Shape, Tide, Values, View

UNITS = 48
POINT = 512  # a rating of one point of margin, in whole-number weights
LAYING_JOKERS = 4  # beside the four actions
PATTERNS = 8
TERNARY = np.array([int(f"{bits:b}", 3) for bits in range(32)], np.uint8)
SIGNS = np.repeat(np.array([1, -1], np.int16), UNITS // 2)

# The number of rows for each thing noticed, in the order of `notice`.
SIZES = (
    *(2 * 243,) * 3,  # the cards left: none, one or more of each value, five values at a time
    9 * 13,
    9 * 4 * 2 * 2,
    *(2 * 16,) * 5,
    5 * 5 * 4,
    2 * 6 * 6,
    6 * 6 * 2,
    5 * PATTERNS * 3,
    PATTERNS * 2 * 16,
    PATTERNS * 10 * 4,
    5 * PATTERNS * 6 * 2,
    5 * 5 * 8,
    11 * 4 * 4,
    11 * 11,
    4 * 3 * 3 * 2,
    2 * 9 * 5,
)
STARTS = tuple(accumulate(SIZES, initial=0))
ROWS = STARTS[-1]
PARAMS = {"weights": np.zeros((ROWS, UNITS), np.int16)}


class Scene(NamedTuple):
    """What is the same for every choice of one decision."""

    unseen: Cards
    shortest: int
    in_trick: int
    threat: int
    neighbours: int
    rules: int
    lean: int


def survey(view: View) -> Scene:
    shortest, jokers, after_me, before_me, tricks_shortest = 99, 0, 0, 0, 99
    for other in view.others:
        if other.hand_size < shortest:
            shortest, jokers = other.hand_size, other.jokers_left
        if not other.passed:
            after_me, before_me = after_me or other.hand_size, other.hand_size
            tricks_shortest = min(tricks_shortest, other.hand_size)
    rules, unseen = view.rules, view.unseen
    every, middle = unseen.values(), (rules.values + 1) // 2
    lean = len(unseen.with_values(every.above(middle))) - len(unseen.with_values(every.below(middle)))
    return Scene(
        unseen,
        min(tricks_shortest, 5),
        view.opponents_in_trick,
        (min(shortest, 10) * 4 + jokers) * 4 + rules.players - 2,
        min(after_me, 10) * 11 + min(before_me, 10),
        ((rules.max_jokers_per_play * 3 + min(rules.joker_penalty, 2)) * 3 + min(view.jokers_left, 2)) * 2
        + rules.turns,
        min(max(lean // 2 + 4, 0), 8) * 5 + min(view.trick, 4),
    )


def worth_a_look(view: View, move: Move) -> bool:
    """Leaves out the uses of jokers that hardly ever pay, to save time."""
    if move.jokers_used == 0 or move.cards_used == view.hand_size:
        return True
    if move.cards_used == 0:
        return move.low == (view.rules.values if view.tide == Tide.HIGH else 1)
    return not view.leading or move.length > 2 or view.hand_size <= 4


def better(values: Values, low: int, tide: int) -> Values:
    return values.above(low) if tide == Tide.HIGH else values.below(low)


def best_of(values: Values, tide: int) -> int:
    return tide * 16 + (values.strongest(tide) if values else 0)


def fits_one_play(hand: Cards, jokers: int) -> bool:
    held = hand.values()
    if not held or len(hand) > 4:
        return False
    return len(held) == 1 or len(held) == len(hand) and held.highest - held.lowest < min(len(hand) + jokers, 4)


def bomb_level(view: View, hand: Cards, steps: int) -> int:
    """0 without that bomb in hand, and else one more than its length."""
    bomb = view.coming_bomb(steps)
    return (bomb.length + 1) * bool(bomb.lows(hand))


def notice(view: View, scene: Scene, hand: Cards, jokers: Cards, action: int, move: Move) -> tuple[int, ...]:
    """The rows for the position after a choice, which leaves `hand` and `jokers`."""
    tide = view.tide ^ (action == Action.TURN)
    once, twice, pairs = hand.values(), hand.values(at_least=2), hand.formations(Shape.RUN, 2)
    shift = (15 - view.rules.values) * tide  # in a small deck too, the best values lie at the table's end
    low_once, low_twice = once.bits << shift, twice.bits << shift
    plays, wild = min(hand.plays_needed(), 8), min(len(jokers), view.rules.max_jokers_per_play)

    shape, length, low = move.shape, move.length, move.low
    if action == Action.PASS:
        shape, length, low = view.table.shape, view.table.length, view.table.low
    pattern, rivals, again = length + 3 * (shape == Shape.RUN), 0, 0
    if length:
        rivals, own = len(better(scene.unseen.formations(shape, length), low, tide)), hand.formations(shape, length)
        again = 2 * bool(better(own, low, tide)) + bool(better(own, low, 1 - tide))
    top_unseen = scene.unseen.values().strongest(tide) if scene.unseen else 0
    winners = len(hand.with_values(better(once, top_unseen + 1 - 2 * tide, tide)))
    open_options = 2 * (view.turned or action == Action.TURN) + (view.bombed or action == Action.BOMB)
    place = (view.seat - view.first_leader) % view.rules.players if action == LAYING_JOKERS else scene.in_trick

    return (
        STARTS[0] + tide * 243 + int(TERNARY[low_once & 31]) + int(TERNARY[low_twice & 31]),
        STARTS[1] + tide * 243 + int(TERNARY[low_once >> 5 & 31]) + int(TERNARY[low_twice >> 5 & 31]),
        STARTS[2] + tide * 243 + int(TERNARY[low_once >> 10 & 31]) + int(TERNARY[low_twice >> 10 & 31]),
        STARTS[3] + plays * 13 + min(len(hand), 12),
        STARTS[4] + ((plays * 4 + len(jokers)) * 2 + fits_one_play(hand, wild)) * 2 + (action == Action.PASS),
        STARTS[5] + best_of(pairs, tide),
        STARTS[6] + best_of(hand.formations(Shape.RUN, 3), tide),
        STARTS[7] + best_of(hand.loose().values(), 1 - tide),
        STARTS[8] + best_of(jokers.values(), tide),
        STARTS[9] + best_of(jokers.values(), 1 - tide),
        STARTS[10] + (min(winners, 4) * 5 + min(len(hand.loose()), 4)) * 4 + min(len(hand.values(at_least=3)), 3),
        STARTS[11] + ((open_options & 1) * 6 + bomb_level(view, hand, 0)) * 6 + view.bomb.length,
        STARTS[12]
        + (bomb_level(view, hand, 1) * 6 + bomb_level(view, hand, 2)) * 2
        + view.rules.bombs_rotate_when_played,
        STARTS[13] + (action * PATTERNS + pattern) * 3 + min(move.jokers_used, 2),
        STARTS[14] + (pattern * 2 + tide) * 16 + low,
        STARTS[15] + (pattern * 10 + min(rivals, 9)) * 4 + again,
        STARTS[16] + ((action * PATTERNS + pattern) * 6 + scene.shortest) * 2 + view.leading,
        STARTS[17] + (action * 5 + place) * 8 + open_options * 2 + (rivals == 0),
        STARTS[18] + scene.threat,
        STARTS[19] + scene.neighbours,
        STARTS[20] + scene.rules,
        STARTS[21] + tide * 45 + scene.lean,
    )


def weigh(weights: np.ndarray, rows: tuple[int, ...]) -> float:
    """Expected points of margin, up to a constant that is the same for every choice of one decision."""
    total = np.int32(0)
    for unit in range(UNITS):
        level = np.int16(0)
        for row in rows:
            level = np.int16(level + weights[row, unit])
        total = np.int32(total + np.int32(max(level, np.int16(0))) * np.int32(SIGNS[unit]))
    return float(total) / POINT


def choose_move(view: View) -> Move:
    scene, best, highest = survey(view), PASS, -math.inf
    moves = view.cheapest_moves(jokers=3 if view.hand_size <= 3 else 2 if view.hand_size <= 5 else 1)
    for move in moves:
        if len(moves) == 1 or not view.hand_after(move):
            return move
        if worth_a_look(view, move):
            rows = notice(view, scene, view.hand_after(move), view.jokers_after(move), int(move.action), move)
            if (rating := weigh(view.params.weights, rows)) > highest:
                best, highest = move, rating
    return best


def choose_jokers(view: View) -> Cards:
    choices = view.joker_choices()
    scene, best, highest = survey(view), choices[0], -math.inf
    fewest = min((view.hand - cards).plays_needed() for cards in choices)
    for cards in choices:
        if (view.hand - cards).plays_needed() <= fewest + 1:  # a longer plan is hardly ever right
            rows = notice(view, scene, view.hand - cards, cards, LAYING_JOKERS, PASS)
            if (rating := weigh(view.params.weights, rows)) > highest:
                best, highest = cards, rating
    return best
