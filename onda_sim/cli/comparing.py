"""`onda compare` and `onda sweep`."""

from __future__ import annotations

import json
from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import InputError, shorten
from .flags import USUAL, Commands
from .shared import Output, columns, settings_of, typed_command

if TYPE_CHECKING:
    from ..stats.estimates import Estimate


def declare(command: Commands) -> None:
    compare = command(
        "compare", compare_command, "what A gains over B in the same seat, on the same deals", *USUAL, "--precision"
    )
    compare.add_argument("player", metavar="A")
    compare.add_argument("instead_of", metavar="B")
    sweep = command(
        "sweep", sweep_command, "the same for each value of a parameter, against its default", *USUAL, "--precision"
    )
    sweep.add_argument("strategy", metavar="STRATEGY")
    sweep.add_argument("values", metavar="KEY=V1,V2,..")
    sweep.add_argument("--out", metavar="DIR", help="for the plots (default: reports/sweep-KEY; none with --json)")
    for parser, default in ((compare, "B"), (sweep, "STRATEGY")):
        parser.add_argument(
            "--opponents", metavar="C,..", help=f"the other seats, as typed (default: three of {default})"
        )
        parser.add_argument("--table-size", metavar="N", help="repeat the opponents to fill a table of N")


def _percent(share: Estimate) -> str:
    return f"{share.value:+.1%} ({share.low:+.1%} to {share.high:+.1%})"


def compare_command(args: Namespace) -> Output:
    from ..lab.comparing import comparison_json
    from ..lab.lab import lab_against

    lab = lab_against(args.instead_of, args.opponents, args.table_size, settings_of(args), command=typed_command(args))
    found = lab.but(share=2).compare(args.player, args.instead_of)  # each of the two plays --games games
    first, second = found.players[:2]
    if args.json:
        names = {"player": first.strategy, "instead_of": second.strategy, "opponents": list(lab.players[1:])}
        yield json.dumps({**names, **comparison_json(found)})
        return
    rows = [[one.strategy, str(one.margin), f"{one.win_rate.value:.1%}"] for one in (first, second)]
    difference = ["difference", str(found.gain), _percent(found.win_gain)]
    yield columns([["", "margin a round (95% interval)", "games won"], *rows, difference])
    verdict = {1: "is better than", 0: "is not clearly different from", -1: "is worse than"}[found.gain.sign()]
    yield (
        f"In points, {first.strategy} {verdict} {second.strategy}. Each played the same {found.games_each:,} games "
        f"against {', '.join(lab.players[1:])}. Margin: own points less the others' mean."
    )


def sweep_command(args: Namespace) -> Output:
    from ..formats.parsing import plain_name
    from ..formats.settings import split_players
    from ..lab.comparing import comparison_json
    from ..lab.lab import lab_against

    key, equals, values = (part.strip() for part in args.values.partition("="))
    if not (key and equals and values):
        raise InputError(f"{shorten(args.values)}: expected KEY=V1,V2,.., as in joker_cost=1,1.5,2")
    settings, title = settings_of(args), f"Sweeping {key}"
    lab = lab_against(args.strategy, args.opponents, args.table_size, settings, title, typed_command(args))
    found = lab.sweep(key, split_players(values))
    if args.json:
        for value, one in found.items():
            yield json.dumps({"value": value, **comparison_json(one)})
    else:
        rows = [[str(value), str(one.gain), _percent(one.win_gain)] for value, one in found.items()]
        yield columns([[key, "points a round gained (95% interval)", "games won"], *rows])
        games = next(iter(found.values())).games_each
        yield f"Each value played the same {games:,} games as {lab.players[0]}, against {', '.join(lab.players[1:])}."
    if args.out or not args.json:
        page = lab.save(args.out or Path("reports", f"sweep-{plain_name(key)}"))
        yield from () if args.json else [f"Plots: {page}"]
