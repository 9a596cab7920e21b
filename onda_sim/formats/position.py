"""A written position, checked against the game and set on an `Observation`."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ..errors import InputError
from ..game.cards import add, count_of, remove
from ..game.options import MAX_CARDS, MAX_JOKERS
from ..game.state import LAYING_JOKERS, Observation, every_seat, has_passed, seat_bit
from ..jit.primitives import popcount
from .notation import add_checked, card_names, formation_json
from .parsing import located, optional_whole, whole_number
from .rules import BOMB_LETTERS, Rules
from .suits import COPIES_OF_A_VALUE, WrittenCards, check_suits_are_idle, give_suits

if TYPE_CHECKING:
    from .position_file import Other, OwnPosition, WholePosition

_USUAL_PLAYERS = 4


@dataclass
class Position:
    """A position that has been read, with the player at seat 0."""

    observation: Observation = field(default_factory=Observation)
    assumed: list[str] = field(default_factory=list)  # sentences on what was left out, and what stands in for it
    scores_known: bool = True


def _with_table(seen: WrittenCards, table: WrittenCards) -> tuple[WrittenCards, list[int]]:
    """Adds the table's cards to `seen`, which may list them already. Also gives the bare values that it does not."""
    unlisted = remove(table.suited, table.suited & seen.suited)
    stand_ins = Counter({value: count_of(unlisted, value) for value in seen.bare})
    merged = WrittenCards(add(seen.suited, unlisted), tuple((Counter(seen.bare) - stand_ins).elements()))
    missing = Counter({value: table.count(value) - merged.count(value) for value in table.bare})
    return merged, list(missing.elements())


def _place_cards(position: Position, given: OwnPosition, rules: Rules) -> None:
    """Sets the hand, the jokers and the cards seen. What the others have shown is set already."""
    observation, (_, table) = position.observation, given.table
    hand, jokers = given.hand, given.jokers or WrittenCards()
    seen, unlisted = _with_table(given.seen or WrittenCards(), table)
    with located("hand and jokers"):
        check_suits_are_idle(hand, jokers, rules)
    with located("hand, jokers, table and seen" if table else "hand, jokers and seen"):
        placed, boards = 0, []
        for cards in (hand.suited, jokers.suited, seen.suited, *observation.now.shown):
            placed = add_checked(placed, cards)
        for part in (hand, jokers, seen):
            made_up = give_suits(part.bare, placed)
            placed = add(placed, made_up)
            boards.append(add(part.suited, made_up))
    observation.hand, observation.jokers, observation.now.seen = boards
    for value in unlisted:
        if count_of(placed, value) == COPIES_OF_A_VALUE:
            position.assumed.append(f"All four cards of the value {value} are elsewhere, so the table's is a joker.")
        else:
            made_up = give_suits([value], placed)
            placed, observation.now.seen = add(placed, made_up), add(observation.now.seen, made_up)
    if hand.bare or jokers.bare:
        position.assumed.append("Your cards without a suit were given one. It makes no move legal or illegal.")


def _read_own(position: Position, given: OwnPosition, rules: Rules) -> None:
    observation = position.observation
    now = observation.now
    now.formation, now.tide, now.bomb = given.table[0], given.tide != "low", given.bomb
    now.turned, now.bombed = bool(given.turned), bool(given.bombed)
    _place_cards(position, given, rules)
    if not observation.hand:
        raise InputError("hand: it needs at least one card, as an empty hand ends the round")
    if popcount(observation.jokers) > MAX_JOKERS:
        raise InputError(f"jokers: no rules allow more than {MAX_JOKERS}")
    now.hand_sizes[0], now.joker_counts[0] = popcount(observation.hand), popcount(observation.jokers)


def _empty_position(rules: Rules, players: int) -> Position:
    position = Position()
    rules.fill(position.observation.rules, players)
    position.observation.now.in_trick = every_seat(players)
    return position


def read_own_position(value: Any, rules: Rules) -> Observation:
    """Reads what the legal moves depend on. The player sits at seat 0."""
    from .position_file import OwnPosition

    position = _empty_position(rules, _USUAL_PLAYERS)
    _read_own(position, OwnPosition.read(value, rules), rules)
    return position.observation


def _largest_hand(rules: Rules, players: int) -> int:
    """The most cards that a hand can hold. A turn adds one if it plays nothing, or nothing but jokers."""
    dealt = rules.hand_size_for(players)
    if rules.turns and rules.play_after_turn == "optional":
        return dealt
    grows = rules.turns and rules.jokers_after_turn and rules.jokers > 1 and rules.max_jokers_per_play != 0
    return dealt - rules.jokers + int(grows)


def _read_other(given: Other, observation: Observation, seat: int, rules: Rules) -> None:
    now = observation.now
    observation.scores[seat] = given.score or 0
    if now.phase == LAYING_JOKERS:
        now.hand_sizes[seat], now.joker_counts[seat] = now.hand_sizes[0], now.joker_counts[0]
    else:
        now.hand_sizes[seat] = whole_number(given.hand, 1, _largest_hand(rules, observation.rules.players), "hand")
        now.joker_counts[seat] = whole_number(given.jokers, 0, rules.jokers, "jokers")
        if given.passed:
            now.in_trick ^= seat_bit(seat)
    most_shown = min(now.hand_sizes[seat], rules.jokers - now.joker_counts[seat])
    if popcount(now.shown[seat]) > most_shown:
        raise InputError(
            f"shown: each is a joker that was taken into the hand, so with {now.hand_sizes[seat]} card(s) and "
            f"{now.joker_counts[seat]} joker(s) left there can be at most {most_shown}"
        )


