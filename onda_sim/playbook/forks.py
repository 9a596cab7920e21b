"""Forks every move that a playbook would weigh, and notes what each candidate says of it."""

import dataclasses
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any

import numpy as np

from ..engine.forks import ROW_EFFECT, ROW_LEVELS, ForkObserver
from ..engine.probes import OPTION, options_probe
from ..files import STRATEGIES
from ..game.scoring import MARGIN_UNIT
from ..jobs.jobs import Job, rotations
from ..lab.trials import Trials
from ..loading.importing import import_script
from ..players.bots import Bot
from ..view.moves import Move
from ..view.view import View
from .candidates import Candidates
from .search import Decisions

USUAL_OPTIONS = 8  # a decision with more is forked less often, and counts for more
BITS = 15  # a row holds 16-bit numbers
_RANK, _FIRST_MEASURE = OPTION + 1, OPTION + 3


def basics() -> ModuleType:
    return import_script(STRATEGIES / "playbook_basics.py").module


def weighed_moves(small_print: ModuleType) -> Callable[[View], list[Move]]:
    is_best_call = small_print.is_best_call

    def options(view: View) -> list[Move]:
        moves = [move for move in view.cheapest_moves() if is_best_call(view, move)]
        forked = len(moves) > 1 and view.random_below(len(moves)) < USUAL_OPTIONS
        for move in moves:
            if not view.hand_after(move):  # going out needs no advice
                forked = False
        if not forked:
            moves.clear()
        return moves

    return options


def observer_for(candidates: Candidates, trial: ModuleType) -> ForkObserver:
    """`trial` is the file that calls a candidate by its index."""
    small_print = basics()
    options, beginners_rank = weighed_moves(small_print), small_print.beginners_rank
    measure, holds = trial.measure, trial.holds
    measures, conditions = len(candidates.measures), len(candidates.conditions)
    words = -(-conditions // BITS)

    def describe(view: View, move: Move, levels: Any) -> None:
        rank = beginners_rank(view, move)
        levels[_RANK], levels[_RANK + 1] = rank >> BITS, rank % (1 << BITS)
        for index in range(measures):
            levels[_FIRST_MEASURE + index] = measure(view, move, index)
        for word in range(words):
            levels[_FIRST_MEASURE + measures + word] = 0
        for index in range(conditions):
            if holds(view, move, index):
                levels[_FIRST_MEASURE + measures + index // BITS] += 1 << (index % BITS)

    width = ROW_LEVELS + _FIRST_MEASURE + measures + words
    return ForkObserver(row_width=width, probe=options_probe(options, describe, False), first_bot_only=True)


def fork_hands(trials: Trials, player: Bot, observer: ForkObserver, hands: int) -> tuple[np.ndarray, int]:
    """The rows of about so many of a player's hands among the table's opponents, and how many it were."""
    bots = {player.digest: player}
    seated = [player, *map(trials.context.bot, trials.players[1:])]
    bots.update((bot.digest, bot) for bot in seated)
    lineups = tuple(dict.fromkeys(rotations([list(bots).index(bot.digest) for bot in seated])))
    job = Job(tuple(bots.values()), lineups, trials.rules, trials.seed, observer, debug=trials.context.debug)
    hands_a_deal = job.rules.rounds * sum(lineup.count(0) for lineup in lineups)
    deals = -(-hands // hands_a_deal)
    runner = dataclasses.replace(trials.context.runner, checkpoints=None)  # the rows would take some 100 MB
    return runner.play(job, deals, "Forking every move").rows, deals * hands_a_deal


def decisions_of(candidates: Candidates, forked: Sequence[tuple[np.ndarray, int]]) -> Decisions:
    rows = np.concatenate([rows for rows, _ in forked])
    is_baseline = rows[:, ROW_LEVELS + OPTION] < 0
    decision, rows = np.cumsum(is_baseline)[~is_baseline], rows[~is_baseline]
    rows = rows[np.lexsort((rows[:, ROW_LEVELS + _RANK + 1], rows[:, ROW_LEVELS + _RANK], decision))]
    sizes = np.unique(decision, return_counts=True)[1]
    stands_for = np.repeat(np.maximum(sizes / USUAL_OPTIONS, 1), sizes)
    gains = rows[:, ROW_EFFECT] * stands_for / (MARGIN_UNIT * sum(hands for _, hands in forked))
    levels, count = rows[:, ROW_LEVELS + _FIRST_MEASURE :].T, len(candidates.measures)
    holds = np.zeros((len(candidates.conditions), len(rows)), np.int8)
    for index in range(len(holds)):
        holds[index] = (levels[count + index // BITS] >> (index % BITS)) & 1
    measures = np.ascontiguousarray(levels[:count].clip(-127, 127).astype(np.int8))
    return Decisions(measures, holds, gains.astype(np.float32), sizes)
