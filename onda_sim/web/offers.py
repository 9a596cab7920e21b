"""What the cards that a person has picked can make, and if nothing, why not."""

from collections.abc import Sequence
from typing import Any

from ..coach.choices import legal_choices
from ..coach.review.scenes import drawn_offer
from ..errors import InputError
from ..formats.choices import read_choice, why_illegal
from ..formats.notation import Face, card_names, faces_of
from ..formats.parsing import located
from ..game.cards import add, count_of, strays
from ..game.legality import may_bomb, top_bomb
from ..game.moves import (
    LAY_JOKERS,
    Action,
    Packed,
    action_of,
    length_of,
    low_of,
    move_code,
    shape_of,
    take_of,
    with_jokers,
)
from ..game.patterns import code_of, counts_of
from ..game.state import LAYING_JOKERS, Observation
from ..jit.primitives import popcount

LONGEST_LEAD = 4
_LEADS = [code_of(counts) for length in range(1, LONGEST_LEAD + 1) for counts in ((length,), (1,) * length)]


def allowed_choice(observation: Observation, move: Any) -> Packed:
    """Reads the choice that a page has sent, which must be legal."""
    with located("move"):
        choice = read_choice(move)
    if reason := why_illegal(observation, choice):
        raise InputError(f"That is not allowed: {reason}.")
    return choice


def possibilities(observation: Observation) -> dict[str, list[str]]:
    """The actions that are open, and the cards that take part in some choice."""
    cards, jokers, legal = 0, 0, legal_choices(observation)
    for code, played, spent in legal:
        cards, jokers = cards | played, jokers | spent | take_of(max(code, 0))
    actions = sorted({action_of(code) for code, _, _ in legal if code >= 0})
    names = [Action(action).name.lower() for action in actions]
    return {"actions": names, "cards": card_names(cards), "jokers": card_names(jokers)}


def _fits(choice: Packed, cards: int, jokers: int) -> bool:
    """Whether the picked cards are a choice's. A turn's joker may be picked or not, and may be a card that it plays."""
    code, played, spent = choice
    take = take_of(max(code, 0))
    if take and jokers == add(spent, take):
        return played in (cards, add(cards, take))
    return (played, spent) == (cards, jokers)


def _laid_as(action: Action, pattern: int, observation: Observation, cards: int, jokers: int) -> list[Packed]:
    """These cards as a pattern, whatever the rules say to that. At most one move: that with the best low."""
    counts, moves = counts_of(pattern), []
    for low in range(1, observation.rules.values + 2 - len(counts)):
        placed = sum(min(count, count_of(cards, low + step)) for step, count in enumerate(counts))
        if placed == popcount(cards) == sum(counts) - popcount(jokers):
            moves.append((with_jokers(move_code(action, pattern, low, 0), popcount(jokers)), cards, jokers))
    return moves[-1:] if observation.now.tide else moves[:1]


def why_no_formation(faces: Sequence[Face], jokers: int) -> str:
    """The start of a sentence on cards that are no single, set or run."""
    values, count = [face.value for face in faces], len(faces) + jokers
    if count > LONGEST_LEAD and len(set(values)) <= 1:
        return "A set has four cards at most, so these are too many"
    if count > LONGEST_LEAD and len(set(values)) == len(values) and max(values) - min(values) < count:
        return "A run has four cards at most, so these are too many"
    return "These cards make no single, set or run"


def _why_nothing(observation: Observation, cards: int, jokers: int) -> str:
    now = observation.now
    if strays(cards, observation.hand) or strays(jokers, observation.jokers):
        return "You do not hold those cards."
    if now.phase == LAYING_JOKERS:
        return f"Pick {observation.rules.jokers} in all. You have picked {popcount(cards)}."
    following = _laid_as(Action.PLAY, now.formation, observation, cards, jokers) if now.formation else []
    plays = following or [move for lead in _LEADS for move in _laid_as(Action.PLAY, lead, observation, cards, jokers)]
    reasons = [why_illegal(observation, plays[0]) if plays else why_no_formation(faces_of(cards), popcount(jokers))]
    if now.formation and observation.rules.bomb_count and (may_bomb(observation) or not following):
        for bomb in _laid_as(Action.BOMB, top_bomb(observation).pattern, observation, cards, jokers):
            reasons.append(f"it is no bomb either, as {why_illegal(observation, bomb)}")
    return " ".join(f"{reason[0].upper()}{reason[1:]}." for reason in reasons if reason)


def offers_for(observation: Observation, cards: int, jokers: int) -> dict[str, Any]:
    """The actions that some cards allow, each with an option for each value that a joker may stand for."""
    if not cards and not jokers:
        return {"offers": [], "reason": ""}
    groups: dict[tuple[int, int], list[Packed]] = {}
    fitting = [choice for choice in legal_choices(observation) if _fits(choice, cards, jokers)]
    for choice in sorted(fitting, key=lambda one: (length_of(one[0]), shape_of(one[0]), low_of(one[0]))):
        code = choice[0]
        groups.setdefault((code, 0) if code == LAY_JOKERS else (action_of(code), take_of(code)), []).append(choice)
    offers = [list(map(drawn_offer, options)) for _, options in sorted(groups.items())]
    return {"offers": offers, "reason": "" if offers else _why_nothing(observation, cards, jokers)}
