"""Plays every pairing of a field on duplicate deals, and ranks the field."""

import itertools
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ..stats.estimates import Estimate, independent_mean
from ..stats.ratings import ladder, rank
from .standings import Comparison

if TYPE_CHECKING:
    from .lab import Lab

_LADDER_SHARE = 0.25
# A searching player takes some hundred times as long, so it plays in full only where its match is close.
_SEARCH_SHARE = 0.04
_LOPSIDED = 0.6  # points a round


Pair = tuple[int, int]


@dataclass(frozen=True)
class Tournament:
    """Names are in the order of rank. Players that are the same strategy with the same parameters play as one."""

    ratings: dict[str, Estimate]
    places: dict[str, int]
    edges: dict[tuple[str, str], Estimate]  # half of: the first's margin among the second's copies, less the reverse
    win_rates: dict[tuple[str, str], Estimate]  # of the first, alone among copies of the second
    mix: dict[str, float]  # the top of the ladder: the mix that nobody beats
    cycles: list[list[str]]
    copies: dict[str, list[str]]  # other entries of the same player
    variance_saved: list[float]  # by duplicate deals, at each table
    searching: list[str] = field(default_factory=list)  # the slow players, which have a budget of `rollouts`
    shortened: list[tuple[str, str]] = field(default_factory=list)  # lopsided pairs with a searching player


def _duels(lab: "Lab", names: list[str], size: int, short: Collection[Pair]) -> dict[Pair, Comparison]:
    """For each ordered pair: the first alone among copies of the second, in every rotation.

    The reverse seating has deals of its own. A deal that favours one style does so at both tables, so sharing deals
    between them widens the interval.
    """
    duels = {}
    for one, two in itertools.permutations(range(len(names)), 2):
        share = 0.5 * (_SEARCH_SHARE if (one, two) in short else 1)
        table = lab.but([names[one]] + [names[two]] * (size - 1), deals=str(one < two), share=share)
        duels[one, two] = table.compare(names[one])
    return duels


def _searches(lab: "Lab", player: str) -> bool:
    return "rollouts" in lab.bot(player).parameters


def _edges(duels: dict[Pair, Comparison]) -> dict[Pair, Estimate]:
    return {
        (one, two): independent_mean(duel.gain, duels[two, one].gain.times(-1)) for (one, two), duel in duels.items()
    }


def hold(lab: "Lab", size: int) -> Tournament:
    entries: dict[str, list[str]] = {}
    for spec in lab.players:
        entries.setdefault(lab.bot(spec).digest, []).append(spec)
    names = [specs[0] for specs in entries.values()]
    if len(names) == 1:
        par = Estimate(0.0, 0.0, 0.0, 1, 1)
        return Tournament(
            {names[0]: par}, {names[0]: 1}, {}, {}, {names[0]: 1.0}, [], {names[0]: list(lab.players[1:])}, []
        )
    everyone = list(itertools.permutations(range(len(names)), 2))
    slow = [pair for pair in everyone if any(_searches(lab, names[player]) for player in pair)]
    scouting = lab.but(deals="mix", share=_LADDER_SHARE)
    first_look = _edges(_duels(scouting, names, size, slow))
    short = [pair for pair in slow if abs(first_look[pair].value) > _LOPSIDED]
    rungs = ladder(_edges(_duels(scouting, names, size, short)) if short != slow else first_look, len(names))
    heights = {int(player): height for height, rung in enumerate(rungs) for player in rung.nonzero()[0]}
    short = [(one, two) for one, two in short if abs(heights[one] - heights[two]) > 1]  # ratings rest on the others
    duels = _duels(lab, names, size, short)
    edges = _edges(duels)
    ranking, mix = rank(edges, rungs), rungs[0]
    order = sorted(range(len(names)), key=lambda player: -ranking.ratings[player].value)
    pairs = list(itertools.permutations(order, 2))
    return Tournament(
        {names[player]: ranking.ratings[player] for player in order},
        {names[player]: ranking.places[player] for player in order},
        {(names[one], names[two]): edges[one, two] for one, two in pairs},
        {(names[one], names[two]): duels[one, two].players[0].win_rate for one, two in pairs},
        {names[player]: float(mix[player]) for player in order if mix[player]},
        [[names[player] for player in cycle] for cycle in ranking.cycles],
        {specs[0]: specs[1:] for specs in entries.values() if len(specs) > 1},
        [duel.variance_saved for duel in duels.values()],
        [name for name in names if _searches(lab, name)],
        [(names[one], names[two]) for one, two in short if one < two],
    )
