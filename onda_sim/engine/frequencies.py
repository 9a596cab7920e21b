"""The observer that counts how often things happen: jokers, turns, bombs, seats and lead changes."""

from ..game.cards import MAX_VALUE, lowest_card, remove, value_of
from ..game.legality import bombing_lows, joker_allowance, may_bomb, may_turn, top_bomb, turning_lows
from ..game.moves import Action, Packed, action_of, take_of
from ..game.play import apply, start_play
from ..game.state import MAX_BOMBS, MAX_CARDS, MAX_PLAYERS, Observation, observe, seat_bit
from ..jit.declare import jitable
from ..jit.primitives import at, popcount
from ..view.context import Match
from .games import MAX_ENTRANTS, STANDING_CELLS, Batch, played_move
from .tally import CellPlan, count

FATES = ("wild in a play", "wild in a bomb", "taken to turn", "never used")
WILD_IN_PLAY, WILD_IN_BOMB, TAKEN, KEPT = range(len(FATES))
FATE_COUNT = len(FATES)
MOST_TRICKS = 12  # later tricks count as the last
MOST_IN_HAND = MAX_CARDS // 2 + 1

_plan = CellPlan(STANDING_CELLS)
POSITION_MARGIN = _plan.reserve(MAX_PLAYERS)  # by seats after the round's first leader
TRICKS = _plan.reserve()
LEAD_CHANGES = _plan.reserve()
LAID_VALUE = _plan.reserve(MAX_ENTRANTS * MAX_VALUE)
FATE_BY_ENTRANT = _plan.reserve(MAX_ENTRANTS * FATE_COUNT)
WILDS_BY_ENTRANT = _plan.reserve(MAX_ENTRANTS)
TURNS_BY_ENTRANT = _plan.reserve(MAX_ENTRANTS)
BOMBS_BY_ENTRANT = _plan.reserve(MAX_ENTRANTS)
TURNED_IN_TRICK = _plan.reserve(MOST_TRICKS)
TURN_TAKEN_BY_HAND = _plan.reserve(MOST_IN_HAND)
BOMB_HELD = _plan.reserve(MAX_BOMBS)
BOMB_PLAYABLE = _plan.reserve(MAX_BOMBS)
BOMB_PLAYED = _plan.reserve(MAX_BOMBS)
BOMB_TAKES_TRICK = _plan.reserve(MAX_BOMBS)
FREQUENCY_CELLS = _plan.size


@jitable
def _leaders(batch: Batch, observation: Observation, with_this_round: int) -> int:
    best, leaders = -(1 << 60), 0
    for seat in range(observation.rules.players):
        score = observation.scores[seat] + with_this_round * batch.points[seat]
        if score > best:
            best, leaders = score, 0
        if score == best:
            leaders |= seat_bit(seat)
    return leaders


@jitable
def _count_seat(batch: Batch, match: Match, seat: int) -> None:
    observation, tally, entrant = match.context.observation, batch.tally, batch.entrants[seat]
    rules, jokers = observation.rules, match.hidden.jokers[seat]
    position = seat - observation.now.first_leader + (seat < observation.now.first_leader) * rules.players
    count(tally, POSITION_MARGIN + position, batch.margins[seat], 1)
    for bomb in range(rules.bomb_count):
        count(
            tally, BOMB_HELD + bomb, bombing_lows(rules.bombs[bomb], match.hidden.hands[seat], 0, rules.values) != 0, 1
        )
    count(tally, FATE_BY_ENTRANT + entrant * FATE_COUNT + KEPT, batch.end.now.joker_counts[seat], 0)
    while joker := lowest_card(jokers):
        count(tally, LAID_VALUE + entrant * MAX_VALUE + value_of(joker) - 1, 1, 0)
        jokers = remove(jokers, joker)


@jitable
def _can_turn(observation: Observation) -> bool:
    jokers, lows = observation.jokers * may_turn(observation), 0
    while take := lowest_card(jokers):
        lows, jokers = (
            lows | turning_lows(observation, take, joker_allowance(observation, Action.TURN)),
            remove(jokers, take),
        )
    return lows != 0


@jitable
def _can_bomb(observation: Observation) -> bool:
    wild = joker_allowance(observation, Action.BOMB)
    return (
        may_bomb(observation)
        and bombing_lows(top_bomb(observation), observation.hand, wild, observation.rules.values) != 0
    )


@jitable
def _count_move(batch: Batch, observation: Observation, move: Packed) -> None:
    tally, entrant, action, wild = (
        batch.tally,
        batch.entrants[observation.now.seat],
        action_of(move[0]),
        popcount(move[2]),
    )
    fates = FATE_BY_ENTRANT + entrant * FATE_COUNT
    if _can_turn(observation):
        count(tally, TURN_TAKEN_BY_HAND + popcount(observation.hand), action == Action.TURN, 1)
    if wild:
        count(tally, fates + (WILD_IN_BOMB if action == Action.BOMB else WILD_IN_PLAY), wild, 0)
        count(tally, WILDS_BY_ENTRANT + entrant, wild, 0)
    if take_of(move[0]):
        count(tally, fates + TAKEN, 1, 0)
        count(tally, TURNS_BY_ENTRANT + entrant, 1, 0)
    if action == Action.BOMB:
        count(tally, BOMBS_BY_ENTRANT + entrant, 1, 0)


@jitable
def _count_tricks(batch: Batch, match: Match) -> None:
    observation, tally, step = match.context.observation, batch.tally, 0
    while step < batch.end.now.move_count:
        trick, bomb, playable, bomber, turned, over = (
            observation.now.trick,
            observation.now.bomb,
            False,
            -1,
            False,
            False,
        )
        while observation.now.trick == trick and not over:
            move, step = played_move(batch, step), step + 1
            observe(observation, match.hidden)
            _count_move(batch, observation, move)
            playable, turned = playable or _can_bomb(observation), turned or action_of(move[0]) == Action.TURN
            if action_of(move[0]) == Action.BOMB:
                bomber = observation.now.seat
            over = apply(observation, match.hidden, move)
        count(tally, TURNED_IN_TRICK + min(trick, MOST_TRICKS - 1), turned, 1)
        count(tally, BOMB_PLAYABLE + bomb, playable, 1)
        count(tally, BOMB_PLAYED + bomb, bomber >= 0, 1)
        if bomber >= 0:
            count(tally, BOMB_TAKES_TRICK + bomb, bomber == observation.now.seat, 1)


@jitable
def count_frequencies(address: int, _second: int, _third: int) -> int:
    batch = at(Batch, address)
    match = at(Match, batch.match)
    observation = match.context.observation
    for seat in range(observation.rules.players):
        _count_seat(batch, match, seat)
    count(batch.tally, TRICKS, batch.end.now.trick + 1, 1)
    overtaken = _leaders(batch, observation, 0) & _leaders(batch, observation, 1) == 0
    count(batch.tally, LEAD_CHANGES, overtaken, observation.round_number == 0)
    start_play(observation.now)
    _count_tricks(batch, match)
    return 0
