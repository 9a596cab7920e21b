"""Imagined deals for search: sampled from what the player has seen, and played out by any strategy."""

from ..game.cards import add, remove
from ..game.dealing import deal_unseen
from ..game.play import MARGIN_UNIT, points, round_margin, start_round
from ..game.state import JOKER_PHASE, MAX_PLAYERS, Table, restore, save
from ..jit.declare import jitable, jitable_cold, value_class
from ..jit.primitives import at, copy, popcount
from .asking import choose_jokers_for, finish_after_choice
from .cards import Cards
from .context import Desk, Frame
from .moves import Move, checked_index


@jitable
def _choose_jokers_again(frame: Frame, real: Table, seat: int) -> None:
    """A seat's unknown cards are offered to it as a small deal, so that its hand is one that it would have kept."""
    table, hidden, shown = frame.desk.table, frame.hidden, real.now.shown[seat]
    pool, count = add(remove(hidden.hands[seat], shown), hidden.jokers[seat]), real.now.joker_counts[seat]
    if 0 < count < popcount(pool):
        table.rules.hand_size, table.rules.jokers = popcount(pool), count
        start_round(table, real.round_number)
        table.now.first_leader, hidden.hands[seat], hidden.jokers[seat] = real.now.first_leader, pool, 0
        choose_jokers_for(frame, seat)
        hidden.hands[seat] = add(hidden.hands[seat], shown)


@jitable_cold
def _deal_world(frame: Frame, real: Table, world: "World") -> None:
    table, own, laying = frame.desk.table, real.now.seat, real.now.move_count == JOKER_PHASE
    copy(table, real)
    deal_unseen(table, frame.hidden, world._key)
    frame.desk.stream, frame.world_key = ~world._key, world._key
    for seat in range(table.rules.players):
        frame.agents[seat] = world._me if seat == own else world._others
        if seat != own and (laying or world._chosen_jokers):
            _choose_jokers_again(frame, real, seat)
    copy(table.now, real.now)
    table.rules.hand_size, table.rules.jokers = real.rules.hand_size, real.rules.jokers
    save(frame.start, table, frame.hidden)


@jitable
def forget_world(desk: Desk) -> None:
    """Two branches of a fork draw the same keys in different positions, so a key alone does not name a world."""
    if desk.deeper:
        at(Frame, desk.deeper).world_key = 0


@value_class
class Outcome:
    """How an imagined round ended for the player."""

    score: int
    _margin_units: int
    _losses: int  # a byte for each seat

    def score_of(self, seat: int) -> int:
        """Any seat's points for this round."""
        return -(self._losses >> 8 * checked_index(seat, MAX_PLAYERS) & 255)

    @property
    def margin(self) -> float:
        """Own points minus the mean of the others'."""
        return self._margin_units / MARGIN_UNIT

    def __repr__(self) -> str:
        return f"score {self.score}, margin {self.margin:+.2f}"


@value_class
class World:
    """One guess at the hidden cards. Every rollout in it meets the same cards and the same random draws."""

    _desk: int
    _key: int
    _me: int
    _others: int
    _chosen_jokers: int

    def _frame(self) -> Frame:
        """The deeper frame at this world's start. All worlds share it, so it is dealt again when another used it."""
        desk = at(Desk, self._desk)
        if desk.deeper == 0:
            raise RecursionError("searches are nested too deeply: let a strategy that does not search play on")
        frame = at(Frame, desk.deeper)
        if frame.world_key != self._key:
            _deal_world(frame, desk.table, self)
        restore(frame.start, frame.desk.table, frame.hidden)
        return frame

    def hand_of(self, seat: int) -> Cards:
        return Cards(self._frame().hidden.hands[checked_index(seat, at(Desk, self._desk).table.rules.players)])

    def jokers_of(self, seat: int) -> Cards:
        return Cards(self._frame().hidden.jokers[checked_index(seat, at(Desk, self._desk).table.rules.players)])

    def play_out(self, choice: Move | Cards) -> Outcome:
        """Make a move, or lay down jokers, and play the round to its end."""
        frame = self._frame()
        if not finish_after_choice(frame, choice._as_choice()):
            raise ValueError("play_out needs a legal move, or one of view.joker_choices() while jokers are chosen")
        table, own, losses = frame.desk.table, at(Desk, self._desk).table.now.seat, 0
        for seat in range(table.rules.players):
            losses |= -points(table, seat) << 8 * seat
        return Outcome(points(table, own), round_margin(table, own), losses)
