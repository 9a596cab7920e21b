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
from ..players.handles import LiveAgent
from ..players.importing import user_traceback
from ..view.asking import begin_decision
from ..view.context import ASK_JOKERS, Desk
from .executor import Failed, Frames, Workbench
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


def _cause(desk: Desk, agent: LiveAgent) -> str:
    failure = desk.failure
    code, cards, spent = failure.answer
    error = agent.error
    if error is None and code == RAISED:
        desk.draws, desk.shelf_used = failure.draws, 0
        error = _raised_by(lambda: agent.uncompiled()(address_of(desk), agent.address, failure.kinds))
        if error is None:
            return "failed when compiled, but not uncompiled. Compiled whole numbers have 64 bits: did one overflow?"
    if isinstance(error, KeyboardInterrupt) or type(error).__name__ == "BdbQuit":
        raise KeyboardInterrupt
    if error is not None:
        return f"failed:\n{user_traceback(error)}"
    if failure.kinds == ASK_JOKERS:
        return f"chose illegal jokers: [{cards_text(cards)}]. It must lay down {desk.table.rules.jokers} of its cards."
    return f"chose an illegal move: {move_text((code, cards, spent))}"


def describe_failure(frames: Frames, agents: Sequence[LiveAgent]) -> str | None:
    """Of the deepest frame that failed, as that failure caused the others."""
    known = {member.address: member for agent in agents for member in agent.family()}
    for depth, frame in reversed(list(enumerate(frames.all))):
        if frame.desk.failure.agent:
            agent, position = known[frame.desk.failure.agent], json.dumps(position_json(frame.desk.table))
            imagined = " (in an imagined deal)" if depth else ""
            return f"strategy {agent.label} {_cause(frame.desk, agent)}\nPosition{imagined}: {position}"
    return None


def _describe_question(bench: Workbench, job: Job) -> str:
    frame, probe = bench.frames.top, job.observer.probe if job.observer else None
    assert probe is not None
    begin_decision(frame)
    agent = frame.agents[frame.desk.table.now.seat]
    error = _raised_by(lambda: probe(address_of(frame.desk), agent, bench.batch.probe_rows))
    cause = f"failed:\n{user_traceback(error)}" if error else "offered an alternative that is not legal"
    return f"the study's question {cause}\nPosition: {json.dumps(position_json(frame.desk.table))}"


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
    return isinstance(Workbench(plain.compile(), deal, deal + 1, job.bots).run(), Failed)


def explain_bench(bench: Workbench, job: Job, command: str) -> StrategyError:
    """`command` reproduces what no plain game shows: a failure inside a fork."""
    batch, table = bench.batch, bench.frames.top.desk.table
    place = f"game {batch.deal * batch.lineup_count + batch.lineup}, round {table.round_number}, seat {table.now.seat}"
    story = describe_failure(bench.frames, bench.agents) or _describe_question(bench, job)
    if not batch.probe or _fails_unforked(job, batch.deal):
        command = _replay_command(job, batch.deal, batch.lineup)
    return StrategyError(f"{story}\nAt {place}. To reproduce:\n  {command}")


def explain_failed(failed: Failed, job: Job, command: str) -> OndaError:
    bench = Workbench(job.compile(), failed.first_deal, failed.end_deal, job.bots)
    if isinstance(bench.run(), Failed):
        return explain_bench(bench, job, command)
    return OndaError(f"deal {failed.first_deal} failed on a worker, but not here: the two machines compute differently")
