"""The engine: plays whole games, keeps the standings, and shows each finished round to an observer."""

from typing import Annotated

from ..game.dealing import deal
from ..game.moves import Packed, without_seat
from ..game.play import margin_units, points, round_margin, start_play, start_round
from ..game.rng import draw
from ..game.state import MAX_PLAYERS, ByMove, BySeat, Snapshot, restore, save
from ..jit.declare import Record, jitable, record
from ..jit.primitives import address_of, at, call, nth, words
from ..view.asking import PlayerFailed, choose_jokers_for, finish_round
from ..view.context import Match
from .tally import CellPlan, Tally, close_deal, count

WIN_UNIT = 60  # a win that two to five players share is still whole
MAX_ENTRANTS = 8  # in one job; a tournament is many jobs
MAX_GROUPS = 64

_plan = CellPlan()
DECISIONS = _plan.reserve()
TURNS = _plan.reserve()
BOMBS = _plan.reserve()
CONTRAST = _plan.reserve()
SCORE = _plan.reserve(MAX_ENTRANTS)
WINS = _plan.reserve(MAX_ENTRANTS)
MARGIN = _plan.reserve(MAX_ENTRANTS)
MARGIN_SQUARED = _plan.reserve(MAX_ENTRANTS)
STANDING_CELLS = _plan.size


@record
class Lineup(Record):
    entrants: BySeat


@record
class Group(Record):
    """A table of fork effects over two columns of levels."""

    first_cell: int
    columns: Annotated[list[int], 2]
    sizes: Annotated[list[int], 2]


@record
class Batch(Record):
    match: int
    deal_key: int
    choice_key: int
    deal: int
    end_deal: int
    lineup: int
    stop: int
    lineups: int
    lineup_count: int
    bots: Annotated[list[int], MAX_ENTRANTS]
    signs: Annotated[list[int], MAX_ENTRANTS]  # of each entrant's margin in CONTRAST
    tally: Tally
    observer: int
    # What the observer may read: the round as it was really played.
    entrants: Annotated[list[int], MAX_PLAYERS]
    points: BySeat
    margins: BySeat
    dealt: Snapshot  # with the jokers laid down
    end: Snapshot
    codes: ByMove
    cards: ByMove
    spent: ByMove
    # Where the observer writes rows. `rows_used` goes on counting when they no longer fit.
    rows: int
    row_width: int
    row_room: int
    rows_used: int
    # For the fork observer alone.
    probe: int
    probe_rows: int
    probing: int
    forks_jokers: int
    one_in: int
    first_entrant_only: int
    here: Snapshot
    group_count: int
    groups: Annotated[list[Group], MAX_GROUPS]


@jitable
def played_move(batch: Batch, index: int) -> Packed:
    return without_seat(batch.codes[index]), batch.cards[index], batch.spent[index]


@jitable
def new_row(batch: Batch) -> list[int]:
    """Past the room, every row lands on one spare row, and the batch is run again with more room."""
    batch.rows_used += 1
    return words(batch.rows + min(batch.rows_used - 1, batch.row_room) * batch.row_width * 8)


@jitable
def _show_round(batch: Batch, match: Match) -> None:
    observation = match.context.observation
    for seat in range(observation.rules.players):
        batch.points[seat], batch.margins[seat] = points(observation, seat), round_margin(observation, seat)
    for index in range(observation.now.move_count):
        batch.codes[index], batch.cards[index] = observation.past_codes[index], observation.past_cards[index]
        batch.spent[index] = match.past_spent[index]
    save(batch.end, observation, match.hidden)
    restore(batch.dealt, observation, match.hidden)
    if call(batch.observer, address_of(batch), 0, 0) < 0:
        raise PlayerFailed
    restore(batch.end, observation, match.hidden)


@jitable
def _play_round(batch: Batch, match: Match, number: int) -> None:
    observation = match.context.observation
    deal(observation, match.hidden, draw(draw(batch.deal_key, batch.deal), number))
    match.context.stream = draw(draw(batch.choice_key, batch.deal), number)
    start_round(observation, number)
    for seat in range(observation.rules.players):
        choose_jokers_for(match, seat)
    if batch.observer:
        save(batch.dealt, observation, match.hidden)
    start_play(observation.now)
    finish_round(match)
    if batch.observer:
        _show_round(batch, match)
    for seat in range(observation.rules.players):
        observation.scores[seat] += points(observation, seat)


@jitable
def _count_game(batch: Batch, match: Match) -> None:
    scores, rules, tally = match.context.observation.scores, match.context.observation.rules, batch.tally
    total, best, winners = 0, scores[0], 0
    for seat in range(rules.players):
        total, best = total + scores[seat], max(best, scores[seat])
    for seat in range(rules.players):
        winners += scores[seat] == best
    for seat in range(rules.players):
        entrant, margin = batch.entrants[seat], margin_units(scores[seat], total, rules.players)
        count(tally, SCORE + entrant, scores[seat], 1)
        count(tally, WINS + entrant, WIN_UNIT // winners * (scores[seat] == best), 1)
        count(tally, MARGIN + entrant, margin, rules.rounds)
        if sign := batch.signs[entrant]:
            count(tally, CONTRAST, sign * margin, rules.rounds * (sign > 0))
            count(tally, MARGIN_SQUARED + entrant, margin * margin, 1)


@jitable
def _play_game(batch: Batch, match: Match) -> None:
    observation = match.context.observation
    for seat in range(observation.rules.players):
        batch.entrants[seat] = nth(Lineup, batch.lineups, batch.lineup).entrants[seat]
        match.bots[seat], observation.scores[seat] = batch.bots[batch.entrants[seat]], 0
    decisions, turns, bombs = 0, 0, 0
    for number in range(observation.rules.rounds):
        _play_round(batch, match, number)
        decisions += observation.now.move_count
        turns, bombs = turns + observation.now.turn_count, bombs + observation.now.bomb_count
    count(batch.tally, DECISIONS, decisions, observation.rules.rounds)
    count(batch.tally, TURNS, turns, observation.rules.rounds)
    count(batch.tally, BOMBS, bombs, observation.rules.rounds)
    _count_game(batch, match)


@jitable
def play_deals(address: int, _second: int, _third: int) -> int:
    """Play each deal of a `Batch` once in every lineup."""
    batch = at(Batch, address)
    while batch.deal < batch.end_deal and not batch.stop:
        for lineup in range(batch.lineup_count):
            batch.lineup = lineup
            _play_game(batch, at(Match, batch.match))
        close_deal(batch.tally)
        batch.deal += 1
    return 0
