"""`onda compare`, `onda sweep` and `onda whatif`."""

from __future__ import annotations

import json
from argparse import Namespace
from pathlib import Path

from ..errors import InputError, shorten
from .flags import CONTEST, Commands
from .shared import Output, columns, comparison_text, lab_against, percent, table_sentence


def declare(command: Commands) -> None:
    job = "what A gains over B in the same seat, on the same deals"
    compare = command("compare", compare_command, job, *CONTEST, "--debug")
    compare.add_argument("player", metavar="A")
    compare.add_argument("instead_of", metavar="B", help="also the opponents, unless --opponents names them")

    job = "the same for each value of a parameter, against its default"
    sweep = command("sweep", sweep_command, job, *CONTEST, "--debug")
    sweep.add_argument("strategy", metavar="STRATEGY")
    sweep.add_argument("values", metavar="KEY=V1,V2,..", nargs="+", help="1..4 is 1,2,3,4; several keys are ranked")
    sweep.add_argument(
        "--out", metavar="DIR", help="for the report (default: reports/sweep-KEY or -STRATEGY; none with --json)"
    )

    job = "what a player gains when held to a condition, over itself left free"
    whatif = command("whatif", whatif_command, job, *CONTEST)
    whatif.add_argument("player", metavar="PLAYER", nargs="?", default="expert", help="default: %(default)s")
    policy = whatif.add_mutually_exclusive_group(required=True)
    policy.add_argument(
        "--never",
        metavar="COND",
        action="append",
        help="hide the moves that fit, as in \"action == 'turn' and hand_cards > 5\"; `onda list` has the facts",
    )
    policy.add_argument("--always", metavar="COND", action="append", help="where some move fits, hide all others")


def compare_command(args: Namespace) -> Output:
    lab = lab_against(args, args.instead_of)
    found = lab.but(share=2).compare(args.player, args.instead_of)  # each of the two plays --games games
    first, second = (one.strategy for one in found.players[:2])
    if args.json:
        yield json.dumps({"player": first, "instead_of": second, "opponents": lab.players[1:], **found.to_json()})
        return
    words = {1: "is better than", 0: "is not clearly different from", -1: "is worse than"}[found.gain.sign()]
    verdict = "The two made the very same moves." if found.same_games else f"In points, {first} {words} {second}."
    yield comparison_text(found, (first, second), verdict, lab.players[1:])


def whatif_command(args: Namespace) -> Output:
    condition, *more = args.never or args.always
    if more:
        raise InputError("give one condition. Join several with `or` or `and`.")
    lab, policy = lab_against(args, args.player), {"never" if args.never else "always": condition}
    found = lab.but(share=2).whatif(**policy)
    player, changed = lab.players[0], found.changed
    if args.json:
        table = {"player": player, **policy, "opponents": lab.players[1:]}
        often = {"changed": changed.value, "changed_ci": [changed.low, changed.high]}
        yield json.dumps({**table, **found.to_json(), **often, "changed_a_round": found.changed_a_round.value})
        return
    words = {1: "gains points", 0: "makes no clear difference", -1: "loses points"}[found.gain.sign()]
    often_text = f"{changed.value:.1%} of its moves, or {found.changed_a_round.value:.2f} a round"
    verdict = f"That {words}. The condition changes {often_text}."
    if found.same_games:
        verdict = f"The condition hid no move that {player} would have made, so it changed nothing."
    yield f"{player}, held to a condition: {found.words}"
    yield comparison_text(found, ("held", "free"), verdict, lab.players[1:])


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
    from ..lab.sweeping import verdict_among
    from ..players.bots import split_spec
    from ..report.folder import RunFolder

    swept = _swept(args.values)
    subject = next(iter(swept)) if len(swept) == 1 else Path(split_spec(args.strategy)[0]).stem
    lab = lab_against(args, args.strategy, f"Sweeping {subject}")
    out = args.out or (None if args.json else Path("reports", f"sweep-{plain_name(subject)}"))
    if out:
        RunFolder(Path(out)).check()
    found = lab.sweep_many(swept)
    if args.json:
        for (key, value), one in found.items():
            yield json.dumps({"parameter": key, "value": value, **one.to_json()})
    else:
        rows = [
            [f"{key}={value}", str(one.gain), percent(one.win_gain), verdict_among(one, len(found))]
            for (key, value), one in found.items()
        ]
        yield columns([["setting", "points a round gained (95% interval)", "games won", "verdict"], *rows])
        games = next(iter(found.values())).games_each
        yield f"Each played the same {games:,} games as {lab.players[0]}, {table_sentence(lab.players[1:])}."
        yield from lab.report.findings
    if out:
        page = lab.save(out)
        if not args.json:
            yield f"Report: {page}"
