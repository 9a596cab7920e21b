"""Cards and moves as text and as JSON."""

import re
from typing import Any, NamedTuple

from ..errors import InputError, shorten
from ..game.cards import MAX_VALUE, add, card, lowest_card, remove, suit_of, value_of
from ..game.moves import LAY_JOKERS, Action, Packed, action_of, length_of, low_of, shape_of, take_of
from ..game.options import MAX_CARDS
from ..game.patterns import MAX_PATTERN_CARDS, Shape, counts_of
from .patterns import pattern_json, values_text

_CARD = re.compile(r"[\s,;]*([0-9]{1,4})\s*([ab])[\s,;]*", re.IGNORECASE)
_UNKNOWN_SUIT = re.compile(r"(?<![^\s,;])([0-9]{1,4})(?:\?|(?![^\s,;]|\s*[ab]))[\s,;]*", re.IGNORECASE)


class Face(NamedTuple):
    """A card as someone saw it."""

    value: int
    suit: int | None  # None if it was not noted

    def could_be(self, other: "Face") -> bool:
        return self.value == other.value and (self.suit == other.suit or None in (self.suit, other.suit))


def card_name(one_card: int) -> str:
    return f"{value_of(one_card)}{'ab'[suit_of(one_card)]}"


def card_names(cards: int) -> list[str]:
    names = []
    while first := lowest_card(cards):
        names.append(card_name(first))
        cards = remove(cards, first)
    return names


def cards_text(cards: int) -> str:
    return " ".join(card_names(cards))


def add_checked(cards: int, more: int) -> int:
    """`add`, refusing a third copy."""
    while first := lowest_card(more):
        if add(cards, first) == cards:
            raise InputError(f"the deck has only two copies of {card_name(first)}, and this makes three")
        cards, more = add(cards, first), remove(more, first)
    return cards


def parse_cards(given: Any, values: int = MAX_VALUE) -> int:
    """A list of cards, or cards as people type them: `7A 7b, 12a`."""
    parts = given if isinstance(given, list | tuple) else [given]
    if len(parts) > MAX_CARDS:
        raise InputError(f"{len(parts)} cards are more than the deck has")
    cards = 0
    for part in parts:
        if not isinstance(part, str):
            raise InputError(f'{shorten(part)} is not a card. Write a value and a suit, as in "7a" or "12b"')
        rest = part.strip()
        while rest:
            found = _CARD.match(rest)
            if not found:
                wrong = shorten(rest.split()[0])
                raise InputError(f"{wrong} is not a card. Write a value and the suit a or b, as in 7a or 12b")
            if not 1 <= int(found[1]) <= values:
                raise InputError(f"there is no card {found[1]}{found[2]}: values go from 1 to {values}")
            cards = add_checked(cards, card(int(found[1]), "ab".index(found[2].lower())))
            rest = rest[found.end() :]
    return cards


def face_name(face: Face) -> str:
    return f"{face.value}{'?' if face.suit is None else 'ab'[face.suit]}"


def faces_of(cards: int) -> list[Face]:
    return [Face(int(name[:-1]), "ab".index(name[-1])) for name in card_names(cards)]


def parse_with_bare_values(given: Any, values: int, most_bare: int = MAX_CARDS) -> tuple[int, list[int]]:
    """As `parse_cards`, but `7?` or a bare `7` is a 7 whose suit is unknown. Those values come second."""
    parts = given if isinstance(given, list | tuple) else [given]
    parts = [str(part) if type(part) is int and 0 <= part < 1000 else part for part in parts]
    bare = [int(value) for part in parts if isinstance(part, str) for value in _UNKNOWN_SUIT.findall(part)]
    if len(bare) > most_bare:
        raise InputError(f"{len(bare)} cards are more than the {most_bare} that there can be")
    for value in bare:
        if not 1 <= value <= values:
            raise InputError(f"there is no card {value}: values go from 1 to {values}")
    rest = [_UNKNOWN_SUIT.sub("", part).strip(" ,;") if isinstance(part, str) else part for part in parts]
    return parse_cards(rest, values), bare


def parse_faces(given: Any, values: int = MAX_VALUE) -> tuple[Face, ...]:
    """The cards of one move."""
    suited, bare = parse_with_bare_values(given, values, MAX_PATTERN_CARDS)
    return (*faces_of(suited), *(Face(value, None) for value in bare))


def counted(count: int, thing: str) -> str:
    return f"{count} {thing}" if count == 1 else f"{count} {thing}s"


def formation_json(code: int) -> dict[str, Any]:
    return {**pattern_json(counts_of(code)), "low": low_of(code)}


def move_json(move: Packed) -> dict[str, Any]:
    code, cards, spent = move
    if action_of(code) == Action.PASS:
        return {"action": "pass"}
    action = Action(action_of(code)).name.lower()
    if length_of(code) == 0:
        return {"action": action, "take": card_name(take_of(code))}
    plain = {"action": action, **formation_json(code), "cards": card_names(cards), "jokers": card_names(spent)}
    return {**plain, "take": card_name(take_of(code))} if take_of(code) else plain


def formation_text(code: int) -> str:
    shape, length, low = shape_of(code), length_of(code), low_of(code)
    if shape == Shape.PATTERN:
        return f"pattern {values_text(counts_of(code), low)}"
    if shape == Shape.RUN:
        return f"run {low}-{low + length - 1}"
    return f"single {low}" if length == 1 else f"{('two', 'three', 'four')[length - 2]} {low}s"


def move_text(move: Packed) -> str:
    code, cards, spent = move
    if code < 0:
        return "no move"
    if action_of(code) == Action.PASS:
        return "pass"
    action = f"turn (take {card_name(take_of(code))})" if take_of(code) else Action(action_of(code) & 3).name.lower()
    if length_of(code) == 0:
        return f"{action} without a play"
    parts = card_names(cards) + [f"joker({name})" for name in card_names(spent)]
    return f"{action} {formation_text(code)}: {' '.join(parts)}"


def choice_json(choice: Packed) -> dict[str, Any]:
    return {"action": "jokers", "jokers": card_names(choice[1])} if choice[0] == LAY_JOKERS else move_json(choice)


def choice_text(choice: Packed) -> str:
    return f"lay down {cards_text(choice[1])}" if choice[0] == LAY_JOKERS else move_text(choice)
