"""A few forks written out move by move, for a report to draw. Plain Python walks them; the players stay compiled."""

import ctypes
from typing import Any

from ..engine.forks import alternatives, probed_move
from ..engine.games import played_move
from ..formats.notation import card_names, cards_text, move_json, move_text
from ..formats.position import position_json
from ..game.moves import LAY_JOKERS, Packed, without_seat
from ..game.play import MARGIN_UNIT, apply, lay_jokers, round_margin, start_play
from ..game.state import observe, restore, save
from ..jit.primitives import ENTRY_POINT, RAISED
from ..jit.program import interruptibly
from ..view.asking import PlayerFailed, finish_after_choice
from .executor import Failed, Workbench
from .failures import explain_bench
from .jobs import Job

_MOST_DEALS = 40
_CANDIDATES = 15


def _step(bench: Workbench, move: Packed) -> dict[str, Any]:
    """Make a move, and say what the forking player then sees."""
    frame, own = bench.frames.top, bench.batch.here.now.seat
    table, players = frame.desk.table, frame.desk.table.rules.players
    mover = (table.now.seat - own) % players
    observe(table, frame.hidden)
    apply(table, frame.hidden, move)
    plain = move_json(move)
    return {
        **plain,
        "jokers": len(plain.get("jokers", ())),
        "player": mover,
        "tide": "high" if table.now.tide else "low",
        "hand": card_names(frame.hidden.hands[own]),
        "own_jokers": card_names(frame.hidden.jokers[own]),
        "hand_sizes": [table.now.hand_sizes[(own + step) % players] for step in range(1, players)],
    }


def _branch(bench: Workbench, choice: Packed) -> dict[str, Any]:
    frame, here = bench.frames.top, bench.batch.here
    table, first = frame.desk.table, max(here.now.move_count, 0)
    finish_after_choice(frame, choice)
    margin = round_margin(table, here.now.seat) / MARGIN_UNIT
    moves = [
        (without_seat(table.past_codes[index]), table.past_cards[index], frame.past_spent[index])
        for index in range(first, table.now.move_count)
    ]
    restore(here, table, frame.hidden)
    if choice[0] == LAY_JOKERS:
        label = f"lay down {cards_text(choice[1])}"
        lay_jokers(frame.hidden, here.now.seat, choice[1])
        start_play(table.now)
    else:
        label, moves[0] = move_text(choice), choice
    steps = [_step(bench, move) for move in moves]
    restore(here, table, frame.hidden)
    return {"label": label, "margin": margin, "steps": steps}


def _forks_of_round(bench: Workbench, pick: int) -> list[dict[str, Any]]:
    """At most one: the first fork from a decision that `pick` selects."""
    batch, frame = bench.batch, bench.frames.top
    table, first = frame.desk.table, pick % batch.end.now.move_count
    if batch.forks_jokers:
        table.now.seat = pick % table.rules.players
        lay_jokers(frame.hidden, table.now.seat, 0)
    else:
        start_play(table.now)
    for step in range(1 if batch.forks_jokers else batch.end.now.move_count):
        if (batch.forks_jokers or step >= first) and (rows := alternatives(batch, frame)) > 1:
            choices = probed_move(batch, 1 + pick % (rows - 1)), probed_move(batch, 0)
            if choices[0] != choices[1]:
                save(batch.here, table, frame.hidden)
                return [{"position": position_json(table), "branches": [_branch(bench, one) for one in choices]}]
        if not batch.forks_jokers:
            _step(bench, played_move(batch, step))
    return []


def typical_forks(job: Job, command: str) -> list[dict[str, Any]]:
    """Of the first forks found, those at the quartiles of the effect."""
    bench = Workbench(job.compile(), 0, _MOST_DEALS, job.bots)
    found: list[dict[str, Any]] = []

    def observer(*_: int) -> int:
        try:
            if len(found) < _CANDIDATES:
                found.extend(
                    _forks_of_round(bench, 7 * bench.batch.deal + 3 * bench.frames.top.desk.table.round_number)
                )
        except PlayerFailed:
            return RAISED
        bench.batch.stop = len(found) >= _CANDIDATES
        return 0

    callback = ENTRY_POINT(observer)
    bench.batch.observer = ctypes.cast(callback, ctypes.c_void_p).value or 0
    if isinstance(interruptibly(bench.run), Failed):
        raise explain_bench(bench, job, command)
    found.sort(key=lambda fork: fork["branches"][0]["margin"] - fork["branches"][1]["margin"])
    return [found[index] for index in sorted({len(found) * quarter // 4 for quarter in (1, 2, 3)}) if found]
