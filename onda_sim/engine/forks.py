"""The observer that forks: at a decision, it plays the rest of the round once for each alternative.

Every branch has the same hidden cards, strategies and random streams. The branch that was really played costs nothing.
"""

from ..game.moves import LAY_JOKERS, Packed, action_of
from ..game.play import apply, lay_jokers, round_margin, start_play
from ..game.rng import decision_index, draw
from ..game.state import observe, restore, save
from ..jit.declare import jitable
from ..jit.primitives import address_of, at, call, high_product
from ..view.asking import PlayerFailed, begin_decision, finish_after_choice
from ..view.context import Match
from .games import STANDING_CELLS, Batch, new_row, played_move
from .probes import OPTION, levels_of, probe_row
from .tally import CellPlan, count

_plan = CellPlan(STANDING_CELLS)
FORKED_DECISIONS = _plan.reserve()
NAIVE = _plan.reserve(2)  # the real margins of those who declined, and of those who chose, the first alternative
FIRST_GROUP_CELL = _plan.size

ROW_EFFECT, ROW_LEVELS = range(2)


@jitable
def probed_move(batch: Batch, index: int) -> Packed:
    row = probe_row(batch.probe_rows, index)
    return row[0], row[1], row[2]


@jitable
def _same(move: Packed, other: Packed) -> bool:
    return (move[0] == other[0]) & (move[1] == other[1]) & (move[2] == other[2])


@jitable
def _margin_after(batch: Batch, match: Match, move: Packed, played: Packed) -> int:
    observation, seat = match.context.observation, batch.here.now.seat
    if _same(move, played):
        return batch.margins[seat]
    if not finish_after_choice(match, move):
        batch.probing = 1
        raise PlayerFailed
    count(batch.tally, FORKED_DECISIONS, observation.now.move_count - max(batch.here.now.move_count, 0), 1)
    margin = round_margin(observation, seat)
    restore(batch.here, observation, match.hidden)
    return margin


@jitable
def _count_effect(batch: Batch, levels: list[int], effect: int) -> None:
    for index in range(batch.group_count):
        group = batch.groups[index]
        row, column = levels[group.columns[0]], levels[group.columns[1]]
        if row >= 0 and column >= 0:
            cell = min(row, group.sizes[0] - 1) * group.sizes[1] + min(column, group.sizes[1] - 1)
            count(batch.tally, group.first_cell + cell, effect, 1)


@jitable
def _write_row(batch: Batch, levels: list[int], effect: int) -> None:
    row = new_row(batch)
    row[ROW_EFFECT] = effect
    for column in range(batch.row_width - ROW_LEVELS):
        row[ROW_LEVELS + column] = levels[column]


@jitable
def alternatives(batch: Batch, match: Match) -> int:
    """Ask the probe, and return how many rows it wrote."""
    context, observation = match.context, match.context.observation
    begin_decision(match)
    batch.probing = 1
    rows = call(batch.probe, address_of(context), match.bots[observation.now.seat], batch.probe_rows)
    if rows < 0:
        raise PlayerFailed
    batch.probing = 0
    return rows


@jitable
def _fork(batch: Batch, match: Match, played: Packed) -> None:
    context, now = match.context, match.context.observation.now
    if batch.first_entrant_only and batch.entrants[now.seat] != 0:
        return
    if batch.one_in > 1 and high_product(
        draw(context.stream, decision_index(now.move_count, now.seat, 0)), batch.one_in
    ):
        return
    rows = alternatives(batch, match)
    if rows < 2:
        return
    save(batch.here, context.observation, match.hidden)
    baseline, first = probed_move(batch, 0), probed_move(batch, 1)
    took_first = _same(played, first) or action_of(played[0]) == action_of(first[0]) != action_of(baseline[0])
    count(batch.tally, NAIVE + took_first, batch.margins[now.seat], 1)
    baseline_margin = 0
    for index in range(rows):
        margin = _margin_after(batch, match, probed_move(batch, index), played)
        levels = levels_of(batch.probe_rows, index)
        levels[OPTION] = index - 1
        if index == 0:
            baseline_margin = margin
        else:
            _count_effect(batch, levels, margin - baseline_margin)
        if batch.row_width:
            _write_row(batch, levels, margin - baseline_margin)


@jitable
def fork_round(address: int, _second: int, _third: int) -> int:
    batch = at(Batch, address)
    match = at(Match, batch.match)
    observation, jokers = match.context.observation, batch.forks_jokers
    if not jokers:
        start_play(observation.now)
    for step in range(observation.rules.players if jokers else batch.end.now.move_count):
        played = (LAY_JOKERS, batch.dealt.hidden.jokers[step], 0) if jokers else played_move(batch, step)
        if jokers:
            observation.now.seat = step
            lay_jokers(match.hidden, step, 0)
        _fork(batch, match, played)
        if jokers:
            lay_jokers(match.hidden, step, played[1])
        else:
            observe(observation, match.hidden)
            apply(observation, match.hidden, played)
    return 0
