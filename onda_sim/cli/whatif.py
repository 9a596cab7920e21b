"""`onda whatif`."""

import json
from argparse import Namespace

from .flags import USUAL, Commands
from .shared import Output, columns, percent, settings_of, typed_command


def declare(command: Commands) -> None:
    job = "what a player gains when held to a condition, over itself left free"
    whatif = command("whatif", whatif_command, job, *USUAL, "--precision")
    whatif.add_argument("player", metavar="PLAYER", nargs="?", default="expert", help="default: %(default)s")
    policy = whatif.add_mutually_exclusive_group(required=True)
    policy.add_argument(
        "--never",
        metavar="COND",
        action="append",
        help="hide the moves that fit, as in \"action == 'turn' and hand_cards > 5\"; `onda list` has the facts",
    )
    policy.add_argument("--always", metavar="COND", action="append", help="where some move fits, hide all others")
    whatif.add_argument("--opponents", metavar="C,..", help="the other seats, as typed (default: three of PLAYER)")
    whatif.add_argument("--table-size", metavar="N", help="repeat the opponents to fill a table of N")


def whatif_command(args: Namespace) -> Output:
    from ..errors import InputError
    from ..lab.comparing import comparison_json
    from ..lab.lab import lab_against

    condition, *more = args.never or args.always
    if more:
        raise InputError("give one condition. Join several with `or` or `and`.")
    lab = lab_against(args.player, args.opponents, args.table_size, settings_of(args), command=typed_command(args))
    policy = {"never" if args.never else "always": condition}
    found = lab.but(share=2).whatif(**policy)  # each of the two plays --games games
    player, changed = lab.players[0], found.changed
    if args.json:
        table = {"player": player, **policy, "opponents": list(lab.players[1:])}
        often = {"changed": changed.value, "changed_ci": [changed.low, changed.high]}
        yield json.dumps({**table, **comparison_json(found), **often, "changed_a_round": found.changed_a_round.value})
        return
    names = ("held", "free")
    rows = [
        [name, str(one.margin), f"{one.win_rate.value:.1%}"] for name, one in zip(names, found.players, strict=False)
    ]
    difference = ["difference", str(found.gain), percent(found.win_gain)]
    yield f"{player}, held to a condition. {found.words}"
    yield columns([["", "margin a round (95% interval)", "games won"], *rows, difference])
    verdict = {1: "gains points", 0: "makes no clear difference", -1: "loses points"}[found.gain.sign()]
    yield (
        f"That {verdict}. The condition changes {changed.value:.1%} of its moves, or "
        f"{found.changed_a_round.value:.2f} a round. Each played the same {found.games_each:,} games against "
        f"{', '.join(lab.players[1:])}. Margin: own points less the others' mean."
    )
