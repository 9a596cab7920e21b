"""`onda moves` and `onda advise`."""

import re
import sys
from argparse import Namespace
from collections.abc import Iterable
from typing import Any

from ..coach.advice import GOALS, Advice, Ranking
from ..coach.choices import legal_choices
from ..coach.playouts import is_clear_win_gain
from ..coach.positions import Adviser, Placed, PlayingOn, assumed_of_round, read_positions, recorded_position, tables_of
from ..engine.replaying import replay_records
from ..errors import InputError, shorten
from ..formats import parsing
from ..formats.notation import choice_text, counted, move_json, move_text
from ..formats.parsing import located
from ..formats.position import Position, read_own_position, read_position
from ..formats.position_file import WholePosition
from ..formats.records import is_record
from ..formats.rules import Rules
from ..formats.settings import MAX_GAMES, Settings
from ..game.options import MAX_PLAYERS
from ..game.state import MAX_MOVES
from .shared import Output, columns, settings_of, typed_command, whole_flag

Asked = tuple[str, Position, Rules]  # first a heading, which is empty for the only position


def moves_command(args: Namespace) -> Output:
    rules, positions = settings_of(args).game_rules, read_positions(args.file)
    for (place, _), table in zip(positions, tables_of(positions, read_own_position, rules), strict=True):
        moves = legal_choices(table)
        if args.json:
            yield [move_json(move) for move in moves]
        else:
            yield "\n  ".join([f"{place}: {len(moves)} legal", *map(move_text, moves)])


def _typed_other(text: str) -> dict[str, Any]:
    found = re.fullmatch(r"([0-9]{1,3})(?:\+([0-9]))?(p|passed)?((?::[0-9]{1,2}[ab])*)", text.lower())
    if not found:
        raise InputError(
            f"--others: {shorten(text)} should be cards+jokers, with p for passed and a colon before each card "
            "shown in a turn, as in 5+2, 3+0p or 4+1:7a"
        )
    shown = found[4].split(":")[1:]
    return {"hand": int(found[1]), "jokers": int(found[2] or 0), "passed": bool(found[3]), "shown": shown}


def _typed_scores(args: Namespace, others: int) -> list[int]:
    scores = " ".join(args.scores).replace(",", " ").split() or ["0"]
    with located("--scores"):
        if len(scores) != others + 1:
            raise InputError(f"give yours, and then one for each of the {others} others in playing order")
        return list(map(parsing.score, scores))


def _typed_position(args: Namespace) -> dict[str, Any]:
    position: dict[str, Any] = {
        key: " ".join(value) if isinstance(value, list) else value
        for key in WholePosition.model_fields
        if (value := getattr(args, key, None)) is not None
    }
    if "others" in position:
        position["others"] = [_typed_other(one) for one in position["others"].replace(",", " ").split()]
    return position


def _verdicts(ranked: list[Advice], for_win: bool) -> list[str]:
    """Why the first is best, whether another is better in some way, and the card's second opinion."""
    numbered = list(enumerate(ranked, 1))
    lines = [f"Why 1 and not {place}? {one.why}" for place, one in numbered if one.why][:1]
    place, surest = max(numbered, key=lambda entry: entry[1].win.value if entry[1].win else 0)
    if surest.win_loss and is_clear_win_gain(surest.win_loss.times(-1)):
        more = f"{-surest.win_loss.value:.0%} more of the games"
        lines.append(f"But {place} ({choice_text(surest.choice)}) wins {more}. See --for win.")
    place, richest = min(numbered, key=lambda entry: entry[1].loss.high)
    if richest.loss.high < 0:
        more = f"{-richest.loss.value:.2f} more points"
        lines.append(f"But {place} ({choice_text(richest.choice)}) makes {more} in these deals. See --for margin.")
    for one in ranked[1:]:
        if one.is_checklists:
            loss = one.win_loss if one.win_loss and for_win else one.loss
            cost = f"costs {loss.value:.1%} of wins" if for_win else f"costs {loss.value:.2f} points"
            verdict = "is about as good" if loss.low <= 0 else cost
            lines.append(f"Second opinion: the checklist says “{choice_text(one.choice)}”, which {verdict}.")
    return lines


