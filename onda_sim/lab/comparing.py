"""What one player gains over another, and what a parameter's values gain over its default: same seat, same deals."""

import dataclasses
import numbers
from collections.abc import Iterable, Mapping
from typing import Any

from ..errors import InputError, shorten
from ..formats import parsing
from ..formats.parsing import located
from ..formats.settings import swept_values
from ..jobs.forecast import paced
from ..players.bots import Bot
from ..report.document import Report
from .standings import Comparison
from .trials import Trials

Setting = tuple[str, Any]  # a parameter and a value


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


def _variants(trials: Trials, key: str, values: Iterable[Any]) -> dict[Any, Bot]:
    base, variants = trials.context.bot(trials.players[0]), {}
    with located(key):
        listed = swept_values(values if isinstance(values, str) else list(values))
    for typed in listed:
        with located(f"{base.label}, {key}={shorten(typed)}"):
            bot = trials.context.roster.loader.configure(base, {key: typed}, trials.context.home)
            value = _setting_of(bot, key, typed)
            if value in variants:
                raise InputError("this value stands twice")
        variants[value] = dataclasses.replace(bot, label=f"{base.label}:{key}={value}")
    return variants


def _against_default(trials: Trials, variant: Bot) -> Comparison:
    return trials.but(share=2).compare(variant, trials.players[0])  # each of the two plays all the games


def sweep(trials: Trials, key: str, values: Iterable[Any]) -> dict[Any, Comparison]:
    """Each value of the first player's parameter against that player as it is. All are read before any is played."""
    bots = _variants(trials, key, values)
    return {value: _against_default(trials, bot) for value, bot in paced(bots.items(), len(bots))}


def verdict_among(comparison: Comparison, claims: int) -> str:
    if comparison.gain.thin:
        return "too few games"
    return {1: "gains", 0: "no clear difference", -1: "loses"}[comparison.gain.sign(claims)]


def ranked_sweep(trials: Trials, report: Report, values: Mapping[str, Iterable[Any]]) -> dict[Setting, Comparison]:
    """Several parameters, each changed alone, best first. The best is played again, as luck helped to pick it."""
    import pandas as pd

    player = trials.players[0]
    bots = {(key, value): bot for key, own in values.items() for value, bot in _variants(trials, key, own).items()}
    played = {setting: _against_default(trials, bot) for setting, bot in paced(bots.items(), len(bots))}
    found = dict(sorted(played.items(), key=lambda entry: -entry[1].gain.value))
    verdicts = [verdict_among(one, len(found)) for one in found.values()]
    report.answer(
        f"Of {len(found)} settings, {verdicts.count('gains')} clearly gain over {player} as it is, and "
        f"{verdicts.count('loses')} clearly lose."
    )
    if "gains" in verdicts:
        key, value = best = list(found)[verdicts.index("gains")]
        again = _against_default(trials.but(deals="best of a sweep"), bots[best]).gain
        report.answer(
            f"The best of them is {key}={value}. Played again on fresh deals, it gains {again} points a round."
        )
    rows = [
        [key, str(value), one.gain, one.win_gain, verdict]
        for ((key, value), one), verdict in zip(found.items(), verdicts, strict=True)
    ]
    how = (
        f"Each row changes one parameter of {player}, against {', '.join(trials.players[1:])}, in the same seat and on "
        "the same deals. The gains do not add up. A verdict allows for the number of rows."
    )
    columns = ["parameter", "value", "points a round", "games won %", "verdict"]
    report.table("Ranking", pd.DataFrame(rows, columns=columns), how, sortable=True)
    return found


def report_sweep(report: Report, player: str, key: str, found: dict[Any, Comparison]) -> None:
    """The best value is not named: it would be picked on the deals that measure it."""
    signs = {value: one.gain.sign(len(found)) for value, one in found.items()}
    for sign, verdict in ((1, "gains points a round"), (-1, "loses points a round"), (0, "makes no clear difference")):
        if named := [f"{value} ({found[value].gain.value:+.2f})" for value in found if signs[value] == sign]:
            report.answer(f"Against {player} as it is, setting {key} to {' or '.join(named)} {verdict}.")
    how = f"What each value gains over {player} as it is, in the same seat and on the same deals. Zero is no change."
    numeric = all(isinstance(value, numbers.Real) and not isinstance(value, bool) for value in found)
    draw = report.curve if numeric else report.plot
    draw(f"Points gained by {key}", {value: one.gain for value, one in found.items()}, how, by=key)
    wins = {value: one.win_gain for value, one in found.items()}
    draw(f"Games won by {key}", wins, how, by=key, unit="% of games won, more or fewer")
