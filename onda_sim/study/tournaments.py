"""Plays every pairing of a field on duplicate deals, and ranks the field."""

import itertools
from dataclasses import dataclass

from ..stats.estimates import Estimate, independent_mean
from ..stats.ratings import rank, unbeatable_mix
from .standings import Comparison
from .trials import Trials

_MIX_SHARE = 0.25


@dataclass(frozen=True)
class Tournament:
    """Names are in the order of rank. Players that are the same strategy with the same parameters play as one."""

    ratings: dict[str, Estimate]
    places: dict[str, int]
    edges: dict[tuple[str, str], Estimate]  # half of: the first's margin among the second's copies, less the reverse
    win_rates: dict[tuple[str, str], Estimate]  # of the first, alone among copies of the second
    mix: dict[str, float]  # the opponents that the ratings are measured against
    cycles: list[list[str]]
    copies: dict[str, list[str]]  # other entries of the same player
    variance_saved: list[float]  # by duplicate deals, at each table


def _duels(trials: Trials, names: list[str], size: int) -> dict[tuple[int, int], Comparison]:
    """For each ordered pair: the first alone among copies of the second, in every rotation.

    The reverse seating has deals of its own. A deal that favours one style does so at both tables, so sharing deals
    between them widens the interval.
    """
    return {
        (one, two): trials.but([names[one]] + [names[two]] * (size - 1), deals=str(one < two), share=0.5).compare(
            names[one]
        )
        for one, two in itertools.permutations(range(len(names)), 2)
    }


def _edges(duels: dict[tuple[int, int], Comparison]) -> dict[tuple[int, int], Estimate]:
    return {
        (one, two): independent_mean(duel.gain, duels[two, one].gain.times(-1)) for (one, two), duel in duels.items()
    }


def hold(trials: Trials, size: int) -> Tournament:
    entries: dict[str, list[str]] = {}
    for spec in trials.players:
        entries.setdefault(trials.context.bot(spec).digest, []).append(spec)
    names = [specs[0] for specs in entries.values()]
    if len(names) == 1:
        par = Estimate(0.0, 0.0, 0.0, 1, 1)
        return Tournament(
            {names[0]: par}, {names[0]: 1}, {}, {}, {names[0]: 1.0}, [], {names[0]: list(trials.players[1:])}, []
        )
    mix = unbeatable_mix(_edges(_duels(trials.but(deals="mix", share=_MIX_SHARE), names, size)), len(names))
    duels = _duels(trials, names, size)
    edges = _edges(duels)
    ranking = rank(edges, mix)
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
    )
