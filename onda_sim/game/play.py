"""How a round starts, moves on and is scored."""

from ..jit.declare import jitable
from ..jit.primitives import lowest_bit, popcount, select
from .cards import add, remove, without_lowest
from .moves import Action, Packed, action_of, formation_of, take_of, with_seat
from .state import JOKER_PHASE, Hidden, Observation, Round, every_seat, seat_bit

MARGIN_UNIT = 12  # margins are counted in twelfths, which makes them whole at every table size


@jitable
def _clear_table(observation: Observation) -> None:
    now = observation.now
    now.formation, now.turned, now.bombed, now.in_trick = 0, 0, 0, every_seat(observation.rules.players)


@jitable
def _rotate_bombs(observation: Observation) -> None:
    below = observation.now.bomb + 1
    observation.now.bomb = select(below < observation.rules.bomb_count, below, 0)


@jitable
def start_round(observation: Observation, number: int) -> None:
    """After the deal and before the jokers. `observation` still shows how the round before it ended."""
    rules, now = observation.rules, observation.now
    if number == 0 or not rules.keep_between_rounds:
        now.tide, now.bomb = 1, 0
    now.first_leader = now.seat if number > 0 and rules.winner_leads else number % rules.players
    observation.round_number, now.move_count = number, JOKER_PHASE
    now.trick, now.turn_count, now.bomb_count, now.seen = 0, 0, 0, 0
    for seat in range(rules.players):
        now.hand_sizes[seat], now.joker_counts[seat], now.shown[seat] = rules.hand_size - rules.jokers, rules.jokers, 0
    _clear_table(observation)


@jitable
def lay_jokers(hidden: Hidden, seat: int, cards: int) -> None:
    """Lay down `cards`, in place of any laid down before."""
    hidden.hands[seat], hidden.jokers[seat] = remove(add(hidden.hands[seat], hidden.jokers[seat]), cards), cards


@jitable
def start_play(now: Round) -> None:
    now.seat, now.move_count = now.first_leader, 0


@jitable
def _next_in_trick(in_trick: int, seat: int) -> int:
    later = in_trick & -seat_bit(seat + 1)
    return lowest_bit(select(later, later, in_trick))


@jitable
def _pass(observation: Observation) -> None:
    now = observation.now
    in_trick = now.in_trick ^ seat_bit(now.seat)
    now.in_trick, now.seat = in_trick, _next_in_trick(in_trick, now.seat)
    if without_lowest(in_trick) == 0:
        _clear_table(observation)
        now.trick += 1
        if not observation.rules.rotate_when_played:
            _rotate_bombs(observation)


@jitable
def apply(observation: Observation, hidden: Hidden, move: Packed) -> bool:
    """Make a legal move for the seat to move, which has observed its cards. True if that ends the round."""
    code, cards, spent = move
    now, hand, jokers = observation.now, observation.hand, observation.jokers
    seat, count = now.seat, now.move_count
    observation.past_codes[count], observation.past_cards[count], now.move_count = (
        with_seat(code, seat),
        cards,
        count + 1,
    )
    if code == 0:
        _pass(observation)
        return False
    if action_of(code) == Action.TURN:
        take = take_of(code)
        hand, jokers, now.shown[seat] = add(hand, take), remove(jokers, take), add(now.shown[seat], take)
        hidden.jokers[seat], now.joker_counts[seat] = jokers, popcount(jokers)
        now.tide, now.turned, now.turn_count = now.tide ^ 1, 1, now.turn_count + 1
    elif action_of(code) == Action.BOMB:
        now.bombed, now.bomb_count = 1, now.bomb_count + 1
        if observation.rules.rotate_when_played:
            _rotate_bombs(observation)
    if spent:
        jokers = remove(jokers, spent)
        hidden.jokers[seat], now.joker_counts[seat], hidden.spent[seat] = (
            jokers,
            popcount(jokers),
            add(observation.spent, spent),
        )
    hand = remove(hand, cards)
    hidden.hands[seat], now.hand_sizes[seat] = hand, popcount(hand)
    now.formation, now.seen = formation_of(code), add(now.seen, cards)
    now.shown[seat] = remove(now.shown[seat], cards)
    if hand == 0:
        return True
    now.seat = _next_in_trick(now.in_trick, seat)
    return False


@jitable
def points(observation: Observation, seat: int) -> int:
    """A seat's score for a round that has ended."""
    left = observation.now.hand_sizes[seat]
    return select(left, -left - observation.rules.joker_penalty * observation.now.joker_counts[seat], 0)


@jitable
def margin_units(own: int, total: int, players: int) -> int:
    """Own points minus the mean of the others', in `MARGIN_UNIT`s."""
    return (own * players - total) * (MARGIN_UNIT // (players - 1))


@jitable
def round_margin(observation: Observation, seat: int) -> int:
    total = 0
    for other in range(observation.rules.players):
        total += points(observation, other)
    return margin_units(points(observation, seat), total, observation.rules.players)
