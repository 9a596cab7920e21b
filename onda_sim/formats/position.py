"""A position as users write it, checked and set on a `Observation`."""

from typing import Any

from ..errors import InputError
from ..game.state import LAYING_JOKERS, MAX_JOKERS, MAX_PLAYERS, Observation, RuleSet, every_seat, has_passed, seat_bit
from ..jit.primitives import popcount
from . import parsing
from .notation import add_checked, card_names, formation_json, parse_cards
from .parsing import located
from .rules import BOMB_LETTERS, Rules, read_formation

POSITION_KEYS = ("hand", "jokers", "table", "tide", "bomb", "turned", "bombed", "others", "seen")
_USUAL_PLAYERS = 4


def _read_bomb(value: Any, rules: Rules) -> int:
    if value is None or not rules.bombs:
        return 0
    letters = list(BOMB_LETTERS[: len(rules.bombs)].lower())
    return letters.index(parsing.one_of(value, letters))


def _read_own(given: dict[str, Any], rules: Rules, players: int) -> Observation:
    observation = Observation()
    rules.fill(observation.rules, players)
    now = observation.now
    now.in_trick = every_seat(players)
    readers = {
        "hand": lambda value: parse_cards(value or [], rules.values),
        "jokers": lambda value: parse_cards(value or [], rules.values),
        "seen": lambda value: parse_cards(value or [], rules.values),
        "table": lambda value: 0 if value is None else read_formation(value, rules.values),
        "tide": lambda value: value is None or parsing.one_of(value, ("high", "low")) == "high",
        "bomb": lambda value: _read_bomb(value, rules),
        "turned": lambda value: value is not None and parsing.truth(value),
        "bombed": lambda value: value is not None and parsing.truth(value),
    }
    read = []
    for key, reader in readers.items():
        with located(key):
            read.append(reader(given.get(key)))
    observation.hand, observation.jokers, now.seen, now.formation, now.tide, now.bomb, now.turned, now.bombed = read
    if not observation.hand:
        raise InputError("hand: it needs at least one card, as an empty hand ends the round")
    if popcount(observation.jokers) > MAX_JOKERS:
        raise InputError(f"jokers: no rules allow more than {MAX_JOKERS}")
    with located("hand, jokers and seen"):
        add_checked(add_checked(observation.hand, observation.jokers), now.seen)
    now.hand_sizes[0], now.joker_counts[0] = popcount(observation.hand), popcount(observation.jokers)
    return observation


def read_own_position(value: Any, rules: Rules) -> Observation:
    """What the legal moves depend on. The player sits at seat 0."""
    return _read_own(parsing.table(value, POSITION_KEYS), rules, _USUAL_PLAYERS)


def _largest_hand(rules: RuleSet) -> int:
    """A turn that plays nothing but jokers leaves one card more in the hand."""
    grows = rules.turns and rules.jokers_after_turn and rules.jokers > 1 and rules.max_jokers_per_play
    return rules.hand_size - rules.jokers + bool(grows)


def _read_other(value: Any, observation: Observation, seat: int) -> None:
    given, now, rules = parsing.table(value, ("hand", "jokers", "passed")), observation.now, observation.rules
    if now.phase == LAYING_JOKERS:
        now.hand_sizes[seat], now.joker_counts[seat] = now.hand_sizes[0], now.joker_counts[0]
        return
    with located("hand"):
        now.hand_sizes[seat] = parsing.whole_number(given.get("hand"), 1, _largest_hand(rules))
    with located("jokers"):
        now.joker_counts[seat] = parsing.whole_number(given.get("jokers", 0), 0, rules.jokers)
    with located("passed"):
        if parsing.truth(given.get("passed", False)):
            now.in_trick ^= seat_bit(seat)


def _check_possible(observation: Observation) -> None:
    now, rules = observation.now, observation.rules
    if now.joker_counts[0] > rules.jokers:
        raise InputError(f"jokers: the rules give each player {rules.jokers}, not {now.joker_counts[0]}")
    if now.hand_sizes[0] > _largest_hand(rules):
        raise InputError(
            f"hand: {now.hand_sizes[0]} cards are more than the {_largest_hand(rules)} "
            "that a player holds once the jokers are laid down"
        )
    if now.formation == 0 and (now.turned or now.bombed or now.in_trick != every_seat(rules.players)):
        raise InputError("table: it is empty, so nobody can have passed, turned or bombed in this trick")
    if now.in_trick == seat_bit(0):
        raise InputError("others: all have passed, so the trick is over and the table is empty")
    held = sum(now.hand_sizes) + sum(now.joker_counts)
    if held + popcount(now.seen) > rules.players * rules.hand_size:
        raise InputError(
            f"seen: {popcount(now.seen)} cards seen and {held} still held are more than "
            f"the {rules.players * rules.hand_size} that {rules.players} players are dealt"
        )


def read_whole_position(value: Any, rules: Rules) -> Observation:
    """A position with the other players, for advice. Without `others`, three hold as much as the player."""
    given = parsing.table(value, POSITION_KEYS)
    others = given.get("others")
    if others is not None:
        with located("others"):
            others = parsing.items(others, 1, MAX_PLAYERS - 1)
    players = _USUAL_PLAYERS if others is None else len(others) + 1
    rules.check(players)
    observation = _read_own(given, rules, players)
    now = observation.now
    whole_deal = now.hand_sizes[0] == rules.hand_size and rules.jokers > 0
    if given.get("jokers", None if whole_deal else []) is None:
        if now.hand_sizes[0] != rules.hand_size:
            raise InputError(f"hand: a joker choice needs the whole deal of {rules.hand_size}, not {now.hand_sizes[0]}")
        if now.formation or now.seen:
            raise InputError("jokers: they are chosen before any card is played, so 'table' and 'seen' must be empty")
        now.phase, now.to_lay = LAYING_JOKERS, every_seat(players)
        now.hand_sizes[0], now.joker_counts[0] = rules.hand_size - rules.jokers, rules.jokers
    for seat in range(1, players):
        if others is None:
            now.hand_sizes[seat], now.joker_counts[seat] = now.hand_sizes[0], now.joker_counts[0]
        else:
            with located(f"others, entry {seat}"):
                _read_other(others[seat - 1], observation, seat)
    _check_possible(observation)
    return observation


def position_json(observation: Observation) -> dict[str, Any]:
    """What the seat to move sees, in the form that `onda moves` and `onda advise` read."""
    now, players = observation.now, observation.rules.players
    seats = [(now.seat + step) % players for step in range(1, players)]
    return {
        "hand": card_names(observation.hand),
        "jokers": None if now.phase == LAYING_JOKERS else card_names(observation.jokers),
        "table": formation_json(now.formation) if now.formation else None,
        "tide": "high" if now.tide else "low",
        "bomb": BOMB_LETTERS[now.bomb] if observation.rules.bomb_count else None,
        "turned": bool(now.turned),
        "bombed": bool(now.bombed),
        "others": [
            {"hand": now.hand_sizes[seat], "jokers": now.joker_counts[seat], "passed": has_passed(now, seat)}
            for seat in seats
        ],
        "seen": card_names(now.seen),
    }
