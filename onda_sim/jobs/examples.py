"""A few forks written out move by move, for a report to draw. Plain Python walks them; the players stay compiled."""

import ctypes
from typing import Any

from ..engine.forks import alternatives, play_branch, probed_choice
from ..engine.games import DECISION, KEEP_WATCHING, SKIP_TO_END, played_choice
from ..engine.probes import OPTION, levels_of
from ..formats.notation import card_names, choice_json, choice_text, move_json
from ..formats.position import position_json
from ..formats.rules import BOMB_LETTERS, Rules
from ..game.flow import step
from ..game.moves import Packed
from ..game.scoring import MARGIN_UNIT, round_margin
from ..game.state import LAYING_JOKERS, ROUND_OVER, GameState, has_passed, past_move, restore, save
from ..jit.primitives import ENTRY_POINT, RAISED, Address
from ..jit.waiting import interruptibly
from ..players.plain import chance
from ..view.asking import PlayerFailed
from .batches import BatchRun, Failed
from .failures import explain_batch
from .jobs import Job

_MOST_DEALS = 60
_CANDIDATES = 24


def bomb_words(rules: Rules) -> dict[str, str]:
    """What each bomb card asks for, by its letter."""
    return {letter: str(bomb) for letter, bomb in zip(BOMB_LETTERS, rules.bombs, strict=False)}


def _described_step(state: GameState, move: Packed, own: int) -> dict[str, Any]:
    """Make a move, and say what the forking player then sees. Players are numbered from that player, who is 0."""
    now, players = state.observation.now, state.observation.rules.players
    mover, trick, seats = (now.seat - own) % players, now.trick, [(own + place) % players for place in range(players)]
    step(state, move)
    plain = move_json(move)
    return {
        **plain,
        "jokers": len(plain.get("jokers", ())),
        "player": mover,
        "tide": "high" if now.tide else "low",
        "bomb": position_json(state.observation)["bomb"],
        "passed": [place for place, seat in enumerate(seats) if has_passed(now, seat)],
        "trick_taken_by": seats.index(now.seat) if now.trick != trick else None,
        "goes_out": now.phase == ROUND_OVER,
        "hand": card_names(state.hidden.hands[own]),
        "own_jokers": card_names(state.hidden.jokers[own]),
        "hand_sizes": [now.hand_sizes[seat] for seat in seats[1:]],
        "joker_counts": [now.joker_counts[seat] for seat in seats[1:]],
    }


def _branch(batch_run: BatchRun, choice: Packed) -> dict[str, Any]:
    match, here = batch_run.matches.top, batch_run.record.here
    state, own = match.state, here.now.seat
    play_branch(batch_run.batch, match, choice)
    margin = round_margin(state.observation, own) / MARGIN_UNIT
    players = state.observation.rules.players
    scores = [state.observation.now.points[(own + place) % players] for place in range(players)]
    moves = [past_move(state, index) for index in range(here.now.move_count, state.observation.now.move_count)]
    restore(here, state)
    while state.observation.now.phase == LAYING_JOKERS:
        mine = state.observation.now.seat == own
        step(state, choice if mine else played_choice(batch_run.batch, state.observation))
    steps = [_described_step(state, move, own) for move in moves]
    restore(here, state)
    return {
        "label": choice_text(choice),
        "choice": choice_json(choice),
        "margin": margin,
        "scores": scores,
        "steps": steps,
    }


def _worked_fork(batch_run: BatchRun, pick: int) -> dict[str, Any] | None:
    """A fork written out: first the alternative, and then its baseline. None unless they end differently."""
    forking, match = batch_run.record, batch_run.matches.top
    rows = alternatives(batch_run.batch, forking, match)
    if rows < 2:
        return None
    row = 1 + pick % (rows - 1)
    choices = probed_choice(forking, row), probed_choice(forking, 0)
    if choices[0] == choices[1]:
        return None
    save(forking.here, match.state)
    branches = [_branch(batch_run, choice) for choice in choices]
    if branches[0]["margin"] == branches[1]["margin"]:
        return None
    levels = levels_of(forking.probe_rows, row)
    return {
        "position": position_json(match.state.observation),
        "branches": branches,
        "option": row - 1,
        "level": levels[OPTION + 1],  # of the question's first feature, if it has one
    }


def _effect(fork: dict[str, Any]) -> float:
    return float(fork["branches"][0]["margin"] - fork["branches"][1]["margin"])


def typical_forks(job: Job, command: str, better: int | None = None) -> list[dict[str, Any]]:
    """The forks at the quartiles of the effect, among the first in which one branch ends better, one a round."""
    batch_run = BatchRun(job.compile(), 0, _MOST_DEALS)
    batch, observation = batch_run.batch, batch_run.matches.top.state.observation
    found: list[dict[str, Any]] = []

    def is_wanted(pick: int) -> bool:
        """`pick` spreads the examples over the seats, or over the stages of a round."""
        now = observation.now
        if now.phase == LAYING_JOKERS:
            return bool(batch_run.record.forks_jokers) and now.seat == pick % observation.rules.players
        return not batch_run.record.forks_jokers and now.move_count >= pick % batch.played.observation.now.move_count

    def observer(_batch: Address, _record: Address, event: int) -> int:
        pick = 7 * batch.deal + 3 * observation.round_number
        if event != DECISION or batch.stop:
            return SKIP_TO_END
        try:
            fork = _worked_fork(batch_run, pick) if is_wanted(pick) else None
        except PlayerFailed:
            return RAISED
        if fork is None:
            return KEEP_WATCHING
        found.append({**fork, "bombs": bomb_words(job.rules)})
        batch.stop = len(found) >= _CANDIDATES
        return SKIP_TO_END

    callback = ENTRY_POINT(observer)
    batch.observer = ctypes.cast(callback, ctypes.c_void_p).value or 0
    with chance.restoring():
        if isinstance(interruptibly(batch_run.run), Failed):
            raise explain_batch(batch_run, job, command)
    if better is None:
        better = int(sum(map(_effect, found)) < 0)
    found = sorted((fork for fork in found if (_effect(fork) < 0) == better), key=lambda fork: abs(_effect(fork)))
    return [found[index] for index in sorted({len(found) * quarter // 4 for quarter in (1, 2, 3)}) if found]
