"""The observer that counts how often things happen: jokers, turns, bombs, seats and lead changes."""

from ..game.cards import MAX_VALUE, lowest_card, remove, value_of
from ..game.movegen import list_families
from ..game.moves import Action, Kind, action_of, jokers_in
from ..game.options import MAX_BOMBS, MAX_CARDS, MAX_JOKERS, MAX_PLAYERS
from ..game.scoring import round_margin
from ..game.state import PLAYING, Observation, seat_bit
from ..jit.declare import Record, jitable, record
from ..jit.primitives import Address, at, popcount
from ..view.context import Match
from .games import KEEP_WATCHING, MAX_BOTS, ROUND_END, STANDING_CELLS, Batch, Observer, played_choice
from .tally import CellPlan, Tally, count

FATES = ("wild in a play", "wild in a bomb", "taken to turn", "never used")
WILD_IN_PLAY, WILD_IN_BOMB, TAKEN, KEPT = range(len(FATES))
FATE_COUNT = len(FATES)
MOST_TRICKS = 12  # later tricks count as the last
MOST_IN_HAND = MAX_CARDS // 2 + 1

_plan = CellPlan(STANDING_CELLS)
POSITION_MARGIN = _plan.reserve(MAX_PLAYERS)  # by seats after the round's first leader
LEAD_CHANGES = _plan.reserve()
LAID_VALUE = _plan.reserve(MAX_BOTS * MAX_VALUE)
FATE_BY_BOT = _plan.reserve(MAX_BOTS * FATE_COUNT)
WILDS_BY_BOT = _plan.reserve(MAX_BOTS)
TURNS_BY_BOT = _plan.reserve(MAX_BOTS)
BOMBS_BY_BOT = _plan.reserve(MAX_BOTS)
TURNED_IN_TRICK = _plan.reserve(MOST_TRICKS)
TURN_TAKEN_BY_HAND = _plan.reserve(MOST_IN_HAND)
BOMB_PLAYABLE = _plan.reserve(MAX_BOMBS)
BOMB_PLAYED = _plan.reserve(MAX_BOMBS)
FREQUENCY_CELLS = _plan.size


@record
class Trick(Record):
    """What has happened so far in the trick being replayed."""

    number: int
    bomb: int  # the top bomb card at its start
    bomb_was_playable: int
    bombed: int
    turned: int


@jitable
def _leaders(observation: Observation, with_this_round: int) -> int:
    best, leaders = -(1 << 60), 0
    for seat in range(observation.rules.players):
        score = observation.scores[seat] + with_this_round * observation.now.points[seat]
        if score > best:
            best, leaders = score, 0
        if score == best:
            leaders |= seat_bit(seat)
    return leaders


@jitable
def _count_seat(batch: Batch, end: Observation, seat: int) -> None:
    tally, bot, rules, jokers = batch.tally, batch.bot_of_seat[seat], end.rules, batch.played.laid[seat]
    count(tally, POSITION_MARGIN + (seat - end.now.first_leader) % rules.players, round_margin(end, seat), 1)
    count(tally, FATE_BY_BOT + bot * FATE_COUNT + KEPT, end.now.joker_counts[seat], 0)
    while joker := lowest_card(jokers):
        count(tally, LAID_VALUE + bot * MAX_VALUE + value_of(joker) - 1, 1, 0)
        jokers = remove(jokers, joker)


@jitable
def _count_move(batch: Batch, trick: Trick, observation: Observation, room: Address) -> None:
    tally, bot, code = batch.tally, batch.bot_of_seat[observation.now.seat], played_choice(batch, observation)[0]
    action, wild, fates = action_of(code), jokers_in(code), FATE_BY_BOT + bot * FATE_COUNT
    trick.bomb_was_playable |= list_families(observation, Kind.BOMB, MAX_JOKERS, room) > 0
    if list_families(observation, Kind.TURN, MAX_JOKERS, room):
        count(tally, TURN_TAKEN_BY_HAND + popcount(observation.hand), action == Action.TURN, 1)
    if wild:
        count(tally, fates + (WILD_IN_BOMB if action == Action.BOMB else WILD_IN_PLAY), wild, 0)
        count(tally, WILDS_BY_BOT + bot, wild, 0)
    if action == Action.TURN:
        trick.turned = 1
        count(tally, fates + TAKEN, 1, 0)
        count(tally, TURNS_BY_BOT + bot, 1, 0)
    if action == Action.BOMB:
        trick.bombed = 1
        count(tally, BOMBS_BY_BOT + bot, 1, 0)


@jitable
def _count_trick(tally: Tally, trick: Trick) -> None:
    count(tally, TURNED_IN_TRICK + min(trick.number, MOST_TRICKS - 1), trick.turned, 1)
    count(tally, BOMB_PLAYABLE + trick.bomb, trick.bomb_was_playable, 1)
    count(tally, BOMB_PLAYED + trick.bomb, trick.bombed, 1)


@jitable
def _count_round(batch: Batch, end: Observation) -> None:
    for seat in range(end.rules.players):
        _count_seat(batch, end, seat)
    overtaken = (_leaders(end, 0) & _leaders(end, 1)) == 0
    count(batch.tally, LEAD_CHANGES, overtaken, end.round_number == 0)


@jitable
def count_frequencies(batch_address: Address, record_address: Address, event: int) -> int:
    batch, trick = at(Batch, batch_address), at(Trick, record_address)
    match = at(Match, batch.match)
    observation, now = match.state.observation, match.state.observation.now
    if event == ROUND_END or (now.formation == 0 and now.move_count > 0):
        _count_trick(batch.tally, trick)
    if event == ROUND_END:
        _count_round(batch, observation)
    elif now.phase == PLAYING:
        if now.formation == 0:
            trick.number, trick.bomb = now.trick, now.bomb
            trick.bomb_was_playable = trick.bombed = trick.turned = 0
        _count_move(batch, trick, observation, match.context.move_buffer)
    return KEEP_WATCHING


FREQUENCIES = Observer("frequencies", count_frequencies, FREQUENCY_CELLS, record=Trick)
