"""Guess the hidden cards from the others' play, play the best few choices out in each guess, and take the best.

`rollouts` is the most that one decision may use. `expert`'s network picks the `width` choices to try, and its rating
counts as much as `trust` rollouts. A choice is dropped as soon as it is clearly behind. `me` and `others` play the
imagined rounds. `ambition` goes from 0, playing for margin, to 1, playing only to win the game.
"""

import math
from typing import Any

import numpy as np
from expert_network import (
    Judge,
    candidates,
    glance,
    goes_out,
    joker_rating,
    judge_of,
    load_beside,
    move_rating,
    shortlist,
    worth_rating,
)

from onda_sim import Cards, Move, View

WEIGHTS, SCREEN, TRAINED_ON = load_beside(__file__)
PARAMS = {
    "rollouts": 3000,
    "width": 6,
    "trust": 40.0,
    "ambition": 0.85,
    "me": "expert",
    "others": "expert",
    "weights": WEIGHTS,
    "screen": SCREEN,
}
HOPELESS = 1.5  # points below the network's favourite; it has hardly trained on such moves
CLEARLY = 2.0  # standard errors
FIRST_WORLDS = 24
USUAL_SLOPE = 0.1  # the chance to win that a typical swing of a round's margin is worth, at level scores


def choose_move(view: View) -> Move:
    own = view.params.me.choose_move(view)
    if not own or goes_out(view, own):
        return own
    judge, plays = judge_of(view, view.params.ambition > 0), view.hand.plays_needed()
    moves, ratings, bar = [own], [move_rating(view, judge, own)], glance(view, judge, own) - 2 * HOPELESS
    for formation in candidates(view):
        if worth_rating(view, formation, plays) and glance(view, judge, formation) > bar:
            move = best_way(view, judge, formation)
            if move != own:
                moves.append(move)
                ratings.append(move_rating(view, judge, move))
    return moves[survivor(view, moves, np.array(ratings))]


def best_way(view: View, judge: Judge, formation: Move) -> Move:
    best, highest = formation, -math.inf
    for move in view.ways(formation):
        rating = move_rating(view, judge, move)
        if rating > highest:
            best, highest = move, rating
    return best


def choose_jokers(view: View) -> Cards:
    judge = judge_of(view, view.params.ambition > 0)
    choices = view.joker_choices_among(shortlist(view, 0.4))
    return choices[survivor(view, choices, np.array([joker_rating(view, judge, cards) for cards in choices]))]


def favourites(ratings: np.ndarray, width: int) -> list[int]:
    """The indices of the best few ratings, best first."""
    left, picked = ratings.copy(), [int(ratings.argmax())]
    left[picked[0]] = -math.inf
    while len(picked) < width and left.max() > ratings[picked[0]] - HOPELESS:
        picked.append(int(left.argmax()))
        left[picked[-1]] = -math.inf
    return picked


def exchange_rates(wins: np.ndarray, margins: np.ndarray, worlds: int, ambition: float) -> tuple[float, float]:
    """What a win and a point of margin each add to a rollout's worth, which is in points whatever the scores are."""
    win, margin, both, square = 0.0, 0.0, 0.0, 0.0
    for world in range(worlds):
        win, margin = win + wins[world] / worlds, margin + margins[world] / worlds
        both, square = both + wins[world] * margins[world] / worlds, square + margins[world] ** 2 / worlds
    spread = math.sqrt(max(square - margin**2, 1.0))
    slope, usual = max(both - win * margin, 0.0) / spread**2, USUAL_SLOPE / spread
    scale = max(ambition * slope + (1 - ambition) * usual, usual / 20)
    return ambition / scale, (1 - ambition) * usual / scale


def difference(worths: np.ndarray, ratings: np.ndarray, one: int, other: int, worlds: int, trust: float) -> Any:
    """How much better one choice is than another, from the ratings and the rollouts, and its standard error."""
    total, square = 0.0, 0.0
    for world in range(worlds):
        gain = worths[one, world] - worths[other, world]
        total, square = total + gain, square + gain**2
    variance = (square - total**2 / worlds + 8.0) / (worlds + 2)  # a few equal outcomes do not prove two choices equal
    return (total + trust * (ratings[one] - ratings[other])) / (worlds + trust), math.sqrt(variance / (worlds + trust))


def survivor(view: View, choices: Any, ratings: np.ndarray) -> int:
    """A race: every choice that is still alive is played out in the same worlds."""
    params = view.params
    alive, budget, worlds = favourites(ratings, params.width), params.rollouts, 0
    if len(alive) == 1 or budget < len(alive):
        return alive[0]
    ratings, indices, alive = np.array([ratings[index] for index in alive]), alive, list(range(len(alive)))
    wins, margins = np.empty((len(alive), budget // 2)), np.empty((len(alive), budget // 2))
    worths, world, best = np.empty(wins.shape), view.infer(params.me, params.others), 0
    while 1 < len(alive) <= budget:
        for _ in range(min(max(worlds // 3, FIRST_WORLDS), budget // len(alive))):
            for place in alive:
                outcome = world.play_out(choices[indices[place]])
                wins[place, worlds], margins[place, worlds] = outcome.win, outcome.margin
            world, worlds, budget = world.next(), worlds + 1, budget - len(alive)
        for_win, for_margin = exchange_rates(wins[best], margins[best], worlds, params.ambition)
        for place in alive:
            for past in range(worlds):
                worths[place, past] = for_win * wins[place, past] + for_margin * margins[place, past]
        for place in alive:
            if difference(worths, ratings, place, best, worlds, params.trust)[0] > 0:
                best = place
        close = [best]
        for place in alive:
            lead, error = difference(worths, ratings, best, place, worlds, params.trust)
            if place != best and lead < CLEARLY * error:
                close.append(place)
        alive = close
    return indices[best]
