"""Imagined deals for search: sampled from what the player has seen, and played out by any strategy."""

from ..game.dealing import deal_unseen
from ..game.play import MARGIN_UNIT, points, round_margin
from ..game.state import JOKER_PHASE, restore, save
from ..native.declare import jitable, jitable_cold, value_class
from ..native.primitives import at, copy
from .asking import choose_jokers_for, finish_after_choice
from .cards import Cards
from .desk import Desk, Frame
from .moves import Move, checked_index


@jitable_cold
def _deal_world(frame: Frame, desk: Desk, key: int, me: int, others: int) -> None:
    table, own = frame.desk.table, desk.table.now.seat
    copy(table, desk.table)
    deal_unseen(table, frame.hidden, key)
    frame.desk.stream, frame.world_key = ~key, key
    for seat in range(table.rules.players):
        frame.agents[seat] = me if seat == own else others
        if seat != own and table.now.move_count == JOKER_PHASE:
            choose_jokers_for(frame, seat)
    table.now.seat = own
    save(frame.start, table, frame.hidden)


@jitable
def forget_world(desk: Desk) -> None:
    """Two branches of a fork draw the same keys in different positions, so a key alone does not name a world."""
    if desk.deeper:
        at(Frame, desk.deeper).world_key = 0


@jitable
def _rewound(desk: Desk, key: int, me: int, others: int) -> Frame:
    """The deeper frame at the start of a world. All worlds share it, so it is dealt again when another used it."""
    if desk.deeper == 0:
        raise RecursionError("searches are nested too deeply: let a strategy that does not search play on")
    frame = at(Frame, desk.deeper)
    if frame.world_key != key:
        _deal_world(frame, desk, key, me, others)
    restore(frame.start, frame.desk.table, frame.hidden)
    return frame


@value_class
class Outcome:
    """How an imagined round ended for the player."""

    score: int
    _margin_units: int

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

    def _frame(self) -> Frame:
        return _rewound(at(Desk, self._desk), self._key, self._me, self._others)

    def hand_of(self, seat: int) -> Cards:
        return Cards(self._frame().hidden.hands[checked_index(seat, at(Desk, self._desk).table.rules.players)])

    def jokers_of(self, seat: int) -> Cards:
        return Cards(self._frame().hidden.jokers[checked_index(seat, at(Desk, self._desk).table.rules.players)])

    def play_out(self, choice: Move | Cards) -> Outcome:
        """Make a move, or lay down jokers, and play the round to its end."""
        frame = self._frame()
        if not finish_after_choice(frame, choice._as_choice()):
            raise ValueError("play_out needs a legal move, or one of view.joker_choices() while jokers are chosen")
        seat = at(Desk, self._desk).table.now.seat
        return Outcome(points(frame.desk.table, seat), round_margin(frame.desk.table, seat))
