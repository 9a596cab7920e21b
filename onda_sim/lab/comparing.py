"""What one player gains over another, and what a parameter's values gain over its default: same seat, same deals."""

import dataclasses
import numbers
from collections.abc import Iterator, Sequence
from typing import Any

from ..errors import InputError, shorten
from ..formats import parsing
from ..formats.parsing import located
from ..formats.settings import MAX_SWEPT_VALUES
from ..players.bots import Bot
from ..report.document import Report
from .standings import Comparison
from .trials import Trials


def comparison_json(comparison: Comparison) -> dict[str, Any]:
    gain, win_gain = comparison.gain, comparison.win_gain
    return {
        "gain": gain.value,
        "gain_ci": [gain.low, gain.high],
        "win_gain": win_gain.value,
        "win_gain_ci": [win_gain.low, win_gain.high],
        "games": comparison.games_each,
    }


def _setting_of(bot: Bot, key: str, typed: Any) -> Any:
    """The value as the strategy reads it: `1e2` is 100 for a whole number."""
    names = {parsing.plain_name(name): name for name in bot.parameters}
    value = bot.parameters.get(key if key in bot.parameters else names.get(parsing.plain_name(key), ""), typed)
    return value.label if isinstance(value, Bot) else value


def sweep(trials: Trials, key: str, values: Sequence[Any]) -> Iterator[tuple[Any, Comparison]]:
    """Each value of the first player's parameter against that player as it is. All are read before any is played."""
    base, variants = trials.context.bot(trials.players[0]), {}
    with located(key):
        values = parsing.items(list(values), 1, MAX_SWEPT_VALUES)
    for typed in values:
        with located(f"{base.label}, {key}={shorten(typed)}"):
            bot = trials.context.roster.loader.configure(base, {key: typed}, trials.context.home)
            value = _setting_of(bot, key, typed)
            if value in variants:
                raise InputError("this value stands twice")
        variants[value] = dataclasses.replace(bot, label=f"{base.label}:{key}={value}")
    return ((value, trials.but(share=2).compare(bot, base)) for value, bot in variants.items())


def report_sweep(report: Report, player: str, key: str, found: dict[Any, Comparison]) -> None:
    """The best value is not named: it would be picked on the deals that measure it."""
    signs = {value: one.gain.sign(len(found)) for value, one in found.items()}
    for sign, verdict in ((1, "gains points"), (-1, "loses points"), (0, "makes no clear difference")):
        if named := [str(value) for value in found if signs[value] == sign]:
            report.answer(f"Against {player} as it is, setting {key} to {' or '.join(named)} {verdict}.")
    how = f"What each value gains over {player} as it is, in the same seat and on the same deals. Zero is no change."
    numeric = all(isinstance(value, numbers.Real) and not isinstance(value, bool) for value in found)
    draw = report.curve if numeric else report.plot
    draw(f"Points gained by {key}", {value: one.gain for value, one in found.items()}, how, by=key)
    wins = {value: one.win_gain for value, one in found.items()}
    draw(f"Games won by {key}", wins, how, by=key, unit="% of games won, more or fewer")
