"""Plays whole games, keeps the standings, and replays each finished round to an observer."""

from dataclasses import dataclass
from typing import Annotated, Any

from ..game.flow import NEXT_ROUND, replace_deal, start, step
from ..game.moves import LAY_JOKERS, Packed
from ..game.rng import draw
from ..game.scoring import margin_units, win_units
from ..game.state import LAYING_JOKERS, ROUND_OVER, BySeat, GameState, Observation, Snapshot, past_move, restore, save
from ..jit.declare import Record, jitable, record
from ..jit.primitives import WORD, Address, address_of, at, call, copy, words
from ..players.entry import Entry
from ..view.asking import PlayerFailed, finish_round
from ..view.context import PLAYED, REPLAYED, Match
from .tally import CellPlan, Tally, close_deal, count

MAX_BOTS = 8  # in one job; a tournament is many jobs
MOST_VARIANTS = 48  # bots that a job may have besides, which only an observer seats

# An observer is called with (batch, its own record, event). It answers with KEEP_WATCHING or SKIP_TO_END.
DECISION, ROUND_END = range(2)
KEEP_WATCHING, SKIP_TO_END = range(2)

_plan = CellPlan()
DECISIONS = _plan.reserve()
TURNS = _plan.reserve()
BOMBS = _plan.reserve()
CONTRAST = _plan.reserve()
SCORE = _plan.reserve(MAX_BOTS)
WINS = _plan.reserve(MAX_BOTS)
MARGIN = _plan.reserve(MAX_BOTS)
MARGIN_SQUARED = _plan.reserve(2)  # of the bots with a sign, which are the first
WIN_CONTRAST = _plan.reserve()
CHECKSUM = _plan.reserve(2)  # of all choices in the games of each bot with a sign
STANDING_CELLS = _plan.size


@record
class Rows(Record):
    """Where an observer writes rows of words. `used` goes on counting when they no longer fit."""

    start: int
    width: int
    room: int
    used: int


@record
class Batch(Record):
    match: int
    deal_key: int
    choice_key: int
    deal: int
    end_deal: int
    lineup: int
    stop: int
    lineups: int  # by order round the table, lineup and seat: an index into `bots`
    lineup_count: int  # in one order
    order_count: int
    bots: Annotated[list[int], MAX_BOTS + MOST_VARIANTS]
    signs: Annotated[list[int], MAX_BOTS]  # of each bot's margin in CONTRAST
    bot_of_seat: BySeat
    first_hands: BySeat  # a chosen deal for each game's first round, or zeros
    block_count: int  # with several blocks, the deals take turns at as many copies of the cells
    block_cells: int
    tally: Tally
    rows: Rows
    observer: int
    observer_record: int
    probing: int  # 1 while a study's own code runs or is to blame
    round_listener: int  # for players with memory: called when a round has ended, before any observer
    round_start: Snapshot
    played: GameState  # for the observer: the round as it really ended, with its history


@dataclass(frozen=True)
class Observer:
    """What a job needs to know of an observer."""

    name: str  # part of a checkpoint's key
    entry: Entry  # see `DECISION`
    cells: int = STANDING_CELLS
    row_width: int = 0
    record: type[Record] = Record  # of its own state
    settings: tuple[int, ...] = ()  # the first fields of that record
    probe: Entry | None = None  # users' code that the observer calls, compiled apart from it
    parameters_bot: int | None = None  # holds the parameters that the probe reads, and never plays

    @property
    def key(self) -> tuple[Any, ...]:
        """All that decides what it counts."""
        return self.name, self.row_width, *self.settings

    def new_record(self, probe: Address) -> Any:
        """Its state for one batch. `probe` is the address of the probe's code."""
        return self.record(*self.settings)


@jitable
def played_choice(batch: Batch, observation: Observation) -> Packed:
    """What was really chosen at the decision that a replay has reached."""
    if observation.now.phase == LAYING_JOKERS:
        return LAY_JOKERS, batch.played.laid[observation.now.seat], 0
    return past_move(batch.played, observation.now.move_count)


@jitable
def new_row(batch: Batch) -> list[int]:
    """The next row. Past the room, all land on one spare row, and the batch is run again with more room."""
    rows = batch.rows
    rows.used += 1
    return words(rows.start + min(rows.used - 1, rows.room) * rows.width * WORD)