def _read_game(observation: Observation, given: WholePosition) -> None:
    rules, now = observation.rules, observation.now
    observation.scores[0] = given.score or 0
    observation.round_number = optional_whole(given.round, 0, rules.rounds - 1, "round (the first is 0)") or 0
    now.first_leader = optional_whole(given.leader, 0, rules.players - 1, "leader (0 is you, and 1 the next seat)") or 0
    if given.trick is not None:
        now.trick = whole_number(given.trick, 0, MAX_CARDS, "trick (the first is 0)")
    elif not (rules.bombs_rotate_when_played or rules.keep_between_rounds):
        now.trick = now.bomb  # each trick has turned up the next card


def _cards_gone(observation: Observation) -> int:
    now, rules = observation.now, observation.rules
    return rules.players * rules.hand_size - sum(now.hand_sizes) - sum(now.joker_counts)


def _check_possible(observation: Observation, rules: Rules) -> None:
    now, players = observation.now, observation.rules.players
    if now.joker_counts[0] > rules.jokers:
        raise InputError(f"jokers: the rules give each player {rules.jokers}, not {now.joker_counts[0]}")
    if now.hand_sizes[0] > _largest_hand(rules, players):
        raise InputError(
            f"hand: {now.hand_sizes[0]} cards are more than the {_largest_hand(rules, players)} "
            "that a player holds once the jokers are laid down"
        )
    if now.formation == 0 and (now.turned or now.bombed or now.in_trick != every_seat(players)):
        raise InputError("table: it is empty, so nobody can have passed, turned or bombed in this trick")
    if now.in_trick == seat_bit(0):
        raise InputError("others: all have passed, so the trick is over and the table is empty")
    if popcount(now.seen) > _cards_gone(observation):
        dealt = players * observation.rules.hand_size
        raise InputError(
            f"seen: {popcount(now.seen)} cards seen and {dealt - _cards_gone(observation)} still held are more than "
            f"the {dealt} that {players} players are dealt"
        )


def _assumptions(observation: Observation, given: WholePosition) -> list[str]:
    now, rules, assumed = observation.now, observation.rules, []
    if given.others is None:
        assumed.append("No others are given, so three are assumed, each with as many cards as you.")
    jokers_gone = rules.players * rules.jokers - sum(now.joker_counts)  # those that were spent lie face down
    unlisted = _cards_gone(observation) - popcount(now.seen)
    if given.seen is None and unlisted > 0:
        assumed.append(
            f"No cards are given as seen, so the {unlisted} that are gone are assumed to be any that you do not hold. "
            "The advice can be far off: add the cards that were played face up."
        )
    elif unlisted > jokers_gone:
        assumed.append(
            f"At least {unlisted - jokers_gone} card(s) played face up are missing from seen, "
            "and are assumed to be any that you do not hold."
        )
    if now.phase == LAYING_JOKERS and given.leader is None:
        assumed.append("No leader is given, so it is assumed that you lead the first trick.")
    if given.round is None and any(observation.scores):
        assumed.append("Scores are given but no round, so the first round is assumed.")
    return assumed


def _await_jokers(observation: Observation) -> None:
    now, rules = observation.now, observation.rules
    if now.hand_sizes[0] != rules.hand_size:
        raise InputError(f"hand: a joker choice needs the whole deal of {rules.hand_size}, not {now.hand_sizes[0]}")
    if now.formation or now.seen:
        raise InputError("jokers: they are chosen before any card is played, so 'table' and 'seen' must be empty")
    now.phase, now.to_lay = LAYING_JOKERS, every_seat(rules.players)
    now.hand_sizes[0], now.joker_counts[0] = rules.hand_size - rules.jokers, rules.jokers


def read_position(value: Any, rules: Rules) -> Position:
    """A position with the other players, for advice. Without `others`, three hold as much as the player."""
    from .position_file import WholePosition

    given = WholePosition.read(value, rules)
    others = given.others or []
    players = len(others) + 1 if others else _USUAL_PLAYERS
    rules.check(players)
    position = _empty_position(rules, players)
    observation, now = position.observation, position.observation.now
    for seat, other in enumerate(others, 1):
        now.shown[seat] = other.shown
    _read_own(position, given, rules)
    _read_game(observation, given)
    whole_deal = now.hand_sizes[0] == rules.hand_size_for(players) and rules.jokers > 0
    if given.jokers is None and (whole_deal or "jokers" in given.model_fields_set):
        _await_jokers(observation)
    for seat in range(1, players):
        if others:
            with located(f"others, entry {seat}"):
                _read_other(others[seat - 1], observation, seat, rules)
        else:
            now.hand_sizes[seat], now.joker_counts[seat] = now.hand_sizes[0], now.joker_counts[0]
    _check_possible(observation, rules)
    position.assumed[:0] = _assumptions(observation, given)
    position.scores_known = not observation.round_number or {given.score, *(one.score for one in others)} != {None}
    return position


def read_whole_position(value: Any, rules: Rules) -> Observation:
    return read_position(value, rules).observation


def _given(**facts: Any) -> dict[str, Any]:
    return {key: value for key, value in facts.items() if value}


def position_json(observation: Observation) -> dict[str, Any]:
    """What the seat to move sees, as `onda moves` and `onda advise` read it. Keys of the game are left out at 0."""
    now, players, scores = observation.now, observation.rules.players, observation.scores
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
            | _given(score=scores[seat], shown=card_names(now.shown[seat]))
            for seat in seats
        ],
        "seen": card_names(now.seen),
        **_given(
            round=observation.round_number,
            score=scores[now.seat],
            leader=(now.first_leader - now.seat) % players,
            trick=now.trick,
        ),
    }
