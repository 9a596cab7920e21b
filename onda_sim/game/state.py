"""The state of a game. What the player to move may know is the `Observation`; the rest is `Hidden`."""

from typing import Annotated

from ..jit.declare import Record, jitable, record
from ..jit.primitives import copy
from .moves import Packed, without_seat
from .options import MAX_CARDS, MAX_PLAYERS, RuleSet

MAX_MOVES = MAX_CARDS * MAX_PLAYERS  # a round: each trick takes a card, and each player passes once in it

PLAYING, LAYING_JOKERS, ROUND_OVER, GAME_OVER = range(4)  # the phases

BySeat = Annotated[list[int], MAX_PLAYERS]
ByMove = Annotated[list[int], MAX_MOVES]


@record
class Round(Record):
    """The public facts that change during a round."""

    phase: int
    seat: int  # to move; after the round, the seat that went out
    formation: int  # on the table; 0 for the leader
    tide: int
    bomb: int  # index of the top bomb card
    in_trick: int  # one bit a seat
    turned: int
    bombed: int
    move_count: int
    trick: int
    turn_count: int
    bomb_count: int
    first_leader: int
    to_lay: int  # one bit for each seat that has yet to lay its jokers
    seen: int
    hand_sizes: BySeat
    joker_counts: BySeat
    shown: BySeat  # jokers taken in a turn and surely still in hand
    points: BySeat  # once the round is over


@record
class Observation(Record):
    """All that the seat to move knows."""

    hand: int  # these three belong to the seat to move
    jokers: int
    spent: int
    now: Round
    round_number: int
    scores: BySeat  # before this round
    rules: RuleSet
    past_codes: ByMove
    past_cards: ByMove


@record
class Hidden(Record):
    hands: BySeat
    jokers: BySeat
    spent: BySeat


@record
class GameState(Record):
    """A whole game. `flow.start` and `flow.step` change it, and a copy of its bytes is a clone."""

    observation: Observation
    hidden: Hidden
    dealt: BySeat  # these three are the hidden side of this round's history
    laid: BySeat
    past_spent: ByMove
    deal_key: int


@record
class Snapshot(Record):
    """What it takes to go back to a decision. The history only ever grows past it."""

    now: Round
    hidden: Hidden


@jitable
def observe(state: GameState) -> None:
    """Show the seat to move its own cards."""
    observation, hidden = state.observation, state.hidden
    seat = observation.now.seat
    observation.hand = hidden.hands[seat]
    observation.jokers = hidden.jokers[seat]
    observation.spent = hidden.spent[seat]


@jitable
def save(snapshot: Snapshot, state: GameState) -> None:
    copy(snapshot.now, state.observation.now)
    copy(snapshot.hidden, state.hidden)


@jitable
def restore(snapshot: Snapshot, state: GameState) -> None:
    copy(state.observation.now, snapshot.now)
    copy(state.hidden, snapshot.hidden)
    observe(state)


@jitable
def past_move(state: GameState, index: int) -> Packed:
    observation = state.observation
    return without_seat(observation.past_codes[index]), observation.past_cards[index], state.past_spent[index]


@jitable
def has_passed(now: Round, seat: int) -> bool:
    return ((now.in_trick >> seat) & 1) == 0


@jitable
def seat_bit(seat: int) -> int:
    return 1 << seat


@jitable
def every_seat(players: int) -> int:
    return seat_bit(players) - 1
