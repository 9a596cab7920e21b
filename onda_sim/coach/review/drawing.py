"""Hints, prices and reviewed rounds as data for a page to draw."""

from typing import Any

from ...engine.replaying import RecordedRound
from ...game.moves import LAY_JOKERS
from ..judge import Hint, Option, Price
from .rounds import RoundReview, move_number
from .scenes import drawn_bombs, drawn_choice, drawn_offer, open_scene, public_moves


def _drawn_option(option: Option) -> dict[str, Any]:
    figures = {"margin": option.margin.value, "win": option.win and option.win.value, "loss": option.loss.value}
    verdict = {"close": not option.why, "grade": option.grade, "why": option.why}
    return drawn_offer(option.choice) | figures | verdict


def drawn_hint(hint: Hint) -> dict[str, Any]:
    choices, second = list(map(_drawn_option, hint.options)), hint.second_opinion and _drawn_option(hint.second_opinion)
    return {"choices": choices, "why": hint.why, "second_opinion": second, "assumes": hint.assumes}


def drawn_price(price: Price) -> dict[str, Any]:
    loss, second = price.loss, price.second_opinion
    verdict = second and {"loss": second.loss.value, "close": second.close, "same": second.choice == price.choice}
    return {
        "choice": drawn_choice(price.choice),
        "best": drawn_offer(price.rival) if price.gap.value > 0 else None,
        "loss": loss.value,
        "loss_ci": [loss.low, loss.high],
        "grade": price.grade,
        "why": price.why,
        "remark": price.remark,
        "plays_to_win": price.plays_to_win,
        "second_opinion": second and verdict and drawn_choice(second.choice) | verdict,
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
    """A reviewed round, with a step for each choice and one for the end. Every hand that the record knows is open."""
    recorded, prices = review.recorded, {decision.step: price for decision, price in review.priced}
    steps = [
        {
            "scene": open_scene(state, recorded.known, recorded.written.moves),
            "number": move_number(state.observation),
            "choice": _seen_choice(recorded, step, state.observation.now.seat),
            "price": drawn_price(prices[step]) if step in prices else None,
            "note": recorded.note_at(step) if step < len(recorded.choices) else None,
        }
        for step, state in enumerate(recorded.states())
    ]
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
