"""The observer that forks: at a decision, it plays the rest of the round once for each alternative.

Every branch has the same hidden cards, strategies and random streams. The branch that was really played costs nothing.
"""

from dataclasses import dataclass
from typing import Annotated, Any

from ..game.flow import step
from ..game.legality import legal_choice
from ..game.moves import Packed, action_of
from ..game.scoring import round_margin
from ..game.state import LAYING_JOKERS, Observation, Snapshot, restore, save
from ..game.win_chance import FITTED, win_chance_after_round
from ..jit.declare import Record, jitable, jitable_rare, record
from ..jit.primitives import Address, address_of, at, call, high_product
from ..view.asking import PlayerFailed, begin_decision, finish_round
from ..view.context import FORKED, REPLAYED, BotHandle, Match, begin_branch, decision_word, untouched_memory
from ..view.sieve import same_move
from .games import DECISION, KEEP_WATCHING, SKIP_TO_END, STANDING_CELLS, Batch, Observer, new_row, played_choice
from .probes import OPTION, PROBE_BYTES, levels_of, probe_row
from .tally import CellPlan, count

MAX_GROUPS = 96
CHANCE_UNIT = 10_000  # a chance to win is counted in these parts

_plan = CellPlan(STANDING_CELLS)
FORKED_DECISIONS = _plan.reserve()
NAIVE = _plan.reserve(2)  # the real margins of those who declined, and of those who chose, the first alternative
FIRST_GROUP_CELL = _plan.size

ROW_EFFECT, ROW_LEVELS = range(2)


@record
class Group(Record):
    """A table of fork effects over two columns of levels."""

    first_cell: int
    columns: Annotated[list[int], 2]
    sizes: Annotated[list[int], 2]


@record
class Forking(Record):
    probe: int
    probe_rows: int
    forks_jokers: int
    one_in: int
    first_bot_only: int
    for_win: int
    with_origin: int
    parameters_bot: int  # which of the batch's bots holds the study's parameters; -1 if it has none
    study: BotHandle
    here: Snapshot  # the decision being forked
    group_count: int
    groups: Annotated[list[Group], MAX_GROUPS]


@jitable
def probed_choice(forking: Forking, index: int) -> Packed:
    row = probe_row(forking.probe_rows, index)
    return row[0], row[1], row[2]


@jitable
def play_branch(batch: Batch, match: Match, choice: Packed) -> None:
    """Make a choice and finish the round. Seats that have yet to lay jokers cannot see it, so they lay as they did."""
    state = match.state
    if not legal_choice(state.observation, choice):
        batch.probing = 1
        raise PlayerFailed
    begin_branch(match, FORKED)
    while True:
        step(state, choice)
        if state.observation.now.phase != LAYING_JOKERS:
            break
        choice = played_choice(batch, state.observation)
    finish_round(match)
    match.line.kind = REPLAYED


@jitable_rare
def _chance_units(end: Observation, seat: int) -> int:
    return int(win_chance_after_round(end, seat) * CHANCE_UNIT + 0.5)


@jitable
def _outcome(forking: Forking, end: Observation, seat: int) -> int:
    """What the fork measures of a round that is over."""
    return _chance_units(end, seat) if forking.for_win else round_margin(end, seat)


@jitable
def _outcome_after(batch: Batch, forking: Forking, match: Match, choice: Packed, real_outcome: int) -> int:
    observation, here = match.state.observation, forking.here.now
    if same_move(choice, played_choice(batch, observation)):
        return real_outcome
    play_branch(batch, match, choice)
    count(batch.tally, FORKED_DECISIONS, observation.now.move_count - here.move_count, 1)
    outcome = _outcome(forking, observation, here.seat)
    restore(forking.here, match.state)
    return outcome


@jitable
def _count_effect(batch: Batch, forking: Forking, levels: list[int], effect: int) -> None:
    for index in range(forking.group_count):
        group = forking.groups[index]
        row, column = levels[group.columns[0]], levels[group.columns[1]]
        if row >= 0 and column >= 0:
            cell = min(row, group.sizes[0] - 1) * group.sizes[1] + min(column, group.sizes[1] - 1)
            count(batch.tally, group.first_cell + cell, effect, 1)


