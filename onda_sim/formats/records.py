"""A round as `onda replay --json` and `Game.record` write it."""

from collections.abc import Iterable, Sequence
from typing import Any

from ..game.moves import Packed
from .notation import card_names, move_json
from .rules import Rules

RECORD_FORMAT = 2  # format 1 had neither `format` nor `rules`


def round_record(
    game: int,
    number: int,
    leader: int,
    players: Sequence[str],
    dealt: Sequence[int],
    laid: Sequence[int],
    moves: Iterable[tuple[int, Packed]],
    scores: Sequence[int],
    rules: Rules,
) -> dict[str, Any]:
    """`moves` are (seat, move), and the other lists go by seat. `rules` holds what differs from the defaults."""
    return {
        "game": game,
        "round": number,
        "leader": leader,
        "players": list(players),
        "deal": [card_names(cards) for cards in dealt],
        "jokers": [card_names(cards) for cards in laid],
        "moves": [{"seat": seat, **move_json(move)} for seat, move in moves],
        "scores": list(scores),
        "format": RECORD_FORMAT,
        "rules": rules.differences(Rules()),
    }
