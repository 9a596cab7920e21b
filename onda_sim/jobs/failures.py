"""Tells where a batch failed, and gives a command that plays that game again."""

import json
import os
import shlex
import subprocess
from collections.abc import Sequence
from pathlib import Path

from ..errors import OndaError, StrategyError
from ..formats.notation import cards_text
from ..formats.position import position_json
from ..jit.primitives import address_of
from ..players.failures import describe_failure, raised_by
from ..players.importing import user_traceback
from ..view.asking import begin_decision
from .executor import BatchExecutor, Failed
from .jobs import Job, rotations


def shell_command(words: Sequence[str]) -> str:
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def _describe_question(executor: BatchExecutor, job: Job) -> str:
    match, probe = executor.matches.top, job.observer.probe if job.observer else None
    assert probe is not None
    begin_decision(match)
    seated = match.bots[match.state.observation.now.seat]
    error = raised_by(lambda: probe(address_of(match.context), seated, executor.record.probe_rows))
    cause = f"failed:\n{user_traceback(error)}" if error else "offered an alternative that is not legal"
    return f"the study's question {cause}\nPosition: {json.dumps(position_json(match.state.observation))}"


def _replay_command(job: Job, deal: int, lineup: int) -> str:
    """Any one game is game number `deal` of a table with fixed seats."""
    seats = job.lineups[lineup]
    if job.lineups == rotations(range(len(job.bots))):
        seats, where = job.lineups[0], ["--first-game", str(deal * len(job.lineups) + lineup)]
    else:
        where = ["--fixed-seats", "--first-game", str(deal)]
    players = ",".join(job.bots[index].spec(Path()) for index in seats)
    command = ["onda", "replay", "--players", players, "--seed", str(job.seed), *where, "--games", "1"]
    rules = [word for change in job.rules.changes() for word in ("--rule", change)]
    chosen = [word for cards in job.deal for word in ("--deal", cards_text(cards))]
    return shell_command([*command, *rules, *chosen, "--debug"])


def _fails_unforked(job: Job, deal: int) -> bool:
    plain = Job(job.bots, job.lineups, job.rules, job.seed, debug=job.debug)
    return isinstance(BatchExecutor(plain.compile(), deal, deal + 1, job.bots).run(), Failed)


def explain_batch(executor: BatchExecutor, job: Job, command: str) -> StrategyError:
    """`command` reproduces what no plain game shows: a failure inside a fork."""
    batch, observation = executor.batch, executor.matches.top.state.observation
    game = batch.deal * batch.lineup_count + batch.lineup
    place = f"game {game}, round {observation.round_number}, seat {observation.now.seat}"
    story = describe_failure(executor.matches, executor.seated_bots) or _describe_question(executor, job)
    if not executor.job.probe or _fails_unforked(job, batch.deal):
        command = _replay_command(job, batch.deal, batch.lineup)
    return StrategyError(f"{story}\nAt {place}. To reproduce:\n  {command}")


def explain_failed(failed: Failed, job: Job, command: str) -> OndaError:
    executor = BatchExecutor(job.compile(), failed.first_deal, failed.end_deal, job.bots)
    if isinstance(executor.run(), Failed):
        return explain_batch(executor, job, command)
    return OndaError(f"deal {failed.first_deal} failed on a worker, but not here: the two machines compute differently")
