"""Plays a cure as `onda whatif` would: the cured player against itself as it is, on deals that the review never saw."""

import shlex

from ...errors import StrategyError
from ...formats.rules import Rules, rule_flag
from ...game.rng import derived_seed
from ...jobs.backends import Threads
from ...jobs.jobs import Job, contest
from ...jobs.runner import Runner
from ...lab.standings import Comparison
from ...players.bots import Bot
from ...players.held import held
from ...stats.estimates import NO_DATA, Estimate
from ...view.conditions import read_condition
from .habits import Habit

_ENOUGH_GAMES, _ENOUGH_SLOW_GAMES = 4000, 400
_PILOT_SHARE = 1 / 4


def _is_slow(bot: Bot) -> bool:
    """Whether it runs as plain Python, or searches."""
    strategies = [member.strategy for member in bot.family()]
    return any(one.refusal or {"imagine", "infer"} & set(one.dependencies().words()) for one in strategies)


class Clinic:
    """For the first bot of a job, against the rest. With slow players, a cure gets few more games than the review."""

    def __init__(self, job: Job, games: int, threads: int | None) -> None:
        self._job, self._runner = job, Runner(Threads(threads))
        enough = min(2 * games, _ENOUGH_SLOW_GAMES) if any(map(_is_slow, job.bots)) else min(20 * games, _ENOUGH_GAMES)
        self.games = max(games, enough)
        self.failures: list[str] = []
        self._begun = 0

    @property
    def tried(self) -> int:
        """How many cures were played without a failure of the strategy."""
        return self._begun - len(self.failures)

    def held_to(self, habit: Habit) -> Bot:
        (condition,) = habit.policy.values()
        return held(self._job.bots[0], read_condition(condition, self._job.rules), habit.always)

    def _gain(self, cured: Bot, deals: str, games: float) -> Estimate:
        player, *opponents = self._job.bots
        job = contest([cured, player], opponents, self._job.rules, derived_seed(self._job.seed, deals))
        try:
            totals = self._runner.play(job, max(round(games / job.players), 2), "Playing a cure")
        except StrategyError as error:  # it need not cope with moves that it would never make
            self.failures.append(str(error))
            return NO_DATA
        return Comparison(job, totals).gain

    def is_promising(self, cured: Bot) -> bool:
        self._begun += 1
        return self._gain(cured, "pilots of cures", self.games * _PILOT_SHARE).value > 0

    def gain(self, cured: Bot) -> Estimate:
        """In margin a round, on other deals than the pilot's."""
        return self._gain(cured, "cures", self.games)

    def command(self, habit: Habit) -> str:
        """To play the cure again."""
        player, *opponents = (bot.label for bot in self._job.bots)
        ((policy, condition),) = habit.policy.items()
        changes = self._job.rules.differences(Rules()).items()
        rules = [word for key, value in changes for word in ("--rule", rule_flag(key, value))]
        rest = shlex.join(["--opponents", ",".join(opponents), *rules])
        return f'onda whatif {shlex.quote(player)} --{policy} "{condition}" {rest}'
