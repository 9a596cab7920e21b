"""The judge's help at the table: a hint, a warning after a blunder, a round's review, and advice on a position."""

import functools
from typing import Any

from ..analysis.judge import Judge, has_choice
from ..analysis.review.drawing import drawn_hint, drawn_price, drawn_round, drawn_summary
from ..analysis.review.rounds import review_round, summarize_seat
from ..analysis.review.scenes import drawn_choice
from ..engine.stepping import Game
from ..files import STRATEGIES
from ..formats.position import Position
from ..formats.rules import Rules
from ..game.moves import Packed
from ..playbook.sheet import Playbook, read_sheet
from ..players.bots import Bot
from .practice import PERSON, PracticeGame

_HINTS, _PIECES_OF_ADVICE = 3, 6


@functools.cache
def _playbook() -> Playbook:
    return read_sheet(STRATEGIES / "playbook.py")


def playbook_view(game: Game, player: Bot) -> dict[str, Any]:
    """The playbook's own choice, and the lines that favour it over the best of the other moves."""
    playbook, choice = _playbook(), game.ask(player)
    if game.choosing_jokers:
        lines = [line for line in playbook.lines if line.lays_jokers]
    else:
        view = game.view()
        own = playbook.points(view, choice)  # type: ignore[arg-type]
        others = [playbook.points(view, move) for move in view.cheapest_moves()]
        rival = max((points for points in others if points != own), key=sum, default=own)
        lead = {line: mine - theirs for line, mine, theirs in zip(playbook.lines, own, rival, strict=True)}
        lines = sorted((line for line in lead if lead[line] > 0), key=lambda line: -lead[line])[:2]
    return {
        "choice": drawn_choice(choice._as_choice()),
        "counted": not game.choosing_jokers,
        "lines": [{"number": line.number, "text": line.text} for line in lines],
    }


def hint(judge: Judge, game: PracticeGame) -> list[dict[str, Any]]:
    return drawn_hint(judge.hint(game.own_position()[0], game.rules, _HINTS))["choices"]


def warning(judge: Judge, game: PracticeGame, choice: Packed) -> dict[str, Any] | None:
    """It prices the choice just as the round's review will."""
    observation, _ = game.own_position()
    if not has_choice(observation):
        return None
    found = judge.price(observation, game.rules, choice)
    return {"choice": drawn_choice(choice), **drawn_price(found)} if found.grade == "blunder" else None


def round_review(judge: Judge, game: PracticeGame, number: int) -> dict[str, Any]:
    review = review_round(judge, game.finished_round(number), PERSON)
    game.note_loss(number, review.cost(PERSON))
    return drawn_round(review) | {"names": game.names, "summary": drawn_summary(summarize_seat([review], PERSON))}


def advice(judge: Judge, position: Position, rules: Rules) -> dict[str, Any]:
    choices = drawn_hint(judge.hint(position.observation, rules, _PIECES_OF_ADVICE))["choices"]
    return {"choices": choices, "assumed": position.assumed}
