"""Imagined deals for search: sampled from what the player has seen, and played out by any strategy."""

from ..game.cards import add, remove
from ..game.dealing import deal_unseen
from ..game.flow import start_round
from ..game.options import MAX_PLAYERS
from ..game.scoring import MARGIN_UNIT, round_margin
from ..game.state import LAYING_JOKERS, Observation, observe, restore, save, seat_bit
from ..game.win_chance import win_chance_after
from ..jit.declare import jitable, jitable_cold, value_class
from ..jit.primitives import address_of, at, copy, popcount
from .asking import finish_after_choice, lay_own_jokers
from .cards import Cards, cards_under
from .context import IMAGINED, DecisionContext, Match, begin_branch, observation_of
from .moves import Move, checked_index


@jitable
def _choose_jokers_again(match: Match, real: Observation, seat: int) -> None:
    """Offer a seat its unknown cards as a small deal, so that its hand is one that it would have kept."""
    observation, hidden, shown = match.state.observation, match.state.hidden, real.now.shown[seat]
    pool, count = add(remove(hidden.hands[seat], shown), hidden.jokers[seat]), real.now.joker_counts[seat]
    if 0 < count < popcount(pool):
        observation.rules.hand_size, observation.rules.jokers = popcount(pool), count
        start_round(observation, real.round_number, real.now.first_leader)
        observation.now.seat = seat
        hidden.hands[seat], hidden.jokers[seat] = pool, 0
        observe(match.state)
        lay_own_jokers(match)
        hidden.hands[seat] = add(hidden.hands[seat], shown)


@jitable_cold
def _deal_world(match: Match, real: Observation, world: "World") -> None:
    observation, own, laying = match.state.observation, real.now.seat, real.now.phase == LAYING_JOKERS
    copy(observation, real)
    begin_branch(match, IMAGINED)
    deal_unseen(observation, match.state.hidden, world._key)
    match.context.stream, match.world_key = ~world._key, world._key
    for seat in range(observation.rules.players):
        match.bots[seat] = world._me if seat == own else world._others
        if seat != own and (laying or world._chosen_jokers):
            _choose_jokers_again(match, real, seat)
    copy(observation.now, real.now)
    observation.now.to_lay &= seat_bit(own)
    observation.rules.hand_size, observation.rules.jokers = real.rules.hand_size, real.rules.jokers
    save(match.world_start, match.state)


@jitable
def forget_world(context: DecisionContext) -> None:
    """Forget the last world. Two branches of a fork draw the same keys in different positions, so a key names none."""
    if context.deeper:
        at(Match, context.deeper).world_key = 0


@value_class
class Outcome:
    """How an imagined round ended for the player."""

    score: int
    _margin_units: int
    _real: int  # the address of what the player knows
    _out: int  # the seat that went out
    _seat_0: int  # each seat's points
    _seat_1: int
    _seat_2: int
    _seat_3: int
    _seat_4: int

    def score_of(self, seat: int) -> int:
        """Any seat's points for this round."""
        return (self._seat_0, self._seat_1, self._seat_2, self._seat_3, self._seat_4)[checked_index(seat, MAX_PLAYERS)]

    @property
    def margin(self) -> float:
        """Own points minus the mean of the others'."""
        return self._margin_units / MARGIN_UNIT

    @property
    def win(self) -> float:
        """The chance to win the game after this round, among players of equal strength."""
        real = at(Observation, self._real)
        points = self._seat_0, self._seat_1, self._seat_2, self._seat_3, self._seat_4
        return win_chance_after(real, points, self._out, real.now.seat)

    def __repr__(self) -> str:
        return f"score {self.score}, margin {self.margin:+.2f}"


@value_class
class World:
    """One guess at the hidden cards. Every rollout in it meets the same cards and the same random draws."""

    _context: int
    _key: int
    _me: int
    _others: int
    _chosen_jokers: int

    def _match(self) -> Match:
        """The deeper match at this world's start. All worlds share it, so it is dealt again when another used it."""
        context = at(DecisionContext, self._context)
        if context.deeper == 0:
            raise RecursionError("searches are nested too deeply: let a strategy that does not search play on")
        match = at(Match, context.deeper)
        if match.world_key != self._key:
            _deal_world(match, self._real, self)
        restore(match.world_start, match.state)
        begin_branch(match, IMAGINED)
        return match

    @property
    def _real(self) -> Observation:
        return observation_of(at(DecisionContext, self._context))

    def hand_of(self, seat: int) -> Cards:
        rules = self._real.rules
        return cards_under(rules, self._match().state.hidden.hands[checked_index(seat, rules.players)])

    def jokers_of(self, seat: int) -> Cards:
        return Cards(self._match().state.hidden.jokers[checked_index(seat, self._real.rules.players)])

    def play_out(self, choice: Move | Cards) -> Outcome:
        """Make a move, or lay down jokers, and play the round to its end."""
        match = self._match()
        if not finish_after_choice(match, choice._as_choice()):
            raise ValueError("play_out needs a legal move, or one of view.joker_choices() while jokers are chosen")
        end, own = match.state.observation, self._real.now.seat
        points, margin, real = end.now.points, round_margin(end, own), address_of(self._real)
        return Outcome(points[own], margin, real, end.now.seat, points[0], points[1], points[2], points[3], points[4])
