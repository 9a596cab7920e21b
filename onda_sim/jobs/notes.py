"""Tells the user, once, what runs as plain Python in a job and what that costs."""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass

from ..jit.dependencies import CodeDependencies
from ..loading.fallback import tell_once, tell_uncompiled, was_told
from ..players.bots import Bot, BotLoader
from ..players.plain import chance
from .executor import BatchExecutor
from .jobs import CompiledJob, Job, Totals

_ENOUGH_SECONDS = 0.5
_ENOUGH_COMPILED_SECONDS = 0.05  # well above the wait for the GIL
_MOST_ROUNDS, _MOST_ROUNDS_WITH_ROWS = 60_000, 2000


@dataclass(frozen=True)
class BatchTimes:
    """What the batches so far took, each on its one core, and the notes that they brought."""

    deals: int = 0
    seconds: float = 0.0
    notes: frozenset[str] = frozenset()

    def plus(self, part: Totals) -> "BatchTimes":
        return BatchTimes(self.deals + part.deals, self.seconds + part.seconds, self.notes.union(part.notes))

    @property
    def is_known(self) -> bool:
        return self.seconds >= _ENOUGH_SECONDS


def _compiled_only(bot: Bot, stand_in: Bot) -> Bot:
    if bot.strategy.refusal:
        return dataclasses.replace(stand_in, kinds=bot.kinds)
    inner = {name: _compiled_only(value, stand_in) for name, value in bot.parameters.items() if isinstance(value, Bot)}
    return bot.with_parameters(inner)


def _rounded(number: float) -> str:
    return f"{float(f'{number:.2g}'):,g}"


class PlainPythonNotes:
    """The cost is measured against the same job with compiled `greedy` standing in. Nothing can for a question."""

    def __init__(self, job: Job, compiled: CompiledJob) -> None:
        self._compiled, self._rounds_a_deal = compiled, len(job.lineups) * job.rules.rounds
        refusals = {bot.label: bot.strategy.refusal for bot in compiled.uncompiled}
        refusals["the study's question"] = compiled.probe_refusal
        self._untold = {name: refusal for name, refusal in refusals.items() if refusal and not was_told(refusal)}
        self._stand_in: CompiledJob | None = None
        if self._untold and not compiled.plain_probe and not job.debug:
            greedy = BotLoader().load("greedy")
            bots = tuple(_compiled_only(bot, greedy) for bot in job.bots)
            self._stand_in = dataclasses.replace(job, bots=bots).compile()

    def _speed(self, times: BatchTimes) -> str:
        seconds_a_deal, deals = times.seconds / times.deals, 1
        rate = f"This run plays {_rounded(self._rounds_a_deal / seconds_a_deal)} rounds a second on a core"
        while self._stand_in and isinstance(totals := BatchExecutor(self._stand_in, 0, deals).run(), Totals):
            most = _MOST_ROUNDS_WITH_ROWS if totals.row_parts else _MOST_ROUNDS
            if totals.seconds >= _ENOUGH_COMPILED_SECONDS or deals * self._rounds_a_deal >= most:
                slower = _rounded(seconds_a_deal * deals / totals.seconds)
                return f"{rate}: {slower} times slower than with compiled greedy in its place."
            deals *= 4
        return f"{rate}. Each call of plain Python is typically 100 times slower than a compiled one, or more."

    def _doubts(self) -> list[str]:
        of_players = [f"{bot.label} {doubt}" for bot in self._compiled.uncompiled for doubt in bot.strategy.doubts]
        of_question = chance.doubts(CodeDependencies(self._compiled.plain_probe).functions)
        return of_players + [f"the study's question {doubt}" for doubt in of_question]

    def tell(self, times: BatchTimes, make_room: Callable[[], object] = lambda: None) -> None:
        if self._untold and times.deals:
            untold, self._untold, speed = self._untold, {}, self._speed(times)
            make_room()
            for name, refusal in untold.items():
                tell_uncompiled(name, refusal, speed)
            for doubt in self._doubts():
                tell_once(doubt)
        for note in sorted(times.notes):
            tell_once(note)