@jitable
def _remember_round(played: GameState, state: GameState) -> None:
    """Copy a finished round. Of the history it takes only the part in use, which is a tenth of its room."""
    copy(played.observation.now, state.observation.now)
    copy(played.hidden, state.hidden)
    played.observation.round_number = state.observation.round_number
    for seat in range(state.observation.rules.players):
        played.observation.scores[seat] = state.observation.scores[seat]
        played.dealt[seat], played.laid[seat] = state.dealt[seat], state.laid[seat]
    for index in range(state.observation.now.move_count):
        played.observation.past_codes[index] = state.observation.past_codes[index]
        played.observation.past_cards[index] = state.observation.past_cards[index]
        played.past_spent[index] = state.past_spent[index]


@jitable
def _tell_observer(batch: Batch, event: int) -> int:
    answer = call(batch.observer, address_of(batch), batch.observer_record, event)
    if answer < 0:
        raise PlayerFailed
    return answer


@jitable
def _replay_round(batch: Batch, state: GameState) -> None:
    """Replay a round to the observer, which may play on from any decision if it restores the state afterwards."""
    _remember_round(batch.played, state)
    restore(batch.round_start, state)
    while state.observation.now.phase != ROUND_OVER and _tell_observer(batch, DECISION) == KEEP_WATCHING:
        step(state, played_choice(batch, state.observation))
    copy(state.observation.now, batch.played.observation.now)
    copy(state.hidden, batch.played.hidden)
    _tell_observer(batch, ROUND_END)


@jitable
def _count_game(batch: Batch, observation: Observation, checksum: int) -> None:
    scores, rules, tally = observation.scores, observation.rules, batch.tally
    for seat in range(rules.players):
        bot, margin = batch.bot_of_seat[seat], margin_units(scores, rules.players, seat)
        count(tally, SCORE + bot, scores[seat], 1)
        won = win_units(scores, rules.players, seat)
        count(tally, WINS + bot, won, 1)
        count(tally, MARGIN + bot, margin, rules.rounds)
        if sign := batch.signs[bot]:
            count(tally, CONTRAST, sign * margin, rules.rounds * (sign > 0))
            count(tally, WIN_CONTRAST, sign * won, sign > 0)
            count(tally, MARGIN_SQUARED + bot, margin * margin, 1)
            count(tally, CHECKSUM + bot, checksum & 0xFFFF, 1)


@jitable
def _with_choices(checksum: int, state: GameState) -> int:
    """A checksum that goes on over the choices of a finished round."""
    observation = state.observation
    for seat in range(observation.rules.players):
        checksum = draw(checksum ^ state.laid[seat], 0)
    for index in range(observation.now.move_count):
        checksum ^= draw(observation.past_cards[index] ^ state.past_spent[index], observation.past_codes[index] + index)
    return checksum


@jitable
def _play_game(batch: Batch, match: Match) -> None:
    state, now, rules = match.state, match.state.observation.now, match.state.observation.rules
    lineup = batch.deal % batch.order_count * batch.lineup_count + batch.lineup
    for seat in range(rules.players):
        batch.bot_of_seat[seat] = words(batch.lineups)[lineup * rules.players + seat]
        match.bots[seat] = batch.bots[batch.bot_of_seat[seat]]
    start(state, draw(batch.deal_key, batch.deal))
    if batch.first_hands[0]:
        replace_deal(state, batch.first_hands)
    match.line.game += 1
    decisions, turns, bombs, checksum = 0, 0, 0, 0
    for number in range(rules.rounds):
        match.context.stream = draw(draw(batch.choice_key, batch.deal), number)
        if batch.observer:
            save(batch.round_start, state)
        finish_round(match)
        if batch.signs[0]:
            checksum = _with_choices(checksum, state)
        if batch.round_listener and call(batch.round_listener, 0, 0, 0) < 0:
            raise PlayerFailed
        if batch.observer:
            match.line.kind = REPLAYED
            _replay_round(batch, state)
            match.line.kind = PLAYED
        decisions, turns, bombs = decisions + now.move_count, turns + now.turn_count, bombs + now.bomb_count
        step(state, NEXT_ROUND)
    count(batch.tally, DECISIONS, decisions, rules.rounds)
    count(batch.tally, TURNS, turns, rules.rounds)
    count(batch.tally, BOMBS, bombs, rules.rounds)
    _count_game(batch, state.observation, checksum)


@jitable
def play_deals(address: Address, _second: int, _third: int) -> int:
    """Play each deal of a `Batch` once in every lineup of its order round the table."""
    batch = at(Batch, address)
    while batch.deal < batch.end_deal and not batch.stop:
        batch.tally.first_cell = batch.deal % batch.block_count * batch.block_cells
        for lineup in range(batch.lineup_count):
            batch.lineup = lineup
            _play_game(batch, at(Match, batch.match))
        close_deal(batch.tally)
        batch.deal += 1
    return 0
