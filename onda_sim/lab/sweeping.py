"""What a parameter's values gain over the player as it is: in the same seat, on the same deals."""

import dataclasses
import numbers
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from ..errors import InputError, shorten
from ..formats.parsing import located, plain_name
from ..formats.settings import swept_values
from ..jobs.supervising import progress
from ..players.bots import Bot
from .standings import Comparison

if TYPE_CHECKING:
    from .lab import Lab

Setting = tuple[str, Any]  # a parameter and a value
Found = dict[Setting, Comparison]


def _value_in(bot: Bot, key: str, typed: Any) -> Any:
    """The value as the strategy reads it: `1e2` is 100 for a whole number."""
    names = {plain_name(name): name for name in bot.parameters}
    value = bot.parameters.get(key if key in bot.parameters else names.get(plain_name(key), ""), typed)
    return value.label if isinstance(value, Bot) else value


def _variants(lab: "Lab", values: Mapping[str, Iterable[Any]]) -> dict[Setting, Bot]:
    base, roster, variants = lab.bot(lab.players[0]), lab.shared.roster, {}
    for key, given in values.items():
        with located(key):
            listed = swept_values(given if isinstance(given, str) else list(given))
        for typed in listed:
            with located(f"{base.label}, {key}={shorten(typed)}"):
                bot = roster.loader.configure(base, {key: typed}, roster.home)
                value = _value_in(bot, key, typed)
                if (key, value) in variants:
                    raise InputError("this value stands twice")
            variants[key, value] = dataclasses.replace(bot, label=f"{base.label}:{key}={value}")
    return variants


def verdict_among(comparison: Comparison, claims: int) -> str:
    if comparison.same_games:
        return "changed no move"
    if comparison.gain.thin:
        return "too few games"
    return {1: "gains", 0: "no clear difference", -1: "loses"}[comparison.gain.sign(claims)]


def _tell_of_idle_parameters(lab: "Lab", found: Found) -> None:
    """Says where values played the very same games, as they do if the code never reads `view.params`."""
    base = lab.bot(lab.players[0])
    for key in dict.fromkeys(key for key, _ in found):
        own = {value: one for (name, value), one in found.items() if name == key}
        alike = {next(iter(own.values())).checksum(1): [_value_in(base, key, "its default")]}
        for value, one in own.items():
            alike.setdefault(one.checksum(), []).append(value)
        for values in (list(dict.fromkeys(map(str, values))) for values in alike.values()):
            if len(values) > 1:
                advice = f" Does the strategy read view.params.{key}?" if len(alike) == 1 else ""
                lab.report.answer(
                    f"Between {' and '.join(values)}, {key} changed no move: the very same games were played.{advice}"
                )


def _plot(lab: "Lab", key: str, found: Found) -> None:
    """Reports on one parameter. The best value is not named: it would be picked on the deals that measure it."""
    player, by_value = lab.players[0], {value: one for (_, value), one in found.items()}
    verdicts = {value: verdict_among(one, len(found)) for value, one in by_value.items()}
    said = {"gains": "gains points a round", "loses": "loses points a round"}
    said |= {"no clear difference": "makes no clear difference", "too few games": "needs more games"}
    for verdict, words in said.items():
        if named := [
            f"{value} ({one.gain.value:+.2f})" for value, one in by_value.items() if verdicts[value] == verdict
        ]:
            lab.report.answer(f"Against {player} as it is, setting {key} to {' or '.join(named)} {words}.")
    how = f"What each value gains over {player} as it is, in the same seat and on the same deals. Zero is no change."
    numeric = all(isinstance(value, numbers.Real) and not isinstance(value, bool) for value in by_value)
    draw = lab.report.curve if numeric else lab.report.plot
    draw(f"Points gained by {key}", {value: one.gain for value, one in by_value.items()}, how, by=key)
    wins = {value: one.win_gain for value, one in by_value.items()}
    draw(f"Games won by {key}", wins, how, by=key, unit="% of games won, more or fewer")


def _rank(lab: "Lab", found: Found, bots: dict[Setting, Bot]) -> None:
    """Reports on several parameters. The best setting is played again, as luck helped to pick it."""
    import pandas as pd

    player, verdicts = lab.players[0], [verdict_among(one, len(found)) for one in found.values()]
    lab.report.answer(
        f"Of {len(found)} settings, {verdicts.count('gains')} clearly gain over {player} as it is, and "
        f"{verdicts.count('loses')} clearly lose."
    )
    if "gains" in verdicts:
        key, value = best = list(found)[verdicts.index("gains")]
        again = lab.but(deals="best of a sweep").compare(bots[best], player).gain
        lab.report.answer(
            f"The best of them is {key}={value}. Played again on fresh deals, it gains {again} points a round."
        )
    rows = [
        [key, str(value), one.gain, one.win_gain, verdict]
        for ((key, value), one), verdict in zip(found.items(), verdicts, strict=True)
    ]
    how = (
        f"Each row changes one parameter of {player}, against {', '.join(lab.players[1:])}, in the same seat and on "
        "the same deals. The gains do not add up. A verdict allows for the number of rows."
    )
    columns = ["parameter", "value", "points a round", "games won %", "verdict"]
    lab.report.table("Ranking", pd.DataFrame(rows, columns=columns), how, sortable=True)


def sweep(lab: "Lab", values: Mapping[str, Iterable[Any]]) -> Found:
    """Play and report each value of the first player's parameters, changed alone. All are read before any plays."""
    bots, lab = _variants(lab, values), lab.but(share=2)  # each of the two plays all the games
    found = {setting: lab.compare(bots[setting], lab.players[0]) for setting in progress(bots, "Sweeping", "values")}
    _tell_of_idle_parameters(lab, found)
    if len(values) == 1:
        _plot(lab, next(iter(values)), found)
        return found
    found = dict(sorted(found.items(), key=lambda entry: -entry[1].gain.value))
    _rank(lab, found, bots)
    return found
