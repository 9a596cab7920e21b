"""Tells what went wrong in compiled code, by asking the same position again in plain Python."""

import contextlib
import io
import json
import os
import shlex
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path

from ..errors import OndaError, StrategyError
from ..formats.notation import cards_text, move_text
from ..formats.position import position_json
from ..jit.primitives import RAISED, address_of
from ..players.handles import SeatedBot
from ..players.importing import user_traceback
from ..view.asking import begin_decision
from ..view.context import ASK_JOKERS, DecisionContext
from .executor import BatchExecutor, Failed, Matches
from .jobs import Job, rotations


def shell_command(words: Sequence[str]) -> str:
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def _raised_by(attempt: Callable[[], object]) -> BaseException | None:
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            attempt()
    except Exception as error:
        return error
    return None


def _cause(context: DecisionContext, seated: SeatedBot) -> str:
    failure = context.failure
    code, cards, spent = failure.answer
    error = seated.error
    if error is None and code == RAISED:
        context.draws, context.buffer_used = failure.draws, 0
        error = _raised_by(lambda: seated.uncompiled()(address_of(context), seated.address, failure.kinds))
        if error is None:
            return "failed when compiled, but not uncompiled. Compiled whole numbers have 64 bits: did one overflow?"
    if isinstance(error, KeyboardInterrupt) or type(error).__name__ == "BdbQuit":
        raise KeyboardInterrupt
    if error is not None:
        return f"failed:\n{user_traceback(error)}"
    if failure.kinds == ASK_JOKERS:
        count = context.observation.rules.jokers
        return f"chose illegal jokers: [{cards_text(cards)}]. It must lay down {count} of its cards."
    return f"chose an illegal move: {move_text((code, cards, spent))}"


def describe_failure(matches: Matches, seated_bots: Sequence[SeatedBot]) -> str | None:
    """Of the deepest frame that failed, as that failure caused the others."""
    known = {member.address: member for seated in seated_bots for member in seated.family()}
    for depth, match in reversed(list(enumerate(matches.all))):
        if match.context.failure.bot:
            seated, position = known[match.context.failure.bot], json.dumps(position_json(match.context.observation))
            imagined = " (in an imagined deal)" if depth else ""
            return f"strategy {seated.label} {_cause(match.context, seated)}\nPosition{imagined}: {position}"
    return None


def _describe_question(executor: BatchExecutor, job: Job) -> str:
    match, probe = executor.matches.top, job.observer.probe if job.observer else None
    assert probe is not None
    begin_decision(match)
    seated = match.bots[match.context.observation.now.seat]
    error = _raised_by(lambda: probe(address_of(match.context), seated, executor.batch.probe_rows))
    cause = f"failed:\n{user_traceback(error)}" if error else "offered an alternative that is not legal"
    return f"the study's question {cause}\nPosition: {json.dumps(position_json(match.context.observation))}"


def _replay_command(job: Job, deal: int, lineup: int) -> str:
    """Any one game is game number `deal` of a table with fixed seats."""
    seats = job.lineups[lineup]
    if job.lineups == rotations(range(len(job.bots))):
        seats, where = job.lineups[0], ["--first-game", str(deal * len(job.lineups) + lineup)]
    else:
        where = ["--fixed-seats", "--first-game", str(deal)]
    players = ",".join(job.bots[entrant].spec(Path()) for entrant in seats)
    command = ["onda", "replay", "--players", players, "--seed", str(job.seed), *where, "--games", "1"]
    rules = [word for change in job.rules.changes() for word in ("--rule", change)]
    return shell_command([*command, *rules, "--debug"])


def _fails_unforked(job: Job, deal: int) -> bool:
    plain = Job(job.bots, job.lineups, job.rules, job.seed, debug=job.debug)
    return isinstance(BatchExecutor(plain.compile(), deal, deal + 1, job.bots).run(), Failed)


def explain_batch(executor: BatchExecutor, job: Job, command: str) -> StrategyError:
    """`command` reproduces what no plain game shows: a failure inside a fork."""
    batch, observation = executor.batch, executor.matches.top.context.observation
    game = batch.deal * batch.lineup_count + batch.lineup
    place = f"game {game}, round {observation.round_number}, seat {observation.now.seat}"
    story = describe_failure(executor.matches, executor.seated_bots) or _describe_question(executor, job)
    if not batch.probe or _fails_unforked(job, batch.deal):
        command = _replay_command(job, batch.deal, batch.lineup)
    return StrategyError(f"{story}\nAt {place}. To reproduce:\n  {command}")


def explain_failed(failed: Failed, job: Job, command: str) -> OndaError:
    executor = BatchExecutor(job.compile(), failed.first_deal, failed.end_deal, job.bots)
    if isinstance(executor.run(), Failed):
        return explain_batch(executor, job, command)
    return OndaError(f"deal {failed.first_deal} failed on a worker, but not here: the two machines compute differently")
