"""`onda moves` and `onda advise`."""

from __future__ import annotations

import argparse
import json
import re
import sys
from argparse import Namespace
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

from ..errors import InputError, shorten
from .flags import USUAL, Commands
from .shared import Output, columns, settings_of, typed_command, whole_flag

if TYPE_CHECKING:
    from ..coach.advice import Advice, Ranking
    from ..coach.positions import Placed
    from ..formats.position import Position
    from ..formats.rules import Rules
    from ..formats.settings import Settings
    from ..game.state import Observation


class _Once(argparse.Action):
    """For a fact of the position, where a second value would contradict the first."""

    def __call__(self, parser: argparse.ArgumentParser, found: Any, value: Any, flag: str | None = None) -> None:
        if getattr(found, self.dest) not in (None, value):
            parser.error(f"{flag} is given twice")
        setattr(found, self.dest, value)


def declare_playing_on(parser: argparse.ArgumentParser) -> None:
    """Add the flags that say who plays the imagined deals out."""
    usual = "expert:to_win=false"
    parser.add_argument("--opponents", metavar="NAME", default=usual, help=f"how the others play on (default: {usual})")
    parser.add_argument(
        "--player", metavar="NAME", default=usual, help=f"how the one who chooses plays on (default: {usual})"
    )
    parser.add_argument(
        "--chosen-jokers",
        action=argparse.BooleanOptionalAction,
        default=True,
        help="guess the others' jokers as they would choose them, rather than at random (default: yes)",
    )


def declare(command: Commands) -> None:
    moves = command("moves", moves_command, "list the legal moves of each position", *USUAL)
    moves.add_argument("file", metavar="FILE", help="positions as JSON; - is stdin")

    advise = command("advise", advise_command, "rank the moves, or the joker choices, of a position", *USUAL)
    advise._negative_number_matcher = re.compile(r"-\d")  # or argparse takes the scores -3,-5 for a flag
    advise.add_argument(
        "file",
        metavar="FILE",
        nargs="?",
        help="positions or recorded rounds as JSON; - is stdin. Or use the flags below",
    )
    declare_playing_on(advise)
    advise.add_argument(
        "--for",
        dest="goal",
        metavar="margin|win",
        help="rank by points or by the chance to win (default: as a hint does)",
    )
    advise.add_argument("--top", metavar="N", default="10", help="how many choices to print for people (default: 10)")

    typed = advise.add_argument_group("a position as flags (a list that is repeated adds up)")
    for flag, metavar, count, meaning in (
        ("--hand", "CARDS", "+", "as in '7a 7b 12a'; a whole deal asks for the joker choice"),
        ("--jokers", "CARDS", "*", "your jokers' faces"),
        ("--table", "CARDS", "+", "what lies there, as in '8a 9b', '8 9', or '8a 9j' with a joker; omit to lead"),
        ("--others", "H+J,..", "+", "cards+jokers from the next seat on, p if passed, :CARD if shown: 5+2,3+0p,7+1:4a"),
        ("--seen", "CARDS", "*", "every card played face up this round; suits may be left off"),
        ("--scores", "N,..", "+", "the totals before this round: yours, and then those of --others"),
    ):
        typed.add_argument(flag, metavar=metavar, nargs=count, action="extend", help=meaning)
    for flag, metavar, meaning in (
        ("--tide", "high|low", "default: high"),
        ("--bomb", "LETTER", "the top bomb card (default: A)"),
        ("--round", "N", "from 0 (default: 0)"),
        ("--leader", "N", "who led this round's first trick: 0 is you, 1 the next seat (default: 0)"),
    ):
        typed.add_argument(flag, metavar=metavar, action=_Once, help=meaning)
    typed.add_argument("--turned", action="store_true", default=None, help="the tide was turned in this trick")
    typed.add_argument("--bombed", action="store_true", default=None, help="a bomb was played in this trick")

    recorded = advise.add_argument_group("a position from recorded rounds (with --round; default: where play stopped)")
    recorded.add_argument("--game", metavar="N", action=_Once, help="from 0")
    recorded.add_argument("--move", metavar="N", action=_Once, help="the position before this move, from 1")
    recorded.add_argument("--seat", metavar="N", action=_Once, help="without --move: this seat's joker choice")


class _Asked(NamedTuple):
    heading: str  # empty for the only position
    position: Position
    rules: Rules


