"""Tells why a player failed, or where it hangs. Compiled code is asked the same position again in plain Python."""

import contextlib
import io
import json
import linecache
import sys
import traceback
from collections.abc import Callable, Sequence
from pathlib import Path

from ..formats.choices import why_illegal
from ..formats.notation import cards_text, move_text
from ..formats.position import position_json
from ..game.moves import LAY_JOKERS
from ..game.state import LAYING_JOKERS
from ..jit.primitives import RAISED, address_of, copy
from ..view.context import ASK_JOKERS, DecisionContext, Matches, OwningAddress, observation_of
from .handles import SeatedBot
from .importing import user_traceback
from .trial import distrust, endless_line


def raised_by(attempt: Callable[[], object]) -> BaseException | None:
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            attempt()
    except Exception as error:
        return error
    return None


def _compilers_hint(error: BaseException, seated: SeatedBot) -> str:
    """The compiler's hint on the failing line. A misspelt name keeps a strategy from compiling too."""
    refusal = seated.refusal if isinstance(error, AttributeError | NameError | TypeError) else None
    lines = [(step.filename, step.lineno) for step in traceback.extract_tb(error.__traceback__)]
    return f"\n{refusal.hint}" if refusal and (refusal.file, refusal.line) in lines else ""


def _cause(context: DecisionContext, seated: SeatedBot) -> str:
    failure = context.failure
    code, cards, spent = failure.answer
    error = seated.errors[0] if seated.errors else None
    if error is None and code == RAISED:
        context.draws, context.buffer_used = failure.draws, 0
        uncompiled = seated.strategy.entry(compiled=False)
        error = raised_by(lambda: uncompiled(address_of(context), seated.address, failure.kinds))
        if error is None and seated.program:
            context.draws, context.buffer_used = failure.draws, 0
            distrusted = distrust(seated.program, uncompiled, address_of(context), seated.address, failure.kinds)
            seated.strategy.compile_again()
            raise distrusted
    if isinstance(error, KeyboardInterrupt) or type(error).__name__ == "BdbQuit":
        raise KeyboardInterrupt
    if error is not None:
        return f"failed:\n{user_traceback(error)}{_compilers_hint(error, seated)}"
    observation = observation_of(context)
    if failure.kinds == ASK_JOKERS:
        chosen = f"illegal jokers: [{cards_text(cards)}]"
        reason = why_illegal(observation, (LAY_JOKERS, cards, 0))
    else:
        chosen = f"an illegal move: {move_text((code, cards, spent))}"
        reason = why_illegal(observation, (code, cards, spent))
    return f"chose {chosen}. {reason[:1].upper()}{reason[1:]}."


def describe_failure(matches: Matches, seated_bots: Sequence[SeatedBot]) -> str | None:
    """Who failed, how and where. It tells of the deepest match that failed, as that failure caused the others."""
    known = {member.address: member for seated in seated_bots for member in seated.family()}
    for depth, match in reversed(list(enumerate(matches.all))):
        if match.context.failure.bot:
            seated, position = known[match.context.failure.bot], json.dumps(position_json(match.state.observation))
            imagined = " (in an imagined deal)" if depth else ""
            return f"strategy {seated.label} {_cause(match.context, seated)}\nPosition{imagined}: {position}"
    return None


def describe_hang(context: DecisionContext, seated: SeatedBot, thread: int) -> tuple[str, str]:
    """The line of its own files at which a player hangs on some thread, if that shows, and the position."""
    frames = traceback.walk_stack(frame) if (frame := sys._current_frames().get(thread)) else ()
    places = [(frame.f_code.co_filename, line) for frame, line in frames]
    place = next((one for one in places if Path(one[0]) in seated.bot.sources), None)
    observation = observation_of(context)
    if place is None and seated.program and not seated.strategy.bundled:
        again = Matches()
        copy(again.top.state.observation, observation)
        again.top.context.stream = context.stream
        kinds = ASK_JOKERS if observation.now.phase == LAYING_JOKERS else seated.bot.kinds
        asked = OwningAddress(address_of(again.top.context), (again, seated))
        place = endless_line(seated.strategy.entry(compiled=False), asked, seated.address, kinds)
    line = f"{place[0]}, line {place[1]}: {linecache.getline(*place).strip()}" if place else ""
    return line, json.dumps(position_json(observation))
