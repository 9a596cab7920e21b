"""`onda compare`, `onda sweep` and `onda whatif`."""

from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from ..errors import InputError, shorten
from ..formats.parsing import plain_name
from ..lab.lab import Lab, command_lab, table_against
from ..lab.standings import Comparison
from ..lab.sweeping import verdict_among
from ..players.bots import split_spec
from ..report.folder import RunFolder
from .shared import Output, columns, percent, settings_of, table_sentence, typed_command, with_interval


def _lab_against(args: Namespace, player: str, title: str = "A study") -> Lab:
    """The lab in which a player meets the `--opponents`."""
    settings = settings_of(args)
    players = table_against(player, args.opponents, settings.table_size)
    return command_lab(players, settings, typed_command(args), args.debug, title)


def _comparison_text(found: Comparison, names: Sequence[str], verdict: str, opponents: Sequence[str]) -> str:
    """The table of two players who had the same deals, with a verdict below it."""
    two = zip(names, found.players, strict=False)
    rows = [[name, str(one.margin), f"{one.win_rate.value:.1%}"] for name, one in two]
    difference = ["difference", str(found.gain), percent(found.win_gain)]
    return (
        f"{columns([['', 'margin a round (95% interval)', 'games won'], *rows, difference])}\n"
        f"{verdict} Each played the same {found.games_each:,} games {table_sentence(opponents)}. "
        "Margin: own points less the others' mean."
    )


def compare_command(args: Namespace) -> Output:
    lab = _lab_against(args, args.instead_of)
    found = lab.but(share=2).compare(args.player, args.instead_of)  # each of the two plays --games games
    first, second = (one.strategy for one in found.players[:2])
    if args.json:
        yield {"player": first, "instead_of": second, "opponents": lab.players[1:], **found.to_json()}
        return
    words = {1: "is better than", 0: "is not clearly different from", -1: "is worse than"}[found.gain.sign()]
    verdict = "The two made the very same moves." if found.same_games else f"In points, {first} {words} {second}."
    yield _comparison_text(found, (first, second), verdict, lab.players[1:])


def whatif_command(args: Namespace) -> Output:
    condition, *more = args.never or args.always
    if more:
        raise InputError("give one condition. Join several with `or` or `and`.")
    lab, policy = _lab_against(args, args.player), {"never" if args.never else "always": condition}
    found = lab.but(share=2).whatif(**policy)
    player, changed = lab.players[0], found.changed
    if args.json:
        table = {"player": player, **policy, "opponents": lab.players[1:]}
        often = {**with_interval("changed", changed), "changed_a_round": found.changed_a_round.value}
        yield {**table, **found.to_json(), **often}
        return
    words = {1: "gains points", 0: "makes no clear difference", -1: "loses points"}[found.gain.sign()]
    often_text = f"{changed.value:.1%} of its moves, or {found.changed_a_round.value:.2f} a round"
    verdict = f"That {words}. The condition changes {often_text}."
    if found.same_games:
        verdict = f"The condition hid no move that {player} would have made, so it changed nothing."
    yield f"{player}, held to a condition: {found.words}"
    yield _comparison_text(found, ("held", "free"), verdict, lab.players[1:])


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
    swept = _swept(args.values)
    subject = next(iter(swept)) if len(swept) == 1 else Path(split_spec(args.strategy)[0]).stem
    lab = _lab_against(args, args.strategy, f"Sweeping {subject}")
    out = args.out or (None if args.json else Path("reports", f"sweep-{plain_name(subject)}"))
    if out:
        RunFolder(Path(out)).check()
    found = lab.sweep_many(swept)
    if args.json:
        for (key, value), one in found.items():
            yield {"parameter": key, "value": value, **one.to_json()}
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
