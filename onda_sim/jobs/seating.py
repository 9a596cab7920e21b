"""A job's players and its probe, seated in this process."""

from ..engine.probes import parts_of
from ..jit.dependencies import CodeDependencies
from ..jit.primitives import at, parameters_at
from ..loading.inputs import Inputs
from ..players.handles import Callback, SeatedBot
from ..players.plain import chance
from ..view.asking import PlayerFailed
from ..view.context import BotHandle
from .jobs import CompiledJob


class Seating:
    """Batches that run on one thread may share it."""

    def __init__(self, job: CompiledJob) -> None:
        self.bots = [
            SeatedBot(bot, debug=debug, forked=job.has_probe, quiet=True)
            for bot, debug in zip(job.bots, job.debugged, strict=True)
        ]
        self.everyone = [member for seated in self.bots for member in seated.family()]
        self.generators = [one for seated in self.everyone for one in seated.generators]
        self.probe_errors: list[BaseException] = []
        self._probe_inputs = Inputs()
        self.probe_address = job.probe.address if job.probe else 0
        if job.plain_probe:
            from ..players.plain.callback import plain_probe

            generators = chance.global_generators(CodeDependencies(job.plain_probe).functions)
            probe = plain_probe(*parts_of(job.plain_probe), lambda bot: parameters_at(at(BotHandle, bot).parameters))
            self._probe = Callback(self._probe_inputs.watched(chance.seeded(probe, generators)), self.probe_errors)
            self.probe_address, self.generators = self._probe.address, self.generators + generators

    def inputs(self) -> Inputs:
        """What its plain Python has opened so far."""
        found = Inputs()
        for inputs in (self._probe_inputs, *(seated.strategy.script.inputs for seated in self.everyone)):
            found.add(Inputs(inputs.read, written=inputs.written))
        return found

    @property
    def raised(self) -> bool:
        """Whether plain Python raised an exception of its own, which is then at hand."""
        errors = [*self.probe_errors, *(error for seated in self.everyone for error in seated.errors)]
        return any(not isinstance(error, PlayerFailed) for error in errors)
