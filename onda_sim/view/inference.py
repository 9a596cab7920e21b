"""Imagined deals that explain what the others did: the jokers they took, the moves they made and their passes.

A deal is the less likely the more often `others` would have chosen otherwise with it. Such deals are drawn by a
Metropolis chain: swap some hidden cards, replay the round, and keep the swap if it explains the round about as well.
The chain lives in the imagined match, as each seat's `dealt` and `laid` cards.
"""

from ..game.cards import Bitboard, add, gather, lowest_cards, remove
from ..game.dealing import take_from, unseen_cards
from ..game.flow import start_round, step
from ..game.moves import LAY_JOKERS, Kind, jokers_in, length_of, seat_of, take_of, without_seat
from ..game.rng import as_fraction, draw
from ..game.state import PLAYING, Observation, every_seat, observe, save, seat_bit
from ..jit.declare import jitable, jitable_cold, value_class
from ..jit.primitives import Address, at, copy, popcount
from .asking import ask_jokers, ask_move, begin_decision
from .context import IMAGINED, DecisionContext, Match, begin_branch
from .world import World

# A mismatch is a choice that a deal does not explain, and each multiplies the deal's likelihood by this. A lower value
# fits a known opponent better, but makes the chain's deals so alike that they say less in all.
_LIKELIHOOD = 0.35
_MISSED_WIN = 3  # not going out counts as this many mismatches
_WARM_UP = 8  # sweeps of the chain before its first deal
_SWAPPED = 9  # the most cards in one proposal
_LEAST_PILE = 6  # with fewer undealt cards, seats swap with each other
_MOST_MISMATCHES = 255  # a seat's count is one byte of a word


@jitable
def _cards_played(real: Observation, seat: int) -> tuple[int, int, int]:
    """A seat's hand cards played, the jokers that it took, and how many cards and jokers it shed."""
    played, taken, shed = 0, 0, 0
    for index in range(real.now.move_count):
        code = real.past_codes[index]
        if seat_of(code) == seat:
            played, taken, shed = add(played, real.past_cards[index]), add(taken, take_of(code)), shed + length_of(code)
    return played, taken, shed


@jitable
def can_infer(real: Observation) -> bool:
    """Whether the whole history of the round is known, which inference needs and a typed position lacks."""
    whole = real.now.phase == PLAYING and real.now.move_count > 0
    for seat in range(real.rules.players):
        left = real.now.hand_sizes[seat] + real.now.joker_counts[seat]
        whole = whole and left + _cards_played(real, seat)[2] == real.rules.hand_size
    return whole


@jitable
def _known(real: Observation, seat: int) -> Bitboard:
    return add(_cards_played(real, seat)[0], real.now.shown[seat])


@jitable
def _rewind(match: Match, real: Observation) -> None:
    observation, now = match.state.observation, match.state.observation.now
    start_round(observation, real.round_number, real.now.first_leader)
    rotations = real.now.bomb_count if real.rules.bombs_rotate_when_played else real.now.trick
    now.tide = real.now.tide ^ (real.now.turn_count & 1)
    now.bomb = (real.now.bomb - rotations) % max(real.rules.bomb_count, 1)
    for seat in range(real.rules.players):
        match.state.hidden.hands[seat], match.state.hidden.jokers[seat] = match.state.dealt[seat], 0
        match.state.hidden.spent[seat] = 0
    observe(match.state)


@jitable
def _nearest_jokers(real: Observation, seat: int, dealt: Bitboard, wanted: Bitboard, key: int) -> Bitboard:
    """Jokers that agree with what the seat has shown and played, and as far as possible with `wanted`."""
    taken, free = _cards_played(real, seat)[1], remove(dealt, _known(real, seat))
    missing = real.rules.jokers - popcount(taken)
    kept = lowest_cards(remove(wanted, wanted & taken) & free, missing)
    return add(add(taken, kept), gather(take_from(remove(free, kept), missing - popcount(kept), key)))


@jitable_cold
def _replay(match: Match, real: Observation, judged: int, key: int, limit: int) -> int:
    """Plays the round so far on the chain's deal. Returns the mismatches of the seats in `judged`, a byte for each.

    These seats lay their jokers again. It gives up, with -1, when there are more than `limit` mismatches.
    """
    state, now, mismatches, total = match.state, match.state.observation.now, 0, 0
    _rewind(match, real)
    begin_branch(match, IMAGINED)
    while now.phase != PLAYING:
        seat, jokers = now.seat, state.laid[now.seat]
        if judged & seat_bit(seat):
            begin_decision(match)
            wanted = ask_jokers(match.context, match.bots[seat])
            jokers = _nearest_jokers(real, seat, state.dealt[seat], wanted, key)
            mismatches, total = mismatches + (int(jokers != wanted) << (8 * seat)), total + int(jokers != wanted)
        step(state, (LAY_JOKERS, jokers, 0))
    for index in range(real.now.move_count):
        if total > limit:
            return -1
        seat, code = now.seat, without_seat(real.past_codes[index])
        if judged & seat_bit(seat) and ((mismatches >> (8 * seat)) & 255) < _MOST_MISMATCHES - _MISSED_WIN:
            begin_decision(match)
            other, cards, _ = ask_move(match.context, match.bots[seat], Kind.ANY)
            goes_out = cards == add(state.observation.hand, take_of(other))
            weight = _MISSED_WIN if goes_out else int(other != code)
            mismatches, total = mismatches + (weight << (8 * seat)), total + weight
        spendable = _spendable(real, state.observation, index)
        step(state, (code, real.past_cards[index], lowest_cards(spendable, jokers_in(code))))
    return -1 if total > limit else mismatches


