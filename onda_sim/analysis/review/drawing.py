"""Hints, prices and reviewed rounds as data for a page to draw."""

import dataclasses
from typing import Any

from ...formats.notation import choice_json
from ..judge import Hint, Option, Price
from .rounds import RoundReview, SeatSummary
from .scenes import drawn_bombs, drawn_choice, open_scene


def _drawn_option(option: Option) -> dict[str, Any]:
    return {
        "move": choice_json(option.choice),
        **drawn_choice(option.choice),
        "margin": option.margin.value,
        "win": option.win.value,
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


def drawn_price(price: Price) -> dict[str, Any]:
    loss, second = price.loss, price.second_opinion
    return {
        "best": None if price.best == price.choice else drawn_choice(price.best),
        "loss": loss.value,
        "loss_ci": [loss.low, loss.high],
        "grade": price.grade,
        "why": price.why,
        "remark": price.remark,
        "plays_to_win": price.plays_to_win,
        "second_opinion": second and drawn_choice(second.choice) | {"loss": second.loss.value, "close": second.close},
    }


def drawn_round(review: RoundReview) -> dict[str, Any]:
    """A step for each choice, and one for the end, with every hand open."""
    recorded, prices = review.recorded, {decision.step: price for decision, price in review.priced}
    steps = []
    for step, state in enumerate(recorded.states()):
        choice = drawn_choice(recorded.choices[step]) if step < len(recorded.choices) else None
        price = drawn_price(prices[step]) if step in prices else None
        steps.append({"scene": open_scene(state), "choice": choice, "price": price})
    return {
        "game": recorded.written.game,
        "round": recorded.written.number,
        "names": recorded.written.players,
        "bombs": drawn_bombs(recorded.written.rules),
        "points": recorded.points if recorded.finished else None,
        "reviewed": sorted({*review.luck, *(decision.seat for decision, _ in review.priced)}),
        "steps": steps,
    }


def drawn_summary(summary: SeatSummary) -> dict[str, Any]:
    return {**dataclasses.asdict(summary), "rest": summary.rest}
