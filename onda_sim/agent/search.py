"""Races the network's favourite choices against each other by rollouts, in guesses at the hidden cards.

The guesses (determinizations) are shared by all choices, and a choice is dropped as soon as it is clearly behind.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..view.cards import Cards
from ..view.moves import JokerChoices, Move
from ..view.view import Player, View
from .evaluation import best_way, candidates, goes_out, joker_rating, judge_of, move_rating, worth_rating

PLUG_IN = True
HOPELESS = 1.5  # points below the network's favourite; it has hardly trained on such moves
CLEARLY = 2.0  # standard errors
FIRST_WORLDS = 24
USUAL_SLOPE = 0.1  # the chance to win that a typical swing of a round's margin is worth, at level scores


class Race(NamedTuple):
    rollouts: int  # the most that one decision may use
    width: int  # how many moves start, and half the number of joker choices
    trust: float  # how many rollouts the network's rating counts for
    ambition: float  # from 0, playing for margin, to 1, playing only to win
    me: Player  # these two play the imagined rounds
    others: Player


def race_moves(view: View, race: Race) -> Move:
    """The move of `race.me` is always considered."""
    own = race.me.choose_move(view)
    if not own or goes_out(view, own):
        return own
    judge, plays = judge_of(view, race.ambition > 0), view.hand.plays_needed()
    moves, ratings = [own], [move_rating(view, judge, own)]
    for formation in candidates(view):
        if worth_rating(view, formation, plays):
            move, rating = best_way(view, judge, formation)
            if move != own:
                moves.append(move)
                ratings.append(rating)
    return moves[survivor(view, race, moves, np.array(ratings), race.width)]


def race_jokers(view: View, race: Race) -> Cards:
    judge = judge_of(view, race.ambition > 0)
    choices = view.joker_choices()
    ratings = np.empty(len(choices))
    for index, cards in enumerate(choices):
        ratings[index] = joker_rating(view, judge, cards)
    return choices[survivor(view, race, choices, ratings, 2 * race.width)]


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


def difference(
    worths: np.ndarray, ratings: np.ndarray, one: int, other: int, worlds: int, trust: float
) -> tuple[float, float]:
    """How much better one choice is than another, from the ratings and the rollouts, and its standard error."""
    total, square = 0.0, 0.0
    for world in range(worlds):
        gain = worths[one, world] - worths[other, world]
        total, square = total + gain, square + gain**2
    variance = (square - total**2 / worlds + 8.0) / (worlds + 2)  # a few equal outcomes do not prove two choices equal
    return (total + trust * (ratings[one] - ratings[other])) / (worlds + trust), math.sqrt(variance / (worlds + trust))


def survivor(view: View, race: Race, choices: Sequence[Move] | JokerChoices, ratings: np.ndarray, width: int) -> int:
    """The index of the winner. Every choice that is still alive is played out in the same worlds."""
    alive, budget, worlds = favourites(ratings, min(width, race.rollouts)), race.rollouts, 0
    if len(alive) == 1:
        return alive[0]
    ratings, indices, alive = np.array([ratings[index] for index in alive]), alive, list(range(len(alive)))
    wins, margins = np.empty((len(alive), budget // 2)), np.empty((len(alive), budget // 2))
    worths, world, best = np.empty(wins.shape), view.infer(race.me, race.others), 0
    while 1 < len(alive) <= budget:
        for _ in range(min(max(worlds // 3, FIRST_WORLDS), budget // len(alive))):
            for place in alive:
                outcome = world.play_out(choices[indices[place]])
                wins[place, worlds], margins[place, worlds] = outcome.win, outcome.margin
            world, worlds, budget = world.next(), worlds + 1, budget - len(alive)
        for_win, for_margin = exchange_rates(wins[best], margins[best], worlds, race.ambition)
        for place in alive:
            for past in range(worlds):
                worths[place, past] = for_win * wins[place, past] + for_margin * margins[place, past]
        for place in alive:
            if difference(worths, ratings, place, best, worlds, race.trust)[0] > 0:
                best = place
        close = [best]
        for place in alive:
            lead, error = difference(worths, ratings, best, place, worlds, race.trust)
            if place != best and lead < CLEARLY * error:
                close.append(place)
        alive = close
    return indices[best]