def _advice_text(ranking: Ranking, top: int, assumes: str) -> str:
    ranked, for_win = ranking.advice, ranking.goal == GOALS["win"]
    rows = [["", "choice", "margin", "own points", "wins", "loss (95% interval)", ""]]
    for place, one in enumerate(ranked[:top], 1):
        loss = one.win_loss if one.win_loss and for_win else one.loss
        form = "{:z.1%} ({:z.1%} to {:z.1%})" if for_win else "{:z.2f} ({:z.2f} to {:z.2f})"
        figures = [f"{one.margin.value:+.2f}", f"{one.score:.2f}", f"{one.win.value:.1%}" if one.win else "-"]
        if place == 1:
            verdict = ["best", ""]
        else:
            verdict = [form.format(loss.value, loss.low, loss.high), "too close to call" if loss.low <= 0 else ""]
        rows.append([str(place), choice_text(one.choice), *figures, *verdict])
    best = ranked[0]
    lines = [
        columns(rows),
        *_verdicts(ranked, for_win),
        "",
        f"Margin: your points this round less the others' mean; the best has {best.margin}.",
        f"Wins: your chance to win the game. Loss: the {'chance' if for_win else 'margin'} that a choice gives up "
        f"against the best, in the same imagined deals (up to {best.margin.n:,}).",
        assumes,
    ]
    if len(ranked) > top:
        lines.append(f"Not shown: {counted(len(ranked) - top, 'weaker choice')} (--top).")
    return "\n".join(lines)


def _position_from_record(args: Namespace, records: list[Placed], settings: Settings) -> Asked:
    limits = {"game": (0, MAX_GAMES), "round": (0, 99), "move": (1, MAX_MOVES), "seat": (0, MAX_PLAYERS - 1)}
    picked = {name: whole_flag(args, name, *limits[name]) for name in limits}
    matching = [
        (place, one)
        for (place, _), one in zip(records, replay_records(records, settings.rules), strict=True)
        if picked["game"] in (None, one.written.game) and picked["round"] in (None, one.written.number)
    ]
    if picked["move"] is None and picked["seat"] is None:
        matching = [(place, one) for place, one in matching if not one.finished] or matching
    if len(matching) != 1:
        raise InputError(f"{args.file}: {len(matching)} of its rounds fit. Pick one with --game N and --round N")
    place, recorded = matching[0]
    with located(place):
        observation = recorded_position(recorded, picked["move"], picked["seat"])
    if args.scores is not None:
        if recorded.scores_known:
            raise InputError("--scores: the record gives the scores already")
        for after, score in enumerate(_typed_scores(args, len(recorded.seats) - 1)):
            observation.scores[(observation.now.seat + after) % len(recorded.seats)] = score
        recorded.scores_known = True
    assumed = assumed_of_round(recorded)
    if not recorded.scores_known:
        assumed.append("Give their scores with --scores: yours, and then the others' in playing order.")
    return "", Position(observation, assumed, recorded.scores_known), recorded.written.rules


def _positions_asked(args: Namespace, settings: Settings) -> Iterable[Asked]:
    positions = read_positions(args.file) if args.file else []
    typed = _typed_position(args)
    if positions and is_record(positions[0][1]) and set(typed) <= {"round"}:
        return [_position_from_record(args, positions, settings)]
    if args.scores is not None:
        seats = [typed, *typed.get("others", [])]
        for seat, score in zip(seats, _typed_scores(args, len(seats) - 1), strict=True):
            seat["score"] = score
    if bool(typed) == bool(args.file):
        raise InputError("give either a position FILE or a position as flags, starting with --hand")
    if any(getattr(args, name) is not None for name in ("game", "move", "seat")):
        raise InputError("--game, --move and --seat pick a decision from a FILE of recorded rounds")
    positions, rules = positions or [("the position", typed)], settings.game_rules
    return (
        (f"{place}:" if len(positions) > 1 else "", position, rules)
        for (place, _), position in zip(positions, tables_of(positions, read_position, rules), strict=True)
    )


def advise_command(args: Namespace) -> Output:
    settings, top = settings_of(args), whole_flag(args, "top", 1, 10**6)
    positions = _positions_asked(args, settings)
    playing_on = PlayingOn.load(args.player, args.opponents, args.chosen_jokers, typed_command(args))
    adviser = Adviser(playing_on, settings, args.goal)
    for heading, position, rules in positions:
        ranking = adviser.rank(position, rules)
        for sentence in position.assumed:
            print(f"{heading} {sentence}".strip(), file=sys.stderr)
        if args.json:
            yield [one.to_json() for one in ranking.advice]
        else:
            assumes = adviser.judge.knowing(position.scores_known).assumes
            yield "\n".join(filter(None, [heading, _advice_text(ranking, top, assumes)]))
