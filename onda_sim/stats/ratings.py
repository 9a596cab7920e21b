"""Ratings from head-to-head results, in a way that neither copies of a player nor weaker players can shift.

The field is a ladder. Its top rung is the mix of players that nobody beats (Nash averaging), the next rung is that mix
among the rest, and so on. A player's rating is that of the rung above it, plus its edge against that rung.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from .estimates import NO_DATA, Estimate

Edges = Mapping[tuple[int, int], Estimate]  # for each ordered pair of players: what the first gains on the second


@dataclass(frozen=True)
class Ranking:
    ratings: list[Estimate]  # points a round; the best have 0
    places: list[int]  # players that cannot be told apart share one
    cycles: list[list[int]]  # groups in which each player is clearly beaten by another


def unbeatable_mix(edges: Edges, count: int, among: Sequence[int] | None = None) -> np.ndarray:
    """The mix of some players against which none of them gains."""
    from scipy.optimize import linprog  # slow to import, and every command with a lab loads this file

    players = list(range(count) if among is None else among)
    gains = np.array([[edges[row, column].value if row != column else 0 for column in players] for row in players])
    mix = np.zeros(count)
    mix[players] = linprog(
        np.zeros(len(players)), gains, np.full(len(players), 1e-9), np.ones((1, len(players))), [1.0]
    ).x
    mix[mix < 1e-4] = 0
    return mix / mix.sum()


def ladder(edges: Edges, count: int) -> list[np.ndarray]:
    """The mix of each rung, from the top."""
    rungs, left = [], list(range(count))
    while left:
        rungs.append(unbeatable_mix(edges, count, left))
        left = [player for player in left if not rungs[-1][player]]
    return rungs


def _ratings(edges: Edges, rungs: Sequence[np.ndarray]) -> list[Estimate]:
    """Value, low and high end are summed alike, which is safe although the duels share deals."""
    count = len(rungs[0])
    gains = np.zeros((count, count, 3))
    for pair, edge in edges.items():
        gains[pair] = edge.value, edge.low, edge.high
    ratings, ends, above = [NO_DATA] * count, np.zeros((count, 3)), rungs[0]
    for rung in rungs:
        height = np.zeros(3) if rung is rungs[0] else above @ ends
        for player in np.flatnonzero(rung).tolist():
            ends[player] = height + above @ gains[player]
            others = [other for other in range(count) if other != player]
            duels = [edges[player, other] for other in others if above[other]] or [edges[player, one] for one in others]
            cases, deals = sum(one.n for one in duels), max(one.deals for one in duels)
            value, low, high = ends[player].tolist()
            ratings[player] = Estimate(value, low, high, cases, deals)
        above = rung
    return ratings


def rank(edges: Edges, rungs: Sequence[np.ndarray]) -> Ranking:
    """`rungs` must come from other deals than `edges`, or the upper ones would look better than they are."""
    from scipy.sparse.csgraph import connected_components

    players, ratings = range(len(rungs[0])), _ratings(edges, rungs)
    beats = np.array([[one != two and edges[one, two].sign(len(edges) // 2) > 0 for two in players] for one in players])
    _, groups = connected_components(beats, connection="strong")
    # A place agrees with the interval that is printed for its duel. Only a cycle is hunted for among all the duels.
    parted = {pair for pair, edge in edges.items() if edge.sign() > 0}
    places = [0] * len(players)
    level: list[int] = []  # the players that share the current place
    for position, player in enumerate(sorted(players, key=lambda one: -ratings[one].value), 1):
        if not level or any((ahead, player) in parted and groups[ahead] != groups[player] for ahead in level):
            level, place = [], position
        level.append(player)
        places[player] = place
    members = [np.flatnonzero(groups == group).tolist() for group in np.unique(groups)]
    return Ranking(ratings, places, [group for group in members if len(group) > 1])
