"""A move or a joker choice as users write it: read, and if it is illegal, refused with the reason."""

from collections.abc import Mapping
from typing import Any

from ..errors import InputError
from ..game.cards import ALL_CARDS, add, remove, strays, value_bit
from ..game.formations import better_lows
from ..game.legality import joker_limit, legal_choice, may_bomb, may_turn, playing_lows, suit_masks, suits_fit, top_bomb
from ..game.moves import (
    LAY_JOKERS,
    Action,
    Packed,
    action_of,
    is_variant,
    length_of,
    low_of,
    move_code,
    same_pattern,
    take_of,
    with_jokers,
)
from ..game.options import MAX_JOKERS
from ..game.state import LAYING_JOKERS, PLAYING, Observation
from ..jit.primitives import popcount
from . import parsing
from .notation import cards_text, choice_text, counted, formation_text, parse_cards
from .parsing import located
from .patterns import read_formation
from .rules import BOMB_LETTERS

_ACTIONS = [action.name.lower() for action in Action]
_FORMATION_KEYS = ("shape", "length", "low", "counts")
ESTIMATES = ("margin", "loss", "win", "win_loss")  # of a line of advice
# Output that has a choice in it, such as a replayed move or a line of advice, reads as that choice.
_IGNORED = ("seat", "score", "deals", "why", "checklist", *ESTIMATES, *(f"{name}_ci" for name in ESTIMATES))


def read_choice(value: Any) -> Packed:
    """Reads a move's JSON, `{"action": "jokers", "jokers": [..]}`, or the cards to lay down. It may yet be illegal."""
    if not isinstance(value, Mapping):
        return LAY_JOKERS, parse_cards(value), 0
    given = parsing.table(value, ("action", *_FORMATION_KEYS, "cards", "jokers", "take", *_IGNORED))
    implied = "jokers" if set(given) == {"jokers"} else None
    with located("action"):
        name = parsing.one_of(given.get("action", implied), [*_ACTIONS, "jokers"])
    faces = {}
    for key in ("cards", "jokers", "take"):
        with located(key):
            faces[key] = parse_cards(given.get(key) or [])
    if name == "jokers":
        return LAY_JOKERS, faces["jokers"], 0
    if popcount(faces["take"]) != (name == "turn"):
        raise InputError("take: a turn takes one joker into the hand, and no other move takes any")
    if popcount(faces["jokers"]) > MAX_JOKERS:
        raise InputError(f"jokers: no rules allow more than {MAX_JOKERS}")
    written = {key: given[key] for key in _FORMATION_KEYS if given.get(key) is not None}
    formation = read_formation(written) if written or name in ("play", "bomb") else 0
    code = move_code(_ACTIONS.index(name), formation, low_of(formation), faces["take"])
    return with_jokers(code, popcount(faces["jokers"])), faces["cards"], faces["jokers"]


def _why_not_now(observation: Observation, action: int) -> str:
    now, rules = observation.now, observation.rules
    if now.formation == 0 and action != Action.PLAY:
        return f"the leader must play a formation, and may not {_ACTIONS[action]}"
    if action == Action.TURN and not may_turn(observation):
        return "the tide has already been turned in this trick" if rules.turns else "these rules allow no turning"
    if action == Action.BOMB and not rules.bomb_count:
        return "these rules have no bombs"
    if action == Action.BOMB and not may_bomb(observation):
        return "a bomb has already been played in this trick"
    return ""


def _why_not_these_cards(observation: Observation, move: Packed) -> str:
    (code, cards, spent), rules = move, observation.rules
    take = take_of(code)
    if strays(add(spent, take), observation.jokers) or popcount(add(spent, take)) != popcount(spent) + popcount(take):
        return f"the player's jokers are {cards_text(observation.jokers) or 'all gone'}"
    if strays(cards, add(observation.hand, take)):
        return f"the hand lacks {cards_text(remove(cards, cards & add(observation.hand, take)))}"
    if popcount(cards) + popcount(spent) != length_of(code):
        return f"it takes {counted(length_of(code), 'card')}, jokers included"
    if take and spent and not rules.jokers_after_turn:
        return "the play of a turn may not use jokers"
    most, what = joker_limit(rules, action_of(code)), "bomb" if action_of(code) == Action.BOMB else "play"
    if popcount(spent) > most:
        return f"these rules allow {'at most ' + counted(most, 'joker') if most else 'no joker'} in one {what}"
    if not cards and not rules.all_joker_plays:
        return "under these rules every formation needs a hand card"
    return ""


def _lying_text(formation: int) -> str:
    return f"the {low_of(formation) if length_of(formation) == 1 else formation_text(formation)}"


def _why_too_weak(observation: Observation, tide: int) -> str:
    lying = observation.now.formation
    state = f"the tide {'is' if tide == observation.now.tide else 'would be'} {'high' if tide else 'low'}"
    better = "higher" if tide else "lower"
    if not playing_lows(observation.rules, ALL_CARDS, lying, 0) & better_lows(low_of(lying), tide):
        return f"{state}, and nothing is {better} than {_lying_text(lying)}"
    return f"{state}, so it must be {better} than {_lying_text(lying)}"


def _why_not_on_this_table(observation: Observation, code: int) -> str:
    now, action = observation.now, action_of(code)
    if action == Action.BOMB:
        bomb, letter = top_bomb(observation), BOMB_LETTERS[now.bomb]
        fits = same_pattern(code, bomb.pattern) and bomb.lows & value_bit(low_of(code))
        return "" if fits else f"it is not the pattern of the top bomb card, {letter}"
    if not now.formation and is_variant(code):
        return "only a single, or a set or run of up to 4, can be led"
    if now.formation and not same_pattern(code, now.formation):
        return f"the table shows {_lying_text(now.formation)}, so it needs the same shape and length"
    tide = now.tide ^ (action == Action.TURN)
    if now.formation and not better_lows(low_of(now.formation), tide) & value_bit(low_of(code)):
        return _why_too_weak(observation, tide)
    return ""


def why_illegal(observation: Observation, choice: Packed) -> str:
    """Why a choice is illegal; empty for a legal one. The rules kernel decides, and this only finds the words."""
    now, (code, cards, _) = observation.now, choice
    if now.phase not in (PLAYING, LAYING_JOKERS):
        return "the game is over"
    if legal_choice(observation, choice):
        return ""
    if now.phase == LAYING_JOKERS:
        if code == LAY_JOKERS and strays(cards, observation.hand):
            return f"the deal lacks {cards_text(remove(cards, cards & observation.hand))}"
        return f"the player must first lay down {observation.rules.jokers} of its cards as jokers"
    if code < 0:
        return "the jokers are already laid down, so a move is due" if code == LAY_JOKERS else "a move is due"
    if reason := _why_not_now(observation, action_of(code)):
        return reason
    if length_of(code) == 0 and not (take_of(code) and observation.rules.play_after_turn_optional):
        return "a turn needs a play under the new tide" if take_of(code) else "a pass plays no cards"
    reason = _why_not_these_cards(observation, choice) or _why_not_on_this_table(observation, code)
    if not reason and not suits_fit(suit_masks(observation, code), cards):
        return "its suits do not fit the bomb card" if action_of(code) == Action.BOMB else "a run must be of one suit"
    return reason or "its cards do not make that formation"


def check_choice(observation: Observation, choice: Packed) -> None:
    if reason := why_illegal(observation, choice):
        raise InputError(f"seat {observation.now.seat} cannot {choice_text(choice)}. {reason[0].upper()}{reason[1:]}.")
