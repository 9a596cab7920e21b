"""Hints, prices and reviewed rounds as data for a page to draw."""

import dataclasses
from typing import Any

from ...engine.replaying import RecordedRound
from ...formats.notation import choice_json
from ...game.moves import LAY_JOKERS
from ...game.state import LAYING_JOKERS
from ..judge import Hint, Option, Price
from .rounds import RoundReview, SeatSummary
from .scenes import drawn_bombs, drawn_choice, open_scene, public_moves


def _drawn_option(option: Option) -> dict[str, Any]:
    return {
        "move": choice_json(option.choice),
        **drawn_choice(option.choice),
        "margin": option.margin.value,
        "win": option.win and option.win.value,
        "loss": option.loss.value,
        "close": option.close,
        "grade": option.grade,
        "why": option.why,
    }


def drawn_hint(hint: Hint) -> dict[str, Any]:
    return {
        "choices": [_drawn_option(option) for option in hint.options],
        "why": hint.why,
        "second_opinion": hint.second_opinion and _drawn_option(hint.second_opinion),
        "assumes": hint.assumes,
    }


def _drawn_second_opinion(second: Price, own: Price) -> dict[str, Any]:
    verdict = {"loss": second.loss.value, "close": second.close, "same": second.choice == own.choice}
    return drawn_choice(second.choice) | verdict


def drawn_price(price: Price) -> dict[str, Any]:
    loss, second = price.loss, price.second_opinion
    return {
        "choice": drawn_choice(price.choice),
        "best": drawn_choice(price.rival) | {"move": choice_json(price.rival)} if price.gap.value > 0 else None,
        "loss": loss.value,
        "loss_ci": [loss.low, loss.high],
        "grade": price.grade,
        "why": price.why,
        "remark": price.remark,
        "plays_to_win": price.plays_to_win,
        "second_opinion": second and _drawn_second_opinion(second, price),
    }


def _seen_choice(recorded: RecordedRound, step: int, seat: int) -> dict[str, Any] | None:
    """The choice at a step, without the faces and suits that only stand in for what one seat's record does not know."""
    if step == len(recorded.choices):
        return None
    if seat in recorded.known:
        return drawn_choice(recorded.choices[step])
    if recorded.choices[step][0] == LAY_JOKERS:
        return drawn_choice((LAY_JOKERS, 0, 0))
    return public_moves(recorded.end.observation, recorded.written.moves)[step - len(recorded.choices)]


def drawn_round(review: RoundReview) -> dict[str, Any]:
    """A step for each choice, and one for the end, with every hand open that the record knows."""
    recorded, prices = review.recorded, {decision.step: price for decision, price in review.priced}
    steps = []
    for step, state in enumerate(recorded.states()):
        now = state.observation.now
        steps.append(
            {
                "scene": open_scene(state, recorded.known, recorded.written.moves),
                "number": None if now.phase == LAYING_JOKERS else now.move_count + 1,
                "choice": _seen_choice(recorded, step, now.seat),
                "price": drawn_price(prices[step]) if step in prices else None,
                "note": recorded.note_at(step) if step < len(recorded.choices) else None,
            }
        )
    return {
        "game": recorded.written.game,
        "round": recorded.written.number,
        "names": recorded.names,
        "bombs": drawn_bombs(recorded.written.rules),
        "points": recorded.points if recorded.finished else None,
        "reviewed": review.seats,
        "focus": review.focus,
        "steps": steps,
    }


def drawn_summary(summary: SeatSummary) -> dict[str, Any]:
    return {**dataclasses.asdict(summary), "rest": summary.rest}
