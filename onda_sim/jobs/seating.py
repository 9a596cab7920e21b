"""A job's players and its probe, seated in this process."""

from ..engine.probes import parts_of
from ..jit.primitives import at, parameters_at
from ..players.handles import Callback, SeatedBot
from ..players.plain import chance
from ..view.asking import PlayerFailed
from ..view.context import BotHandle
from .jobs import CompiledJob


class Seating:
    """The seated players of a batch. Batches that run on one thread may share them."""

    def __init__(self, job: CompiledJob) -> None:
        self.bots = [
            SeatedBot(bot, debug=debug, forked=job.has_probe) for bot, debug in zip(job.bots, job.debugged, strict=True)
        ]
        self.everyone = [member for seated in self.bots for member in seated.family()]
        self.probe_errors: list[BaseException] = []
        self.probe_address = job.probe.address if job.probe else 0
        if job.plain_probe:
            from ..players.plain.callback import plain_probe

            probe = plain_probe(*parts_of(job.plain_probe), lambda bot: parameters_at(at(BotHandle, bot).parameters))
            self._probe = Callback(chance.seeded(probe), self.probe_errors)
            self.probe_address = self._probe.address

    @property
    def raised(self) -> bool:
        """Whether plain Python raised an exception of its own, which is then at hand."""
        errors = [*self.probe_errors, *(error for seated in self.everyone for error in seated.errors)]
        return any(not isinstance(error, PlayerFailed) for error in errors)
