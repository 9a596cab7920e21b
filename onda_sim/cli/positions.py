"""`onda moves` and `onda advise`."""

import json
import re
import sys
from argparse import Namespace
from typing import Any

from ..errors import InputError, shorten
from ..formats.notation import choice_text, move_json, move_text
from ..formats.parsing import plain_name
from ..formats.position import POSITION_KEYS, read_own_position
from ..jobs.failures import shell_command
from ..study.advice import Advice, legal_choices
from ..study.positions import advice_for, advice_json, read_positions, tables_of
from .shared import Output, columns, settings_of, whole_flag


def moves_command(args: Namespace) -> Output:
    rules, positions = settings_of(args).game_rules, read_positions(args.file)
    for (place, _), table in zip(positions, tables_of(positions, read_own_position, rules), strict=True):
        moves = legal_choices(table)
        if args.json:
            yield json.dumps([move_json(move) for move in moves])
        else:
            yield "\n  ".join([f"{place}: {len(moves)} legal", *map(move_text, moves)])


def _typed_table(text: str) -> dict[str, Any]:
    """Only the values matter, so the suits may be left out."""
    found = re.findall(r"([0-9]{1,2})(?![0-9])\s*[ab]?|([^\s,;-]+)", text.lower())
    values = sorted(int(value) for value, _ in found if value)
    if values and len(values) == len(found):
        if len(set(values)) == 1:
            return {"shape": "set" if len(values) > 1 else "single", "length": len(values), "low": values[0]}
        if values == list(range(values[0], values[-1] + 1)):
            return {"shape": "run", "length": len(values), "low": values[0]}
    raise InputError(f"--table: {shorten(text)} is not a single, set or run. Give each card's value, as in '8 9 10'")


def _typed_other(text: str) -> dict[str, Any]:
    found = re.fullmatch(r"([0-9]{1,3})(?:\+([0-9]))?(p|passed)?", text.lower())
    if not found:
        raise InputError(f"--others: {shorten(text)} should be cards+jokers, with p for passed, as in 5+2 or 3+0p")
    return {"hand": int(found[1]), "jokers": int(found[2] or 0), "passed": bool(found[3])}


def _typed_position(args: Namespace) -> dict[str, Any]:
    position = {
        key: " ".join(value) if isinstance(value, list) else value
        for key in POSITION_KEYS
        if (value := getattr(args, key)) is not None
    }
    if "table" in position:
        position["table"] = _typed_table(position["table"])
    if "others" in position:
        position["others"] = [_typed_other(one) for one in position["others"].replace(",", " ").split()]
    return position


def _advice_text(ranked: list[Advice], top: int) -> str:
    rows = [["", "choice", "margin (95% interval)", "own points", ""]]
    for place, one in enumerate(ranked[:top], 1):
        close = place > 1 and one.margin.high >= ranked[0].margin.low
        rows.append(
            [str(place), choice_text(one.choice), str(one.margin), f"{one.score:.2f}", "too close to call" * close]
        )
    hidden = f" {len(ranked) - top} weaker choices are not shown (--top)." if len(ranked) > top else ""
    return (
        f"{columns(rows)}\nMargin: your points less the others' mean, over {ranked[0].margin.deals:,} imagined "
        f"deals.{hidden}"
    )


def advise_command(args: Namespace) -> Output:
    settings, typed, top = settings_of(args), _typed_position(args), whole_flag(args, "top", 1, 10**6)
    if bool(typed) == bool(args.file):
        raise InputError("give either a position FILE or a position as flags, starting with --hand")
    positions = read_positions(args.file) if args.file else [("the position", typed)]
    advice = advice_for(positions, settings, args.player, args.opponents, args.chosen_jokers, shell_command(args.words))
    if any("others" not in map(plain_name, one) for _, one in positions):
        print("No others are given, so three are assumed, each with as many cards as you.", file=sys.stderr)
    for (place, _), ranked in zip(positions, advice, strict=True):
        yield (
            json.dumps(list(map(advice_json, ranked)))
            if args.json
            else f"{place}:\n" * (len(positions) > 1) + _advice_text(ranked, top)
        )