def moves_command(args: Namespace) -> Output:
    from ..coach.choices import legal_choices
    from ..coach.positions import read_positions, tables_of
    from ..formats.notation import move_json, move_text
    from ..formats.position import read_own_position

    rules, positions = settings_of(args).game_rules, read_positions(args.file)
    for (place, _), table in zip(positions, tables_of(positions, read_own_position, rules), strict=True):
        moves = legal_choices(table)
        if args.json:
            yield json.dumps([move_json(move) for move in moves])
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


def _add_scores(position: dict[str, Any], typed: list[str]) -> None:
    own, *scores = " ".join(typed).replace(",", " ").split() or ["0"]
    others = position.get("others", [])
    if len(scores) != len(others):
        raise InputError(f"--scores: give yours, and then one for each of the {len(others)} in --others")
    position["score"] = own
    for other, score in zip(others, scores, strict=True):
        other["score"] = score


def _typed_position(args: Namespace) -> dict[str, Any]:
    from ..formats.position_file import WholePosition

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
    from ..coach.playouts import is_clear_win_gain
    from ..formats.notation import choice_text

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
    from ..coach.advice import GOALS
    from ..formats.notation import choice_text, counted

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


def _set_scores(observation: Observation, typed: list[str]) -> None:
    from ..formats import parsing

    scores, players = " ".join(typed).replace(",", " ").split(), observation.rules.players
    if len(scores) != players:
        raise InputError(f"--scores: give yours, and then one for each of the {players - 1} others in playing order")
    for place, score in enumerate(scores):
        with parsing.located("--scores"):
            observation.scores[(observation.now.seat + place) % players] = parsing.score(score)


def _position_from_record(args: Namespace, records: list[Placed], settings: Settings) -> _Asked:
    from ..coach.positions import assumed_of_round, recorded_position
    from ..engine.replaying import replay_records
    from ..formats.parsing import located
    from ..formats.position import Position
    from ..formats.settings import MAX_GAMES
    from ..game.options import MAX_PLAYERS
    from ..game.state import MAX_MOVES

    limits = {"game": (0, MAX_GAMES), "round": (0, 99), "move": (1, MAX_MOVES), "seat": (0, MAX_PLAYERS - 1)}
    picked = {name: None if getattr(args, name) is None else whole_flag(args, name, *limits[name]) for name in limits}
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
        _set_scores(observation, args.scores)
        recorded.scores_known = True
    assumed = assumed_of_round(recorded)
    if not recorded.scores_known:
        assumed.append("Give their scores with --scores: yours, and then the others' in playing order.")
    return _Asked("", Position(observation, assumed, recorded.scores_known), recorded.written.rules)


def _positions_asked(args: Namespace, settings: Settings) -> Iterable[_Asked]:
    from ..coach.positions import read_positions, tables_of
    from ..formats.position import read_position
    from ..formats.records import is_record

    positions = read_positions(args.file) if args.file else []
    typed = _typed_position(args)
    if positions and is_record(positions[0][1]) and set(typed) <= {"round"}:
        return [_position_from_record(args, positions, settings)]
    if args.scores is not None:
        _add_scores(typed, args.scores)
    if bool(typed) == bool(args.file):
        raise InputError("give either a position FILE or a position as flags, starting with --hand")
    if any(getattr(args, name) is not None for name in ("game", "move", "seat")):
        raise InputError("--game, --move and --seat pick a decision from a FILE of recorded rounds")
    positions, rules = positions or [("the position", typed)], settings.game_rules
    return (
        _Asked(f"{place}:" if len(positions) > 1 else "", position, rules)
        for (place, _), position in zip(positions, tables_of(positions, read_position, rules), strict=True)
    )


def advise_command(args: Namespace) -> Output:
    from ..coach.positions import Adviser, PlayingOn

    settings, top = settings_of(args), whole_flag(args, "top", 1, 10**6)
    positions = _positions_asked(args, settings)
    playing_on = PlayingOn.load(args.player, args.opponents, args.chosen_jokers, typed_command(args))
    adviser = Adviser(playing_on, settings, args.goal)
    for heading, position, rules in positions:
        ranking = adviser.rank(position, rules)
        for sentence in position.assumed:
            print(f"{heading} {sentence}".strip(), file=sys.stderr)
        if args.json:
            yield json.dumps([one.to_json() for one in ranking.advice])
        else:
            assumes = adviser.judge.knowing(position.scores_known).assumes
            yield "\n".join(filter(None, [heading, _advice_text(ranking, top, assumes)]))
