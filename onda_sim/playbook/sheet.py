"""A playbook as its reader meets it: sentences, steps and example hands, all read from its strategy file."""

import functools
import inspect
import itertools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ..errors import InputError
from ..lab.lab import Lab, trials_of
from ..loading.importing import Script
from ..view.moves import Move
from ..view.view import View
from .candidates import ANSWERS, JOKERS_TOPIC

MOST_LINES = 12
STEPS = (3, 6)  # besides all the lines
LEARNERS = ("greedy", "tidy")  # the players whom each of the first lines must help by itself


@dataclass(frozen=True)
class SheetLine:
    number: int
    topic: str
    text: str
    rate: Callable[[View, Any], int] = field(repr=False)

    @functools.cached_property
    def lays_jokers(self) -> bool:
        return list(inspect.signature(self.rate).parameters)[1] == "cards"

    @property
    def is_answer(self) -> bool:
        """It is on jokers, the tide or bombs, and is meant to help by itself too."""
        return self.topic in (JOKERS_TOPIC, *(topic for topic, _, _ in ANSWERS.values()))


@dataclass(frozen=True)
class Playbook:
    """`player` names it at the lab that it came from."""

    player: str
    lines: tuple[SheetLine, ...]

    @property
    def steps(self) -> dict[int, str]:
        """The players that know only the first lines, by how many they know; the last knows all."""
        counts = itertools.takewhile(lambda count: count < len(self.lines), STEPS)
        return {**{count: f"{self.player}:lines={count}" for count in counts}, len(self.lines): self.player}

    def alone(self, line: SheetLine) -> dict[str, str]:
        """For each of two simple players, the same player after hearing only this line, if it is an answer."""
        return {learner: f"{self.player}:only={line.number}:base={learner}" for learner in LEARNERS if line.is_answer}

    def points(self, view: View, move: Move) -> list[int]:
        """What each line gives a move."""
        return [0 if line.lays_jokers else int(line.rate(view, move)) for line in self.lines]


def lines_in(script: Script) -> tuple[SheetLine, ...]:
    try:
        return tuple(
            SheetLine(number, topic, " ".join(rate.__doc__.split()), rate)
            for number, (topic, rate) in enumerate(script.module.LINES, 1)
        )
    except (AttributeError, TypeError, ValueError):
        raise InputError(
            f"{script.path} is no playbook: it needs LINES, a list of (topic, function with a docstring). "
            "`onda copy playbook` writes one to start from."
        ) from None


def read_playbook(lab: Lab, player: str = "playbook") -> Playbook:
    """The bundled playbook, or one that `fit_playbook` wrote."""
    return Playbook(player, lines_in(trials_of(lab).context.bot(player).strategy.script))
