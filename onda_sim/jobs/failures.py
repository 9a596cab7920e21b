"""Tells where a batch failed, and gives a command that plays that game again."""

import json
import os
import shlex
import subprocess
from collections.abc import Sequence
from pathlib import Path

from ..engine.forks import probing_handle
from ..errors import OndaError, StrategyError
from ..formats.notation import cards_text
from ..formats.position import position_json
from ..jit.primitives import RAISED, address_of, call
from ..players.entry import Entry
from ..players.failures import describe_failure, raised_by
from ..players.importing import user_traceback
from ..players.trial import distrust
from ..view.asking import begin_decision
from .batches import BatchRun, Failed
from .jobs import Job


def shell_command(words: Sequence[str]) -> str:
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def _describe_question(batch_run: BatchRun, probe: Entry | None) -> str:
    match, error = batch_run.matches.top, next(iter(batch_run.seating.probe_errors), None)
    if probe and not batch_run.job.plain_probe:
        begin_decision(match)
        seated = probing_handle(batch_run.batch, batch_run.record, match)
        words, program = (address_of(match.context), seated, batch_run.record.probe_rows), batch_run.job.probe
        error = raised_by(lambda: probe(*words))
        begin_decision(match)
        if error is None and program and call(program.address, *words) == RAISED:
            begin_decision(match)
            raise distrust(program, probe, *words)
    cause = f"failed:\n{user_traceback(error)}" if error else "offered an alternative that is not legal"
    return f"the study's question {cause}\nPosition: {json.dumps(position_json(match.state.observation))}"


def _replay_command(job: Job, deal: int, lineup: int) -> str:
    """A command that plays one game again. Any game is game number `deal` of a table with fixed seats."""
    players = ",".join(job.bots[index].spec(Path()) for index in job.lineup(deal, lineup))
    where = ["--fixed-seats", "--seed", str(job.seed), "--first-game", str(deal), "--games", "1"]
    chosen = [word for cards in job.deal for word in ("--deal", cards_text(cards))]
    return shell_command(["onda", "replay", "--players", players, *where, *job.rules.flags(), *chosen, "--debug"])


def _fails_unforked(job: Job, deal: int) -> bool:
    plain = Job(job.bots, job.orders, job.rules, job.seed, debug=job.debug, deal=job.deal)
    return isinstance(BatchRun(plain.compile(), deal, deal + 1).run(), Failed)


def story_of(batch_run: BatchRun, probe: Entry | None = None) -> str:
    """Who failed, how and where. `probe` is the source of a compiled one."""
    batch, observation = batch_run.batch, batch_run.matches.top.state.observation
    game = batch.deal * batch.lineup_count + batch.lineup
    story = describe_failure(batch_run.matches, batch_run.seated_bots) or _describe_question(batch_run, probe)
    return f"{story}\nAt game {game}, round {observation.round_number}, seat {observation.now.seat}."


def _with_command(story: str, job: Job, deal: int, lineup: int, command: str) -> StrategyError:
    """The error, with a command that reproduces it. `command` is for a failure inside a fork, which no game shows."""
    if not all(one.has_file for bot in job.bots for one in bot.family()):
        return StrategyError(story)
    if not (job.observer and job.observer.probe) or _fails_unforked(job, deal):
        command = _replay_command(job, deal, lineup)
    return StrategyError(f"{story} To reproduce:\n  {command}")


def explain_batch(batch_run: BatchRun, job: Job, command: str) -> StrategyError:
    story = story_of(batch_run, job.observer.probe if job.observer else None)
    return _with_command(story, job, batch_run.batch.deal, batch_run.batch.lineup, command)


def explain_failed(failed: Failed, job: Job, command: str) -> OndaError:
    if failed.story:
        return _with_command(failed.story, job, failed.first_deal, failed.lineup, command)
    compiled = job.compile()
    batch_run = BatchRun(compiled, failed.first_deal, failed.end_deal)
    if isinstance(batch_run.run(), Failed):
        return explain_batch(batch_run, job, command)
    if compiled.plain:
        return StrategyError(f"a player made an illegal choice in deal {failed.first_deal}, but not when asked again")
    return OndaError(f"deal {failed.first_deal} failed on a worker, but not here: the two machines compute differently")
