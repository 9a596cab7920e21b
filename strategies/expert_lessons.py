"""What `onda train` asks at each of `expert`'s decisions: which other choices to try, and what it noticed."""

import math

from expert_senses import candidates, notice_jokers, notice_move, survey, weigh, worth_a_look

from onda_sim import Cards, Kind, Move, View

TRIED_MOVES = 2
TRIED_JOKERS = 4
CURIOSITY = 0.6  # in points: how far below the best a choice may be rated and still be tried often


def luck(view: View) -> float:
    return -CURIOSITY * math.log(-math.log(max(view.random(), 1e-12)))


def luckiest(ratings: list[float], count: int) -> list[int]:
    picked = []
    for _ in range(count):
        index = ratings.index(max(ratings))
        if ratings[index] > -math.inf:
            picked.append(index)
            ratings[index] = -math.inf
    return picked


def moves_to_try(view: View) -> list[Move]:
    own, scene, moves = view.preferred(Kind.ANY), survey(view), candidates(view)
    ratings = [
        weigh(view.params.weights, notice_move(view, scene, move)) + luck(view)
        if move != own and worth_a_look(view, move)
        else -math.inf
        for move in moves
    ]
    return [moves[index] for index in luckiest(ratings, TRIED_MOVES if view.hand_after(own) else 0)]


def jokers_to_try(view: View) -> list[Cards]:
    own, scene, choices = view.preferred_jokers(), survey(view), view.joker_choices()
    ratings = [
        weigh(view.params.weights, notice_jokers(view, scene, cards)) + luck(view) if cards != own else -math.inf
        for cards in choices
    ]
    return [choices[index] for index in luckiest(ratings, TRIED_JOKERS)]


def rows_of_move(view: View, move: Move) -> tuple[int, ...]:
    return notice_move(view, survey(view), move)


def rows_of_jokers(view: View, cards: Cards) -> tuple[int, ...]:
    return notice_jokers(view, survey(view), cards)
