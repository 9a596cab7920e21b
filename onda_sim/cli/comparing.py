"""`onda compare` and `onda sweep`."""

from __future__ import annotations

import json
from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import InputError, shorten
from .flags import USUAL, Commands
from .shared import Output, columns, percent, settings_of, table_sentence, typed_command

if TYPE_CHECKING:
    from ..lab.lab import Lab


def declare(command: Commands) -> None:
    flags = (*USUAL, "--precision", "--debug")
    compare = command("compare", compare_command, "what A gains over B in the same seat, on the same deals", *flags)
    compare.add_argument("player", metavar="A")
    compare.add_argument("instead_of", metavar="B")
    sweep = command("sweep", sweep_command, "the same for each value of a parameter, against its default", *flags)
    sweep.add_argument("strategy", metavar="STRATEGY")
    sweep.add_argument("values", metavar="KEY=V1,V2,..", nargs="+", help="1..4 is 1,2,3,4; several keys are ranked")
    sweep.add_argument(
        "--out", metavar="DIR", help="for the report (default: reports/sweep-KEY or -STRATEGY; none with --json)"
    )
    for parser, default in ((compare, "B"), (sweep, "STRATEGY")):
        parser.add_argument(
            "--opponents", metavar="C,..", help=f"the other seats, as typed (default: three of {default})"
        )
        parser.add_argument("--table-size", metavar="N", help="repeat the opponents to fill a table of N")


def _lab(args: Namespace, player: str, title: str) -> Lab:
    from ..lab.lab import lab_against, trials_of

    lab = lab_against(player, args.opponents, args.table_size, settings_of(args), title, typed_command(args))
    trials_of(lab).context.debug = args.debug
    return lab


def compare_command(args: Namespace) -> Output:
    from ..lab.comparing import comparison_json

    lab = _lab(args, args.instead_of, "A comparison")
    found = lab.but(share=2).compare(args.player, args.instead_of)  # each of the two plays --games games
    first, second = found.players[:2]
    if args.json:
        names = {"player": first.strategy, "instead_of": second.strategy, "opponents": list(lab.players[1:])}
        yield json.dumps({**names, **comparison_json(found)})
        return
    rows = [[one.strategy, str(one.margin), f"{one.win_rate.value:.1%}"] for one in (first, second)]
    difference = ["difference", str(found.gain), percent(found.win_gain)]
    yield columns([["", "margin a round (95% interval)", "games won"], *rows, difference])
    verdict = {1: "is better than", 0: "is not clearly different from", -1: "is worse than"}[found.gain.sign()]
    yield (
        f"In points, {first.strategy} {verdict} {second.strategy}. Each played the same {found.games_each:,} games "
        f"{table_sentence(lab.players[1:])}. Margin: own points less the others' mean."
    )


def _swept(typed: list[str]) -> dict[str, str]:
    swept: dict[str, str] = {}
    for text in typed:
        key, equals, values = (part.strip() for part in text.partition("="))
        if not (key and equals and values):
            raise InputError(f"{shorten(text)}: expected KEY=V1,V2,.., as in joker_cost=1,1.5,2 or most_cards=1..4")
        if key in swept:
            raise InputError(f"{shorten(key)} stands twice. Give all its values at once.")
        swept[key] = values
    return swept


def sweep_command(args: Namespace) -> Output:
    from ..formats.parsing import plain_name
    from ..lab.comparing import comparison_json, verdict_among
    from ..players.bots import split_spec
    from ..runs.folder import RunFolder

    swept = _swept(args.values)
    subject = next(iter(swept)) if len(swept) == 1 else Path(split_spec(args.strategy)[0]).stem
    lab = _lab(args, args.strategy, f"Sweeping {subject}")
    out = args.out or (None if args.json else Path("reports", f"sweep-{plain_name(subject)}"))
    if out:
        RunFolder(Path(out)).check()
    if len(swept) == 1:
        found = {(subject, value): one for value, one in lab.sweep(subject, swept[subject]).items()}
    else:
        found = lab.sweep_many(swept)
    if args.json:
        for (key, value), one in found.items():
            yield json.dumps({"parameter": key, "value": value, **comparison_json(one)})
    else:
        rows = [
            [f"{key}={value}", str(one.gain), percent(one.win_gain), verdict_among(one, len(found))]
            for (key, value), one in found.items()
        ]
        yield columns([["setting", "points a round gained (95% interval)", "games won", "verdict"], *rows])
        games = next(iter(found.values())).games_each
        yield f"Each played the same {games:,} games as {lab.players[0]}, {table_sentence(lab.players[1:])}."
        if len(swept) > 1:
            yield from lab.report.findings
    if out:
        page = lab.save(out)
        if not args.json:
            yield f"Report: {page}"
