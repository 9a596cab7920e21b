"""Imagined deals for search: sampled from what the player has seen, and played out by any strategy."""

from ..game.cards import add, remove
from ..game.dealing import deal_unseen
from ..game.play import MARGIN_UNIT, points, round_margin, start_round
from ..game.state import JOKER_PHASE, MAX_PLAYERS, Observation, restore, save
from ..jit.declare import jitable, jitable_cold, value_class
from ..jit.primitives import at, copy, popcount
from .asking import choose_jokers_for, finish_after_choice
from .cards import Cards
from .context import DecisionContext, Match
from .moves import Move, checked_index


@jitable
def _choose_jokers_again(match: Match, real: Observation, seat: int) -> None:
    """A seat's unknown cards are offered to it as a small deal, so that its hand is one that it would have kept."""
    observation, hidden, shown = match.context.observation, match.hidden, real.now.shown[seat]
    pool, count = add(remove(hidden.hands[seat], shown), hidden.jokers[seat]), real.now.joker_counts[seat]
    if 0 < count < popcount(pool):
        observation.rules.hand_size, observation.rules.jokers = popcount(pool), count
        start_round(observation, real.round_number)
        observation.now.first_leader, hidden.hands[seat], hidden.jokers[seat] = real.now.first_leader, pool, 0
        choose_jokers_for(match, seat)
        hidden.hands[seat] = add(hidden.hands[seat], shown)


@jitable_cold
def _deal_world(match: Match, real: Observation, world: "World") -> None:
    observation, own, laying = match.context.observation, real.now.seat, real.now.move_count == JOKER_PHASE
    copy(observation, real)
    deal_unseen(observation, match.hidden, world._key)
    match.context.stream, match.world_key = ~world._key, world._key
    for seat in range(observation.rules.players):
        match.bots[seat] = world._me if seat == own else world._others
        if seat != own and (laying or world._chosen_jokers):
            _choose_jokers_again(match, real, seat)
    copy(observation.now, real.now)
    observation.rules.hand_size, observation.rules.jokers = real.rules.hand_size, real.rules.jokers
    save(match.start, observation, match.hidden)


@jitable
def forget_world(context: DecisionContext) -> None:
    """Two branches of a fork draw the same keys in different positions, so a key alone does not name a world."""
    if context.deeper:
        at(Match, context.deeper).world_key = 0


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

    _context: int
    _key: int
    _me: int
    _others: int
    _chosen_jokers: int

    def _match(self) -> Match:
        """The deeper frame at this world's start. All worlds share it, so it is dealt again when another used it."""
        context = at(DecisionContext, self._context)
        if context.deeper == 0:
            raise RecursionError("searches are nested too deeply: let a strategy that does not search play on")
        match = at(Match, context.deeper)
        if match.world_key != self._key:
            _deal_world(match, context.observation, self)
        restore(match.start, match.context.observation, match.hidden)
        return match

    def hand_of(self, seat: int) -> Cards:
        return Cards(
            self._match().hidden.hands[
                checked_index(seat, at(DecisionContext, self._context).observation.rules.players)
            ]
        )

    def jokers_of(self, seat: int) -> Cards:
        return Cards(
            self._match().hidden.jokers[
                checked_index(seat, at(DecisionContext, self._context).observation.rules.players)
            ]
        )

    def play_out(self, choice: Move | Cards) -> Outcome:
        """Make a move, or lay down jokers, and play the round to its end."""
        match = self._match()
        if not finish_after_choice(match, choice._as_choice()):
            raise ValueError("play_out needs a legal move, or one of view.joker_choices() while jokers are chosen")
        observation, own, losses = match.context.observation, at(DecisionContext, self._context).observation.now.seat, 0
        for seat in range(observation.rules.players):
            losses |= -points(observation, seat) << 8 * seat
        return Outcome(points(observation, own), round_margin(observation, own), losses)
