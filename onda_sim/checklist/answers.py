"""The answers on the tide and on bombs, each one sentence that is put together from a card's lines."""

from collections.abc import Sequence

from ..formats.card import Line
from ..game.moves import Action
from .library import actions_of

MOST_WORDS = 25
_ALWAYS = "whenever"  # as a clause: the line asks for nothing more


def _wordings(action: Action, clauses: list[str], others_first: bool, like_a_play: bool) -> list[str]:
    """The best first. Each says only what holds for every such move of the card, short of going out."""
    verb, when = action.name.capitalize(), ", or ".join(clauses)
    if not clauses:
        return [f"Never {verb.lower()}, unless that lets you go out."]
    if _ALWAYS in clauses and like_a_play:
        return [f"Never save a {verb.lower()} for later: weigh it like any other play."]
    if _ALWAYS in clauses and others_first:
        return [f"{verb} rather than pass, whenever you can."]
    if _ALWAYS in clauses:
        sooner = "" if clauses[0] == _ALWAYS else f" {clauses[0]}, and otherwise rather than pass"
        return [f"{verb} in place of any play{sooner}."]
    if like_a_play:
        return [f"Weigh a {verb.lower()} like any other play, and {verb.lower()} only {when}.", f"{verb} only {when}."]
    return [
        f"{verb} only as a last resort: {when}." if others_first else f"{verb} only {when}.",
        f"{verb} only {when}.",
    ]


def answer_on(action: Action, lines: Sequence[Line]) -> str:
    """When the card turns, or bombs. Where its lines have no short clauses, it names them by their numbers."""
    actions = [actions_of(line) for line in lines]
    own = [place for place, some in enumerate(actions) if action in some]
    clauses = [getattr(lines[place], "clause", "") for place in own]
    first = own[0] if own else 0
    others_first = any(Action.PLAY in some for some in actions[:first])
    like_a_play = bool(own) and action == Action.BOMB and Action.PLAY in actions[first]
    wordings = _wordings(action, clauses, others_first, like_a_play) if all(clauses) else []
    numbers = " or ".join(str(place + 1) for place in own)
    by_number = f"{action.name.capitalize()} only where line {numbers} of the card calls for it."
    return next((one for one in wordings if len(one.split()) <= MOST_WORDS), by_number)
