"""Steps many games by one action each, in compiled code. `vector.VectorGame` is its Python face."""

from ..game.actions import ACTIONS, choice_of, is_allowed, is_unfinished, write_mask
from ..game.features import FEATURES, write_features
from ..game.flow import NEXT_ROUND, start, step
from ..game.legality import top_bomb
from ..game.moves import Kind
from ..game.rng import draw
from ..game.state import GAME_OVER, LAYING_JOKERS, ROUND_OVER, BySeat
from ..jit.declare import Record, jitable, jitable_cold, record
from ..jit.primitives import WORD, Address, address_of, at, call, nth, prefetch, words
from ..view.asking import PlayerFailed, ask_move, begin_decision, lay_own_jokers
from ..view.context import Match

START, CHECK, STEP = range(3)
EVERY_SEAT = -1  # in place of the learner's seat, when there are no opponents
ALL_LEGAL = -1
_CACHE_LINE = 64


@record
class Row(Record):
    """One of the games. `unpaid` are points that no step has returned yet."""

    number: int
    learner: int
    picked: int  # the jokers chosen so far
    starting: int  # its learner has yet to make a choice in this game
    unpaid: BySeat
    match: Match


@record
class Share(Record):
    """The rows that one call works on, with the addresses of the arrays of all rows."""

    first: int
    end: int
    row: int  # the one at work, in case a player fails
    size: int
    rows: int
    deal_key: int
    choice_key: int
    actions: int
    observations: int
    masks: int
    seats: int
    points: int
    done: int
    move_buffer: int
    deeper: int
    round_listener: int  # for opponents with memory: called with a match whose round has ended
    opponents: BySeat  # by their place after the learner, from 1; zeros if there are none


@jitable
def _set_stream(share: Share, row: Row) -> None:
    row.match.context.stream = draw(draw(share.choice_key, row.number), row.match.state.observation.round_number)


@jitable_cold
def _start_game(share: Share, row: Row, number: int) -> None:
    """Begin a game in a row. The learner moves on one seat with each."""
    row.number, row.starting = number, 1
    match, players = row.match, row.match.state.observation.rules.players
    start(match.state, draw(share.deal_key, row.number))
    match.line.game += 1
    _set_stream(share, row)
    index, earlier_games = row.number % share.size, row.number // share.size
    row.learner = (index + earlier_games) % players if share.opponents[1] else EVERY_SEAT
    for place in range(players):
        match.bots[(row.learner + place) % players], row.unpaid[place] = share.opponents[place], 0


@jitable_cold
def _play_to_learner(share: Share, row: Row) -> bool:
    """Play until the learner has to choose. False if the game ends first."""
    match, now = row.match, row.match.state.observation.now
    match.context.move_buffer, match.context.deeper = share.move_buffer, share.deeper
    while now.phase != GAME_OVER:
        if now.phase == ROUND_OVER:
            for seat in range(match.state.observation.rules.players):
                row.unpaid[seat] += now.points[seat]
            if share.round_listener and call(share.round_listener, address_of(match), 0, 0) < 0:
                raise PlayerFailed
            step(match.state, NEXT_ROUND)
            _set_stream(share, row)
        elif row.learner == EVERY_SEAT or row.learner == now.seat:
            return True
        elif now.phase == LAYING_JOKERS:
            lay_own_jokers(match)
        else:
            begin_decision(match)
            step(match.state, ask_move(match.context, match.bots[now.seat], Kind.ANY))
    return False


@jitable
def _act(share: Share, row: Row, index: int) -> None:
    state = row.match.state
    observation = state.observation
    choice = choice_of(observation, Kind.ANY, row.picked, words(share.actions)[index])
    if is_unfinished(observation, choice):
        row.picked = choice[1]
    else:
        row.picked = 0
        step(state, choice)


@jitable
def _play_on(share: Share, row: Row, index: int) -> None:
    """Play to the learner's next choice, in this game or a later one. A game in which it has none is left out.

    After an opponent has failed, a second call goes on from that decision.
    """
    observation = row.match.state.observation
    players = observation.rules.players
    while True:
        goes_on = (row.learner == EVERY_SEAT and observation.now.phase != ROUND_OVER) or _play_to_learner(share, row)
        if not row.starting:
            for seat in range(players):
                words(share.points)[index * players + seat], row.unpaid[seat] = row.unpaid[seat], 0
            words(share.done)[index] = not goes_on
        if goes_on:
            row.starting = 0
            return
        _start_game(share, row, row.number + share.size)


@jitable
def _prefetch_range(start: Address, end: Address) -> None:
    for offset in range(0, end - start + _CACHE_LINE - 1, _CACHE_LINE):
        prefetch(start + offset)


@jitable
def _prefetch_rows(share: Share, index: int) -> None:
    """Fetch coming rows, as all are too many for the cache. Parts whose place depends on the game come a row later."""
    far, near = nth(Row, share.rows, index + 4), nth(Row, share.rows, min(index + 2, share.end - 1)).match.state
    prefetch(address_of(far))
    _prefetch_range(address_of(far.match.state), address_of(far.match.state.observation.rules.card_penalties))
    _prefetch_range(address_of(far.match.state.hidden), address_of(far.match.state.dealt))
    observation, moves_made = near.observation, WORD * near.observation.now.move_count
    prefetch(address_of(top_bomb(observation)))
    prefetch(address_of(top_bomb(observation)) + _CACHE_LINE)
    prefetch(address_of(observation.past_codes) + moves_made)
    prefetch(address_of(observation.past_cards) + moves_made)
    prefetch(address_of(near.past_spent) + moves_made)


@jitable
def step_games(address: Address, task: int, resuming: int) -> int:
    """Do a task for some rows, `resuming` after a failure. `CHECK` only returns the first with an illegal action."""
    share = at(Share, address)
    first = share.row if resuming else share.first
    for index in range(first, share.end):
        row, mask = nth(Row, share.rows, index), share.masks + index * ACTIONS
        if task == CHECK:
            if not is_allowed(mask, words(share.actions)[index]):
                return index
            continue
        share.row = index
        _prefetch_rows(share, index)
        if index != first or not resuming:
            if task == START:
                _start_game(share, row, index)
            else:
                _act(share, row, index)
        _play_on(share, row, index)
        observation = row.match.state.observation
        words(share.seats)[index] = observation.now.seat
        write_features(observation, row.picked, share.observations + index * FEATURES)
        write_mask(observation, row.picked, mask)
    return ALL_LEGAL