@jitable
def _write_row(batch: Batch, forking: Forking, levels: list[int], effect: int) -> None:
    row = new_row(batch)
    row[ROW_EFFECT] = effect
    for column in range(batch.rows.width - ROW_LEVELS):
        row[ROW_LEVELS + column] = levels[column]
    if forking.with_origin:
        row[batch.rows.width - 2], row[batch.rows.width - 1] = action_of(probed_choice(forking, 0)[0]), batch.deal


@jitable
def probing_handle(batch: Batch, forking: Forking, match: Match) -> Address:
    """What the probe's view is built on: the deciding bot, with the study's parameters if it has any."""
    bot = match.bots[match.state.observation.now.seat]
    if forking.parameters_bot < 0:
        return bot
    forking.study.parameters, forking.study.studied = at(BotHandle, batch.bots[forking.parameters_bot]).parameters, bot
    return address_of(forking.study)


@jitable
def alternatives(batch: Batch, forking: Forking, match: Match) -> int:
    """Ask the probe, and return how many rows it wrote."""
    begin_decision(match)
    batch.probing = 1
    rows = call(forking.probe, address_of(match.context), probing_handle(batch, forking, match), forking.probe_rows)
    if rows < 0:
        raise PlayerFailed
    batch.probing = 0
    return rows


@jitable
def _fork(batch: Batch, forking: Forking, match: Match) -> None:
    rows = alternatives(batch, forking, match)
    if rows < 2:
        return
    observation = match.state.observation
    save(forking.here, match.state)
    played, baseline, first = played_choice(batch, observation), probed_choice(forking, 0), probed_choice(forking, 1)
    took_first = same_move(played, first) or action_of(played[0]) == action_of(first[0]) != action_of(baseline[0])
    real_outcome = _outcome(forking, batch.played.observation, observation.now.seat)
    count(batch.tally, NAIVE + took_first, real_outcome, 1)
    baseline_outcome = 0
    for index in range(rows):
        outcome = _outcome_after(batch, forking, match, probed_choice(forking, index), real_outcome)
        levels = levels_of(forking.probe_rows, index)
        levels[OPTION] = index - 1
        if index == 0:
            baseline_outcome = outcome
        else:
            _count_effect(batch, forking, levels, outcome - baseline_outcome)
        if batch.rows.width:
            _write_row(batch, forking, levels, outcome - baseline_outcome)


@jitable
def watch_and_fork(batch_address: Address, record_address: Address, event: int) -> int:
    batch, forking = at(Batch, batch_address), at(Forking, record_address)
    match = at(Match, batch.match)
    now = match.state.observation.now
    laying = now.phase == LAYING_JOKERS
    if event != DECISION or (forking.forks_jokers and not laying):
        return SKIP_TO_END
    if (laying and not forking.forks_jokers) or (forking.first_bot_only and batch.bot_of_seat[now.seat] != 0):
        return KEEP_WATCHING
    if forking.one_in == 1 or high_product(decision_word(match.context, 0), forking.one_in) == 0:
        _fork(batch, forking, match)
    return KEEP_WATCHING


@dataclass(frozen=True)
class ForkObserver(Observer):
    name: str = "forks"
    entry: Any = watch_and_fork
    cells: int = FIRST_GROUP_CELL
    question: str = ""  # a digest of the probe's source
    forks_jokers: bool = False
    one_in: int = 1
    first_bot_only: bool = False
    for_win: bool = False  # measure the chance to win the game, in place of the margin
    with_origin: bool = False  # each row ends in the baseline's action and the deal
    groups: tuple[tuple[int, int, int, int, int], ...] = ()  # first cell, two columns, two sizes

    @property
    def key(self) -> tuple[Any, ...]:
        sampling = self.forks_jokers, self.one_in
        name = f"{self.name} for the win, by {FITTED}" if self.for_win else self.name
        return name, self.row_width, self.question, *sampling, self.groups, self.first_bot_only

    def new_record(self, probe: Address) -> Forking:
        memory, rows = untouched_memory(PROBE_BYTES)
        forking = Forking(probe, rows, self.forks_jokers, self.one_in, self.first_bot_only, self.for_win)
        forking.with_origin = self.with_origin
        forking.parameters_bot = -1 if self.parameters_bot is None else self.parameters_bot
        forking.group_count, forking.owned_rows = len(self.groups), memory
        for group, (first_cell, *rest) in zip(forking.groups, self.groups, strict=False):
            group.first_cell, group.columns[:], group.sizes[:] = first_cell, rest[:2], rest[2:]
        return forking
