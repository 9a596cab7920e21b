"""The flow of a game: `start` it, and `step` it by one choice at a time until its phase is `GAME_OVER`."""

from ..jit.declare import jitable, jitable_cold
from ..jit.primitives import lowest_bit, popcount, select
from .cards import Bitboard, add, remove, without_lowest
from .dealing import deal
from .moves import Action, Packed, action_of, formation_of, take_of, with_seat
from .rng import draw
from .scoring import next_leader_after, score_round
from .state import GAME_OVER, LAYING_JOKERS, PLAYING, ROUND_OVER, GameState, Observation, every_seat, observe, seat_bit

NEXT_ROUND = (0, 0, 0)  # nobody chooses between rounds, so `step` ignores its choice there


@jitable
def _clear_table(observation: Observation) -> None:
    now = observation.now
    now.formation, now.turned, now.bombed, now.in_trick = 0, 0, 0, every_seat(observation.rules.players)


@jitable
def _rotate_bombs(observation: Observation) -> None:
    below = observation.now.bomb + 1
    observation.now.bomb = select(below < observation.rules.bomb_count, below, 0)


@jitable
def _await_jokers(observation: Observation, seats: int) -> None:
    """Give the turn to the first of `seats`, to lay its jokers. When none is left, the leader plays."""
    now = observation.now
    now.to_lay = seats
    now.phase, now.seat = select(seats, LAYING_JOKERS, PLAYING), select(seats, lowest_bit(seats), now.first_leader)


@jitable
def start_round(observation: Observation, number: int, leader: int) -> None:
    """Set up the public side of a new round. `observation` still shows how the round before it ended."""
    rules, now = observation.rules, observation.now
    if number == 0 or not rules.keep_between_rounds:
        now.tide, now.bomb = 1, 0
    now.first_leader = leader
    observation.round_number, now.move_count = number, 0
    now.trick, now.turn_count, now.bomb_count, now.seen = 0, 0, 0, 0
    for seat in range(rules.players):
        now.hand_sizes[seat], now.joker_counts[seat], now.shown[seat] = rules.hand_size - rules.jokers, rules.jokers, 0
    _clear_table(observation)
    _await_jokers(observation, select(rules.jokers, every_seat(rules.players), 0))


@jitable_cold
def _deal_round(state: GameState, number: int, leader: int) -> None:
    deal(state.observation, state.hidden, draw(state.deal_key, number))
    start_round(state.observation, number, leader)
    for seat in range(state.observation.rules.players):
        state.dealt[seat], state.laid[seat] = state.hidden.hands[seat], 0


@jitable
def start(state: GameState, deal_key: int) -> None:
    """Begin a new game under the rules that `state` holds. The key fixes the cards of every round."""
    state.deal_key = deal_key
    for seat in range(state.observation.rules.players):
        state.observation.scores[seat] = 0
    _deal_round(state, 0, 0)
    observe(state)


@jitable
def replace_deal(state: GameState, hands: list[int]) -> None:
    """Before anyone has chosen in this round, give each seat these cards in place of those dealt."""
    for seat in range(state.observation.rules.players):
        state.hidden.hands[seat], state.hidden.jokers[seat], state.dealt[seat] = hands[seat], 0, hands[seat]
    observe(state)


@jitable
def lay_jokers(state: GameState, cards: Bitboard) -> None:
    now, hidden = state.observation.now, state.hidden
    seat = now.seat
    hidden.hands[seat], hidden.jokers[seat], state.laid[seat] = remove(hidden.hands[seat], cards), cards, cards
    _await_jokers(state.observation, now.to_lay & ~seat_bit(seat))


@jitable
def _next_in_trick(in_trick: int, seat: int) -> int:
    later = in_trick & -seat_bit(seat + 1)
    return lowest_bit(select(later, later, in_trick))


@jitable
def _leave_trick(observation: Observation) -> None:
    now = observation.now
    in_trick = now.in_trick ^ seat_bit(now.seat)
    now.in_trick, now.seat = in_trick, _next_in_trick(in_trick, now.seat)
    if without_lowest(in_trick) == 0:
        _clear_table(observation)
        now.trick += 1
        if not observation.rules.bombs_rotate_when_played:
            _rotate_bombs(observation)


@jitable
def make_move(state: GameState, move: Packed) -> bool:
    """What `step` does while cards are played, short of observing. True if the move ends the round."""
    code, cards, spent = move
    observation, hidden = state.observation, state.hidden
    now, hand, jokers = observation.now, observation.hand, observation.jokers
    seat, count = now.seat, now.move_count
    observation.past_codes[count], observation.past_cards[count] = with_seat(code, seat), cards
    state.past_spent[count], now.move_count = spent, count + 1
    if code == 0:
        _leave_trick(observation)
        return False
    if action_of(code) == Action.TURN:
        take = take_of(code)
        hand, jokers, now.shown[seat] = add(hand, take), remove(jokers, take), add(now.shown[seat], take)
        hidden.jokers[seat], now.joker_counts[seat] = jokers, popcount(jokers)
        now.tide, now.turned, now.turn_count = now.tide ^ 1, 1, now.turn_count + 1
        if formation_of(code) == 0:
            hidden.hands[seat], now.hand_sizes[seat] = hand, popcount(hand)
            _leave_trick(observation)
            return False
    elif action_of(code) == Action.BOMB:
        now.bombed, now.bomb_count = 1, now.bomb_count + 1
        if observation.rules.bombs_rotate_when_played:
            _rotate_bombs(observation)
    if spent:
        jokers = remove(jokers, spent)
        hidden.jokers[seat], now.joker_counts[seat] = jokers, popcount(jokers)
        hidden.spent[seat] = add(observation.spent, spent)
    hand = remove(hand, cards)
    hidden.hands[seat], now.hand_sizes[seat] = hand, popcount(hand)
    now.formation, now.seen = formation_of(code), add(now.seen, cards)
    now.shown[seat] = remove(now.shown[seat], cards)
    if hand == 0:
        now.phase = ROUND_OVER
        score_round(state)
        return True
    now.seat = _next_in_trick(now.in_trick, seat)
    return False


@jitable
def _end_round(state: GameState) -> None:
    observation, number = state.observation, state.observation.round_number + 1
    leader = number % observation.rules.players
    if observation.rules.winner_leads or observation.rules.loser_leads:
        leader = next_leader_after(observation, observation.now.points, observation.now.seat)
    for seat in range(observation.rules.players):
        observation.scores[seat] += observation.now.points[seat]
    if number < observation.rules.rounds:
        _deal_round(state, number, leader)
    else:
        observation.now.phase = GAME_OVER


@jitable
def step(state: GameState, choice: Packed) -> None:
    """Make a legal choice for the seat to move. Afterwards `state.observation` is that of the next seat to move."""
    phase = state.observation.now.phase
    if phase == PLAYING:
        make_move(state, choice)
    elif phase == LAYING_JOKERS:
        lay_jokers(state, choice[1])
    elif phase == ROUND_OVER:
        _end_round(state)
    observe(state)
