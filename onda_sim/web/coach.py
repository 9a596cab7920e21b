"""The judge's help at the table: a hint, a warning after a blunder, a round's review, and advice on a position."""

import functools
from typing import Any

from ..analysis.advice import Advice
from ..analysis.review.pricing import ROLLOUTS_A_DECISION, has_choice, price, quick_advice
from ..analysis.review.report import drawn_price, drawn_round, drawn_summary
from ..analysis.review.rounds import review_round, summarize_seat
from ..analysis.review.scenes import drawn_choice
from ..engine.stepping import Game
from ..files import STRATEGIES
from ..formats.notation import choice_json
from ..formats.position import Position
from ..formats.rules import Rules
from ..game.moves import Packed
from ..game.state import Observation
from ..jobs.rollouts import Rollouts
from ..playbook.sheet import Playbook, read_sheet
from ..players.bots import Bot
from .practice import PERSON, PracticeGame

_HINT_ROLLOUTS, _HINTS = 18_000, 3
_ADVICE_ROLLOUTS, _PIECES_OF_ADVICE = 40_000, 6
_SPARES = 3
_USUAL_HAND = 12


def _within_time(rollouts: int, observation: Observation) -> int:
    """A larger hand has more moves to play out, and each takes longer to choose."""
    return int(rollouts * min(_USUAL_HAND / observation.rules.hand_size, 1) ** 2)


def _drawn_advice(advice: Advice) -> dict[str, Any]:
    return {
        "move": choice_json(advice.choice),
        **drawn_choice(advice.choice),
        "margin": advice.margin.value,
        "win": advice.win.value,
        "loss": advice.loss.value,
        "close": advice.loss.low <= 0,
    }


def _best_few(judge: Rollouts, observation: Observation, rules: Rules, budget: int, count: int) -> list[dict[str, Any]]:
    """Of choices that differ only in which joker they spend, the better stands for both."""
    distinct: dict[tuple[int, int], Advice] = {}
    for one in quick_advice(judge, observation, rules, _within_time(budget, observation), count + _SPARES):
        distinct.setdefault(one.choice[:2], one)
    return [_drawn_advice(one) for one in distinct.values()][:count]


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


def hint(judge: Rollouts, game: PracticeGame) -> list[dict[str, Any]]:
    return _best_few(judge, game.own_position()[0], game.rules, _HINT_ROLLOUTS, _HINTS)


def warning(judge: Rollouts, game: PracticeGame, choice: Packed) -> dict[str, Any] | None:
    """It prices the choice just as the round's review will."""
    observation, _ = game.own_position()
    if not has_choice(observation):
        return None
    found = price(judge.for_decision(*game.place), observation, game.rules, choice, ROLLOUTS_A_DECISION)
    return {"choice": drawn_choice(choice), **drawn_price(found)} if found.grade == "blunder" else None


def round_review(judge: Rollouts, game: PracticeGame, number: int) -> dict[str, Any]:
    review = review_round(judge, game.finished_round(number), PERSON, ROLLOUTS_A_DECISION)
    game.note_loss(number, sum(found.gap.value for _, found in review.priced))
    return drawn_round(review) | {"names": game.names, "summary": drawn_summary(summarize_seat([review], PERSON))}


def advice(judge: Rollouts, position: Position, rules: Rules) -> dict[str, Any]:
    choices = _best_few(judge, position.observation, rules, _ADVICE_ROLLOUTS, _PIECES_OF_ADVICE)
    return {"choices": choices, "assumed": position.assumed}