@jitable
def _spendable(real: Observation, replayed: Observation, index: int) -> Bitboard:
    """The mover's jokers, but for those that it is known to take from now on, or to hold still."""
    if jokers_in(real.past_codes[index]) == 0:
        return 0
    jokers = remove(replayed.jokers, real.jokers) if replayed.now.seat == real.now.seat else replayed.jokers
    for later in range(index, real.now.move_count):
        if seat_of(real.past_codes[later]) == replayed.now.seat:
            jokers = remove(jokers, take_of(real.past_codes[later]))
    return jokers


@jitable
def _undealt(match: Match, real: Observation) -> Bitboard:
    pile = unseen_cards(real)
    for seat in range(real.rules.players):
        if seat != real.now.seat:
            pile = remove(pile, remove(match.state.dealt[seat], _known(real, seat)))
    return pile


@jitable
def _try_swap(match: Match, real: Observation, seat: int, mismatches: int, key: int, likelihood: float) -> int:
    """One Metropolis step for a seat. Returns all seats' mismatches after it."""
    dealt, laid, players = match.state.dealt, match.state.laid, real.rules.players
    own, theirs, partner = remove(dealt[seat], _known(real, seat)), _undealt(match, real), seat
    if popcount(theirs) < _LEAST_PILE:
        partner = draw(key, 0) % players  # the player's own seat stands for the pile
        if partner == real.now.seat:
            partner = seat
        if partner != seat:
            theirs = remove(dealt[partner], _known(real, partner))
    count = min(1 + draw(key, 1) % _SWAPPED, popcount(own), popcount(theirs))
    given, received = gather(take_from(own, count, draw(key, 2))), gather(take_from(theirs, count, draw(key, 3)))
    before = dealt[seat], laid[seat], dealt[partner], laid[partner]
    dealt[seat] = add(remove(dealt[seat], given), received)
    limit, luck = (mismatches >> (8 * seat)) & 255, as_fraction(draw(key, 4))
    if partner != seat:
        dealt[partner] = add(remove(dealt[partner], received), given)
        limit += (mismatches >> (8 * partner)) & 255
    while luck < likelihood and limit < _MOST_MISMATCHES:
        limit, luck = limit + 1, luck / likelihood
    found = _replay(match, real, seat_bit(seat) | seat_bit(partner), draw(key, 5), limit)
    if found < 0:
        dealt[seat], laid[seat], dealt[partner], laid[partner] = before
        return mismatches
    return (mismatches & ~((255 << (8 * seat)) | (255 << (8 * partner)))) | found


@jitable_cold
def _advance(match: Match, real: Observation, mismatches: int, key: int, sweeps: int, likelihood: float) -> int:
    """Moves the chain on, and makes its deal the start of the rollouts."""
    for sweep in range(sweeps):
        for seat in range(real.rules.players):
            if seat != real.now.seat:
                mismatches = _try_swap(match, real, seat, mismatches, draw(draw(key, sweep), seat), likelihood)
    _replay(match, real, 0, 0, 0)
    copy(match.state.observation.now, real.now)
    match.context.stream, match.world_key = ~key, key
    save(match.world_start, match.state)
    return mismatches


@jitable_cold
def _start_chain(match: Match, real: Observation, me: Address, others: Address, key: int) -> int:
    state, own, pile = match.state, real.now.seat, unseen_cards(real)
    copy(state.observation, real)
    match.context.stream = ~key
    for seat in range(real.rules.players):
        match.bots[seat] = me if seat == own else others
        played, taken, _ = _cards_played(real, seat)
        if seat == own:
            state.laid[own] = add(add(real.jokers, real.spent), taken)
            state.dealt[own] = add(add(real.hand, played), add(real.jokers, real.spent))
        else:
            hidden = take_from(pile, real.rules.hand_size - popcount(_known(real, seat)), draw(~key, seat))
            state.dealt[seat], pile = add(_known(real, seat), gather(hidden)), pile ^ hidden
    return _replay(match, real, every_seat(real.rules.players) ^ seat_bit(own), key, 1 << 30)


@value_class
class LikelyWorld(World):
    """A `World` that explains the round so far. It lasts until the next world is made or used."""

    _mismatches: int  # -1 where nothing can be inferred, and each world is dealt afresh

    def _match(self) -> Match:
        plain = World(self._context, self._key, self._me, self._others, self._chosen_jokers)
        deeper = at(DecisionContext, self._context).deeper
        if self._mismatches >= 0 and at(Match, deeper).world_key != self._key:
            raise ValueError("this world is gone: one from view.infer lasts only until the next is made or used")
        return plain._match()

    def next(self) -> "LikelyWorld":
        """The next world of the chain. It differs from this one in some cards."""
        key, mismatches = draw(self._key, 1 << 20) | 1, self._mismatches
        if mismatches >= 0:
            mismatches = _advance(self._match(), self._real, mismatches, key, 1, _LIKELIHOOD)
        return LikelyWorld(self._context, key, self._me, self._others, True, mismatches)


@jitable
def first_likely_world(world: World, sweeps: int = _WARM_UP, likelihood: float = _LIKELIHOOD) -> LikelyWorld:
    """Start a chain from a new world, and let its deal explain the round so far."""
    context, real, mismatches = at(DecisionContext, world._context), world._real, -1
    if context.deeper and can_infer(real):
        match = at(Match, context.deeper)
        mismatches = _start_chain(match, real, world._me, world._others, world._key)
        mismatches = _advance(match, real, mismatches, world._key, sweeps, likelihood)
    return LikelyWorld(world._context, world._key, world._me, world._others, True, mismatches)
