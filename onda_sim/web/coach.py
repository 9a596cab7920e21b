"""The judge's help at the table: a hint, a warning after a blunder, a round's review, and advice on a position."""

from ..checklist.fit import FILE_NAME
from ..coach.choices import has_choice
from ..coach.judge import Judge
from ..coach.review.drawing import drawn_hint, drawn_price, drawn_round, drawn_summary
from ..coach.review.rounds import RoundReview, summarize_seat
from ..formats.position import Position
from ..formats.rules import Rules
from ..game.moves import Packed
from ..game.state import Observation
from ..players.bots import Bot
from .saved import Json, SavedGame
from .wording import in_words

_HINTS, _PIECES_OF_ADVICE = 3, 6


def drawn_card(player: Bot) -> Json:
    """The sentences of a card's player, and whether they were fitted to this table."""
    card = player.card
    assert card
    lines = [line.say for line in card.lines]
    return {"jokers": card.jokers.say, "lines": lines, "ties": card.ties.say, "fitted": player.label == FILE_NAME}


def hint(judge: Judge, observation: Observation, rules: Rules, count: int = _HINTS) -> Json:
    """The best choices, with the card that gave the second opinion."""
    assert judge.checklist
    return drawn_hint(judge.hint(observation, rules, count)) | {"card": drawn_card(judge.checklist.me)}


def warning(judge: Judge, game: SavedGame, choice: Packed) -> Json | None:
    """The verdict on a choice if it is a blunder. It has the price that the round's review will give it."""
    observation = game.own_position()
    if not has_choice(observation):
        return None
    price = judge.price(observation, game.rules, choice)
    return drawn_price(price) if price.grade == "blunder" else None


def drawn_review(review: RoundReview, seat: int) -> Json:
    summary = drawn_summary(summarize_seat([review], seat))
    return drawn_round(review) | {"names": review.recorded.names, "summary": summary}


def advice(judge: Judge, position: Position, rules: Rules) -> Json:
    hinted = hint(judge.knowing(position.scores_known), position.observation, rules, _PIECES_OF_ADVICE)
    return hinted | {"assumed": list(map(in_words, position.assumed))}
