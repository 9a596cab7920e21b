"""Plays a cure as `onda whatif` would: the cured player against itself as it is, on deals that the review never saw."""

import shlex

from ...errors import StrategyError
from ...lab.lab import Lab
from ...lab.standings import Comparison
from ...players.bots import Bot
from ...players.held import held
from ...view.conditions import read_condition
from .habits import Habit

_ENOUGH_GAMES, _ENOUGH_SLOW_GAMES = 4000, 400
_PILOT_SHARE = 1 / 4


def _is_slow(bot: Bot) -> bool:
    """Whether it runs as plain Python, or searches."""
    strategies = [member.strategy for member in bot.family()]
    return any(one.refusal or {"imagine", "infer"} & set(one.dependencies().words()) for one in strategies)


class Clinic:
    """Tries cures on a lab's first player. With slow players, a cure gets few more games than the review."""

    def __init__(self, lab: Lab, games: int) -> None:
        self._lab, self._player = lab, lab.bot(lab.players[0])
        is_slow = any(_is_slow(lab.bot(name)) for name in lab.players)
        self.games = max(games, min(2 * games, _ENOUGH_SLOW_GAMES) if is_slow else min(20 * games, _ENOUGH_GAMES))
        self.failures: list[str] = []
        self._begun = 0

    @property
    def tried(self) -> int:
        """How many cures were played without a failure of the strategy."""
        return self._begun - len(self.failures)

    def held_to(self, habit: Habit) -> Bot:
        (condition,) = habit.policy.values()
        return held(self._player, read_condition(condition, self._lab.rules), habit.always)

    def _played(self, cured: Bot, deals: str, games: float) -> Comparison | None:
        job = self._lab.but(deals=deals).contest(cured, self._player)
        try:
            totals = self._lab.shared.runner.play(job, max(round(games / job.players), 2), "Playing a cure")
        except StrategyError as error:  # it need not cope with moves that it would never make
            self.failures.append(str(error))
            return None
        return Comparison(job, totals)

    def is_promising(self, cured: Bot) -> bool:
        self._begun += 1
        pilot = self._played(cured, "pilots of cures", self.games * _PILOT_SHARE)
        return pilot is not None and pilot.gain.value > 0

    def measured(self, cured: Bot) -> Comparison | None:
        """The cured player against itself, on other deals than the pilot's. None if it fails."""
        return self._played(cured, "cures", self.games)

    def command(self, habit: Habit) -> str:
        """The command that plays a cure again."""
        player, *opponents = self._lab.players
        ((policy, condition),) = habit.policy.items()
        duel = ["--table-size", "2"] if len(opponents) == 1 else []
        rest = shlex.join(["--opponents", ",".join(opponents), *duel, *self._lab.rules.flags()])
        return f'onda whatif {shlex.quote(player)} --{policy} "{condition}" {rest}'
