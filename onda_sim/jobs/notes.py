"""Tells the user, once, what runs as plain Python in a job and what that costs."""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass

from ..jit.dependencies import CodeDependencies
from ..players import chance
from ..players.bots import Bot, BotLoader
from ..players.fallback import tell_once, tell_uncompiled, was_told
from .executor import BatchExecutor
from .jobs import CompiledJob, Job, Totals

_ENOUGH_SECONDS = 0.5
_ENOUGH_COMPILED_SECONDS = 0.01


@dataclass(frozen=True)
class Pace:
    """What the batches so far took, each on its one core, and the notes that they brought."""

    deals: int = 0
    seconds: float = 0.0
    notes: frozenset[str] = frozenset()

    def plus(self, part: Totals) -> "Pace":
        return Pace(self.deals + part.deals, self.seconds + part.seconds, self.notes.union(part.notes))

    @property
    def is_known(self) -> bool:
        return self.seconds >= _ENOUGH_SECONDS


def _compiled_only(bot: Bot, stand_in: Bot) -> Bot:
    if bot.strategy.refusal:
        return dataclasses.replace(stand_in, kinds=bot.kinds)
    inner = {name: _compiled_only(value, stand_in) for name, value in bot.parameters.items() if isinstance(value, Bot)}
    return bot.with_parameters(inner)


def _speed(job: Job, compiled: CompiledJob, pace: Pace) -> str:
    """Against the same job with compiled `greedy` standing in. Nothing can stand in for a question."""
    rounds = pace.deals * len(job.lineups) * job.rules.rounds / pace.seconds
    rate = f"This run plays {float(f'{rounds:.2g}'):,g} rounds a second on a core"
    if compiled.plain_probe:
        return f"{rate}, and each call of the question is typically 100 times slower or more."
    greedy = BotLoader().load("greedy")
    stand_in, deals = dataclasses.replace(job, bots=tuple(_compiled_only(bot, greedy) for bot in job.bots)).compile(), 1
    while True:
        totals = BatchExecutor(stand_in, 0, deals).run()
        if not isinstance(totals, Totals):
            return f"{rate}."
        if totals.seconds >= _ENOUGH_COMPILED_SECONDS or deals >= 4096:
            times = (pace.seconds / pace.deals) / (totals.seconds / deals)
            return f"{rate}: {float(f'{times:.2g}'):,g} times slower than with compiled greedy in its place."
        deals *= 4


def tell_about_plain_python(job: Job, compiled: CompiledJob, pace: Pace, make_room: Callable[[], object]) -> None:
    refusals = {bot.label: bot.strategy.refusal for bot in compiled.uncompiled}
    refusals["the study's question"] = compiled.probe_refusal
    untold = {name: refusal for name, refusal in refusals.items() if refusal and not was_told(refusal)}
    if untold and pace.deals:
        speed = _speed(job, compiled, pace)
        make_room()
        for name, refusal in untold.items():
            tell_uncompiled(name, refusal, speed)
        doubts = [f"{bot.label} {doubt}" for bot in compiled.uncompiled for doubt in bot.strategy.doubts]
        doubts += [
            f"the study's question {one}" for one in chance.doubts(CodeDependencies(compiled.plain_probe).functions)
        ]
        for doubt in doubts:
            tell_once(doubt)
    for note in sorted(pace.notes):
        tell_once(note)
