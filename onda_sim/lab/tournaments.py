"""Plays every pairing of a field, and ranks the field by each player's margin against one yardstick."""

import itertools
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..stats.estimates import Estimate
from .standings import Comparison

if TYPE_CHECKING:
    from .lab import Lab

_SMALL_EDGE = 0.1  # points a round, under the default scoring
Pair = tuple[str, str]


@dataclass(frozen=True)
class Tournament:
    """Names are in the order of rank. Players that are the same strategy with the same parameters play as one."""

    yardstick: str  # the player that does not search, and whose worst match is the least bad
    ratings: dict[str, Estimate]  # each player's margin, alone among copies of the yardstick
    places: dict[str, int]
    edges: dict[Pair, Estimate]  # half of: the first's margin among the second's copies, less the reverse
    win_rates: dict[Pair, Estimate]  # of the first, alone among copies of the second
    cycles: list[list[str]]  # groups in which each player is clearly beaten by another
    copies: dict[str, list[str]]  # other entries of the same player


def _alone_among(lab: "Lab", player: str, others: str, size: int) -> Comparison:
    return lab.but([player] + [others] * (size - 1)).compare(player)


def cycles_in(edges: dict[Pair, Estimate], names: list[str]) -> list[list[str]]:
    from scipy.sparse.csgraph import connected_components  # slow to import, and every lab loads this file

    beats = [[one != two and edges[one, two].sign(len(edges) // 2) > 0 for two in names] for one in names]
    count, groups = connected_components(np.array(beats), connection="strong")
    members = [list(itertools.compress(names, groups == group)) for group in range(count)]
    return [group for group in members if len(group) > 1]


def places_of(ratings: dict[str, Estimate]) -> dict[str, int]:
    """A player shares the place above it, unless it is clearly below the first who has that place."""
    places: dict[str, int] = {}
    first = ""
    for position, name in enumerate(ratings, 1):
        if first and ratings[name].high >= ratings[first].low:
            places[name] = places[first]
        else:
            first, places[name] = name, position
    return places


def hold(lab: "Lab", size: int) -> Tournament:
    """A match needs only its sign, and its two seatings have deals of their own. The ratings get fresh deals."""
    entries: dict[str, list[str]] = {}
    for spec in lab.players:
        entries.setdefault(lab.bot(spec).digest, []).append(spec)
    names, matches = [specs[0] for specs in entries.values()], lab.but(share=0.5, settle=_SMALL_EDGE * lab.rules.stakes)
    duels = {
        (one, two): _alone_among(matches.but(deals=str(one < two)), one, two, size)
        for one, two in itertools.permutations(names, 2)
    }
    edges = {
        (one, two): Estimate.mean_of([duel.gain, duels[two, one].gain.times(-1)]) for (one, two), duel in duels.items()
    }
    quick = [name for name in names if not lab.bot(name).searches] or names
    yardstick = max(quick, key=lambda one: min((edges[one, two].value for two in quick if two != one), default=0))
    found = {name: _alone_among(lab.but(deals="ratings"), name, yardstick, size).gain for name in names}
    ratings = dict(sorted(found.items(), key=lambda entry: -entry[1].value))
    pairs = list(itertools.permutations(ratings, 2))
    return Tournament(
        yardstick,
        ratings,
        places_of(ratings),
        {pair: edges[pair] for pair in pairs},
        {pair: duels[pair].players[0].win_rate for pair in pairs},
        cycles_in(edges, list(ratings)),
        {specs[0]: specs[1:] for specs in entries.values() if len(specs) > 1},
    )
