"""A whole review, of records or of a strategy, as `onda review` and `onda_sim.review` run it."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...errors import InputError
from ...files import claimed
from ...formats.parsing import optional_whole, whole_number
from ...formats.settings import Settings
from ...game.options import MAX_PLAYERS
from ..judge import JUDGE, rollouts_to_measure_in
from ..positions import PlayingOn
from .page import Review, page_path, write_page
from .records import RecordsReview
from .strategy import StrategyReview

if TYPE_CHECKING:
    import pandas as pd

_MOST_ROLLOUTS = 10**7


def begin_review(given: Mapping[str, Any], settings: Settings, playing_on: PlayingOn, prefix: str = "") -> Review:
    """The review that some arguments ask for, named as those of `review`. `prefix` goes before a name in an error."""
    seat = optional_whole(given["seat"], 0, MAX_PLAYERS - 1, f"{prefix}seat")
    budget = optional_whole(given["rollouts"], 4, _MOST_ROLLOUTS, f"{prefix}rollouts")
    if (given["records"] is None) == (given["players"] is None):
        raise InputError("give either recorded rounds, or players of which the first is reviewed in fresh games")
    if given["players"] is not None:
        if seat is not None:
            raise InputError("seat goes with records. Of players, the first is reviewed wherever it sits")
        seating = given["fixed_seats"], given.get("debug", False)
        return StrategyReview(given["players"], settings, playing_on, budget, *seating)
    if settings.games and budget:
        raise InputError("for records, games and rollouts both set the effort for each decision: give one")
    if settings.games:  # as in advice, the imagined deals that a choice is measured in
        budget = rollouts_to_measure_in(whole_number(settings.games, 1, _MOST_ROLLOUTS, "games"))
    return RecordsReview(given["records"], settings, playing_on, budget, seat)


def review(
    records: Any = None,
    *,
    players: str | Sequence[str] | None = None,
    seat: int | None = None,
    games: int | None = None,
    rollouts: int | None = None,
    player: str = JUDGE,
    opponents: str = JUDGE,
    chosen_jokers: bool = True,
    fixed_seats: bool = False,
    seed: int | None = None,
    rules: Mapping[str, Any] | None = None,
    threads: int | None = None,
    out: str | os.PathLike[str] | None = None,
) -> "pd.DataFrame":
    """`onda review`: a row for each decision that had a choice. With `out`, the report is written there.

    `records` is a file or folder, a list of those, a `Game` or its `record()`. The frame's `attrs` hold `seats` and
    what was `assumed`, or for `players`, the first one's `loss`, `habits`, `notes`, `never_fired`, `kinds` and
    `situations`.
    """
    import pandas as pd

    settings, playing_on = Settings.read(locals()), PlayingOn.load(player, opponents, chosen_jokers, "the same call")
    running, path = begin_review(locals(), settings, playing_on), page_path(Path(out)) if out else None
    with claimed(*filter(None, [path])):
        frame = pd.DataFrame(line for one in running.rounds() for line in one.lines())
        frame.attrs.update(running.attrs())
        if path:
            write_page(running, path, "")
    return frame
