"""From a card's file to what its player needs."""

import functools
from pathlib import Path
from typing import Any, TypeVar

from ..formats import parsing
from ..formats.card import CardFile, Jokers, Line, Ties
from ..formats.parsing import located
from ..game.cards import MAX_VALUE
from ..view.conditions import read_condition
from ..view.context import NOTE_CHARACTERS
from ..view.vocabulary import with_values
from . import card_player
from .joker_ways import WAYS
from .strategies import Strategy, built_in

L = TypeVar("L", bound=Line)


def worded_line(line: L) -> L:
    """A line whose condition is checked, with a sentence from that if it has none."""
    with located("when"):
        condition = read_condition(line.when)
    return line.model_copy(update={"say": line.say or f"Make a move where {condition.words()}."})


def worded_jokers(jokers: Jokers, top: int = MAX_VALUE) -> Jokers:
    with located("way"):
        way = parsing.one_of(jokers.way, WAYS)
    return Jokers(say=jokers.say or with_values(WAYS[way], top), way=way)


def worded_ties(ties: Ties) -> Ties:
    for number, entry in enumerate(ties.order, 1):
        with located(f"order, entry {number}"):
            read_condition(entry)
    if ties.say or not ties.order:
        return ties
    return Ties(say=f"Between moves that fit, take the lowest {', then '.join(ties.order)}."[:1000], order=ties.order)


def worded(card: CardFile) -> CardFile:
    """The same card with all its parts checked, and a sentence for each."""
    lines = []
    for number, line in enumerate(card.lines, 1):
        with located(f"lines, entry {number}"):
            lines.append(worded_line(line))
    with located("jokers"):
        jokers = worded_jokers(card.jokers)
    with located("ties"):
        return card.model_copy(update={"jokers": jokers, "lines": tuple(lines), "ties": worded_ties(card.ties)})


def read_card(path: Path) -> CardFile:
    return worded(CardFile.read(parsing.parse_toml(parsing.read_text(path))))


def notes_of(card: CardFile) -> list[str]:
    """A note for each line, and then one for the jokers. Lines that begin alike are told apart by their numbers."""
    said = [line.say[:NOTE_CHARACTERS] for line in card.lines]
    numbered = [f"{number}. {say}" if said.count(say) > 1 else say for number, say in enumerate(said, 1)]
    return [*numbered, card.jokers.say]


def card_parameters(card: CardFile) -> dict[str, Any]:
    conditions = [line.when for line in card.lines]
    return card_player.parameters_of(list(WAYS).index(card.jokers.way), conditions, card.ties.order, notes_of(card))


@functools.cache
def card_strategy() -> Strategy:
    return built_in("the card's player", card_player.choose_move, card_player.choose_jokers, {"skip": 0})
