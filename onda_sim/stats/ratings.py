"""Ratings from head-to-head results, in a way that copies of a player cannot shift (Nash averaging)."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linprog
from scipy.sparse.csgraph import connected_components

from .estimates import Estimate

Edges = Mapping[tuple[int, int], Estimate]  # for each ordered pair of players: what the first gains on the second


@dataclass(frozen=True)
class Ranking:
    ratings: list[Estimate]  # points a round against the unbeatable mix
    places: list[int]  # players that cannot be told apart share one
    cycles: list[list[int]]  # groups in which each player is clearly beaten by another


def unbeatable_mix(edges: Edges, count: int) -> np.ndarray:
    """The mix of players against which no player gains."""
    gains = np.array(
        [[edges[row, column].value if row != column else 0 for column in range(count)] for row in range(count)]
    )
    mix = linprog(np.zeros(count), gains, np.full(count, 1e-9), np.ones((1, count)), [1.0]).x
    mix[mix < 1e-4] = 0
    return mix / mix.sum()


def rank(edges: Edges, mix: np.ndarray) -> Ranking:
    """`mix` must come from other deals than `edges`, or its members would look better than they are."""
    players = range(len(mix))
    ratings = []
    for player in players:
        duels = [edges[player, other] for other in players if other != player]
        parts = [edges[player, other].times(float(mix[other])) for other in players if other != player]
        value, low, high = (sum(getattr(part, end) for part in parts) for end in ("value", "low", "high"))
        ratings.append(Estimate(value, low, high, sum(one.n for one in duels), min(one.deals for one in duels)))
    beats = np.array([[one != two and edges[one, two].sign(len(edges) // 2) > 0 for two in players] for one in players])
    _, groups = connected_components(beats, connection="strong")
    places = [0] * len(mix)
    level: list[int] = []  # the players that share the current place
    for position, player in enumerate(sorted(players, key=lambda one: -ratings[one].value), 1):
        if not level or any(beats[ahead, player] and groups[ahead] != groups[player] for ahead in level):
            level, place = [], position
        level.append(player)
        places[player] = place
    members = [np.flatnonzero(groups == group).tolist() for group in np.unique(groups)]
    return Ranking(ratings, places, [group for group in members if len(group) > 1])
