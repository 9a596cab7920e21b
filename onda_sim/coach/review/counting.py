"""A player's loss a round, as `onda review` and the practice table's pages both give it."""

import hashlib
import statistics
from collections.abc import Iterable, Mapping, Sequence

from ...formats.records import WrittenRound


def round_keys(game: Sequence[WrittenRound]) -> list[str | None]:
    """A key for each round of one game, which the same round in a copy of that game shares.

    It is None where the round does not count: it is unfinished, or of a replay, whose cards the player knew.
    """
    digest, keys = hashlib.sha256(), list[str | None]()
    for one in game:
        played = one.game, one.number, one.leader, one.dealt, one.laid, [move for _, move in one.moves], one.scores
        digest.update(repr((played, one.rules.changes())).encode())
        keys.append(None if one.scores is None or game[0].replay else digest.hexdigest()[:24])
    return keys


def loss_a_round(keys: Iterable[str | None], costs: Mapping[str, float]) -> float:
    """The mean cost of the rounds that count, each taken once."""
    return statistics.fmean(costs[key] for key in set(keys) if key)
