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
from .executor import BatchExecutor, Failed
from .failures import explain_batch
from .jobs import Job

_MOST_DEALS = 40
_CANDIDATES = 15


def _step(executor: BatchExecutor, move: Packed) -> dict[str, Any]:
    """Make a move, and say what the forking player then sees."""
    match, own = executor.matches.top, executor.batch.here.now.seat
    observation, players = match.context.observation, match.context.observation.rules.players
    mover = (observation.now.seat - own) % players
    observe(observation, match.hidden)
    apply(observation, match.hidden, move)
    plain = move_json(move)
    return {
        **plain,
        "jokers": len(plain.get("jokers", ())),
        "player": mover,
        "tide": "high" if observation.now.tide else "low",
        "hand": card_names(match.hidden.hands[own]),
        "own_jokers": card_names(match.hidden.jokers[own]),
        "hand_sizes": [observation.now.hand_sizes[(own + step) % players] for step in range(1, players)],
    }


def _branch(executor: BatchExecutor, choice: Packed) -> dict[str, Any]:
    match, here = executor.matches.top, executor.batch.here
    observation, first = match.context.observation, max(here.now.move_count, 0)
    finish_after_choice(match, choice)
    margin = round_margin(observation, here.now.seat) / MARGIN_UNIT
    moves = [
        (without_seat(observation.past_codes[index]), observation.past_cards[index], match.past_spent[index])
        for index in range(first, observation.now.move_count)
    ]
    restore(here, observation, match.hidden)
    if choice[0] == LAY_JOKERS:
        label = f"lay down {cards_text(choice[1])}"
        lay_jokers(match.hidden, here.now.seat, choice[1])
        start_play(observation.now)
    else:
        label, moves[0] = move_text(choice), choice
    steps = [_step(executor, move) for move in moves]
    restore(here, observation, match.hidden)
    return {"label": label, "margin": margin, "steps": steps}


def _forks_of_round(executor: BatchExecutor, pick: int) -> list[dict[str, Any]]:
    """At most one: the first fork from a decision that `pick` selects."""
    batch, match = executor.batch, executor.matches.top
    observation, first = match.context.observation, pick % batch.end.now.move_count
    if batch.forks_jokers:
        observation.now.seat = pick % observation.rules.players
        lay_jokers(match.hidden, observation.now.seat, 0)
    else:
        start_play(observation.now)
    for step in range(1 if batch.forks_jokers else batch.end.now.move_count):
        if (batch.forks_jokers or step >= first) and (rows := alternatives(batch, match)) > 1:
            choices = probed_move(batch, 1 + pick % (rows - 1)), probed_move(batch, 0)
            if choices[0] != choices[1]:
                save(batch.here, observation, match.hidden)
                return [
                    {"position": position_json(observation), "branches": [_branch(executor, one) for one in choices]}
                ]
        if not batch.forks_jokers:
            _step(executor, played_move(batch, step))
    return []


def typical_forks(job: Job, command: str) -> list[dict[str, Any]]:
    """Of the first forks found, those at the quartiles of the effect."""
    executor = BatchExecutor(job.compile(), 0, _MOST_DEALS, job.bots)
    found: list[dict[str, Any]] = []

    def observer(*_: int) -> int:
        try:
            if len(found) < _CANDIDATES:
                found.extend(
                    _forks_of_round(
                        executor, 7 * executor.batch.deal + 3 * executor.matches.top.context.observation.round_number
                    )
                )
        except PlayerFailed:
            return RAISED
        executor.batch.stop = len(found) >= _CANDIDATES
        return 0

    callback = ENTRY_POINT(observer)
    executor.batch.observer = ctypes.cast(callback, ctypes.c_void_p).value or 0
    if isinstance(interruptibly(executor.run), Failed):
        raise explain_batch(executor, job, command)
    found.sort(key=lambda fork: fork["branches"][0]["margin"] - fork["branches"][1]["margin"])
    return [found[index] for index in sorted({len(found) * quarter // 4 for quarter in (1, 2, 3)}) if found]
